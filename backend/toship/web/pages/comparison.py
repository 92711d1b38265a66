"""Is the candidate really better than the baseline?"""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter
from starlette.responses import HTMLResponse

from toship.charts.comparison import difference_strips
from toship.names import joined
from toship.results.comparison import Comparison, Contrast
from toship.services.analyses.rankings.comparison import plan_comparison
from toship.services.analyses.sources.queries import ComparisonQuery
from toship.web.pages.cache import cached
from toship.web.pages.frame import Headline, Page

router = APIRouter()


@router.get("/projects/{project}/comparison")
@cached
async def comparison(page: Page) -> HTMLResponse:
    test_set = page.test_set()
    if test_set is None or len(test_set.systems) < 2:
        return await page.show("comparison", lambda: {"test_set": test_set, "query": None})
    name, systems = test_set.info.name, test_set.scored if len(test_set.scored) > 1 else test_set.systems
    # The pair is carried over from another test set, which may have had other systems.
    baseline, candidate = (page.given(role) for role in ("baseline", "candidate"))
    lacking = [system for system in (baseline, candidate) if system and system not in test_set.systems]
    if baseline not in test_set.systems:
        baseline = next(system for system in systems if system != candidate)
    if candidate not in test_set.systems or candidate == baseline:
        candidate = next(system for system in systems if system != baseline)
    metrics = {} if page.given("metrics") else {"metrics": page.shown_metrics(test_set)}
    query = page.query(ComparisonQuery, baseline=baseline, candidate=candidate, **metrics)
    found = await page.ask(lambda work: plan_comparison(work, name, query))

    def context() -> dict[str, Any]:
        contrasts = [*found.metrics.values(), *([found.human] if found.human else [])]
        return {
            "test_set": test_set,
            "query": query,
            "lacking": lacking,
            "comparison": found,
            "contrasts": contrasts,
            "headline": _headline(found, contrasts) if contrasts else None,
            "chart": difference_strips(contrasts) if contrasts else None,
            "twin": page.twin("test-sets", name, "comparison", query=query),
        }

    return await page.show("comparison", context)


def _headline(found: Comparison, contrasts: Sequence[Contrast]) -> Headline:
    def named(chosen: Sequence[Contrast]) -> str:
        return joined(["human scores" if contrast is found.human else contrast.label for contrast in chosen], 5)

    candidate, baseline = found.candidate, found.baseline
    better = [contrast for contrast in contrasts if contrast.significant and contrast.gain > 0]
    worse = [contrast for contrast in contrasts if contrast.significant and contrast.gain < 0]
    unclear = [contrast for contrast in contrasts if contrast.p_value is not None and not contrast.significant]
    rest = f"The difference in {named(unclear)} could be chance." if unclear else ""
    for word, sign in (("better", 1), ("worse", -1)):
        if untested := [contrast for contrast in contrasts if contrast.p_value is None and sign * contrast.gain > 0]:
            caveat = ", but that cannot be tested" if better or worse or unclear else ""
            rest += f" By {named(untested)}, {candidate} looks {word}{caveat}."
    if better and worse:
        detail = f"It is significantly better by {named(better)}, and significantly worse by {named(worse)}. {rest}"
        return Headline(f"The evidence on {candidate} against {baseline} conflicts.", detail, "mixed")
    if better or worse:
        word = "better" if better else "worse"
        return Headline(f"{candidate} is significantly {word} than {baseline} by {named(better or worse)}.", rest, word)
    if unclear:
        detail = f"{rest} They need not be equal: the intervals show how large a difference could hide."
        return Headline(f"This test set cannot tell {candidate} from {baseline}.", detail)
    return Headline(
        f"The difference between {candidate} and {baseline} cannot be tested.", f"{contrasts[0].reason}{rest}"
    )
