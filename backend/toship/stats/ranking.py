"""Rank ranges and clusters from significant wins."""

from collections import Counter
from dataclasses import dataclass

from toship.stats.significance import ALPHA, Comparisons, Difference, Estimate


@dataclass(frozen=True)
class Standing:
    name: str
    estimate: Estimate
    rank: tuple[int, int] | None  # None where nothing could be tested
    cluster: int | None


@dataclass(frozen=True)
class OrderedPair:
    """The difference is the better system's score minus the worse one's, so negative where lower is better."""

    better: str
    worse: str
    difference: Difference

    @property
    def significant(self) -> bool:
        p_value = self.difference.p_value
        return p_value is not None and p_value < ALPHA and self.difference.delta != 0


@dataclass(frozen=True)
class Standings:
    standings: list[Standing]  # best first
    duels: list[OrderedPair]


def rank(comparisons: Comparisons, higher_is_better: bool = True) -> Standings:
    sign = 1 if higher_is_better else -1
    order = sorted(comparisons.estimates, key=lambda name: (-sign * comparisons.estimates[name].value, name))
    place = {name: index for index, name in enumerate(order)}
    duels = [
        OrderedPair(second, first, difference)
        if sign * difference.delta > 0
        else OrderedPair(first, second, difference.reversed())
        for (first, second), difference in comparisons.differences.items()
    ]
    duels.sort(key=lambda duel: (place[duel.better], place[duel.worse]))
    tested = len(order) == 1 or any(duel.difference.p_value is not None for duel in duels)
    won = {(duel.better, duel.worse) for duel in duels if duel.significant}
    wins, losses = Counter(better for better, _ in won), Counter(worse for _, worse in won)

    standings, cluster = [], 1
    for index, name in enumerate(order):
        if index and all((above, below) in won for above in order[:index] for below in order[index:]):
            cluster += 1
        span = (1 + losses[name], len(order) - wins[name])
        standings.append(Standing(name, comparisons.estimates[name], *((span, cluster) if tested else (None, None))))
    return Standings(standings, duels)
