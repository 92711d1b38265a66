"""Leaderboards with more systems than a page or a worker can take at once."""

import random
from itertools import combinations

import pytest
from playwright.sync_api import expect

import toship
from support.api import Api, table
from support.data import damaged, sentences, text
from support.pages import answer, figures, settled, table_rows, words
from toship import limits
from toship.stats import known_pairs

REFERENCE = sentences(30)
BOARD = "/test-sets/t/leaderboard"


def output(number):
    return damaged(REFERENCE, 0.1 * number, number)


def pairs_of(board):
    return {frozenset((pair["better"], pair["worse"])) for pair in board["pairs"]}


def test_after_any_upload_or_deletion_only_new_pairs_are_tested_and_all_are_right(api, monkeypatch):
    tested, compare_pairs = [], known_pairs.compare_pairs
    monkeypatch.setattr(known_pairs, "compare_pairs", lambda *given: tested.append(given[1]) or compare_pairs(*given))
    path, outputs = api.test_set("t", sentences(30, 1), [REFERENCE]), {}

    def new_pairs():
        board = api.get(BOARD, metrics="chrf")
        alone = toship.compare(outputs, [REFERENCE], lang="de-en", metrics=["chrf"]).model_dump(mode="json")
        assert (board["systems"], board["pairs"]) == (alone["systems"], alone["pairs"])
        return len(tested.pop())

    for number, name in enumerate("dbca"):
        outputs[name] = output(number + 1)
        api.outputs(path, **{name: outputs[name]})
        assert new_pairs() == number
    outputs["b"] = output(7)
    api.ok("PUT", f"{path}/outputs/b", text(outputs["b"]), replace=True)
    assert new_pairs() == 3
    del outputs["d"]
    api.ok("DELETE", f"{path}/outputs/d")
    assert new_pairs() == 0


def test_a_test_set_that_is_deleted_and_made_again_has_its_pairs(api):
    for name in ("same text", "t", "t"):
        api.send("DELETE", "/test-sets/t")
        api.outputs(path := api.test_set(name, sentences(30, 1), [REFERENCE]), a=output(1), b=output(5))
        assert len(api.get(f"{path}/leaderboard", metrics="chrf")["pairs"]) == 1


def test_scores_are_shown_before_their_tests(one_api, sqlite_server):
    documents = [f"{'news' if line < 10 else 'chat'}\td{line}" for line in range(30)]
    one_api.outputs(path := one_api.test_set("t", sentences(30, 1), [REFERENCE], documents), a=output(5), b=output(3))
    with sqlite_server.workers.paused() as run_next:
        one_api.outputs(path, c=output(1))
        page = words(one_api.html("/leaderboard").text)
        assert "So far, b has the best chrF" in page and "still being scored" in page
        while (
            len((early := one_api.send("GET", BOARD, metrics="chrf", domain="news").json()["partial"])["systems"]) < 3
        ):
            run_next()
        assert (early["metrics"][0]["state"], early["pairs"]) == ("pending", [])
        assert "c so far" in words(one_api.html("").text)
    for soon, late in zip(early["systems"], one_api.get(BOARD, metrics="chrf", domain="news")["systems"], strict=True):
        untested = {"ci": None, "rank": None, "cluster": None, "reason": "The tests are still running."}
        assert soon["name"] == late["name"] and soon["scores"]["chrf"] == late["scores"]["chrf"] | untested


@pytest.fixture(scope="module")
def crowded(sqlite_server):
    """`step, 59` is the best of 60, and each is a point behind the next."""
    api, generator = Api(sqlite_server.url, "crowded").created(), random.Random(0)
    rows = [(f'"step, {n:02}"', line, n + generator.gauss(0, 0.9)) for n in range(60) for line in range(1, 13)]
    api.ok("POST", f"{api.test_set('t', sentences(12), [])}/scores", table("system,segment,score", rows), metric="m")
    return api


def test_the_api_gives_all_pairs_unless_it_is_asked_for_fewer(crowded):
    whole = crowded.get(BOARD, metrics="m")
    assert len(whole["pairs"]) == 60 * 59 // 2 and crowded.get(BOARD, metrics="m", pairs_top=0) == whole | {"pairs": []}
    for query, numbers in (
        ({"pairs_top": 3}, [59, 58, 57]),
        ({"pairs_among": ["step, 03", "step, 40"]}, [3, 40]),
        ({"pairs_top": 2, "pairs_among": "step, 03"}, [59, 58, 3]),
    ):
        fewer = crowded.get(BOARD, metrics="m", **query)
        assert pairs_of(fewer) == set(map(frozenset, combinations([f"step, {n:02}" for n in numbers], 2)))
        assert fewer["systems"] == whole["systems"] and all(pair in whole["pairs"] for pair in fewer["pairs"])
    assert "'step' has no output" in crowded.refused(404, "GET", BOARD, pairs_among="step")


def test_past_a_limit_on_cost_there_are_scores_and_the_reason(crowded, monkeypatch):
    monkeypatch.setattr(limits, "TESTED_SYSTEMS", 60)
    assert crowded.get(BOARD, metrics="m")["metrics"][0]["state"] == "ready"
    monkeypatch.setattr(limits, "BOOTSTRAP_RESAMPLES", 200 * (60 * 59 // 2) - 1)
    bootstrapped = crowded.get(BOARD, metrics="m", test="bootstrap", correction="holm")
    monkeypatch.setattr(limits, "TESTED_SYSTEMS", 59)
    for board, told in ((bootstrapped, "bootstrap resamples"), (crowded.get(BOARD, metrics="m"), "limit of 59")):
        assert told in board["metrics"][0]["reason"] and (len(board["systems"]), board["pairs"]) == (60, [])
    assert "limit of 59" in answer(crowded, "/leaderboard", test="t-test")


def test_the_headline_is_about_all_systems_whichever_are_listed(crowded):
    page = settled(crowded, "/leaderboard", search="STEP, 0")
    assert [row[1] for row in table_rows(page, "scores")] == [f"step, {n:02}" for n in range(9, -1, -1)]
    assert answer(crowded, "/leaderboard", search="STEP, 0") == answer(crowded, "/leaderboard")
    assert answer(crowded, "/leaderboard").endswith("significantly ahead of all 59 other systems.")
    assert len(figures(page)[1]["data"][0]["z"]) == 15
    assert "There is none" in settled(crowded, "/leaderboard", search="<b>")


def test_humans_are_heard_on_the_leader_however_far_down_they_put_it(one_api, monkeypatch):
    path, generator = one_api.test_set("t", sentences(12), []), random.Random(0)
    for route, sign, options in (("scores", 1, {"metric": "m"}), ("judgements", -1, {})):
        rows = [(f"s{n}", line, 50 + sign * n + generator.random()) for n in range(32) for line in range(1, 13)]
        one_api.ok("POST", f"{path}/{route}", table("system,segment,score", rows), **options)
    assert "Humans disagree: they rate s0, s1" in words(settled(one_api, "/leaderboard"))
    monkeypatch.setattr(limits, "TESTED_SYSTEMS", 31)
    assert "limit of 31" in one_api.refused(409, "GET", f"{path}/human")


def test_systems_are_picked_across_pages_and_searches(crowded, page):
    settled(crowded, "/leaderboard")
    page.goto(f"{crowded.pages}/leaderboard")
    matrix = page.locator("#head-to-head")

    def pick(name):
        page.get_by_label(f"Pick {name}").check()
        page.get_by_role("button", name="Compare the picked systems").click()

    pick("step, 20")
    expect(matrix).to_contain_text("The best 15 systems and the one that you picked")
    page.get_by_role("link", name="Next").first.click()
    expect(page.locator("#scores tbody tr")).to_have_count(10)
    pick("step, 03")
    expect(matrix).to_contain_text("The 2 systems that you picked")
    page.get_by_label("Find a system").fill("41")
    page.keyboard.press("Enter")
    expect(page.locator("#scores tbody tr")).to_have_count(1)
    pick("step, 41")
    expect(matrix.locator(".ytick")).to_have_text(["step, 41", "step, 20", "step, 03"])
    page.go_back()
    expect(page.get_by_label("Pick step, 41")).not_to_be_checked()
    page.get_by_role("link", name="Clear your picks").click()
    expect(matrix).to_contain_text("The best 15 systems.")
