"""Which metric orders systems as humans do?"""

from typing import Any

from fastapi import APIRouter
from starlette.responses import HTMLResponse

from toship.charts.accuracy import accuracy_intervals, close_pairs, delta_scatter
from toship.charts.scenarios import scenario_table
from toship.services.analyses.meta.accuracy import plan_accuracy
from toship.services.analyses.meta.recommendation import COLUMN_TITLES, best_first, recommend
from toship.services.analyses.meta.scenarios import plan_scenarios
from toship.services.analyses.sources.queries import AccuracyQuery, ScenariosQuery
from toship.stats.accuracy import agrees, in_column
from toship.web.pages.cache import cached
from toship.web.pages.frame import Headline, Page
from toship.web.pages.pools import pair_link, pool_context, shown_metric

router = APIRouter()


@router.get("/projects/{project}/accuracy")
@cached
async def accuracy(page: Page) -> HTMLResponse:
    query, across = page.query(AccuracyQuery), page.query(ScenariosQuery)
    found, by_scenario = await page.ask(lambda work: (plan_accuracy(work, query), plan_scenarios(work, across)))

    def context() -> dict[str, Any]:
        shared = pool_context(page, "accuracy", query, found)
        if not found or not (advice := recommend(found.columns, found.labels, page.given("column"))):
            return shared
        column, labels = advice.column, found.labels
        order = best_first(found.columns[column])
        metric = shown_metric(page, order)
        pairs = [pair for pair in found.system_pairs if in_column(pair.p_value, column)]
        drawn = pairs if page.given("all") else close_pairs(pairs, metric)

        def to_pairs(name: str, **changed: Any) -> str:
            return page.url("accuracy", **query.model_dump() | changed, column=column, metric=name) + "#scatter"

        scenarios = [each for each in by_scenario.scenarios if each.columns[column].pairs] if by_scenario else []
        # A scenario that holds every pair would only repeat the first column.
        scenarios = [each for each in scenarios if not each.scenario or each.columns != scenarios[0].columns]
        rows = {name: labels[name] for name in order if scenarios and name in scenarios[0].columns[column].metrics}
        links = [[to_pairs(name, scenario=each.scenario, domain=each.domain) for each in scenarios] for name in rows]
        ranked = [(labels[name], found.columns[column].metrics[name]) for name in order]
        clear = len(advice.metrics) == 1 < len(order)
        return shared | {
            "headline": Headline(advice.answer, advice.detail, "better" if clear else "neutral"),
            "columns": {name: title for name, title in COLUMN_TITLES.items() if found.columns[name].pairs},
            "column": column,
            "labels": labels,
            "order": order,
            "metric": metric,
            "disagreements": sum(not agrees(pair.human, pair.metrics[metric]) for pair in pairs),
            "far_out": len(pairs) - len(drawn),
            "all_url": to_pairs(metric, all=1),
            "chart": accuracy_intervals(ranked, list(map(to_pairs, order))),
            "scenario_chart": rows and len(scenarios) > 1 and scenario_table(scenarios, column, rows, links),
            "scenarios_twin": page.twin("scenarios", query=across),
            "scatter": delta_scatter(
                drawn, metric, labels[metric], ", ".join(found.human_scales), pair_link(page, metric)
            ),
        }

    return await page.show("accuracy", context)
