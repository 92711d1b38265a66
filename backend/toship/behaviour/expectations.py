"""Holds translations to what a suite expects of them."""

import itertools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex
from rapidfuzz.distance import Indel

from toship.behaviour.quantities import lost_numbers, numbers_of
from toship.behaviour.suites import Case, Expect, Suite
from toship.languages import is_unspaced
from toship.wording import listed, quoted

PATTERN_SECONDS = 0.25
TIMED_OUT = "A pattern could not be checked in time."

_MOST_TIMEOUTS = 3  # of one output; no pattern is tried after that
_MOST_REPEATS = 10_000
_TAG = r"</?[A-Za-z0-9][^<>]{0,300}>"
_PLACEHOLDER = re.compile(
    rf"{_TAG}|\{{\{{[^{{}}]{{1,100}}\}}\}}|\$?\{{[^{{}}]{{0,100}}\}}|%(?:\d+\$|\(\w+\))?[\d.]*[sdif@](?![a-z]{{2}})"
)
_DOTTED_DATE = re.compile(r"(?<![0-9])(?:(?:[0-9]{1,2}\.){2}[0-9]{2,4}|[0-9]{4}(?:\.[0-9]{1,2}){2})(?![0-9])")
_UNSAID = regex.compile(r"[\s\p{P}]+")


def pattern_fault(pattern: str) -> str | None:
    # Counted repeats are unrolled when a pattern is compiled, which no time limit covers.
    if math.prod(max(1, int(count[:9])) for count in re.findall(r"\{\s*([0-9]+)", pattern)) > _MOST_REPEATS:
        return f"the counted repeats of the pattern multiply to more than {_MOST_REPEATS:,}"
    try:
        regex.compile(pattern)
    except (regex.error, ValueError, OverflowError, RecursionError) as error:
        return f"{quoted(pattern)} is no regular expression: {error}"
    return None


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _has(text: str, phrase: str) -> bool:
    """A number is not found inside a longer one, as 37 in 370, 4.37 or 37,500. A date's parts stand alone."""
    phrase = _composed(phrase)
    before = "(?<![0-9])(?<![0-9][.,])" if phrase[0].isdigit() else ""
    after = "(?![0-9]|[.,](?!0{1,2}(?![0-9]))[0-9])" if phrase[-1].isdigit() else ""
    undated = _DOTTED_DATE.sub(lambda date: date[0].replace(".", " "), text)
    return any(re.search(before + re.escape(phrase) + after, each) for each in (text, undated))


def _terms(expect: Expect, source: str, lang: str) -> list[str]:
    whole = "{}" if is_unspaced(lang) else r"(?<!\w){}(?:e?s)?(?!\w)"
    return [term for term in expect.glossary if re.search(whole.format(re.escape(term.casefold())), source.casefold())]


def applies(expect: Expect, source: str, lang: str) -> bool:
    """Whether any translation of this sentence could fail."""
    return bool(
        expect.model_dump(exclude={"numbers", "placeholders", "glossary"}, exclude_defaults=True)
        or (expect.numbers and numbers_of(source, lang))
        or (expect.placeholders and _PLACEHOLDER.search(source))
        or _terms(expect, source, lang)
    )


def _is_nested(text: str) -> bool:
    tags = [(tag.startswith("</"), re.split(r"[\s>]", tag.lstrip("</"))[0]) for tag in re.findall(_TAG, text)]
    paired, opened = {name for closes, name in tags if closes}, []
    for closes, name in tags:
        if not closes and name in paired:
            opened.append(name)
        elif closes and (not opened or opened.pop() != name):
            return False
    return True


def _placeholders(text: str) -> Counter[str]:
    """printf's are numbered, since they are filled in order unless they say otherwise."""
    places = itertools.count(1)
    placeholders = (re.sub(r"\s+/>$", "/>", each) for each in _PLACEHOLDER.findall(text))
    return Counter(
        f"%{next(places)}${each[1:]}" if re.match(r"%(?![0-9]+\$|\()", each) else each for each in placeholders
    )


def _placeholder_faults(source: str, translation: str) -> Iterator[str]:
    wanted, present = map(_placeholders, (source, translation))
    if lost := wanted - present:
        yield f"It loses {listed(lost)}."
    if added := present - wanted:
        yield f"It adds {listed(added)}."
    if wanted == present and _is_nested(source) and not _is_nested(translation):
        yield "Its tags are out of order."


def _said(text: str) -> str:
    return str(_UNSAID.sub("", text.casefold()))


def similarity_apart_from(original: str, changed: str, old: str, new: str, source: str) -> float:
    """The share of characters that the two have in common, in order, once the changed span is set aside.

    A span that was translated cannot be found, so it excuses the share of the translation that it has of the source.
    """
    sides, excused = [], 0.0
    for text, span in ((_said(original), _said(old)), (_said(changed), _said(new))):
        sides.append(text.replace(span, ""))
        excused += 0 if span in text else len(text) * min(1, len(span) / max(1, len(_said(source))))
    return 1 - max(0, Indel.distance(*sides) - excused) / max(1, sum(map(len, sides)))


@dataclass
class Examiner:
    """Of one system's output."""

    suite: Suite
    source: Sequence[str]
    output: Sequence[str]
    timeouts: int = 0

    def faults(self, case: Case) -> list[str]:
        """Each as a sentence; none if the case passes."""
        translation = _composed(self.output[case.line])
        original = None if case.original is None else _composed(self.output[case.original])
        if not translation.strip() or (original is not None and not original.strip()):
            return ["A translation is empty."]
        faults = [
            *self._of_content(case.expect, self.source[case.line], translation),
            *self._of_patterns(case, translation),
        ]
        expect = case.expect
        if original is not None and expect.similar:
            similarity = similarity_apart_from(original, translation, case.old, case.new, self.source[case.line])
            if similarity < expect.similar:
                faults.append(f"It is only {math.floor(100 * similarity)}% like the original's translation.")
        if original is not None and expect.different:
            similarity = Indel.normalized_similarity(_said(original), _said(translation))
            if similarity >= expect.different:
                faults.append(f"It is {similarity:.0%} like the original's translation.")
        return faults

    def _of_content(self, expect: Expect, source: str, translation: str) -> Iterator[str]:
        languages = self.suite.source_lang, self.suite.target_lang
        yield from (f"It lacks {quoted(each)}." for each in expect.contains if not _has(translation, each))
        if expect.contains_any and not any(_has(translation, each) for each in expect.contains_any):
            yield f"It has none of {listed(map(quoted, expect.contains_any))}."
        yield from (f"It has {quoted(each)}." for each in expect.lacks if _has(translation, each))
        if expect.numbers and (lost := lost_numbers(source, translation, *languages)):
            yield f"It loses or changes {listed(lost)}."
        if expect.placeholders:
            yield from _placeholder_faults(_composed(source), translation)
        for term in _terms(expect, source, languages[0]):
            if not any(_has(translation.casefold(), each.casefold()) for each in expect.glossary[term]):
                yield f"It does not render {quoted(term)} as {' or '.join(map(quoted, expect.glossary[term]))}."

    def _of_patterns(self, case: Case, translation: str) -> Iterator[str]:
        for pattern in case.expect.pattern:
            try:
                if self.timeouts >= _MOST_TIMEOUTS:
                    raise TimeoutError
                if not regex.search(_composed(pattern), translation, timeout=PATTERN_SECONDS, concurrent=True):
                    yield f"It does not match {quoted(pattern)}."
            except (TimeoutError, MemoryError):
                self.timeouts += 1
                yield TIMED_OUT
