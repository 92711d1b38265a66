"""What `comet-score --to_json` writes: under each output file's name, its segments with their text and score."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath
from typing import Any

from toship.errors import InvalidInput
from toship.formats.decoding import decode
from toship.formats.json_records import parse_json
from toship.formats.layouts.base import NO_LANGUAGES, Claim, Layout, Pair, Peek, Reading, is_same_output
from toship.formats.numbers import read_number
from toship.formats.records import File, Row, Rows, Table
from toship.formats.tables import located
from toship.formats.test_sets import assemble, outputs_of
from toship.notices import notice
from toship.warning_codes import WarningCode
from toship.wording import listed, quoted

METRIC = "comet-score"
_LEFT_OUT = "Its outputs and scores are left out."
_Scored = dict[str, list[dict[str, Any]]]  # by the output's path
_START = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*+"\s*:\s*\[\s*\{\s*"(?:src|mt|ref|COMET)"')


class CometScore(Layout):
    name = "comet-score's JSON"

    def claim(self, file: Peek) -> Claim | None:
        return Claim() if _START.match(file.start) else None

    def read(self, files: Sequence[File], reading: Reading) -> None:
        by_pair: dict[Pair, dict[File, _Scored]] = defaultdict(dict)
        for file in files:
            if pair := reading.languages_of(file):
                with reading.leaving_out(file.name, _LEFT_OUT):
                    parsed = parse_json(file.name, decode(file))
                    by_pair[pair][file] = {path: _checked(file, path, segments) for path, segments in parsed.items()}
            else:
                reading.pass_over([file], NO_LANGUAGES)
        for pair, by_file in by_pair.items():
            paths = list(dict.fromkeys(path for scored in by_file.values() for path in scored))
            names = dict(zip(paths, _system_names(paths, pair[1]), strict=True))
            # A file does not say which model made it. Files that score one output twice must be of two models.
            has_reference = {"ref" in segments[0] for scored in by_file.values() for segments in scored.values()}
            is_one_model = len(paths) == sum(map(len, by_file.values())) and len(has_reference) == 1
            for file, scored in by_file.items():
                with reading.whole_or_left_out(file.name, _LEFT_OUT):
                    _add(file, pair, scored, names, reading, pooled=is_one_model)
            if is_one_model and len(by_file) > 1 and reading.wants(pair):
                message = f"{listed(file.name for file in by_file)} are read as one metric. Did one model make them?"
                reading.warnings.append(notice(WarningCode.POOLED_FILES, message))


def _add(file: File, pair: Pair, scored: _Scored, names: dict[str, str], reading: Reading, *, pooled: bool) -> None:
    systems = {names[path]: segments for path, segments in scored.items()}
    first = next(iter(scored.values()))
    for path, segments in scored.items():
        if [(each["src"], each.get("ref")) for each in segments] != [(each["src"], each.get("ref")) for each in first]:
            raise InvalidInput(f"{file.name}: {quoted(path)} was scored on another source or reference than the first.")
    references = {"A": [each.get("ref", "") for each in first]} if "ref" in first[0] else {}
    text = assemble(file.name, [each["src"] for each in first], references)
    outputs = outputs_of(file.name, {system: [each["mt"] for each in own] for system, own in systems.items()})
    rows = []
    for system, segments in systems.items():
        for line, segment in enumerate(segments, 1):
            with located(file.name, f"segment {line} of {system}"):
                rows.append(Row(line, system, str(line), read_number(segment["COMET"], "score")))
    if data := reading.add_text(file, pair, text, outputs):
        used = {system for system, output in outputs.items() if is_same_output(data.outputs[system], output)}
        if rows := [row for row in rows if row.system in used]:
            name = METRIC if pooled else _unused_name(file, data.scores)
            earlier = data.scores[name].rows if name in data.scores else ()
            data.scores[name] = Table(file.name, Rows.of([*earlier, *rows]), "line")


def _unused_name(file: File, taken: Collection[str]) -> str:
    own = f"{METRIC}.{PurePosixPath(file.name).stem}"
    return next(name for name in (METRIC, own, f"{own}.{len(taken)}") if name not in taken)


def _checked(file: File, path: str, segments: Any) -> list[dict[str, Any]]:
    if not (segments and isinstance(segments, list)):
        raise InvalidInput(f"{file.name}: {quoted(path)} holds no list of segments.")
    for number, each in enumerate(segments, 1):
        fields = {"ref": ""} | each if isinstance(each, dict) else {}
        if not all(isinstance(fields.get(key), str) for key in ("src", "mt", "ref", "COMET")):
            raise InvalidInput(f"{file.name}, segment {number} of {quoted(path)}: expected `src`, `mt` and `COMET`.")
    return segments


def _system_names(paths: Sequence[str], target_lang: str) -> list[str]:
    """Names each system after its file without the ending, or after its folder if the files have one name."""
    parts = [[part for part in re.split(r"[/\\]", path) if part.strip(".")] or ["output"] for path in paths]
    short = [re.sub(rf"(?<=.)(\.(txt|hyp|out|{re.escape(target_lang)}))+$", "", each[-1]) for each in parts]
    folders = [each[-2] if len(each) > 1 else name for each, name in zip(parts, short, strict=True)]
    for names in (short, folders if len(set(short)) == 1 else short, ["/".join(each) for each in parts]):
        if len(set(names)) == len(names):
            return names
    return list(paths)
