"""A trained metric's report, on simulated scores."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import scipy

from toship.results.trained_metrics import Findings
from toship.services.team.trained_metrics.answers import answer_of, detail_of
from toship.training.report import run_slices, run_trial
from toship.training.segments import Segment, Translation
from toship.training.split import Split


def simulated(documents, seed=0, name="t", **noise):
    """Five segments in a document, with four translations each. A metric is the ratings plus its noise."""
    random = np.random.default_rng(seed)
    ratings = random.integers(6, size=(5 * documents, 4)).astype(float)
    segments = [
        Segment(
            name,
            row + 1,
            "de-en",
            None,
            row // 5,
            "x" * (1 + row % 7),
            ("r",),
            tuple(Translation("s", "t", each) for each in own),
        )
        for row, own in enumerate(ratings)
    ]
    scores = {
        metric: np.round(ratings.ravel() + size * random.normal(size=ratings.size)) for metric, size in noise.items()
    }
    return segments, ratings, scores


def test_the_figures_are_those_of_counting_and_of_scipy():
    segments, ratings, scores = simulated(10, ours=1, base=3, chrf=2)
    report = run_trial("ours", segments, scores).report
    for metric, own in scores.items():
        rows = zip(ratings, own.reshape(-1, 4), strict=True)
        signs = [(r[a] - r[b]) * (m[a] - m[b]) for r, m in rows for a, b in combinations(range(4), 2)]
        untied = [sign > 0 for sign in signs if sign]
        assert (report[metric].pair_accuracy, report[metric].pairs) == (pytest.approx(np.mean(untied)), len(untied))
        assert report[metric].kendall == pytest.approx(scipy.stats.kendalltau(ratings.ravel(), own).statistic)
    lengths = np.repeat([-len(each.source) for each in segments], 4)
    assert report["length"].kendall == pytest.approx(scipy.stats.kendalltau(ratings.ravel(), lengths).statistic)
    assert (report["length"].pair_accuracy, report["length"].pairs) == (None, 0)


@pytest.mark.parametrize(
    ("documents", "noise", "answer"),
    [
        (12, (0.5, 4, 4), "ours is better than its base, and better than chrF."),
        (12, (1, 6, 1), "ours is better than its base, but not clearly better than chrF."),
        (12, (1.5, 9, 0.1), "ours is better than its base, but worse than chrF."),
        (12, (2, 2, 2), "ours is no better than its base."),
        (12, (3, 0.5, 2), "ours is worse than its base."),
        (12, (1000, 2, 2), "ours shows no skill: it is not clearly better than a coin."),
        (5, (0.1, 9, 9), "There are too few documents to tell whether ours is better than its base."),
    ],
)
def test_the_answer(documents, noise, answer):
    segments, _, scores = simulated(documents, **dict(zip(("ours", "base", "chrf"), noise, strict=True)))
    assert answer_of("ours", Findings(**dict(run_trial("ours", segments, scores)), slices=[], recipes=[])) == answer


def test_a_wide_interval_is_not_taken_for_a_lack_of_skill():
    segments, ratings, scores = simulated(6, ours=0.1, base=2)
    scores["ours"][:20] = -ratings.ravel()[:20]  # wrong on one whole document, and right on the other five
    trial = run_trial("ours", segments, scores)
    assert (trial.report["ours"].pair_accuracy > 0.8, trial.conclusion) == (True, "too_few_documents")


def test_a_loss_on_another_test_set_is_named_beside_the_gain():
    own, _, gains = simulated(12, ours=0.5, base=4, chrf=4)
    other, _, losses = simulated(12, name="u", ours=3, base=0.5, chrf=2)
    other = [replace(each, language_pair="en-cs", document=each.document + 12) for each in other]
    scores = {metric: np.concatenate([gains[metric], losses[metric]]) for metric in gains}
    slices = run_slices("ours", Split(own, [], own, other), scores)
    assert [(each.test_set, each.trained_on, each.conclusion) for each in slices] == [
        ("t", True, "better"),
        ("u", False, "worse"),
    ]
    findings = Findings(**dict(run_trial("ours", own, gains)), slices=slices, recipes=[])
    assert detail_of("ours", findings).endswith("It is worse than its base on u.")


def test_the_intervals_cover_and_equal_metrics_are_seldom_told_apart():
    _, ratings, scores = simulated(3000, ours=2)
    truth = scipy.stats.kendalltau(ratings.ravel(), scores["ours"]).statistic
    trials = [run_trial("ours", *simulated(7, seed, ours=2, base=2)[::2]) for seed in range(1, 61)]
    assert sum(each.conclusion in ("better", "worse") for each in trials) <= 6
    assert sum(each.report["ours"].kendall_ci[0] <= truth <= each.report["ours"].kendall_ci[1] for each in trials) >= 54
