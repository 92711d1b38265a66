"""How large a metric's difference must be before humans confirm it (after Kocmi et al. 2024).

The curve is P(agree | d) = ½ + (ceiling − ½) · tanh(d / scale): a coin toss at no difference, and a ceiling that
may lie under 1, since humans are noisy and a metric can be wrong about a large difference too.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from toship.arrays import Floats
from toship.stats import accuracy, resampling
from toship.stats.accuracy import Resample, SystemPair
from toship.stats.resampling import SEED, Interval

LEVELS = (0.7, 0.8, 0.9)
FEWEST_PAIRS = 50
FEWEST_SYSTEMS = 10
FEWEST_ON_EACH_SIDE = 10  # pairs under and over a threshold, or it would be the curve's shape that speaks

# Among a few systems, the likeliest curve rises too soon: in simulations its thresholds came out a quarter too low,
# and the usual interval missed the true one 15% of the time. These percentiles of the resamples make up for that.
_CAUTIOUS_PERCENTILE = 78
_WIDEST_PERCENTILE = 99.5

_BINS = 60
_CEILINGS = np.linspace(0.5, 1, 51)
_SCALES = 160
_POINTS = 80


@dataclass(frozen=True)
class Threshold:
    level: float
    delta: float | None = None
    ci: Interval | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Point:
    delta: float
    agreement: float
    ci: Interval


@dataclass(frozen=True)
class Curve:
    pairs: int
    thresholds: list[Threshold]
    points: list[Point]  # none if the data are too few
    reason: str | None = None


def fit_curve(pairs: Sequence[SystemPair], metric: str, resample: Resample | None = None, seed: int = SEED) -> Curve:
    pairs = accuracy.in_order([pair for pair in pairs if pair.metrics[metric]])
    systems = len({(pair.test_set, name) for pair in pairs for name in (pair.first, pair.second)})
    if len(pairs) < FEWEST_PAIRS or systems < FEWEST_SYSTEMS:
        reason = (
            f"The data are too few: it takes {FEWEST_PAIRS} pairs that differ in the metric, "
            f"and there {'is' if len(pairs) == 1 else 'are'} {len(pairs)}."
        )
        return Curve(len(pairs), [Threshold(level, reason=reason) for level in LEVELS], [], reason)

    sizes = np.abs([pair.metrics[metric] for pair in pairs])
    right = np.array([accuracy.agrees(pair.human, pair.metrics[metric]) for pair in pairs])
    edges = np.quantile(sizes, np.linspace(0, 1, _BINS + 1)[1:-1])
    bins = np.unique(np.searchsorted(edges, sizes), return_inverse=True)[1]
    centres = np.bincount(bins, sizes) / np.bincount(bins)
    tally = np.zeros((len(pairs), len(centres), 2))
    tally[np.arange(len(pairs)), bins, right.astype(np.intp)] = 1
    resample = resample or accuracy.default_resample(pairs)
    drawn = accuracy.resampled_sums(pairs, tally, resample, seed)
    drawn = drawn[drawn.any(axis=(1, 2))]
    ceilings, scales = _best_on_grid(np.concatenate([tally.sum(axis=0)[None], drawn]), centres)
    ceilings[0], scales[0] = _refined(sizes, right.astype(np.float64), ceilings[0], scales[0])

    deltas = np.concatenate([[0], np.geomspace(centres[0] / 2, sizes.max(), _POINTS)])
    shares = _agreement(deltas[:, None], ceilings, scales)
    points = [
        Point(float(delta), float(share[0]), resampling.percentile_interval(share[1:]))
        for delta, share in zip(deltas, shares, strict=True)
    ]
    return Curve(len(pairs), [_threshold(level, ceilings, scales, sizes, resample) for level in LEVELS], points)


def _agreement(delta: Floats, ceiling: Floats | float, scale: Floats | float) -> Floats:
    return 0.5 + (ceiling - 0.5) * np.tanh(delta / scale)


def _log_chances(agreement: Floats) -> tuple[Floats, Floats]:
    return np.log(np.maximum(1 - agreement, 1e-12)), np.log(agreement)


def _best_on_grid(counts: Floats, centres: Floats) -> tuple[Floats, Floats]:
    """The likeliest curve for each row of counts (wrong and right, by bin). On a grid, all rows take one product."""
    ceilings, scales = (
        a.ravel() for a in np.meshgrid(_CEILINGS, np.geomspace(centres[0] / 4, centres[-1] * 8, _SCALES))
    )
    logs = np.stack(_log_chances(_agreement(centres[:, None], ceilings, scales)), axis=1).reshape(-1, len(scales))
    best = (counts.reshape(len(counts), -1) @ logs).argmax(axis=1)
    return ceilings[best], scales[best]


def _refined(sizes: Floats, right: Floats, ceiling: float, scale: float) -> tuple[float, float]:
    def loss(parameters: Floats) -> float:
        if_wrong, if_right = _log_chances(_agreement(sizes, parameters[0], scale * np.exp(parameters[1])))
        return float(-right @ if_right - (1 - right) @ if_wrong)

    optimum = scipy.optimize.minimize(loss, np.array([min(ceiling, 0.999), 0]), bounds=[(0.5, 1), (-1, 1)]).x
    return float(optimum[0]), float(scale * np.exp(optimum[1]))


def _threshold(level: float, ceilings: Floats, scales: Floats, sizes: Floats, resample: Resample) -> Threshold:
    """The first curve is the estimate, and the others its resamples."""
    reaches = ceilings > level + 1e-9
    deltas = np.full(len(scales), np.inf)
    deltas[reaches] = scales[reaches] * np.arctanh((level - 0.5) / (ceilings[reaches] - 0.5))
    delta, (low, high) = deltas[0], np.percentile(deltas[1:], [2.5, 97.5], method="nearest")
    widest = high
    if resample == "systems":
        cautious, widest = np.percentile(deltas[1:], [_CAUTIOUS_PERCENTILE, _WIDEST_PERCENTILE], method="nearest")
        delta = max(delta, cautious) if high <= sizes.max() else delta
    if delta > sizes.max():
        return Threshold(level, reason=f"Agreement does not reach {level:.0%} at any difference seen.")
    if (sizes < delta).sum() < FEWEST_ON_EACH_SIDE:
        return Threshold(level, reason="Too few pairs are close enough to show where agreement starts.")
    if (sizes >= delta).sum() < FEWEST_ON_EACH_SIDE or high > sizes.max():
        return Threshold(level, reason=f"The data are too few to show that agreement reaches {level:.0%}.")
    return Threshold(level, float(delta), (float(low), float(min(widest, sizes.max()))))
