"""Random weights over units, in batches, so that a resample is one matrix product."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from toship.arrays import Floats, Ints

Unit = Literal["segment", "document"]
Interval = tuple[float, float]

SEED = 12345
BOOTSTRAP_RESAMPLES = 1_000
FEWEST_DOCUMENTS = 6  # to resample them by default: with fewer, no p-value can fall under 0.05
FEWEST_FOR_A_GOOD_BOOTSTRAP = 50  # with 6 to 20 units, its "95%" intervals cover 80 to 89% of the time

_BATCH_CELLS = 2**22


@dataclass(frozen=True)
class Units:
    """What is resampled as a whole. `index` gives each segment's unit."""

    kind: Unit
    index: Ints
    count: int

    def sum(self, statistics: Floats) -> Floats:
        if self.kind == "segment":
            return statistics
        return np.column_stack([np.bincount(self.index, column, self.count) for column in statistics.T])


def choose_units(segments: int, documents: Ints | None, asked: Unit | None) -> Units:
    """Segments of one document are not independent, so documents are the unit where there are enough."""
    if documents is not None and asked != "segment":
        distinct, index = np.unique(documents, return_inverse=True)
        if asked == "document" or len(distinct) >= FEWEST_DOCUMENTS:
            return Units("document", index, len(distinct))
    return Units("segment", np.arange(segments), segments)


def _batch_sizes(units: int, resamples: int) -> Iterator[int]:
    # The sizes must not depend on the systems, or adding one would change the others' random numbers.
    size = max(1, min(1_000, _BATCH_CELLS // units))
    for start in range(0, resamples, size):
        yield min(size, resamples - start)


def swaps(units: int, resamples: int, seed: int, kind: DTypeLike = np.float64) -> Iterator[Floats]:
    """Rows of fair coin flips: 1 where a unit changes sides."""
    random = np.random.default_rng(seed)
    for size in _batch_sizes(units, resamples):
        packed = random.integers(256, size=(size, -(-units // 8)), dtype=np.uint8)
        yield np.unpackbits(packed, axis=1, count=units).astype(kind)


def draws(units: int, resamples: int, seed: int | np.random.Generator) -> Iterator[Floats]:
    """Rows of how often each unit is drawn in a full-size sample with replacement."""
    random = np.random.default_rng(seed)
    for size in _batch_sizes(units, resamples):
        cells = random.integers(units, size=(size, units)) + units * np.arange(size)[:, None]
        yield np.bincount(cells.ravel(), minlength=size * units).reshape(size, units).astype(np.float64)


def percentile_interval(resampled: Floats) -> Interval:
    """Both ends are worked out alike, so exchanging two systems mirrors their interval to the last digit."""
    low, mirrored_high = np.percentile([resampled, -resampled], 2.5, axis=1)
    return float(low), 0.0 - float(mirrored_high)
