"""One table with a row per segment: its source, its references and a column for each system."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence

from toship.errors import InvalidInput
from toship.formats.archives import is_workbook
from toship.formats.documents import DOCUMENT_COLUMNS
from toship.formats.layouts.base import NO_LANGUAGES, Claim, Layout, Pair, Peek, Reading
from toship.formats.layouts.wmt_text import TEXT_FILES, WMT_XML
from toship.formats.records import Documents, File
from toship.formats.table_context import CONTEXT_COLUMNS
from toship.formats.tables import Cells, Form, NestedCell, column_key, located, read_cells
from toship.formats.test_sets import assemble, outputs_of
from toship.languages import pair_name, split_pair
from toship.notices import notice
from toship.warning_codes import WarningCode
from toship.wording import listed, quoted

_NAMED = {
    **DOCUMENT_COLUMNS,
    **dict.fromkeys(("source", "src", "sourcetext", "sourcesegment", "original"), "source"),
    **dict.fromkeys((*CONTEXT_COLUMNS["language pair"], *CONTEXT_COLUMNS["pair"]), "pair"),
    **dict.fromkeys(CONTEXT_COLUMNS["source language"], "source language"),
    **dict.fromkeys(CONTEXT_COLUMNS["target language"], "target language"),
    **dict.fromkeys(("system", "sys", "systemname", "model", "engine"), "system"),
}
_REFERENCE = re.compile(r"(?i:references?|refs?)(?:(?i:[ _](?:text|translation))|[ _.:-]+(.+)|([A-Z]|\d+))?")
_BASELINE = re.compile(r"(?i)(?<![a-z])(model|system|sys|engine|n?mt|baseline)(?![a-z])")  # "reference model"
_TARGET = re.compile(r"(target|tgt|trg|human|gold|groundtruth)(text|translation|reference|ref|standard)?")
_REMARK = re.compile(r"[(\[][^()\[\]]*[)\]]\s*$")  # "Source (DE)"
_NO_TRANSLATION = re.compile(
    r"(seg(ment)?|sent(ence)?|string|row)?(id|no|number)?|index|line|key|comments?|notes?|context|unnamed\d*"
    r"|ref(erence)?(id|no|nr|number|code|key)"
)
_NUMERIC = re.compile(r"[\d\s.,eE+%−-]*|True|False|TRUE|FALSE")
_OTHER = "column "


def _bare_key(heading: str) -> str:
    return column_key(_REMARK.sub("", heading))


def _meaning(heading: str) -> str | None:
    key = column_key(heading) or heading.strip().removeprefix("#")
    if _NAMED.get(_bare_key(heading)) == "source":
        return "source"
    return _NAMED.get(key) or (None if _NO_TRANSLATION.fullmatch(key) else _OTHER + heading.strip())


_FORM = Form(_meaning, ("source",), verbatim=True, nested=True)


class Spreadsheet(Layout):
    name = "a spreadsheet with a source column"

    def claim(self, file: Peek) -> Claim | None:
        suffix = file.name.lower().partition(".")[2].rpartition(".")[2]
        is_zipped = file.start.startswith("PK\x03\x04") and suffix in ("xlsx", "xlsm", "")
        if is_zipped or (suffix in ("csv", "tsv", "txt", "json", "jsonl", "ndjson", "") and _FORM.starts(file.start)):
            return Claim(yields_to=(TEXT_FILES, WMT_XML))
        return None

    def read(self, files: Sequence[File], reading: Reading) -> None:
        for file in files:
            with reading.whole_or_left_out(file.name, "Its text, references and outputs are left out."):
                _read_file(file, reading)


def _read_file(file: File, reading: Reading) -> None:
    try:
        cells = read_cells(file, _FORM)
    except InvalidInput as error:
        if not (is_workbook(file) and "there is no `source` column" in str(error)):
            raise
        reading.pass_over([file], "it has no `source` column")
        return
    if "system" in cells.headers:
        reading.pass_over([file], "it has a row for each system, not a column")
        return
    for pair, rows in _by_pair(file, cells, reading.languages_of(file)).items():
        if pair:
            _add(file, pair, Cells(cells.headers, rows, unit=cells.unit), reading)
        else:
            reading.pass_over([file], NO_LANGUAGES)


def _by_pair(file: File, cells: Cells, default: Pair | None) -> dict[Pair | None, list[tuple[int, dict[str, str]]]]:
    if not cells.rows:
        raise InvalidInput(f"{file.name} has no row under its header.")
    by_pair = defaultdict(list)
    for line, row in cells.rows:
        codes = [row.get(f"{side} language", "").strip() for side in ("source", "target")]
        with located(file.name, cells.place(line)):
            named = row.get("pair", "").strip() or (all(codes) and pair_name(*codes))
            by_pair[split_pair(named) if named else default].append((line, row))
    return by_pair


def _add(file: File, pair: Pair, cells: Cells, reading: Reading) -> None:
    def column(key: str) -> list[str]:
        return [row.get(key, "") for _, row in cells.rows]

    def label(key: str) -> list[str] | None:
        values = [value.strip() for value in column(key)]
        if any(isinstance(value, NestedCell) for value in column(key)):
            raise InvalidInput(f"{file.name}: the {key} must be text or a number.")
        if any(values) and not all(values):
            raise InvalidInput(f"{file.name}, {cells.place(cells.rows[values.index('')][0])}: the {key} is empty.")
        return values if any(values) else None

    texts = {key.removeprefix(_OTHER): column(key) for key in cells.headers if key.startswith(_OTHER)}
    for name in [name for name in texts if _REFERENCE.fullmatch(name)]:
        if several := _listed_references(texts[name]):
            del texts[name]
            texts |= {f"{name} {n}": lines for n, lines in enumerate(several, 1)}
    if wordless := [name for name, lines in texts.items() if not _is_text(lines)]:
        reading.pass_over([file], f"columns with no text: {listed(map(quoted, wordless))}")
    texts = {name: lines for name, lines in texts.items() if name not in wordless}
    named = _reference_names(list(texts))
    references = {title: texts.pop(name) for name, title in named.items()}
    is_plain = all(len(title) == 1 for title in named.values()) and not any(
        _REFERENCE.match(name) or _TARGET.fullmatch(_bare_key(name)) for name in texts
    )
    if reading.wants(pair) and not (named and is_plain):
        as_references, as_systems = (listed(map(quoted, each), 20) or "none" for each in (named, texts))
        message = f"{file.name}: columns read as references: {as_references}; as systems: {as_systems}."
        reading.warnings.append(notice(WarningCode.COLUMNS, f"{message} To mark a reference, head it `reference`."))
    known = Documents(label("document") or [], label("domain"), label("origlang"))
    text = assemble(file.name, column("source"), references, None if known == Documents([]) else known)
    reading.add_text(file, pair, text, outputs_of(file.name, texts))


def _is_text(cells: Sequence[str]) -> bool:
    return not (all(map(_NUMERIC.fullmatch, cells)) or any(isinstance(cell, NestedCell) for cell in cells))


def _listed_references(cells: Sequence[str]) -> list[list[str]]:
    """Splits cells that hold JSON lists of equal length into one column for each place in the list."""
    rows = [json.loads(cell) if isinstance(cell, NestedCell) else None for cell in cells]
    lists = [row for row in rows if isinstance(row, list) and all(isinstance(each, str) for each in row)]
    is_regular = len(lists) == len(rows) and len(set(map(len, lists))) == 1
    return [list(column) for column in zip(*lists, strict=True)] if is_regular else []


def _reference_names(headings: Sequence[str]) -> dict[str, str]:
    """Returns the name of each reference, by the heading of its column."""
    matches = {name: _REFERENCE.fullmatch(name) for name in headings if not _BASELINE.search(name)}
    named = {name: (match[1] or match[2] or "A").strip("()[] ") or "A" for name, match in matches.items() if match}
    named = named or {name: name for name in matches if _TARGET.fullmatch(_bare_key(name))}
    return named if len(set(named.values())) == len(named) else {name: name for name in named}
