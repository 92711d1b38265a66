"""What CLDR knows of a language's numbers: its decimal mark, words such as "million", and numbers spelt out."""

from contextlib import suppress
from functools import lru_cache

import regex
from babel import Locale, UnknownLocaleError
from unicode_rbnf import RbnfEngine

from toship.languages import is_unspaced, language

_MYRIADS = {"百백": 10**2, "千천": 10**3, "万萬만": 10**4, "亿億억": 10**8, "兆조": 10**12}
_NOT_A_SCALE = ("千克", "千米", "千瓦", "千卡", "兆瓦", "兆字节")  # kilograms and the like
_HAN_DIGITS = str.maketrans("0123456789", "〇一二三四五六七八九")
_SHORTEST_STEM = 4


@lru_cache(maxsize=256)
def _locale(lang: str) -> Locale | None:
    for tag in (language(lang).tag, language(lang).code):
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(tag, sep="-")
    return None


def decimal_mark(lang: str) -> str:
    return "," if (locale := _locale(lang)) and locale.number_symbols["latn"]["decimal"] == "," else "."


@lru_cache(maxsize=256)
def scale_words(lang: str) -> list[tuple[str, int]]:
    """With their values, the longest first. None for a language that CLDR lacks."""
    words = {"bn": 10**9} if language(lang).code == "en" else {}
    for by_plural in locale.compact_decimal_formats.values() if (locale := _locale(lang)) else ():
        for size, each in (item for by_size in by_plural.values() for item in by_size.items()):
            if size.isdigit() and regex.fullmatch("0[^0]+", each.pattern):
                words[" ".join(regex.sub("['.]", "", each.pattern[1:]).casefold().split())] = int(size)
    return sorted(words.items(), key=lambda item: -len(item[0]))


def leading_scale(text: str, lang: str) -> tuple[int, int, bool] | None:
    """The value and the length of a scale word that `text` starts with, and whether it can mean nothing else."""
    if text.startswith(_NOT_A_SCALE) or not text:
        return None
    if size := next((size for signs, size in _MYRIADS.items() if text[0] in signs), None):
        return size, 1, text[0] != "조"  # which also counts a contract's articles
    for word, size in scale_words(lang):
        if text.startswith(word) and (is_unspaced(lang) or not regex.match(r"[\p{L}\p{M}0-9]", text[len(word) :])):
            return size, len(word), len(word) > 2  # "5 m" may be metres
    for word, size in scale_words(lang):
        if len(word) > _SHORTEST_STEM and text.startswith(word[: max(_SHORTEST_STEM, len(word) - 2)]):
            return size, len(regex.match(r"[\p{L}\p{M}]*", text)[0]), False  # inflected, or "millionaires"
    return None


@lru_cache(maxsize=4096)
def _spellings(value: int, lang: str) -> frozenset[str]:
    if (speller := _speller(language(lang).code)) is None:
        return frozenset()
    words = {str(value).translate(_HAN_DIGITS)}
    with suppress(Exception):  # the rules of some languages have gaps, each with an error of its own
        words.update(speller.format_number(value).text_by_ruleset.values())
    return frozenset(word.casefold() for word in words if word)


@lru_cache(maxsize=64)
def _speller(code: str) -> RbnfEngine | None:
    return RbnfEngine.for_language(code) if code in RbnfEngine.get_supported_languages() else None


def is_spelt_out(value: int, text: str, lang: str) -> bool:
    """As a whole, not as a part of a larger number."""
    inner = "〇一二三四五六七八九十百千万" if is_unspaced(lang) else r"\p{L}\p{M}-"
    for word in _spellings(value, lang):
        for match in regex.finditer(rf"(?<![{inner}]){regex.escape(word)}(?![{inner}])", text):
            before, scale = text[: match.start()], leading_scale(text[match.end() :].lstrip(), lang)
            larger = (each for step in (10, 100) if value < step for each in range(step, 10 * step, step))
            follows_one = any(f" {before}".endswith(f" {own} ") for each in larger for own in _spellings(each, lang))
            if not follows_one and not (scale and scale[2]):
                return True
    return False
