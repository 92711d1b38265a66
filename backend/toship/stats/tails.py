"""Very small p-values of the randomization test, by importance sampling (Siegmund 1976).

Fair swaps would take millions of resamples to measure a p-value of one in a million. Here each unit is swapped with a
probability that leans towards the observed difference, so about half of the resamples reach it. Each then counts by
how much likelier the lean has made it. The estimate is unbiased whatever the lean, since the real score is used.
"""

from functools import lru_cache

import numpy as np
import scipy
from numpy.typing import NDArray

from toship.arrays import Floats, ScoreFunction

RESAMPLES = 2_000  # for a relative error of about 6%
SMALLEST = 1e-12  # is significant after correcting any number of tests that a table can have

_BATCH_CELLS = 2**22


def small_p_value(first: Floats, second: Floats, score: ScoreFunction, bar: float, seed: int) -> float:
    """The chance that swaps give a difference of at least `bar`. Each system has a row of statistics per unit."""
    if score(first.sum(axis=0)) > score(second.sum(axis=0)):
        first, second = second, first
    middle, half_gaps = (first + second).sum(axis=0) / 2, (second - first) / 2
    # What each unit adds to the difference. For a mean this is exact, and for BLEU or chrF close.
    effects = score(middle + half_gaps) - score(middle - half_gaps)
    leans = _lean(effects, bar) * effects
    log_scale = float((np.logaddexp(leans, -leans) - np.log(2)).sum())
    if log_scale - leans @ np.tanh(leans) < np.log(SMALLEST / 1_000):  # Chernoff's bound, with room for its error
        return SMALLEST

    stay_chances = scipy.special.expit(2 * leans).astype(np.float32)
    columns, total = np.column_stack([half_gaps, leans]), 0.0
    size = max(1, _BATCH_CELLS // len(effects))
    for start in range(0, RESAMPLES, size):
        stays = _uniform(seed, start, min(size, RESAMPLES - start), len(effects)) < stay_chances
        sums = 2 * (stays.astype(np.float64) @ columns) - columns.sum(axis=0)
        moved, log_leans = sums[:, :-1], sums[:, -1]
        reached = score(middle + moved) - score(middle - moved) >= bar
        total += np.exp(log_scale - log_leans[reached]).sum()
    return min(1.0, max(SMALLEST, 2 * total / RESAMPLES))  # twice, as swaps reach -bar just as often


def _lean(effects: Floats, bar: float) -> float:
    """How far to lean, so that the resamples' mean difference is the observed one."""
    largest = float(np.abs(effects).sum())
    if not largest or bar <= 0:
        return 0.0
    aim = min(bar, 0.999 * largest)  # if every unit agrees, only an endless lean would reach it

    def shortfall(lean: float) -> float:
        return aim - float(effects @ np.tanh(lean * effects))

    high = 1 / largest
    while shortfall(high) > 0:
        high *= 4
    return float(scipy.optimize.brentq(shortfall, 0, high, rtol=1e-6))


@lru_cache(maxsize=2)  # all pairs use the same numbers, and drawing them would be most of the work
def _uniform(seed: int, start: int, resamples: int, units: int) -> NDArray[np.float32]:
    return np.random.default_rng([seed, start]).random((resamples, units), np.float32)
