"""Tables of human judgements and of imported metric scores."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from toship.errors import InvalidInput
from toship.formats.numbers import has_decimal_commas, read_number
from toship.formats.records import Control, File, Protocol, Row, SegmentIds, Table
from toship.formats.table_context import CONTEXT_COLUMNS, in_context
from toship.formats.tables import Cells, Form, column_key, read_cells
from toship.names import check_name
from toship.notices import Notice, notice
from toship.warning_codes import WarningCode
from toship.wording import counted, quoted

_SCORE_COLUMNS = {
    "system": ("system", "sys", "sysid", "systemid", "systemname", "sysname", "model", "engine"),
    "segment": ("segment", "line", "seg", "sid", "segid", "segmentid", "item", "itemid", "sentid", "sentenceid"),
    "score": ("score", "rawscr", "raw", "rawscore", "rating"),
    **CONTEXT_COLUMNS,
}
_JUDGEMENT_COLUMNS = {
    **_SCORE_COLUMNS,
    "annotator": ("annotator", "annotatorid", "rater", "raterid", "worker", "workerid", "judge", "username"),
    "z": ("z", "zscr", "zscore"),
    "type": ("type", "itemtype"),
}
# WMT's and Appraise's words for items that test the annotator.
CONTROLS: dict[str, Control] = {"BAD": "damaged", "BAD_REF": "damaged", "REF": "reference"}
_RANGES: dict[Protocol, tuple[float, float]] = {"da": (0, 100), "sqm": (0, 100), "esa": (0, 100), "mqm": (-math.inf, 0)}


@contextmanager
def located(file: str, place: str) -> Iterator[None]:
    """Puts the file and line in front of a refusal."""
    try:
        yield
    except InvalidInput as error:
        message = str(error)
        raise InvalidInput(f"{file}, {place}: {message[0].lower()}{message[1:]}") from None


def read_judgements(
    file: File,
    protocol: Protocol = "da",
    segment_ids: SegmentIds | None = None,
    encoding: str | None = None,
    extra_columns: Mapping[str, Sequence[str]] | None = None,
) -> Table:
    cells = read_cells(file, Form.of({**_JUDGEMENT_COLUMNS, **(extra_columns or {})}, ("system", "score")), encoding)
    if "segment" not in cells.headers and segment_ids != "none":
        raise InvalidInput(
            f"{file.name} has no `segment` column. If it holds one score for each whole system, set `segment_ids=none`."
        )
    return _read_rows(file.name, cells, segment_ids, protocol)


def read_ratings(file: File, protocol: Protocol, encoding: str | None = None) -> Table:
    """A filled-in rating sheet. Its items stand where segments would, and its systems are not known yet."""
    columns = {"segment": ("item",), "score": _SCORE_COLUMNS["score"], "annotator": _JUDGEMENT_COLUMNS["annotator"]}
    cells = read_cells(file, Form.of(columns, ("segment", "score")), encoding)
    for _, row in cells.rows:
        row["system"] = "blind"
    return _read_rows(file.name, cells, "opaque", protocol)


def check_range(score: float | None, protocol: Protocol) -> None:
    low, high = _RANGES[protocol]
    if score is not None and not low <= score <= high:
        scale = "is minus the weighted errors, so at most 0" if protocol == "mqm" else f"runs from {low} to {high}"
        raise InvalidInput(f"The score {score:g} is out of range: {protocol.upper()} {scale}.")


def read_scores(file: File, segment_ids: SegmentIds | None = None, encoding: str | None = None) -> Table:
    return _read_rows(file.name, read_cells(file, Form.of(_SCORE_COLUMNS, ("system", "score")), encoding), segment_ids)


def _read_rows(name: str, cells: Cells, segment_ids: SegmentIds | None, protocol: Protocol | None = None) -> Table:
    by_segment = "segment" in cells.headers
    if segment_ids and by_segment == (segment_ids == "none"):
        raise InvalidInput(
            f"{name} has {'a' if by_segment else 'no'} `segment` column, yet `segment_ids={segment_ids}`."
        )
    commas = cells.separator == ";" or has_decimal_commas(
        row.get(column, "") for _, row in cells.rows for column in ("score", "z")
    )
    rows, skipped = [], []
    checked: set[tuple[str, str]] = set()
    for line, row in cells.rows:
        if not row["score"]:
            skipped.append(line)
            continue
        with located(name, cells.place(line)):
            for kind in ("system", "segment", "annotator") if by_segment else ("system", "annotator"):
                value = row.get(kind, "")
                if (kind, value) not in checked and (value or kind != "annotator"):
                    checked.add((kind, check_name(kind, value)))
            rows.append(
                Row(
                    line,
                    row["system"],
                    row.get("segment", ""),
                    read_number(row["score"], "score", commas),
                    row.get("annotator", ""),
                    read_number(row["z"], "z-score", commas) if row.get("z") else None,
                    _count(row.get("judgements") or "1"),
                    CONTROLS.get(row.get("type", "").upper(), ""),
                )
            )
            if protocol:
                check_range(rows[-1].score, protocol)
    if all(row.control for row in rows):
        raise InvalidInput(f"{name} has no row with a score{' that counts' if rows else ''}.")
    if all(re.fullmatch(r"[0-9]+\.0", row.segment) for row in rows):  # a data frame's way to write whole numbers
        rows = [row._replace(segment=row.segment[:-2]) for row in rows]
    message = f"{name}: skipped {counted(len(skipped), 'row')} with an empty score."
    warnings = [notice(WarningCode.EMPTY_SCORE, message, skipped)] if skipped else []
    warnings += _similar_name_warnings(name, {row.system for row in rows})
    if controls := [row.line for row in rows if row.control]:
        message = f"{name}: {counted(len(controls), 'row')} of quality control will count in no mean."
        warnings.append(notice(WarningCode.QUALITY_CONTROL, message, controls))
    heading = column_key(cells.headers.get("segment", ""))
    return in_context(Table(name, rows, segment_ids if by_segment else "none", heading, warnings), cells)


def _similar_name_warnings(file: str, systems: set[str]) -> list[Notice]:
    spellings = defaultdict(list)
    for system in sorted(systems):
        spellings[unicodedata.normalize("NFKC", system).casefold().rstrip(".")].append(quoted(system))
    return [
        notice(
            WarningCode.SIMILAR_NAMES, f"{file}: {' and '.join(alike)} look alike, but are kept as different systems."
        )
        for alike in spellings.values()
        if len(alike) > 1
    ]


def _count(cell: str) -> int:
    if not (cell.isascii() and cell.isdigit() and len(cell) < 7 and int(cell)):
        raise InvalidInput(f"The count {quoted(cell)} is not a positive whole number.")
    return int(cell)
