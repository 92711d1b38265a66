"""System-level score tables of the WMT19 Metrics task: one file per language pair, and no text."""

import re
from collections.abc import Sequence

from toship.errors import InvalidInput
from toship.formats.layouts.base import Claim, Layout, Peek, Reading, claim_for
from toship.formats.numbers import read_number
from toship.formats.records import File, LanguagePairData, Row, Rows, Table
from toship.formats.tables import located
from toship.formats.text import read_text
from toship.languages import is_pair, split_pair
from toship.names import check_name
from toship.wording import quoted

_NAME = re.compile(r"DA-\w+-([a-z]{2})([a-z]{2})-sys-nohy-scores\.csv")
_LEADING = ["LP", "SYSTEM", "HUMAN"]


class Wmt19Scores(Layout):
    name = "WMT19 score tables"

    def claim(self, file: Peek) -> Claim | None:
        match = _NAME.fullmatch(file.name)
        return claim_for(f"{match[1]}-{match[2]}") if match else None

    def read(self, files: Sequence[File], reading: Reading) -> None:
        for file in files:
            with reading.leaving_out(file.name, "Its scores are left out."):
                data = _read_table(file)
                pair = f"{data.source_lang}-{data.target_lang}"
                if reading.pairs.setdefault(pair, data) is not data:
                    raise InvalidInput(f"{file.name} is not the only test set of {pair}. Import them separately.")


def _read_table(file: File) -> LanguagePairData:
    lines = [(number, line.split()) for number, line in enumerate(read_text(file).lines, 1) if line.strip()]
    if len(lines) < 2 or lines[0][1][:3] != _LEADING:
        raise InvalidInput(f"{file.name}, line 1: expected a header that starts {' '.join(_LEADING)}, then rows.")
    # Columns go by position: in some files a metric is called LP too.
    (_, header), *rows = lines
    metrics = header[3:]
    pair = rows[0][1][0]
    if len(set(metrics)) < len(metrics):
        raise InvalidInput(f"{file.name}, line 1: two metrics have the same name.")
    human: dict[str, Row] = {}
    scores: dict[str, list[Row]] = {metric: [] for metric in metrics}
    for line, cells in rows:
        with located(file.name, f"line {line}"):
            if len(cells) != len(header):
                raise InvalidInput(f"There are {len(cells)} cells under {len(header)} headings.")
            if cells[0] != pair or not is_pair(pair):
                raise InvalidInput("Every row must name the same language pair, such as de-en.")
            system = check_name("system", cells[1])
            if system in human:
                raise InvalidInput(f"The system {quoted(system)} is on line {human[system].line} too.")
            human[system] = Row(line, system, "", None, z=read_number(cells[2], "human score"))
            for metric, cell in zip(metrics, cells[3:], strict=True):
                scores[metric].append(Row(line, system, "", read_number(cell, f"{metric} score")))
    source_lang, target_lang = split_pair(pair)
    # The task's organisers oriented every column, TER's too, so that higher is better.
    return LanguagePairData(
        source_lang,
        target_lang,
        judgements={"da": Table(file.name, Rows.of(list(human.values())), "none")},
        scores={metric: Table(file.name, Rows.of(column), "none") for metric, column in scores.items()},
    )
