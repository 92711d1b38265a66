"""A team's own thresholds as a table."""

from toship.charts import numbers
from toship.exports.cells import percent_cell, with_interval
from toship.exports.pools import pool_notes
from toship.exports.sheets import Cell, Sheet
from toship.results.thresholds import Thresholds


def thresholds_tables(thresholds: Thresholds) -> list[Sheet]:
    labels = {metric.name: metric.label for metric in thresholds.metrics}
    rows: list[list[Cell]] = [
        [
            labels[name],
            curve.pairs,
            percent_cell(each.level),
            *with_interval(each.delta, each.ci, numbers.significant),
            each.reason,
        ]
        for name, curve in thresholds.curves.items()
        for each in curve.thresholds
    ]
    header = ["Metric", "Pairs", "Humans confirm", "From Δ", "Low", "High", "Why not"]
    return [Sheet("Thresholds", header, rows, pool_notes(thresholds))]
