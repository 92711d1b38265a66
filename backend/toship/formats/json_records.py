"""JSON and JSON Lines, with errors that name the line."""

import json
from typing import Any

from toship.errors import InvalidInput


class _RepeatedKey(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise _RepeatedKey
    return members


# Numbers stay as written, so that all forms of table go through the same checks.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_without_repeats)


def parse_json(name: str, source: str, first_line: int = 1) -> Any:
    try:
        return _DECODER.decode(source)
    except _RepeatedKey:
        raise InvalidInput(f"{name}, from line {first_line}: an object has the same key twice.") from None
    except json.JSONDecodeError as error:
        raise InvalidInput(f"{name}, line {first_line + error.lineno - 1}: bad JSON: {error.msg}.") from None
    except RecursionError:
        raise InvalidInput(f"{name}, line {first_line}: the JSON is nested too deeply.") from None
