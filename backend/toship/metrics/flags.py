"""Faults of a single translation that need no model to see."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

from rapidfuzz.distance import Indel

Flag = Literal["number", "untranslated", "empty", "too-long", "too-short"]

_DIGITS = re.compile(r"\d+")
# Locales differ in how they group digits and mark decimals, so a number is its digits alone.
_GROUPED = re.compile(r"\d+(?:[.,'’]\d+|[ \u00a0\u202f]\d{3}(?!\d))*")
_SHORTEST_TO_JUDGE = 15  # characters
_COPY = 0.9
_LENGTH_RATIO = 2


def _numbers(pattern: re.Pattern[str], text: str) -> set[str]:
    digits = ("".join(str(unicodedata.digit(c)) for c in number if c.isdigit()) for number in pattern.findall(text))
    return {each.lstrip("0") for each in digits}


def _number_changed(source: str, output: str, references: Sequence[str]) -> bool:
    """A number that no other text has, or one lost that all of them have. A reference may spell one out."""

    def changed(pattern: re.Pattern[str]) -> bool:
        own, others = _numbers(pattern, output), [_numbers(pattern, text) for text in (source, *references)]
        return bool(own - set.union(*others) or set.intersection(*others) - own)

    return changed(_GROUPED) and changed(_DIGITS)


def flags_of(source: str, output: str, references: Sequence[str], usual_ratio: float = 1) -> list[Flag]:
    """`usual_ratio` is an output's length over its source's, for judging length where there is no reference."""
    if not output.strip():
        return ["empty"] if source.strip() else []
    flags: list[Flag] = ["number"] if _number_changed(source, output, references) else []

    def copies(text: str) -> bool:
        return Indel.normalized_similarity(source, text, score_cutoff=_COPY) > 0

    if any(map(str.isalpha, source)) and copies(output) and not any(map(copies, references)):
        flags.append("untranslated")
    expected = [float(len(each)) for each in references] or [len(source) * usual_ratio]
    if len(output) > max(_LENGTH_RATIO * max(expected), _SHORTEST_TO_JUDGE):
        flags.append("too-long")
    if min(expected) > max(_LENGTH_RATIO * len(output), _SHORTEST_TO_JUDGE):
        flags.append("too-short")
    return flags
