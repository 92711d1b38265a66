"""Campaigns keep sets of ratings apart: no upload changes the meaning of another's, or drops them unseen."""

import csv
import io
import random

import pytest

from support import samples
from support.api import Api, codes, table
from support.data import damaged, lines_of, public, sentences, text
from support.pages import settled, words
from support.samples import zipped

RATED = "system,segment,annotator,score"
PAIR = {"baseline": "old", "candidate": "new"}
REFERENCE = sentences(60)
OUTPUTS = {"old": damaged(REFERENCE, 0.2, 1), "new": damaged(REFERENCE, 0.2, 2)}


@pytest.fixture
def path(api):
    path = api.test_set("t", sentences(60, 3), [REFERENCE], [f"d{line // 3}" for line in range(60)])
    api.outputs(path, **OUTPUTS)
    return path


def ratings(rater, lines=range(1, 61), **levels):
    generator = random.Random(rater)
    rows = [(system, n, rater, level + generator.randint(-5, 5)) for system, level in levels.items() for n in lines]
    return table(RATED, rows)


def campaigns(api, path):
    return {each["name"]: each["rows"] for each in api.get(f"{path}/campaigns")["campaigns"]}


def rated_sample(api, path, score, segments=60, pair=PAIR):
    """A sample's number and its sheet, filled in by one rater. `score` takes a translation."""
    number = api.ok("POST", f"{path}/samples", json=pair | {"segments": segments})["id"]
    rows = csv.DictReader(io.StringIO(api.get(f"{path}/samples/{number}").decode("utf-8-sig")))
    return number, table("item,score,annotator", [(row["item"], score(row["translation"]), "r") for row in rows])


def human_results(api, **pair):
    return api.get("/verdict", **(pair or PAIR))["language_pairs"][0]["human"]


def test_a_sample_of_wmt22_leaves_its_opaque_ratings_as_they_are(one_api):
    api, root, path = one_api, public("wmt22"), "/test-sets/w.de-en"
    pair = {"baseline": "Online-A", "candidate": "Online-B"}
    wanted = [*root.glob("txt/[sr]*es/*.de-en.*"), *root.glob("txt/system-outputs/*.de-en.hyp.Online-[AB].*")]
    files = {str(each.relative_to(root)): each.read_bytes() for each in [*wanted, *root.rglob("ad-seg-scores-de-en*")]}
    api.ok("POST", "/imports", zipped(files), name="w")
    (published,) = campaigns(api, path).items()
    before = api.get(f"{path}/human", test="rank-sum")["systems"]
    first = set(lines_of(next(each for each in wanted if "Online-A" in each.name)))
    first |= {f"'{line}" for line in first}  # as the sheet has a line that a spreadsheet would take for a formula

    number, sheet = rated_sample(api, path, lambda translation: 40 if translation in first else 90, 50, pair)
    receipt = api.ok("POST", f"{path}/ratings", sheet, replace=True)
    assert (receipt["added"], receipt["removed"], receipt["campaigns"]) == (100, 0, [f"sample {number}"])
    by_hand = ratings("lead", **dict.fromkeys(pair.values(), 50))
    for options in ({}, {"segment_ids": "line", "replace": True}):
        receipt = api.ok("POST", f"{path}/judgements", by_hand, **options)
        assert (receipt["segment_ids"], receipt["removed"]) == ("line", 0)

    assert campaigns(api, path) == dict([published, (f"sample {number}", 100), ("unnamed DA", 120)])
    after = api.get(f"{path}/human", test="rank-sum")
    assert after["systems"] == before and after["campaigns"] == [published[0]]
    assert "several-kinds-of-id" in codes(after)
    assert api.human(path, campaign=f"sample {number}")["Online-A"]["raw"] == 40
    assert [each["campaigns"] for each in human_results(api, **pair)] == [
        [published[0]],
        [f"sample {number}", "unnamed DA"],
    ]


def test_each_sample_has_its_own_result_whatever_its_rater_and_protocol(api, path):
    def preferring(system, by):
        return lambda translation: 50 + by * (translation in OUTPUTS[system])

    numbers = []
    for score, protocol in (
        (preferring("new", 30), "da"),
        (preferring("new", 10), "da"),
        (preferring("old", 5), "esa"),
    ):
        number, sheet = rated_sample(api, path, score)
        assert api.ok("POST", f"{path}/ratings", sheet, protocol=protocol)["added"] == 120
        assert api.ok("POST", f"{path}/ratings", sheet, protocol=protocol)["change"] == "unchanged"
        numbers.append(f"sample {number}")
    differing = sum(old != new for old, new in zip(*OUTPUTS.values(), strict=True)) / 60
    esa, da = human_results(api)
    assert (esa["campaigns"], esa["raw"]["delta"]) == (numbers[2:], pytest.approx(-5 * differing))
    assert (da["campaigns"], da["raw"]["delta"]) == (numbers[:2], pytest.approx(20 * differing))
    assert [each["raw"]["delta"] for each in da["by_campaign"]] == pytest.approx([30 * differing, 10 * differing])
    shown = words(settled(api, "/verdict", **PAIR))
    assert f"Raters of {numbers[2]}" in shown and f"{numbers[0]} alone" in shown


def test_named_campaigns_never_clash_and_are_pooled_unless_one_is_picked(api, path):
    for name, score in (("May", 80), ("June", 40)):
        assert api.ok("POST", f"{path}/judgements", table(RATED, [("old", 1, "x", score)]), campaign=name)["added"] == 1
    assert [api.human(path, **picked)["old"]["raw"] for picked in ({}, {"campaign": "May"})] == [60, 80]
    assert api.get(f"{path}/human")["campaigns"] == ["June", "May"]
    assert "It has: June, May" in api.refused(422, "GET", f"{path}/human", campaign="may")
    again = table(RATED, [("old", 1, "x", 80)])
    assert "is DA" in api.refused(409, "POST", f"{path}/judgements", again, campaign="May", protocol="esa")
    assert codes(api.ok("POST", f"{path}/judgements", again, campaign="Mai", dry_run=True)) == [
        "same-as-other-campaign"
    ]
    opaque = table(RATED, [("new", "s1", "x", 5)])
    assert "another `campaign`" in api.refused(
        409, "POST", f"{path}/judgements", opaque, campaign="May", segment_ids="opaque"
    )
    assert [row["campaign"] for row in api.get(f"{path}/judgements")["judgements"]] == ["May", "June"]
    api.ok("DELETE", f"{path}/judgements/da", campaign="May")
    assert campaigns(api, path) == {"June": 1}


def test_new_ids_reach_only_the_ratings_that_are_sent_again(api, path):
    waves = ratings("x", range(1, 21), old=70), ratings("y", range(1, 21), old=50), ratings("x", new=60)
    for wave in waves:
        api.ok("POST", f"{path}/judgements", wave, segment_ids="opaque")
    assert "repeats 20 ratings" in api.refused(409, "POST", f"{path}/judgements", waves[0], segment_ids="line")
    receipt = api.ok("POST", f"{path}/judgements", waves[0], segment_ids="line", replace=True)
    assert (receipt["added"], receipt["removed"], codes(receipt)) == (20, 20, ["rows-removed"])
    assert campaigns(api, path) == {"unnamed DA": 20, "unnamed DA (opaque ids)": 80}
    assert api.get(f"{path}/judgements", system="old", version=2)["total"] == 40, "the earlier version stays"


def test_a_receipt_counts_the_means_that_single_judgements_replace(api, path):
    means = ["SYS SID RAW.SCR Z.SCR N", *(f"old {segment} 50 0.1 3" for segment in range(101, 131))]
    api.ok("POST", f"{path}/judgements", files={"file": ("ad-seg-scores-de-en.csv", text(means))})
    singles = ratings("x", range(101, 105), old=70)
    assert "removes all 30 stored rows" in api.refused(409, "POST", f"{path}/judgements", singles)
    receipt = api.ok("POST", f"{path}/judgements", singles, replace=True)
    assert (receipt["added"], receipt["removed"]) == (4, 30)
    assert "30 removed" in api.get("/audit")["events"][0]["action"]


def test_two_systems_are_compared_on_the_campaigns_that_rated_both(api, path):
    """Strict raters of the baseline alone would otherwise make an equal candidate look far better."""
    api.ok("POST", f"{path}/judgements", ratings("strict", old=30, other=30), campaign="a", protocol="esa")
    api.ok("POST", f"{path}/judgements", ratings("kind", old=90, new=90), campaign="b", protocol="esa")
    ranking = api.get(f"{path}/human")
    pairs = {frozenset((each["better"], each["worse"])): each for each in ranking["pairs"]}
    assert abs(pairs[frozenset(PAIR.values())]["delta"]) < 2
    assert pairs[frozenset(("new", "other"))]["p_value"] is None and "raters-confounded" in codes(ranking)
    (result,) = human_results(api)
    assert (result["campaigns"], result["counted"]) == (["b"], False)


def test_ratings_of_a_replaced_output_give_way_to_fresh_ones(api, path):
    api.ok("POST", f"{path}/judgements", ratings("x", old=80, new=20), campaign="before")
    api.ok("PUT", f"{path}/outputs/new", text(REFERENCE), replace=True)
    assert "replaced" in human_results(api)[0]["no_vote"]
    api.ok("POST", f"{path}/judgements", ratings("x", old=60, new=90), campaign="after")
    (result,) = human_results(api)
    assert (result["campaigns"], result["counted"], round(result["raw"]["delta"], -1)) == (["after"], True, 30)
    assert round(api.human(path)["new"]["raw"], -1) == 90


def test_a_review_and_an_export_keep_the_campaigns(api, path):
    api.ok("POST", f"{path}/judgements", ratings("x", old=50, new=60))
    api.ok("POST", f"{path}/judgements", ratings("y", range(100, 140), old=50, new=60), segment_ids="opaque")
    api.ok("POST", f"{path}/judgements", ratings("x", old=40, new=70), campaign="二 <b>")
    review = api.ok("POST", "/reviews", json=PAIR | {"title": "r"}, wait=120)["id"]
    copy, export = Api(api.url, f"{api.project}-copy"), api.get("/export")
    changes = [each.ok("POST", "/imports", export, name="x")["change"] for each in (copy, api)]
    assert changes == ["created", "unchanged"]
    assert (campaigns(copy, path), human_results(copy)) == (campaigns(api, path), human_results(api))

    api.ok("POST", f"{path}/judgements", ratings("z", old=10, new=10), campaign="later")
    shown = api.get(f"{path}/segments", **PAIR, review=review)["segments"][0]["candidate"]["ratings"]
    assert [each["campaign"] for each in shown] == [None, "二 <b>"]
    assert api.get(f"/reviews/{review}")["replaced"] == ["the DA ratings on t"]


def test_an_appraise_export_joins_the_campaign_of_its_annotators(api):
    api.ok("POST", "/imports", zipped(samples.WMT24), name="w")
    path = "/test-sets/w.de-en"
    for name, rows in {
        "spring_wave1.csv": [samples.esa("p", 1, 70)],
        "download (2).csv": [samples.esa("p", 1, 70), samples.esa("p", 2, 60)],
        "autumn.csv": [samples.esa("q", 1, 10)],
    }.items():
        api.ok("POST", "/imports", zipped({name: rows}), name="w")
    assert campaigns(api, path) == {"Appraise autumn": 1, "Appraise spring": 2}
    correction = table(RATED, [("Sys-3.5", 1, "p", 75)])
    assert "not 75" in api.refused(409, "POST", f"{path}/judgements", correction, protocol="esa")


def test_harsh_raters_of_a_few_systems_do_not_move_them_in_the_ranking(api, path):
    api.ok("POST", f"{path}/judgements", ratings("kind", old=90, b=80, c=70, d=60), campaign="all", protocol="esa")
    levels = {"old": 90, "b": 80, "c": 70, "d": 60, "new": 95, "x": 10, "y": 20}
    scores = table("system,score", [(system, level / 10) for system, level in levels.items()])
    api.ok("POST", f"{path}/scores", scores, metric="exact")
    harsh = ratings("harsh", range(1, 41), old=50, new=55)
    api.ok("POST", f"{path}/judgements", harsh, campaign="two", protocol="esa")
    api.ok("POST", f"{path}/judgements", ratings("apart", x=82, y=92), campaign="apart", protocol="esa")

    ranking = api.get(f"{path}/human")
    means = {each["name"]: each["raw"] for each in ranking["systems"]}
    assert means == pytest.approx(levels | {"x": 82, "y": 92}, abs=1.5)
    assert {"campaigns-shifted", "campaigns-apart"} <= set(codes(ranking))
    correlations = api.get(f"{path}/correlations", metrics="exact")
    assert correlations["metrics"]["exact"]["pearson"] > 0.99 and len(correlations["systems"]) == 5
    column = api.get("/accuracy", metrics="exact")["columns"]["all"]
    assert (column["pairs"], column["metrics"]["exact"]["accuracy"]) == (10 + 1, 1)


def test_a_samples_sheet_is_not_stored_again_under_another_protocol(api, path):
    number, sheet = rated_sample(api, path, len)
    api.ok("POST", f"{path}/ratings", sheet, protocol="esa")
    assert "delete that campaign" in api.refused(409, "POST", f"{path}/ratings", sheet, protocol="da", replace=True)
    assert campaigns(api, path) == {f"sample {number}": 120}
