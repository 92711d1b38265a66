"""Parts that the figures of pairs of systems share."""

import zlib
from collections.abc import Callable

from toship.charts import numbers
from toship.charts.style import escape
from toship.results.pools import JudgedPair

PairLink = Callable[[JudgedPair], str]


def describe_pair(pair: JudgedPair, metric: str, label: str) -> str:
    tested = "" if pair.p_value is None else f" ({numbers.p_statement(pair.p_value)})"
    return (
        f"<b>{escape(pair.second)}</b> against <b>{escape(pair.first)}</b><br>{escape(pair.test_set)}<br>"
        f"{escape(label)} {numbers.signed(pair.metrics[metric])}<br>Humans {numbers.signed(pair.human)}{escape(tested)}"
    )


def jitter(pair: JudgedPair) -> float:
    """An offset from −½ to ½ that spreads dots apart. A pair gets the same one on every visit."""
    return zlib.crc32(f"{pair.test_set}\n{pair.first}\n{pair.second}".encode()) / 2**32 - 0.5
