"""The differences of all pairs of systems as one array. A thousand systems have half a million."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toship.arrays import Ints
from toship.stats.resampling import Unit
from toship.stats.significance import Comparisons, Difference, Pair, holm

# A missing number is NaN.
ROW = np.dtype([("delta", "<f8"), ("low", "<f8"), ("high", "<f8"), ("p_value", "<f8"), ("way", "<i4")])


class Way(NamedTuple):
    """How a pair was tested. Most tables have only one."""

    test: str | None
    unit: Unit | None
    units: int
    reason: str | None


@dataclass(frozen=True, eq=False)
class PairTable(Mapping[Pair, Difference]):
    names: Sequence[str]  # sorted
    rows: NDArray[Any]  # in the order of `combinations(names, 2)`
    ways: Sequence[Way]

    @classmethod
    def of(cls, comparisons: Comparisons) -> "PairTable":
        if isinstance(comparisons.differences, PairTable):
            return comparisons.differences
        names, ways = sorted(comparisons.estimates), dict[Way, int]()
        rows = as_rows([comparisons.differences[pair] for pair in combinations(names, 2)], ways)
        return cls(names, rows, list(ways))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Pair]:
        return combinations(self.names, 2)

    def __getitem__(self, pair: Pair) -> Difference:
        first, second = (self._places[name] for name in pair)
        if first >= second:
            raise KeyError(pair)
        return next(self.differences(self.rows[row_of(np.array([first]), np.array([second]), len(self.names))]))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def sides(self) -> tuple[Ints, Ints]:
        """The places in `names` of each row's first and second system."""
        first, second = np.triu_indices(len(self.names), 1)
        return first, second

    def differences(self, rows: NDArray[Any]) -> Iterator[Difference]:
        for delta, low, high, p_value, way in rows.tolist():
            interval = None if math.isnan(low) else (low, high)
            yield Difference(delta, interval, None if math.isnan(p_value) else p_value, *self.ways[way])

    def corrected(self) -> "PairTable":
        """With Holm's correction."""
        rows, tested = self.rows.copy(), ~np.isnan(self.rows["p_value"])
        rows["p_value"][tested] = holm(rows["p_value"][tested])
        return replace(self, rows=rows)


def as_rows(differences: Sequence[Difference], ways: dict[Way, int]) -> NDArray[Any]:
    """Adds to `ways` those that it lacks."""
    cells = [
        (
            each.delta,
            *(each.ci or (math.nan, math.nan)),
            math.nan if each.p_value is None else each.p_value,
            ways.setdefault(Way(each.test, each.unit, each.units, each.reason), len(ways)),
        )
        for each in differences
    ]
    return np.array(cells, ROW)


def row_of(first: Ints, second: Ints, systems: int) -> Ints:
    """The rows of pairs, given by their systems' places in either order."""
    low, high = np.minimum(first, second), np.maximum(first, second)
    rows: Ints = low * (2 * systems - low - 1) // 2 + high - low - 1
    return rows


def turned_round(rows: NDArray[Any], where: NDArray[np.bool_]) -> NDArray[Any]:
    """The rows, with the two systems' roles exchanged in some."""
    turned = rows.copy()
    for column, mirror in (("delta", "delta"), ("low", "high"), ("high", "low")):
        turned[column][where] = 0.0 - rows[mirror][where]
    return turned
