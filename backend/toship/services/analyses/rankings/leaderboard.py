"""Which system is best on a test set?"""

from collections.abc import Collection
from dataclasses import dataclass

from toship.errors import Conflict
from toship.notices import Notice, by_gravity, distinct, notice
from toship.results.human import HumanRanking
from toship.results.leaderboard import Leaderboard, LeaderboardMetric
from toship.results.rankings import Ranking
from toship.results.standings import check_procedure, side_by_side
from toship.services.analyses.rankings.human import fetch_human
from toship.services.analyses.rankings.ranking import fetch_rankings
from toship.services.analyses.sources.checks import plan_checks
from toship.services.analyses.sources.evidence import Evidence, gather
from toship.services.analyses.sources.human_scores import human_scores_or_warning
from toship.services.analyses.sources.line_ids import plan_line_ids
from toship.services.analyses.sources.metric_scores import chosen_metrics, find_source
from toship.services.analyses.sources.queries import HumanScale, LeaderboardQuery
from toship.services.engine.work import Work
from toship.stats.significance import Procedure
from toship.storage.blobs import Blobs


@dataclass(frozen=True)
class _Rankings:
    metrics: list[LeaderboardMetric]
    by_metric: dict[str, Ranking]
    human: HumanRanking | None
    segments: int
    warnings: list[Notice]


def rank_test_set(
    work: Work, evidence: Evidence, query: LeaderboardQuery, systems: Collection[str] | None = None
) -> _Rankings:
    procedure = Procedure(query.test, query.unit, query.correction)
    check_procedure(procedure, evidence.name, bool(evidence.version.documents))
    evidence.references(query.references)
    sources = [
        find_source(evidence, metric, references=query.references, domain=query.domain, systems=systems)
        for metric in chosen_metrics([evidence], query.metrics)
    ]
    rankings = fetch_rankings(work, [(evidence, source) for source in sources], procedure)
    scores, warnings = human_scores_or_warning(evidence, HumanScale(), domain=query.domain)
    warnings = [*plan_checks(work, evidence, systems), *warnings, *plan_line_ids(work, evidence, scores)]
    human = None
    try:
        human = fetch_human(work, evidence, scores, []) if scores else None
    except Conflict as failure:
        warnings.append(notice("human-scores-left-out", str(failure)))
    segments = evidence.version.segments
    if query.domain is not None:
        known = Blobs(work.session, work.project.id).columns(evidence.version.documents_hash or "")
        segments = known["domain"].count(query.domain)
    return _Rankings(
        [
            LeaderboardMetric(**dict(source.info), method=ranked.method if ranked else None)
            for source, ranked in zip(sources, rankings, strict=True)
        ],
        {source.info.name: ranked for source, ranked in zip(sources, rankings, strict=True) if ranked},
        human,
        segments,
        by_gravity(
            distinct(
                [*(w for source in sources for w in source.warnings), *warnings, *(human.warnings if human else ())]
            )
        ),
    )


def plan_leaderboard(work: Work, test_set: str, query: LeaderboardQuery) -> Leaderboard:
    (evidence,) = gather(work.session, work.project, [test_set])
    found = rank_test_set(work, evidence, query)
    systems, pairs = side_by_side(found.by_metric)
    return Leaderboard(
        test_set=test_set,
        segments=found.segments,
        references=evidence.references(query.references),
        domain=query.domain,
        metrics=found.metrics,
        systems=systems,
        pairs=pairs,
        human=found.human,
        warnings=found.warnings,
    )
