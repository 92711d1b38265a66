"""Splits rated documents 60, 20 and 20%, so that no text of the report is trained or chosen on."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from toship.errors import InvalidInput
from toship.training.segments import Segment, count_documents, count_translations
from toship.wording import counted

FOLDS = 5
FEWEST_DOCUMENTS = 10
FEWEST_TRANSLATIONS = 200

_HELD_OUT, _CHOOSING = 2, 4  # places among each five documents; the others are for training
_BOILERPLATE = 100  # a sentence in more documents than this says nothing of which are the same
_DISTINCTIVE = 30  # characters, from which a sentence is looked for within longer lines too


@dataclass(frozen=True)
class Split:
    training: list[Segment]
    choosing: list[Segment]
    held_out: list[Segment]
    elsewhere: list[Segment]  # of rated test sets that are only reported on


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


class KnownText:
    """Finds sentences again, whatever their case and spacing, and also within a paragraph."""

    def __init__(self, segments: Iterable[Segment]) -> None:
        texts = (text for each in segments for text in (*each.own_text, *(own.text for own in each.translations)))
        self._sentences = set(map(_plain, texts)) - {""}
        self._by_opening = defaultdict(list)
        for sentence in self._sentences:
            if len(sentence) >= _DISTINCTIVE:
                self._by_opening[sentence[:_DISTINCTIVE]].append(sentence)

    def is_in(self, text: str) -> bool:
        plain = _plain(text)
        return plain in self._sentences or any(
            plain.startswith(sentence, start)
            for start in range(len(plain) - _DISTINCTIVE + 1)
            for sentence in self._by_opening.get(plain[start : start + _DISTINCTIVE], ())
        )

    def removed_from(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        for each in segments:
            if not any(map(self.is_in, each.own_text)):
                yield replace(each, translations=tuple(own for own in each.translations if not self.is_in(own.text)))


def _with_copies_joined(segments: Sequence[Segment]) -> list[Segment]:
    """Gives documents one number if they share a quarter of the shorter one's text.

    References count as well as sources, so a document is also known in the other direction of its language pair.
    """
    sentences: dict[int, set[str]] = defaultdict(set)
    for each in segments:
        sentences[each.document].update(map(_plain, each.own_text))
    holders = defaultdict(list)
    for document, own in sentences.items():
        for sentence in own:
            holders[sentence].append(document)
    shared: Counter[tuple[int, int]] = Counter()
    for sentence, documents in holders.items():
        if len(documents) <= _BOILERPLATE:
            shared.update({(a, b): len(sentence) for a in documents for b in documents if a < b})
    sizes = {document: sum(map(len, own)) for document, own in sentences.items()}
    copies = [(a, b) for (a, b), size in shared.items() if 4 * size >= min(sizes[a], sizes[b]) > 0]
    count = max(sentences, default=0) + 1
    links = coo_array((np.ones(len(copies)), tuple(np.array(copies, dtype=int).reshape(-1, 2).T)), (count, count))
    _, numbers = connected_components(links, directed=False)
    return [replace(each, document=int(numbers[each.document])) for each in segments]


def split_documents(segments: Sequence[Segment], test_sets: Collection[str], fold: int = 0) -> Split:
    """Splits the documents of the named test sets. Every fifth of each test set and domain is held out.

    The order comes from the text alone, and not from the seed, so trying seeds cannot find an easier report.
    """
    joined = _with_copies_joined(segments)
    chosen = [each for each in joined if each.test_set in test_sets]
    order: dict[int, tuple[str, str, bytes]] = {}
    for each in chosen:
        if each.translations and each.document not in order:
            order[each.document] = each.test_set, each.domain or "", hashlib.sha256(each.source.encode()).digest()
    places = {document: (rank + fold) % FOLDS for rank, document in enumerate(sorted(order, key=order.__getitem__))}

    def side(*wanted: int) -> list[Segment]:
        return [each for each in chosen if places.get(each.document) in wanted]

    # A stock phrase may recur across documents. It is then left to the side that is used last.
    held_out = side(_HELD_OUT)
    choosing = list(KnownText(held_out).removed_from(side(_CHOOSING)))
    rest = side(*set(range(FOLDS)) - {_HELD_OUT, _CHOOSING})
    training = list(KnownText([*held_out, *choosing]).removed_from(rest))
    others = (each for each in joined if each.test_set not in test_sets and each.translations)
    unseen = (each for each in others if places.get(each.document) in (None, _HELD_OUT))
    return Split(training, choosing, held_out, list(KnownText([*training, *choosing]).removed_from(unseen)))


def check_split(split: Split) -> None:
    """Refuses data that is too little to train on."""
    every = [*split.training, *split.choosing, *split.held_out]
    documents, translations = count_documents(every), count_translations(every)
    if documents < FEWEST_DOCUMENTS or translations < FEWEST_TRANSLATIONS:
        raise InvalidInput(
            f"Training takes at least {FEWEST_TRANSLATIONS} rated translations from {FEWEST_DOCUMENTS} different "
            f"documents. There are {counted(translations, 'rated translation')} from {counted(documents, 'document')}."
        )
    if not all(any(each.has_pair for each in side) for side in (split.training, split.choosing, split.held_out)):
        raise InvalidInput(
            "Too few segments have two translations that were rated differently. Have two or more systems rated on "
            "the same segments."
        )
