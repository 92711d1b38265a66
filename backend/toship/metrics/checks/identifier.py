"""Names the language of a line with CLD3, a small neural model that is compiled into its package."""

from functools import lru_cache

import gcld3

from toship.languages import language
from toship.metrics.checks.content import words_of
from toship.metrics.checks.scripts import letters_of

FEWEST_BYTES = 40  # The language of a shorter line cannot be told.
_MOST_CHARACTERS = 500
_LEAST_CERTAINTY = 0.8  # At 0.7, sound Indonesian raises a warning; at 0.9, some Indonesian passes for Malay.

# The package does not list its languages. These are its codes as `language` spells them, with "nb" as a name for
# Norwegian and without Yoruba, which it takes for Vietnamese when the tones are marked.
_KNOWN_CODES = """
    af am ar az be bg bn bs ca ceb co cs cy da de el en eo es et eu fa fi fil fr fy ga gd gl gu ha haw he hi hmn hr ht
    hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lo lt lv mg mi mk ml mn mr ms mt my nb ne nl no ny pa pl ps pt
    ro ru sd si sk sl sm sn so sq sr st su sv sw ta te tg th tr uk ur uz vi xh yi zh zu
"""
KNOWN_LANGUAGES = frozenset(_KNOWN_CODES.split())
_CONFUSABLE = ({"bs", "hr"}, {"nb", "no"})

# It keeps nothing between calls, so threads can share it.
_MODEL = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=1000)


@lru_cache(maxsize=4096)  # outputs of one test set share many lines
def _guess(line: str) -> tuple[str | None, float]:
    """Return the code of the likeliest language and its probability."""
    words = words_of(line)
    if len(words.encode()) < FEWEST_BYTES:
        return None, 0
    answer = _MODEL.FindLanguage(words)
    if answer.language == _MODEL.kUnknown:
        return None, 0
    guessed = language(answer.language)
    # One Latin name in a line of Thai or Lao can make the model sure of Nepali, so a guess must fit the line's script.
    in_other_scripts = letters_of(guessed.script).sub("", words)
    if len(in_other_scripts.encode()) > len(words.encode()) / 2:
        return None, 0
    return guessed.code, answer.probability


def likeliest_language(line: str) -> str | None:
    """Return the code of the model's best guess, however unsure it is, or None if it has none."""
    return _guess(line[:_MOST_CHARACTERS])[0]


def certain_language(line: str) -> str | None:
    """Return the code of the line's language, or None if the line is too short or the model is unsure."""
    code, probability = _guess(line[:_MOST_CHARACTERS])
    # The model splits its probability about evenly between these two.
    least = _LEAST_CERTAINTY / 2 if code in ("bs", "hr") else _LEAST_CERTAINTY
    return code if probability >= least else None


def confusable_with(code: str) -> set[str]:
    """Return the code itself and those of the languages that the model cannot tell from it."""
    return next((group for group in _CONFUSABLE if code in group), {code})
