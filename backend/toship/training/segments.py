"""Rated text, as training and its report read it."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Translation:
    system: str
    text: str
    rating: float  # on the scale that the project's pages use
    target: float = 0  # standardised by rater, for the regression


@dataclass(frozen=True)
class Segment:
    test_set: str
    line: int
    language_pair: str
    domain: str | None
    document: int  # segments with one number fall on one side of the split
    source: str
    references: tuple[str, ...]
    translations: tuple[Translation, ...]  # those that were rated, if any

    @property
    def own_text(self) -> tuple[str, ...]:
        """What people wrote, as against the systems."""
        return self.source, *self.references

    @property
    def has_pair(self) -> bool:
        """Whether the raters prefer one translation to another."""
        return len({each.rating for each in self.translations}) > 1


def count_documents(segments: Iterable[Segment]) -> int:
    return len({each.document for each in segments if each.translations})


def count_translations(segments: Iterable[Segment]) -> int:
    return sum(len(each.translations) for each in segments)


def own_sentences(segments: Iterable[Segment]) -> list[str]:
    return list(dict.fromkeys(text for each in segments for text in each.own_text if text.strip()))
