"""Where did it get worse? Two systems' segments side by side."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
from pydantic import BaseModel

from toship.arrays import Floats, Ints, Progress
from toship.errors import InvalidInput, NotFound, quoted
from toship.formats.records import Documents
from toship.languages import is_unspaced
from toship.metrics.differences import differing_spans
from toship.metrics.flags import Flag, flags_of
from toship.notices import distinct
from toship.results.segments import Segment, Segments, Slice, Translation
from toship.services.analyses.sources.evidence import Evidence, gather
from toship.services.analyses.sources.metric_scores import (
    MetricScores,
    MetricSource,
    chosen_metrics,
    find_source,
    start,
)
from toship.services.analyses.sources.queries import SegmentsQuery
from toship.services.analyses.sources.ratings import ratings_of
from toship.services.analyses.sources.reviewed import evidence_of_review
from toship.services.analyses.sources.selection import LineSelection
from toship.services.engine.inputs import Inputs
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Task, Work
from toship.stats.significance import Procedure, compare_systems
from toship.storage.blobs import Blobs

_LENGTH_BINS = 4


class SegmentTable(BaseModel):
    """Lists of two hold the baseline's and the candidate's."""

    scores: dict[str, list[list[float | None]]]
    flags: list[dict[Flag, list[int]]]  # rows
    by_domain: list[Slice]
    by_length: list[Slice]


class SegmentTableSpec(AnalysisSpec):
    kind = "segments"

    systems: tuple[str, str]
    outputs: tuple[str, str]
    source: str
    references: list[str]
    segments: LineSelection
    metrics: list[MetricScores]

    def analyse(self, inputs: Inputs, progress: Progress) -> SegmentTable:
        source, references = inputs.lines(self.source), [inputs.lines(key) for key in self.references]
        outputs = [inputs.lines(key) for key in self.outputs]
        lengths = np.array([len(line) for line in source])
        usual = float(np.median([len(line) for line in outputs[0]] / np.maximum(lengths, 1)))
        flags: list[dict[Flag, list[int]]] = [{flag: [] for flag in get_args(Flag)} for _ in outputs]
        for own, output in zip(flags, outputs, strict=True):
            for row, (original, translation, *others) in enumerate(zip(source, output, *references, strict=True)):
                for flag in flags_of(original, translation, others, usual):
                    own[flag].append(row)

        loaded = [scores.load(inputs) for scores in self.metrics]
        documents = self.segments.select(inputs).documents
        domains = np.array(
            inputs.columns([self.segments.documents])[0]["domain"] or [] if self.segments.documents else []
        )
        edges = np.unique(np.percentile(lengths, np.linspace(0, 100, _LENGTH_BINS + 1)[1:-1], method="lower"))
        bins = [np.flatnonzero(np.searchsorted(edges, lengths) == index) for index in range(len(edges) + 1)]
        by_length = {f"{lengths[rows].min()}–{lengths[rows].max()}": rows for rows in bins if len(rows)}
        by_domain = {str(name): np.flatnonzero(domains == name) for name in np.unique(domains)}
        return SegmentTable(
            scores={
                scores.metric: [_segment_scores(scores, statistics[name]) for name in self.systems]
                for scores, statistics in zip(self.metrics, loaded, strict=True)
            },
            flags=flags,
            by_domain=self._slices(loaded[0], by_domain, documents) if loaded else [],
            by_length=self._slices(loaded[0], by_length, documents) if loaded else [],
        )

    def _slices(self, statistics: dict[str, Floats], parts: dict[str, Ints], documents: Ints | None) -> list[Slice]:
        slices = []
        shared = ~np.isnan(sum(statistics[name][:, 0] for name in self.systems))
        for name, rows in parts.items():
            if len(rows := rows[shared[rows]]):
                sides = {role: statistics[system][rows] for role, system in zip("ab", self.systems, strict=True)}
                units = None if documents is None else documents[rows]
                found = compare_systems(sides, self.metrics[0].score, units, Procedure(test=None)).differences["a", "b"]
                slices.append(Slice(name=name, segments=len(rows), delta=found.delta, ci=found.ci))
        return slices


def _segment_scores(scores: MetricScores, statistics: Floats) -> list[float | None]:
    return [None if np.isnan(value) else value for value in scores.segment_score(statistics).tolist()]


def plan_segments(work: Work, test_set: str, query: SegmentsQuery) -> Segments | None:
    (evidence,) = gather(work.session, work.project, [test_set])
    if query.review:
        evidence = evidence_of_review(work.session, work.project, query.review, evidence)
    both = query.baseline, query.candidate
    hashes = {output.system.name: output.hash for output in evidence.outputs}
    if lacking := [name for name in both if name not in hashes]:
        raise NotFound(f"{quoted(lacking[0])} has no output on {quoted(test_set)}, so there are no segments to show.")
    if query.baseline == query.candidate:
        raise InvalidInput(f"The baseline and the candidate are both {quoted(query.baseline)}.")
    LineSelection.of(evidence.version, query.domain)

    sources = [find_source(evidence, metric, systems=both) for metric in chosen_metrics([evidence], query.metrics)]
    for source in sources:
        if source.ready and not (
            len(source.scores.systems) == 2 and source.scores.by_segment and source.scores.segments.count
        ):
            source.set_state("unavailable", "It has no scores by line for both systems.")
    if not query.metrics:
        sources = [source for source in sources if source.ready][:2]
    start(work, sources)
    usable = [source for source in sources if source.ready]
    if not usable and work.is_waiting:
        return None
    version = evidence.version
    spec = SegmentTableSpec(
        systems=both,
        outputs=(hashes[both[0]], hashes[both[1]]),
        source=version.source_hash or "",
        references=list(version.references.values()),
        segments=LineSelection.of(version),
        metrics=[source.scores for source in usable],
    )
    (outcome,) = work.fetch([Task(spec, f"Segments of {both[1]} against {both[0]} on {test_set}")])
    if not outcome.ready_or_refuse():
        return None
    table = SegmentTable.model_validate_json(outcome.data)
    return _page(Blobs(work.session, work.project.id), evidence, spec, table, sources, query)


def _order(gains: Sequence[Floats], query: SegmentsQuery, count: int) -> Ints:
    if query.order == "disagreement":
        if len(gains) < 2:
            raise InvalidInput("`order=disagreement` needs two metrics with scores by line.")
        # Each on its own spread, and as strong as the weaker of the two opinions.
        first, second = (each / (each.std() or 1) for each in gains[:2])
        strength = np.where(first * second < 0, np.minimum(np.abs(first), np.abs(second)), 0)
        return np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]
    if query.order == "line" or not gains:
        return np.arange(count)
    return np.argsort(gains[0] if query.order == "losses" else -gains[0], kind="stable")


def _page(
    blobs: Blobs,
    evidence: Evidence,
    spec: SegmentTableSpec,
    table: SegmentTable,
    sources: Sequence[MetricSource],
    query: SegmentsQuery,
) -> Segments:
    version = evidence.version
    source, *outputs = map(blobs.lines, (spec.source, *spec.outputs))
    references = {name: blobs.lines(key) for name, key in version.references.items()}
    known = Documents(**blobs.columns(version.documents_hash)) if version.documents_hash else Documents([])
    deltas = {metric: np.diff(np.array(pair, dtype=np.float64), axis=0)[0] for metric, pair in table.scores.items()}
    gains = [np.nan_to_num(deltas[each.metric]) * (1 if each.higher_is_better else -1) for each in spec.metrics]
    flagged = [{flag: set(rows) for flag, rows in own.items()} for own in table.flags]
    sought = (query.text or "").casefold()

    def is_kept(row: int) -> bool:
        return (
            query.line in (None, row + 1)
            and (query.flag is None or row in flagged[1][query.flag])
            and (query.domain is None or (known.domain or [])[row] == query.domain)
            and (query.document is None or known.document[row : row + 1] == [query.document])
            and query.min_length <= len(source[row]) <= (query.max_length or len(source[row]))
            and (not sought or any(sought in text[row].casefold() for text in (source, *outputs, *references.values())))
        )

    def segment(row: int) -> Segment:
        unspaced = is_unspaced(version.target_lang)
        baseline, candidate = (
            Translation(
                spans=spans,
                flags=[flag for flag, rows in flagged[side].items() if row in rows],
                scores={metric: pair[side][row] for metric, pair in table.scores.items()},
                ratings=ratings[side].get(row, []),
            )
            for side, spans in enumerate(differing_spans(outputs[0][row], outputs[1][row], by_character=unspaced))
        )
        return Segment(
            line=row + 1,
            domain=known.domain[row] if known.domain else None,
            document=known.document[row] if known.document else None,
            source=source[row],
            references={name: lines[row] for name, lines in references.items()},
            baseline=baseline,
            candidate=candidate,
            deltas={metric: None if np.isnan(each[row]) else each[row] for metric, each in deltas.items()},
        )

    rows = [row for row in _order(gains, query, len(source)).tolist() if is_kept(row)]
    ratings = [ratings_of(blobs, evidence, *each, query.of(rows)) for each in zip(spec.systems, outputs, strict=True)]
    first = gains[0] if gains else np.zeros(0)
    return Segments(
        total=len(rows),
        test_set=evidence.name,
        source_lang=version.source_lang,
        target_lang=version.target_lang,
        baseline=query.baseline,
        candidate=query.candidate,
        metrics=[each.info for each in sources],
        better=np.count_nonzero(first > 0),
        worse=np.count_nonzero(first < 0),
        same=np.count_nonzero(first == 0),
        flagged={flag: (len(flagged[0][flag]), len(own)) for flag, own in flagged[1].items()},
        by_domain=table.by_domain,
        by_length=table.by_length,
        segments=[segment(row) for row in query.of(rows)],
        warnings=distinct(warning for each in sources for warning in each.warnings),
    )
