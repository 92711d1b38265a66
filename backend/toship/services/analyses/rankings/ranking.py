"""Ranks some systems by one metric, with intervals and all pairwise tests."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from toship.arrays import Ints, Progress
from toship.notices import Notice
from toship.results.rankings import Ranking
from toship.results.standings import describe, rank_systems, unscored_warnings
from toship.services.analyses.sources.human_scores import PER_SYSTEM
from toship.services.analyses.sources.metric_scores import MetricScores
from toship.services.analyses.sources.metric_sources import MetricSource, start
from toship.services.engine.inputs import Inputs
from toship.services.engine.specs import AnalysisSpec, WithWorkings
from toship.services.engine.work import Outcome, Task, Work
from toship.stats.significance import Procedure, compare_values


class RankingSpec(AnalysisSpec):
    kind = "ranking"

    scores: MetricScores
    procedure: Procedure

    def analyse(self, inputs: Inputs, progress: Progress) -> Ranking | WithWorkings:
        scores, procedure = self.scores, self.procedure
        if not scores.by_segment:
            comparisons = compare_values(scores.means, PER_SYSTEM)
            return describe(comparisons, scores.higher_is_better, replace(procedure, test=None), PER_SYSTEM)
        statistics, documents = scores.load_selected(inputs)
        lines = self.lines(inputs)
        ranking = rank_systems(scores.definition, statistics, documents, lines, procedure, progress)
        ranking.warnings += self.unscored(statistics, lines)
        return ranking

    def lines(self, inputs: Inputs) -> Ints:
        return np.arange(1, self.scores.segments.count + 1)[self.scores.segments.select(inputs).rows]

    def unscored(self, scored: Collection[str], lines: Ints) -> list[Notice]:
        return unscored_warnings(self.scores.definition, self.scores.statistics.keys() - scored) if len(lines) else []


@dataclass(frozen=True)
class RankedSource:
    """A metric's ranking on one test set. Where there is none, the source's state says why."""

    source: MetricSource
    ranking: Ranking | None = None


def ranking_task(test_set: str, source: MetricSource, procedure: Procedure) -> Task:
    return Task(RankingSpec(scores=source.scores, procedure=procedure), f"Testing {source.info.label} on {test_set}")


def fetch_rankings(work: Work, sources: Sequence[tuple[str, MetricSource]], procedure: Procedure) -> list[RankedSource]:
    """Ranks by each source, which comes with the name of its test set."""
    started = start(work, [source for _, source in sources])
    tasks = {
        index: ranking_task(test_set, source, procedure)
        for index, ((test_set, _), source) in enumerate(zip(sources, started, strict=True))
        if source.ready and source.scores.systems
    }
    outcomes = dict(zip(tasks, work.fetch(list(tasks.values())), strict=True))
    return [as_ranked(source, outcomes.get(index)) for index, source in enumerate(started)]


def as_ranked(source: MetricSource, outcome: Outcome | None) -> RankedSource:
    if outcome is None:
        return RankedSource(source)
    if outcome.state != "ready":
        return RankedSource(source.in_state(outcome.state, outcome.reason))
    ranking = Ranking.model_validate_json(outcome.data)
    return RankedSource(source.warning_of(*ranking.warnings), ranking)
