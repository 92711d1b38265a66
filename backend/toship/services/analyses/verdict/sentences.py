"""A verdict in sentences, the same on pages, in a terminal and in a pull request."""

from collections.abc import Mapping, Sequence

from toship.errors import counted
from toship.names import joined
from toship.notices import Notice, notice
from toship.results.suites import SuiteComparison
from toship.results.verdict import PairVerdict, Signal
from toship.services.analyses.verdict.signals import reading_of
from toship.stats.verdict import Decision, passes, segments_needed


def summary(decision: Decision, pairs: Sequence[PairVerdict], baseline: str, candidate: str) -> str:
    def where(*decisions: Decision) -> str:
        names = [pair.language_pair for pair in pairs if pair.decision in decisions]
        return f"all {len(names)} language pairs" if len(names) == len(pairs) > 2 else joined(names)

    if decision == "better":
        rest = ", and no worse elsewhere" if where("no_difference") else ""
        return f"Ship: {candidate} is better than {baseline} on {where('better')}{rest}."
    if decision == "no_difference":
        return (
            f"No reason to block: {candidate} shows no confirmed gain or loss against {baseline} on {where(decision)}."
        )
    if decision == "worse":
        return f"Do not ship: {candidate} is worse than {baseline} on {where('worse')}."
    if decision == "inconclusive":
        return f"Not yet: the evidence on {where('inconclusive')} is too thin to judge {candidate} against {baseline}."
    parts = {"better on": where("better"), "worse on": where("worse"), "mixed on": where("ambiguous")}
    told = [f"{how} {names}" for how, names in parts.items() if names]
    return f"Needs a human decision: against {baseline}, {candidate} is {', but '.join(told)}."


def with_suites(summary: str, by_metrics: Decision, decision: Decision, suites: Sequence[SuiteComparison]) -> str:
    """`decision` differs from `by_metrics` where the policy lets suites block."""
    capabilities = list(dict.fromkeys(test.capability for suite in suites for test in suite.regressions))
    if not capabilities:
        missing = next((suite.missing for suite in suites if suite.missing), "")
        return summary if decision == by_metrics else f"Not yet: the policy needs the suites' results. {missing}"
    fails = f"fails more tests of {joined(capabilities)}"
    if decision == by_metrics:
        return f"{summary} {'But it' if passes(decision) else 'It also'} {fails}."
    on_average = ", although it is better on average" if by_metrics == "better" else ""
    return f"Do not ship: {suites[0].candidate} {fails} than {suites[0].baseline}{on_average}."


def pair_reason(decision: Decision, signals: Sequence[Signal], has_gaps: bool) -> str:
    counting = [signal for signal in signals if signal.counted]
    several = len({signal.test_set for signal in counting}) > 1

    def favouring(candidate: bool) -> str:
        return joined([s.label + f" on {s.test_set}" * several for s in counting if (s.gain > 0) == candidate])

    if decision == "ambiguous":
        return f"The signals conflict: better by {favouring(True)}, worse by {favouring(False)}."
    if decision in ("better", "worse"):
        return f"{decision.capitalize()} by {favouring(decision == 'better')}."
    if decision == "no_difference":
        return "No signal is both significant and large enough."
    if has_gaps:
        return "Evidence is missing."
    if any(reading_of(signal).can_count for signal in signals):
        return "A large loss can be neither confirmed nor ruled out."
    return "No signal can be tested."


def remedies(
    signals: Sequence[Signal], gaps: Sequence[str], sizes: Mapping[str, int], alpha: float
) -> tuple[list[str], int | None]:
    """What would settle an inconclusive row, and the segments that it would take."""
    found, estimates = list(gaps), []
    for signal in signals:
        if signal.delta and signal.ci and reading_of(signal).is_clear_loss and not signal.counted:
            have = sizes[signal.test_set] or signal.units
            estimates.append(needed := segments_needed(have, signal.delta, signal.ci, alpha))
            size = f"about {counted(int(float(f'{needed:.2g}')), 'segment')}"
            found.append(
                f"Grow {signal.test_set} from {have:,} to {size}, to confirm or clear the {signal.label} loss."
            )
    if not found:
        found.append("Upload outputs on a test set with references, or scores by segment for a metric of the policy.")
    return found, max(estimates, default=None)


def unconfirmed_losses(decision: Decision, signals: Sequence[Signal]) -> list[Notice]:
    """A gain that counts makes a row better, even beside a large loss that does not."""
    return [
        notice(
            "unconfirmed-loss", f"{s.label} shows a large loss on {s.test_set} that could not be confirmed. Look at it."
        )
        for s in signals
        if decision == "better" and s.delta is not None and reading_of(s).is_clear_loss
    ]
