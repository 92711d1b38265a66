"""Human scores: standardising by annotator, means by segment, and WMT's and Kocmi's tests."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import scipy

from toship.arrays import Floats, Ints, Progress, mean_score, mean_statistics, no_progress, ratio
from toship.stats.significance import Comparisons, Difference, Procedure, compare_systems

HumanTest = Literal["randomization", "signed-rank", "rank-sum"]

FEWEST_SHARED = 30  # segments rated for both systems, for a paired comparison
_MOST_TESTED_EXACTLY = 50  # by SciPy's signed-rank test


@dataclass(frozen=True)
class Standardised:
    z: Floats
    flat: Ints  # annotators with no spread, whose z is 0


def standardise(scores: Floats, annotators: Ints) -> Standardised:
    """Each score in units of its annotator's sample standard deviation, from that annotator's mean."""
    distinct, first, index, counts = np.unique(annotators, return_index=True, return_inverse=True, return_counts=True)
    # Measured from one of the annotator's own scores, equal scores give exactly 0 and not rounding error.
    shifted = scores - scores[first][index]
    centred = shifted - (np.bincount(index, shifted) / counts)[index]
    spread = np.sqrt(np.bincount(index, centred**2) / np.maximum(counts - 1, 1))
    return Standardised(ratio(centred, spread[index]), distinct[spread == 0])


def confounded_systems(judgements: Mapping[str, Mapping[str, float]]) -> set[str]:
    """The systems of which under half the judgements come from raters who also rated another system.

    Such a system's score cannot be told from its raters' severity. `judgements` counts them by system and named rater.
    """
    named = {system: by_rater for system, by_rater in judgements.items() if by_rater}
    systems_rated = Counter(rater for by_rater in named.values() for rater in by_rater)

    def is_confounded(by_rater: Mapping[str, float]) -> bool:
        return sum(count for rater, count in by_rater.items() if systems_rated[rater] > 1) < sum(by_rater.values()) / 2

    return {system for system, by_rater in named.items() if len(named) > 1 and is_confounded(by_rater)}


def segment_means(scores: Floats, segments: Ints, size: int) -> Floats:
    """One system's mean on each segment, NaN where it was not rated."""
    counts = np.bincount(segments, minlength=size)
    return np.where(counts > 0, np.bincount(segments, scores, size) / np.maximum(counts, 1), np.nan)


def compare_rated(
    means: Mapping[str, Floats],
    test: HumanTest,
    documents: Ints | None = None,
    *,
    intervals: bool = True,
    progress: Progress = no_progress,
) -> Comparisons:
    """`means` holds each system's `segment_means`."""
    procedure = Procedure("randomization" if test == "randomization" else None, intervals=intervals)
    statistics = {name: mean_statistics(scores) for name, scores in means.items()}
    paired = compare_systems(statistics, mean_score, documents, procedure, progress)
    rated = {name: ~np.isnan(scores) for name, scores in means.items()}

    def difference(a: str, b: str) -> Difference:
        shared = rated[a] & rated[b]
        enough = shared.sum() >= FEWEST_SHARED
        tested = paired.differences[a, b]
        same_segments = np.array_equal(rated[a], rated[b])
        if test == "randomization" and (enough or same_segments):
            return tested
        if test == "signed-rank" and enough:
            gaps = means[b][shared] - means[a][shared]
            return replace(tested, p_value=signed_rank(gaps), test=test, unit="segment", units=len(gaps))
        if not same_segments:
            tested = Difference(paired.estimates[b].value - paired.estimates[a].value)
        first, second = means[a][rated[a]], means[b][rated[b]]
        p_value = _rank_sum(first, second, tested.delta if test == "rank-sum" else 0)
        name = "rank-sum" if test == "rank-sum" else "two-sided rank-sum"
        units = int((rated[a] | rated[b]).sum())
        return replace(tested, p_value=p_value, test=name, unit="segment", units=units, reason=None)

    return Comparisons(paired.estimates, {pair: difference(*pair) for pair in paired.differences})


def mean_difference(first: Floats, second: Floats) -> float:
    """The second system's mean minus the first's, over the segments rated for both where those are enough."""
    gaps = (second - first)[~np.isnan(first + second)]
    return float(gaps.mean() if len(gaps) >= FEWEST_SHARED else np.nanmean(second) - np.nanmean(first))


def signed_rank(gaps: Floats) -> float:
    """Wilcoxon's two-sided p-value, as SciPy's defaults give it.

    Its normal approximation is written out here, since SciPy takes ten times as long to check its arguments.
    """
    differing = gaps[gaps != 0]
    if not len(differing):
        return 1.0
    if len(gaps) <= _MOST_TESTED_EXACTLY:
        return float(scipy.stats.wilcoxon(gaps).pvalue)
    _, size_of, ties = np.unique(np.abs(differing), return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[size_of]
    return math.erfc(abs(ranks @ np.sign(differing)) / math.sqrt(2 * (ranks @ ranks)))


def _rank_sum(first: Floats, second: Floats, lead: float) -> float:
    """Mann-Whitney: one-sided towards the second system if `lead` is positive, the first if negative."""
    if np.ptp(np.concatenate([first, second])) == 0:
        return 1.0
    if lead == 0:
        return float(scipy.stats.mannwhitneyu(first, second).pvalue)
    better, worse = (second, first) if lead > 0 else (first, second)
    return float(scipy.stats.mannwhitneyu(better, worse, alternative="greater").pvalue)
