"""Spares a slow check most lines of an output that is sound."""

import math
import random
from collections.abc import Callable
from functools import lru_cache

_MISSED = 0.001


@lru_cache(maxsize=2)
def _shuffled(count: int) -> list[int]:
    return random.Random(0).sample(range(count), count)


def rows_if_common(count: int, is_faulty: Callable[[int], bool], share: float) -> list[int]:
    """Return all faulty rows, or none as soon as a random sample shows that fewer than `share` of them are faulty.

    This is Wald's sequential test of `share` against a tenth of it, so a few stray rows in a sound output only lengthen
    the sample. A fault on `share` of the rows slips by at most once in 1,000 times.
    """
    rare = share / 10
    log_odds_of_common = 0.0
    faulty = []
    for row in _shuffled(count):
        if is_faulty(row):
            faulty.append(row)
            log_odds_of_common += math.log(share / rare)
        else:
            log_odds_of_common += math.log((1 - share) / (1 - rare))
        if log_odds_of_common <= math.log(_MISSED):
            return []
    return sorted(faulty)
