"""Outlier systems, and each metric's correlation with humans with and without them."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from toship.arrays import Progress
from toship.notices import distinct
from toship.results.correlations import (
    Correlations,
    CorrelationTable,
    Fit,
    MetricContest,
    MetricCorrelation,
    ProjectCorrelations,
    RatedPoint,
    TopN,
    Window,
)
from toship.services.analyses.sources.evidence import Evidence, gather
from toship.services.analyses.sources.human_scores import (
    HumanScores,
    find_human_scores,
    human_scores_or_warning,
    system_means,
)
from toship.services.analyses.sources.metric_scores import MetricScores, chosen_metrics, find_source, start
from toship.services.analyses.sources.queries import CorrelationsQuery, ProjectCorrelationsQuery
from toship.services.engine.inputs import Inputs
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Task, Work
from toship.stats.correlation import (
    WINDOWS,
    Correlation,
    correlate,
    find_outliers,
    pearson_over_top_n,
    pearson_over_windows,
    williams_test,
)

_NOTHING = CorrelationTable(systems=[], metrics={}, reason="No system has both human and metric scores.")


class CorrelationsSpec(AnalysisSpec):
    kind = "correlations"

    human: HumanScores
    metrics: list[MetricScores]
    cutoff: float

    def analyse(self, inputs: Inputs, progress: Progress) -> CorrelationTable:
        human = system_means(self.human.load(inputs).means[self.human.basis])
        totals = {scores.metric: scores.totals(inputs) for scores in self.metrics}
        names = sorted({name for by_system in totals.values() for name in by_system}, key=lambda n: (-human[n], n))
        outliers = find_outliers(np.array([human[name] for name in names]), self.cutoff)
        points = [
            RatedPoint(
                name=name,
                human=human[name],
                robust_z=None if outliers.robust_z is None else outliers.robust_z[index],
                outlier=bool(outliers.flagged[index]),
                scores={metric: by_system[name] for metric, by_system in totals.items() if name in by_system},
            )
            for index, name in enumerate(names)
        ]
        metrics = {scores.metric: _correlate(points, scores, self.cutoff) for scores in self.metrics}
        contests = [_contest(points, both, self.cutoff) for both in permutations(self.metrics, 2)]
        return CorrelationTable(systems=points, metrics=metrics, williams=contests, reason=outliers.reason)


def _contest(points: Sequence[RatedPoint], both: Sequence[MetricScores], cutoff: float) -> MetricContest:
    shared = [point for point in points if all(scores.metric in point.scores for scores in both)]
    human = np.array([point.human for point in shared])
    first, second = (scores.sign * np.array([point.scores[scores.metric] for point in shared]) for scores in both)
    kept = ~find_outliers(human, cutoff).flagged
    return MetricContest(
        first=both[0].metric,
        second=both[1].metric,
        systems=len(shared),
        all_systems=williams_test(human, first, second),
        without_outliers=williams_test(human[kept], first[kept], second[kept]),
    )


def _correlate(points: Sequence[RatedPoint], scores: MetricScores, cutoff: float) -> MetricCorrelation:
    """Over the metric's own systems, so that its figures do not depend on which others are asked for."""
    covered = [point for point in points if scores.metric in point.scores]
    human = np.array([point.human for point in covered])
    metric = np.array([point.scores[scores.metric] for point in covered])
    kept = ~find_outliers(human, cutoff).flagged
    whole = correlate(human, metric, scores.higher_is_better)
    rest = correlate(human[kept], metric[kept], scores.higher_is_better)
    return MetricCorrelation(
        systems=whole.systems,
        pearson=whole.pearson,
        spearman=whole.spearman,
        kendall=whole.kendall,
        fit=_fit(whole),
        reason=whole.reason,
        pearson_without_outliers=rest.pearson,
        spearman_without_outliers=rest.spearman,
        kendall_without_outliers=rest.kendall,
        fit_without_outliers=_fit(rest),
        reason_without_outliers=rest.reason,
        top_n=[TopN(n=n, pearson=r) for n, r in pearson_over_top_n(human, metric, scores.higher_is_better).items()],
        windows=[
            Window(size=size, best=covered[best].name, worst=covered[best + size - 1].name, pearson=pearson)
            for size in WINDOWS
            for best, pearson in enumerate(pearson_over_windows(human, metric, size, scores.higher_is_better))
        ],
    )


def _fit(found: Correlation) -> Fit | None:
    return None if found.slope is None or found.intercept is None else Fit(slope=found.slope, intercept=found.intercept)


def plan_correlations(work: Work, test_set: str, query: CorrelationsQuery) -> Correlations:
    evidence = gather(work.session, work.project, [test_set])
    find_human_scores(evidence[0], query)  # for one test set, a scale that it lacks is an error
    return _plan(work, evidence, chosen_metrics(evidence, query.metrics), query)[0]


def plan_project_correlations(work: Work, query: ProjectCorrelationsQuery) -> ProjectCorrelations:
    every = gather(work.session, work.project)
    rated = [evidence for evidence in every if evidence.judgements]
    found = _plan(work, query.of(rated), chosen_metrics(every, query.metrics), query)
    return ProjectCorrelations(total=len(rated), test_sets=found)


def _plan(
    work: Work, test_sets: Sequence[Evidence], metrics: Sequence[str], query: CorrelationsQuery
) -> list[Correlations]:
    humans = [human_scores_or_warning(evidence, query) for evidence in test_sets]
    sources = [
        [find_source(evidence, metric, systems=human.rows if human else ()) for metric in metrics]
        for evidence, (human, _) in zip(test_sets, humans, strict=True)
    ]
    start(work, [source for own in sources for source in own])
    tasks = {}
    for evidence, (human, _), own in zip(test_sets, humans, sources, strict=True):
        if human and (usable := [source.scores for source in own if source.ready and source.scores.systems]):
            spec = CorrelationsSpec(human=human, metrics=usable, cutoff=query.cutoff)
            tasks[evidence.name] = Task(spec, f"Correlations on {evidence.name}")
    outcomes = dict(zip(tasks, work.fetch(list(tasks.values())), strict=True))

    found = []
    for evidence, (human, warnings), own in zip(test_sets, humans, sources, strict=True):
        outcome, table = outcomes.get(evidence.name), _NOTHING
        if outcome and outcome.state == "ready":
            table = CorrelationTable.model_validate_json(outcome.data)
        for source in own:
            if outcome and source.ready and source.scores.systems:
                source.set_state(outcome.state, outcome.reason)
            elif source.ready:
                source.set_state("unavailable", _NOTHING.reason)
        found.append(
            Correlations(
                **dict(table),
                test_set=evidence.name,
                protocol=human.protocol if human else None,
                basis=human.basis if human else None,
                cutoff=query.cutoff,
                states=[source.info for source in own],
                warnings=distinct([*warnings, *(warning for source in own for warning in source.warnings)]),
            )
        )
    return found
