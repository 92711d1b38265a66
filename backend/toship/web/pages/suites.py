"""Where does a system fail, whatever its average?"""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter
from starlette.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse

from toship.charts import numbers
from toship.charts.suites import failure_rates
from toship.errors import counted
from toship.names import joined
from toship.results.suites import CellResult, SuiteComparison
from toship.services.analyses.behaviour.suites import plan_failures, plan_suite_comparison, plan_suite_results
from toship.services.analyses.sources.queries import FailuresQuery, SuiteComparisonQuery
from toship.services.paging import Paging
from toship.services.uploads.suites import list_suites
from toship.web.pages.frame import Headline, Page
from toship.web.urls import api_url

router = APIRouter()

_EXAMPLES = 10


@router.get("/projects/{project}/suites")
async def suites(page: Page) -> HTMLResponse:
    listed = await run_in_threadpool(list_suites, page.database, page.project, Paging(limit=1000))
    every = {suite.name: suite for suite in listed.suites}
    shared: dict[str, Any] = {"suites": every, "suite": None, "system": None}
    if not every:
        return await page.show("suites", lambda: shared)
    usual = max(every, key=lambda name: page.contents.test_sets[name].outputs)
    name = next(each for each in (page.given("suite"), page.given("test_set"), usual) if each and each in every)
    found = await page.ask(lambda work: plan_suite_results(work, name))
    shared |= {"suite": every[name], "found": found, "twin": api_url(page.project, "suites", name, "results", wait=60)}
    if not found.systems:
        return await page.show("suites", lambda: shared)

    worst = max(found.systems, key=lambda each: sum(test.failures for test in found.systems[each]))
    system = asked if (asked := page.given("system")) and asked in found.systems else worst
    baseline = other if (other := page.given("baseline")) in found.systems.keys() - {system} else None
    compared = None
    if baseline:
        both = SuiteComparisonQuery(baseline=baseline, candidate=system)
        compared = await page.ask(lambda work: plan_suite_comparison(work, name, both))
        shared["twin"] = page.twin("suites", name, "comparison", query=both)
    fixed = bool(baseline and page.given("fixed"))
    failing, passing = (baseline, system) if fixed else (system, baseline)
    query = page.query(FailuresQuery, system=failing, passed_by=passing, limit=_EXAMPLES)
    failures = await page.ask(lambda work: plan_failures(work, name, query))

    def link(**narrowed: Any) -> str:
        return page.url("suites", suite=name, system=system, baseline=baseline, **narrowed) + "#examples"

    def context() -> dict[str, Any]:
        cells = found.cells[system]
        return shared | {
            "headline": _change(compared) if compared else _failures(system, cells),
            "system": system,
            "baseline": baseline,
            "compared": compared,
            "fixed": fixed,
            "query": query,
            "failures": failures,
            "link": link,
            "chart": failure_rates(cells, lambda cell: link(capability=cell.capability, type=cell.type)),
        }

    return await page.show("suites", context)


def _failures(system: str, cells: Sequence[CellResult]) -> Headline:
    cases, failures = sum(cell.cases for cell in cells), sum(cell.failures for cell in cells)
    if not failures:
        return Headline(f"{system} passes all {counted(cases, 'case')}.", tone="better")
    worst = max(cells, key=lambda cell: cell.ci[0])
    return Headline(
        f"{system} is weakest on {worst.capability}.",
        f"It fails {numbers.percent(worst.rate)} of those {worst.type} cases, and {failures:,} of all {cases:,}.",
        "mixed",
    )


def _change(found: SuiteComparison) -> Headline:
    new, fixed = sum(test.newly_failing for test in found.tests), sum(test.fixed for test in found.tests)
    detail = f"It newly fails {counted(new, 'case')}, and fixes {fixed:,}."
    if capabilities := list(dict.fromkeys(test.capability for test in found.regressions)):
        return Headline(
            f"{found.candidate} fails more tests of {joined(capabilities)} than {found.baseline}.", detail, "worse"
        )
    return Headline(f"On no test does {found.candidate} fail significantly more often than {found.baseline}.", detail)
