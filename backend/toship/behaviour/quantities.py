"""Whether a translation keeps a source's numbers, however a locale spells them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from toship.behaviour.number_words import decimal_mark, is_spelt_out, leading_scale, scale_words

_NUMBER = re.compile(r"[0-9]{1,30}(?:[.,'][0-9]{1,30}| [0-9]{3}(?![0-9])){0,12}")
_MARKS = str.maketrans({"٫": ".", "٬": "'", "،": ",", "’": "'"})
_TIME = re.compile(
    r"(?<![0-9.,:'])(?<![0-9] )([0-9]{1,2})(?:(?::|\.(?=[0-9]{2} ?[ap]\.?m\b))([0-9]{2})(?![.,' ]?[0-9]))?( ?p\.?m\b)?"
)
_BY_12_HOURS = re.compile(r"(?<![0-9.,:])(1[0-2]|0?[1-9])(?:[:.]([0-5][0-9]))? ?([ap])\.?m\b")
_DECADE = re.compile(r"\b(?:19|20)([0-9]0)s\b")


def _plain(text: str) -> str:
    """With the digits and marks of any script as ASCII."""
    # NFKC would turn the 2 of m² into a digit.
    text = re.sub(r"[²³¹⁰-⁹₀-₉¼-¾⅐-⅞]", " ", text)
    text = unicodedata.normalize("NFKC", text).casefold().translate(_MARKS)
    return re.sub(r"(?![0-9])\d", lambda digit: str(unicodedata.digit(digit[0])), text)


def _values(written: str, lang: str) -> list[Decimal]:
    """The language's own reading first. `1,254` has two, `12,50` one, and a date none."""
    readings = []
    for mark in sorted(".,", key=lambda mark: mark != decimal_mark(lang)):
        whole, _, fraction = written.partition(mark)
        is_grouped = re.fullmatch(r"[0-9]+|[1-9][0-9]{0,2}(?:([.,' ])[0-9]{2,3}(?=\1))*[.,' ][0-9]{3}", whole)
        # To a German reader 37.000 is never 37.
        is_thousands = mark != decimal_mark(lang) and re.fullmatch(rf"[1-9][0-9]{{0,2}}[{mark}][0-9]{{2}}0", written)
        if is_grouped and re.fullmatch("[0-9]*", fraction) and not is_thousands:
            readings.append(Decimal(f"{re.sub('[^0-9]', '', whole)}.{fraction}0"))
    return readings


@dataclass
class _Number:
    """Digits, and the scale words after them."""

    written: str
    start: int
    end: int
    values: list[Decimal]
    scales: list[int] = field(default_factory=list)
    is_certain: bool = True  # that those are scale words

    def scaled(self, value: Decimal) -> set[Decimal]:
        total = _total([self], value)
        return {total} if self.is_certain else {total, value}


def _total(run: Sequence[_Number], first: Decimal) -> Decimal:
    """A scale multiplies the smaller terms before it too, as in 5億8千5百万."""
    terms: list[tuple[Decimal, int]] = []
    for number in run:
        value = first if number is run[0] else number.values[0]
        for scale in number.scales:
            while terms and terms[-1][1] < scale:
                value += terms.pop()[0]
            value *= scale
        terms.append((value, max(number.scales, default=1)))
    return sum((value for value, _ in terms), Decimal(0))


def _runs(text: str, lang: str) -> Iterator[list[_Number]]:
    """Numbers that add up to one, as in "12 lakh 500". Most stand alone."""
    run: list[_Number] = []
    for match in _NUMBER.finditer(text):
        number = _Number(match[0], match.start(), match.end(), _values(match[0], lang))
        while len(number.scales) < 3:
            start = number.end + text.startswith(" ", number.end)
            if not (scale := leading_scale(text[start : start + 30], lang)):
                break
            number.scales.append(scale[0])
            number.end, number.is_certain = start + scale[1], number.is_certain and scale[2]
        last = run[-1] if run else None
        goes_on = last and last.values and last.scales and not text[last.end : number.start].strip()
        if last and not (goes_on and number.values and number.values[0] < last.scales[-1]):
            yield run
            run = []
        run.append(number)
    yield from filter(None, [run])


def _readings(text: str, lang: str, wanted: set[Decimal]) -> set[Decimal]:
    """Every value that the digits of a translation could stand for."""
    shown: set[Decimal] = set()
    for run in _runs(text, lang):
        shown.update(_total(run, value) for value in run[0].values)
        for number in run if len(run) == 1 or " " in text[run[0].end : run[-1].start] else ():
            shown.update(*map(number.scaled, number.values))
            is_date = not number.values or ("." in number.written and text.startswith(". ", number.end))
            parts = re.split("[^0-9]", number.written) if is_date else number.written.split()
            readings = [set(_values(part, lang)) for part in parts]
            # "12 345" is two numbers only if the source has both.
            if is_date or (len(parts) > 1 and all(each & wanted for each in readings)):
                shown.update(*readings)
    return shown


@dataclass(frozen=True)
class Wanted:
    """A number of the source. A translation must show one of its values, or match its pattern."""

    written: str
    values: set[Decimal]
    bare: Decimal | None = None  # without its scale word
    pattern: str | None = None


def numbers_of(source: str, lang: str) -> list[Wanted]:
    wanted = []

    def take_time(time: re.Match[str]) -> str:
        """3 pm may become 15, and 10:00 may lose its minutes."""
        if not (time[2] or time[3]):
            return time[0]
        hours = {int(time[1]), int(time[1]) + 12 * bool(time[3])}
        minutes = int(time[2] or 0)
        pattern = rf"(?<![0-9])0?(?:{'|'.join(map(str, hours))})[^0-9]{{1,12}}0?{minutes}(?![0-9])"
        wanted.append(Wanted(time[0], set() if minutes else set(map(Decimal, hours)), pattern=pattern))
        return ";"

    text = _TIME.sub(take_time, _plain(source))
    for run in _runs(text, lang):
        first, written = run[0], text[run[0].start : run[-1].end]
        if not first.values:
            wanted += [Wanted(part, {Decimal(part)}) for part in re.split("[^0-9]", first.written)]
        else:
            values = first.scaled(first.values[0]) if len(run) == 1 else {_total(run, first.values[0])}
            wanted.append(Wanted(written, values, first.values[0]))
    return wanted


def _as_others_write(text: str) -> str:
    """With "7:15 pm" as 19.15, and "1990s" as 90."""

    def by_24_hours(time: re.Match[str]) -> str:
        hour = int(time[1]) % 12 + 12 * (time[3] == "p")
        return f"{hour}.{time[2]}" if time[2] else str(hour)

    return _DECADE.sub(r"\1", _BY_12_HOURS.sub(by_24_hours, text))


def lost_numbers(source: str, translation: str, source_lang: str, target_lang: str) -> list[str]:
    text, wanted = _plain(translation), numbers_of(source, source_lang)
    lost = _lost_in(text, wanted, target_lang)
    if lost and (rewritten := _as_others_write(text)) != text:
        lost = _lost_in(rewritten, lost, target_lang)
    return [number.written for number in lost]


def _lost_in(text: str, wanted: Sequence[Wanted], target_lang: str) -> list[Wanted]:
    values = {value for each in wanted for value in each.values}
    timeless = _TIME.sub(lambda time: ";" if time[2] or time[3] else time[0], text)  # split as the source was
    shown = _readings(text, target_lang, values) | _readings(timeless, target_lang, values)
    # Where the target's word for a million is unknown, the digits must do.
    has_own_scales = any(len(word) > 1 or not word.isascii() for word, _ in scale_words(target_lang))

    def is_kept(number: Wanted) -> bool:
        whole = (int(value) for value in number.values if value == int(value) and value <= 10**12)
        return bool(
            shown & number.values
            or (number.pattern and re.search(number.pattern, text))
            or (number.bare in shown and not has_own_scales)
            or any(is_spelt_out(value, text, target_lang) for value in whole)
        )

    return [number for number in wanted if not is_kept(number)]
