"""A suite's YAML. Every value is read as text, so that `no` stays a word and `007` keeps its zeros."""

from dataclasses import dataclass
from typing import Any

import yaml
from pydantic import ValidationError

from toship.behaviour.cases import Drawn, Fault, PastLimit, Sources, draw
from toship.behaviour.suites import WrittenSuite
from toship.errors import InvalidInput, Refusal, TooLarge
from toship.formats.decoding import as_utf8
from toship.formats.records import File
from toship.names import is_storable
from toship.wording import quoted

MOST_CHARACTERS = 1_000_000

_MOST_VALUES = 500_000  # with aliases written out
_DEEPEST = 10

Path = tuple[str | int, ...]


@dataclass
class SuiteFile:
    name: str
    text: str
    written: WrittenSuite
    lines: dict[Path, int]

    def draw(self, sources: Sources) -> Drawn:
        try:
            return draw(self.written, sources)
        except Fault as fault:
            raise _refusal(self.name, self.lines, fault) from None


def _refusal(name: str, lines: dict[Path, int], fault: Fault) -> Refusal:
    known = next(fault.path[:length] for length in range(len(fault.path), -1, -1) if fault.path[:length] in lines)
    kind = TooLarge if isinstance(fault, PastLimit) else InvalidInput
    return kind(f"{name}, line {lines[known]}: {str(fault).rstrip('.')}.")


def _plain(node: yaml.Node, path: Path, lines: dict[Path, int]) -> Any:
    lines.setdefault(path, node.start_mark.line + 1)
    if len(path) > _DEEPEST or len(lines) > _MOST_VALUES:
        raise Fault("this is nested too deeply, or repeats too much", *path)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(each, (*path, index), lines) for index, each in enumerate(node.value)]
    if isinstance(node, yaml.ScalarNode):
        if not is_storable(node.value):
            raise Fault("NUL and lone surrogates are not text", *path)
        return node.value
    mapping = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode) or not is_storable(key.value):
            raise Fault("text that starts with a brace must be in quotes", *path)
        lines[*path, key.value] = key.start_mark.line + 1
        if key.value in mapping:
            raise Fault(f"{quoted(key.value)} is given twice", *path, key.value)
        mapping[key.value] = _plain(value, (*path, key.value), lines)
    return mapping


def _explain(error: Any) -> str:
    key = next((part for part in reversed(error["loc"]) if isinstance(part, str) and part not in ("", "[key]")), "")
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "missing":
        return f"`{key}` is missing"
    if error["type"] == "extra_forbidden":
        return f"{quoted(key)} is not a key that belongs here"
    if error["type"] == "too_long":
        return f"`{key}` has {len(error['input']):,} entries, and the limit is {error['ctx']['max_length']:,}"
    if error["type"] == "model_type":
        return "expected keys with values, as in `name: years survive`"
    if isinstance(error["input"], dict) and error["type"] in ("list_type", "string_type"):
        return f"`{key}` must be text, which goes in quotes if it starts with a brace"
    return message if key == "tests" and error["type"] == "value_error" else f"`{key}`: {message}"


def read_suite(file: File, encoding: str | None = None) -> SuiteFile:
    # No character takes over four bytes, so this much shows whether the limit is passed.
    text = as_utf8(file, encoding)[: 4 * (MOST_CHARACTERS + 1)].decode(errors="ignore")
    lines: dict[Path, int] = {}
    if len(text) > MOST_CHARACTERS:
        raise TooLarge(f"{file.name} passes the limit of {MOST_CHARACTERS:,} characters for a suite.")
    try:
        if (root := yaml.compose(text, yaml.BaseLoader)) is None:
            raise InvalidInput(f"{file.name} is empty.")
        return SuiteFile(file.name, text, WrittenSuite.model_validate(_plain(root, (), lines)), lines)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InvalidInput(f"{file.name}, line {line}: this is not valid YAML ({error.problem}).") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InvalidInput(f"{file.name}, line {line}: YAML allows no control characters.") from None
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and is the better clue.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        kind = PastLimit if first["type"] == "too_long" else Fault
        raise _refusal(file.name, lines, kind(_explain(first), *first["loc"])) from None
    except Fault as fault:
        raise _refusal(file.name, lines, fault) from None
    except InvalidInput:
        raise
    except (RecursionError, ValueError, OverflowError):
        raise InvalidInput(f"{file.name} is nested too deeply, or has an escape that is no character.") from None
