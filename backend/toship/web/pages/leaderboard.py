"""Which system is best on a test set?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter
from starlette.responses import HTMLResponse

from toship.charts import numbers
from toship.charts.leaderboard import head_to_head, score_intervals
from toship.names import joined
from toship.results.leaderboard import Leaderboard
from toship.results.rankings import Duel, Method, RankedSystem
from toship.services.analyses.rankings.leaderboard import plan_leaderboard
from toship.services.analyses.sources.queries import LeaderboardQuery
from toship.web.pages.cache import cached
from toship.web.pages.frame import Headline, Page

router = APIRouter()


@dataclass(frozen=True)
class Measure:
    """A metric or the human scores: one column of the table."""

    metric: str | None
    label: str
    higher_is_better: bool
    systems: dict[str, RankedSystem]  # best first
    pairs: Sequence[Duel]
    method: Method | None

    @property
    def places(self) -> int:
        return numbers.decimals(system.value for system in self.systems.values())

    def beats(self, better: str, worse: str) -> bool:
        return any(pair.significant for pair in self.pairs if (pair.better, pair.worse) == (better, worse))


@router.get("/projects/{project}/leaderboard")
@cached
async def leaderboard(page: Page) -> HTMLResponse:
    test_set = page.test_set()
    if test_set is None:
        return await page.show("leaderboard", lambda: {"test_set": None})
    name = test_set.info.name
    query = page.query(LeaderboardQuery, **({} if page.given("metrics") else {"metrics": page.shown_metrics(test_set)}))
    board = await page.ask(lambda work: plan_leaderboard(work, name, query))

    def context() -> dict[str, Any]:
        measures = _measures(board)
        human = next((measure for measure in measures if measure.metric is None), None)
        main = (human if page.given("human") else None) or next(iter(measures), None)
        shared = {"test_set": test_set, "board": board, "query": query, "measures": measures, "main": main}
        shared["by_humans"] = bool(test_set.rated and (page.given("human") or not query.metrics))
        shared["twin"] = page.twin("test-sets", name, "leaderboard", query=query)
        if main is None:
            return shared
        systems = list(main.systems.values())
        kept = query.model_dump(exclude_defaults=True, exclude={"metrics", "correction"})

        def link(baseline: str, candidate: str) -> str:
            return page.url(
                "comparison", test_set=name, baseline=baseline, candidate=candidate, metric=main.metric, **kept
            )

        tested = any(pair.p_value is not None for pair in main.pairs)
        return shared | {
            "headline": _headline(main, human),
            "names": list(dict.fromkeys([*main.systems, *(name for each in measures for name in each.systems)])),
            "link": link,
            "chart": score_intervals(systems, main.label, main.higher_is_better),
            "matrix": head_to_head(systems, main.pairs, link) if tested else None,
        }

    return await page.show("leaderboard", context)


def _measures(board: Leaderboard) -> list[Measure]:
    measures = []
    for metric in board.metrics:
        scored = [
            RankedSystem(name=s.name, **dict(s.scores[metric.name])) for s in board.systems if metric.name in s.scores
        ]
        scored.sort(key=lambda system: (-system.value if metric.higher_is_better else system.value, system.name))
        pairs = [pair for pair in board.pairs if pair.metric == metric.name]
        if systems := {system.name: system for system in scored}:
            measures.append(Measure(metric.name, metric.label, metric.higher_is_better, systems, pairs, metric.method))
    if (human := board.human) and human.systems:
        measures.append(Measure(None, human.label, True, {s.name: s for s in human.systems}, human.pairs, human.method))
    return measures


def _headline(main: Measure, human: Measure | None) -> Headline:
    leader, *others = main.systems.values()
    measure = main.label if main.metric else "human score"
    score = numbers.fixed(leader.value, main.places)
    if not others:
        return Headline(f"{leader.name} has a {measure} of {score}.", "Upload another system to compare it with.")
    opinion, objects = _human_opinion(leader.name, main, human) if human and main.metric else ("", False)
    best, tone = f"{leader.name} has the best {measure} ({score})", "neutral"
    if tied := [other.name for other in others if other.value == leader.value]:
        answer = f"{joined([leader.name, *tied])} share the best {measure} ({score})."
        opinion, objects = "", False
    elif leader.rank is None:
        answer, opinion = f"{best}.", f"{opinion} {leader.reason}"
    elif winners := [other.name for other in others if main.beats(other.name, leader.name)]:
        answer, tone = f"{best}, but loses to {joined(winners)} on the segments that they share.", "mixed"
    elif close := [other.name for other in others if not main.beats(leader.name, other.name)]:
        answer = f"{best}, but is not clearly ahead of {joined(close, last='or')}."
    else:
        rest = others[0].name if len(others) == 1 else f"all {len(others)} other systems"
        answer, tone = f"{best}, significantly ahead of {rest}.", "better"
    return Headline(answer, opinion, "mixed" if objects else tone)


def _human_opinion(leader: str, main: Measure, human: Measure) -> tuple[str, bool]:
    """Among the systems that both have scored, and whether humans significantly prefer another."""
    rated = [name for name in human.systems if name in main.systems]
    if leader not in rated or len(rated) < 2:
        return "", False
    if preferred := [name for name in rated if human.beats(name, leader)]:
        return f"Humans disagree: they rate {joined(preferred)} significantly higher.", True
    among = "" if rated[0] == next(iter(human.systems)) else "Of these systems, "
    first = [name for name in rated if human.systems[name].value == human.systems[rated[0]].value]
    if leader in first and len(first) > 1:
        opinion = f"humans rate {joined([name for name in first if name != leader])} just as high."
    elif rated[0] == leader:
        opinion = f"{among}humans put it first too."
    else:
        untested = human.systems[leader].rank is None
        opinion = f"{among}humans put {rated[0]} first{'' if untested else ', though not significantly ahead of it'}."
    return opinion[0].upper() + opinion[1:], False
