"""Whether a table's segment ids are line numbers, which alone may be joined to text."""

import re
from dataclasses import replace

from toship.errors import InvalidInput
from toship.formats.records import SegmentIds, Table
from toship.notices import notice
from toship.warning_codes import WarningCode
from toship.wording import quoted

# Spreadsheets and data frames turn 7 into 7.0.
_WHOLE = re.compile(r"([0-9]{1,9})(?:[.,]0*)?")


def line_number(segment: str, segments: int, ids: SegmentIds = "line") -> str | None:
    """The id as a line counted from 1, or None if it is not one."""
    match = _WHOLE.fullmatch(segment)
    number = int(match[1]) + (ids == "line0") if match else 0
    return str(number) if 1 <= number <= segments else None


def id_in_document(document: str, item: str) -> str:
    """An opaque id for an item whose number counts within its document."""
    return f"{document[-150:].strip().replace('/', '|')}:{item}" if document else item


def resolve_segment_ids(table: Table, segments: int) -> Table:
    """The table with `segment_ids` settled and lines counted from 1. `segments` is 0 for a test set with no text."""
    ids = table.segment_ids
    if ids in ("none", "opaque"):
        return table
    if not segments:
        message = "The test set has no text, so the segment ids are kept as opaque."
        return _opaque(table, message if ids else None)
    lines = table.rows.segment.map(lambda segment: line_number(segment, segments, ids or "line") or "")
    stray = table.rows.at(lines.first_row_of("")) if "" in lines.values else None
    if ids is None and (stray or table.segment_column not in ("segment", "line")):
        message = f"{table.file}: the segment ids are treated as opaque, so they are not joined to text or documents."
        if stray is None:
            message += " If they are line numbers, set `segment_ids=line`."
        elif all(line_number(segment, segments, "line0") for segment in table.rows.segment.values):
            message += " If they are line numbers counted from 0, set `segment_ids=line0`."
        else:
            message += f" On line {stray.line}, {quoted(stray.segment)} is not a line from 1 to {segments}."
        return _opaque(table, message)
    if stray:
        span = f"0 to {segments - 1}" if ids == "line0" else f"1 to {segments}"
        raise InvalidInput(
            f"{table.file}, line {stray.line}: segment {quoted(stray.segment)} is not a line from {span}."
        )
    return replace(table, rows=replace(table.rows, segment=lines), segment_ids="line")


def _opaque(table: Table, message: str | None) -> Table:
    warnings = [notice(WarningCode.OPAQUE_SEGMENT_IDS, message)] if message else []
    return replace(table, segment_ids="opaque", warnings=table.warnings + warnings)
