"""Figures for: which metric can be trusted?"""

from collections.abc import Callable, Sequence

from toship.charts import numbers, style
from toship.charts.pools import PairLink, describe_pair
from toship.charts.style import Figure, escape
from toship.results.accuracy import MetricAccuracy
from toship.results.pools import JudgedPair
from toship.stats.accuracy import agrees

DIRECTIONS = {
    "into-english": ("Into English", "var(--into-english)", "circle"),
    "from-english": ("From English", "var(--from-english)", "diamond"),
    "non-english": ("Without English", "var(--non-english)", "square"),
}


def accuracy_intervals(ranked: Sequence[tuple[str, MetricAccuracy]], links: Sequence[str]) -> Figure:
    """Each metric's accuracy with its interval. `ranked` holds their labels and accuracies, best first."""
    traces = []
    for top, colour in ((True, style.BETTER), (False, style.NEUTRAL)):
        rows = [(row, label, cell) for row, (label, cell) in enumerate(ranked) if cell.top_cluster == top]
        values = [cell.accuracy or 0 for _, _, cell in rows]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": values,
                "y": [row for row, _, _ in rows],
                "marker": {"size": 10, "color": colour},
                "error_x": style.error_bars(values, [cell.ci for _, _, cell in rows], colour),
                "hovertext": [f"<b>{escape(label)}</b> {numbers.percent(cell.accuracy)}" for _, label, cell in rows],
                "hoverinfo": "text",
                "cliponaxis": False,
                "customdata": [links[row] for row, _, _ in rows],
            }
        )
    lowest = min(cell.ci[0] if cell.ci else cell.accuracy or 0 for _, cell in ranked)
    coin = {"type": "line", "x0": 0.5, "x1": 0.5, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    return style.figure(
        traces,
        style.ROW_HEIGHT * len(ranked) + 90,
        xaxis=style.axis("Pairs ordered as by humans", tickformat=".0%", range=[min(0.45, lowest - 0.03), 1.02]),
        yaxis=style.name_axis([label for label, _ in ranked], most=22),
        shapes=[coin | {"line": {"color": style.NEUTRAL, "width": 1, "dash": "dash"}}],
        annotations=[style.note("a coin toss", 0.5, 1, style.MUTED) | {"xref": "x", "yanchor": "bottom"}],
        margin={"l": 8, "r": 16, "t": 24, "b": 8},
    )


def close_pairs(pairs: Sequence[JudgedPair], metric: str) -> list[JudgedPair]:
    """Leaves out agreeing pairs so far from the rest that they would squeeze the disagreements into a dot."""
    wrong = [pair for pair in pairs if not agrees(pair.human, pair.metrics[metric])]

    def reach(gain: Callable[[JudgedPair], float]) -> float:
        upper_quartile = sorted(abs(gain(pair)) for pair in pairs)[3 * len(pairs) // 4]
        return max([2.5 * upper_quartile, *(abs(gain(pair)) for pair in wrong)])

    x, y = reach(lambda pair: pair.metrics[metric]), reach(lambda pair: pair.human)
    return [pair for pair in pairs if abs(pair.metrics[metric]) <= x and abs(pair.human) <= y]


def delta_scatter(pairs: Sequence[JudgedPair], metric: str, label: str, human_scale: str, link: PairLink) -> Figure:
    traces = []
    for direction, (name, colour, symbol) in DIRECTIONS.items():
        if own := [pair for pair in pairs if pair.direction == direction]:
            size, opacity = (9, 0.8) if len(pairs) < 300 else (6, 0.6)
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": name,
                    "x": [pair.metrics[metric] for pair in own],
                    "y": [pair.human for pair in own],
                    "marker": {"color": colour, "symbol": symbol, "size": size, "opacity": opacity},
                    "hovertext": [describe_pair(pair, metric, label) for pair in own],
                    "hoverinfo": "text",
                    "customdata": [link(pair) for pair in own],
                }
            )
    x = 1.08 * max(abs(pair.metrics[metric]) for pair in pairs) or 1
    y = 1.15 * max(abs(pair.human) for pair in pairs) or 1
    shade = {"type": "rect", "x0": 0, "y0": 0, "fillcolor": style.WORSE_FAINT, "line": {"width": 0}, "layer": "below"}
    zero = {"zeroline": True, "zerolinecolor": style.NEUTRAL, "showgrid": False}
    return style.figure(
        traces,
        480,
        showlegend=True,
        xaxis=style.axis(f"Gain in {escape(label)}", range=[-x, x], **zero),
        yaxis=style.axis(f"Gain in human score ({escape(human_scale)})", range=[-y, y], **zero),
        shapes=[shade | {"x1": -x, "y1": y}, shade | {"x1": x, "y1": -y}],
        annotations=[
            style.note("They disagree", 0.01, 0.99, style.WORSE),
            style.note("They disagree", 0.99, 0.01, style.WORSE),
            style.note("They agree", 0.51, 0.99, style.MUTED) | {"xanchor": "left"},
            style.note("They agree", 0.49, 0.01, style.MUTED) | {"xanchor": "right"},
        ],
    )
