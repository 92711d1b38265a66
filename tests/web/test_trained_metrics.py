"""Asking for a trained metric. Training itself needs the neural extra, and is tested in tests/neural."""

import pytest
from playwright.sync_api import expect

from support.api import codes, table
from support.browsing import ODD
from support.data import text
from support.pages import answer, settled, words
from support.training import LINES, idle_trainer, rate, simulated, upload_rated


@pytest.fixture
def trainer(sqlite_server):
    with idle_trainer(sqlite_server.database):
        yield


def refusal(api, status=422, name="ours", **body):
    return api.refused(status, "PUT", f"/trained-metrics/{name}", json=body)


def test_a_refusal_says_what_is_needed(one_api):
    api = one_api
    assert "this project has none" in refusal(api)
    upload_rated(api, "opaque", documents=2, segment_ids="opaque")
    assert "opaque ids" in refusal(api) and "opaque ids" in words(settled(api, "/trained-metrics"))
    assert answer(api, "/trained-metrics") == "No metric can be trained here yet."
    path = upload_rated(api, "small", documents=9)
    assert "at least 200 rated translations from 10 different documents. There are 108" in refusal(api)
    assert "'small' has no MQM ratings" in refusal(api, test_sets=["small"], protocol="mqm")
    assert "need a sample of traffic in de or en" in refusal(api, pretraining=["dapt"])
    assert "no test set 'other'" in refusal(api, 404, test_sets=["other"])
    assert all("Choose another" in refusal(api, name=name) for name in ("chrf", "metricx", "base", "length"))
    api.ok("POST", f"{path}/scores", table("system,segment,score", [("s0", 1, 1)]), metric="mine")
    assert "imported scores" in refusal(api, 409, "mine")
    upload_rated(api, "enough", documents=20, seed=1)
    assert "toship worker --queue gpu" in refusal(api, 409)
    assert api.get("/trained-metrics")["total"] == 0


def test_ratings_of_replaced_text_and_of_human_translations_are_not_trained_on(one_api, trainer):
    api, (_, reference, _, scores) = one_api, simulated(30)
    path = upload_rated(api, documents=30)
    api.outputs(path, refA=reference)
    rate(api, path, {"refA": scores["s0"]})
    api.ok("PUT", f"{path}/outputs/s3", text(reference[::-1]), replace=True)
    split = api.ok("PUT", "/trained-metrics/ours")["split"]
    assert split["held_out"] == {"documents": 6, "translations": 6 * LINES * 3}


def test_raters_who_each_saw_one_system_are_warned_of(one_api, trainer):
    path, scores = upload_rated(one_api, documents=20), simulated(20)[3]
    rows = [(system, row + 1, score, system) for system, own in scores.items() for row, score in enumerate(own)]
    one_api.ok("POST", f"{path}/judgements", table("system,segment,score,annotator", rows), protocol="da")
    assert codes(one_api.ok("PUT", "/trained-metrics/da", json={"protocol": "da"})) == ["raters-confounded"]
    assert codes(one_api.ok("PUT", "/trained-metrics/esa", json={"protocol": "esa"})) == []


def test_it_stands_apart_from_other_jobs_and_asking_again_starts_only_a_failed_one(one_api, trainer):
    api = one_api
    path = upload_rated(api, documents=20)
    other, asked = upload_rated(api, "other", documents=2, seed=1), {"test_sets": ["t"]}
    first = api.ok("PUT", "/trained-metrics/ours", json=asked)
    assert (first["state"], first["job"]["queue"]) == ("pending", "gpu")
    assert api.ok("PUT", "/trained-metrics/ours", json=asked) == first
    assert "other data or options" in refusal(api, 409, seed=1)
    assert "has not ended" in api.refused(409, "GET", "/trained-metrics/ours/weights")
    assert "no metric 'ours'" in api.refused(422, "GET", f"{path}/leaderboard", metrics="ours")
    scores = table("system,segment,score", [("s0", 1, 1)])
    assert "trained metric" in api.refused(409, "POST", f"{path}/scores", scores, metric="ours")

    listed = api.ok("POST", "/jobs/cancel")
    assert (listed["unfinished"], listed["jobs"][0]) == (0, first["job"])
    api.ok("POST", f"/jobs/{first['job']['id']}/cancel")
    assert api.ok("POST", "/jobs/retry")["failed"] == 0
    assert api.get("/trained-metrics/ours")["detail"] == "It was cancelled."
    assert api.ok("PUT", "/trained-metrics/ours", json=asked)["state"] == "pending"
    api.ok("DELETE", other)
    assert "was deleted" in api.get("/trained-metrics/ours")["detail"]
    assert api.ok("PUT", "/trained-metrics/ours", json=asked)["state"] == "pending"


def test_starting_cancelling_and_deleting_in_the_browser(one_api, trainer, page):
    api = one_api
    upload_rated(api, documents=20)
    upload_rated(api, "other", documents=2, seed=1)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{api.pages}/trained-metrics")
    page.get_by_label("Name").fill(ODD)
    page.get_by_role("checkbox", name="t 240 ESA ratings").check()
    page.get_by_label("own text (TAPT)").check()
    expect(page.get_by_label("On your traffic")).to_be_disabled()
    page.get_by_role("button", name="Start training").click()
    expect(page.locator("h1")).to_have_text(f"{ODD} is being trained.")
    started = api.ok("GET", f"/trained-metrics/{ODD}")
    assert (started["test_sets"], started["pretraining"]) == (["t"], ["tapt"])

    page.get_by_role("button", name="Cancel", exact=True).click()
    expect(page.locator("h1")).to_contain_text("did not finish")
    page.get_by_role("button", name="Go on training").click()
    expect(page.locator("h1")).to_contain_text("is being trained")
    api.ok("DELETE", "/test-sets/other")
    expect(page.locator("h1")).to_contain_text("did not finish")
    page.get_by_role("button", name="Go on training").click()
    expect(page.locator("h1")).to_contain_text("is being trained")
    page.get_by_role("button", name="Delete").click()
    expect(page.locator("h1")).to_contain_text("You can train a metric")
    assert "gpu" not in {job["queue"] for job in api.get("/jobs")["jobs"]}
