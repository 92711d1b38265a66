"""TER's edits: greedy shifts of phrases, then insertions, deletions and substitutions (Snover et al. 2006).

The search is a heuristic, so its limits and its ties decide the result. They are sacreBLEU's.

The edit distance is a shortest path within a band that depends only on the two lengths. A shift changes only some
rows, so it is priced from the costs up to those rows and the costs onward from them, which all shifts share.
"""

import math

import numpy as np

from toship.arrays import Ints
from toship.metrics.kernels import copy, kernel, move

_LONGEST_PHRASE = 10
_FARTHEST_MATCH = 50
_BEAM = 25
_MOST_SHIFTS_TRIED = 1_000  # in all rounds of one segment; the round that reaches it is void
_FAR = 1 << 40


@kernel
def _bands(rows: int, columns: int) -> tuple[Ints, Ints, int]:
    """Each row's first column and the one past its last; the same for both texts reversed; and the widest row."""
    slope = columns / rows
    beam = math.ceil(slope / 2 + _BEAM) if slope / 2 > _BEAM else _BEAM
    band, mirrored = np.zeros((rows + 1, 2), np.intp), np.zeros((rows + 1, 2), np.intp)
    for row in range(1, rows + 1):
        diagonal = math.floor(row * slope)
        band[row, 0], band[row, 1] = max(0, diagonal - beam), min(columns + 1, diagonal + beam)
    band[rows, 1] = columns + 1
    band[0, 1] = band[1, 1]
    width = 0
    for row in range(rows + 1):
        mirrored[rows - row, 0], mirrored[rows - row, 1] = columns + 1 - band[row, 1], columns + 1 - band[row, 0]
        width = max(width, band[row, 1] - band[row, 0])
    return band, mirrored, width


@kernel
def _fill(costs: Ints, band: Ints, words: Ints, reference: Ints, first: int, last: int) -> None:
    """The rows after `first` up to `last`. Each is stored from its band's first column."""
    for row in range(first + 1, last + 1):
        word, low, above, reach = words[row - 1], band[row, 0], band[row - 1, 0], band[row - 1, 1]
        left = _FAR
        diagonal = costs[row - 1, low - 1 - above] if above < low <= reach else _FAR
        # Unsigned indices spare numba its check for negative ones, which slows this loop.
        here, before = np.uintp(row), np.uintp(row - 1)
        for column in range(low, band[row, 1]):
            up = costs[before, np.uintp(column - above)] if above <= column < reach else _FAR
            left = min(left + 1, min(up + 1, diagonal + (word != reference[np.uintp(max(0, column - 1))])))
            costs[here, np.uintp(column - low)] = left
            diagonal = up


@kernel
def _cost(costs: Ints, band: Ints, row: int, column: int) -> int:
    cost: int = costs[row, column - band[row, 0]] if band[row, 0] <= column < band[row, 1] else _FAR
    return cost


@kernel
def _align(costs: Ints, band: Ints, words: Ints, reference: Ints) -> tuple[Ints, Ints, Ints]:
    """How many words the path has passed at each reference word, and which words of either side it gets wrong."""
    row, column = len(words), len(reference)
    passed, wrong, missed = np.zeros(column, np.intp), np.ones(row, np.intp), np.ones(column, np.intp)
    while row and column:
        here, differs = _cost(costs, band, row, column), words[row - 1] != reference[column - 1]
        if here == _cost(costs, band, row - 1, column - 1) + differs:
            passed[column - 1], wrong[row - 1], missed[column - 1] = row, differs, differs
            row, column = row - 1, column - 1
        elif here == _cost(costs, band, row - 1, column) + 1:
            row -= 1
        else:
            passed[column - 1] = row
            column -= 1
    return passed, wrong, missed


@kernel
def _find_shifts(
    words: Ints, reference: Ints, passed: Ints, wrong: Ints, missed: Ints, tried_shifts: Ints, most: int
) -> int:
    """Lists the start, length and target of shifts that would put a wrong phrase where it is missed, up to `most`."""
    count = 0
    for start in range(len(words)):
        for match in range(max(0, start - _FARTHEST_MATCH), min(len(reference), start + _FARTHEST_MATCH + 1)):
            if words[np.uintp(start)] != reference[np.uintp(match)]:  # nearly always, so it is ruled out first
                continue
            any_wrong = any_missed = 0
            for last in range(min(_LONGEST_PHRASE, len(words) - start, len(reference) - match)):
                if words[start + last] != reference[match + last]:
                    break
                any_wrong, any_missed = any_wrong | wrong[start + last], any_missed | missed[match + last]
                if not (any_wrong and any_missed) or start < passed[match] <= start + last + 1:
                    continue
                previous = -1
                for neighbour in range(match - 1, match + last + 1):
                    target = passed[neighbour] if neighbour >= 0 else 0
                    if target != previous:
                        tried_shifts[count, 0], tried_shifts[count, 1], tried_shifts[count, 2] = start, last + 1, target
                        previous, count = target, count + 1
                        if count == most:
                            return count
    return count


@kernel
def _edits(words: Ints, reference: Ints, tried_shifts: Ints) -> int:
    """Reorders `words`."""
    rows, columns = len(words), len(reference)
    if not rows or not columns:
        return rows + columns
    band, mirrored, width = _bands(rows, columns)
    up_to, onward = np.zeros((rows + 1, width), np.intp), np.zeros((rows + 1, width), np.intp)
    trial, moved = np.zeros((rows + 1, width), np.intp), np.zeros(rows, np.intp)
    for column in range(width):
        up_to[0, column] = onward[0, column] = column
    backwards = reference[::-1].copy()
    shifts, tries_left, first, last = 0, _MOST_SHIFTS_TRIED, 0, rows
    while True:
        _fill(up_to, band, words, reference, first, rows)
        distance = _cost(up_to, band, rows, columns)
        passed, wrong, missed = _align(up_to, band, words, reference)
        count = _find_shifts(words, reference, passed, wrong, missed, tried_shifts, tries_left)
        tries_left -= count
        if not count or not tries_left:
            return shifts + distance
        _fill(onward, mirrored, words[::-1].copy(), backwards, rows - last, rows)

        # The greatest saving wins, then the longest phrase, the earliest start and the earliest target.
        best, best_place = (0, _FAR, 0, 0), 0
        for index in range(count):
            start, length, target = tried_shifts[index, 0], tried_shifts[index, 1], tried_shifts[index, 2]
            place = min(rows - length, target - length if target > start + length else target)
            first, last = move(words, start, length, place, moved)
            for column in range(width):
                trial[first, column] = up_to[first, column]
            _fill(trial, band, moved, reference, first, last)
            span, shifted = band[last, 1] - band[last, 0], _FAR
            for column in range(span):
                shifted = min(shifted, trial[last, column] + onward[rows - last, span - 1 - column])
            if (distance - shifted, length, -start, -target) > best:
                best, best_place = (distance - shifted, length, -start, -target), place
        if not best[0]:
            return shifts + distance
        first, last = move(words, -best[2], best[1], best_place, moved)
        copy(moved, words, first, last)
        shifts += 1


@kernel
def fewest_edits(tokens: Ints, spans: Ints, references: Ints, reference_spans: Ints) -> Ints:
    """For each line, to any of its references. The arguments are as for `clipped_matches`."""
    edits = np.zeros(len(spans), np.intp)
    tried_shifts = np.zeros((_MOST_SHIFTS_TRIED, 3), np.intp)
    for line in range(len(spans)):
        edits[line] = _FAR
        for each in range(reference_spans.shape[1]):
            reference = references[reference_spans[line, each, 0] : reference_spans[line, each, 1]]
            edits[line] = min(
                edits[line], _edits(tokens[spans[line, 0] : spans[line, 1]].copy(), reference, tried_shifts)
            )
    return edits
