"""Splits text into words and numbers them, without making a Python string of each."""

import numpy as np
from numpy.typing import NDArray

from toship.arrays import Ints, Mask
from toship.metrics.kernels import kernel

Characters = NDArray[np.uint32]  # code points

_EMPTY = -1
_SPACE, _NEW_LINE = ord(" "), ord("\n")
_SPREAD = 0x4F1BBCDCBFA53E0B  # an odd multiplier that mixes the low bits into the high ones


@kernel
def _is_in(members: Mask, character: np.uint32) -> bool:
    """A set of characters has a flag for each code point. Its last flag stands for all higher ones too."""
    is_member: bool = members[min(np.uintp(character), np.uintp(len(members) - 1))]
    return is_member


@kernel
def space_around(text: Characters, marks: Mask, neighbours: Mask, side: int) -> Characters:
    """Sets apart each mark with one of the neighbours before it (`side` -1), after it (1), or anywhere (0).

    As in a regular expression's substitution, a character belongs to one match at most.
    """
    spaced, end, free = np.empty(3 * len(text), np.uint32), 0, 0
    for index in range(len(text)):
        is_match = (
            _is_in(marks, text[index])
            and min(index, index + side) >= free
            and index + side < len(text)
            and _is_in(neighbours, text[index + side])
        )
        if is_match:
            spaced[end], spaced[end + 1], spaced[end + 2] = _SPACE, text[index], _SPACE
            end, free = end + 3, max(index, index + side) + 1
        else:
            spaced[end] = text[index]
            end += 1
    return spaced[:end]


@kernel
def split(text: Characters, spaces: Mask, lines: int) -> tuple[Ints, Ints]:
    """Each word's start and end, and how many words come before each line break. The text begins and ends with one."""
    words, breaks = np.empty((len(text) // 2, 2), np.intp), np.empty(lines + 1, np.intp)
    count = line = start = 0
    for index in range(len(text)):
        if _is_in(spaces, text[index]):
            if index > start:
                words[count, 0], words[count, 1] = start, index
                count += 1
            if text[index] == _NEW_LINE:
                breaks[line] = count
                line += 1
            start = index + 1
    return words[:count], breaks


@kernel
def number(text: Characters, words: Ints, table: Ints, known_text: Characters, known_words: Ints, adds: bool) -> Ints:
    """Each word's first place among the known words, or their count if it is none of them.

    `table` is a hash table of such places, which begins as all -1. `adds` fills it from the known words themselves.
    """
    numbers, mask = np.empty(len(words), np.intp), len(table) - 1
    for word in range(len(words)):
        start, end, mixed = words[word, 0], words[word, 1], np.intp(0)
        for index in range(start, end):
            mixed = (mixed + np.intp(text[index])) * _SPREAD
        slot = (mixed >> 32) & mask
        while table[slot] != _EMPTY:
            known_start, equal = known_words[table[slot], 0], 0
            if known_words[table[slot], 1] - known_start == end - start:
                while start + equal < end and text[start + equal] == known_text[known_start + equal]:
                    equal += 1
            if start + equal == end:
                break
            slot = (slot + 1) & mask
        if adds and table[slot] == _EMPTY:
            table[slot] = word
        numbers[word] = len(known_words) if table[slot] == _EMPTY else table[slot]
    return numbers
