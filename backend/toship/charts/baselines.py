"""Figures for: how have the baselines moved?"""

from collections import defaultdict
from collections.abc import Sequence

from toship.charts import numbers, style
from toship.charts.style import Figure, escape
from toship.results.baselines import BaselineInfo

# Colours have fixed meanings, so test sets are told apart by shape.
_SYMBOLS = [f"{shape}{fill}" for fill in ("", "-open") for shape in ("circle", "square", "diamond", "triangle-up", "x")]


def baseline_history(baselines: Sequence[BaselineInfo], metric: str) -> Figure:
    """The baselines' scores, oldest first. A line breaks where the signature or the test set's text changes."""
    series = defaultdict(list)
    for step, baseline in enumerate(baselines):
        for score in baseline.scores:
            if score.metric == metric:
                series[score.test_set, score.signature, score.inputs].append((step, score))
    names = list(dict.fromkeys(test_set for test_set, _, _ in series))
    first_of = {key[0]: key for key in reversed(series)}
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": style.label(key[0]),
            "legendgroup": str(names.index(key[0])),
            "showlegend": first_of[key[0]] == key,
            "x": [step for step, _ in points],
            "y": [score.value for _, score in points],
            "line": {"color": style.NEUTRAL, "width": 1.5},
            "marker": {"size": 11, "color": style.INK, "symbol": _SYMBOLS[names.index(key[0]) % len(_SYMBOLS)]},
            "hovertext": [f"{escape(key[0])}: {numbers.significant(score.value)}" for _, score in points],
            "hoverinfo": "text",
        }
        for key, points in series.items()
    ]
    steps = style.name_axis([each.system for each in baselines], downwards=False, most=18)
    steps["ticktext"] = [
        f"{name}<br>{each.created_at:%Y-%m-%d}" for name, each in zip(steps["ticktext"], baselines, strict=True)
    ]
    label = next(score.label for points in series.values() for _, score in points)
    return style.figure(
        traces, 380, min_width=110 * len(baselines), showlegend=True, xaxis=steps, yaxis=style.axis(escape(label))
    )
