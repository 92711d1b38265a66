"""Types shared by metrics and statistics."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Summed statistics on the last axis -> scores, for any leading axes.
ScoreFunction = Callable[[Floats], Floats]
# Called with the share of the work that is done, from 0 to 1.
Progress = Callable[[float], None]


def no_progress(share: float) -> None:
    pass


def mean_statistics(scores: Floats) -> Floats:
    """A mean as additive statistics: a total and a count."""
    return np.column_stack([scores, np.ones_like(scores)])


def mean_score(sums: Floats) -> Floats:
    return sums[..., 0] / sums[..., 1]


def ratio(above: Floats, below: Floats) -> Floats:
    """Division that gives 0 where the denominator is 0."""
    if below.all():  # far quicker than dividing under a mask
        return above / below
    result: Floats = np.divide(above, below, out=np.zeros(np.broadcast(above, below).shape), where=below != 0)
    return result
