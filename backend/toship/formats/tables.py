"""Tables as scripts and spreadsheets save them: delimited text, workbooks, JSON and JSON Lines."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from toship.errors import InvalidInput
from toship.formats.archives import is_workbook
from toship.formats.decoding import check_row_count, decode, split_lines, table_lines
from toship.formats.delimited import delimited_rows, split_cells
from toship.formats.json_records import parse_json
from toship.formats.records import File
from toship.formats.workbooks import DateCell, read_sheets
from toship.wording import listed, quoted

_TITLE_ROWS = 30  # how far down the header may be
_JSON = re.compile(r"\s*(\{\s*\"|\[\s*[{\]])")
_Header = tuple[int, str, list[str]]  # line, separator and headings


class NestedCell(str):
    """A JSON list, object or truth value, as JSON."""


@dataclass(frozen=True)
class Form:
    """The kind of table that a reader expects."""

    meaning: Callable[[str], str | None]  # the column that a heading stands for, if it is wanted
    required: Sequence[str]
    verbatim: bool = False  # cells hold translations
    nested: bool = False  # an optional column of JSON may hold `NestedCell`s

    @classmethod
    def of(cls, aliases: Mapping[str, Sequence[str]], required: Sequence[str], *, verbatim: bool = False) -> "Form":
        """`aliases` maps each wanted column to the `column_key`s that it may stand under."""
        meanings = {alias: column for column, names in aliases.items() for alias in names}
        return cls(lambda heading: meanings.get(column_key(heading)), required, verbatim)

    def columns_in(self, headings: Iterable[str]) -> set[str]:
        return set(filter(None, map(self.meaning, headings)))

    def fits(self, headings: Iterable[str]) -> bool:
        return self.columns_in(headings) >= set(self.required)

    def starts(self, text: str) -> bool:
        """Whether the first part of a file has this form's header."""
        if _JSON.match(text):
            return self.fits(re.findall(r'"((?:[^"\\]|\\.){1,200}+)"\s*:', text))
        return self.fits(_closest_header(split_lines(text), self)[2])


@dataclass(frozen=True)
class Cells:
    """The wanted columns of a table. `headers` gives the heading that each was found under."""

    headers: dict[str, str]
    rows: list[tuple[int, dict[str, str]]]  # line number and cells
    separator: str = ""
    unit: str = "line"

    def place(self, line: int) -> str:
        return f"{self.unit} {line}"


def column_key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def read_cells(file: File, form: Form, encoding: str | None = None) -> Cells:
    if is_workbook(file):
        return _read_workbook(file, form)
    text = decode(file, encoding)
    if _JSON.match(text):
        return _read_json(file.name, text, form)
    lines = table_lines(file.name, text)
    return read_under(_closest_header(lines, form), file.name, lines, form)


def read_under(header: _Header, name: str, lines: Sequence[str], form: Form) -> Cells:
    """For a caller that knows the headings. They are on line 0 if the file has none."""
    start, separator, headings = header
    _check_header(f"{name}, line {start}", headings, form, name)
    return _read_grid(name, header, delimited_rows(name, lines, separator, start, verbatim=form.verbatim), form, "line")


def _columns(place: str, headings: Sequence[str], form: Form) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, heading in enumerate(headings):
        if column := form.meaning(heading):
            if column in columns:
                two_headings = f"{quoted(headings[columns[column]])} and {quoted(heading)}"
                raise InvalidInput(f"{place}: {two_headings} could each be the {column} column. Rename or remove one.")
            columns[column] = index
    return columns


def _closest_header(lines: Sequence[str], form: Form) -> _Header:
    splits = []
    for number, line in enumerate(lines[:_TITLE_ROWS], 1):
        for separator in "\t;," if form.verbatim else "\t;,| ":
            headings = split_cells(line, separator)
            # Prose split at its spaces can name every column: "Score of each system".
            if separator != " " or _widths_agree(lines[number : number + _TITLE_ROWS], len(headings)):
                splits.append((number, separator, headings))
    return _closest(splits, form)


def _closest(candidates: Sequence[_Header], form: Form) -> _Header:
    """Of the first line that has all that is required, the best split. Failing that, what comes nearest."""
    if fitting := [each for each in candidates if form.fits(each[2])]:
        candidates = [each for each in fitting if each[0] == fitting[0][0]]
    return max(candidates, key=lambda each: (len(form.columns_in(each[2])), any(each[2])), default=(1, "", []))


def _widths_agree(following: Sequence[str], width: int) -> bool:
    return next((len(split_cells(line, " ")) == width for line in following if line.strip()), True)


def _check_header(place: str, headings: Sequence[str], form: Form, name: str) -> None:
    if not any(headings):
        raise InvalidInput(f"{name} is empty.")
    if missing := " or ".join(f"`{column}`" for column in form.required if column not in form.columns_in(headings)):
        raise InvalidInput(f"{place}: there is no {missing} column. Found: {listed(map(quoted, headings))}.")


def _read_grid(name: str, header: _Header, grid: Iterable[tuple[int, list[str]]], form: Form, unit: str) -> Cells:
    start, separator, headings = header
    columns = _columns(f"{name}, {unit} {start}", headings, form)
    width = max(index for index, heading in enumerate(headings, 1) if heading)
    # Spaces leave no mark where a cell is missing, and a line break in unquoted text splits its row in two.
    fewest = (
        max(columns.values()) + 1 if form.verbatim else width if separator == " " else columns[form.required[0]] + 1
    )
    rows = []
    for line, cells in grid:
        if not any(map(str.strip, cells)) or cells == headings:  # files joined with `cat` repeat their header
            continue
        if separator and (any(cells[width:]) or len(cells) < fewest):
            hint = " Is a decimal comma or a name with a comma unquoted?" if separator == "," else ""
            raise InvalidInput(f"{name}, {unit} {line}: {len(cells)} cells under {width} headings.{hint}")
        cells += [""] * (width - len(cells))
        rows.append((line, {column: cells[index] for column, index in columns.items()}))
    return Cells({column: headings[index] for column, index in columns.items()}, rows, separator, unit)


def _read_workbook(file: File, form: Form) -> Cells:
    sheets = read_sheets(file)
    headers = {
        title: _closest([(number, "", [cell.strip() for cell in cells]) for number, cells in grid[:_TITLE_ROWS]], form)
        for title, grid in sheets.items()
    }
    fitting = [title for title, header in headers.items() if form.fits(header[2])]
    if len(fitting) > 1:
        raise InvalidInput(f"{file.name}: the sheets {listed(map(quoted, fitting))} all hold such a table. Keep one.")
    title = next(iter(fitting or [title for title, grid in sheets.items() if grid]), "")
    header = headers.get(title, (1, "", []))
    _check_header(f"{file.name}, row {header[0]}", header[2], form, file.name)
    table = _read_grid(file.name, header, (row for row in sheets[title] if row[0] > header[0]), form, "row")
    for number, row in table.rows:
        for column, cell in row.items():
            if isinstance(cell, DateCell):
                what = f"the spreadsheet holds a date under {quoted(table.headers[column])}"
                raise InvalidInput(f"{file.name}, row {number}: {what}. Format that column as text, and type it again.")
            row[column] = cell if form.verbatim else cell.strip()
    return table


def _read_json(name: str, text: str, form: Form) -> Cells:
    if is_list := text.lstrip().startswith("["):
        check_row_count(name, text.count("{"))
        records = list(enumerate(parse_json(name, text), 1))
    else:
        records = [(n, parse_json(name, line, n)) for n, line in enumerate(table_lines(name, text), 1) if line.strip()]
    table = Cells({}, [], unit="record" if is_list else "line")
    known: dict[tuple[str, ...], dict[str, int]] = {}
    for number, record in records:
        place = f"{name}, {table.place(number)}"
        if not (record and isinstance(record, dict)):
            raise InvalidInput(f"{place}: expected an object with {listed(form.required)}.")
        if (keys := tuple(record)) not in known:
            _check_header(place, keys, form, place)
            known[keys] = _columns(place, keys, form)
            table.headers.update({column: keys[index] for column, index in known[keys].items()} | table.headers)
        cells = {column: record[keys[index]] for column, index in known[keys].items()}
        for column, value in cells.items():
            if isinstance(value, str | None):
                cells[column] = (value or "") if form.verbatim else (value or "").strip()
            elif form.nested and column not in form.required:
                cells[column] = NestedCell(json.dumps(value))
            else:
                raise InvalidInput(f"{place}: {quoted(table.headers[column])} must be text or a number.")
        table.rows.append((number, cells))
    return table
