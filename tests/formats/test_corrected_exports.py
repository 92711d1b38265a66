"""Ratings that are in an Appraise export and in its correction count once."""

import pytest

from support import samples
from support.samples import DOCUMENTS, files
from toship.formats.layouts import read_layouts

SCORES = (90, 80, 70, 20)
ON_LINES = [("1", 90), ("2", 80), ("3", 70), ("4", 20)]


def export(first=1, scores=SCORES, annotator="p", clock=1000):
    return [
        f"{annotator},Sys-3.5,{first + n},TGT,deu,eng,{score},{DOCUMENTS[n]},False,[],{clock + n},{clock + n}.5"
        for n, score in enumerate(scores)
    ]


def read(named, text=samples.WMT24):
    reading = read_layouts(files(text | named))
    table = reading.pairs["de-en"].judgements["esa"]
    told = [each.message for each in reading.warnings if each.code == "superseded-ratings"]
    return table.segment_ids, sorted((row.segment, row.score) for row in table.rows), told


@pytest.mark.parametrize("first", [0, 7])
@pytest.mark.parametrize(
    ("earlier", "later"),
    [("h/old/wave2.csv", "h/esa_wave2.csv"), ("a/w.csv", "b/w.csv"), ("b/w.csv", "a/w.csv"), ("z.csv", "x/y/a.csv")],
)
def test_renumbered_ratings_count_once_on_lines(earlier, later, first):
    ids, rows, (told,) = read({earlier: export(first), later: export()})
    assert (ids, rows) == ("line", ON_LINES)
    assert told.startswith(f"{earlier} has 4 ratings that {later} has too")


@pytest.mark.parametrize(
    ("earlier", "later"), [("old/w.csv", "a/w.csv"), ("w.csv", "fixed/w.csv"), ("v9/w.csv", "v10/w.csv")]
)
def test_a_corrected_score_replaces_the_earlier_one(earlier, later):
    _, rows, (told,) = read({earlier: export(scores=(90, 80, 70, 2)), later: export()})
    assert rows == ON_LINES and told.startswith(earlier)


def test_ratings_that_the_correction_lacks():
    ids, rows, (told,) = read({"a.csv": export(0), "b.csv": export()[:3]})
    assert (ids, rows) == ("line", ON_LINES) and "1 other rating will count" in told
    ids, rows, (told,) = read({"a.csv": export(7), "b.csv": export()[:3]})
    assert (ids, rows) == ("line", ON_LINES[:3]) and "1 other rating cannot be placed" in told


def test_a_rating_whose_system_was_mended_counts_once():
    first, *rest = export(0)
    assert read({"a.csv": [first.replace("Sys-3.5", "sys"), *rest], "b.csv": export()})[1] == ON_LINES


def test_a_correction_is_recognised_without_the_text():
    ids, rows, (_,) = read({"old/w.csv": export(0), "w.csv": export()}, {})
    assert (ids, rows) == ("opaque", [("d1:1", 90), ("d1:2", 80), ("d2:3", 70), ("d2:4", 20)])


def test_a_folder_named_old_with_ratings_of_its_own_counts():
    assert read({"old/w1.csv": export(0, annotator="q"), "w2.csv": export()}) == ("line", sorted(ON_LINES * 2), [])


def test_a_copy_and_a_later_second_rating_are_no_corrections():
    assert read({"a/w.csv": export(), "b/w.csv": export()}) == ("line", ON_LINES, [])
    assert read({"w1.csv": export(clock=2000), "w2.csv": export(scores=(1, 2, 3, 4))}) == ("line", ON_LINES, [])


def test_a_document_split_between_waves_keeps_its_equal_ratings():
    rows = [samples.esa("p", item, 100) for item in (1, 2)]
    others = [export(annotator=name)[:1] for name in "qr"]
    _, ratings, told = read({"w1.csv": [rows[0], *others[0]], "w2.csv": [rows[1], *others[1]]})
    assert (ratings, told) == ([("1", 90), ("1", 90), ("1", 100), ("2", 100)], [])
