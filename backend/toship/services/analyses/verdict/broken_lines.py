"""Counts two systems' broken lines, and tests whether one has more."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import BaseModel

from toship.arrays import Floats, Progress, mean_score, mean_statistics
from toship.metrics.base import Corpus
from toship.metrics.checks.broken_lines import BREAKAGES, Breakage, find_broken_lines
from toship.results.verdict import BrokenCounts, BrokenLines
from toship.services.analyses.sources.evidence import Evidence
from toship.services.analyses.sources.matchup import Matchup
from toship.services.analyses.sources.selection import LineSelection
from toship.services.engine.inputs import Inputs
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Outcome, Task, Work
from toship.stats.resampling import choose_units
from toship.stats.significance import Procedure, compare_systems


class BrokenRows(BaseModel):
    kinds: dict[int, Breakage]


class BrokenRowsSpec(AnalysisSpec):
    kind = "broken-rows"

    source: str
    references: list[str]
    output: str
    target_lang: str

    def analyse(self, inputs: Inputs, progress: Progress) -> BrokenRows:
        corpus = Corpus(inputs.lines(self.source), [inputs.lines(key) for key in self.references])
        return BrokenRows(kinds=find_broken_lines(inputs.lines(self.output), corpus, self.target_lang))


class _InspectedTestSet(BaseModel):
    source: str
    segments: LineSelection
    rows: tuple[str, str]  # the keys of the baseline's broken rows and of the candidate's


class BrokenLinesSpec(AnalysisSpec):
    kind = "broken-lines"

    test_sets: dict[str, _InspectedTestSet]

    def analyse(self, inputs: Inputs, progress: Progress) -> BrokenLines:
        counts = {}
        # One text is often translated into many languages, and a model refuses the same documents in each. Counted as
        # separate units, they would pass for independent evidence.
        surpluses: dict[tuple[str, str | None], list[Floats]] = defaultdict(list)
        for name, test_set in self.test_sets.items():
            old, new = (BrokenRows.model_validate_json(inputs.result(key)).kinds for key in test_set.rows)
            counts[name] = BrokenCounts(baseline=Counter(old.values()), candidate=Counter(new.values()))
            lines = test_set.segments
            surplus = np.zeros((lines.count, 1))
            surplus[list(new)] += 1
            surplus[list(old)] -= 1
            units = choose_units(lines.count, lines.select(inputs).documents, None)
            surpluses[test_set.source, lines.documents].append(units.sum(surplus)[:, 0])
        by_unit = np.concatenate([np.sum(own, axis=0) for own in surpluses.values()])
        return BrokenLines(**dict(add_up(counts.values())), p_value=_p_value(by_unit), by_test_set=counts)


def _p_value(surplus: Floats) -> float:
    """Randomization, over the units in which the counts differ: swapping any other changes nothing."""
    differing = surplus[surplus != 0]
    if len(differing) < 2:
        return 1.0
    sides = {"a": mean_statistics(np.zeros_like(differing)), "b": mean_statistics(differing)}
    return compare_systems(sides, mean_score, None, Procedure(intervals=False)).differences["a", "b"].p_value or 1.0


def add_up(counts: Iterable[BrokenCounts]) -> BrokenCounts:
    old: Counter[Breakage] = Counter()
    new: Counter[Breakage] = Counter()
    for each in counts:
        old.update(each.baseline)
        new.update(each.candidate)
    baseline, candidate = ({kind: own[kind] for kind in BREAKAGES if own[kind]} for own in (old, new))
    return BrokenCounts(baseline=baseline, candidate=candidate)


def broken_rows_task(evidence: Evidence, system: str) -> Task:
    version = evidence.version
    spec = BrokenRowsSpec(
        source=version.source_hash or "",
        references=[version.references[name] for name in evidence.references(None)],
        output=next(each.hash for each in evidence.outputs if each.system.name == system),
        target_lang=version.target_lang,
    )
    return Task(spec, f"Looking for broken lines of {system} on {evidence.name}")


def fetch_broken_lines(work: Work, test_sets: Sequence[Evidence], systems: Matchup) -> Outcome | None:
    """The outcome's data is a `BrokenLines`. None if no test set has the outputs of both systems."""
    inspected = {}
    tasks: list[Task] = []
    for evidence in test_sets:
        if {each.system.name for each in evidence.outputs} >= set(systems):
            old, new = (broken_rows_task(evidence, system) for system in systems)
            version = evidence.version
            inspected[evidence.name] = _InspectedTestSet(
                source=version.source_hash or "", segments=LineSelection.of(version), rows=(old.key, new.key)
            )
            tasks += old, new
    if not inspected:
        return None
    if unready := [outcome for outcome in work.require(tasks) if outcome.state != "ready"]:
        return unready[0]
    label = f"Counting the broken lines of {' and '.join(systems)}"
    return work.fetch([Task(BrokenLinesSpec(test_sets=inspected), label)])[0]
