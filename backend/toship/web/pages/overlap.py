"""Do our test sets look like our traffic?"""

from typing import Any

from fastapi import APIRouter
from starlette.responses import HTMLResponse

from toship.charts import numbers
from toship.charts.overlap import overlap_table
from toship.languages import language
from toship.results.overlap import Overlap
from toship.services.analyses.behaviour.overlap import plan_overlap
from toship.services.analyses.sources.queries import OverlapQuery
from toship.web.pages.frame import Headline, Page

router = APIRouter()


@router.get("/projects/{project}/overlap")
async def overlap(page: Page) -> HTMLResponse:
    query = page.query(OverlapQuery)
    found = await page.ask(lambda work: plan_overlap(work, query))

    def context() -> dict[str, Any]:
        return {
            "found": found,
            "languages": {code: language(code).name for code in found.languages} if found else {},
            "headline": found and _headline(found),
            "chart": found and len(found.texts) > 1 and overlap_table(found),
            "twin": page.twin("overlap", query=query),
        }

    return await page.show("overlap", context)


def _headline(found: Overlap) -> Headline:
    if not found.texts or not found.texts[0].is_traffic:
        return Headline(
            "Upload a sample of your traffic to see.",
            "It is the text that your users have translated, a segment on each line.",
        )
    shares = [
        (share, text)
        for share, text in zip(found.overlap[0], found.texts, strict=True)
        if share is not None and not text.is_traffic
    ]
    if not shares:
        return Headline(
            "No test set can be held against this traffic.",
            "That takes a source in the same language, with words that are no stop words.",
        )
    share, closest = max((each for each in shares if not each[1].domain), key=lambda each: each[0])
    detail = "No other test set shares more." if sum(not text.domain for _, text in shares) > 1 else ""
    if domains := [each for each in shares if each[1].domain]:
        most, domain = max(domains, key=lambda each: each[0])
        detail += f" The closest domain is {domain.domain} of {domain.name}, with {numbers.percent(most)}."
    return Headline(
        f"Your traffic ({found.texts[0].name}) overlaps {numbers.percent(share)} with {closest.name}.", detail
    )
