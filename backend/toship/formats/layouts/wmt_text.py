"""WMT's text files of 2021 to 2023, whose names say all: TEST.de-en.src.de, .ref.A.en and .hyp.SYSTEM.en."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from toship.errors import InvalidInput
from toship.formats.layouts.base import Claim, Layout, Peek, Reading, basename, claim_for
from toship.formats.layouts.text_files import (
    read_text_files,
    without_documents,
    without_output,
    without_reference,
    without_source,
)
from toship.formats.records import Documents, File, LanguagePairData, TestSetText
from toship.formats.tables import Form, located, read_cells
from toship.languages import split_pair
from toship.names import check_name

TEXT_FILES = "the text files without test suites"
WMT_XML = "WMT's XML files"
PAIR = r"(?P<pair>[a-z]{2,3}(?:_\w+)?-[a-z]{2,3}(?:_\w+)?)"
_NAME = re.compile(
    rf"(?P<test>[^.]+)\.{PAIR}\.(?:src|ref(?:\.(?P<reference>.+))?(?P<is_reference>)|hyp\.(?P<system>.+))"
    r"\.[a-z]{2,3}(?:_\w+)?"
)
_METAINFO = re.compile(rf"(?P<test>[^.]+)\.{PAIR}\.meta\.jsonl")
_METAINFO_FORM = Form.of({"document": ("docid",), "domain": ("domain",)}, ("document",))


def claim_text(path: str, pair: str, *provides: str) -> Claim | None:
    """A repository has each file twice: in txt-ts, the test suites follow the test set's own lines."""
    if "txt-ts" in path.split("/"):
        return claim_for(pair, yields_to=(TEXT_FILES,))
    return claim_for(pair, (TEXT_FILES, *provides))


@dataclass
class _TextFiles:
    source: File | None = None
    references: dict[str, File] = field(default_factory=dict)
    outputs: dict[str, File] = field(default_factory=dict)
    metainfo: File | None = None
    files: list[File] = field(default_factory=list)


class WmtText(Layout):
    name = "WMT21 to WMT23 text"

    def claim(self, file: Peek) -> Claim | None:
        if match := _METAINFO.fullmatch(file.name):
            return claim_for(match["pair"], yields_to=(WMT_XML,))  # the XML knows the original language too
        match = _NAME.fullmatch(file.name)
        return claim_text(file.path, match["pair"]) if match else None

    def read(self, files: Sequence[File], reading: Reading) -> None:
        for pair, tests in _grouped(files, reading).items():
            # Other tasks' sources (biomedical) lie beside the general one, with no outputs.
            main = max(tests, key=lambda test: (len(tests[test].outputs), len(tests[test].references)))
            chosen = tests.pop(main)
            for group in tests.values():
                reading.pass_over(group.files, f"{main} is the main test set of {pair}")
            if chosen.source is None:
                reading.pass_over(chosen.files, f"there is no source file for {pair}")
                continue
            with reading.leaving_out(chosen.source.name, without_source(pair)):
                text, outputs = read_text_files(pair, chosen.source, chosen.references, chosen.outputs, reading)
                if chosen.metainfo:
                    with reading.leaving_out(chosen.metainfo.name, without_documents(pair)):
                        text = _with_documents(text, chosen.metainfo, reading)
                reading.pairs[pair] = LanguagePairData(*split_pair(pair), text, outputs)


def _with_documents(text: TestSetText, file: File, reading: Reading) -> TestSetText:
    cells = read_cells(file, _METAINFO_FORM)
    if len(cells.rows) != len(text.source.lines):
        reason = f"it has {len(cells.rows):,} lines, and the source {len(text.source.lines):,}"
        reading.pass_over([file], reason)
        raise InvalidInput(f"{file.name}: {reason}.")
    columns: dict[str, list[str]] = {kind: [] for kind in cells.headers}
    for line, row in cells.rows:
        with located(file.name, cells.place(line)):
            for kind, values in columns.items():
                values.append(check_name(kind, row.get(kind, "")))
    return replace(text, documents=Documents(columns["document"], columns.get("domain")))


def _grouped(files: Sequence[File], reading: Reading) -> dict[str, dict[str, _TextFiles]]:
    """Sorts the files by language pair, and within it by the test set that their names start with."""
    by_name: dict[str, list[File]] = defaultdict(list)
    for file in files:
        by_name[basename(file.name)].append(file)
    groups: dict[str, dict[str, _TextFiles]] = defaultdict(lambda: defaultdict(_TextFiles))
    for filename, (file, *copies) in sorted(by_name.items()):
        if not (match := _METAINFO.fullmatch(filename) or _NAME.fullmatch(filename)):
            continue
        if other := next((each for each in copies if each.content != file.content), None):
            # Nothing shows which of the two is right, so neither is used.
            error = InvalidInput(f"{file.name} and {other.name} have one name but differ. Import them separately.")
            reading.leave_out(file.name, error, _consequence(match))
            continue
        group = groups[match["pair"]][match["test"]]
        group.files.append(file)
        if match.re is _METAINFO:
            group.metainfo = file
        elif match["system"]:
            group.outputs[match["system"]] = file
        elif match["is_reference"] is not None:
            group.references[match["reference"] or "ref"] = file
        else:
            group.source = file
    return groups


def _consequence(name: re.Match[str]) -> str:
    """Says what a test set lacks without the file of this name."""
    if name.re is _METAINFO:
        return without_documents(name["pair"])
    if name["system"]:
        return without_output(name["pair"])
    return without_source(name["pair"]) if name["is_reference"] is None else without_reference(name["pair"])
