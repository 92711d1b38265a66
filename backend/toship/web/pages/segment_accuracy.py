"""Does a metric agree with humans segment by segment?"""

from typing import Any

from fastapi import APIRouter
from starlette.responses import HTMLResponse

from toship.charts import numbers
from toship.charts.segment_accuracy import confidence_scatter, segment_measures
from toship.results.segment_accuracy import SegmentAccuracy
from toship.services.analyses.meta.segment_accuracy import plan_segment_accuracy
from toship.services.analyses.sources.queries import PoolQuery
from toship.web.pages.cache import cached
from toship.web.pages.frame import Headline, Page
from toship.web.pages.pools import pool_context, shown_metric

router = APIRouter()

_BARELY = 0.01  # of segment accuracy, over calling everything a tie


@router.get("/projects/{project}/segment-accuracy")
@cached
async def segment_accuracy(page: Page) -> HTMLResponse:
    query = page.query(PoolQuery)
    found = await page.ask(lambda work: plan_segment_accuracy(work, query))

    def context() -> dict[str, Any]:
        shared = pool_context(page, "segment-accuracy", query, found)
        if not found or not found.means:
            return shared
        labels = found.labels
        order = sorted(found.means, key=lambda name: -found.means[name].soft_pairwise_accuracy)
        metric = shown_metric(page, order)
        links = [page.url("segment-accuracy", **query.model_dump(), metric=name) + "#pairs" for name in order]

        def link(test_set: str, baseline: str, candidate: str) -> str:
            return page.url("comparison", test_set=test_set, baseline=baseline, candidate=candidate, metric=metric)

        return shared | {
            "headline": _headline(found, order[0]),
            "labels": labels,
            "order": order,
            "metric": metric,
            "chart": segment_measures([(labels[name], found.means[name]) for name in order], links),
            "scatter": confidence_scatter(found.test_sets, metric, labels[metric], link),
        }

    return await page.show("segment-accuracy", context)


def _headline(found: SegmentAccuracy, first: str) -> Headline:
    best = max(found.means, key=lambda name: found.means[name].segment_accuracy)
    accuracy = found.means[best].segment_accuracy
    ties = [each.human_ties for each in found.test_sets if each.human_ties is not None]
    trivial = sum(ties) / len(ties)
    detail = f"Of two translations of one segment, {found.labels[best]} judges {numbers.percent(accuracy)} as humans do"
    if accuracy - trivial < _BARELY:
        detail += f", but calling everything a tie would get {numbers.percent(trivial)}"
    soft = numbers.percent(found.means[first].soft_pairwise_accuracy)
    has = "the highest soft pairwise accuracy:" if len(found.means) > 1 else "a soft pairwise accuracy of"
    return Headline(f"{found.labels[first]} has {has} {soft}.", f"{detail}.")
