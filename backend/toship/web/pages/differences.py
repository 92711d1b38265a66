"""What does a significance test buy?"""

from typing import Any

from fastapi import APIRouter
from starlette.responses import HTMLResponse

from toship.charts import numbers
from toship.charts.differences import difference_bins, shared_errors, significant_by_size, worth_of_tests
from toship.errors import counted
from toship.results.differences import MetricDifferences
from toship.services.analyses.meta.differences import plan_differences
from toship.services.analyses.sources.queries import DifferencesQuery
from toship.web.pages.cache import cached
from toship.web.pages.frame import Headline, Page
from toship.web.pages.pools import pair_link, pool_context, shown_metric

router = APIRouter()


@router.get("/projects/{project}/differences")
@cached
async def differences(page: Page) -> HTMLResponse:
    query = page.query(DifferencesQuery)
    found = await page.ask(lambda work: plan_differences(work, query))

    def context() -> dict[str, Any]:
        shared = pool_context(page, "differences", query, found)
        if not found or not found.system_pairs:
            return shared
        labels = found.labels
        tests = {name: own.test for name, own in found.by_metric.items() if own.test}
        tested = sorted(tests, key=lambda name: -(tests[name].accuracy.share or 0))
        order = list(dict.fromkeys([*tested, *found.by_metric]))
        metric = shown_metric(page, order)
        own, label, scale = found.by_metric[metric], labels[metric], ", ".join(found.human_scales)
        links = {name: page.url("differences", **query.model_dump(), metric=name) + "#bins" for name in order}
        ranked, to_tested = [(labels[name], tests[name]) for name in tested], [links[name] for name in tested]
        return shared | {
            "headline": _headline(own, label),
            "labels": labels,
            "order": order,
            "metric": metric,
            "ranked": ranked,
            "worth": ranked and worth_of_tests(ranked, to_tested),
            "bins": difference_bins(own, found.system_pairs, metric, label, scale, pair_link(page, metric)),
            "sizes": own.test and significant_by_size(own, label, links[metric]),
            "errors": len(tested) > 1
            and shared_errors(found.shared_errors, {name: labels[name] for name in tested}, to_tested),
        }

    return await page.show("differences", context)


def _headline(found: MetricDifferences, label: str) -> Headline:
    if (test := found.test) is None:
        return Headline(f"The differences in {label} cannot be tested.", found.reason or "")
    ties, where = test.ties_that_humans_separate, test.accuracy_where_significant
    price = f"Of the {counted(ties.total, 'pair')} that it calls a tie, humans separate {numbers.percent(ties.share)}."
    if where.share is None:
        return Headline(f"The test of {label} separates no pair of systems.", price)
    after, before = numbers.percent(where.share), numbers.percent(test.accuracy.share)
    return Headline(
        f"Where its test is significant, {label} agrees with humans on {after} of pairs, against {before} of all.",
        price if ties.total else "It separates every pair.",
    )
