"""The baselines' scores as a table."""

from toship.exports.sheets import Cell, Sheet, ShownNumber
from toship.results.baselines import BaselineList


def baseline_tables(history: BaselineList) -> list[Sheet]:
    rows: list[list[Cell]] = [
        [
            each.created_at.isoformat(),
            each.system,
            score.test_set,
            score.label,
            ShownNumber.of(score.value),
            score.signature,
        ]
        for each in history.baselines
        for score in each.scores
    ]
    return [Sheet("Baselines", ["Since", "System", "Test set", "Metric", "Score", "Signature"], rows)]
