"""A metric's significance test, held against the humans' (Mathur et al. 2020; Kocmi et al. 2021)."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from toship.stats.accuracy import SystemPair, agrees
from toship.stats.significance import ALPHA

HumanVerdict = Literal["agrees", "tie", "disagrees", "untested"]

_MOST_EDGES = 6


@dataclass(frozen=True)
class Share:
    count: int
    total: int
    share: float | None  # None of nothing

    @classmethod
    def of(cls, outcomes: Sequence[bool]) -> "Share":
        return cls(sum(outcomes), len(outcomes), sum(outcomes) / len(outcomes) if outcomes else None)


@dataclass(frozen=True)
class Worth:
    """What a metric's test buys."""

    accuracy: Share
    accuracy_where_significant: Share
    ties_that_humans_separate: Share
    misses: int
    false_alarms: int


@dataclass(frozen=True)
class Bin:
    """Pairs with low <= |Δ| < high. With no `low`, those that the metric's test does not separate."""

    low: float | None
    high: float | None
    verdicts: dict[HumanVerdict, int]


@dataclass(frozen=True)
class Size:
    low: float
    high: float | None
    significant_by_metric: Share
    significant_by_humans: Share


def _humans_separate(pair: SystemPair) -> bool:
    return pair.p_value is not None and pair.p_value < ALPHA


def _separates(pair: SystemPair, metric: str) -> bool:
    return pair.metric_p_values[metric] < ALPHA


def human_verdict(pair: SystemPair, metric: str) -> HumanVerdict:
    if pair.p_value is None:
        return "untested"
    return (
        "tie" if not _humans_separate(pair) else "agrees" if agrees(pair.human, pair.metrics[metric]) else "disagrees"
    )


def oriented_gain(pair: SystemPair, metric: str) -> float:
    """The human lead of the metric's winner. A metric that has none has missed whatever lead there is."""
    return pair.human * math.copysign(1, pair.metrics[metric]) if pair.metrics[metric] else -abs(pair.human)


def _error(pair: SystemPair, metric: str) -> Literal["miss", "false alarm"] | None:
    if _separates(pair, metric):
        return None if human_verdict(pair, metric) == "agrees" else "false alarm"
    return "miss" if _humans_separate(pair) else None


def tested_by_all(pairs: Sequence[SystemPair]) -> tuple[list[SystemPair], set[str]]:
    """The metrics that can be tested at all, and the pairs on which humans and each of them were."""
    pairs = [pair for pair in pairs if pair.p_value is not None]
    metrics = {metric for pair in pairs for metric in pair.metric_p_values}
    return [pair for pair in pairs if metrics and pair.metric_p_values.keys() == metrics], metrics


def worth_of_test(pairs: Sequence[SystemPair], metric: str) -> Worth:
    errors = Counter(_error(pair, metric) for pair in pairs)
    return Worth(
        Share.of([agrees(pair.human, pair.metrics[metric]) for pair in pairs]),
        Share.of([agrees(pair.human, pair.metrics[metric]) for pair in pairs if _separates(pair, metric)]),
        Share.of([_humans_separate(pair) for pair in pairs if not _separates(pair, metric)]),
        errors["miss"],
        errors["false alarm"],
    )


def shared_errors(pairs: Sequence[SystemPair], metrics: Sequence[str]) -> dict[str, dict[str, int]]:
    """The diagonal counts a metric's errors; other cells, the row's errors that the column gets right."""
    errs = {metric: np.array([bool(_error(pair, metric)) for pair in pairs], dtype=bool) for metric in metrics}
    return {a: {b: int((errs[a] if a == b else errs[a] & ~errs[b]).sum()) for b in metrics} for a in metrics}


def bin_edges(pairs: Sequence[SystemPair], metric: str) -> list[float]:
    """0, then steps of 1, 2 and 5 over the bulk of the differences, whatever the metric's scale."""
    sizes = [abs(pair.metrics[metric]) for pair in pairs if pair.metrics[metric]]
    if not sizes:
        return [0.0]
    low, high = np.quantile(sizes, [0.1, 0.9])
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    steps = [float(f"{step}e{power}") for power in powers for step in (1, 2, 5)]
    return [0.0, *[step for step in steps if low <= step <= high][-_MOST_EDGES:]]


def _size_of(pair: SystemPair, metric: str, edges: Sequence[float]) -> int:
    return bisect_right(edges, abs(pair.metrics[metric])) - 1


def bin_of(pair: SystemPair, metric: str, edges: Sequence[float]) -> int:
    """Its place in `difference_bins`."""
    return 0 if metric in pair.metric_p_values and not _separates(pair, metric) else 1 + _size_of(pair, metric, edges)


def difference_bins(pairs: Sequence[SystemPair], metric: str, edges: Sequence[float]) -> list[Bin]:
    bounds = [(None, None), *zip(edges, [*edges[1:], None], strict=True)]
    bins = [Bin(low, high, {"agrees": 0, "tie": 0, "disagrees": 0, "untested": 0}) for low, high in bounds]
    for pair in pairs:
        bins[bin_of(pair, metric, edges)].verdicts[human_verdict(pair, metric)] += 1
    return bins


def significant_by_size(pairs: Sequence[SystemPair], metric: str, edges: Sequence[float]) -> list[Size]:
    sizes = []
    for index, (low, high) in enumerate(zip(edges, [*edges[1:], None], strict=True)):
        own = [pair for pair in pairs if _size_of(pair, metric, edges) == index]
        by_metric = Share.of([_separates(pair, metric) for pair in own if metric in pair.metric_p_values])
        by_humans = Share.of([_humans_separate(pair) for pair in own if pair.p_value is not None])
        sizes.append(Size(low, high, by_metric, by_humans))
    return sizes
