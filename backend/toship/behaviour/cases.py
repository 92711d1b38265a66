"""Draws a suite's cases from its templates and from test sets."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from toship.behaviour import expectations
from toship.behaviour.perturbations import Change, perturbation
from toship.behaviour.suites import MOST_CASES, Case, Expect, Suite, Test, WrittenSuite, WrittenTest
from toship.errors import InvalidInput, Refusal
from toship.languages import language
from toship.wording import listed, quoted

_SLOT = re.compile(r"\{\{|\}\}|\{([A-Za-z_][A-Za-z0-9_]*)(?:\.([^{}\s]+))?\}")
_PATTERN_SLOT = re.compile(r"(?<!\\[pPN])\{([A-Za-z_][A-Za-z0-9_]*)(?:\.([^{}\s]+))?\}")

Values = Mapping[str, Mapping[str, str]]  # by slot, then by form
Sources = Callable[[str], Sequence[str]]  # a test set's source, by its name


class Fault(InvalidInput):
    """What is wrong with a suite, and the keys that lead to the place."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


class PastLimit(Fault):
    """The suite is sound, but too large."""


@dataclass
class Drawn:
    suite: Suite
    lines: dict[str, int] = field(default_factory=dict)  # each distinct sentence once
    left_out: dict[str, int] = field(default_factory=dict)  # by test, the sentences that it does not apply to


def _filled(text: str, values: Values, key: str, *, is_pattern: bool = False) -> str:
    def value(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        if (word := values.get(match[1], {}).get(match[2] or "")) is None:
            known = listed(f"{{{slot}.{form}}}" if form else f"{{{slot}}}" for slot in values for form in values[slot])
            raise Fault(f"{match[0]} has no value here. Known: {known}. Write {{{{ and }}}} for braces themselves", key)
        return re.escape(word) if is_pattern else word

    return (_PATTERN_SLOT if is_pattern else _SLOT).sub(value, text)


def _filled_expectations(expect: Expect, values: Values) -> Expect:
    def fill(texts: Sequence[str]) -> list[str]:
        return [_filled(text, values, "expect") for text in texts]

    update = {name: fill(getattr(expect, name)) for name in ("contains", "contains_any", "lacks")}
    update["pattern"] = [_filled(each, values, "expect", is_pattern=True) for each in expect.pattern]
    glossary = {fill([term])[0]: fill(renderings) for term, renderings in expect.glossary.items()}
    return expect.model_copy(update={**update, "glossary": glossary})


def _slots(template: str) -> list[str]:
    return list(dict.fromkeys(slot[1] for slot in _SLOT.finditer(template) if slot[1]))


def _combinations(test: WrittenTest, random: Random) -> Iterator[tuple[str, Values]]:
    """All of them in order, or a sample that is drawn without listing them."""
    for slot in test.fill.keys() - {slot for template in test.template for slot in _slots(template)}:
        raise Fault(f"no template uses the list {quoted(slot)}", "fill", slot)
    used = [[slot for slot in _slots(template) if slot in test.fill] for template in test.template]
    sizes = [math.prod(len(test.fill[slot]) for slot in slots) for slots in used]
    chosen = set(range(sum(sizes)) if sum(sizes) <= test.sample else ())
    while len(chosen) < min(test.sample, sum(sizes)):
        chosen.add(random.randrange(sum(sizes)))
    for number in sorted(chosen):
        index = 0
        while number >= sizes[index]:
            number, index = number - sizes[index], index + 1
        values = {}
        for slot in reversed(used[index]):
            number, entry = divmod(number, len(test.fill[slot]))
            values[slot] = test.fill[slot][entry]
        yield test.template[index], values


def _varied(test: WrittenTest, template: str, values: Values, random: Random) -> tuple[Change | None, Values]:
    slot = test.vary or ""
    others = [entry for entry in test.fill[slot] if entry != values.get(slot)]
    if slot not in values or not others:
        return None, values
    changed = {**values, slot: random.choice(others)}
    form = next(match[2] or "" for match in _SLOT.finditer(template) if match[1] == slot)
    return Change(_filled(template, changed, "template"), values[slot][form], changed[slot][form]), changed


def _sentences(test: WrittenTest, sources: Sources, random: Random) -> Iterator[tuple[str, Change | None, Values]]:
    """Each with its change, if the test makes one and it applies."""
    change = perturbation(test.change, test.among) if test.change else lambda *_: None
    if test.test_set:
        try:
            lines = [line for line in dict.fromkeys(sources(test.test_set)) if line.strip()]
        except Refusal as error:
            raise Fault(str(error).rstrip("."), "test_set") from None
        random.shuffle(lines)
        yield from ((line, change(line, random), {}) for line in lines)
    for template, values in _combinations(test, random):
        text = _filled(template, values, "template")
        yield (text, *_varied(test, template, values, random)) if test.vary else (text, change(text, random), values)


def _draw_test(test: WrittenTest, written: WrittenSuite, sources: Sources, drawn: Drawn) -> Test:
    if test.change == "negation" and language(written.source_lang).code != "en":
        raise Fault("`negation` works on English alone. Put both wordings in a list, and `vary` that", "change")

    def line_of(text: str) -> int:
        return drawn.lines.setdefault(text, len(drawn.lines))

    cases: dict[tuple[str, str], Case] = {}
    # Seeded by name, so that adding a test leaves the others' cases as they are.
    for original, change, values in _sentences(test, sources, Random(f"{written.seed} {test.name}")):
        text = change.text if change else original
        if change and change.old and not test.vary:  # a slot follows the change of its word
            values = {
                slot: {form: change.new if word == change.old else word for form, word in own.items()}
                for slot, own in values.items()
            }
        if change:
            values = {
                **{name: {"": span} for name, span in (("old", change.old), ("new", change.new)) if span},
                **values,
            }
        expect = _filled_expectations(test.expect, values) if test.type == "MFT" or text != original else None
        if expect is None or not expectations.applies(expect, text, written.source_lang):
            drawn.left_out[test.name] = drawn.left_out.get(test.name, 0) + 1
            continue
        for pattern in expect.pattern:
            if problem := expectations.pattern_fault(pattern):
                raise Fault(problem, "expect", "pattern")
        before = line_of(original) if change else None
        spans = {"old": change.old, "new": change.new} if change else {}
        cases[original, text] = Case(line=line_of(text), original=before, expect=expect, **spans)
        if len(cases) == test.sample:
            break
    if not cases:
        raise Fault("its change or its expectations apply to none of its sentences, so it could never fail")
    return Test(name=test.name, capability=test.capability, type=test.type, cases=list(cases.values()))


def draw(written: WrittenSuite, sources: Sources) -> Drawn:
    drawn = Drawn(Suite(source_lang=written.source_lang, target_lang=written.target_lang, tests=[]))
    tests = drawn.suite.tests
    for index, test in enumerate(written.tests):
        try:
            if any(each.name == test.name for each in tests):
                raise Fault(f"another test is named {quoted(test.name)} too", "name")
            tests.append(_draw_test(test, written, sources, drawn))
            if sum(len(each.cases) for each in tests) > MOST_CASES:
                raise PastLimit(f"the suite passes the limit of {MOST_CASES:,} cases. Lower `sample`")
        except Fault as fault:
            raise type(fault)(str(fault), "tests", index, *fault.path) from None
    return drawn
