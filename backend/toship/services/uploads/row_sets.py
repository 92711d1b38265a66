"""Merges a table's rows into those stored: the rules that judgements and imported scores share."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy.orm import Session

from toship.errors import Conflict, InvalidInput, NotFound
from toship.formats.records import Documents, Row, Span, Table
from toship.formats.segment_ids import line_number, resolve_segment_ids
from toship.formats.table_context import check_documents, check_languages
from toship.notices import Notice, notice
from toship.results.catalogue import Change, JudgementRow, MarkedError, TableReceipt
from toship.services.paging import Paging
from toship.services.uploads.system_names import near_match_warnings, near_matches, systems_on
from toship.storage import catalogue
from toship.storage.blobs import Blobs, encode_columns
from toship.storage.tables import Output, Project, RowSet, TestSetVersion
from toship.warning_codes import WarningCode
from toship.wording import counted, quoted

_STORED = ("segment", "score", "annotator", "z", "judgements")
_FEWEST_TO_TELL = 10  # rows, before their being equal is no coincidence
_KINDS = {"line": "line numbers", "opaque": "opaque segment ids", "none": "one score per system"}


def encode_rows(rows: Sequence[Row]) -> bytes:
    """Encodes rows in a fixed order, so that neither their hash nor any result depends on the order of uploads."""
    ordered = sorted(rows, key=lambda row: (len(row.segment), row.segment, row.annotator, repr(_value(row))))
    names = [*_STORED, *(name for name in ("control", "spans") if any(getattr(row, name) for row in rows))]
    return encode_columns({name: [getattr(row, name) for row in ordered] for name in names})


def load_rows(blobs: Blobs, stored: RowSet) -> list[Row]:
    return decode_rows(stored.system.name, blobs.columns(stored.hash))


def decode_rows(system: str, columns: Mapping[str, Any]) -> list[Row]:
    count = len(columns["segment"])
    spans = [tuple(Span(*span) for span in own) for own in columns.get("spans", [()] * count)]
    every = *(columns[name] for name in _STORED), columns.get("control", [""] * count), spans
    return [Row(0, system, *values) for values in zip(*every, strict=True)]


def page_of_rows(blobs: Blobs, sets: Sequence[RowSet], paging: Paging) -> tuple[list[JudgementRow], int]:
    rows: list[Row] = []
    start = 0
    for stored in sets:
        if start + stored.rows > paging.offset and len(rows) < paging.limit:
            rows += load_rows(blobs, stored)[max(0, paging.offset - start) :]
        start += stored.rows
    return [_shown(row) for row in rows[: paging.limit]], start


def chosen_sets(sets: Sequence[RowSet], system: str | None, version: int | None) -> list[RowSet]:
    """Picks one system's rows or all systems', in the version asked for or else in the current one."""
    chosen = [
        stored
        for stored in sets
        if system in (None, stored.system.name) and (stored.version == version if version else stored.is_current)
    ]
    if not chosen and (system or version):
        raise NotFound("No rows are stored for that system and version.")
    return chosen


@dataclass
class Merge:
    table: Table  # with its segment ids settled
    rows: dict[str, list[Row]] = field(default_factory=dict)  # all of each system that has changed
    added: int = 0
    replaced: int = 0
    had_rows: bool = False
    near_matches: dict[str, str] = field(default_factory=dict)
    renewed: set[str] = field(default_factory=set)  # systems whose stored rows were all sent again to replace them

    @property
    def change(self) -> Change:
        return "unchanged" if not self.rows else "updated" if self.had_rows else "created"

    @property
    def told(self) -> str:
        return f"{self.added:,} new, {self.replaced:,} replaced"

    def receipt(self, dry_run: bool, warnings: list[Notice]) -> TableReceipt:
        rows = self.table.rows
        return TableReceipt(
            change=self.change,
            dry_run=dry_run,
            warnings=self.table.warnings + near_match_warnings(self.near_matches) + warnings,
            near_matches=self.near_matches,
            rows=len(rows),
            added=self.added,
            replaced=self.replaced,
            already_stored=len(rows) - self.added - self.replaced,
            systems=sorted({row.system for row in rows}),
            segment_ids=str(self.table.segment_ids),
            preview=[_shown(row) for row in rows[:5]],
        )


def refuse_misplaced(blobs: Blobs, version: TestSetVersion, table: Table) -> None:
    """Refuses a table whose own columns name other languages or documents than the test set has."""
    check_languages(table, version.source_lang, version.target_lang)
    if (
        table.documents
        and version.documents_hash
        and resolve_segment_ids(table, version.segments).segment_ids == "line"
    ):
        check_documents(table, Documents(**blobs.columns(version.documents_hash)).document)


def merge(blobs: Blobs, stored: Sequence[RowSet], table: Table, segments: int, *, overwrite: bool) -> Merge:
    asked = table.segment_ids
    table, kept, converted = _reconcile(blobs, stored, table, segments, overwrite)
    result = Merge(table, had_rows=bool(stored))
    incoming: dict[str, list[Row]] = defaultdict(list)
    for row in table.rows:
        incoming[row.system].append(row)
    for system, rows in incoming.items():
        cells, sent = _by_cell(kept.get(system, [])), _by_cell(rows)
        if asked in ("line", "line0") and _is_shifted_copy(kept.get(system, []), rows):
            if not overwrite:
                raise Conflict(
                    f"{table.file} holds the rows that are stored for {system}, one line off. "
                    "If those were read with the wrong `segment_ids`, set `replace=true` to move them."
                )
            cells = {}
        if _mixes_means_and_singles(kept.get(system, []), rows):
            if not overwrite:
                raise Conflict(
                    f"{table.file} and the rows stored for {system} are single judgements and means of them, which "
                    "would count twice. Set `replace=true` to keep only this file's."
                )
            cells = {}
        if overwrite and sent.keys() >= cells.keys():
            result.renewed.add(system)
        before = result.added + result.replaced
        for cell, new in sent.items():
            old = cells.get(cell, [])
            old_values, new_values = Counter(map(_value, old)), Counter(map(_value, new))
            if new_values <= old_values:
                continue
            # A cumulative export may hold a repeat that the last one lacked.
            if old_values <= new_values:
                result.added += len(new) - len(old)
            elif overwrite:
                result.replaced += len(new)
            else:
                raise _changed_score(table, old, new)
            cells[cell] = new
        if result.added + result.replaced > before:
            result.rows[system] = [row for rows in cells.values() for row in rows]
    if converted:
        result.rows = kept | result.rows
    return result


def _is_shifted_copy(stored: Sequence[Row], rows: Sequence[Row]) -> bool:
    """Whether the rows are the stored ones, one line off: the same file sent as `line` and then as `line0`."""

    def shifted(some: Sequence[Row], by: int) -> Counter[tuple[object, ...]]:
        return Counter((int(row.segment) + by, row.annotator, _value(row)) for row in some)

    if (
        len(stored) != len(rows)
        or len(rows) < _FEWEST_TO_TELL
        or not all(row.segment.isdecimal() for row in (*stored, *rows))
    ):
        return False
    return shifted(stored, 0) in (shifted(rows, 1), shifted(rows, -1))


def _mixes_means_and_singles(stored: Sequence[Row], rows: Sequence[Row]) -> bool:
    return any(
        not {row.segment for row in means if row.judgements > 1}.isdisjoint(r.segment for r in singles if r.annotator)
        for means, singles in ((stored, rows), (rows, stored))
    )


def store(
    session: Session,
    owner: Project,
    version: TestSetVersion,
    stored: Mapping[str, RowSet],
    merged: Merge,
    build: Callable[[list[Row]], RowSet],
) -> None:
    """Writes a new version for each system that has changed. `build` gives it the columns of its own kind."""
    blobs = Blobs(session, owner.id)
    if len(names := {row.system for row in merged.table.rows}) > len(names & stored.keys()):
        merged.near_matches = near_matches(names, systems_on(session, version.test_set_id))
    outputs = catalogue.current(session, Output, Output.test_set_id == version.test_set_id)
    output_hashes = {output.system.name: output.hash for output in outputs} | merged.table.given_to

    def date(rows: RowSet, name: str) -> None:
        rows.output_hash, rows.was_outdated = output_hashes.get(name), name in merged.table.given_to
        rows.made_on = merged.table.made_on.get(name, [])

    for name in merged.renewed & stored.keys() - merged.rows.keys():
        date(stored[name], name)
    for name, system in catalogue.ensure_systems(session, owner, merged.rows).items():
        rows, earlier = merged.rows[name], stored.get(name)
        later = build(rows)
        later.test_set_id, later.system = version.test_set_id, system
        later.hash, later.rows = blobs.put(encode_rows(rows)), len(rows)
        later.segment_ids = str(merged.table.segment_ids)
        if earlier and name not in merged.renewed:
            later.output_hash, later.was_outdated = earlier.output_hash, earlier.was_outdated
            later.made_on = earlier.made_on
        else:
            date(later, name)
        catalogue.supersede(session, earlier, later)


def _reconcile(
    blobs: Blobs, stored: Sequence[RowSet], table: Table, segments: int, overwrite: bool
) -> tuple[Table, dict[str, list[Row]], bool]:
    """Makes the table and the stored rows use one kind of segment id, or a file sent twice would count twice.

    Returns the table with its kind settled, the stored rows that matter, and whether those changed kind.
    """
    asked, kind = table.segment_ids, stored[0].segment_ids if stored else None
    settled = resolve_segment_ids(table, segments)
    if asked is None and kind == "opaque" and settled.segment_ids == "line":
        message = "The segment ids are kept opaque, like those stored. To make all lines, set `segment_ids=line`."
        warnings = [*table.warnings, notice(WarningCode.OPAQUE_SEGMENT_IDS, message)]
        settled = replace(table, segment_ids="opaque", warnings=warnings)
    systems = {row.system for row in table.rows}
    if kind is None or kind == settled.segment_ids:
        return settled, {s.system.name: load_rows(blobs, s) for s in stored if s.system.name in systems}, False

    clash = f"{table.file} has {_KINDS[str(settled.segment_ids)]}, but the rows stored have {_KINDS[kind]}."
    if asked is None and kind == "line":
        raise Conflict(f"{clash} If these are line numbers too, set `segment_ids=line`.")
    if "none" in (kind, settled.segment_ids):
        if not (overwrite and systems >= {s.system.name for s in stored}):
            raise Conflict(f"{clash} Send every system with `replace=true`, or delete those first.")
        return settled, {}, True
    if not overwrite:
        raise Conflict(f"{clash} Set `replace=true` to read the stored ids in the same way.")
    kept = {s.system.name: load_rows(blobs, s) for s in stored}
    if asked in ("line", "line0"):
        for rows in kept.values():
            for index, row in enumerate(rows):
                if not (line := line_number(row.segment, segments, asked)):
                    raise Conflict(f"{clash} The stored id {quoted(row.segment)} is no line. Delete those rows first.")
                rows[index] = row._replace(segment=line)
    return settled, kept, True


def _by_cell(rows: Sequence[Row]) -> dict[tuple[str, str, str], list[Row]]:
    cells: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
    for row in rows:
        cells[row.segment, row.annotator, row.control].append(row)
    return cells


def _value(row: Row) -> tuple[object, ...]:
    return row.score, row.z, row.judgements, row.control, row.spans


def _changed_score(table: Table, old: Sequence[Row], new: Sequence[Row]) -> Conflict:
    def told(row: Row) -> str:
        parts = [f"{row.score}" if row.score is not None else "", f"z = {row.z}" if row.z is not None else ""]
        if row.spans:
            parts.append(f"with {counted(len(row.spans), 'marked error')}")
        return ", ".join(filter(None, parts))

    row = next(row for row in new if Counter(map(_value, new))[_value(row)] > Counter(map(_value, old))[_value(row)])
    where = f" on segment {row.segment}" if row.segment else ""
    who = f" from {row.annotator}" if row.annotator else ""
    return Conflict(
        f"{table.file}, line {row.line}: {row.system}{where} has the score {told(old[0])}{who}, not {told(row)}. "
        "Set `replace=true` to overwrite it."
    )


def refuse_repeats(table: Table) -> None:
    """Refuses two rows for one system and segment. A metric's score, or a whole system's, has only one value."""
    seen: dict[tuple[str, str], Row] = {}
    for row in table.rows:
        if (first := seen.setdefault((row.system, row.segment), row)) is not row:
            where = f" on segment {row.segment}" if row.segment else ""
            hint = "" if row.segment else " Scores by segment need a column named `segment`."
            raise InvalidInput(
                f"{table.file}, line {row.line}: {row.system} has a score{where} on line {first.line} already.{hint}"
            )


def _shown(row: Row) -> JudgementRow:
    return JudgementRow(
        system=row.system,
        segment=row.segment or None,
        score=row.score,
        annotator=row.annotator or None,
        z=row.z,
        control=row.control or None,
        errors=[MarkedError(**span._asdict()) for span in row.spans],
    )
