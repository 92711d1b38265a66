"""The damage that each metric notices, as a table."""

from toship.charts import numbers
from toship.exports.cells import notes_on, with_interval
from toship.exports.sheets import Cell, Sheet
from toship.results.damages import Damages


def damages_tables(damages: Damages) -> list[Sheet]:
    labels = {metric.name: metric.label for metric in damages.states}
    rows: list[list[Cell]] = [
        [
            labels[metric],
            name,
            own.segments,
            own.inapplicable,
            own.concordant,
            own.ties,
            *with_interval(own.tau, own.ci, numbers.signed),
        ]
        for metric, by_damage in damages.metrics.items()
        for name, own in by_damage.items()
    ]
    header = ["Metric", "Damage", "Segments", "Inapplicable", "Noticed", "Ties", "Tau", "Low", "High"]
    return [
        Sheet(
            f"Damage to {damages.good} on {damages.test_set}", header, rows, notes_on(damages.states, damages.warnings)
        )
    ]
