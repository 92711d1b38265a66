"""Says why a signal counts, why a language pair is decided as it is, and what would settle it."""

from collections.abc import Mapping, Sequence

from toship.charts import numbers
from toship.notices import Notice, notice
from toship.results.comparison import HumanResult
from toship.results.verdict import Signal
from toship.stats.verdict import Decision, segments_needed
from toship.warning_codes import WarningCode
from toship.wording import counted, joined


def pair_reason(
    decision: Decision,
    signals: Sequence[Signal],
    humans: Sequence[HumanResult],
    doubts: Sequence[HumanResult],
    *,
    has_gaps: bool,
) -> str:
    """`doubts` are the human results that are significant only before the correction."""
    votes = [("raters", each.test_set, each.gain) for each in humans if each.counted]
    votes += [(signal.label, signal.test_set, signal.gain) for signal in signals if signal.counted]
    several = len({test_set for _, test_set, _ in votes}) > 1
    gains, losses = (
        joined(
            list(
                dict.fromkeys(f"{who} on {where}" if several else who for who, where, gain in votes if sign * gain > 0)
            )
        )
        for sign in (1, -1)
    )
    if gains and losses:
        return f"The signals conflict: better by {gains}, worse by {losses}."
    if decision == "ambiguous" and doubts:
        otherwise = f"Worse by {losses}" if losses else f"Better by {gains}" if gains else "No signal counts"
        return f"{otherwise}, but raters lean to the {'candidate' if losses else 'baseline'}."
    if decision in ("better", "worse"):
        return f"{decision.capitalize()} by {gains or losses}."
    if decision == "no_difference" and any(signal.overruled for signal in signals):
        return "Raters rule out a loss that would matter."
    if decision == "no_difference":
        return "Any gap is too small or could be chance."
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
        return "It cannot be tested: that takes scores for several segments."
    if signal.min_effect is None:
        return "This metric or model has no known thresholds. Set them in the policy."
    if not signal.gain:
        return "No difference."
    if signal.role == "guard" and signal.gain > 0:
        return "A guard counts only against the candidate."
    if size == "negligible":
        return f"Too small to matter: under {signal.min_effect:g}."
    if signal.p_value < alpha:
        return f"Could be chance among this many tests: corrected {numbers.p_statement(signal.p_adjusted)}."
    return "Could be chance."


def remedies(
    signals: Sequence[Signal], gaps: Sequence[str], sizes: Mapping[str, int], alpha: float
) -> tuple[list[str], int | None]:
    """What would settle an inconclusive row, and the segments that it would take. `signals` are the measured ones."""
    steps, estimates = list(gaps), []
    for signal in signals:
        if signal.counted or not (signal.measurement.is_clear_loss and signal.measurement.can_count):
            continue
        have = sizes[signal.test_set] or signal.units
        if signal.ci is None:
            steps.append(f"Grow {signal.test_set}: {counted(have, 'segment')} cannot confirm the {signal.label} loss.")
            continue
        estimates.append(needed := segments_needed(have, signal.clear_effect or 0, signal.ci, alpha))
        size = f"about {counted(int(float(f'{needed:.2g}')), 'segment')}"
        steps.append(f"Grow {signal.test_set} from {have:,} to {size}, to confirm or clear the {signal.label} loss.")
    if not steps:
        steps = list(dict.fromkeys(_way_to_count(signal) for signal in signals if not signal.measurement.can_count))
    otherwise = "Give this pair a test set with references, or upload scores by segment for a metric of the policy."
    return steps or [otherwise], max(estimates, default=None)


def _way_to_count(signal: Signal) -> str:
    if signal.p_value is not None:
        return f"Set a threshold for {signal.label} in the policy."
    if signal.units:
        return f"Grow {signal.test_set}: a single {signal.unit} cannot be tested."
    return f"Upload {signal.label} scores by segment on {signal.test_set}: scores by system cannot be tested."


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
