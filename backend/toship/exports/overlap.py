"""Vocabulary overlap as a table."""

from toship.charts import numbers
from toship.exports.cells import notes_on
from toship.exports.sheets import Cell, Sheet, ShownNumber
from toship.results.overlap import Overlap


def overlap_tables(table: Overlap) -> list[Sheet]:
    rows: list[list[Cell]] = [
        [text.label, text.words, *(ShownNumber.of(share, numbers.percent) for share in shares)]
        for text, shares in zip(table.texts, table.overlap, strict=True)
    ]
    return [
        Sheet(
            "Vocabulary overlap",
            ["Text", "Words", *(text.label for text in table.texts)],
            rows,
            notes_on([], table.warnings),
        )
    ]
