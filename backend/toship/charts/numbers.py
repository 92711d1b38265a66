"""Numbers as pages and charts print them."""

import math
from collections.abc import Iterable

_MISSING = "–"


def decimals(scores: Iterable[float | None]) -> int:
    """The decimals for a column of scores: one, or enough for three significant digits on a small scale."""
    largest = max((abs(score) for score in scores if score is not None), default=0)
    return 1 if largest >= 10 or largest == 0 else min(8, 2 - math.floor(math.log10(largest)))


def fixed(value: float | None, places: int = 1) -> str:
    return _MISSING if value is None else f"{value:z,.{places}f}".replace("-", "−")


def significant(value: float | None) -> str:
    """Three significant digits."""
    if not value:
        return fixed(value, 0)
    rounded = float(f"{value:.3g}")
    return fixed(rounded, min(8, max(0, 2 - math.floor(math.log10(abs(rounded))))))


def signed(value: float | None, places: int | None = None) -> str:
    text = significant(value) if places is None else fixed(value, places)
    return f"+{text}" if value and value > 0 and text.strip("0.") else text


def p_value(value: float | None) -> str:
    if value is not None and value < 0.001:
        return "< 0.001"
    return "< 0.05" if value is not None and value < 0.05 <= float(f"{value:.3g}") else significant(value)


def p_statement(value: float) -> str:
    text = p_value(value)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def percent(share: float | None) -> str:
    return _MISSING if share is None else f"{100 * share:.1f}%"


def whole_percent(share: float | None) -> str:
    """A share as a whole percentage. It stops short of 0% and 100%, since an estimate is never a certainty."""
    return _MISSING if share is None else "over 99%" if share >= 0.995 else f"{share:.0%}"


def rank_range(rank: tuple[int, int] | None) -> str:
    return _MISSING if rank is None else str(rank[0]) if rank[0] == rank[1] else f"{rank[0]}–{rank[1]}"


def span(low: float | None, high: float | None) -> str:
    """The label of a bin of differences."""
    if low is None:
        return "not significant"
    if high is None:
        return f"{low:g} or more" if low else "any size"
    return f"{low:g} to {high:g}" if low else f"under {high:g}"
