"""What does a metric fail to notice?"""

from typing import Any

from fastapi import APIRouter
from starlette.responses import HTMLResponse

from toship.charts.damages import damage_table
from toship.errors import InvalidInput, NotFound
from toship.languages import is_unspaced
from toship.metrics import METRICS
from toship.metrics.differences import differing_spans
from toship.names import joined
from toship.results.damages import DamageResult
from toship.services.analyses.behaviour.damages import plan_damages
from toship.services.analyses.sources.queries import DamagesQuery
from toship.web.pages.frame import Headline, Page
from toship.web.pages.pools import shown_metric

router = APIRouter()


@router.get("/projects/{project}/damages")
async def damages(page: Page) -> HTMLResponse:
    usable = {
        name: each
        for name, each in page.contents.test_sets.items()
        if len(each.info.references) > 1 or (each.outputs and (each.info.references or each.info.role == "gate"))
    }
    if not usable:
        return await page.show("damages", lambda: {"usable": usable})
    name = given if (given := page.given("test_set") or "") in usable else next(iter(usable))
    query = page.query(DamagesQuery)
    shared: dict[str, Any] = {"usable": usable, "name": name, "query": query, "found": None, "chart": None}
    shared["offered"] = {metric: label for metric, label in usable[name].metrics.items() if metric in METRICS}
    try:
        found = await page.ask(lambda work: plan_damages(work, name, query))
    except (InvalidInput, NotFound) as error:
        found, shared["headline"] = None, Headline(str(error))

    def context() -> dict[str, Any]:
        if not found or not any(each.segments for own in found.metrics.values() for each in own.values()):
            return shared | {"found": found}
        labels, metric = {each.name: each.label for each in found.states}, shown_metric(page, list(found.metrics))
        done = {damage: own for damage, own in found.metrics[metric].items() if own.segments}
        damage = (
            asked if (asked := page.given("damage") or "") in done else min(done, key=lambda each: done[each].tau or 0)
        )
        lang = usable[name].info.target_lang

        def link(metric: str, damage: str) -> str:
            return page.url("damages", test_set=name, **query.model_dump(), metric=metric, damage=damage) + "#misses"

        return shared | {
            "found": found,
            "headline": _headline(done, labels[metric]),
            "twin": page.twin("test-sets", name, "damages", query=query),
            "chart": damage_table(found, link),
            "label": labels[metric],
            "damage": damage,
            "result": done[damage],
            "never_done": [each for each in found.metrics[metric] if each not in done],
            "lang": lang,
            "misses": [
                (m, *differing_spans(m.good, m.damaged, by_character=is_unspaced(lang))) for m in done[damage].misses
            ],
        }

    return await page.show("damages", context)


def _headline(done: dict[str, DamageResult], label: str) -> Headline:
    worst = min(done, key=lambda name: done[name].ci or (0, 0))
    detail = f"For “{worst}”, its score falls in {done[worst].concordant:,} of {done[worst].segments:,} segments."
    if blind := [f"“{name}”" for name, own in done.items() if own.ci and own.ci[1] < 0]:
        return Headline(f"{label} mostly misses {joined(blind)}.", detail, "mixed")
    return Headline(f"{label} is least sure to notice “{worst}”.", detail)
