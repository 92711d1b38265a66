"""Every test type and expectation catches a planted fault and passes a correct translation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toship.behaviour.expectations import TIMED_OUT, Examiner
from toship.behaviour.quantities import lost_numbers
from toship.errors import Refusal
from toship.formats.records import File
from toship.formats.suites import read_suite
from toship.services.uploads.suites import starter_suite

HEAD = "source_lang: en\ntarget_lang: de\ntests:\n- name: t\n  capability: c\n"
NEWS = ["Anna is flying to Paris with 25 colleagues.", "Nothing here?", "", "It is not raining in Oslo."]


def drawn(*lines, head=HEAD):
    text = head + "".join(f"  {line}\n" for line in lines)
    return read_suite(File("suite.yaml", text.encode())).draw({"news": NEWS}.__getitem__)


def faults(found, *output):
    return Examiner(found.suite, list(found.lines), output).faults(found.suite.tests[0].cases[0])


@pytest.mark.parametrize(
    ("source", "expect", "right", "wrong"),
    [
        ("It was {y}.", "contains: '{y}'", "Es war 1970.", ["Es war 1980.", "Es war 19700."]),
        ("On 12 May {y}.", "contains: '{y}'", "Am 12.05.1970.", ["Am 4.1970.", "Am 1970,5.", "Am 1970.000."]),
        ("37 euros, {y}.", "contains: '37'", "37,00 Euro.", ["4,37 Euro.", "37,50 Euro.", "37.000 Euro."]),
        ("A cafe, {y}.", "contains: [Café, '{y}']", "Ein Cafe\u0301, 1970.", ["Ein Café.", "Ein Lokal, 1970."]),
        ("No, {y}.", "contains_any: [Nein, no]", "Nein, 1970.", ["Ja, 1970."]),
        ("You, {y}.", "lacks: [du, dein]", "Sie, 1970.", ["Und du, 1970.", " "]),
        ("In {y}.", r"pattern: '^\p{Lu}\w{1} .*{y}\.$'", "Im Jahr 1970.", ["im Jahr 1970.", "Im Jahr 1971."]),
        ("{y} cost 1,250.5", "numbers: true", "1970 kostete 1.250,50", ["1970 kostete 12.505", "Es kostete 1.250,5"]),
        (
            "<b><i>{y}</i></b> for %s and {{0}}",
            "placeholders: true",
            "Für {0} und %s <b><i>1970</i></b>",
            ["<b><i>1970</i></b> % s {0}", "<b><i>1970</b></i> %s {0}", "<b><i>1970</i></b> %s {0} {0}"],
        ),
        ("Invoices of {y}", "glossary: {invoice: [Rechnung, Faktura], cart: Korb}", "Jahresrechnungen", ["Belege"]),
    ],
)
def test_each_expectation_of_an_mft(source, expect, right, wrong):
    found = drawn("type: MFT", f"template: '{source}'", "fill: {y: [1970]}", f"expect: {{{expect}}}")
    assert faults(found, right) == []
    assert all(faults(found, each) for each in wrong)


GERMAN = "Anna fliegt mit 25 Kollegen nach Paris."


@pytest.mark.parametrize(
    ("kind", "change", "expect", "right", "wrong"),
    [
        ("INV", "typo", "{}", GERMAN, "Anna fliegt mit 25 Hochschulen nach Hause."),
        ("INV", "url", "{contains: '{new}'}", GERMAN + " {new}", GERMAN),
        ("INV", "handle", "{}", "{new} " + GERMAN, "{new} Danke fürs Teilen!"),
        ("INV", "name", "{similar: 0.99}", GERMAN.replace("Anna", "{new}"), "{new} fliegt nach Paris."),
        ("INV", "place", "{}", GERMAN.replace("Paris", "Wien"), "Anna bleibt in {new}."),
        ("DIR", "number", "{contains: '{new}', lacks: '{old}'}", GERMAN.replace("25", "{new}"), GERMAN),
        ("DIR", "negation", "{different: true}", GERMAN.replace("nach", "nicht nach"), GERMAN.replace(".", " !")),
    ],
)
def test_each_change_of_a_test_sets_source(kind, change, expect, right, wrong):
    text = f"{HEAD}  type: {kind}\n  test_set: news\n  change: {change}\n  expect: {expect}\n"
    found = read_suite(File("s", text.encode())).draw(lambda _: NEWS[:1])
    (case,), (original, changed) = found.suite.tests[0].cases, found.lines
    assert original == NEWS[0] != changed
    assert faults(found, GERMAN, right.format(new=case.new)) == []
    assert faults(found, GERMAN, wrong.format(new=case.new))


def test_changes_leave_out_what_they_do_not_apply_to():
    found = drawn("type: DIR", "test_set: news", "change: negation", "expect: {different: true}")
    assert (list(found.lines)[1], found.left_out) == ("Anna is not flying to Paris with 25 colleagues.", {"t": 2})


def test_a_transliterated_name_may_vary():
    found = drawn("type: INV", "template: 'I met {n} today.'", "fill: {n: [Okafor, Lindqvist]}", "vary: n")
    assert len(found.lines) == 2
    assert faults(found, "Сегодня я встретил Окафора.", "Сегодня я встретил Линдквиста.") == []
    assert faults(found, "Сегодня я встретил Окафора.", "Линдквист уехал вчера вечером домой.")


@pytest.mark.parametrize(
    ("source", "lang", "right", "wrong"),
    [
        ("1,234,567.5", "fr", ["1\u202f234\u202f567,5", "1'234'567.50", "12,34,567.5"], ["1 234 567", "12345675"]),
        ("2,750 boxes", "ar", ["٢٬٧٥٠", "۲۷۵۰"], ["٢٧٥"]),
        ("12.5%", "de", ["12,5 %"], ["125 %", "12 %", "1,25 %"]),
        ("12 cats", "de", ["zwölf Katzen", "１２"], ["12,5", "120", "zwölfhundert", "elf"]),
        ("18,400", "zh", ["1.84万", "1万8400", "一万八千四百"], ["18.4万", "1840"]),
        ("35 in 1970", "ja", ["一九七〇年に三十五"], ["一九七〇年に三十五万", "1970年"]),
        ("2.5 million", "ja", ["250万", "2,500,000"], ["25万"]),
        ("15,000", "ru", ["15 тысяч", "15 000"], ["15"]),
        ("24 December 2026", "de", ["24.12.2026", "am 24. Dezember 2026"], ["23.12.2026"]),
        ("at 10:30", "de", ["um 10.30 Uhr", "10h30"], ["um 10.13 Uhr"]),
        ("at 3 pm", "de", ["um 15 Uhr", "um 15:00", "um 3 Uhr"], ["um 13 Uhr"]),
        ("room 12 for 345 people", "de", ["Raum 12 345 Leute"], ["Raum 12", "Raum 12 346"]),
        (
            "2 billion euros",
            "de",
            ["2 Milliarden Euro", "2 Mrd. Euro", "zwei Milliarden"],
            ["2 Billionen Euro", "2 Euro"],
        ),
        ("5 million", "cs", ["5 milionů", "s 5 miliony", "o 5 milionech"], ["5 miliard", "5"]),
        ("5 million", "liv", ["5 miljonõ"], ["6 miljonõ"]),
        ("37 users", "de", ["37 Nutzer", "37 Millionäre"], ["37 Millionen Nutzer", "37.000", "1 037"]),
        ("37", "ru", ["тридцать семь"], ["сто тридцать семь", "тридцать семь тысяч", "37 000", "37 тыс."]),
        ("2.5 kg", "de", ["2,5 kg", "2.5 kg", "2,500 kg"], ["2.500 kg"]),
        ("2.5 kg", "zh", ["2.5千克", "２．５"], ["2.5万"]),
        ("585 million", "ja", ["5億8千5百万", "5億8500万", "５８５，０００，０００"], ["5億8千5百", "585万"]),
        ("18,400", "ko", ["1만 8천 4백"], ["1만 8천"]),
        ("18,400", "ar", ["١٨،٤٠٠"], ["١٨،٤"]),
        ("1,204,500", "hi", ["12 लाख 4 हज़ार 500"], ["12 लाख 500"]),
        ("$5m", "ja", ["500万ドル"], ["50万ドル"]),
        ("at 06:15", "ja", ["6時15分", "06:15"], ["15:06", "16:15"]),
        ("at 3.30pm", "de", ["15:30"], ["15:03"]),
    ],
)
def test_numbers_in_any_locales_spelling(source, lang, right, wrong):
    assert [each for each in right if lost_numbers(source, each, "en", lang)] == []
    assert [each for each in wrong if not lost_numbers(source, each, "en", lang)] == []


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("um 19 Uhr", ["at 7 p.m.", "at 7pm", "at 19:00"], ["at 7 a.m.", "at 8 p.m.", "at 7"]),
        ("gegen 19.15 Uhr", ["around 7:15 p.m.", "around 7.15 pm"], ["around 7:50 p.m.", "around 7:15 a.m."]),
        ("um 23:15", ["at 11:15 PM"], ["at 11:15 AM"]),
        ("in den 90er-Jahren", ["in the 1990s", "in the 90s"], ["in the 1980s", "in 1990"]),
    ],
)
def test_english_has_its_own_clock_and_decades(source, right, wrong):
    assert [each for each in right + wrong if lost_numbers(source, each, "de", "en")] == wrong


@given(st.text("0123456789.,:' ٫٢万pm", max_size=14))
def test_a_copy_loses_no_number(text):
    assert lost_numbers(text, text, "en", "en") == []


def test_a_name_excuses_no_more_in_a_denser_script():
    found = drawn(
        "type: INV",
        "template: 'The prize for the best first novel went to {n}.'",
        "fill: {n: [Peter Lindqvist, Daniel Okafor]}",
        "vary: n",
    )
    assert faults(found, "最佳处女作小说奖授予了彼得·林奎斯特。", "最佳处女作小说奖授予了丹尼尔·奥卡福。") == []
    assert faults(found, "最佳处女作小说奖授予了彼得·林奎斯特。", "我不知道。")


def test_slots_terms_and_printf_arguments_are_read_as_meant():
    found = drawn(
        "type: DIR",
        "template: Hi {n}.",
        "fill: {n: [Al]}",
        "change: name",
        "among: [Al, Bo]",
        "expect: {contains: '{n}'}",
    )
    assert faults(found, "Hallo Al.", "Hallo Bo.") == []
    found = drawn("type: MFT", "template: [A category, Two cats]", "expect: {glossary: {cat: Katze}}")
    assert list(found.lines) == ["Two cats"]
    found = drawn("type: MFT", "template: '%s has %d<br/>'", "expect: {placeholders: true}")
    assert faults(found, "%2$d hat %1$s<br />") == [] != faults(found, "%d hat %s<br/>")


def test_a_slow_pattern_is_given_up():
    found = drawn("type: MFT", "template: x", "expect: {pattern: '^(a|aa)+$(?<!a)'}")
    assert faults(found, "a" * 200 + "b") == [TIMED_OUT]


def test_values_stay_text_and_large_templates_are_sampled_by_the_seed():
    assert list(drawn("type: MFT", "template: '{a}'", "fill: {a: [no, 007, 1.50]}", "expect: {lacks: x}").lines) == [
        "no",
        "007",
        "1.50",
    ]
    slots = "abcdefghijklmnopqrstu"
    test = [
        "type: MFT",
        f"template: '{''.join(f'{{{slot}}}' for slot in slots)}'",
        f"fill: {{{', '.join(f'{slot}: {list(range(10))}' for slot in slots)}}}",
        "sample: 50",
        "expect: {numbers: true}",
    ]
    first, again, other = drawn(*test).lines, drawn(*test).lines, drawn(*test, head=f"seed: 1\n{HEAD}").lines
    assert len(first) == 50 and first == again and first.keys().isdisjoint(other)


@pytest.mark.parametrize(
    ("lines", "line", "cause"),
    [
        (["type: XYZ"], 6, "`type`"),
        (["type: MFT", "templat: a"], 7, "'templat' is not a key"),
        (["type: MFT", "template: a"], 4, "at least one expectation"),
        (["type: MFT", "template: a {b}", "expect: {lacks: x}"], 7, "{b} has no value"),
        (["type: MFT", "template: a", "expect:", "  contains: '{c}'"], 8, "{c} has no value"),
        (["type: MFT", "template: a", "expect:", "  contains: {c}"], 9, "in quotes"),
        (["type: MFT", "template: a", "fill:", "  b: [1]", "expect: {lacks: x}"], 9, "no template uses"),
        (["type: MFT", "template: '{b}'", "fill:", "  b: []", "expect: {lacks: x}"], 9, "at least 1"),
        (["type: MFT", "template: a", "expect:", "  pattern: '('"], 9, "no regular expression"),
        (["type: MFT", "template: a", "expect:", "  pattern: '(a{9999}){9999}'"], 9, "repeats"),
        (["type: MFT", "template: a", "expect: {numbers: true}"], 4, "could never fail"),
        (["type: MFT", "template: a", "template: b"], 8, "given twice"),
        (["type: INV", "template: a"], 4, "needs either `change` or `vary`"),
        (["type: MFT", "template: [a", "expect: b"], 8, "not valid YAML"),
        (["type: MFT", 'template: "a\\0"'], 7, "NUL"),
        (["type: &a [*a]"], 6, "nested too deeply"),
    ],
)
def test_a_wrong_suite_is_refused_with_its_line(lines, line, cause):
    with pytest.raises(Refusal) as refused:
        drawn(*lines)
    assert f"suite.yaml, line {line}: " in str(refused.value) and cause in str(refused.value)


@given(
    st.lists(st.sampled_from([*"[]{}:,-'\"*&!#\n\n ", "type: MFT", "template", "expect", "fill", "a", "\n  ", "\\U"]))
)
def test_any_yaml_is_read_or_refused(parts):
    try:
        assert drawn("".join(parts)).lines
    except Refusal as refusal:
        assert "suite.yaml" in str(refusal)


@pytest.mark.parametrize("lang", ["de", "no", "zh-TW", "liv"])
def test_the_starter_suite_passes_a_faithful_system_and_fails_a_constant_one(lang):
    found = starter_suite(lang).draw(None)
    source, tests = list(found.lines), found.suite.tests
    assert {test.type for test in tests} == {"MFT", "INV", "DIR"} and not found.left_out
    assert {t.capability for t in tests} == {
        "numbers",
        "dates",
        "names",
        "URLs",
        "markup and placeholders",
        "robustness",
    }
    faithful, constant = Examiner(found.suite, source, source), Examiner(found.suite, source, ["Hallo"] * len(source))
    assert [case for test in tests for case in test.cases if faithful.faults(case)] == []
    passed = {test.name for test in tests if not all(map(constant.faults, test.cases))}
    assert passed == {"another name changes only the name", "a typo changes little"}
