"""A column of a large table, at a few bytes a row. Whatever is asked of its cells is asked once of each value."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from toship.arrays import Floats, Ints, Mask

Value = TypeVar("Value", bound=Hashable, covariant=True)
Other = TypeVar("Other", bound=Hashable)
Picked = Ints | Mask | slice

# Rows that become Python objects at a time. More would keep other threads waiting.
BATCH_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Column(Generic[Value]):
    values: Sequence[Value]  # each once, and only those that some row has
    codes: NDArray[Any]  # each row's index into `values`

    @staticmethod
    def of(cells: Iterable[Other]) -> "Column[Other]":
        cells = list(cells)
        index = {value: code for code, value in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(index.__getitem__, cells), np.min_scalar_type(len(index)), len(cells))
        return Column(list(index), codes)

    @staticmethod
    def filled(value: Other, rows: int) -> "Column[Other]":
        return Column([value] if rows else [], np.zeros(rows, np.uint8))

    @staticmethod
    def joined(parts: "Iterable[Column[Other]]") -> "Column[Other]":
        index: dict[Other, int] = {}
        codes = [part.recoded(index) for part in parts]
        return Column(list(index), np.concatenate(codes))

    def recoded(self, index: dict[Any, int]) -> NDArray[Any]:
        """The rows' codes by another index of values, to which it adds those that are new."""
        codes = [index.setdefault(value, len(index)) for value in self.values]
        return self.spread(np.array(codes, np.min_scalar_type(len(index))))

    def spread(self, by_value: NDArray[Any]) -> NDArray[Any]:
        """Gives each row the entry of its value."""
        by_row: NDArray[Any] = by_value[self.codes]
        return by_row

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Value]:
        for start in range(0, len(self), BATCH_ROWS):
            yield from map(self.values.__getitem__, self.codes[start : start + BATCH_ROWS].tolist())

    def __getitem__(self, rows: Picked) -> "Column[Value]":
        codes = self.codes[rows]
        if len(self.values) == 1 and len(codes):
            return Column(self.values, codes)
        if len(codes) == 1:  # as for each system of a table with one score per system
            return Column.filled(self.values[int(codes[0])], 1)
        used, codes = np.unique(codes, return_inverse=True)
        return Column([self.values[code] for code in used.tolist()], codes.astype(np.min_scalar_type(len(used))))

    def at(self, row: int) -> Value:
        return self.values[int(self.codes[row])]

    def map(self, change: Callable[[Value], Other]) -> "Column[Other]":
        changed = Column.of(map(change, self.values))
        return Column(changed.values, self.spread(changed.codes))

    def where(self, holds: Callable[[Value], object]) -> Mask:
        return self.spread(np.fromiter(map(bool, map(holds, self.values)), bool, len(self.values)))

    def first_row_of(self, value: object) -> int:
        return int(np.argmax(self.codes == self.values.index(value)))

    def ranks(self, key: Callable[[Value], Any] | None = None) -> Ints:
        """Each row's place among the sorted values."""
        keys: Sequence[Any] = list(map(key, self.values)) if key else self.values
        ranks = np.empty(len(keys), np.intp)
        ranks[sorted(range(len(keys)), key=keys.__getitem__)] = np.arange(len(keys))
        return self.spread(ranks)


@dataclass(frozen=True, eq=False)
class Groups:
    """Rows that are equal in some columns."""

    of_row: Ints  # groups are numbered from 0
    first_rows: Ints  # of each group

    @classmethod
    def by(cls, *columns: Column[Hashable] | Floats | Ints) -> "Groups":
        keys, most = np.zeros(len(columns[0]), np.int64), 1
        for column in columns:
            values, codes = (
                (column.values, column.codes) if isinstance(column, Column) else np.unique(column, return_inverse=True)
            )
            if most * len(values) >= 2**62:
                keys, most = np.unique(keys, return_inverse=True)[1], len(keys)
            if len(values) > 1:
                keys, most = keys * len(values) + codes, most * len(values)
        _, first_rows, of_row = np.unique(keys, return_index=True, return_inverse=True)
        return cls(of_row, first_rows)

    def __len__(self) -> int:
        return len(self.first_rows)

    def sizes(self, rows: Picked = slice(None)) -> Ints:
        """How many of these rows each group has."""
        return np.bincount(self.of_row[rows], minlength=len(self))
