"""One metric, or the human scores, across a project's test sets."""

from collections.abc import Sequence

from toship.languages import pair_name
from toship.notices import Notice, distinct
from toship.results.human import HumanRanking
from toship.results.overview import Overview, OverviewColumn
from toship.results.rankings import MetricInfo, RankedSystem, State
from toship.services.analyses.rankings.human import human_task
from toship.services.analyses.rankings.ranking import fetch_rankings
from toship.services.analyses.sources.evidence import Evidence, gather
from toship.services.analyses.sources.human_scores import human_scores_or_warning
from toship.services.analyses.sources.metric_scores import chosen_metrics, find_source, label_of, start
from toship.services.analyses.sources.queries import HumanScale, OverviewQuery
from toship.services.engine.work import Work
from toship.stats.significance import Procedure
from toship.storage import catalogue

# These stand on each leaderboard, and would only crowd the overview.
_ABOUT_METHOD = {"segment-unit", "approximate-intervals", "several-protocols", "truncated", "empty-output"}


def plan_overview(work: Work, query: OverviewQuery) -> Overview:
    suites = catalogue.suites(work.session, work.project)
    every = [evidence for evidence in gather(work.session, work.project) if evidence.name not in suites]
    shown = query.of(every)
    metric = None if query.human else next(iter(chosen_metrics(every, [query.metric] if query.metric else [])), None)
    columns, warnings = _by_metric(work, shown, metric) if metric else _by_humans(work, shown)
    return Overview(
        metric=metric,
        label=label_of(every, metric) if metric else "human score",
        total=len(every),
        test_sets=columns,
        warnings=distinct(warning for warning in warnings if warning.code not in _ABOUT_METHOD),
    )


def is_computed(work: Work, metric: str) -> bool:
    """Whether every output that the metric applies to has been scored; starts those that have not."""
    sources = [find_source(evidence, metric) for evidence in gather(work.session, work.project)]
    applicable = [source for source in sources if source.scores.systems]
    start(work, applicable)
    return bool(applicable) and all(source.ready for source in applicable)


def _by_metric(work: Work, shown: Sequence[Evidence], metric: str) -> tuple[list[OverviewColumn], list[Notice]]:
    sources = [(evidence, find_source(evidence, metric)) for evidence in shown]
    rankings = fetch_rankings(work, sources, Procedure())
    columns = [
        _column(evidence, s.info.state, s.info.reason, ranked.systems if ranked else [], s.info)
        for (evidence, s), ranked in zip(sources, rankings, strict=True)
    ]
    return columns, [warning for _, source in sources for warning in source.warnings]


def _by_humans(work: Work, shown: Sequence[Evidence]) -> tuple[list[OverviewColumn], list[Notice]]:
    found = [(evidence, *human_scores_or_warning(evidence, HumanScale())) for evidence in shown]
    outcomes = iter(work.fetch([human_task(evidence, scores) for evidence, scores, _ in found if scores]))
    columns = []
    for evidence, scores, _ in found:
        if scores is None:
            columns.append(_column(evidence, "unavailable", "No human scores have been uploaded.", []))
            continue
        outcome = next(outcomes)
        rated = HumanRanking.model_validate_json(outcome.data).systems if outcome.state == "ready" else []
        columns.append(_column(evidence, outcome.state, outcome.reason, rated))
    return columns, [warning for _, _, warnings in found for warning in warnings]


def _column(
    evidence: Evidence,
    state: State,
    reason: str | None,
    systems: Sequence[RankedSystem],
    metric: MetricInfo | None = None,
) -> OverviewColumn:
    return OverviewColumn(
        test_set=evidence.name,
        language_pair=pair_name(evidence.version.source_lang, evidence.version.target_lang),
        state=state,
        reason=reason,
        **(metric.model_dump(include={"signature", "higher_is_better"}) if metric else {}),
        systems=list(systems),
    )
