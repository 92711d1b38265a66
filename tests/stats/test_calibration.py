"""Seeded simulations, in which the truth is known: do intervals, thresholds and plans keep what they promise?"""

import itertools

import numpy as np
import pytest
from scipy import stats

from toship.stats.accuracy import SystemPair, accuracy_table
from toship.stats.agreement_curve import fit_curve
from toship.stats.annotators import disagreeing
from toship.stats.backtest import best_alternative
from toship.stats.human import confounded_systems
from toship.stats.verdict import segments_needed


def one_test_set(generator, systems, noise):
    """Humans see each system's metric score plus noise."""
    metric = generator.normal(size=systems)
    human = metric + generator.normal(0, noise, systems)
    return [
        SystemPair("t", f"s{a}", f"s{b}", human[b] - human[a], None, {"m": metric[b] - metric[a]})
        for a, b in itertools.combinations(range(systems), 2)
    ]


def test_an_accuracy_from_five_systems_has_an_interval_that_covers_the_truth():
    generator, noise = np.random.default_rng(0), 0.3
    truth = 1 - np.arctan(noise) / np.pi  # the chance that two jointly normal differences have one sign
    tables = [accuracy_table(one_test_set(generator, 5, noise), ["m"]) for _ in range(200)]
    results = [table.columns["all"].metrics["m"] for table in tables]
    perfect = [each for each in results if each.accuracy == 1]
    wilson = stats.binomtest(10, 10).proportion_ci(method="wilson")
    assert len(perfect) > 50 and all(each.ci == pytest.approx(tuple(wilson)) for each in perfect)
    assert np.mean([each.ci[0] <= truth <= each.ci[1] for each in results]) >= 0.93


def test_a_threshold_from_one_test_set_is_not_too_low():
    generator, noise = np.random.default_rng(1), 0.5
    truth = stats.norm.ppf(0.8) * noise * np.sqrt(2)
    thresholds = [fit_curve(one_test_set(generator, 15, noise), "m").thresholds[1] for _ in range(60)]
    given = [each for each in thresholds if each.delta is not None]
    assert len(given) >= 30 and 0.9 < np.median([each.delta for each in given]) / truth < 1.25
    assert np.mean([each.ci[0] <= truth <= each.ci[1] for each in given]) >= 0.9


@pytest.mark.parametrize("true_loss", [1, 1.5])
def test_the_segments_needed_confirm_a_clear_loss_four_times_in_five(true_loss):
    generator, segments, spread, powers = np.random.default_rng(2), 200, 20, []
    for _ in range(1000):
        gaps = generator.normal(-true_loss, spread, segments)
        test = stats.ttest_1samp(gaps, 0)
        if gaps.mean() <= -1 and test.pvalue >= 0.05:  # only such a row is inconclusive
            needed = segments_needed(segments, 1, tuple(test.confidence_interval()), 0.05)
            powers.append(stats.norm.sf(1.96 - true_loss * np.sqrt(needed) / spread))
    assert len(powers) > 300 and np.mean(powers) >= 0.795


def rated_by(generator, kinds, items=40):
    """Every annotator rates every item."""
    quality = generator.normal(size=items)
    scores = np.concatenate([slope * quality + generator.normal(0, 0.7, items) for slope in kinds])
    return scores, np.tile(range(items), len(kinds)), np.repeat(range(len(kinds)), items)


def test_a_contrary_annotator_is_named_and_drags_nobody_along():
    generator = np.random.default_rng(3)
    assert [disagreeing(*rated_by(generator, [1, 1, -2])) for _ in range(50)].count({2}) >= 48
    assert sum(bool(disagreeing(*rated_by(generator, [0.5] * 5))) for _ in range(50)) <= 1
    assert disagreeing(*rated_by(generator, [1, -1])) == {0, 1}


@pytest.mark.parametrize(
    ("judgements", "confounded"),
    [
        ({"a": {"x": 9}, "b": {"y": 9}}, {"a", "b"}),
        ({"a": {"x": 5, "y": 5}, "b": {"y": 9}}, set()),
        ({"a": {"x": 6, "y": 5}, "b": {"y": 9}}, {"a"}),
        ({"a": {"x": 9}, "b": {}}, set()),
    ],
)
def test_raters_are_confounded_under_half_shared(judgements, confounded):
    assert confounded_systems(judgements) == confounded


def is_suggested(generator, noise_of_others):
    """Whether any of four metrics is suggested in place of one with a noise of 0.7, on one test set of 16 systems."""
    human = generator.normal(size=16)
    apart = [(a, b) for a, b in itertools.combinations(range(16), 2) if abs(human[a] - human[b]) > 0.3]
    pairs = [SystemPair("t", f"s{a}", f"s{b}", human[b] - human[a], 0.01, {}) for a, b in apart]

    def winners(noise):
        metric = human + generator.normal(0, noise, 16)
        gaps = np.array([metric[b] - metric[a] for a, b in apart])
        return np.sign(gaps) * (abs(gaps) > 0.3)

    return best_alternative(pairs, winners(0.7), {n: winners(noise_of_others) for n in range(4)}, 4) is not None


def test_a_policy_is_suggested_only_where_the_data_can_tell():
    generator = np.random.default_rng(4)
    assert np.mean([is_suggested(generator, 0.7) for _ in range(300)]) < 0.1
    assert np.mean([is_suggested(generator, 0.1) for _ in range(100)]) > 0.7
