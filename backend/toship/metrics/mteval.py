"""BLEU's usual tokeniser, 13a, in compiled kernels. It splits exactly as sacreBLEU's does."""

import string
from collections.abc import Iterable, Sequence

import numpy as np

from toship.arrays import Ints, Mask
from toship.metrics.kernels.words import Characters, number, space_around, split
from toship.metrics.tokens import Tokens

_BATCH_LINES = 500  # since a character takes four bytes here, several times over
_LAST_SPACE = 0x3000
_REPLACED = {"<skipped>": "", "-\n": "", "\n": " ", "&quot;": '"', "&amp;": "&", "&lt;": "<", "&gt;": ">"}


def _set_of(characters: Iterable[str]) -> Mask:
    members = np.zeros(_LAST_SPACE + 2, bool)
    members[list(map(ord, characters))] = True
    return members


_SPACES = _set_of(filter(str.isspace, map(chr, range(_LAST_SPACE + 1))))
_DIGITS, _STOPS, _SYMBOLS = _set_of(string.digits), _set_of(".,"), _set_of(set(string.punctuation) - set(".,-'"))
_BEFORE, _ANYWHERE, _AFTER = -1, 0, 1
# In order: the marks that are set apart, if they have such a neighbour on that side.
_RULES = (
    (_SYMBOLS, _SYMBOLS, _ANYWHERE),
    (_STOPS, ~_DIGITS, _BEFORE),
    (_STOPS, ~_DIGITS, _AFTER),
    (_set_of("-"), _DIGITS, _BEFORE),
)


class ReferenceWords:
    """Numbers the words of the references. All other words share one number, since they can match nothing."""

    def __init__(self, references: Sequence[str]) -> None:
        # No rule looks across a space, so each distinct word is enough.
        distinct = dict.fromkeys(word for line in references for word in _cleaned(line).split())
        self._text, self._words, _ = _tokenised(list(distinct))
        self._table = np.full(2 << len(self._words).bit_length(), -1, np.intp)
        number(self._text, self._words, self._table, self._text, self._words, True)

    def encode(self, lines: Sequence[str]) -> Tokens:
        ids, lengths = [], []
        for start in range(0, len(lines), _BATCH_LINES):
            text, words, breaks = _tokenised([_cleaned(line) for line in lines[start : start + _BATCH_LINES]])
            ids.append(number(text, words, self._table, self._text, self._words, False))
            lengths.append(np.diff(breaks))
        ends = np.cumsum(np.concatenate([[0], *lengths]))
        return Tokens(np.concatenate(ids), np.column_stack([ends[:-1], ends[1:]]))


def _tokenised(lines: Sequence[str]) -> tuple[Characters, Ints, Ints]:
    """All lines as one text, each word's start and end in that, and how many words come before each line."""
    joined = "\n".join(["", *lines, ""])
    text = np.frombuffer(bytearray(joined, "utf-32-le", "surrogatepass"), np.uint32)
    for marks, neighbours, side in _RULES:
        text = space_around(text, marks, neighbours, side)
    return text, *split(text, _SPACES, len(lines))


def _cleaned(line: str) -> str:
    line = line.rstrip()
    if "&" in line or "<" in line or "\n" in line:
        for old, new in _REPLACED.items():
            line = line.replace(old, new)
    return line
