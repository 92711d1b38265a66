"""Whether human scores deserve trust: agreement, quality control, and their tie to the text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy

from toship.arrays import Floats, Ints

FEWEST_CONTROLS = 5  # with fewer, not even a perfect record is significant
FEWEST_SHARED_ITEMS = 10
_FEWEST_TO_CORRELATE = 50


def krippendorff_alpha(scores: Floats, items: Ints) -> float | None:
    """For interval data (Krippendorff 2011), from one score per annotator and item. 1 is agreement, 0 is chance."""
    shared = np.bincount(items)[items] > 1
    scores, (_, items, counts) = scores[shared], np.unique(items[shared], return_inverse=True, return_counts=True)
    if len(counts) < 2 or np.ptp(scores) == 0:
        return None
    squares = np.bincount(items, (scores - (np.bincount(items, scores) / counts)[items]) ** 2)
    return float(1 - (squares * counts / (counts - 1)).sum() / len(scores) / scores.var(ddof=1))


def others_means(scores: Floats, items: Ints) -> Floats:
    """Beside each score, the mean of its item's other scores. NaN where it has none."""
    others = np.bincount(items)[items] - 1
    return np.where(others > 0, (np.bincount(items, scores)[items] - scores) / np.maximum(others, 1), np.nan)


def pearson(first: Floats, second: Floats, fewest: int) -> float | None:
    is_shared = ~np.isnan(first + second)
    if is_shared.sum() < fewest or not (np.ptp(first[is_shared]) and np.ptp(second[is_shared])):
        return None
    return float(np.corrcoef(first[is_shared], second[is_shared])[0, 1])


def control_p_value(damaged: Floats, originals: Floats, ordinary: Floats) -> float | None:
    """Does an annotator score damaged translations lower (Graham et al. 2013)? One-sided.

    `originals` holds their score of each one's intact version, or NaN. With too few of those, all `ordinary` scores
    stand in.
    """
    gaps = (originals - damaged)[~np.isnan(originals)]
    if len(gaps) >= FEWEST_CONTROLS:
        # SciPy's default would enumerate every permutation for a few tied scores, for each of many annotators.
        options: dict[str, Any] = {"alternative": "greater", "method": "asymptotic"}
        return float(scipy.stats.wilcoxon(gaps, **options).pvalue) if gaps.any() else 1.0
    if min(len(damaged), len(ordinary)) < FEWEST_CONTROLS:
        return None
    return float(scipy.stats.mannwhitneyu(ordinary, damaged, alternative="greater").pvalue)


def correlation_by_line(human: Sequence[Floats], metric: Sequence[Floats], offset: int = 0) -> float | None:
    """Of each system's human scores with its metric scores `offset` lines further down, apart from its level."""
    sides = []
    lines = np.zeros(len(human[0]), dtype=bool)
    for rated, scored in zip(human, metric, strict=True):
        is_shared = ~np.isnan(rated + (moved := np.roll(scored, -offset)))
        if is_shared.any():
            lines |= is_shared
            sides.append(np.array([side[is_shared] - side[is_shared].mean() for side in (rated, moved)]))
    if lines.sum() < _FEWEST_TO_CORRELATE:
        return None
    pooled = np.concatenate(sides, axis=1)
    return pearson(pooled[0], pooled[1], _FEWEST_TO_CORRELATE)
