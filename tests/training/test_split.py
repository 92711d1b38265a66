"""The split of rated documents."""

from dataclasses import replace

import pytest

from support.data import sentences
from toship.errors import InvalidInput
from toship.training.segments import Segment, Translation, count_documents
from toship.training.split import KnownText, check_split, split_documents


def segments(name="t", documents=50, seed=0, first=0, domains=("news",), systems=2):
    source, reference = (sentences(3 * documents, 2 * seed + side, words=24) for side in (0, 1))
    return [
        Segment(
            name,
            row + 1,
            "de-en",
            domains[row // 3 % len(domains)],
            first + row // 3,
            source[row],
            (reference[row],),
            tuple(Translation(f"s{n}", f"{reference[row][::-1]} {n}", n) for n in range(systems)),
        )
        for row in range(3 * documents)
    ]


def documents_of(side, name="t"):
    return {(each.line - 1) // 3 for each in side if each.test_set == name}


def test_whole_documents_are_split_60_20_20_in_each_domain():
    split = split_documents(segments(domains=("news", "speech")), ["t"])
    for side, share in ((split.training, 15), (split.choosing, 5), (split.held_out, 5)):
        assert len(side) == 3 * len(documents_of(side))
        assert [count_documents(e for e in side if e.domain == domain) for domain in ("news", "speech")] == [share] * 2


def test_five_folds_hold_out_each_document_once():
    held_out = [documents_of(split_documents(segments(), ["t"], fold).held_out) for fold in range(5)]
    assert sorted(document for each in held_out for document in each) == list(range(50))


@pytest.mark.parametrize("copy", ["another target language", "the other direction", "part of it, in upper case"])
def test_a_document_falls_on_one_side_wherever_its_text_recurs(copy):
    own, other = segments(), segments("u", seed=1, first=50)
    changes = {
        "another target language": lambda a: {"source": a.source},
        "the other direction": lambda a: {"source": a.references[0], "references": (a.source,)},
        "part of it, in upper case": lambda a: (
            {"source": a.source.upper(), "references": a.references} if a.line % 3 else {}
        ),
    }
    other = [replace(b, **changes[copy](a)) for a, b in zip(own, other, strict=True)]
    split = split_documents([*own, *other[::-1]], ["t", "u"])
    for side in (split.training, split.choosing, split.held_out):
        assert documents_of(side) == documents_of(side, "u") != set()

    elsewhere = split_documents([*own, *other], ["t"])
    assert documents_of(elsewhere.elsewhere, "u") == documents_of(elsewhere.held_out)


def test_a_stock_phrase_is_left_to_the_report_and_joins_no_documents():
    with_phrase = [replace(each, source="Thank you.") if each.line % 3 == 0 else each for each in segments()]
    split = split_documents(with_phrase, ["t"])
    assert [count_documents(side) for side in (split.training, split.choosing, split.held_out)] == [30, 10, 10]
    counts = [
        sum(each.source == "Thank you." for each in side) for side in (split.training, split.choosing, split.held_out)
    ]
    assert counts == [0, 0, 10]


def test_a_sentence_is_found_within_a_paragraph():
    first, second, *_ = segments()
    known = KnownText([first])
    assert known.is_in(f"Before.  {first.source.title()} After.") and known.is_in(first.translations[1].text)
    assert not known.is_in(second.source) and not known.is_in(first.source[:-3])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"documents": 9, "systems": 10}, "270 rated translations from 9 documents"),
        ({"documents": 33}, "198 rated translations from 33 documents"),
        ({"documents": 70, "systems": 1}, "two or more systems"),
    ],
)
def test_too_little_is_refused(given, message):
    with pytest.raises(InvalidInput, match=message):
        check_split(split_documents(segments(**given), ["t"]))
