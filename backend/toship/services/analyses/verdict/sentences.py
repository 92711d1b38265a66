"""A verdict in sentences, the same on pages, in a terminal and in a pull request."""

from collections.abc import Mapping, Sequence

from toship.charts import numbers
from toship.notices import Notice, notice
from toship.results.suites import SuiteComparison
from toship.results.verdict import PairVerdict, Signal
from toship.stats.verdict import Decision, passes, segments_needed
from toship.warning_codes import WarningCode
from toship.wording import counted, joined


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
    """Adds the suites to a summary. `decision` differs from `by_metrics` where the policy lets suites block."""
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
        return joined(
            [f"{s.label} on {s.test_set}" if several else s.label for s in counting if (s.gain > 0) == candidate]
        )

    if decision == "ambiguous":
        return f"The signals conflict: better by {favouring(True)}, worse by {favouring(False)}."
    if decision in ("better", "worse"):
        return f"{decision.capitalize()} by {favouring(decision == 'better')}."
    if decision == "no_difference":
        return "No signal is both significant and large enough."
    if has_gaps:
        return "Evidence is missing."
    if any(signal.measurement.can_count for signal in signals):
        return "A large loss can be neither confirmed nor ruled out."
    return "No signal can be tested."


def signal_reason(signal: Signal, alpha: float) -> str:
    """Says why a measured signal counts or does not, once its p-value is corrected."""
    size = signal.measurement.size
    if signal.measurement.counts(alpha):
        doubt = f", but a small one (under {signal.clear_effect:g})" if size == "questionable" else ""
        return f"Counts: a significant {'gain' if signal.gain > 0 else 'loss'}{doubt}."
    if signal.p_value is None or signal.p_adjusted is None:
        return "It cannot be tested."
    if signal.min_effect is None:
        return "This metric or model has no known thresholds. Set them in the policy."
    if not signal.gain:
        return "No difference."
    if size == "negligible":
        return f"Too small to matter: under {signal.min_effect:g}."
    if signal.p_value < alpha:
        return f"Could be chance among this many tests: corrected {numbers.p_statement(signal.p_adjusted)}."
    return "Could be chance."


def remedies(
    signals: Sequence[Signal], gaps: Sequence[str], sizes: Mapping[str, int], alpha: float
) -> tuple[list[str], int | None]:
    """What would settle an inconclusive row, and the segments that it would take."""
    steps, estimates = list(gaps), []
    for signal in signals:
        if signal.delta and signal.ci and signal.measurement.is_clear_loss and not signal.counted:
            have = sizes[signal.test_set] or signal.units
            estimates.append(needed := segments_needed(have, signal.delta, signal.ci, alpha))
            size = f"about {counted(int(float(f'{needed:.2g}')), 'segment')}"
            steps.append(
                f"Grow {signal.test_set} from {have:,} to {size}, to confirm or clear the {signal.label} loss."
            )
    if not steps:
        steps.append("Upload outputs on a test set with references, or scores by segment for a metric of the policy.")
    return steps, max(estimates, default=None)


def unconfirmed_losses(decision: Decision, signals: Sequence[Signal]) -> list[Notice]:
    """Warns of large losses that do not count, since a gain that counts makes the pair better in spite of them."""
    return [
        notice(
            WarningCode.UNCONFIRMED_LOSS,
            f"{s.label} shows a large loss on {s.test_set} that could not be confirmed. Look at it.",
        )
        for s in signals
        if decision == "better" and s.delta is not None and s.measurement.is_clear_loss
    ]
