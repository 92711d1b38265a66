"""A test set's judgements as one score per system and segment."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from pydantic import BaseModel

from toship.arrays import Floats, Ints, Progress, no_progress
from toship.errors import InvalidInput
from toship.notices import Notice, notice
from toship.results.rankings import Basis
from toship.services.analyses.sources.evidence import Evidence
from toship.services.analyses.sources.queries import HumanScale
from toship.services.analyses.sources.selection import LineSelection
from toship.services.engine.inputs import Inputs
from toship.services.uploads.judgements import default_protocol
from toship.stats import human
from toship.stats.human import HumanTest
from toship.stats.significance import Comparisons, Difference, compare_values
from toship.warning_codes import WarningCode
from toship.wording import listed, quoted

PER_SYSTEM = "The scores are per system, so they have no interval and no test."
CONFOUNDED = "The systems had different raters, so the difference may be that of the raters, and is not tested."


@dataclass(frozen=True)
class SegmentMeans:
    """Means per segment by basis and system, NaN where a system was not rated."""

    means: dict[Basis, dict[str, Floats]]
    judgements: dict[str, int]
    documents: Ints | None
    flat_annotators: list[str]
    raters: dict[str, Counter[str]]  # each system's judgements by named rater, on the whole test set
    confounded: set[str]  # systems that share too few raters with the others


class HumanScores(BaseModel):
    protocol: str
    basis: Basis
    test: HumanTest | None  # None where scores are per system
    rows: dict[str, str]  # hashes, by system
    segments: LineSelection

    @property
    def label(self) -> str:
        return f"{self.protocol.upper()} {self.basis}"

    def load(self, inputs: Inputs) -> SegmentMeans:
        tables = [_counting(table) for table in inputs.columns(self.rows.values())]
        ends = np.cumsum([len(table["segment"]) for table in tables])[:-1]
        raw, z, counts = (
            np.array([value for table in tables for value in table[name]], dtype=np.float64)
            for name in ("score", "z", "judgements")
        )
        # Annotators are standardised over the whole test set, before any domain is picked.
        names, annotators = np.unique([name for table in tables for name in table["annotator"]], return_inverse=True)
        known = (names[annotators] != "") & ~np.isnan(raw) & (self.test is not None)
        flat: list[str] = []
        if (np.isnan(z) & known).any():
            standardised = human.standardise(raw[known], annotators[known])
            flat = [str(name) for name in names[np.intersect1d(standardised.flat, annotators[np.isnan(z)])]]
            z[known] = np.where(np.isnan(z[known]), standardised.z, z[known])

        selected = self.segments.select(inputs)
        positions, height = self.segments.positions(table["segment"] for table in tables)
        raters = {system: _judgements_by_rater(table) for system, table in zip(self.rows, tables, strict=True)}
        confounded = human.confounded_systems(raters) if self.test else set()
        rated = SegmentMeans({"raw": {}, "z": {}}, {}, selected.documents, flat, raters, confounded)
        for index, (system, rows) in enumerate(zip(self.rows, positions, strict=True)):
            judgements = int(np.bincount(rows, np.split(counts, ends)[index], height)[selected.rows].sum())
            if not judgements:
                continue
            rated.judgements[system] = judgements
            for by_system, values in zip(rated.means.values(), (raw, z), strict=True):
                if not np.isnan(own := np.split(values, ends)[index]).any():
                    by_system[system] = human.segment_means(own, rows, height)[selected.rows]
        return rated

    def compare(
        self, rated: SegmentMeans, systems: Collection[str], *, intervals: bool, progress: Progress = no_progress
    ) -> Comparisons:
        """Tests every two of these systems. One that has no judgement on the chosen segments is left out."""
        means = {system: scores for system, scores in rated.means[self.basis].items() if system in systems}
        if self.test is None:
            return compare_values(system_means(means), PER_SYSTEM)
        compared = human.compare_rated(means, self.test, rated.documents, intervals=intervals, progress=progress)
        if not rated.confounded:
            return compared
        # Standardising a rater who saw only one system takes that system's quality out with the rater's severity.
        raw = {system: rated.means["raw"].get(system, scores) for system, scores in means.items()}
        untested = {
            (first, second): Difference(human.mean_difference(raw[first], raw[second]), reason=CONFOUNDED)
            for first, second in compared.differences
            if not rated.confounded.isdisjoint((first, second))
        }
        return Comparisons(compared.estimates, compared.differences | untested)


def _judgements_by_rater(columns: dict[str, list[Any]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for rater, judgements in zip(columns["annotator"], columns["judgements"], strict=True):
        if rater:
            counts[rater] += judgements
    return counts


def _counting(columns: dict[str, list[Any]]) -> dict[str, list[Any]]:
    if "control" not in columns:
        return columns
    kept = [not control for control in columns["control"]]
    return {name: list(compress(values, kept)) for name, values in columns.items()}


def system_means(means: dict[str, Floats]) -> dict[str, float]:
    return {system: float(np.nanmean(scores)) for system, scores in means.items()}


class NoHumanScores(InvalidInput):
    """The test set has judgements, but not in the form that was asked for."""


def find_human_scores(
    evidence: Evidence, scale: HumanScale, *, test: HumanTest | None = None, domain: str | None = None
) -> tuple[HumanScores | None, list[Notice]]:
    segments = LineSelection.of(evidence.version, domain)
    protocol = scale.protocol or default_protocol(evidence.judgements)
    if protocol is None or not evidence.judgements:
        return None, []
    protocols = sorted({each.protocol for each in evidence.judgements})
    sets = [each for each in evidence.judgements if each.protocol == protocol]
    name = quoted(evidence.name)
    if not sets:
        raise NoHumanScores(f"{name} has no {protocol} judgements. It has: {listed(protocols)}.")
    has = {"z": all(each.has_z for each in sets), "raw": all(each.has_raw for each in sets)}
    basis = scale.basis or ("z" if has["z"] and (protocol == "da" or not has["raw"]) else "raw")
    if not has[basis]:
        why = "some judgements have neither a z-score nor an annotator" if basis == "z" else "only z-scores were given"
        raise NoHumanScores(f"{name} has no {basis} scores: {why}.")
    ids = sets[0].segment_ids
    if domain is not None and ids != "line":
        raise NoHumanScores(f"The human scores of {name} are not tied to lines, so they cannot be split by domain.")

    warnings = evidence.predating_warnings(sets, "human scores")
    if scale.protocol is None and len(protocols) > 1:
        message = f"{evidence.name} has {listed(protocols)} judgements, which are never mixed. These are {protocol}."
        warnings.append(notice(WarningCode.SEVERAL_PROTOCOLS, message))
    if scale.basis is None and protocol == "da" and not has["z"] and any(each.has_z for each in sets):
        message = f"Some judgements on {evidence.name} name no annotator, so raw scores are used, not z."
        warnings.append(notice(WarningCode.Z_UNAVAILABLE, message))
    default_test: HumanTest = "randomization" if ids == "line" and evidence.version.documents else "signed-rank"
    scores = HumanScores(
        protocol=protocol,
        basis=basis,
        test=None if ids == "none" else test or default_test,
        rows={each.system.name: each.hash for each in sets},
        segments=segments if ids == "line" else LineSelection(),
    )
    return scores, warnings


def human_scores_or_warning(
    evidence: Evidence, scale: HumanScale, *, test: HumanTest | None = None, domain: str | None = None
) -> tuple[HumanScores | None, list[Notice]]:
    """Like `find_human_scores`, but scores of the wrong form cost a warning and not the whole analysis."""
    try:
        return find_human_scores(evidence, scale, test=test, domain=domain)
    except NoHumanScores as error:
        return None, [notice(WarningCode.HUMAN_SCORES_LEFT_OUT, str(error))]
