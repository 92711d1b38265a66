"""Soft pairwise accuracy and segment accuracy with tie calibration, where scores are tied to lines."""

import math
from statistics import fmean

import numpy as np

from toship.arrays import Progress
from toship.errors import counted, listed
from toship.notices import notice
from toship.results.segment_accuracy import (
    CalibratedMeasures,
    SegmentAccuracy,
    SegmentAgreement,
    SegmentMeasures,
    SoftPair,
)
from toship.services.analyses.meta.pools import Candidates, PooledTestSet, find_candidates, plan_pool
from toship.services.analyses.sources.evidence import gather
from toship.services.analyses.sources.queries import AccuracyQuery, PoolQuery
from toship.services.engine.inputs import Inputs
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Task, Work
from toship.stats.resampling import SEED
from toship.stats.segment_accuracy import (
    PERMUTATIONS,
    permutation_p_values,
    soft_pairwise_accuracy,
    tie_calibrated_accuracy,
)


class SegmentAccuracySpec(AnalysisSpec):
    kind = "segment-accuracy"

    campaign: PooledTestSet

    def analyse(self, inputs: Inputs, progress: Progress) -> SegmentAgreement:
        own, names = self.campaign, [scores.metric for scores in self.campaign.metrics]
        sides = [
            own.human.load(inputs).means[own.human.basis],
            *(each.gains_by_segment(inputs) for each in own.metrics),
        ]
        systems = [system for system in own.systems if system in sides[0]]
        shape = len(sides), len(systems), own.human.segments.count
        scores = np.array([[side[system] for system in systems] for side in sides]).reshape(shape)
        scores[:, np.isnan(scores).any(axis=0)] = np.nan  # every metric is judged on the same translations
        p_values = permutation_p_values(list(scores), SEED, progress)
        found = SegmentAgreement(
            test_set=own.test_set,
            segments=0,
            human_ties=None,
            metrics={},
            system_pairs=[
                SoftPair(first=systems[a], second=systems[b], human=p[0], metrics=dict(zip(names, p[1:], strict=True)))
                for (a, b), p in p_values.items()
            ],
            unshared_pairs=math.comb(len(systems), 2) - len(p_values),
        )
        table = np.array(list(p_values.values()))
        for index, name in enumerate(names, 1):
            if calibrated := tie_calibrated_accuracy(scores[0], scores[index]):
                found.segments, found.human_ties = calibrated.segments, calibrated.human_ties
                found.metrics[name] = CalibratedMeasures(
                    soft_pairwise_accuracy=soft_pairwise_accuracy(table[:, 0], table[:, index]),
                    segment_accuracy=calibrated.accuracy,
                    epsilon=calibrated.epsilon,
                )
        return found


def _set_aside_sparse_metrics(candidates: Candidates) -> None:
    """All metrics are judged on the same translations, so one that scored few would take the evidence from all."""
    for each in candidates.rated:
        judged = {own.system.name: own.rows for own in each.evidence.judgements if own.protocol == each.human.protocol}
        for metric, sets in each.evidence.scores.items():
            shared = [own for own in sets if own.system.name in judged]
            rated = sum(min(judged[own.system.name], each.human.segments.count) for own in shared)
            if (
                metric in candidates.asked
                and each.sources[metric].ready
                and 2 * sum(own.rows for own in shared) < rated
            ):
                candidates.asked.remove(metric)
                message = (
                    f"{metric} scores few of the rated segments of {each.evidence.name}, so it is shown only if chosen."
                )
                candidates.warnings.append(notice("partial-coverage", message))


def plan_segment_accuracy(work: Work, query: PoolQuery) -> SegmentAccuracy | None:
    candidates = find_candidates(gather(work.session, work.project, query.test_sets), AccuracyQuery.like(query))
    if unaligned := [each.evidence.name for each in candidates.rated if not each.human.segments.count]:
        message = f"The human scores of {listed(unaligned)} are not tied to lines, so they are left out."
        candidates.warnings.append(notice("human-scores-left-out", message))
        candidates.rated[:] = [each for each in candidates.rated if each.human.segments.count]
    for source in (source for each in candidates.rated for source in each.sources.values()):
        if source.ready and not source.scores.segments.count:
            source.set_state("unavailable", "Its scores are not tied to lines.")
    if not query.metrics:
        _set_aside_sparse_metrics(candidates)
    if (pool := plan_pool(work, candidates, named=bool(query.metrics))) is None:
        return None
    tasks = [
        Task(SegmentAccuracySpec(campaign=each), f"Segment accuracy on {each.test_set}") for each in pool.campaigns
    ]
    outcomes = work.fetch(tasks)
    ready = [outcome.ready_or_refuse() for outcome in outcomes]
    if not all(ready):
        return None
    test_sets = [SegmentAgreement.model_validate_json(outcome.data) for outcome in outcomes]
    if unshared := sum(each.unshared_pairs for each in test_sets):
        message = f"Left out for having no rated segment in common: {counted(unshared, 'system pair')}."
        pool.described.warnings.append(notice("pairs-unshared", message))
    measured = [each.metrics for each in test_sets if each.metrics]
    means = {
        metric: SegmentMeasures(
            soft_pairwise_accuracy=fmean(each[metric].soft_pairwise_accuracy for each in measured),
            segment_accuracy=fmean(each[metric].segment_accuracy for each in measured),
        )
        for metric in (pool.metrics if measured else ())
    }
    return SegmentAccuracy(
        **dict(pool.described), means=means, test_sets=test_sets, permutations=PERMUTATIONS, seed=SEED
    )
