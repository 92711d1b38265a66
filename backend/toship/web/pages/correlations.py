"""Does a metric's correlation with humans rest on a few outlier systems?"""

from typing import Any

from fastapi import APIRouter
from starlette.responses import HTMLResponse

from toship.charts import numbers
from toship.charts.correlations import among_close_systems, outlier_scatter, williams_table
from toship.errors import counted
from toship.names import joined
from toship.results.correlations import Correlations
from toship.services.analyses.meta.correlations import plan_correlations, plan_project_correlations
from toship.services.analyses.sources.queries import CorrelationsQuery, ProjectCorrelationsQuery
from toship.web.pages.cache import cached
from toship.web.pages.frame import Headline, Page

router = APIRouter()

_NOTABLE_CHANGE = 0.05  # in Pearson's r
_MOST_CONTESTED = 9


@router.get("/projects/{project}/outliers")
@cached
async def outliers(page: Page) -> HTMLResponse:
    rated = [name for name, each in page.contents.test_sets.items() if each.rated]
    metric = await page.leading_metric()
    if not rated or metric is None:
        return await page.show("outliers", lambda: {"found": None})
    across = page.query(ProjectCorrelationsQuery, metrics=[metric])
    every = await page.ask(lambda work: plan_project_correlations(work, across))
    name = page.given("test_set") or ""
    if name not in rated:
        name = max(every.test_sets, key=lambda each: _interest(each, metric)).test_set if every.test_sets else rated[0]
    own = page.contents.test_sets[name]
    metrics = [each for each in dict.fromkeys([metric, *own.default_metrics]) if each in own.metrics]
    query = page.query(CorrelationsQuery, metrics=[metric] if metric in own.metrics else metrics)
    found = await page.ask(lambda work: plan_correlations(work, name, query))
    others = await page.ask(lambda work: plan_correlations(work, name, page.query(CorrelationsQuery, metrics=metrics)))

    def context() -> dict[str, Any]:
        label = page.contents.metrics.get(metric, metric)
        ready = metric in found.metrics
        ranked = sorted(others.metrics.items(), key=lambda item: -(item[1].pearson_without_outliers or -2))
        labels = {
            each: page.contents.metrics.get(each, each)
            for each, own in ranked
            if own.pearson_without_outliers is not None
        }
        # A table of more would be unreadable; the route has every pair.
        labels = {each: labels[each] for each in labels if each == metric or each in list(labels)[:_MOST_CONTESTED]}
        links = [page.url("outliers", test_set=name, metric=each, cutoff=found.cutoff) for each in labels]
        contested = len(labels) > 1 and any(each.without_outliers.t is not None for each in others.williams)

        def link(baseline: str, candidate: str) -> str:
            return page.url("comparison", test_set=name, baseline=baseline, candidate=candidate, metric=metric)

        return {
            "found": found,
            "every": every,
            "across": across,
            "rated": rated,
            "metric": metric,
            "label": label,
            "by_correlation": ranked,
            "close": ready and found.metrics[metric].top_n and among_close_systems(found, metric, link),
            "williams": contested and williams_table(others, labels, links),
            "notable": _NOTABLE_CHANGE,
            "headline": _headline(found, metric, label) if ready else None,
            "chart": outlier_scatter(found, metric, label, link) if ready else None,
            "twin": page.twin("test-sets", name, "correlations", query=query),
        }

    return await page.show("outliers", context)


def _interest(found: Correlations, metric: str) -> float:
    """The page opens on the test set where outliers matter most."""
    own = found.metrics.get(metric)
    if own is None or own.pearson is None or own.pearson_without_outliers is None:
        return -1
    return abs(own.pearson - own.pearson_without_outliers)


def _headline(found: Correlations, metric: str, label: str) -> Headline:
    own, where = found.metrics[metric], found.test_set
    flagged = [point.name for point in found.systems if point.outlier]
    if own.pearson is None:
        return Headline(f"{label} cannot be correlated with humans on {where}.", own.reason or "")
    whole, rest = numbers.fixed(own.pearson, 3), numbers.fixed(own.pearson_without_outliers, 3)
    if not flagged:
        detail = (
            f"{label} correlates with humans at r = {whole} over {counted(own.systems, 'system')}. {found.reason or ''}"
        )
        return Headline(f"No system on {where} is an outlier.", detail)
    one = len(flagged) == 1
    who = f"Humans score {joined(flagged)} far from the other systems."
    subject = "One outlier" if one else f"{len(flagged)} outliers"
    if own.pearson_without_outliers is None:
        return Headline(f"{where} has {counted(len(flagged), 'outlier')}.", f"{who} {own.reason_without_outliers}")
    change = own.pearson_without_outliers - own.pearson
    without = f"{who} Without {'it' if one else 'them'}, the correlation of {label} with humans"
    if abs(change) < _NOTABLE_CHANGE:
        answer = f"{subject} on {where} {'changes' if one else 'change'} little for {label}."
        return Headline(answer, f"{without} is {rest} instead of {whole}.")
    looks = "better" if change < 0 else "worse"
    answer = f"{subject} {'makes' if one else 'make'} {label} look {looks} than it is on {where}."
    return Headline(answer, f"{without} {'falls' if change < 0 else 'rises'} from {whole} to {rest}.", "mixed")
