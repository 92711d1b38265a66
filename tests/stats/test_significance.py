import itertools

import numpy as np
import pytest
from scipy import stats

from support.data import damaged, sentences
from toship.arrays import mean_score, mean_statistics
from toship.metrics import METRICS
from toship.metrics.base import Corpus, Setup
from toship.stats.pair_table import PairTable
from toship.stats.ranking import ordered_pairs, rank
from toship.stats.significance import Comparisons, Difference, Estimate, Procedure, compare_systems, holm


def compare(documents=None, procedure=None, **scores):
    statistics = {name: mean_statistics(np.array(values, dtype=float)) for name, values in scores.items()}
    return compare_systems(statistics, mean_score, documents, procedure or Procedure())


def noisy(seed, size=60, shift=0.0):
    return np.random.default_rng(seed).normal(50 + shift, 5, size)


def test_randomization_matches_all_swaps_counted_out():
    reference = sentences(10)
    chrf = METRICS["chrf"]
    a, b = (
        chrf.statistics(damaged(reference, rate, seed), Corpus(reference, [reference]), Setup("de", "en"))
        for rate, seed in ((0.35, 1), (0.2, 2))
    )

    def delta(swapped):
        swapped = np.array(swapped)[:, None]
        return chrf.score(np.where(swapped, a, b).sum(0)) - chrf.score(np.where(swapped, b, a).sum(0))

    observed = delta([False] * 10)
    exact = np.mean([abs(delta(s)) >= abs(observed) - 1e-9 for s in itertools.product([False, True], repeat=10)])
    found = compare_systems({"a": a, "b": b}, chrf.score).differences["a", "b"]
    assert 0.01 < exact < 0.9
    assert found.delta == pytest.approx(observed)
    assert found.p_value == pytest.approx(exact, abs=4 * np.sqrt(exact * (1 - exact) / 10_000))


def test_a_tie_that_rounding_breaks_still_counts():
    # Of the 8 swaps, all or none reach the observed difference, whatever order the tenths are added in.
    found = compare(a=[0.1, 0.2, 0.3], b=[0.8, 0.9, 1.0]).differences["a", "b"]
    assert found.p_value == pytest.approx(2 / 8, abs=0.02)


def test_bootstrap_interval_and_p_value_agree_with_scipy():
    a, b = noisy(1, 200), noisy(2, 200, shift=0.9)
    found = compare(procedure=Procedure("bootstrap"), a=a, b=b)
    oracle = stats.bootstrap([b - a], np.mean, method="percentile", n_resamples=20_000, rng=0)
    difference = found.differences["a", "b"]
    assert difference.ci == pytest.approx(tuple(oracle.confidence_interval), abs=0.3 * oracle.standard_error)
    assert difference.p_value == pytest.approx(stats.ttest_rel(a, b).pvalue, abs=0.035)
    assert found.estimates["a"].ci == pytest.approx(stats.norm.interval(0.95, a.mean(), stats.sem(a)), abs=0.12)


def test_t_test_is_scipys_and_goes_by_segment():
    a, b = noisy(1), noisy(2, shift=1)
    found = compare(np.arange(60) // 3, Procedure("t-test"), a=a, b=b).differences["a", "b"]
    assert (found.p_value, found.unit) == (pytest.approx(stats.ttest_rel(a, b).pvalue), "segment")


@pytest.mark.parametrize("test", ["randomization", "bootstrap", "t-test"])
def test_a_copy_gets_p_of_one(test):
    found = compare(procedure=Procedure(test), a=noisy(1), b=noisy(1)).differences["a", "b"]
    assert (found.delta, found.p_value, found.ci) == (0, 1, (0, 0))


@pytest.mark.parametrize(
    ("documents", "asked", "unit"),
    [(6, None, "document"), (5, None, "segment"), (5, "document", "document"), (20, "segment", "segment")],
)
def test_documents_are_the_unit_from_six_on(documents, asked, unit):
    found = compare(np.arange(60) % documents, Procedure(unit=asked), a=noisy(1), b=noisy(2)).differences["a", "b"]
    assert (found.unit, found.units) == (unit, documents if unit == "document" else 60)


def test_a_pair_does_not_depend_on_other_systems_or_their_order():
    alone = compare(a=noisy(1), b=noisy(2)).differences["a", "b"]
    assert compare(z=noisy(3), b=noisy(2), a=noisy(1)).differences["a", "b"] == alone


def test_pairs_use_the_segments_that_both_have():
    found = compare(a=[1, 2, 90, np.nan], b=[2, 4, np.nan, np.nan], c=[np.nan, np.nan, np.nan, 7])
    assert (found.estimates["a"].value, found.differences["a", "b"].delta) == (31, 1.5)
    assert found.differences["a", "c"].p_value is None
    assert "no segment in common" in found.differences["a", "c"].reason


def test_one_segment_gives_no_test():
    found = compare(procedure=Procedure("bootstrap"), a=[1], b=[2]).differences["a", "b"]
    assert (found.delta, found.p_value, found.ci) == (1, None, None)


def test_holm_worked_example():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_holm_takes_enough_resamples_for_anything_to_be_significant():
    systems = {f"s{n:02}": noisy(n, 40, shift=30 * n) for n in range(12)}
    found = compare(procedure=Procedure("bootstrap", correction="holm"), **systems)
    assert [each.p_value for each in found.differences.values()] == pytest.approx([66 / (13_200 + 1)] * 66)


def false_alarms(test, unit, trials):
    """Two equally good systems whose strengths vary by document, as real ones' do."""
    generator = np.random.default_rng(7)
    documents = np.repeat(np.arange(40), 6)
    alarms = 0
    for trial in range(trials):
        a, b = (generator.normal(0, 1, 40)[documents] + generator.normal(0, 1, 240) for _ in range(2))
        procedure = Procedure(test, unit, intervals=False, seed=trial)
        alarms += compare(documents, procedure, a=a, b=b).differences["a", "b"].p_value < 0.05
    return alarms / trials


def test_false_alarms_stay_near_alpha():
    # Three standard errors of 5% in 1,000 trials are 2.1 points.
    assert false_alarms("randomization", None, 1000) == pytest.approx(0.05, abs=0.021)
    assert false_alarms("bootstrap", None, 1000) == pytest.approx(0.05, abs=0.021)


def test_ignoring_documents_would_raise_false_alarms():
    assert false_alarms("randomization", "segment", 150) > 0.15


def ranked(values, significant, higher_is_better=True):
    differences = {
        (a, b): Difference(values[b] - values[a], p_value=0.01 if a + b in significant else 0.3)
        for a, b in itertools.combinations(sorted(values), 2)
    }
    return rank(Comparisons({name: Estimate(value) for name, value in values.items()}, differences), higher_is_better)


def test_rank_ranges_and_clusters():
    found = ranked({"a": 9, "b": 7, "c": 6, "d": 5}, {"ab", "ac", "ad", "bd"})
    want = [("a", (1, 1), 1), ("b", (2, 3), 2), ("c", (2, 4), 2), ("d", (3, 4), 2)]
    assert [(each.name, each.rank, each.cluster) for each in found] == want


def test_lower_is_better_turns_the_ranking_round():
    found = ranked({"a": 9, "b": 7}, {"ab"}, higher_is_better=False)
    assert [(each.name, each.cluster) for each in found] == [("b", 1), ("a", 2)]
    table = PairTable.of(Comparisons({"a": Estimate(3), "b": Estimate(1)}, {("a", "b"): Difference(-2)}))
    assert [(pair.better, pair.difference.delta) for pair in ordered_pairs(table, ["b", "a"], False)] == [("b", -2)]
