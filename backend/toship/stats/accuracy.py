"""Pairwise accuracy (Kocmi et al. 2021): how often a metric orders two systems as the humans do."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import scipy

from toship.arrays import Floats
from toship.stats import resampling
from toship.stats.resampling import BOOTSTRAP_RESAMPLES, SEED, Interval

Resample = Literal["test-sets", "systems", "pairs"]

# Bounds on the human p-value: low <= p < high.
COLUMNS: dict[str, tuple[float, float] | None] = {
    "all": None,
    "p05": (0, 0.05),
    "p01": (0, 0.01),
    "p001": (0, 0.001),
    "within": (0.001, 0.05),
}
FEWEST_TEST_SETS = 20  # to resample them rather than systems
TOP_CLUSTER_SHARE = 0.05


@dataclass(frozen=True)
class SystemPair:
    """Differences are the second system's score minus the first's, signed so that positive is better."""

    test_set: str
    first: str
    second: str
    human: float
    p_value: float | None
    metrics: Mapping[str, float]
    metric_p_values: Mapping[str, float] = field(default_factory=dict)  # of the metrics that were tested
    incremental: bool = False


@dataclass(frozen=True)
class EstimatedAccuracy:
    accuracy: float
    ci: Interval | None  # None for a single pair
    top_cluster: bool


@dataclass(frozen=True)
class Column:
    pairs: int
    metrics: dict[str, EstimatedAccuracy]  # empty if there are no pairs


@dataclass(frozen=True)
class AccuracyColumns:
    resample: Resample
    columns: dict[str, Column]


def in_column(p_value: float | None, column: str) -> bool:
    bounds = COLUMNS[column]
    return bounds is None or (p_value is not None and bounds[0] <= p_value < bounds[1])


def agrees(human: float, metric: float) -> bool:
    return bool(np.sign(human) == np.sign(metric))


def accuracy_table(
    pairs: Sequence[SystemPair], metrics: Sequence[str], resample: Resample | None = None, seed: int = SEED
) -> AccuracyColumns:
    """Every pair must have every metric, so that all are judged on the same pairs."""
    pairs, resample = in_order(pairs), resample or default_resample(pairs)
    if not pairs or not metrics:
        return AccuracyColumns(resample, {name: Column(0, {}) for name in COLUMNS})
    right = np.array([[agrees(pair.human, pair.metrics[metric]) for metric in metrics] for pair in pairs], dtype=float)
    member = np.array([[in_column(pair.p_value, column) for column in COLUMNS] for pair in pairs], dtype=float)
    # Per pair and column: whether each metric is right, then 1 for the pair itself.
    tally = member[:, :, None] * np.column_stack([right, np.ones(len(pairs))])[:, None, :]
    resampled = resampled_sums(pairs, tally, resample, seed)
    columns = {name: _column(tally[:, n].sum(axis=0), resampled[:, n], metrics) for n, name in enumerate(COLUMNS)}
    return AccuracyColumns(resample, columns)


def in_order(pairs: Sequence[SystemPair]) -> list[SystemPair]:
    """So that resampling does not depend on the order of uploads."""
    return sorted(pairs, key=lambda pair: (pair.test_set, pair.first, pair.second))


def default_resample(pairs: Sequence[SystemPair]) -> Resample:
    return "test-sets" if len({pair.test_set for pair in pairs}) >= FEWEST_TEST_SETS else "systems"


def resampled_sums(pairs: Sequence[SystemPair], tally: Floats, resample: Resample, seed: int) -> Floats:
    """`tally` has counts for each pair along its first axis; the result has their sums for each resample."""
    sums = sum(_resampled_tallies(pairs, tally.reshape(len(pairs), -1), resample, seed), np.zeros(1))
    return sums.reshape(-1, *tally.shape[1:])


def _resampled_tallies(pairs: Sequence[SystemPair], tally: Floats, resample: Resample, seed: int) -> Iterator[Floats]:
    """Parts that add up to one row of tallies per resample."""
    random = np.random.default_rng(seed)

    def draw(units: int) -> Iterator[Floats]:
        return resampling.draws(units, BOOTSTRAP_RESAMPLES, random)

    rows: dict[str, list[int]] = defaultdict(list)
    for row, pair in enumerate(pairs):
        rows[pair.test_set].append(row)
    if resample != "systems":
        sums = tally if resample == "pairs" else np.array([tally[members].sum(axis=0) for members in rows.values()])
        yield np.concatenate([weights @ sums for weights in draw(len(sums))])
        return
    for members in rows.values():
        systems, ends = np.unique([(pairs[row].first, pairs[row].second) for row in members], return_inverse=True)
        first, second = ends.reshape(-1, 2).T
        # A pair occurs once for each way to pick its two systems from the sample; no system is paired with itself.
        yield np.concatenate([(drawn[:, first] * drawn[:, second]) @ tally[members] for drawn in draw(len(systems))])


def _column(tally: Floats, resampled: Floats, metrics: Sequence[str]) -> Column:
    right, pairs = tally[:-1], int(tally[-1])
    if not pairs:
        return Column(0, {})
    resampled = resampled[resampled[:, -1] > 0]
    shares = resampled[:, :-1] / resampled[:, -1:]
    # Where several metrics tie for best, matching any one of them is enough.
    bar = shares[:, right == right.max()].min(axis=1)
    return Column(
        pairs,
        {
            metric: EstimatedAccuracy(
                float(right[n] / pairs),
                _interval(shares[:, n], int(right[n]), pairs) if pairs > 1 else None,
                bool((shares[:, n] >= bar).mean() >= TOP_CLUSTER_SHARE),
            )
            for n, metric in enumerate(metrics)
        },
    )


def _interval(resampled: Floats, right: int, pairs: int) -> Interval:
    """The resampled interval, widened to Wilson's. Resamples of pairs that are all right are all right too."""
    low, high = resampling.percentile_interval(resampled)
    z = scipy.special.ndtri(0.975)
    centre = (right + z**2 / 2) / (pairs + z**2)
    reach = z * np.sqrt(right * (pairs - right) / pairs + z**2 / 4) / (pairs + z**2)
    return float(max(0, min(low, centre - reach))), float(min(1, max(high, centre + reach)))
