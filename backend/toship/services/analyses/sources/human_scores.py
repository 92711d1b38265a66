"""A test set's judgements as one score per system and segment."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress, groupby, repeat
from typing import Any

import numpy as np
from pydantic import BaseModel

from toship.arrays import Floats, Ints, Progress, no_progress
from toship.formats.columns import Column
from toship.results.rankings import Basis
from toship.services.analyses.sources.selection import LineSelection, SelectedLines
from toship.services.analyses.sources.unseen import Unseen
from toship.services.engine.inputs import Uploads
from toship.stats import human
from toship.stats.campaign_levels import Levels, level_campaigns
from toship.stats.human import HumanTest
from toship.stats.significance import Comparisons, Difference, compare_values
from toship.storage.tables import JudgementSet

PER_SYSTEM = "The scores are per system, so they have no interval and no test."
CONFOUNDED = "The systems had different raters, so the difference may be that of the raters, and is not tested."


@dataclass(frozen=True)
class _Judged:
    """One campaign's judgements of one system, each with its row among the segments."""

    system: str
    campaign: str
    rows: Ints
    scores: dict[Basis, Floats]
    counts: Floats
    raters: Counter[str]


class SegmentMeans:
    """Means per segment by basis and system, NaN where a system was not rated."""

    def __init__(self, judged: Sequence[_Judged], selected: SelectedLines, height: int, flat: list[str]) -> None:
        self._judged, self._selected, self._height = judged, selected, height
        self.documents = selected.documents
        self.flat_annotators = flat
        self.means: dict[Basis, dict[str, Floats]] = {"raw": {}, "z": {}}
        self.judgements: dict[str, int] = {}
        self.raters: dict[str, Counter[str]] = {}  # each system's judgements by named rater, on the whole test set
        self.campaigns: dict[str, frozenset[str]] = {}
        self.levels = {basis: self._levels(basis) for basis in self.means}
        for system, own in groupby(judged, lambda each: each.system):
            self._add(system, list(own))
        self.confounded = human.confounded_systems(self.raters)  # systems that share too few raters with the others

    def _levels(self, basis: Basis) -> Levels:
        scored = [each for each in self._judged if len(each.rows) and not np.isnan(each.scores[basis]).any()]
        if len({each.campaign for each in scored}) == 1:  # as is usual, and then no means are needed
            return Levels(groups=[{each.system for each in scored}])
        means: dict[str, dict[str, Floats]] = defaultdict(dict)
        for each in scored:
            means[each.campaign][each.system] = human.segment_means(each.scores[basis], each.rows, self._height)
        return level_campaigns(means)

    def _add(self, system: str, judged: Sequence[_Judged]) -> None:
        self.raters[system] = sum((each.raters for each in judged), Counter())
        self.campaigns[system] = frozenset(each.campaign for each in judged)
        rows, counts = np.concatenate([each.rows for each in judged]), np.concatenate([each.counts for each in judged])
        if judgements := int(np.bincount(rows, counts, self._height)[self._selected.rows].sum()):
            self.judgements[system] = judgements
            for basis, by_system in self.means.items():
                shifts = self.levels[basis].shifts
                scores = np.concatenate([each.scores[basis] + shifts.get(each.campaign, 0) for each in judged])
                if not np.isnan(scores).any():
                    by_system[system] = human.segment_means(scores, rows, self._height)[self._selected.rows]

    def within(self, campaigns: Collection[str]) -> "SegmentMeans":
        judged = [each for each in self._judged if each.campaign in campaigns]
        return SegmentMeans(judged, self._selected, self._height, self.flat_annotators)

    def are_confounded(self, first: str, second: str) -> bool:
        """Whether the two systems' difference cannot be told from that of their raters."""
        never_met = self.campaigns[first].isdisjoint(self.campaigns[second])
        # No test allows for the error in a shift.
        shifted = {campaign for levels in self.levels.values() for campaign in levels.shifts}
        rests_on_shift = any(self.campaigns[system] <= shifted for system in (first, second))
        is_indirect = never_met and (rests_on_shift or self._share_no_rater(first, second))
        return is_indirect or not self.confounded.isdisjoint((first, second))

    def share_a_scale(self, first: str, second: str, basis: Basis) -> bool:
        """False for systems that nothing links: no rater, no campaign, and no chain of campaigns."""
        groups = self.levels[basis].groups
        is_linked = any({first, second} <= group for group in groups)
        return is_linked or not self._share_no_rater(first, second)

    def on_main_scale(self, basis: Basis) -> dict[str, Floats]:
        """The means of the systems that can be set beside those of the widest campaign."""
        main = [system for group in self.levels[basis].groups[:1] for system in group]
        means = self.means[basis].items()
        return {name: own for name, own in means if any(self.share_a_scale(name, other, basis) for other in main)}

    def _share_no_rater(self, first: str, second: str) -> bool:
        named = self.raters[first] and self.raters[second]
        return bool(named) and self.raters[first].keys().isdisjoint(self.raters[second])


class HumanScores(BaseModel):
    protocol: str
    basis: Basis
    test: HumanTest | None  # None where scores are per system
    rows: dict[str, dict[str, str]]  # hashes, by system and campaign
    segments: LineSelection
    unseen: Unseen | None = None  # if set, the other judgements are left out

    @property
    def label(self) -> str:
        return f"{self.protocol.upper()} {self.basis}"

    @property
    def campaigns(self) -> list[str]:
        return sorted({campaign for own in self.rows.values() for campaign in own})

    @property
    def segment_ids(self) -> str:
        return "none" if self.test is None else "line" if self.segments.count else "opaque"

    def of_campaign(self, campaign: str) -> "HumanScores":
        rows = {system: {campaign: own[campaign]} for system, own in self.rows.items() if campaign in own}
        return self.model_copy(update={"rows": rows})

    def includes(self, judged: JudgementSet) -> bool:
        is_named = judged.campaign_name in self.rows.get(judged.system.name, ())
        return is_named and judged.protocol == self.protocol

    def only(self, unseen: Unseen | None) -> "HumanScores":
        return self.model_copy(update={"unseen": unseen})

    def load(self, inputs: Uploads, lines: Collection[int] | None = None) -> SegmentMeans:
        """With `lines`, it is as if no others had been rated."""
        owners = [(system, campaign) for system, own in self.rows.items() for campaign in own]
        stored = inputs.columns(self.rows[system][name] for system, name in owners)
        tables = [_counting(table, lines) for table in stored]
        raw, z, counts = (
            np.concatenate([_numbers(table[name]) for table in tables]) for name in ("score", "z", "judgements")
        )
        # Annotators are standardised over the whole test set, before any domain is picked.
        own_raters = [Column.of(table["annotator"]) for table in tables]
        named = Column.joined(own_raters)
        names, annotators = np.array(sorted(named.values)), named.ranks()
        known = named.where(bool) & ~np.isnan(raw) & (self.test is not None)
        flat: list[str] = []
        if (np.isnan(z) & known).any():
            standardised = human.standardise(raw[known], annotators[known])
            if len(standardised.flat):
                flat = [str(name) for name in names[np.intersect1d(standardised.flat, annotators[np.isnan(z)])]]
            z[known] = np.where(np.isnan(z[known]), standardised.z, z[known])

        positions, height = self.segments.positions(table["segment"] for table in tables)
        masks = self.unseen.masks(inputs, self.rows) if self.unseen else None
        judged, start = [], 0
        for (system, campaign), by, rows in zip(owners, own_raters, positions, strict=True):
            own = slice(start, start := start + len(rows))
            raters = _judgements_by_rater(by, counts[own]) if self.test else Counter()
            kept = masks[system][rows] if masks else slice(None)
            scores: dict[Basis, Floats] = {"raw": raw[own][kept], "z": z[own][kept]}
            judged.append(_Judged(system, campaign, rows[kept], scores, counts[own][kept], raters))
        return SegmentMeans(judged, self.segments.select(inputs), height, flat)

    def compare(
        self, rated: SegmentMeans, systems: Collection[str], *, intervals: bool, progress: Progress = no_progress
    ) -> Comparisons:
        """Tests every two of these systems. One that has no judgement on the chosen segments is left out.

        Two systems that met in some campaigns are tested on those alone. A campaign that rated only one of them would
        add its raters' severity to that side.
        """
        pooled = self._compare(rated, systems, intervals, progress)
        by_shared = defaultdict(list)
        for pair in pooled.differences:
            first, second = (rated.campaigns[system] for system in pair)
            if first & second and first != second:
                by_shared[first & second].append(pair)
        differences = dict(pooled.differences)
        for shared, pairs in by_shared.items():
            names = {system for pair in pairs for system in pair}
            within = self._compare(rated.within(shared), names, intervals, no_progress).differences
            differences |= {pair: within[pair] for pair in pairs if pair in within}
        return Comparisons(pooled.estimates, differences)

    def _compare(
        self, rated: SegmentMeans, systems: Collection[str], intervals: bool, progress: Progress
    ) -> Comparisons:
        means = {system: scores for system, scores in rated.means[self.basis].items() if system in systems}
        if self.test is None:
            return compare_values(system_means(means), PER_SYSTEM)
        compared = human.compare_rated(means, self.test, rated.documents, intervals=intervals, progress=progress)
        # Standardising a rater who saw only one system takes that system's quality out with the rater's severity.
        raw = {system: rated.means["raw"].get(system, scores) for system, scores in means.items()}
        untested = {
            (first, second): Difference(human.mean_difference(raw[first], raw[second]), reason=CONFOUNDED)
            for first, second in compared.differences
            if rated.are_confounded(first, second)
        }
        return Comparisons(compared.estimates, {**compared.differences, **untested})


def _numbers(cells: list[float | None]) -> Floats:
    """NaN for a missing number. Converting each is slow, and `z` and `judgements` usually hold a single value."""
    is_constant = len(cells) > 1 and cells[0] == cells[-1] and cells.count(cells[0]) == len(cells)
    return np.full(len(cells), np.float64(cells[0])) if is_constant else np.array(cells, np.float64)


def _judgements_by_rater(raters: Column[str], judgements: Floats) -> Counter[str]:
    counts = np.bincount(raters.codes, judgements).astype(int).tolist()
    return Counter({rater: count for rater, count in zip(raters.values, counts, strict=True) if rater})


def _counting(columns: dict[str, list[Any]], lines: Collection[int] | None) -> dict[str, list[Any]]:
    if "control" not in columns and lines is None:
        return columns
    rows = zip(columns["segment"], columns.get("control", repeat(False)), strict=False)
    kept = [not control and (lines is None or int(segment) in lines) for segment, control in rows]
    return {name: list(compress(values, kept)) for name, values in columns.items()}


def system_means(means: dict[str, Floats]) -> dict[str, float]:
    return {system: float(np.nanmean(scores)) for system, scores in means.items()}
