"""Figures for: what does a metric fail to notice?"""

from collections.abc import Callable

from toship.charts import numbers, style
from toship.charts.style import Figure
from toship.results.damages import Damages


def damage_table(answer: Damages, link: Callable[[str, str], str]) -> Figure:
    labels = {metric.name: metric.label for metric in answer.states}
    done = {name: own for name, own in next(iter(answer.metrics.values())).items() if own.segments}
    return style.heatmap(
        [f"{name} ({own.segments:,})" for name, own in done.items()],
        [labels[metric] for metric in answer.metrics],
        [[own[name].tau for own in answer.metrics.values()] for name in done],
        [[numbers.signed(own[name].tau, 2) for own in answer.metrics.values()] for name in done],
        colours=(style.WORSE_SOFT, style.SURFACE, style.BETTER_SOFT),
        zmin=-1,
        zmax=1,
        customdata=[[link(metric, name) for metric in answer.metrics] for name in done],
    )
