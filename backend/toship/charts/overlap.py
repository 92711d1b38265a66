"""Figures for: do the test sets look like the traffic?"""

from toship.charts import numbers, style
from toship.charts.style import Figure
from toship.results.overlap import Overlap


def overlap_table(table: Overlap) -> Figure:
    """A text against itself, or against a part of itself, says nothing and stays empty."""
    texts = table.texts

    def shown(row: int, column: int) -> float | None:
        a, b = texts[row], texts[column]
        is_within = (a.name, a.is_traffic) == (b.name, b.is_traffic) and None in (a.domain, b.domain)
        return None if row == column or is_within else table.overlap[row][column]

    shares = [[shown(row, column) for column in range(len(texts))] for row in range(len(texts))]
    labels = [text.label for text in texts]
    words = [["" if share is None else numbers.percent(share) for share in row] for row in shares]
    most = max((share for row in shares for share in row if share), default=1)
    figure = style.heatmap(labels, labels, shares, words, colours=(style.SURFACE, style.BETTER_SOFT), zmin=0, zmax=most)
    figure["layout"]["yaxis"] = style.name_axis(labels, most=40)
    return figure
