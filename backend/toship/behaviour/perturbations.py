"""Small changes to a sentence. Each gives None where it does not apply."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Literal

import regex

Perturbation = Literal["typo", "url", "handle", "name", "place", "number", "negation"]

_NAMES = """
Ahmed Alice Amina Andrea Anna Antonio Carlos Charles Daniel David Elena Elizabeth Emily Emma Fatima George Hannah
Ivan James John Joseph Julia Kenji Laura Maria Martin Mary Michael Nadia Olga Omar Paul Peter Priya Richard Robert
Sarah Sofia Thomas William
"""
_PLACES = """
Amsterdam Bangkok Barcelona Berlin Boston Brussels Cairo Chicago Delhi Dublin Glasgow Hamburg Helsinki Istanbul
Lagos Lima Liverpool London Madrid Manchester Melbourne Moscow Nairobi Oslo Paris Prague Rome Seattle Seoul
Stockholm Sydney Tokyo Toronto Vienna Warsaw
"""

_INTEGER = re.compile(r"(?<![\w.,:/#@-])[1-9][0-9]*(?![\w/]|[.,:-][0-9])", re.ASCII)
_LONG_WORD = regex.compile(r"(?<![\w@#/.{<%-])\p{Ll}{5,}(?![\w@/}>]|\.\w)")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|will|would|should|must|could)\b(?= [a-z])")
_NEGATIVE = re.compile(r"\b(?:not|no|never|nothing|nobody|neither|nor|cannot)\b|n['’]t\b|\?", re.IGNORECASE)


@dataclass(frozen=True)
class Change:
    text: str
    old: str = ""  # the span that went, where a translation is expected to follow it
    new: str = ""


def _replaced(text: str, match: "re.Match[str]", new: str) -> str:
    return text[: match.start()] + new + text[match.end() :]


def typo(text: str, random: Random) -> Change | None:
    """Two neighbouring letters within a word change places."""
    places = [n for w in _LONG_WORD.finditer(text) for n in range(w.start() + 1, w.end() - 2) if text[n] != text[n + 1]]
    if not places:
        return None
    place = random.choice(places)
    return Change(text[:place] + text[place + 1] + text[place] + text[place + 2 :])


def _code(random: Random) -> str:
    return "".join(random.choices("bcdfghjkmnpqrstvwxz", k=6))


def url(text: str, random: Random) -> Change:
    address = f"https://example.com/{_code(random)}"
    return Change(f"{text} {address}", "", address)


def handle(text: str, random: Random) -> Change:
    name = f"@{_code(random)}"
    return Change(f"{name} {text}", "", name)


def another_of(words: Sequence[str], text: str, random: Random) -> Change | None:
    matches = list(
        re.finditer(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})(?!\w)", text)
    )
    others = [word for word in words if word not in text]
    if not matches or not others:
        return None
    old, new = random.choice(matches)[0], random.choice(others)
    for each in reversed(matches):
        text = _replaced(text, each, new) if each[0] == old else text
    return Change(text, old, new)


def number(text: str, random: Random) -> Change | None:
    """A nearby one of the same length, and mostly smaller, so that a day stays a day and a plural a plural."""
    integers = [match for match in _INTEGER.finditer(text) if int(match[0][:12]) > 1 and len(match[0]) <= 12]
    if not integers:
        return None
    match = random.choice(integers)
    value = int(match[0])
    smaller = [n for n in range(max(2, value - 3), value) if len(str(n)) == len(match[0])]
    new = str(random.choice(smaller or [value + 1, value + 2]))
    return Change(_replaced(text, match, new), match[0], new)


def negation(text: str, _: Random) -> Change | None:
    """Of an English statement."""
    auxiliary = None if _NEGATIVE.search(text) else _AUXILIARY.search(text)
    return Change(_replaced(text, auxiliary, f"{auxiliary[0]} not"), "", "not") if auxiliary else None


def perturbation(name: Perturbation, among: Sequence[str] = ()) -> Callable[[str, Random], Change | None]:
    if name in ("name", "place"):
        return partial(another_of, among or (_NAMES if name == "name" else _PLACES).split())
    return {"typo": typo, "url": url, "handle": handle, "number": number, "negation": negation}[name]
