"""Figures for: has a trained metric earned its place?"""

from toship.charts import numbers, style
from toship.charts.style import Figure, escape
from toship.results.trained_metrics import YARDSTICKS, TrainedMetric


def accuracy_dots(metric: TrainedMetric) -> Figure:
    skills = {name: skill for name, skill in metric.report.items() if skill.pair_accuracy is not None}
    values = [skill.pair_accuracy or 0 for skill in skills.values()]
    intervals = [skill.pair_accuracy_ci for skill in skills.values()]
    dots = style.dots(
        [(value, row) for row, value in enumerate(values)],
        list(map(numbers.percent, values)),
        marker={"size": 11, "color": [style.INK if name == metric.name else style.NEUTRAL for name in skills]},
        error_x=style.error_bars(values, intervals, style.NEUTRAL),
    )
    ends = [0.5, *values, *(end for interval in intervals for end in interval or ())]
    coin = {"type": "line", "x0": 0.5, "x1": 0.5, "yref": "paper", "y0": 0, "y1": 1}
    return style.figure(
        [dots],
        style.ROW_HEIGHT * len(skills) + 70,
        xaxis=style.axis(
            "Pairs ordered as by the raters", tickformat=".0%", range=[min(ends) - 0.02, max(ends) + 0.02]
        ),
        yaxis=style.name_axis([YARDSTICKS.get(name, name) for name in skills]),
        shapes=[coin | {"line": {"color": style.MUTED, "width": 1, "dash": "dot"}}],
    )


def loss_curves(metric: TrainedMetric) -> Figure:
    """The stages stand side by side, in their order, each as wide as the others."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": [place - 0.45 + 0.9 * (point + 1) / len(losses) for point in range(len(losses))],
            "y": losses,
            "line": {"color": style.INK, "width": 1.5},
            "marker": {"size": 3},
            "hovertext": [f"{escape(stage)}: {numbers.fixed(loss, 3)}" for loss in losses],
            "hoverinfo": "text",
        }
        for place, (stage, losses) in enumerate(metric.losses.items())
    ]
    stages = style.name_axis(list(metric.losses), downwards=False, tickangle=0)
    stages["ticktext"] = [escape(stage).replace(": ", "<br>") for stage in metric.losses]
    return style.figure(
        traces, 260, min_width=170 * len(traces), xaxis=stages, yaxis=style.axis("Loss", rangemode="tozero")
    )
