"""Columns that say where a table's scores belong. Ignored, they would pool scores of different sentences."""

from collections.abc import Sequence
from dataclasses import replace

from toship.errors import InvalidInput
from toship.formats.records import Table
from toship.formats.segment_ids import id_in_document, line_number
from toship.formats.tables import Cells
from toship.languages import is_language, is_pair, is_same_language, split_pair
from toship.names import is_storable
from toship.notices import notice
from toship.warning_codes import WarningCode
from toship.wording import listed, quoted

# By preference: beside `doc`, MQM's `doc_id` numbers the segments within it.
_DOCUMENTS = ("document", "doc", "docname", "documentid", "docid")
CONTEXT_COLUMNS = {
    "language pair": ("lp", "langpair", "languagepair"),
    "pair": ("pair",),
    "source language": ("srclang", "sourcelang", "sourcelanguage"),
    "target language": ("tgtlang", "trglang", "targetlang", "targetlanguage"),
    **{name: (name,) for name in _DOCUMENTS},
}


def in_context(table: Table, cells: Cells) -> Table:
    table = replace(table, languages=_languages(table.file, cells))
    column = next((name for name in _DOCUMENTS if name in cells.headers), None)
    if not column or table.segment_ids == "none":
        return table
    documents = {line: row.get(column, "") for line, row in cells.rows}
    seen: dict[tuple[str, str], str] = {}
    for row in table.rows:
        document = "" if row.control else documents[row.line]
        if document and seen.setdefault((row.system, row.segment), document) != document:
            two_documents = f"{quoted(seen[row.system, row.segment])} and in {quoted(document)}"
            return _within_documents(
                table, documents, f"{cells.place(row.line)}: segment {row.segment} is in {two_documents}"
            )
    return replace(table, documents={segment: document for (_, segment), document in seen.items()})


def check_languages(table: Table, source_lang: str, target_lang: str) -> None:
    for side, own, tag in zip(("source", "target"), table.languages, (source_lang, target_lang), strict=True):
        if is_language(own) and not is_same_language(own, tag):
            raise InvalidInput(f"The {side} language in {table.file} is {own}, but the test set's is {tag}.")


def check_documents(table: Table, documents: Sequence[str]) -> None:
    """For ids that are taken as lines. `documents` are the test set's."""
    known = set(documents)
    for segment, document in table.documents.items():
        line = line_number(segment, len(documents), table.segment_ids or "line")
        if line and document in known and documents[int(line) - 1] != document:
            raise InvalidInput(
                f"{table.file} puts segment {segment} in {quoted(document)}, but line {line} of the test set is in "
                f"{quoted(documents[int(line) - 1])}. Number the segments through the whole test set."
            )


def _languages(name: str, cells: Cells) -> tuple[str, str]:
    def only(column: str) -> str:
        values = {row.get(column, "") for _, row in cells.rows} - {""} if column in cells.headers else set()
        if column == "pair":  # it may as well number pairs of outputs
            values = set(filter(is_pair, values))
        if len({value.lower() for value in values}) > 1:
            mixed = listed(map(quoted, sorted(values)))
            raise InvalidInput(f"{name} mixes {mixed}. Send each pair's rows to its own test set.")
        return min(values, default="")

    pair, sides = only("language pair") or only("pair"), (only("source language"), only("target language"))
    return split_pair(pair) if is_pair(pair) else sides


def _within_documents(table: Table, documents: dict[int, str], proof: str) -> Table:
    if table.segment_ids in ("line", "line0"):
        raise InvalidInput(f"{table.file}, {proof}, so the ids are not line numbers.")
    if not all(map(is_storable, set(documents.values()))):
        raise InvalidInput(f"{table.file}: NUL and lone surrogates in a document's name are not text.")
    rows = [row._replace(segment=id_in_document(documents[row.line], row.segment)) for row in table.rows]
    message = f"{table.file}, {proof}. So the ids count within documents, and are not joined to text."
    warnings = [*table.warnings, notice(WarningCode.OPAQUE_SEGMENT_IDS, message)]
    return replace(table, rows=rows, segment_ids="opaque", warnings=warnings)
