"""Tells what has changed under a frozen verdict."""

from collections.abc import Iterator, Sequence

from toship.results.verdict import TestSetInputs, Verdict
from toship.services.analyses.sources.evidence import Evidence


def replaced_inputs(verdict: Verdict, test_sets: Sequence[Evidence]) -> list[str]:
    """Names each input that is no longer what the verdict saw, such as "the output of new on wmt24"."""
    now = {each.name: each.inputs([verdict.baseline, verdict.candidate]) for each in test_sets}
    return [
        f"{what} on {then.test_set}"
        for then in verdict.inputs
        if then.test_set in now
        for what in _changes(then, now[then.test_set])
    ]


def _changes(then: TestSetInputs, now: TestSetInputs) -> Iterator[str]:
    for part in ("source", "references", "documents"):
        if getattr(then, part) != getattr(now, part):
            yield f"the {part}"
    for system in sorted(then.outputs.keys() | now.outputs.keys()):
        if then.outputs.get(system) != now.outputs.get(system):
            yield f"the output of {system}"
    # New ratings matter as much as replaced ones, since they would outrank the metrics that the verdict went by.
    for protocol in sorted(then.judgements.keys() | now.judgements.keys()):
        if then.judgements.get(protocol, {}) != now.judgements.get(protocol, {}):
            yield f"the {protocol.upper()} ratings"
    for metric, hashes in then.scores.items():
        is_turned = (metric in then.lower_is_better) != (metric in now.lower_is_better)
        if hashes and (is_turned or hashes != now.scores.get(metric)):
            yield f"the {metric} scores"
