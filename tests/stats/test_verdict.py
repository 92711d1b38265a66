import pytest
from scipy import stats

from toship.metrics.thresholds import known_thresholds
from toship.stats.verdict import Measurement, decide_overall, decide_pair, segments_needed


def reading(gain, p=0.001, least=0.5):
    return Measurement(gain, p, least, least and 2 * least)


@pytest.mark.parametrize(
    ("readings", "lacking", "want"),
    [
        ([reading(0.5)], False, "better"),
        ([reading(0.7 - 0.2)], False, "better"),
        ([reading(0.49)], False, "no_difference"),
        ([reading(3, p=0.05)], False, "no_difference"),
        ([reading(2), reading(-0.6)], False, "ambiguous"),
        ([reading(-0.6), reading(9, p=0.3)], False, "worse"),
        ([reading(-0.6)], True, "worse"),
        ([reading(2)], True, "inconclusive"),
        ([reading(-1, p=0.3)], False, "inconclusive"),
        ([reading(-0.9, p=0.3)], False, "no_difference"),
        ([reading(-1, p=0.3), reading(2)], False, "better"),
        ([reading(-5, p=None), reading(0)], False, "inconclusive"),
        ([reading(5, p=None)], False, "inconclusive"),
        ([reading(5, least=None)], False, "inconclusive"),
        ([reading(0, least=0)], False, "no_difference"),
        ([], False, "inconclusive"),
    ],
)
def test_a_pairs_decision(readings, lacking, want):
    assert decide_pair(readings, 0.05, lacks_evidence=lacking) == want


@pytest.mark.parametrize(
    ("pairs", "want"),
    [
        ("better worse inconclusive", "ambiguous"),
        ("ambiguous no_difference", "ambiguous"),
        ("worse inconclusive no_difference", "worse"),
        ("better inconclusive", "inconclusive"),
        ("no_difference better", "better"),
        ("", "inconclusive"),
    ],
)
def test_the_overall_decision(pairs, want):
    assert decide_overall(pairs.split()) == want


def test_the_segments_needed_give_a_power_of_80_percent():
    needed = segments_needed(100, 1, (-1 - 1.96, -1 + 1.96), 0.05)  # an error of 1 at 100 segments
    assert stats.norm.sf(1.96 - (needed / 100) ** 0.5) == pytest.approx(0.8, abs=0.002)


def test_thresholds_belong_to_a_model():
    assert known_thresholds("comet", "nrefs:1|model:Unbabel/wmt22-comet-da|rev:1") == (0.27, 0.53)
    assert known_thresholds("comet", "nrefs:1|model:wmt20-comet-da|rev:1") == (1, 2)
    assert known_thresholds("comet", "nrefs:1|model:other/wmt22-comet-da|rev:1") == (None, None)
