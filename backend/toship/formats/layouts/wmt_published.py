"""The automatic scores that WMT published beside its outputs."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from toship.formats.layouts.base import Claim, Layout, Peek, Reading
from toship.formats.numbers import read_number
from toship.formats.records import File, Row, Rows, Table
from toship.formats.tables import Form, located, read_cells
from toship.names import check_name
from toship.wording import listed

_COLUMNS = ("pair", "system", "metric", "score")
_FORM = Form.of({column: (column,) for column in _COLUMNS}, _COLUMNS)


class WmtPublished(Layout):
    name = "WMT's automatic scores"

    def claim(self, file: Peek) -> Claim | None:
        return Claim() if file.name == "automatic-scores.tsv" and _FORM.starts(file.start) else None

    def read(self, files: Sequence[File], reading: Reading) -> None:
        with reading.whole_or_left_out(files[0].name, "Its scores are left out."):
            _read_published(files[0], reading)
        reading.pass_over(files[1:], f"{files[0].name} is used instead")


def _read_published(file: File, reading: Reading) -> None:
    cells = read_cells(file, _FORM)
    comet: dict[str, dict[str, list[tuple[int, str, float]]]] = defaultdict(lambda: defaultdict(list))
    for line, row in cells.rows:
        if row["metric"].startswith("COMET") and row["pair"] in reading.pairs:
            with located(file.name, f"line {line}"):
                score = read_number(row["score"], "score")
                comet[row["pair"]][check_name("system", row["system"])].append((line, row["metric"], score))
    for pair, systems in comet.items():
        references = {metric for scores in systems.values() for _, metric, _ in scores}
        # A mean over other references would not be comparable, nor one over two submissions.
        odd = {name for name, scores in systems.items() if sorted(m for _, m, _ in scores) != sorted(references)}
        if odd:
            reason = f"COMET of {listed(sorted(odd))} in {pair} is not given once for each reference"
            reading.passed_over.append((file.name, reason))
        rows = [
            Row(scores[0][0], name, "", fmean(score for _, _, score in scores))
            for name, scores in systems.items()
            if name not in odd
        ]
        if rows:
            reading.pairs[pair].scores["published-comet"] = Table(file.name, Rows.of(rows), "none")
    reading.passed_over.append((file.name, "its BLEU and chrF are computed from the text instead"))
