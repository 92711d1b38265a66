"""Known ways to make a good translation worse, which a metric should notice (after Freitag et al.)."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

import regex

from toship.behaviour import perturbations
from toship.behaviour.vocabulary import stop_words
from toship.languages import is_unspaced, language
from toship.stats.resampling import SEED

MOST_SEGMENTS = 2_000  # for each damage

_OPPOSITES = {
    "en": "good/bad better/worse best/worst more/less high/low higher/lower large/small long/short new/old "
    "always/never before/after first/last early/late easy/difficult possible/impossible with/without increase/decrease "
    "strong/weak fast/slow cheap/expensive happy/sad many/few buy/sell won/lost",
    "de": "gut/schlecht gute/schlechte besser/schlechter mehr/weniger hoch/niedrig groß/klein große/kleine lang/kurz "
    "neu/alt neue/alte neuen/alten immer/nie früh/spät einfach/schwierig möglich/unmöglich schnell/langsam "
    "viele/wenige erste/letzte ersten/letzten kaufen/verkaufen",
    "es": "bueno/malo buena/mala mejor/peor más/menos alto/bajo grande/pequeño largo/corto nuevo/viejo nueva/vieja "
    "siempre/nunca antes/después fácil/difícil posible/imposible con/sin muchos/pocos comprar/vender",
    "fr": "bon/mauvais bonne/mauvaise meilleur/pire plus/moins grand/petit grande/petite long/court nouveau/ancien "
    "toujours/jamais avant/après facile/difficile possible/impossible avec/sans premier/dernier acheter/vendre",
    "cs": "dobrý/špatný dobře/špatně lepší/horší více/méně velký/malý velké/malé nový/starý nové/staré vždy/nikdy "
    "první/poslední rychle/pomalu možné/nemožné",
}
_SPACED_WORD = regex.compile(r"(?<![\w'’@#/.-])\p{L}[\p{L}\p{M}]+(?![\w'’/-])")
_HAN_WORD = regex.compile(r"\p{Han}{2}|[\p{Katakana}ー]{2,}")  # most words are two characters long
_SENTENCE_END = regex.compile(r"(?<=\p{Ll}{3}[.!?])\s+(?=[\p{Lu}\p{Lo}])|(?<=[。！？।؟])\s*(?=\p{L})")
_MARK = regex.compile(r"(?<=\w)([.,!?;:])(?=\s|$)")
_OTHER_END = {".": "?", "?": ".", "!": "?", "。": "？", "？": "。", "！": "？", "।": "?", "؟": "."}
_CAPITALISED = regex.compile(r"(?<=[\p{Ll},] )\p{Lu}\p{Ll}{2,}(?![\w-])")


@dataclass(frozen=True)
class _Context:
    """The good translation as a whole."""

    word: "regex.Pattern[str] | None"  # None where words cannot be told
    space: str
    words: list[str]
    names: list[str]
    opposites: dict[str, str]
    ordinary: frozenset[str]  # words that are neither names nor stop words

    @cached_property
    def ordinary_in_order(self) -> list[str]:
        return sorted(self.ordinary)


def _words(text: str, context: _Context) -> list["re.Match[str]"]:
    return list(context.word.finditer(text)) if context.word else []


def _antonym(text: str, source: str, context: _Context, random: Random) -> str | None:
    if not (candidates := [word for word in _words(text, context) if word[0] in context.opposites]):
        return None
    word = random.choice(candidates)
    return text[: word.start()] + context.opposites[word[0]] + text[word.end() :]


def _omitted_word(text: str, source: str, context: _Context, random: Random) -> str | None:
    if len(words := _words(text, context)) < 3:
        return None
    word = random.choice(words[1:])
    return text[: word.start()].removesuffix(" ") + text[word.end() :]


def _omitted_sentence(text: str, source: str, context: _Context, random: Random) -> str | None:
    if len(sentences := _SENTENCE_END.split(text)) < 2:
        return None
    sentences.pop(random.randrange(len(sentences)))
    return context.space.join(sentences)


def _added_word(text: str, source: str, context: _Context, random: Random) -> str | None:
    if not (words := _words(text, context)):
        return None
    place = random.choice(words).end()
    return text[:place] + context.space + random.choice(context.words) + text[place:]


def _tokenised(text: str, source: str, context: _Context, random: Random) -> str | None:
    return str(_MARK.sub(r" \1", text))


def _punctuation(text: str, source: str, context: _Context, random: Random) -> str | None:
    return text[:-1] + _OTHER_END[text[-1]] if text[-1] in _OTHER_END else None


def _changed_number(text: str, source: str, context: _Context, random: Random) -> str | None:
    return change.text if (change := perturbations.number(text, random)) else None


def names_in(text: str, source: str) -> list[str]:
    """Capitalised within a sentence, and the same in the source."""
    return [word for word in _CAPITALISED.findall(text) if re.search(rf"\b{word}\b", source)]


def _changed_name(text: str, source: str, context: _Context, random: Random) -> str | None:
    names = names_in(text, source)
    others = [name for name in context.names if name not in text] if names else []
    return re.sub(rf"\b{random.choice(names)}\b", random.choice(others), text) if others else None


def _changed_word(text: str, source: str, context: _Context, random: Random) -> str | None:
    if not (words := [word for word in _words(text, context) if word[0] in context.ordinary]):
        return None
    word, other = random.choice(words), random.choice(context.ordinary_in_order)
    return text[: word.start()] + other + text[word.end() :]


def _lower_case(text: str, source: str, context: _Context, random: Random) -> str | None:
    return text.lower()


def _spelling(text: str, source: str, context: _Context, random: Random) -> str | None:
    return change.text if (change := perturbations.typo(text, random)) else None


_Damage = Callable[[str, str, _Context, Random], str | None]

# For the MBR probe, which sets the first two against the third.
SINGLE_CHANGES: dict[str, _Damage] = {"number": _changed_number, "name": _changed_name, "word": _changed_word}
DAMAGE_KINDS: dict[str, _Damage] = {
    "antonym": _antonym,
    "omitted word": _omitted_word,
    "omitted sentence": _omitted_sentence,
    "added word": _added_word,
    "changed number": _changed_number,
    "changed name": _changed_name,
    "spelling": _spelling,
    "punctuation": _punctuation,
    "lower case": _lower_case,
    "tokenised": _tokenised,
}


def _context(good: Sequence[str], source: Sequence[str], lang: str) -> _Context:
    is_han = language(lang).script in ("Hans", "Hant", "Hani", "Jpan")
    word = _HAN_WORD if is_han else None if is_unspaced(lang) else _SPACED_WORD
    pairs = [pair.split("/") for pair in _OPPOSITES.get(language(lang).code, "").split()]
    words = [each for line in good for each in word.findall(line)] if word else []
    names = {name for line, own in zip(good, source, strict=True) for name in names_in(line, own)}
    ignored = stop_words(lang)
    return _Context(
        word,
        "" if is_han else " ",
        words,
        sorted(names)[:500],
        {a: b for pair in pairs for a, b in (pair, pair[::-1])},
        frozenset(each for each in set(words) - names if each.casefold() not in ignored),
    )


@dataclass(frozen=True)
class Damaged:
    lines: dict[int, str]  # by row; a sample where the damage applies to very many
    inapplicable: int


def damage(
    good: Sequence[str], source: Sequence[str], lang: str, seed: int = SEED, kinds: Mapping[str, _Damage] = DAMAGE_KINDS
) -> dict[str, Damaged]:
    context, by_damage = _context(good, source, lang), {}
    for name, apply in kinds.items():
        random = Random(f"{seed} {name}")
        tried = (
            (row, apply(text.strip(), source[row], context, random)) for row, text in enumerate(good) if text.strip()
        )
        lines = {row: text for row, text in tried if text and text != good[row].strip()}
        rows = sorted(random.sample(list(lines), min(MOST_SEGMENTS, len(lines))))
        by_damage[name] = Damaged({row: lines[row] for row in rows}, len(good) - len(lines))
    return by_damage
