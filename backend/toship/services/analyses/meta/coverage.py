"""Which metrics are judged together, and what that leaves out."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from toship.notices import Notice, notice
from toship.results.pools import LeftOut
from toship.warning_codes import WarningCode
from toship.wording import listed

_LEAST_COVERAGE = 0.8


def widely_covering(coverage: Mapping[str, int], pairs: int) -> list[str]:
    """The metrics that cover at least 80% of the pairs. If none does, those that cover most."""
    least = min(_LEAST_COVERAGE * pairs, max(coverage.values(), default=0))
    return [metric for metric, covered in coverage.items() if covered >= least]


def metric_left_out(label: str, covered: int, pairs: int) -> LeftOut:
    return LeftOut(kind="metric", name=label, reason=f"it covers {covered:,} of the {pairs:,} pairs of systems")


def systems_left_out(
    test_set: str, rated: Collection[str], humans: Collection[str], scored: Mapping[str, Collection[str]]
) -> Iterator[LeftOut]:
    """`scored` has the systems of each metric that takes part, by its label."""
    for system in sorted(rated):
        lacking = [label for label, systems in scored.items() if system not in systems]
        if system in humans:
            reason = "it is a human translation"
            yield LeftOut(kind="system", name=system, test_set=test_set, reason=reason, is_human_translation=True)
        elif lacking:
            which = "any metric" if 1 < len(lacking) == len(scored) else listed(lacking, 3)
            yield LeftOut(kind="system", name=system, test_set=test_set, reason=f"it has no score by {which}")


def as_warnings(left_out: Sequence[LeftOut]) -> list[Notice]:
    """One warning for each reason."""
    several = len({each.test_set for each in left_out if each.test_set}) > 1
    names = defaultdict(list)
    for each in left_out:
        names[each.kind, each.reason].append(
            f"{each.name} on {each.test_set}" if several and each.test_set else each.name
        )
    codes = {"metric": WarningCode.METRIC_LEFT_OUT, "system": WarningCode.SYSTEMS_LEFT_OUT}
    return [
        notice(codes[kind], f"Left out, {'as' if len(own) == 1 else 'each as'} {reason}: {listed(own)}.")
        for (kind, reason), own in names.items()
    ]
