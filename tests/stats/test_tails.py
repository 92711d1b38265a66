import itertools

import numpy as np
import pytest

from support.data import damaged, sentences
from toship.arrays import mean_score, mean_statistics
from toship.metrics import METRICS
from toship.metrics.base import Corpus, Setup
from toship.results.standings import describe
from toship.stats import tails
from toship.stats.significance import Procedure, compare_systems


def counted_out(gaps):
    """The exact two-sided p-value for whole numbers, from the distribution of their signed sum."""
    chances = np.ones(1)
    for size in np.abs(gaps):
        chances = (np.pad(chances, (2 * size, 0)) + np.pad(chances, (0, 2 * size))) / 2
    return chances[np.abs(np.arange(len(chances)) - len(chances) // 2) >= abs(gaps.sum())].sum()


def estimated(first, second, score):
    bar = abs(score(second.sum(axis=0)) - score(first.sum(axis=0))) - 1e-9
    return tails.small_p_value(first, second, score, bar, 12345)


@pytest.mark.parametrize(("units", "shift"), [(12, 14), (30, 7), (200, 4), (200, 5), (1000, 1.2), (1000, -1.8)])
@pytest.mark.parametrize("has_outlier", [False, True])
def test_small_p_values_of_a_mean_are_the_exact_ones(units, shift, has_outlier):
    gaps = np.random.default_rng(units).normal(shift, 10, units).round().astype(int)
    gaps[0] += 150 * has_outlier * np.sign(shift).astype(int)
    first, second = mean_statistics(np.full(units, 50.0)), mean_statistics(50.0 + gaps)
    exact = counted_out(gaps)
    assert tails.SMALLEST < exact < 0.02
    assert estimated(first, second, mean_score) == pytest.approx(exact, rel=0.2)
    assert estimated(second, first, mean_score) == estimated(first, second, mean_score)


@pytest.mark.parametrize("name", ["bleu", "chrf"])
def test_a_corpus_score_with_a_brevity_penalty_on_one_side(name):
    reference, metric = sentences(16), METRICS[name]
    short = [line.rsplit(" ", 2)[0] for line in damaged(reference, 0.25, 1)]
    long = [f"{line} today" for line in damaged(reference, 0.15, 2)]
    a, b = (metric.statistics(each, Corpus(reference, [reference]), Setup("de", "en")) for each in (short, long))
    moved = np.array(list(itertools.product([0, 1], repeat=16))) @ (b - a)
    deltas = np.abs(metric.score(b.sum(axis=0) - moved) - metric.score(a.sum(axis=0) + moved))
    exact = np.mean(deltas >= deltas[0] - 1e-9)
    assert exact < 0.02 and estimated(a, b, metric.score) == pytest.approx(exact, rel=0.2)


def test_holm_on_many_systems_takes_no_more_resamples_and_still_finds_differences():
    generator = np.random.default_rng(0)
    scores = {f"s{n:02}": generator.normal(50, 10, 40).round() for n in range(32)}
    scores |= {"far": generator.normal(150, 10, 40).round()}
    procedure = Procedure(correction="holm")
    compared = compare_systems(
        {name: mean_statistics(own) for name, own in scores.items()}, mean_score, None, procedure
    )
    ranking = describe(compared, True, procedure)
    assert (ranking.method.resamples, ranking.method.tail_resamples) == (10_000, 2_000)
    assert {pair.better for pair in ranking.pairs if pair.significant} == {"far"} and ranking.systems[0].rank == (1, 1)
    assert compared.differences["far", "s00"].p_value == pytest.approx(528 * 2 / 2**40, rel=0.2)
