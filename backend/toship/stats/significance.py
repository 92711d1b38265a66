"""Is a difference real? Intervals and paired tests for every pair of systems at once."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, Literal

import numpy as np
import scipy

from toship.arrays import Floats, Ints, Mask, Progress, ScoreFunction, no_progress
from toship.stats import resampling, tails
from toship.stats.intervals import LEVEL, agreeing_with, half_scores, subset_interval
from toship.stats.resampling import BOOTSTRAP_RESAMPLES, SEED, Interval, Unit, Units

Test = Literal["randomization", "bootstrap", "t-test"]
Correction = Literal["none", "holm"]
Pair = tuple[str, str]

ALPHA = 0.05
RANDOMIZATIONS = 10_000

# Sums taken in another order differ in their last bits, which must not break a tie.
_TOLERANCE = 1e-11
_MOST_PLAINLY_CORRECTED = 500  # tests, which take 100,000 resamples
_TAIL = 0.005  # under this p-value, importance sampling is twice as precise as the plain resamples


@dataclass(frozen=True)
class Procedure:
    test: Test | None = "randomization"
    unit: Unit | None = None  # None: documents where there are enough
    correction: Correction = "none"
    intervals: bool = True
    seed: int = SEED
    at_least: int = 0  # resamples, for p-values that are corrected together with others
    level: float = LEVEL  # of the intervals of differences, under randomization

    def resamples(self, tests: int) -> int:
        usual = max(self.at_least, RANDOMIZATIONS if self.test == "randomization" else BOOTSTRAP_RESAMPLES)
        if self.correction != "holm" or self.samples_tails(tests):
            return usual
        # With fewer, even the smallest possible p-value would not survive the correction.
        return max(usual, math.ceil(10 * tests / ALPHA))

    def samples_tails(self, tests: int) -> bool:
        """Whether small p-values come from importance sampling, since enough plain resamples would take too long."""
        return (self.test, self.correction) == ("randomization", "holm") and tests > _MOST_PLAINLY_CORRECTED


DEFAULT_PROCEDURE = Procedure()


@dataclass(frozen=True)
class Estimate:
    value: float
    ci: Interval | None = None
    unit: Unit | None = None
    units: int = 0


@dataclass(frozen=True)
class Difference:
    """The second system's score minus the first's, over the segments that both have."""

    delta: float
    ci: Interval | None = None
    p_value: float | None = None
    test: str | None = None
    unit: Unit | None = None
    units: int = 0
    reason: str | None = None  # why there is no p-value

    def reversed(self) -> "Difference":
        return replace(self, delta=0.0 - self.delta, ci=self.ci and (0.0 - self.ci[1], 0.0 - self.ci[0]))


@dataclass(frozen=True)
class Comparisons:
    estimates: dict[str, Estimate]
    differences: Mapping[Pair, Difference]  # each pair once, in the order of the names


@dataclass
class _Block:
    """Systems and pairs that rest on the same segments, and so can share their resamples."""

    segments: Mask
    systems: list[str] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)


@dataclass
class _Resampled:
    """What resampling gives for one block: each pair's p-value, and the intervals of scores and of differences."""

    p_values: dict[Pair, float] = field(default_factory=dict)
    scores: dict[str, Interval | None] = field(default_factory=dict)
    differences: dict[Pair, Interval | None] = field(default_factory=dict)


def compare_systems(
    statistics: Mapping[str, Floats],
    score: ScoreFunction,
    documents: Ints | None = None,
    procedure: Procedure = DEFAULT_PROCEDURE,
    progress: Progress = no_progress,
) -> Comparisons:
    """Each system has a row of statistics per segment, with NaN in the rows that it lacks.

    The t-test is valid only where `score` is a mean of segment scores.
    """
    compared = compare_pairs(
        statistics, list(combinations(sorted(statistics), 2)), score, documents, procedure, progress
    )
    if procedure.correction != "holm":
        return compared
    differences = dict(compared.differences)
    tested = {pair: each.p_value for pair, each in differences.items() if each.p_value is not None}
    for pair, adjusted in zip(tested, holm(list(tested.values())), strict=True):
        differences[pair] = replace(differences[pair], p_value=adjusted)
    return Comparisons(compared.estimates, differences)


def compare_pairs(
    statistics: Mapping[str, Floats],
    pairs: Sequence[Pair],
    score: ScoreFunction,
    documents: Ints | None,
    procedure: Procedure,
    progress: Progress,
) -> Comparisons:
    """Every system's estimate, and the uncorrected tests of some pairs. No pair's result depends on the others."""
    tests = math.comb(len(statistics), 2)
    present = {name: ~np.isnan(statistics[name][:, 0]) for name in sorted(statistics)}
    blocks: dict[bytes, _Block] = {}

    def block_of(segments: Mask) -> _Block:
        return blocks.setdefault(np.packbits(segments).tobytes(), _Block(segments))

    for name, segments in present.items():
        if not segments.any():
            raise ValueError(f"{name} has no segments.")
        block_of(segments).systems.append(name)
    for first, second in pairs:
        block_of(present[first] & present[second]).pairs.append((first, second))

    estimates: dict[str, Estimate] = {}
    differences: dict[Pair, Difference] = {}
    for done, block in enumerate(blocks.values()):
        if block.segments.any():

            def report(share: float, done: int = done) -> None:
                progress((done + share) / len(blocks))

            compared = _compare_block(block, statistics, score, documents, procedure, tests, report)
            estimates |= compared.estimates
            differences |= compared.differences
    unshared = "The two systems have no segment in common."
    differences = {
        (a, b): differences.get((a, b)) or Difference(estimates[b].value - estimates[a].value, reason=unshared)
        for a, b in pairs
    }
    return Comparisons({name: estimates[name] for name in present}, differences)


def compare_values(values: Mapping[str, float], reason: str) -> Comparisons:
    """For scores known only per system, which have no interval and no test."""
    names = sorted(values)
    return Comparisons(
        {name: Estimate(values[name]) for name in names},
        {(a, b): Difference(values[b] - values[a], reason=reason) for a, b in combinations(names, 2)},
    )


def _compare_block(
    block: _Block,
    statistics: Mapping[str, Floats],
    score: ScoreFunction,
    documents: Ints | None,
    procedure: Procedure,
    tests: int,
    progress: Progress,
) -> Comparisons:
    units = resampling.choose_units(
        int(block.segments.sum()),
        None if documents is None else documents[block.segments],
        "segment" if procedure.test == "t-test" else procedure.unit,
    )
    names = sorted({*block.systems, *(name for pair in block.pairs for name in pair)})
    sums = {name: units.sum(statistics[name][block.segments]) for name in names}
    value = {name: float(score(sums[name].sum(axis=0))) for name in names}
    scale = {name: float(np.abs(score(sums[name])).mean()) for name in names}
    slack = {(a, b): _TOLERANCE * max(scale[a], scale[b]) for a, b in block.pairs}
    delta = {(a, b): value[b] - value[a] if abs(value[b] - value[a]) > slack[a, b] else 0.0 for a, b in block.pairs}
    if units.count < 2:
        reason = f"A single {units.kind} cannot be resampled."
        return Comparisons(
            {name: Estimate(value[name], None, units.kind, 1) for name in block.systems},
            {pair: Difference(delta[pair], unit=units.kind, units=1, reason=reason) for pair in block.pairs},
        )

    bar = {pair: abs(delta[pair]) - slack[pair] for pair in block.pairs}
    resamples = procedure.resamples(tests)
    if procedure.test == "bootstrap":
        resampled = _bootstrap(sums, score, units, delta, bar, resamples, procedure.seed, progress)
    else:
        resampled = _randomization(sums, score, units, delta, bar, procedure, resamples, progress)
    if procedure.samples_tails(tests):
        for a, b in (pair for pair in block.pairs if resampled.p_values[pair] < _TAIL):
            resampled.p_values[a, b] = tails.small_p_value(sums[a], sums[b], score, bar[a, b], procedure.seed)
            progress(1)

    return Comparisons(
        {name: Estimate(value[name], resampled.scores.get(name), units.kind, units.count) for name in block.systems},
        {
            pair: Difference(
                delta[pair],
                resampled.differences.get(pair),
                resampled.p_values.get(pair),
                procedure.test,
                units.kind,
                units.count,
            )
            for pair in block.pairs
        },
    )


def _bootstrap(
    sums: Mapping[str, Floats],
    score: ScoreFunction,
    units: Units,
    delta: Mapping[Pair, float],
    bar: Mapping[Pair, float],
    resamples: int,
    seed: int,
    progress: Progress,
) -> _Resampled:
    drawn, done = {name: np.empty(resamples) for name in sums}, 0
    for weights in resampling.draws(units.count, resamples, seed):
        for name, rows in sums.items():
            progress(done / resamples)  # also where a job can be stopped
            drawn[name][done : done + len(weights)] = score(weights @ rows)
        done += len(weights)
    resampled = _Resampled()
    for name, scores in drawn.items():
        resampled.scores[name] = resampling.percentile_interval(scores[:BOOTSTRAP_RESAMPLES])
    for a, b in bar:
        progress(1)
        gaps = drawn[b] - drawn[a]
        extreme = int(np.count_nonzero(np.abs(gaps - delta[a, b]) >= bar[a, b]))
        resampled.p_values[a, b] = (1 + extreme) / (resamples + 1)
        resampled.differences[a, b] = resampling.percentile_interval(gaps[:BOOTSTRAP_RESAMPLES])
    return resampled


def _randomization(
    sums: Mapping[str, Floats],
    score: ScoreFunction,
    units: Units,
    delta: Mapping[Pair, float],
    bar: Mapping[Pair, float],
    procedure: Procedure,
    resamples: int,
    progress: Progress,
) -> _Resampled:
    """Approximate randomization (Riezler and Maxwell 2005); `bar` is the |Δ| that a shuffle must reach.

    The same swaps give the intervals, also where the p-values come from the t-test or there are none.
    """
    totals = {name: rows.sum(axis=0) for name, rows in sums.items()}
    extreme = dict.fromkeys(bar if procedure.test == "randomization" else (), 0)
    batches: dict[str, list[Floats]] = {name: [] for name in sums if procedure.intervals}
    done = 0
    for given, is_split in _swapped_sums(sums, units, resamples, procedure.seed) if extreme or batches else ():
        for index, (a, b) in enumerate(extreme):
            progress((done + len(is_split) * index / len(extreme)) / resamples)  # also where a job can be stopped
            moved = given[b] - given[a]
            shuffled = score(totals[b] - moved) - score(totals[a] + moved)
            extreme[a, b] += int(np.count_nonzero(np.abs(shuffled) >= bar[a, b]))
        if done < RANDOMIZATIONS:  # more would add nothing to an interval
            for name, own in batches.items():
                own.append(half_scores(given[name], totals[name], is_split, score))
        done += len(is_split)
        progress(done / resamples)

    p_values = {pair: (1 + count) / (resamples + 1) for pair, count in extreme.items()}
    if procedure.test == "t-test":
        p_values = {(a, b): _t_test(score(sums[b]) - score(sums[a])) if delta[a, b] else 1.0 for a, b in bar}
    halves = {name: np.concatenate(own, axis=1) for name, own in batches.items()}
    resampled = _Resampled(p_values, {name: subset_interval(own) for name, own in halves.items()})
    for a, b in bar if halves else ():
        progress(1)
        gaps = halves[b] - halves[a]
        interval = subset_interval(gaps, procedure.level)
        if interval and (a, b) in p_values:
            interval = agreeing_with(p_values[a, b], delta[a, b], interval, gaps, procedure.level)
        resampled.differences[a, b] = interval
    return resampled


def _swapped_sums(
    sums: Mapping[str, Floats], units: Units, resamples: int, seed: int
) -> Iterator[tuple[dict[str, Floats], Mask]]:
    """Batches of resamples: what each system gives away in each, and whether it gives some units but not all."""
    # Whole numbers add up exactly in single precision, which is twice as fast, while they stay below 2²⁴.
    is_exact = all((rows == rows.round()).all() and np.abs(rows).sum(axis=0).max() < 2**24 for rows in sums.values())
    kind: Any = np.float32 if is_exact else np.float64
    stacked: Floats = np.concatenate([*(rows.T for rows in sums.values()), np.ones((1, units.count))], dtype=kind)
    # Counts in the reference are the same for every system, and are multiplied only once.
    distinct, places = np.unique(_first_equal_rows(stacked) if is_exact else range(len(stacked)), return_inverse=True)
    stacked = stacked[distinct]
    for swapped in resampling.swaps(units.count, resamples, seed, kind):
        # What a system gives away is the same whoever receives it: one product serves all pairs.
        products = (stacked @ swapped.T)[places].astype(np.float64)
        given, units_given = products[:-1].reshape(len(sums), -1, len(swapped)), products[-1]
        is_split = (units_given > 0) & (units_given < units.count)
        yield dict(zip(sums, given.transpose(0, 2, 1), strict=True)), is_split


def _first_equal_rows(matrix: Floats) -> list[int]:
    firsts: dict[bytes, int] = {}
    return [firsts.setdefault(row.tobytes(), index) for index, row in enumerate(matrix)]


def _t_test(gaps: Floats) -> float:
    error = gaps.std(ddof=1) / math.sqrt(len(gaps))
    return float(2 * scipy.special.stdtr(len(gaps) - 1, -abs(gaps.mean()) / error)) if error else 0.0


def holm(p_values: Sequence[float] | Floats) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return list(np.minimum(1.0, adjusted).tolist())
