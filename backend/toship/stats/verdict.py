"""Ship or not, after Kocmi's decision procedure: which signals count, and what they add up to."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import scipy

from toship.stats.resampling import Interval

Decision = Literal["better", "worse", "ambiguous", "no_difference", "inconclusive"]
Size = Literal["negligible", "questionable", "clear"]

_POWER = 0.8


@dataclass(frozen=True)
class Measurement:
    """One signal. `gain` is the difference, signed so that positive favours the candidate."""

    gain: float
    p_value: float | None  # after any correction
    min_effect: float | None
    clear_effect: float | None
    is_guard: bool = False  # a guard counts only against the candidate

    def reaches(self, threshold: float | None) -> bool:
        # A difference that equals its threshold on paper can fall short in its last bits.
        return threshold is not None and abs(self.gain) >= threshold * (1 - 1e-9)

    @property
    def size(self) -> Size | None:
        if self.min_effect is None:
            return None
        if not self.reaches(self.min_effect):
            return "negligible"
        return "clear" if self.clear_effect is None or self.reaches(self.clear_effect) else "questionable"

    @property
    def can_count(self) -> bool:
        return self.p_value is not None and self.min_effect is not None

    @property
    def is_clear_loss(self) -> bool:
        return self.gain < 0 and self.reaches(self.clear_effect)

    def counts(self, alpha: float) -> bool:
        has_a_say = self.gain < 0 if self.is_guard else self.gain != 0
        return has_a_say and self.p_value is not None and self.p_value < alpha and self.reaches(self.min_effect)


def decide_pair(measurements: Sequence[Measurement], alpha: float, *, lacks_evidence: bool = False) -> Decision:
    """`lacks_evidence`: a required signal or one of the candidate's outputs is missing."""
    favours = {measurement.gain > 0 for measurement in measurements if measurement.counts(alpha)}
    if False in favours:
        return "ambiguous" if True in favours else "worse"
    if lacks_evidence or not any(measurement.can_count for measurement in measurements):
        return "inconclusive"
    if favours:
        return "better"
    return "inconclusive" if any(measurement.is_clear_loss for measurement in measurements) else "no_difference"


def with_raters_doubts(decision: Decision, gains: Collection[float]) -> Decision:
    """`gains` are those of the human results that are significant only before the correction."""
    if passes(decision) and any(gain < 0 for gain in gains):
        return "ambiguous"
    return "ambiguous" if decision == "worse" and any(gain > 0 for gain in gains) else decision


def decide_overall(decisions: Collection[Decision]) -> Decision:
    if "ambiguous" in decisions or {"better", "worse"} <= set(decisions):
        return "ambiguous"
    order: tuple[Decision, ...] = ("worse", "inconclusive", "better", "no_difference")
    return next((decision for decision in order if decision in decisions), "inconclusive")


def with_blocking_suites(decision: Decision, *, regressed: bool, untested: bool) -> Decision:
    if regressed:
        return "worse"
    return "inconclusive" if untested and passes(decision) else decision


def passes(decision: Decision) -> bool:
    return decision in ("better", "no_difference")


def segments_needed(segments: int, clear_effect: float, ci: Interval, alpha: float) -> int:
    """For an 80% chance to confirm a clear loss, if the error shrinks with the root of the segments.

    A loss that stood out in a small sample is probably overstated, so the plan is for the smallest one that is both
    clear and within the interval.
    """
    error = (ci[1] - ci[0]) / (2 * scipy.special.ndtri(0.975))
    nearest = 0 if ci[0] <= 0 <= ci[1] else min(map(abs, ci))
    loss = max(clear_effect, nearest) or max(map(abs, ci)) / 2
    needed = segments * ((scipy.special.ndtri(1 - alpha / 2) + scipy.special.ndtri(_POWER)) * error / loss) ** 2
    return math.ceil(max(needed, 2 * segments))
