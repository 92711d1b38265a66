"""Excel workbooks as rows of text."""

import io
import re
import warnings
import zipfile
from datetime import date, time, timedelta
from typing import IO, Any

from toship import limits
from toship.errors import InvalidInput, Refusal, TooLarge
from toship.formats.archives import unpacked_size
from toship.formats.records import File

Grid = list[tuple[int, list[str]]]  # rows with their numbers

_WORKSHEET = re.compile(rb"<((?:\w+:)?)worksheet\b")
_PIECE_BYTES = 2**20
_LONGEST_TAG = 32


class DateCell(str):
    """Spreadsheets make dates of ids such as 1-2 and scores such as 12.5, and what was typed is then lost."""


def read_sheets(file: File) -> dict[str, Grid]:
    """Visible sheets by title, without their empty rows. A formula gives the value that was saved with it."""
    import openpyxl  # slow to import, and rarely needed

    unpacked_size(file)
    sheets: dict[str, Grid] = {}
    cells = 0
    try:
        _check_cell_count(file.name, _count_written_cells(file))
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not read
            book = openpyxl.load_workbook(io.BytesIO(file.content), read_only=True, data_only=True)
            for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
                sheet.reset_dimensions()  # some writers declare too few rows
                rows = sheets[sheet.title] = []
                for number, row in enumerate(sheet.iter_rows(), 1):
                    _check_cell_count(file.name, cells := cells + max(1, len(row)))  # with the gaps between them
                    if row and any(texts := ["" if cell.value is None else _text(cell) for cell in row]):
                        rows.append((number, texts))
    except Refusal:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        cause = str(error).partition("\n")[0][:200]
        raise InvalidInput(f"{file.name} is a workbook that cannot be read: {cause}") from None
    return sheets


def _count_written_cells(file: File) -> int:
    """Counts the tags of cells without parsing, which would take minutes to reach the limit."""
    count = 0
    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        for name in archive.namelist():
            with archive.open(name) as part:
                piece = _next_tags(part)
                if not (root := _WORKSHEET.search(piece)):
                    continue
                tags = b"<%bc " % root[1], b"<%bc>" % root[1]
                while piece and count <= limits.WORKBOOK_CELLS:
                    count += sum(map(piece.count, tags))
                    piece = _next_tags(part)
    return count


def _next_tags(xml: IO[bytes]) -> bytes:
    """A piece of XML that does not end within the name of a tag."""
    piece = xml.read(_PIECE_BYTES)
    while not piece.endswith((b" ", b">")) and len(piece) < _PIECE_BYTES + _LONGEST_TAG and (more := xml.read(1)):
        piece += more
    return piece


def _check_cell_count(name: str, cells: int) -> None:
    if cells > limits.WORKBOOK_CELLS:
        raise TooLarge(f"{name} has more than the limit of {limits.WORKBOOK_CELLS:,} cells.")


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, date | time | timedelta):
        return DateCell(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if type(value) is int and re.fullmatch("0+", cell.number_format or ""):  # 007, shown as such
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, str):
        return value.replace("_x000D_", "\r")
    return str(value)
