"""Accuracy by scenario as a table."""

from toship.exports.accuracy import ACCURACY_HEADER, accuracy_rows
from toship.exports.pools import pool_notes
from toship.exports.sheets import Sheet
from toship.results.scenarios import Scenarios


def scenarios_tables(table: Scenarios) -> list[Sheet]:
    rows = [[each.label, *row] for each in table.scenarios for row in accuracy_rows(each.columns, table.labels)]
    return [Sheet("Accuracy by scenario", ["Scenario", *ACCURACY_HEADER], rows, pool_notes(table))]
