"""Correlations with humans, and outliers, as tables."""

from functools import partial

from toship.charts import numbers
from toship.exports.cells import notes_on
from toship.exports.sheets import Cell, Sheet, ShownNumber
from toship.results.correlations import Correlations, ProjectCorrelations


def correlations_tables(correlations: Correlations | ProjectCorrelations) -> list[Sheet]:
    every = correlations.test_sets if isinstance(correlations, ProjectCorrelations) else [correlations]
    kinds = "pearson", "pearson_without_outliers", "spearman", "kendall"
    rows: list[list[Cell]] = [
        [
            each.test_set,
            name,
            own.systems,
            *(ShownNumber.of(getattr(own, kind), partial(numbers.fixed, places=3)) for kind in kinds),
        ]
        for each in every
        for name, own in each.metrics.items()
    ]
    points: list[list[Cell]] = [
        [
            each.test_set,
            point.name,
            ShownNumber.of(point.human),
            ShownNumber.of(point.robust_z),
            "yes" if point.outlier else "",
        ]
        for each in every
        for point in each.systems
    ]
    contests: list[list[Cell]] = [
        [
            each.test_set,
            own.first,
            own.second,
            own.systems,
            *(ShownNumber.of(test.p_value, numbers.p_value) for test in (own.all_systems, own.without_outliers)),
        ]
        for each in every
        for own in each.williams
    ]
    notes = notes_on((state for each in every for state in each.states), (w for each in every for w in each.warnings))
    header = ["Test set", "Metric", "Systems", "Pearson", "Without outliers", "Spearman", "Kendall"]
    return [
        Sheet("Correlation with humans", header, rows, notes),
        Sheet("Outliers", ["Test set", "System", "Human score", "z", "Outlier"], points),
        Sheet("Williams' test", ["Test set", "Metric", "Against", "Systems", "p", "Without outliers"], contests),
    ]
