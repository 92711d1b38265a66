"""Where did it get worse?"""

from typing import Any

from fastapi import APIRouter
from starlette.responses import HTMLResponse

from toship.charts.segments import slice_deltas
from toship.errors import NotFound, counted
from toship.results.segments import Segments
from toship.services.analyses.sources.queries import SegmentsQuery
from toship.services.analyses.verdict.segments import plan_segments
from toship.services.team import reviews
from toship.web.pages.frame import Headline, Page

router = APIRouter()

_PER_PAGE = 25
_FLAGS = {
    "number": "Number changed",
    "untranslated": "Untranslated",
    "empty": "Empty",
    "too-long": "Far too long",
    "too-short": "Far too short",
}


@router.get("/projects/{project}/segments")
async def segments(page: Page) -> HTMLResponse:
    test_set = page.test_set()
    if test_set is None:
        raise NotFound("This project has no test set yet.")
    name = test_set.info.name
    query = page.query(SegmentsQuery, limit=_PER_PAGE, metrics=page.shown_metrics(test_set)[:2])
    found = await page.ask(lambda work: plan_segments(work, name, query))

    def context() -> dict[str, Any]:
        if found is None:
            return {"found": None}
        metrics = [metric for metric in found.metrics if metric.state == "ready"]
        parts = {"By domain": found.by_domain, "By characters in the source": found.by_length}
        comments = reviews.get_review(page.database, page.project, query.review).comments if query.review else []
        kept = query.model_dump(exclude_defaults=True, exclude={"metrics", "limit"})

        def changed(**changes: Any) -> str:
            return page.url("segments", test_set=name, metric=page.given("metric"), **(kept | {"offset": 0} | changes))

        return {
            "found": found,
            "query": query,
            "test_set": test_set,
            "metrics": metrics,
            "flags": _FLAGS,
            "changed": changed,
            "comments": [comment for comment in comments if comment.test_set == name],
            "charts": {
                title: slice_deltas(own, metrics[0].label, metrics[0].higher_is_better)
                for title, own in parts.items()
                if len(own) > 1
            },
            "headline": _headline(found, metrics[0].label if metrics else None),
            "twin": page.twin("test-sets", name, "segments", query=query),
        }

    return await page.show("segments", context)


def _headline(found: Segments, label: str | None) -> Headline:
    grown = [f"{_FLAGS[flag].lower()} ({new} against {old})" for flag, (old, new) in found.flagged.items() if new > old]
    detail = (
        f"It has more segments flagged: {', '.join(grown)}." if grown else "No kind of flag is more frequent in it."
    )
    if label is None:
        return Headline(f"{found.candidate} beside {found.baseline}, with no metric to order them by.", detail)
    counts = f"{counted(found.worse, 'segment')} and better on {found.better:,}"
    return Headline(f"By {label}, {found.candidate} is worse than {found.baseline} on {counts}.", detail)
