"""Figures for: ship or not?"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from toship.charts import numbers, style
from toship.charts.deltas import centred_axis, delta_dots
from toship.charts.style import Figure, escape
from toship.results.verdict import Signal


def forest(rows: Sequence[tuple[str, Signal]], link: Callable[[Signal], str]) -> Figure:
    """One metric's measured signals, each under its name. The band holds differences too small to count."""
    signals = [signal for _, signal in rows]
    groups = defaultdict(list)
    for row, signal in enumerate(signals):
        groups[(style.BETTER if signal.gain > 0 else style.WORSE) if signal.counted else style.NEUTRAL].append(row)
    traces = [
        delta_dots(
            own,
            [signals[row] for row in own],
            colour,
            hovertext=[f"{numbers.signed(signals[row].delta)}. {escape(signals[row].reason)}" for row in own],
            hoverinfo="text",
            customdata=[link(signals[row]) for row in own],
        )
        for colour, own in groups.items()
    ]
    first = signals[0]
    least = first.min_effect or 0
    band = {"type": "rect", "x0": -least, "x1": least, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    return style.figure(
        traces,
        style.ROW_HEIGHT * len(rows) + 70,
        xaxis=centred_axis(f"Δ {style.label(first.label)}", signals, 2 * least, first.higher_is_better),
        yaxis=style.name_axis([name for name, _ in rows], most=22),
        shapes=[band | {"fillcolor": style.LINE, "line": {"width": 0}}],
    )
