"""Is the candidate really better than the baseline on one test set?"""

from collections.abc import Sequence

from toship.errors import InvalidInput, NotFound, listed, quoted
from toship.results.comparison import Comparison, Contrast
from toship.results.rankings import Duel, RankedSystem
from toship.services.analyses.rankings.leaderboard import rank_test_set
from toship.services.analyses.sources.evidence import gather
from toship.services.analyses.sources.queries import ComparisonQuery
from toship.services.engine.work import Work


def plan_comparison(work: Work, test_set: str, query: ComparisonQuery) -> Comparison:
    (evidence,) = gather(work.session, work.project, [test_set])
    both = query.baseline, query.candidate
    for system in both:
        if system not in evidence.systems:
            known = listed(evidence.systems)
            raise NotFound(f"{quoted(system)} has no output or score on {quoted(test_set)}. These have: {known}.")
    if query.baseline == query.candidate:
        raise InvalidInput(f"The baseline and the candidate are both {quoted(query.baseline)}.")
    found = rank_test_set(work, evidence, query, both)
    metrics = {}
    for info in found.metrics:
        ranked = found.by_metric.get(info.name)
        if ranked and (contrast := contrast_of(ranked.systems, ranked.pairs, both, info.label, info.higher_is_better)):
            metrics[info.name] = contrast
        elif info.state == "ready":
            lacking = [name for name in both if not ranked or name not in {each.name for each in ranked.systems}]
            info.state, info.reason = "unavailable", f"There is no {info.label} score of {' or '.join(lacking)}."
    human = found.human
    return Comparison(
        test_set=test_set,
        baseline=query.baseline,
        candidate=query.candidate,
        segments=found.segments,
        metrics=metrics,
        states=found.metrics,
        human=contrast_of(human.systems, human.pairs, both, human.label, True) if human else None,
        # Which of all systems humans put first says nothing about these two.
        warnings=[warning for warning in found.warnings if warning.code != "bases-disagree"],
    )


def contrast_of(
    systems: Sequence[RankedSystem], pairs: Sequence[Duel], both: tuple[str, str], label: str, higher_is_better: bool
) -> Contrast | None:
    """`both` is the baseline and the candidate."""
    duel = next((pair for pair in pairs if {pair.better, pair.worse} == set(both)), None)
    if duel is None:
        return None
    tested = duel.model_dump(exclude={"better", "worse"})
    if duel.better == both[0]:
        tested |= {"delta": 0.0 - duel.delta, "ci": duel.ci and (0.0 - duel.ci[1], 0.0 - duel.ci[0])}
    value = {system.name: system.value for system in systems}
    return Contrast(
        **tested, label=label, higher_is_better=higher_is_better, baseline=value[both[0]], candidate=value[both[1]]
    )
