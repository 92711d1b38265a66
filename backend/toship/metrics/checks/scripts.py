"""Finds the letters of a writing system."""

from functools import cache
from typing import Any

import regex

_COMPOUND_SCRIPTS = {"Jpan": "Hani Hira Kana", "Kore": "Hang Hani", "Hans": "Hani", "Hant": "Hani", "Hrkt": "Hira Kana"}


def unicode_scripts(script: str) -> set[str]:
    """Return the Unicode scripts that an ISO 15924 code stands for."""
    return set(_COMPOUND_SCRIPTS.get(script, script).split())


@cache
def letters_of(script: str) -> Any:
    """Return a pattern for a run of the script's letters, or None if Unicode does not have the script."""
    try:
        return regex.compile("[" + "".join(rf"\p{{sc={part}}}" for part in unicode_scripts(script)) + "]+")
    except regex.error:
        return None
