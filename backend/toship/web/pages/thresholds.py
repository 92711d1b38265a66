"""From what difference on do humans confirm a metric?"""

from typing import Any

from fastapi import APIRouter
from starlette.responses import HTMLResponse

from toship.charts import numbers
from toship.charts.thresholds import agreement_curve
from toship.errors import counted
from toship.results.policies import Effects
from toship.results.thresholds import AgreementCurve
from toship.services.analyses.meta.accuracy import plan_accuracy
from toship.services.analyses.meta.thresholds import plan_thresholds
from toship.services.analyses.sources.queries import AccuracyQuery
from toship.storage.policies import find_policy
from toship.web.pages.cache import cached
from toship.web.pages.frame import Headline, Page
from toship.web.pages.pools import pair_link, pool_context, shown_metric

router = APIRouter()

_USUAL_LEVEL = 0.8


@router.get("/projects/{project}/thresholds")
@cached
async def thresholds(page: Page) -> HTMLResponse:
    query = page.query(AccuracyQuery)
    found, policy = await page.ask(lambda work: (plan_thresholds(work, query), find_policy(work.session, work.project)))
    signals = {signal.metric: signal for signal in policy.signals}
    # The policy's metrics lead, as theirs are the thresholds that decide anything.
    order = sorted(found.curves, key=lambda name: (not _adoptable(name, found.curves[name]), name not in signals))
    shared = pool_context(page, "thresholds", query, found)
    if not order:
        return await page.show("thresholds", lambda: shared)
    metric = shown_metric(page, order)
    curve = found.curves[metric]
    alone = query.model_copy(update={"metrics": [metric]})
    table = await page.ask(lambda work: plan_accuracy(work, alone)) if curve.points else None

    def context() -> dict[str, Any]:
        labels = {each.name: each.label for each in found.metrics}
        link = pair_link(page, metric)
        return shared | {
            "headline": _headline(curve, labels[metric]),
            "labels": labels,
            "order": order,
            "metric": metric,
            "signals": signals,
            "adoptable": {name: _adoptable(name, own) for name, own in found.curves.items()},
            "chart": table and agreement_curve(curve, table.system_pairs, metric, labels[metric], link),
        }

    return await page.show("thresholds", context)


def _adoptable(metric: str, curve: AgreementCurve) -> dict[float, Effects]:
    """By level, as printed. A difference is clear from the next level's threshold, or else from twice its own."""
    found = [(each.level, float(f"{each.delta:.3g}")) for each in curve.thresholds if each.delta]
    following = [*(delta for _, delta in found[1:]), None]
    return {
        level: Effects(metric=metric, min_effect=delta, clear_effect=clear or 2 * delta)
        for (level, delta), clear in zip(found, following, strict=False)
    }


def _headline(curve: AgreementCurve, label: str) -> Headline:
    known = [each for each in curve.thresholds if each.ci]
    best = min(known, key=lambda each: round(abs(each.level - _USUAL_LEVEL), 3), default=None)
    if best is None or best.ci is None:
        return Headline(f"Your data give no threshold for {label}.", curve.thresholds[0].reason or "")
    delta, low, high = map(numbers.significant, (best.delta, *best.ci))
    return Headline(
        f"On your data, humans confirm a {label} gain of {delta} about {best.level:.0%} of the time.",
        f"The threshold lies between {low} and {high} (95% interval, from {counted(curve.pairs, 'system pair')}).",
    )
