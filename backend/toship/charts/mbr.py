"""Figures for: what would a system drift towards if it were tuned on a metric?"""

from toship.charts import numbers, style
from toship.charts.style import Figure
from toship.results.mbr import CHANGE_LABELS, MetricPicks

_WORD = "An ordinary word there"


def loss_bars(picks: MetricPicks) -> Figure | None:
    """Each change stands above an ordinary word in the same picks. Across picks, length would decide."""
    bars = []
    for kind, loss in picks.losses.items():
        if loss.word_mean is not None:
            colour = style.WORSE if loss.is_blind else style.NEUTRAL
            bars.append((f"{CHANGE_LABELS[kind]}, in {loss.segments:,} picks", loss.mean, loss.ci, colour))
            bars.append((_WORD, loss.word_mean, None, style.LINE))
    if not bars:
        return None
    names, means, intervals, colours = map(list, zip(*bars, strict=True))
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": means,
        "y": list(range(len(bars))),
        "marker": {"color": colours},
        "error_x": style.error_bars(means, intervals, style.INK),
        "hovertext": [numbers.fixed(mean, 2) for mean in means],
        "hoverinfo": "text",
    }
    across = style.axis("Loss of utility, in standard deviations", rangemode="tozero")
    return style.figure([trace], 36 * len(bars) + 70, xaxis=across, yaxis=style.name_axis(names), bargap=0.3)
