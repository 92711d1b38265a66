"""What a test buys, as tables."""

from toship.charts import numbers
from toship.exports.cells import percent_cell
from toship.exports.pools import pool_notes
from toship.exports.sheets import Cell, Sheet
from toship.results.differences import Differences


def differences_tables(differences: Differences) -> list[Sheet]:
    labels, metrics = differences.labels, differences.by_metric.items()
    worth: list[list[Cell]] = [
        [
            labels[name],
            test.accuracy.total,
            percent_cell(test.accuracy.share),
            test.accuracy_where_significant.total,
            percent_cell(test.accuracy_where_significant.share),
            percent_cell(test.ties_that_humans_separate.share),
            test.misses,
            test.false_alarms,
        ]
        for name, own in metrics
        if (test := own.test)
    ]
    bins: list[list[Cell]] = [
        [labels[name], numbers.span(each.low, each.high), *each.verdicts.values()]
        for name, own in metrics
        for each in own.bins
    ]
    sizes: list[list[Cell]] = [
        [
            labels[name],
            numbers.span(each.low, each.high),
            *(percent_cell(side.share) for side in (each.significant_by_metric, each.significant_by_humans)),
        ]
        for name, own in metrics
        for each in own.sizes
    ]
    errors: list[list[Cell]] = [[labels[name], *row.values()] for name, row in differences.shared_errors.items()]
    header = ["Metric", "Pairs", "Accuracy", "Significant", "Accuracy there", "Ties that humans separate"]
    return [
        Sheet("What a test buys", [*header, "Misses", "False alarms"], worth, pool_notes(differences)),
        Sheet("Difference bins", ["Metric", "|Δ|", "Humans agree", "Tie", "Disagree", "Untested"], bins),
        Sheet("Significant by size", ["Metric", "|Δ|", "By the metric", "By humans"], sizes),
        Sheet("Shared errors", ["Errors of", *(labels[name] for name in differences.shared_errors)], errors),
    ]
