"""Gives all of an imported metric's scores on a test set one kind of segment id, so that none counts twice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from toship.errors import Conflict
from toship.formats.records import Table
from toship.formats.segment_ids import line_number, resolve_segment_ids
from toship.notices import notice
from toship.services.uploads.merging import Merge, merge, refuse_repeats
from toship.services.uploads.row_sets import KINDS_OF_ID, load_rows
from toship.storage.blobs import Blobs
from toship.storage.tables import RowSet
from toship.warning_codes import WarningCode
from toship.wording import listed, quoted


def merge_scores(blobs: Blobs, stored: Sequence[RowSet], table: Table, segments: int, *, overwrite: bool) -> Merge:
    asked, kind = table.segment_ids, stored[0].segment_ids if stored else None
    settled = resolve_segment_ids(table, segments)
    refuse_repeats(settled)
    if asked is None and kind == "opaque" and settled.segment_ids == "line":
        settled = kept_opaque(table)
    systems = table.rows.systems
    if kind is None or kind == settled.segment_ids:
        kept = {each.system.name: load_rows(blobs, each) for each in stored if each.system.name in systems}
        return replace(merge(kept, settled, asked, overwrite=overwrite), had_rows=bool(stored))

    clash = f"{table.file} has {KINDS_OF_ID[str(settled.segment_ids)]}, but the rows stored have {KINDS_OF_ID[kind]}."
    others = sorted({each.system.name for each in stored} - systems)
    if asked is None and kind == "line":
        raise Conflict(f"{clash} If these are line numbers too, set `segment_ids=line`.")
    if "none" in (kind, settled.segment_ids):
        if others or not overwrite:
            raise Conflict(f"{clash} Send every system with `replace=true`, or delete those first.")
        removed = Counter({each.system.name: each.rows for each in stored})
        return replace(merge({}, settled, asked, overwrite=True), had_rows=True, removed=removed)
    if not overwrite:
        raise Conflict(f"{clash} Set `replace=true` to read the stored ids in the same way.")

    kept = {each.system.name: load_rows(blobs, each) for each in stored}
    if asked in ("line", "line0"):

        def as_line(segment: str) -> str:
            if line := line_number(segment, segments, asked):
                return line
            raise Conflict(f"{clash} The stored id {quoted(segment)} is no line. Delete those rows first.")

        kept = {system: replace(rows, segment=rows.segment.map(as_line)) for system, rows in kept.items()}
    if others:
        message = f"The stored scores of {listed(others)} now have {KINDS_OF_ID[str(settled.segment_ids)]} too."
        settled = replace(settled, warnings=[*settled.warnings, notice(WarningCode.IDS_CHANGED, message)])
    merged = merge(kept, settled, asked, overwrite=True)
    return replace(merged, rows=kept | merged.rows, had_rows=True)


def kept_opaque(table: Table) -> Table:
    """A table whose ids look like lines, but which continues rows with opaque ids."""
    message = "The segment ids are kept opaque, like those stored. If they are line numbers, set `segment_ids=line`."
    return replace(
        table, segment_ids="opaque", warnings=[*table.warnings, notice(WarningCode.OPAQUE_SEGMENT_IDS, message)]
    )
