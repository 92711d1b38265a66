"""Is the candidate really better than the baseline on one test set?"""

from toship.errors import NotFound
from toship.exports.comparison import comparison_tables
from toship.results.comparison import Comparison, Contrast, HumanResult, MarkedErrors
from toship.results.rankings import Ranking
from toship.services.analyses.declaration import Analysis, Place
from toship.services.analyses.rankings.error_kinds import ErrorKindsSpec
from toship.services.analyses.rankings.leaderboard import RankingQuery, rank_test_set
from toship.services.analyses.rankings.panels import find_panels
from toship.services.analyses.rankings.raters import RatedMatchup
from toship.services.analyses.sources.evidence import Evidence, gather_one
from toship.services.analyses.sources.matchup import Matchup, MatchupQuery
from toship.services.analyses.sources.model_errors import markers_of
from toship.services.analyses.sources.selection import LineSelection
from toship.services.engine.work import Task, Work
from toship.warning_codes import WarningCode
from toship.wording import listed, quoted


class ComparisonQuery(MatchupQuery, RankingQuery):
    pass


def plan_comparison(work: Work, test_set: str, query: ComparisonQuery) -> Comparison:
    evidence = gather_one(work, test_set)
    for system in (query.baseline, query.candidate):
        if system not in evidence.systems:
            known = listed(evidence.systems)
            raise NotFound(f"{quoted(system)} has no output or score on {quoted(test_set)}. These have: {known}.")
    pair = query.matchup()
    rankings = rank_test_set(work, evidence, query, pair)

    contrasts, states = {}, []
    for info in rankings.metrics:
        ranking = rankings.by_metric.get(info.name)
        if ranking and (contrast := contrast_of(ranking, pair, info.label, info.higher_is_better)):
            contrasts[info.name] = contrast
        elif info.state == "ready":
            scored = {system.name for system in ranking.systems} if ranking else set()
            reason = f"There is no {info.label} score of {' or '.join(name for name in pair if name not in scored)}."
            info = info.model_copy(update={"state": "unavailable", "reason": reason})
        states.append(info)
    return Comparison(
        test_set=test_set,
        baseline=pair.baseline,
        candidate=pair.candidate,
        segments=rankings.segments,
        metrics=contrasts,
        states=states,
        human=_human_result(work, evidence, pair, query.domain),
        errors=_marked_errors(work, evidence, pair, query),
        # Which of all systems humans put first says nothing about these two.
        warnings=[warning for warning in rankings.warnings if warning.code != WarningCode.BASES_DISAGREE],
    )


def _marked_errors(work: Work, evidence: Evidence, pair: Matchup, query: ComparisonQuery) -> dict[str, MarkedErrors]:
    by_metric = {}
    for marker in markers_of(work, evidence, pair, query.references):
        spec = ErrorKindsSpec(
            label=marker.label,
            baseline=marker.scorings[pair.baseline],
            candidate=marker.scorings[pair.candidate],
            segments=LineSelection.of(evidence.version, query.domain),
        )
        (outcome,) = work.fetch([Task(spec, f"Counting the errors that {marker.label} marked on {evidence.name}")])
        if outcome.ready_or_refuse():
            by_metric[marker.metric] = MarkedErrors.model_validate_json(outcome.data)
    return by_metric


def _human_result(work: Work, evidence: Evidence, pair: Matchup, domain: str | None) -> HumanResult | None:
    """The latest finished study, or else the ratings that cover most systems. Ratings of replaced text come last."""
    panels = list(find_panels(evidence, pair, {}, domain))
    if not panels:
        return None
    panel = min(panels, key=lambda each: (bool(each.outdated), each.is_study and not each.outcome))
    (outcome,) = work.fetch([panel.task])
    if not outcome.ready_or_refuse():
        return None
    tested = RatedMatchup.model_validate_json(outcome.data).whole
    return tested and panel.result(tested, is_part=domain is not None)


def contrast_of(ranking: Ranking, pair: Matchup, label: str, higher_is_better: bool) -> Contrast | None:
    """Takes the two systems' test out of a ranking, as the candidate minus the baseline. None if it lacks one."""
    duel = next((each for each in ranking.pairs if {each.better, each.worse} == set(pair)), None)
    if duel is None:
        return None
    tested = duel.model_dump(exclude={"better", "worse"})
    if duel.better == pair.baseline:
        # Subtracted from zero, since negating a zero would show as -0.0.
        tested |= {"delta": 0.0 - duel.delta, "ci": duel.ci and (0.0 - duel.ci[1], 0.0 - duel.ci[0])}
    scores = {system.name: system.value for system in ranking.systems}
    return Contrast(
        **tested,
        label=label,
        higher_is_better=higher_is_better,
        baseline=scores[pair.baseline],
        candidate=scores[pair.candidate],
    )


COMPARISON = Analysis(
    description="The candidate minus the baseline by each metric and by humans, with intervals and tests.",
    path="/test-sets/{test_set}/comparison",
    query=ComparisonQuery,
    plan=plan_comparison,
    result=Comparison,
    tables=comparison_tables,
    page=Place("/comparison", "Compare"),
)
