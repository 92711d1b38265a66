"""The `documents` file: which document and domain each segment belongs to."""

from toship.errors import InvalidInput
from toship.formats.delimited import split_cells
from toship.formats.records import Documents, Text
from toship.formats.tables import column_key
from toship.formats.text import fit
from toship.wording import quoted

DOCUMENT_COLUMNS = {
    **dict.fromkeys(("document", "doc", "docid", "documentid", "docname"), "document"),
    "domain": "domain",
    **dict.fromkeys(("origlang", "originallanguage"), "origlang"),
}


def read_documents(text: Text, segments: int) -> Documents:
    separator, header = _header(text, segments)
    lines = fit(Text(text.file, text.lines[bool(header) :]), segments, "the source").lines
    rows = [split_cells(line, separator) if header else split_cells(line.rstrip(), "\t") for line in lines]
    names = header or (["document"] if len(rows[0]) == 1 else ["domain", "document"])
    for number, row in enumerate(rows, 1 + bool(header)):
        if len(row) != len(names) or not all(cell for name, cell in zip(names, row, strict=True) if name):
            wanted = " and ".join(name for name in names if name)
            shown = quoted(text.lines[number - 1])
            raise InvalidInput(f"{text.file}, line {number}: expected the segment's {wanted}, found {shown}.")
    columns = {name: [row[place] for row in rows] for place, name in enumerate(names) if name}
    return Documents(columns.get("document", []), columns.get("domain"), columns.get("origlang"))


def _header(text: Text, segments: int) -> tuple[str, list[str]]:
    """The separator and each column's meaning ("" to ignore it), or no columns if there is no header."""
    first = text.lines[0]
    separator = next((candidate for candidate in "\t;," if candidate in first), "\t")
    names = [DOCUMENT_COLUMNS.get(column_key(cell), "") for cell in split_cells(first, separator)]
    # A document may itself be called "doc": with no line to spare, and other lines like it, that is no header.
    is_data = len(text.lines) == segments and first in text.lines[1:]
    if not any(names) or is_data:
        return separator, []
    if len(set(filter(None, names))) < len(list(filter(None, names))):
        raise InvalidInput(f"{text.file}, line 1: the header names the same thing twice.")
    return separator, names
