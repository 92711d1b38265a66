"""Language tags, however they are spelt."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import langcodes

from toship.errors import InvalidInput
from toship.wording import quoted

# Thai, Lao, Khmer, Burmese, Tibetan, Yi, the Tai scripts, Javanese and Balinese.
_UNSPACED = {"Thai", "Laoo", "Khmr", "Mymr", "Tibt", "Yiii", "Lana", "Tale", "Talu", "Tavt", "Java", "Bali"}
_RIGHT_TO_LEFT = {"Arab", "Aran", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm", "Rohg", "Mand", "Samr", "Yezi"}
_HAN = {"Hans", "Hant", "Hani", "Jpan", "Hira", "Kana", "Hrkt"}


@dataclass(frozen=True)
class Language:
    tag: str  # standard BCP 47: "zho_Hans" is "zh-Hans"
    code: str  # the macrolanguage alone: "zh"
    script: str  # ISO 15924, as given or else the likeliest

    @cached_property
    def name(self) -> str:
        """In English. It is looked up late, since the table of names is slow to load."""
        return langcodes.Language.get(self.tag).display_name()


@lru_cache(maxsize=1024)
def language(spelling: str) -> Language:
    try:
        parsed = langcodes.Language.get(langcodes.standardize_tag(spelling.strip(), macro=True))
        valid = len(spelling) <= 35 and parsed.is_valid()
    except (ValueError, KeyError, IndexError):
        valid = False
    if not valid or not parsed.language:
        raise InvalidInput(f"{quoted(spelling)} is not an ISO 639 or BCP 47 language code, such as de, deu or zh-CN.")
    return Language(parsed.to_tag(), parsed.language, parsed.maximize().script or "Latn")


def is_language(spelling: str) -> bool:
    return is_same_language(spelling, spelling)


def is_unspaced(spelling: str) -> bool:
    """Whether it is written without spaces between words."""
    return language(spelling).script in _UNSPACED | _HAN


def is_right_to_left(spelling: str) -> bool:
    return language(spelling).script in _RIGHT_TO_LEFT


def pair_name(source: str, target: str) -> str:
    """`de-en`, or `en:zh-CN` where a tag has a hyphen of its own."""
    return (":" if "-" in source + target else "-").join((source, target))


def is_same_language(spelling: str, tag: str) -> bool:
    """Whether two tags name one language. A tag that is no language at all, such as "non-en", matches none."""
    try:
        return language(spelling).code == language(tag).code
    except InvalidInput:
        return False


def split_pair(name: str) -> tuple[str, str]:
    """The two codes of `de-en`, `en-zh_CN` or `en:zh-CN`, as they are spelt."""
    codes = name.split(":" if ":" in name else "-")
    if len(codes) != 2:
        raise InvalidInput(f"{quoted(name)} is not a language pair, such as de-en or en:zh-CN.")
    for code in codes:
        language(code)
    return codes[0], codes[1]


def is_pair(name: str) -> bool:
    try:
        return bool(split_pair(name))
    except InvalidInput:
        return False


def pairs_match(first: tuple[str, str], second: tuple[str, str]) -> bool:
    """Whether two language pairs are one. `zh` matches `zho` and `zh-CN`, but `zh-CN` does not match `zh-TW`."""
    sides = zip(map(language, first), map(language, second), strict=True)
    return all(a.tag in (b.tag, b.code) or b.tag == a.code for a, b in sides)
