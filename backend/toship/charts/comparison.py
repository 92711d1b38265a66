"""Figures for: is the candidate really better?"""

from collections.abc import Sequence
from typing import Any

from toship.charts import numbers, style
from toship.charts.rankings import rule
from toship.charts.style import Figure
from toship.results.comparison import Contrast


def difference_strips(contrasts: Sequence[Contrast]) -> Figure:
    """One strip per measure, each on its own scale, and all with the candidate's side on the right."""
    traces, zeros = [], []
    layout: dict[str, Any] = {}
    for index, contrast in enumerate(contrasts):
        axes = str(index + 1) if index else ""
        colour = (style.BETTER if contrast.gain > 0 else style.WORSE) if contrast.significant else style.NEUTRAL
        reach = 1.25 * max(abs(end) for end in (contrast.delta, *(contrast.ci or ()))) or 1
        traces.append(
            {
                "type": "scatter",
                "mode": "markers+text",
                "x": [contrast.delta],
                "y": [0],
                "xaxis": f"x{axes}",
                "yaxis": f"y{axes}",
                "text": [numbers.signed(contrast.delta)],
                "textposition": "top center",
                "cliponaxis": False,
                "marker": {
                    "size": 11,
                    "color": colour,
                    "symbol": "circle-open" if contrast.p_value is None else "circle",
                },
                "error_x": style.error_bars([contrast.delta], [contrast.ci], colour),
                "hoverinfo": "skip",
            }
        )
        top = 1 - index / len(contrasts)
        span = [-reach, reach] if contrast.higher_is_better else [reach, -reach]
        line: dict[str, Any] = {"showline": True, "linecolor": style.LINE, "showgrid": False, "nticks": 7}
        layout[f"xaxis{axes}"] = style.axis(range=span, anchor=f"y{axes}", **line)
        strip = [top - 0.62 / len(contrasts), top]
        layout[f"yaxis{axes}"] = style.name_axis([contrast.label], most=24, domain=strip, anchor=f"x{axes}")
        zeros.append(rule("x", 0, axes))
    sides = [
        {"text": text, "x": 0.5, "xanchor": anchor, "xshift": shift, "font": {"color": colour, "size": 13}}
        | {"xref": "paper", "yref": "paper", "y": 1, "yanchor": "bottom", "yshift": 8, "showarrow": False}
        for text, anchor, shift, colour in (
            ("← worse", "right", -8, style.WORSE),
            ("better →", "left", 8, style.BETTER),
        )
    ]
    margin = {"l": 8, "r": 12, "t": 36, "b": 4}
    return style.figure(traces, 76 * len(contrasts) + 40, shapes=zeros, annotations=sides, margin=margin, **layout)
