"""Agreement by segment as a table."""

from toship.exports.cells import percent_cell
from toship.exports.pools import pool_notes
from toship.exports.sheets import Cell, Sheet, ShownNumber
from toship.results.segment_accuracy import SegmentAccuracy


def segment_accuracy_tables(accuracy: SegmentAccuracy) -> list[Sheet]:
    rows: list[list[Cell]] = [
        [
            each.test_set,
            accuracy.labels[name],
            *map(percent_cell, (own.soft_pairwise_accuracy, own.segment_accuracy, each.human_ties)),
            ShownNumber.of(own.epsilon),
        ]
        for each in accuracy.test_sets
        for name, own in each.metrics.items()
    ]
    header = ["Test set", "Metric", "Soft pairwise accuracy", "Segment accuracy", "Human ties", "Ties up to"]
    return [Sheet("Agreement by segment", header, rows, pool_notes(accuracy))]
