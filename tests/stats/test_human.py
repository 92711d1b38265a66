import numpy as np
import pytest
from scipy import stats

from toship.stats.human import compare_rated, segment_means, signed_rank, standardise


def ratings(seed, rated, shift=0, size=80):
    scores = np.full(size, np.nan)
    scores[rated] = np.random.default_rng(seed).integers(40, 90, size)[rated] + shift
    return scores


def test_z_uses_each_annotators_sample_deviation():
    found = standardise(np.array([10, 0.1, 20, 0.1, 60, 0.1, 5]), np.array([0, 1, 0, 1, 0, 1, 2]))
    assert found.z[[0, 2, 4]] == pytest.approx(stats.zscore([10, 20, 60], ddof=1))
    assert list(found.z[[1, 3, 5, 6]]) == [0, 0, 0, 0]
    assert list(found.flat) == [1, 2]


def test_a_segment_rated_twice_counts_once():
    means = segment_means(np.array([100.0, 80, 30]), np.array([0, 0, 2]), 3)
    assert compare_rated({"a": means}, "signed-rank").estimates["a"].value == 60


def test_signed_rank_takes_its_difference_from_shared_segments():
    a, b = ratings(1, slice(0, 60)), ratings(2, slice(30, 80), shift=4)
    found = compare_rated({"a": a, "b": b}, "signed-rank").differences["a", "b"]
    assert found.p_value == pytest.approx(stats.wilcoxon(a[30:60], b[30:60]).pvalue)
    assert (found.delta, found.units) == (pytest.approx(b[30:60].mean() - a[30:60].mean()), 30)


@pytest.mark.parametrize("test", ["signed-rank", "randomization"])
def test_under_thirty_shared_segments_the_test_is_unpaired(test):
    a, b = ratings(1, slice(0, 60)), ratings(2, slice(31, 80), shift=4)
    found = compare_rated({"a": a, "b": b}, test).differences["a", "b"]
    assert (found.test, found.p_value) == ("two-sided rank-sum", stats.mannwhitneyu(a[:60], b[31:]).pvalue)
    assert found.delta == pytest.approx(b[31:].mean() - a[:60].mean())


def test_rank_sum_is_one_sided_towards_the_better_system():
    a, b = ratings(1, slice(None), shift=6), ratings(2, slice(None))
    found = compare_rated({"a": a, "b": b}, "rank-sum").differences["a", "b"]
    assert found.p_value == stats.mannwhitneyu(a, b, alternative="greater").pvalue


@pytest.mark.parametrize("test", ["randomization", "signed-rank", "rank-sum"])
@pytest.mark.parametrize("scores", [ratings(1, slice(None)), np.full(5, 50.0)])
def test_equal_ratings_get_p_of_one(test, scores):
    assert compare_rated({"a": scores, "b": scores}, test).differences["a", "b"].p_value == 1


@pytest.mark.parametrize("size", [30, 50, 51, 400])
@pytest.mark.parametrize("places", [-1, 0, 6])
def test_the_signed_rank_test_is_scipys_with_ties_and_zeros(size, places):
    gaps = np.random.default_rng(size).normal(2, 12, size).round(places)
    assert signed_rank(gaps) == pytest.approx(stats.wilcoxon(gaps).pvalue, rel=1e-9)
