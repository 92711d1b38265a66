"""Ranks the systems of a test set by one metric, with intervals and all pairwise tests."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from toship.arrays import Progress
from toship.metrics import METRICS
from toship.metrics.base import Imported
from toship.results.rankings import Ranking
from toship.results.standings import describe, rank_systems
from toship.services.analyses.sources.evidence import Evidence
from toship.services.analyses.sources.human_scores import PER_SYSTEM
from toship.services.analyses.sources.metric_scores import MetricScores, MetricSource, start
from toship.services.engine.inputs import Inputs
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Task, Work
from toship.stats.significance import Procedure, compare_values


class RankingSpec(AnalysisSpec):
    kind = "ranking"

    scores: MetricScores
    procedure: Procedure

    def analyse(self, inputs: Inputs, progress: Progress) -> Ranking:
        scores, procedure = self.scores, self.procedure
        if not scores.by_segment:
            found = compare_values(scores.means, PER_SYSTEM)
            return describe(found, scores.higher_is_better, replace(procedure, test=None), PER_SYSTEM)
        statistics, documents = scores.load_selected(inputs)
        lines = np.arange(1, scores.segments.count + 1)[scores.segments.select(inputs).rows]
        metric = METRICS[scores.metric] if scores.statistics else Imported(scores.metric, scores.higher_is_better)
        return rank_systems(metric, statistics, documents, lines, procedure, progress)


def fetch_rankings(
    work: Work, sources: Sequence[tuple[Evidence, MetricSource]], procedure: Procedure
) -> list[Ranking | None]:
    """One for each source, or None where its state says why not."""
    start(work, [source for _, source in sources])
    wanted = {index: each for index, each in enumerate(sources) if each[1].ready and each[1].scores.systems}
    tasks = [
        Task(RankingSpec(scores=source.scores, procedure=procedure), f"Testing {source.info.label} on {evidence.name}")
        for evidence, source in wanted.values()
    ]
    rankings: list[Ranking | None] = [None] * len(sources)
    for (index, (_, source)), outcome in zip(wanted.items(), work.fetch(tasks), strict=True):
        source.set_state(outcome.state, outcome.reason)
        if outcome.state == "ready":
            rankings[index] = ranked = Ranking.model_validate_json(outcome.data)
            source.warnings += ranked.warnings
    return rankings
