"""Replays verdicts on pairs of rated systems, and tells whether one set of signals has done better than another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from toship.arrays import Floats
from toship.stats import accuracy
from toship.stats.accuracy import SystemPair
from toship.stats.resampling import SEED
from toship.stats.significance import ALPHA, holm
from toship.stats.verdict import Measurement, decide_pair

FEWEST_SEPARATED = 20  # pairs that raters tell apart, to suggest anything
_CONTRADICTION_COST = 3  # in misses: a miss keeps an old system, while a contradiction ships a worse one


def winner(measurements: Sequence[Measurement], alpha: float, *, corrected: bool) -> int:
    """1 if a verdict decides for the second system, -1 for the first, and 0 for neither.

    Guards make a verdict depend on which system is the baseline, so it is tried both ways.
    """
    if corrected:
        adjusted = iter(holm([each.p_value for each in measurements if each.p_value is not None]))
        measurements = [
            each if each.p_value is None else replace(each, p_value=next(adjusted)) for each in measurements
        ]
    forward = decide_pair(measurements, alpha)
    backward = decide_pair([replace(each, gain=-each.gain) for each in measurements], alpha)
    if "ambiguous" in (forward, backward):
        return 0
    return int(forward == "better" or backward == "worse") - int(forward == "worse" or backward == "better")


def best_alternative(
    pairs: Sequence[SystemPair], current: Floats, others: Mapping[int, Floats], metrics: int
) -> int | None:
    """The alternative whose mistakes cost least, among those that beat the current rules by more than chance.

    `pairs` are those that raters tell apart, and each array holds the `winner` of each. The alternatives are made
    of this many `metrics`. One that contradicts the raters more often is never chosen.
    """
    if len(pairs) < FEWEST_SEPARATED or not others:
        return None
    truth = np.sign([pair.human for pair in pairs])

    def costs(winners: Floats) -> Floats:
        return np.select([winners == truth, winners == 0], [0.0, 1.0], _CONTRADICTION_COST)

    savings = np.column_stack([costs(current) - costs(winners) for winners in others.values()])
    resampled = accuracy.resampled_sums(pairs, savings, accuracy.default_resample(pairs), SEED)
    # The best of many looks good by luck. Bonferroni would be too strict for alternatives that share their pairs: in
    # simulations with equally good metrics, the root keeps false suggestions under one in ten.
    is_sure = (resampled <= 0).mean(axis=0) < ALPHA / np.sqrt(metrics)
    sure = {
        key: savings[:, column].sum()
        for column, (key, winners) in enumerate(others.items())
        if is_sure[column] and (winners == -truth).sum() <= (current == -truth).sum()
    }
    return max(sure, key=sure.__getitem__, default=None)
