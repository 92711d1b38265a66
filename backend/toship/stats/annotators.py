"""Whether human scores deserve trust: agreement, quality control, and their tie to the text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy

from toship.arrays import Floats, Ints, Mask

FEWEST_CONTROLS = 5  # with fewer, not even a perfect record is significant
FEWEST_SHARED_ITEMS = 10
_FEWEST_TO_CORRELATE = 50
WEAK_AGREEMENT = 0.2
FEWEST_FOR_A_SPREAD = 20  # judgements
_NARROW_SPREAD = 0.1  # of the median annotator's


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


def highest_plausible(correlation: float, items: int) -> float:
    """The upper end of a correlation's 95% interval, by Fisher's transformation."""
    return float(np.tanh(np.arctanh(np.clip(correlation, -0.999, 0.999)) + 1.96 / np.sqrt(items - 3)))


def disagreeing(scores: Floats, items: Ints, people: Ints) -> set[int]:
    """The annotators whose correlation with the others is clearly weak or negative.

    One contrary annotator makes everyone who shares items with them look bad. So the clearly negative ones are set
    aside first, the worst at a time, and the rest are judged among themselves.
    """

    def upper_ends(kept: Mask) -> dict[int, float]:
        own, others, who = scores[kept], others_means(scores[kept], items[kept]), people[kept]
        shared = np.flatnonzero(~np.isnan(others))
        shared = shared[np.argsort(who[shared], kind="stable")]
        ends = {}
        for rows in np.split(shared, np.flatnonzero(np.diff(who[shared])) + 1):
            if (correlation := pearson(own[rows], others[rows], FEWEST_SHARED_ITEMS)) is not None:
                ends[int(who[rows[0]])] = highest_plausible(correlation, len(rows))
        return ends

    contrary: set[int] = set()
    ends = upper_ends(np.ones(len(scores), dtype=bool))
    # Of the last two who contradict each other, nothing shows which is right.
    while len(ends) > 2 and ends[worst := min(ends, key=ends.__getitem__)] < 0:
        contrary.add(worst)
        ends = upper_ends(~np.isin(people, list(contrary)))
    return contrary | {person for person, end in ends.items() if end < WEAK_AGREEMENT}


def narrowest_usual_spread(spreads: Sequence[float]) -> float:
    """An annotator whose scores vary no more than this gives nearly the same score to everything."""
    return _NARROW_SPREAD * float(np.median(spreads)) if spreads else 0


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
