"""Outlier systems, and each metric's correlation with humans with and without them."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
from pydantic import Field

from toship.arrays import Progress
from toship.exports.correlations import correlations_tables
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
from toship.results.rankings import MetricInfo
from toship.services.analyses.declaration import Analysis, Place
from toship.services.analyses.sources.evidence import Evidence, gather
from toship.services.analyses.sources.human_scores import (
    HumanScores,
    find_human_scores,
    human_scores_or_warning,
    system_means,
)
from toship.services.analyses.sources.metric_choice import chosen_metrics
from toship.services.analyses.sources.metric_scores import MetricScores
from toship.services.analyses.sources.metric_sources import MetricSource, find_source, start, warnings_of
from toship.services.analyses.sources.queries import HumanScale, Names
from toship.services.engine.inputs import Inputs
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Outcome, Task, Work
from toship.services.paging import Paging
from toship.stats.correlation import (
    CUTOFF,
    WINDOWS,
    Correlation,
    correlate,
    find_outliers,
    pearson_over_top_n,
    pearson_over_windows,
    williams_test,
)

_NOTHING = CorrelationTable(systems=[], metrics={}, reason="No system has both human and metric scores.")


class CorrelationsQuery(HumanScale):
    metrics: Names = Field(default=[])
    cutoff: float = Field(default=CUTOFF, gt=0, le=1000)


class ProjectCorrelationsQuery(CorrelationsQuery, Paging):
    pass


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
        contests = [_contest(points, first, second, self.cutoff) for first, second in permutations(self.metrics, 2)]
        return CorrelationTable(systems=points, metrics=metrics, williams=contests, reason=outliers.reason)


def _contest(points: Sequence[RatedPoint], first: MetricScores, second: MetricScores, cutoff: float) -> MetricContest:
    shared = [point for point in points if first.metric in point.scores and second.metric in point.scores]
    human = np.array([point.human for point in shared])
    by_first, by_second = (
        each.sign * np.array([point.scores[each.metric] for point in shared]) for each in (first, second)
    )
    kept = ~find_outliers(human, cutoff).flagged
    return MetricContest(
        first=first.metric,
        second=second.metric,
        systems=len(shared),
        all_systems=williams_test(human, by_first, by_second),
        without_outliers=williams_test(human[kept], by_first[kept], by_second[kept]),
    )


def _correlate(points: Sequence[RatedPoint], scores: MetricScores, cutoff: float) -> MetricCorrelation:
    """Correlates over the systems that this metric scored, so its figures do not depend on other metrics."""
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


def _fit(correlation: Correlation) -> Fit | None:
    return (
        None
        if correlation.slope is None or correlation.intercept is None
        else Fit(slope=correlation.slope, intercept=correlation.intercept)
    )


def plan_correlations(work: Work, test_set: str, query: CorrelationsQuery) -> Correlations:
    evidence = gather(work.session, work.project, [test_set])
    find_human_scores(evidence[0], query)  # for one test set, a scale that it lacks is an error
    return _plan(work, evidence, chosen_metrics(evidence, query.metrics), query)[0]


def plan_project_correlations(work: Work, query: ProjectCorrelationsQuery) -> ProjectCorrelations:
    every = gather(work.session, work.project)
    rated = [evidence for evidence in every if evidence.judgements]
    test_sets = _plan(work, query.of(rated), chosen_metrics(every, query.metrics), query)
    return ProjectCorrelations(total=len(rated), test_sets=test_sets)


def _plan(
    work: Work, test_sets: Sequence[Evidence], metrics: Sequence[str], query: CorrelationsQuery
) -> list[Correlations]:
    """Asks for the work of all the test sets together, so that the queries do not grow with their number."""
    humans = {evidence.name: human_scores_or_warning(evidence, query) for evidence in test_sets}
    planned = [
        find_source(evidence, metric, systems=human.rows if human else ())
        for evidence, (human, _) in zip(test_sets, humans.values(), strict=True)
        for metric in metrics
    ]
    started = iter(start(work, planned))
    sources = {name: [next(started) for _ in metrics] for name in humans}

    tasks = {}
    for name, (human, _) in humans.items():
        if human and (usable := [source.scores for source in sources[name] if source.ready and source.scores.systems]):
            spec = CorrelationsSpec(human=human, metrics=usable, cutoff=query.cutoff)
            tasks[name] = Task(spec, f"Correlations on {name}")
    outcomes = dict(zip(tasks, work.fetch(list(tasks.values())), strict=True))

    answers = []
    for name, (human, warnings) in humans.items():
        outcome = outcomes.get(name)
        table = CorrelationTable.model_validate_json(outcome.data) if outcome and outcome.state == "ready" else _NOTHING
        answers.append(
            Correlations(
                **dict(table),
                test_set=name,
                protocol=human.protocol if human else None,
                basis=human.basis if human else None,
                cutoff=query.cutoff,
                states=[_state_after(source, outcome) for source in sources[name]],
                warnings=distinct([*warnings, *warnings_of(sources[name])]),
            )
        )
    return answers


def _state_after(source: MetricSource, correlations: Outcome | None) -> MetricInfo:
    if not source.ready:
        return source.info
    if correlations and source.scores.systems:
        return source.in_state(correlations.state, correlations.reason).info
    return source.unavailable(_NOTHING.reason).info


CORRELATIONS = Analysis(
    description="Outlier systems, and each metric's correlation with humans with and without them.",
    path="/test-sets/{test_set}/correlations",
    query=CorrelationsQuery,
    plan=plan_correlations,
    result=Correlations,
    tables=correlations_tables,
    page=Place("/outliers", "Metrics", "Outliers"),
)


PROJECT_CORRELATIONS = Analysis(
    description="The correlations of each test set that has human scores.",
    path="/correlations",
    query=ProjectCorrelationsQuery,
    plan=plan_project_correlations,
    result=ProjectCorrelations,
    tables=correlations_tables,
)
