"""What a verdict rests on beside its metrics: raters and broken lines. The ratings are simulated."""

import numpy as np
import pytest

from support.api import codes, table
from support.data import damaged, sentences, text
from support.pages import answer, figures, links, settled, words

REFERENCE = sentences(60)
GOOD, POOR = damaged(REFERENCE, 0.1), damaged(REFERENCE, 0.5)
BOTH = {"baseline": "old", "candidate": "new"}


def rate(api, path, means, protocol="esa", lines=60, rater=lambda system, line: f"r{line % 3}"):
    rows = [(name, n, rater(name, n), mean + n % 7) for name, mean in means.items() for n in range(1, lines + 1)]
    api.ok("POST", f"{path}/judgements", table("system,segment,annotator,score", rows), protocol=protocol)


@pytest.fixture
def path(one_api):
    """chrF prefers the candidate."""
    made = one_api.test_set("t", sentences(60, 1), [REFERENCE], [f"d{n // 5}" for n in range(60)])
    one_api.outputs(made, old=POOR, new=GOOD)
    return made


def test_raters_overturn_chrf_and_are_shown_in_raw_points(one_api, path):
    rate(one_api, path, {"old": 80, "new": 67}, "da")
    verdict = one_api.get("/verdict", **BOTH)
    (human,) = verdict["language_pairs"][0]["human"]
    assert (verdict["decision"], human["counted"], human["basis"]) == ("worse", True, "z")
    assert (human["raw"]["delta"], human["segments"], human["raters"]) == (pytest.approx(-13), 60, 3)
    assert human["p_value"] == one_api.get(f"{path}/human")["pairs"][0]["p_value"] and -2 < human["delta"] < -1

    conflict = "On de-en, raters prefer old while chrF prefers new, and the raters decide."
    markdown = one_api.get("/verdict", **BOTH, format="markdown").decode()
    assert conflict in answer(one_api, "/verdict", **BOTH) and conflict in markdown.splitlines()[0]
    assert "| Raters (DA points, 0 to 100; 60 segments, 3 raters) | −13.0 |" in markdown
    page = settled(one_api, "/verdict", **BOTH)
    assert "−13.0 DA points, 0 to 100 60 segments, 3 raters" in words(page) and "Unknown" not in words(page)
    assert figures(page)[0]["data"][0]["x"] == [pytest.approx(-13)]
    assert "Raters DA points, 0 to 100 60 segments, 3 raters worse −13.0" in words(
        settled(one_api, "/comparison", **BOTH)
    )


def test_each_protocol_has_a_result_and_too_few_or_outdated_ratings_have_no_vote(one_api, path):
    rate(one_api, path, {"old": 80, "new": 60}, "sqm", lines=29)
    assert one_api.get("/verdict", **BOTH)["decision"] == "better"
    rate(one_api, path, {"old": 80, "new": 60}, "esa", lines=40)
    (pair,) = one_api.get("/verdict", **BOTH)["language_pairs"]
    assert (pair["decision"], {each["protocol"]: each["counted"] for each in pair["human"]}) == (
        "worse",
        {"esa": True, "sqm": False},
    )
    one_api.ok("PUT", f"{path}/outputs/new", text(REFERENCE), replace=True)
    (pair,) = one_api.get("/verdict", **BOTH)["language_pairs"]
    assert (pair["decision"], pair["human"][0]["no_vote"]) == ("better", "The rated text has since been replaced.")


def test_a_test_set_with_only_ratings_votes(one_api, path):
    rate(one_api, one_api.test_set("rated", REFERENCE, [], pair="fr-en"), {"old": 80, "new": 60})
    assert one_api.get("/verdict", **BOTH)["decision"] == "ambiguous"
    one_api.ok("PUT", "/policy", json=one_api.get("/policy") | {"humans": "show"})
    shown = one_api.get("/verdict", **BOTH)
    assert (shown["decision"], shown["left_out"]) == ("better", ["rated"])


def test_confounded_ratings_are_given_raw_and_untested(one_api, path):
    rate(one_api, path, {"old": 80, "new": 60}, "da", rater=lambda system, line: f"{system}-{line % 2}")
    ranking = one_api.get(f"{path}/human")
    (duel,) = ranking["pairs"]
    assert (duel["better"], duel["delta"], duel["p_value"], duel["ci"]) == ("old", pytest.approx(20), None, None)
    assert "raters-confounded" in codes(ranking) and "had different raters" in answer(one_api, "/human")
    (pair,) = one_api.get("/verdict", **BOTH)["language_pairs"]
    assert (pair["decision"], pair["human"][0]["delta"]) == ("better", pytest.approx(-20))
    assert "different raters" in pair["human"][0]["no_vote"]


def test_a_cancelled_test_of_the_ratings_is_missing_evidence(one_api, path, sqlite_server):
    one_api.get("/verdict", **BOTH)
    rate(one_api, path, {"old": 80, "new": 60})
    with sqlite_server.workers.paused():
        jobs = one_api.send("GET", "/verdict", **BOTH).json()["jobs"]
        (job,) = (each for each in jobs if "ESA scores of old and new" in each["label"])
        one_api.ok("POST", f"/jobs/{job['id']}/cancel")
    (pair,) = one_api.get("/verdict", **BOTH)["language_pairs"]
    assert pair["decision"] == "inconclusive" and "Retry" in pair["remedies"][0]
    one_api.ok("POST", f"/jobs/{job['id']}/retry")
    assert one_api.get("/verdict", **BOTH)["decision"] == "worse"


def test_doubtful_annotators_come_first_and_reach_the_headline(one_api):
    path, generator = one_api.test_set("t", REFERENCE, []), np.random.default_rng(0)
    quality = generator.uniform(20, 80, 60)
    own = {f"sound{n}": quality + generator.normal(0, 5, 60) for n in range(14)}
    own |= {"x-contrary": 100 - quality, "y-flat": 50 + quality / 100}
    rows = [("new", n, rater, round(score, 2)) for rater, scores in own.items() for n, score in enumerate(scores, 1)]
    one_api.ok("POST", f"{path}/judgements", table("system,segment,annotator,score", rows))
    annotators = one_api.get(f"{path}/campaign")["annotators"]
    assert [(each["name"], each["doubts"]) for each in annotators[:3]] == [
        ("x-contrary", ["agreement"]),
        ("y-flat", ["spread"]),
        ("sound0", []),
    ]
    assert answer(one_api, "/human").startswith("Take care: 1 of 16 annotators disagreed with the others, and 1 of 16")


def refusing(rows):
    return ["I apologize, but I cannot translate this text." if n in rows else line for n, line in enumerate(REFERENCE)]


def test_refusals_are_warned_of_counted_linked_and_stop_a_release(one_api, path):
    receipt = one_api.ok("PUT", f"{path}/outputs/new", text(refusing(range(0, 40, 5))), replace=True)
    assert {each["code"]: each["lines"] for each in receipt["warnings"]}["broken-lines"] == list(range(1, 41, 5))
    verdict = one_api.get("/verdict", **BOTH)
    (pair,) = verdict["language_pairs"]
    assert (verdict["decision"], pair["decision"]) == ("ambiguous", "better")
    assert pair["broken"] == {"baseline": {}, "candidate": {"refusal": 8}}
    assert verdict["broken_lines"]["p_value"] == pytest.approx(2 / 2**8, abs=0.003)

    url = next(each for each in links(settled(one_api, "/verdict", **BOTH)) if "broken=" in each)
    assert url.endswith("/segments?test_set=t&baseline=old&candidate=new&broken=candidate")
    listed = one_api.get(f"{path}/segments", **BOTH, broken="candidate", order="line")["segments"]
    assert [(each["line"], each["candidate"]["broken"]) for each in listed] == [(n, "refusal") for n in range(1, 41, 5)]
    assert answer(one_api, "/segments", **BOTH, broken="candidate").startswith("new has 8 broken lines, and old has 0.")
    assert one_api.get(f"{path}/segments", **BOTH, broken="baseline")["total"] == 0


def test_refusals_of_the_same_documents_in_several_languages_are_not_independent(one_api):
    for pair in ("de-en", "fr-en", "it-en"):
        made = one_api.test_set(pair, sentences(60, 1), [REFERENCE], [f"d{n // 5}" for n in range(60)], pair=pair)
        one_api.outputs(made, old=POOR, new=refusing([0, 1, 2, 5, 10]))
    broken = one_api.get("/verdict", **BOTH)["broken_lines"]
    assert (broken["candidate"], broken["p_value"]) == ({"refusal": 15}, pytest.approx(2 / 2**3, abs=0.02))
