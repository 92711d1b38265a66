"""A backtest as a table."""

from toship.exports.cells import notes_on
from toship.exports.sheets import Cell, Sheet
from toship.results.backtest import Backtest


def backtest_tables(backtest: Backtest) -> list[Sheet]:
    labels = {each.name: each.label for each in backtest.states}
    records = [("The policy", backtest.policy), *((labels[name], each) for name, each in backtest.metrics.items())]
    rows: list[list[Cell]] = [[name, *dict(record).values()] for name, record in records]
    header = ["Signals", "Pairs", "Decided", "Separated by raters", "Contradicted", "Missed"]
    return [Sheet("Verdicts against the raters", header, rows, notes_on(backtest.states, backtest.warnings))]
