"""The meta-evaluation through the API, on simulated scores whose answers are worked out here."""

import itertools

import numpy as np
import pytest
from playwright.sync_api import expect

from support.api import Api, codes, table
from support.browsing import drawn
from support.data import public
from support.inline import toship

SYSTEMS = [f"s{n:02}" for n in range(16)]
LINES = 60
DOCUMENTS = [f"{'news' if n < 30 else 'chat'}\td{n // 2}" for n in range(LINES)]


def simulated(seed):
    generator = np.random.default_rng(seed)
    quality = generator.normal(0, 2, (len(SYSTEMS), 1))

    def measure(bias, noise):
        return quality + generator.normal(0, bias, quality.shape) + generator.normal(0, noise, (len(SYSTEMS), LINES))

    return {"human": (50 + measure(0, 5)).round(), "good": measure(0.7, 2).round(3), "loss": -measure(4, 2).round(3)}


SETS = {"de-en": simulated(1), "en-zh": simulated(2), "fr-sw": simulated(3)}


def upload(api, step=1):
    for pair, scores in list(SETS.items())[::step]:
        path = api.test_set(pair, ["text"] * LINES, [], DOCUMENTS, pair)
        for name, matrix in list(scores.items())[::step]:
            rows = [(system, n + 1, matrix[s, n]) for s, system in enumerate(SYSTEMS) for n in range(LINES)]
            body = table("system,segment,score", rows[::step])
            if name == "human":
                api.ok("POST", f"{path}/judgements", body, protocol="esa")
            else:
                api.ok("POST", f"{path}/scores", body, metric=name, higher_is_better=name == "good")
    for system in SYSTEMS[:4]:
        api.ok("PUT", f"/systems/{system}", json={"family": "one"})
    return api


@pytest.fixture(scope="module")
def team(sqlite_server):
    return upload(Api(sqlite_server.url, "meta").created())


def accuracy_by_hand(metric, sets=tuple(SETS), lines=slice(None), keep=lambda a, b: True):
    right = []
    for name in sets:
        human, scores = (SETS[name][side][:, lines].mean(axis=1) for side in ("human", metric))
        scores = scores if metric == "good" else -scores
        pairs = [pair for pair in itertools.combinations(range(len(SYSTEMS)), 2) if keep(*pair)]
        right += [np.sign(round(human[a] - human[b], 9)) == np.sign(scores[a] - scores[b]) for a, b in pairs]
    return len(right), pytest.approx(np.mean(right))


def test_each_scenario_has_its_own_pairs(team):
    expected = {
        (None, None): {},
        ("into-english", None): {"sets": ["de-en"]},
        ("from-english", None): {"sets": ["en-zh"]},
        ("non-english", None): {"sets": ["fr-sw"]},
        ("non-latin", None): {"sets": ["en-zh"]},
        ("cjk", None): {"sets": ["en-zh"]},
        ("non-wmt", None): {"sets": ["fr-sw"]},
        ("incremental", None): {"keep": lambda a, b: b < 4},
        ("independent", None): {"keep": lambda a, b: b >= 4},
        (None, "chat"): {"lines": slice(30, None)},
        (None, "news"): {"lines": slice(30)},
    }
    found = {(each["scenario"], each["domain"]): each["columns"] for each in team.get("/scenarios")["scenarios"]}
    assert list(found) == list(expected)
    for (scenario, domain), columns in found.items():
        for metric, cell in columns["all"]["metrics"].items():
            assert (columns["all"]["pairs"], cell["accuracy"]) == accuracy_by_hand(metric, **expected[scenario, domain])
        narrowed = {name: value for name, value in (("scenario", scenario), ("domain", domain)) if value}
        assert team.get("/accuracy", **narrowed)["columns"] == columns
    assert "Known here: chat, news" in team.refused(422, "GET", "/accuracy", domain="law").replace("“", "").replace(
        "”", ""
    ).replace('"', "")
    assert team.get("/accuracy")["recommendation"]["metrics"] == ["good"]


@pytest.mark.parametrize("route", ["/scenarios", "/thresholds", "/differences", "/segment-accuracy", "/correlations"])
def test_upload_order_changes_nothing_and_every_result_is_a_table(team, one_api, route):
    assert upload(one_api, -1).get(route) == team.get(route)
    assert b"good" in team.get(route, format="csv")


def test_the_metrics_tests_are_those_of_the_leaderboard(team):
    board = team.get("/test-sets/de-en/leaderboard", metrics="loss")["pairs"]
    found = team.get("/differences", test_sets="de-en")
    p_values = {frozenset((p["first"], p["second"])): p["metric_p_values"]["loss"] for p in found["system_pairs"]}
    assert p_values == {frozenset((pair["better"], pair["worse"])): pair["p_value"] for pair in board}
    test = found["by_metric"]["loss"]["test"]
    assert test["accuracy_where_significant"]["total"] == sum(pair["p_value"] < 0.05 for pair in board)
    assert found["shared_errors"]["loss"]["loss"] == test["misses"] + test["false_alarms"]


def test_segment_measures_use_only_what_was_rated_for_both(one_api):
    path = one_api.test_set("t", ["text"] * 80, [])
    rated = [("A", n, 60 + n % 9) for n in range(1, 41)] + [("B", n, 50 if n <= 40 else 100) for n in range(1, 61)]
    one_api.ok("POST", f"{path}/judgements", table("system,segment,score", [*rated, ("C", 80, 50)]))
    errors = [(s, n, {"A": 1 if n <= 40 else 99, "B": 2, "C": 3}[s]) for s in "ABC" for n in range(1, 81)]
    one_api.ok("POST", f"{path}/scores", table("system,segment,score", errors), metric="e", higher_is_better=False)
    one_api.ok("POST", f"{path}/scores", table("system,score", [("A", 1), ("B", 2), ("C", 3)]), metric="whole")
    few = [row for row in errors if row[1] <= 5]
    one_api.ok("POST", f"{path}/scores", table("system,segment,score", few), metric="few")
    assert one_api.get("/segment-accuracy", metrics="e,few")["test_sets"][0]["segments"] == 5
    found = one_api.get("/segment-accuracy")
    assert found["means"] == {"e": pytest.approx({"soft_pairwise_accuracy": 1, "segment_accuracy": 1})}
    assert (found["test_sets"][0]["segments"], found["test_sets"][0]["unshared_pairs"]) == (40, 2)
    assert "pairs-unshared" in codes(found)
    assert "per segment" in one_api.get("/differences")["by_metric"]["whole"]["reason"]
    assert "too few" in one_api.get("/thresholds")["curves"]["e"]["reason"]


def test_pairs_that_a_domain_lacks_and_a_turned_metric_are_pointed_out(one_api):
    for name, higher in (("a", True), ("b", False)):
        path = one_api.test_set(name, ["text"] * LINES, [], DOCUMENTS)
        rows = [(system, n, 50 + k) for k, system in enumerate("ABC") for n in range(1, 31 if system == "B" else 61)]
        one_api.ok("POST", f"{path}/judgements", table("system,segment,score", rows))
        one_api.ok("POST", f"{path}/scores", table("system,segment,score", rows), metric="m", higher_is_better=higher)
    found = one_api.get("/accuracy", domain="chat")
    assert (found["columns"]["all"]["pairs"], found["pairs_left_out"]) == (2, 4)
    assert {"direction-differs", "pairs-left-out"} <= set(codes(found))


def test_a_threshold_is_adopted_and_shown_in_the_verdict(team, page):
    eighty = team.get("/thresholds")["curves"]["good"]["thresholds"][1]
    page.goto(f"{team.pages}/thresholds")
    drawn(page, 1)
    expect(page.locator("h1")).to_contain_text(f"a good gain of {eighty['delta']:#.3g} about 80% of the time")
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("#thresholds tr.main").get_by_role("button").nth(1).click()
    expect(page.locator("#thresholds")).to_contain_text("adopted")
    *usual, adopted = team.ok("GET", "/policy")["signals"]
    assert (len(usual), adopted["metric"], adopted["min_effect"]) == (3, "good", float(f"{eighty['delta']:.3g}"))

    verdict = team.get("/verdict", baseline="s00", candidate="s01")
    signals = [signal for row in verdict["language_pairs"] for signal in row["signals"] if signal["metric"] == "good"]
    assert len(signals) == 3
    for signal in signals:
        assert (signal["agreement"]["share"] > 0.8) == (abs(signal["delta"]) > eighty["delta"])
    page.goto(f"{team.pages}/verdict?baseline=s00&candidate=s01")
    expect(page.locator("main")).to_contain_text("Your raters confirm")


@pytest.mark.parametrize(
    ("path", "charts"),
    [("accuracy", 3), ("thresholds", 1), ("differences", 4), ("outliers", 3), ("segment-accuracy", 2)],
)
def test_every_point_leads_somewhere(team, page, path, charts):
    page.goto(f"{team.pages}/{path}")
    drawn(page, charts)
    traces = page.evaluate("[...document.querySelectorAll('.chart')].flatMap((chart) => chart.data)")
    points = [trace for trace in traces if trace["hoverinfo"] != "skip"]
    assert all(len(trace["customdata"]) == len(trace.get("z") or trace["x"]) for trace in points)
    links = [link for trace in points for link in np.ravel(trace["customdata"])]
    page.goto(team.url + next(link for link in links if "/comparison?" in link))
    expect(page.locator("h1")).to_contain_text("s")
    assert page.locator("select[name=baseline]").input_value() != page.locator("select[name=candidate]").input_value()


def test_wmt22s_crowd_scores_cannot_separate_the_metrics(one_api):
    sent = toship(
        "import", public("wmt22"), "--project", one_api.project, "--url", one_api.url, "--pairs", "de-en,ja-en"
    )
    assert sent.returncode == 0, sent.stderr
    advice = one_api.get("/accuracy", metrics="bleu,chrf,published-comet")["recommendation"]
    assert (advice["metrics"], advice["answer"]) == ([], "These data cannot separate the metrics.")
