"""Figures for: ship or not?"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from toship.charts import numbers, style
from toship.charts.deltas import centred_axis, delta_dots
from toship.charts.style import Figure, escape
from toship.results.comparison import HumanResult
from toship.results.verdict import Signal
from toship.stats.resampling import Interval

SegmentsLink = Callable[..., str]  # takes a test set, and parameters of the explorer


@dataclass(frozen=True)
class _Row:
    name: str
    delta: float
    ci: Interval | None
    colour: str
    text: str
    link: str


def _colour(result: Signal | HumanResult) -> str:
    return (style.BETTER if result.gain > 0 else style.WORSE) if result.counted else style.NEUTRAL


def metric_forest(signals: Sequence[tuple[str, Signal]], link: SegmentsLink) -> Figure:
    """One metric's measured signals, each under its name. The band holds differences too small to count."""
    rows = [
        _Row(name, each.delta or 0, each.ci, _colour(each), each.reason, link(each.test_set, metric=each.metric))
        for name, each in signals
    ]
    first = signals[0][1]
    return _forest(rows, f"Δ {style.label(first.label)}", first.min_effect or 0, first.higher_is_better)


def raters_forest(results: Sequence[tuple[str, HumanResult]], link: SegmentsLink) -> Figure:
    """The human results of one scale, each under its name."""
    rows = [
        _Row(name, each.shown.delta, each.shown.ci, _colour(each), each.extent, link(each.test_set))
        for name, each in results
    ]
    return _forest(rows, f"Δ raters ({results[0][1].scale.partition(',')[0]})", 0, True)


def _forest(rows: Sequence[_Row], title: str, least: float, higher_is_better: bool) -> Figure:
    by_colour = defaultdict(list)
    for index, row in enumerate(rows):
        by_colour[row.colour].append(index)
    traces = [
        delta_dots(
            own,
            [rows[index] for index in own],
            colour,
            hovertext=[f"{numbers.signed(rows[index].delta)}. {escape(rows[index].text)}" for index in own],
            hoverinfo="text",
            customdata=[rows[index].link for index in own],
        )
        for colour, own in by_colour.items()
    ]
    band = {"type": "rect", "x0": -least, "x1": least, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    return style.figure(
        traces,
        style.ROW_HEIGHT * len(rows) + 70,
        xaxis=centred_axis(title, rows, 2 * least, higher_is_better),
        yaxis=style.name_axis([row.name for row in rows], most=22),
        shapes=[band | {"fillcolor": style.LINE, "line": {"width": 0}}] if least else [],
    )
