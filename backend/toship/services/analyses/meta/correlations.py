"""Outlier systems, and each metric's correlation with humans with and without them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import Field

from toship.exports.correlations import correlations_tables
from toship.notices import Notice, distinct
from toship.results.correlations import (
    Correlations,
    CorrelationTable,
    ProjectCorrelations,
)
from toship.results.pools import LeftOut
from toship.results.rankings import MetricInfo
from toship.services.analyses.declaration import Analysis, Place
from toship.services.analyses.meta.correlation_table import CorrelationsSpec
from toship.services.analyses.meta.coverage import as_warnings, metric_left_out, systems_left_out, widely_covering
from toship.services.analyses.meta.queries import JudgingQuery
from toship.services.analyses.sources.evidence import Evidence, gather
from toship.services.analyses.sources.held_out import unseen_by, unseen_warnings
from toship.services.analyses.sources.human_choice import find_human_scores, human_scores_or_warning
from toship.services.analyses.sources.human_scores import HumanScores
from toship.services.analyses.sources.human_translations import human_translations
from toship.services.analyses.sources.metric_choice import chosen_metrics
from toship.services.analyses.sources.metric_sources import MetricSource, find_source, start, warnings_of
from toship.services.engine.work import Outcome, Task, Work
from toship.services.paging import Paging
from toship.stats.correlation import (
    CUTOFF,
)

_NOTHING = CorrelationTable(systems=[], metrics={}, reason="No system has both human and metric scores.")


class CorrelationsQuery(JudgingQuery):
    cutoff: float = Field(default=CUTOFF, gt=0, le=1000)


class ProjectCorrelationsQuery(CorrelationsQuery, Paging):
    pass


def plan_correlations(work: Work, test_set: str, query: CorrelationsQuery) -> Correlations:
    evidence = gather(work.session, work.project, [test_set])
    find_human_scores(evidence[0], query)  # for one test set, a scale that it lacks is an error
    return _plan(work, evidence, chosen_metrics(evidence, query.metrics), query)[0]


def plan_project_correlations(work: Work, query: ProjectCorrelationsQuery) -> ProjectCorrelations:
    every = gather(work.session, work.project)
    rated = [evidence for evidence in every if evidence.judgements]
    test_sets = _plan(work, query.of(rated), chosen_metrics(every, query.metrics), query)
    return ProjectCorrelations(total=len(rated), test_sets=test_sets)


@dataclass(frozen=True)
class _Planned:
    """One test set's human scores, and each metric's scores of the systems that take part."""

    evidence: Evidence
    human: HumanScores | None
    excluded: set[str]  # human translations
    sources: Sequence[MetricSource]
    left_out: Sequence[LeftOut]  # metrics
    warnings: Sequence[Notice]

    @property
    def name(self) -> str:
        return self.evidence.name

    @property
    def usable(self) -> list[MetricSource]:
        return [source for source in self.sources if source.ready and source.scores.systems]


def _plan_test_set(evidence: Evidence, metrics: Sequence[str], query: CorrelationsQuery) -> _Planned:
    human, warnings = human_scores_or_warning(evidence, query)
    excluded = set() if query.human_translations else human_translations(evidence)
    sources = [
        find_source(evidence, metric, systems=human.rows.keys() - excluded if human else ()) for metric in metrics
    ]
    scored = {source.info.name: source.scores.systems for source in sources if source.ready and source.scores.systems}
    coverage = {metric: math.comb(len(systems), 2) for metric, systems in scored.items()}
    pairs = math.comb(len(set().union(*scored.values())), 2)
    too_thin = set() if query.metrics else coverage.keys() - widely_covering(coverage, pairs)
    left_out = {
        source.info.name: metric_left_out(source.info.label, coverage[source.info.name], pairs)
        for source in sources
        if source.info.name in too_thin
    }
    sources = [
        source.unavailable(f"It is left out, as {own.reason}.") if (own := left_out.get(source.info.name)) else source
        for source in sources
    ]
    return _Planned(evidence, human, excluded, sources, list(left_out.values()), warnings)


def _plan(
    work: Work, test_sets: Sequence[Evidence], metrics: Sequence[str], query: CorrelationsQuery
) -> list[Correlations]:
    """Asks for the work of all the test sets together, so that the queries do not grow with their number."""
    planned = [_plan_test_set(evidence, metrics, query) for evidence in test_sets]
    started = iter(start(work, [source for each in planned for source in each.sources if source.ready]))
    planned = [
        replace(each, sources=[next(started) if source.ready else source for source in each.sources])
        for each in planned
    ]
    tasks = {}
    for each in planned:
        if each.human and each.usable:
            names = [source.info.name for source in each.usable]
            unseen = unseen_by(each.evidence, names, each.human, same_lines=True)
            scores = [source.scores.only(unseen) for source in each.usable]
            spec = CorrelationsSpec(human=each.human.only(unseen), metrics=scores, cutoff=query.cutoff)
            tasks[each.name] = Task(spec, f"Correlations on {each.name}")
    outcomes = dict(zip(tasks, work.fetch(list(tasks.values())), strict=True))
    return [_answer(each, outcomes.get(each.name), query.cutoff) for each in planned]


def _answer(planned: _Planned, outcome: Outcome | None, cutoff: float) -> Correlations:
    table = CorrelationTable.model_validate_json(outcome.data) if outcome and outcome.state == "ready" else _NOTHING
    human, scored = planned.human, {source.info.label: source.scores.systems for source in planned.usable}
    systems = list(systems_left_out(planned.name, human.rows, planned.excluded, scored)) if human and scored else []
    held_out = unseen_warnings(planned.evidence, [source.info.name for source in planned.usable], human)
    return Correlations(
        **dict(table),
        test_set=planned.name,
        protocol=human.protocol if human else None,
        basis=human.basis if human else None,
        cutoff=cutoff,
        states=[_state_after(source, outcome) for source in planned.sources],
        left_out=[*planned.left_out, *systems],
        warnings=distinct([*held_out, *as_warnings(systems), *planned.warnings, *warnings_of(planned.sources)]),
    )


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
