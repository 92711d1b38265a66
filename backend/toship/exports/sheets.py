"""Writes tables so that users' text stays text in a spreadsheet, in Markdown and in LaTeX."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from toship.charts import numbers

Format = Literal["csv", "markdown", "latex"]


class ShownNumber(float):
    """A number that CSV writes in full, and that Markdown and LaTeX write as `shown`."""

    shown: str

    @classmethod
    def of(cls, value: float | None, show: Callable[[float], str] = numbers.significant) -> "ShownNumber | None":
        if value is None:
            return None
        figure = cls(value)
        figure.shown = show(value)
        return figure


Cell = str | int | ShownNumber | None


@dataclass(frozen=True)
class Sheet:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()  # signatures and warnings
    page: str | None = None  # the URL of the page that shows it, which only Markdown has a place for

    def numeric(self) -> list[bool]:
        columns = range(len(self.header))
        return [not any(isinstance(row[index], str) for row in self.rows) for index in columns]


def shown(cell: Cell) -> str:
    return "" if cell is None else cell.shown if isinstance(cell, ShownNumber) else " ".join(str(cell).split())


def as_csv(sheets: Sequence[Sheet]) -> str:
    def safe(cell: Cell) -> object:
        if isinstance(cell, str):  # a spreadsheet would run these as formulas
            return f"'{cell}" if re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell
        return float(cell) if isinstance(cell, ShownNumber) else cell

    text = io.StringIO()
    writer = csv.writer(text)
    for index, sheet in enumerate(sheets):
        notes = [[], *([note] for note in sheet.notes)] if sheet.notes else []
        heading: list[list[str]] = [[], [sheet.title]] if index else []
        writer.writerows([map(safe, row) for row in (*heading, sheet.header, *sheet.rows, *notes)])
    return "\ufeff" + text.getvalue()  # without the mark, Excel guesses another encoding


def markdown_text(text: str) -> str:
    # An at sign would mention somebody in a pull request, backslash or not.
    return re.sub(r"[\\`*_\[\]<>|&$~#!]", r"\\\g<0>", " ".join(text.split())).replace("@", "@\u200b")


def as_markdown(sheets: Sequence[Sheet]) -> str:
    def line(cells: Sequence[Cell]) -> str:
        return f"| {' | '.join(markdown_text(shown(cell)) for cell in cells)} |"

    parts = []
    for sheet in sheets:
        rule = f"| {' | '.join('---:' if numeric else '---' for numeric in sheet.numeric())} |"
        parts += [f"**{markdown_text(sheet.title)}**", "\n".join([line(sheet.header), rule, *map(line, sheet.rows)])]
        if sheet.notes:
            parts.append("\n".join(f"- {markdown_text(note)}" for note in sheet.notes))
        if sheet.page:
            parts.append(f"[Open in toship]({quote(sheet.page, safe=':/?&=,%[]+')})")
    return "\n\n".join(parts) + "\n"


_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "−": "$-$",
        "–": "--",
        "≤": r"$\leq$",
        "Δ": r"$\Delta$",
        # At a row's start, these would be read as options of the line break before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def as_latex(sheets: Sequence[Sheet]) -> str:
    def line(cells: Sequence[Cell]) -> str:
        return " & ".join(shown(cell).translate(_LATEX) for cell in cells) + r" \\"

    lines = [r"% Needs \usepackage{booktabs}"]
    for sheet in sheets:
        columns = "".join("r" if numeric else "l" for numeric in sheet.numeric())
        caption = ". ".join(shown(part).rstrip(".") for part in (sheet.title, *sheet.notes)).translate(_LATEX)
        lines += [r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(sheet.header)]
        lines += [r"\midrule", *map(line, sheet.rows), r"\bottomrule", r"\end{tabular}", rf"\caption{{{caption}.}}"]
        lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"


WRITERS: dict[Format, tuple[Callable[[Sequence[Sheet]], str], str, str]] = {
    "csv": (as_csv, "text/csv", "csv"),
    "markdown": (as_markdown, "text/markdown", "md"),
    "latex": (as_latex, "text/x-tex", "tex"),
}
