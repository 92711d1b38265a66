"""Figures for: from what difference on can a metric be believed?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from toship.charts import numbers, style
from toship.charts.pools import PairLink, describe_pair, jitter
from toship.charts.style import Figure, escape
from toship.results.pools import JudgedPair
from toship.results.thresholds import AgreementCurve
from toship.stats.accuracy import agrees


def agreement_curve(
    curve: AgreementCurve, pairs: Sequence[JudgedPair], metric: str, label: str, link: PairLink
) -> Figure:
    pairs = [pair for pair in pairs if pair.metrics[metric]]
    deltas = [point.delta for point in curve.points]
    line = {"type": "scatter", "mode": "lines", "x": deltas, "hoverinfo": "skip"}
    edge = line | {"line": {"width": 0}, "showlegend": False}
    traces: list[dict[str, Any]] = [
        edge | {"y": [point.ci[0] for point in curve.points]},
        edge | {"y": [point.ci[1] for point in curve.points], "fill": "tonexty", "fillcolor": style.BETTER_SOFT},
        line
        | {"y": [p.agreement for p in curve.points], "name": "Estimate", "line": {"color": style.BETTER, "width": 3}},
    ]
    for right, height, name, colour in ((True, 1.06, "confirm", style.BETTER), (False, 0.42, "do not", style.WORSE)):
        own = [pair for pair in pairs if agrees(pair.human, pair.metrics[metric]) == right]
        trace = style.linked(
            [(abs(pair.metrics[metric]), height + 0.06 * jitter(pair)) for pair in own],
            [describe_pair(pair, metric, label) for pair in own],
            [link(pair) for pair in own],
            name=f"Pairs that humans {name}",
            marker={"size": 6, "opacity": 0.55, "color": colour},
            cliponaxis=True,
        )
        traces.append(trace)
    reached = [(each.delta, each.level) for each in curve.thresholds if each.delta]
    drop = {"type": "line", "y0": 0.5, "line": {"color": style.INK, "width": 1, "dash": "dot"}}
    bulk = float(np.quantile([abs(pair.metrics[metric]) for pair in pairs], 0.8))
    ticks = [0.5, 0.6, 0.7, 0.8, 0.9, 1]
    return style.figure(
        traces,
        440,
        showlegend=True,
        xaxis=style.axis(
            f"Difference in {escape(label)}", range=[0, max([bulk, *(1.4 * delta for delta, _ in reached)])]
        ),
        yaxis=style.axis("Humans confirm it", tickformat=".0%", tickvals=ticks, range=[0.37, 1.11]),
        shapes=[drop | {"x0": delta, "x1": delta, "y1": level} for delta, level in reached],
        annotations=[
            style.note(f" {level:.0%} at {numbers.significant(delta)}", delta, level, style.INK)
            | {"xref": "x", "yref": "y", "xanchor": "left", "yanchor": "top"}
            for delta, level in reached
        ],
    )
