"""Ship or not?"""

from collections import defaultdict
from typing import Any

from fastapi import APIRouter
from starlette.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse

from toship.charts.verdict import forest
from toship.errors import NotFound
from toship.metrics import METRICS
from toship.names import joined
from toship.results.verdict import Signal, Verdict
from toship.services.analyses.sources.queries import VerdictQuery
from toship.services.analyses.verdict.verdict import plan_verdict
from toship.services.paging import Paging
from toship.services.team import baselines, policies
from toship.web.pages.cache import cached
from toship.web.pages.frame import Headline, Page
from toship.web.urls import api_url, page_url

router = APIRouter()

_TONES = {"better": "better", "worse": "worse", "ambiguous": "mixed", "inconclusive": "mixed"}
_WORST_FIRST = ("worse", "ambiguous", "inconclusive", "better", "no_difference")


def verdict_view(project: str, verdict: Verdict, review: int | None = None, *, linked: bool = True) -> dict[str, Any]:
    """What the template of a verdict needs, live or frozen."""
    with_text = {each.test_set for each in verdict.inputs if len(each.outputs) == 2 and linked}
    pairs = sorted(verdict.language_pairs, key=lambda pair: _WORST_FIRST.index(pair.decision))

    def segments_link(signal: Signal) -> str:
        asked = {
            "baseline": verdict.baseline,
            "candidate": verdict.candidate,
            "metric": signal.metric,
            "review": review,
        }
        return page_url(project, "segments", test_set=signal.test_set, **asked) if signal.test_set in with_text else ""

    rows = defaultdict(list)
    for pair in pairs:
        for signal in (each for each in pair.signals if each.delta is not None):
            alone = sum(each.metric == signal.metric for each in pair.signals) == 1
            rows[signal.metric, signal.higher_is_better].append(
                (pair.language_pair if alone else signal.test_set, signal)
            )
    voting = (s for own in rows.values() for _, s in own if s.p_value is not None and s.min_effect is not None)
    used = joined(list(dict.fromkeys(signal.label for signal in voting)))
    objections = [
        p.language_pair for p in pairs if p.decision != "worse" and any(h.significant and h.gain < 0 for h in p.human)
    ]
    detail = f"Judged by {used}." if used else ""
    if objections:
        detail += f" Humans, who have no vote here, prefer {verdict.baseline} on {', '.join(objections)}."
    elif (humans := [each for pair in pairs for each in pair.human]) and not any(each.significant for each in humans):
        detail += " Where humans rated both, they show no clear difference."
    if doubts := [p.language_pair for p in pairs if any(each.code == "unconfirmed-loss" for each in p.warnings)]:
        detail += f" Look at {joined(doubts)} first: it has a large loss that could not be confirmed."
    tone = _TONES.get(verdict.decision, "neutral")
    if tone != "worse" and any(suite.regressions for suite in verdict.suites):
        tone = "mixed"
    return {
        "verdict": verdict,
        "pairs": pairs,
        "segments_link": segments_link,
        "suite_link": lambda suite: (
            linked and page_url(project, "suites", suite=suite.suite, baseline=suite.baseline, system=suite.candidate)
        ),
        "forests": [forest(own, segments_link) for own in rows.values()],
        "headline": Headline(verdict.summary, detail, tone),
    }


@router.get("/projects/{project}/verdict")
@cached
async def verdict(page: Page) -> HTMLResponse:
    gates = [each for each in page.contents.test_sets.values() if each.info.role == "gate"]
    systems = sorted({name for each in gates for name in each.scored})
    if len(systems) < 2:
        return await page.show("verdict", lambda: {"query": None})
    history = await run_in_threadpool(baselines.list_baselines, page.database, page.project, Paging(limit=1))
    widest = sorted(systems, key=lambda name: -sum(name in each.scored for each in gates))
    usual = [*(each.system for each in history.baselines if each.system in systems), *widest]
    baseline = page.given("baseline") or next(name for name in usual if name != page.given("candidate"))
    candidate = page.given("candidate")
    if candidate in (None, baseline):
        candidate = next(name for name in widest if name != baseline)
    query = page.query(VerdictQuery, baseline=baseline, candidate=candidate)
    refusal = None
    try:
        found = await page.ask(lambda work: plan_verdict(work, query))
    except NotFound as error:
        found, refusal = None, Headline(str(error))

    def context() -> dict[str, Any]:
        shared = {"query": query, "systems": systems, "gates": [each.info.name for each in gates], "verdict": None}
        shared |= {"twin": page.twin("verdict", query=query), "headline": refusal}
        return shared | (verdict_view(page.project, found) if found else {})

    return await page.show("verdict", context)


@router.get("/projects/{project}/policy")
async def policy(page: Page) -> HTMLResponse:
    def context() -> dict[str, Any]:
        found = policies.get_policy(page.database, page.project)
        labels = [METRICS[each.metric].label if each.metric in METRICS else each.metric for each in found.signals]
        metrics = joined(list(dict.fromkeys(labels)), last="or")
        return {"policy": found, "metrics": metrics, "twin": api_url(page.project, "policy"), "tabular": False}

    return await page.show("policy", context)
