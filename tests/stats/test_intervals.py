"""Intervals from random subsets, held to an exhaustive count and to simulated data with a known truth."""

import itertools

import numpy as np
import pytest

from support.data import damaged, sentences
from toship.arrays import mean_score, mean_statistics
from toship.metrics import METRICS
from toship.metrics.base import Corpus, Setup
from toship.stats.significance import Procedure, compare_systems


def difference(gaps, documents=None, **procedure):
    statistics = {"a": mean_statistics(np.zeros(len(gaps))), "b": mean_statistics(np.asarray(gaps, dtype=float))}
    return compare_systems(statistics, mean_score, documents, Procedure(**procedure)).differences["a", "b"]


def test_the_interval_cuts_the_means_of_all_subsets():
    gaps = np.random.default_rng(0).normal(1, 2, 12)
    means = sorted(np.mean(subset) for size in range(1, 13) for subset in itertools.combinations(gaps, size))
    cut = round(0.025 * 2**12) - 1  # the empty subset counts at both ends
    assert difference(gaps).ci == pytest.approx((means[cut], means[-1 - cut]), abs=0.08)


def test_six_units_span_their_values_and_five_give_no_interval():
    assert difference([1, 2, 3, 4, 5, 9]).ci == (1, 9)
    assert difference([1, 2, 3, 4, 5]).ci is None


def simulated_gaps(generator, documents):
    """Documents of uneven length, each with a gap of its own around the true one of 1."""
    index = np.repeat(np.arange(documents), generator.integers(1, 12, documents))
    return 1 + generator.normal(0, 2, documents)[index] + generator.normal(0, 3, len(index)), index


def coverage(documents, test):
    generator = np.random.default_rng(documents)
    intervals = (difference(*simulated_gaps(generator, documents), test=test, seed=trial).ci for trial in range(500))
    return np.mean([low <= 1 <= high for low, high in intervals])


@pytest.mark.parametrize("documents", [6, 8, 20])
def test_intervals_cover_the_truth_as_often_as_they_say(documents):
    assert 0.93 <= coverage(documents, "randomization") <= 0.985


def test_bootstrap_intervals_of_few_documents_would_not():
    assert coverage(6, "bootstrap") < 0.9


def test_seven_documents_raise_no_more_false_alarms_than_alpha():
    generator = np.random.default_rng(1)
    trials = (simulated_gaps(generator, 7) for _ in range(600))
    assert np.mean([difference(gaps - 1, index, intervals=False).p_value < 0.05 for gaps, index in trials]) < 0.07


@pytest.mark.parametrize("name", ["bleu", "chrf", "ter"])
def test_an_interval_leaves_out_zero_exactly_where_the_difference_is_significant(name):
    metric, reference = METRICS[name], sentences(24)
    corpus, setup = Corpus(reference, [reference]), Setup("de", "en")
    outputs = {f"s{n:02}": damaged(reference, 0.2 + n / 100, n) for n in range(20)}
    statistics = {system: metric.statistics(output, corpus, setup) for system, output in outputs.items()}
    pairs = compare_systems(statistics, metric.score, np.arange(24) // 2).differences.values()
    assert sum(0.02 < pair.p_value < 0.1 for pair in pairs) > 10, "many pairs lie near the border"
    for pair in pairs:
        assert (pair.p_value < 0.05) == (pair.ci[0] > 0 or pair.ci[1] < 0)
        assert pair.ci[0] <= pair.delta <= pair.ci[1]
