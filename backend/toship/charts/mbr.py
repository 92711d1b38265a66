"""Figures for: what would a system drift towards if it were tuned on a metric?"""

from toship.charts import numbers, style
from toship.charts.style import Figure
from toship.results.mbr import CHANGE_LABELS, MetricPicks


def loss_bars(picks: MetricPicks) -> Figure:
    losses = list(picks.losses.values())
    means = [each.mean for each in losses]
    names = [f"{CHANGE_LABELS[kind]} ({each.segments:,})" for kind, each in picks.losses.items()]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": means,
        "y": list(range(len(losses))),
        "marker": {"color": [style.WORSE if each.is_blind else style.NEUTRAL for each in losses]},
        "error_x": style.error_bars(means, [each.ci for each in losses], style.INK),
        "hovertext": [numbers.fixed(mean, 2) for mean in means],
        "hoverinfo": "text",
    }
    across = style.axis("Loss of utility, in standard deviations", rangemode="tozero")
    return style.figure([bars], 40 * len(losses) + 70, xaxis=across, yaxis=style.name_axis(names), bargap=0.35)
