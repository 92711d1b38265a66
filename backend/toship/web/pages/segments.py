"""Where did it get worse?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from starlette.responses import HTMLResponse

from toship.charts.segments import slice_deltas
from toship.charts.style import Figure
from toship.errors import NotFound
from toship.metrics.checks.broken_lines import describe_breakages
from toship.results.rankings import MetricInfo
from toship.results.reviews import CommentInfo
from toship.results.segments import Segments
from toship.services.analyses.contents import TestSetContents, reviewed_contents
from toship.services.analyses.verdict.segments import SEGMENTS, SegmentsQuery, plan_segments
from toship.services.team import reviews
from toship.web.pages.contexts import Headline, PageContext
from toship.web.pages.frame import Frame
from toship.wording import counted

_PER_PAGE = 25
_FLAGS = {
    "number": "Number changed",
    "untranslated": "Untranslated",
    "empty": "Empty",
    "too-long": "Far too long",
    "too-short": "Far too short",
}


@dataclass(frozen=True, kw_only=True)
class SegmentsContext(PageContext):
    template = "segments.html"

    query: SegmentsQuery
    test_set: TestSetContents
    segments: Segments | None = None
    metrics: Sequence[MetricInfo] = ()  # those that are ready
    flags: Mapping[str, str] = field(default_factory=lambda: _FLAGS)
    changed: Callable[..., str] | None = None  # the URL of this page with some parameters changed
    comments: Sequence[CommentInfo] = ()
    charts: Mapping[str, Figure] = field(default_factory=dict)


async def show(page: Frame) -> HTMLResponse:
    test_set = page.test_set()
    if test_set is None:
        raise NotFound("This project has no test set yet.")
    name = test_set.info.name
    if review := page.query(SegmentsQuery).review:
        test_set = await page.ask(lambda work: reviewed_contents(work, review, name))
    query = page.query(SegmentsQuery, limit=_PER_PAGE, metrics=page.shown_metrics(test_set)[:2])
    segments = await page.ask(lambda work: plan_segments(work, name, query))
    context = SegmentsContext(query=query, test_set=test_set)
    return await page.show(lambda: _with_segments(context, page, segments) if segments else context)


def _with_segments(context: SegmentsContext, page: Frame, segments: Segments) -> SegmentsContext:
    query, name = context.query, segments.test_set
    metrics = [metric for metric in segments.metrics if metric.state == "ready"]
    parts = {"By domain": segments.by_domain, "By characters in the source": segments.by_length}
    comments = reviews.get_review(page.database, page.project, query.review).comments if query.review else []
    kept = query.model_dump(exclude_defaults=True, exclude={"metrics", "limit"})

    def changed(**changes: Any) -> str:
        return page.url("segments", test_set=name, metric=page.given("metric"), **(kept | {"offset": 0} | changes))

    return replace(
        context,
        headline=_broken_headline(segments)
        if query.broken
        else _headline(segments, metrics[0].label if metrics else None),
        twin=page.twin(SEGMENTS, name, query=query),
        segments=segments,
        metrics=metrics,
        changed=changed,
        comments=[comment for comment in comments if comment.test_set == name],
        charts={
            title: slice_deltas(own, metrics[0].label, metrics[0].higher_is_better)
            for title, own in parts.items()
            if len(own) > 1
        },
    )


def _broken_headline(segments: Segments) -> Headline:
    old, new = segments.broken.totals
    kinds = {segments.candidate: segments.broken.candidate, segments.baseline: segments.broken.baseline}
    return Headline(
        f"{segments.candidate} has {counted(new, 'broken line')}, and {segments.baseline} has {old:,}.",
        " ".join(f"{system}: {describe_breakages(own)}." for system, own in kinds.items() if own),
    )


def _headline(segments: Segments, label: str | None) -> Headline:
    grown = [
        f"{_FLAGS[flag].lower()} ({new} against {old})" for flag, (old, new) in segments.flagged.items() if new > old
    ]
    detail = (
        f"It has more segments flagged: {', '.join(grown)}." if grown else "No kind of flag is more frequent in it."
    )
    if label is None:
        return Headline(f"{segments.candidate} beside {segments.baseline}, with no metric to order them by.", detail)
    counts = f"{counted(segments.worse, 'segment')} and better on {segments.better:,}"
    return Headline(f"By {label}, {segments.candidate} is worse than {segments.baseline} on {counts}.", detail)
