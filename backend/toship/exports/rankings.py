"""Cells that the tables of ranked and tested systems share."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from toship.charts import numbers
from toship.exports.cells import with_interval
from toship.exports.sheets import Cell, Sheet, ShownNumber
from toship.results.rankings import Duel, Score, Tested

TESTED_HEADER = ["Δ", "Low", "High", "p", "Test", "Unit"]
RANKED_HEADER = ["Score", "Low", "High", "Rank", "Cluster"]


def score_format(values: Iterable[float | None]) -> Callable[[float], str]:
    return partial(numbers.fixed, places=numbers.decimals(values))


def tested_cells(tested: Tested) -> list[Cell]:
    p_value = ShownNumber.of(tested.p_value, numbers.p_value)
    return [*with_interval(tested.delta, tested.ci, numbers.signed), p_value, tested.test, tested.unit]


def ranked_cells(scores: Sequence[Score | None]) -> list[list[Cell]]:
    show = score_format(score.value for score in scores if score)
    return [
        [*with_interval(score.value, score.ci, show), score.rank and numbers.rank_range(score.rank), score.cluster]
        if score
        else [None] * len(RANKED_HEADER)
        for score in scores
    ]


def duel_table(pairs: Iterable[tuple[str, Duel]]) -> Sheet:
    rows: list[list[Cell]] = [[label, pair.better, pair.worse, *tested_cells(pair)] for label, pair in pairs]
    return Sheet("Head to head", ["Measure", "Better", "Worse", *TESTED_HEADER], rows)
