"""All metrics of a table are judged on the same systems, and the table says what that leaves out."""

import pytest
from sacrebleu.metrics import CHRF

from support.api import codes, table
from support.data import lines_of, public
from support.inline import toship
from support.pages import settled, words

MACHINES = {f"s{n}": 90 - 3 * n for n in range(10)}


def add(api, name, pair, human, **metrics):
    path = api.test_set(name, None, [], pair=pair)
    api.ok("POST", f"{path}/judgements", table("system,score", human.items()), segment_ids="none")
    for metric, scores in metrics.items():
        api.ok("POST", f"{path}/scores", table("system,score", scores.items()), metric=metric.replace("_", "-"))
    return path


def without(scores, *names):
    return {name: score for name, score in scores.items() if name not in names}


def test_a_rated_reference_and_one_missing_system_cost_no_metric_its_place(one_api):
    rated = MACHINES | {"refA": 99, "HUMAN-B": 98}
    path = add(
        one_api,
        "t",
        "de-en",
        rated,
        qe=rated,
        usual=MACHINES,
        gap=without(MACHINES, "s3"),
        thin=without(MACHINES, "s1", "s2"),
    )
    accuracy, correlations = one_api.get("/accuracy"), one_api.get(f"{path}/correlations")
    assert (list(accuracy["columns"]["all"]["metrics"]), accuracy["columns"]["all"]["pairs"]) == (
        ["gap", "qe", "usual"],
        36,
    )
    assert {name: each["systems"] for name, each in correlations["metrics"].items()} == {"gap": 9, "qe": 9, "usual": 9}
    for answer in (accuracy, correlations):
        assert {each["name"]: each["reason"] for each in answer["left_out"]} == {
            "thin": "it covers 28 of the 45 pairs of systems",
            "HUMAN-B": "it is a human translation",
            "refA": "it is a human translation",
            "s3": "it has no score by gap",
        }
    for page in ("/accuracy", "/outliers"):
        assert "a human translation: HUMAN-B, refA." in words(settled(one_api, page))
    assert one_api.get("/accuracy", metrics="qe", human_translations=True)["columns"]["all"]["pairs"] == 66


def test_a_scenario_has_one_top_cluster_in_both_tables(one_api):
    noisy = MACHINES | {"s0": 0, "s5": 99}
    add(one_api, "t", "de-en", MACHINES, wide=noisy, other=noisy | {"s1": 1})
    add(one_api, "u", "en-ja", MACHINES, wide=noisy, other=noisy | {"s1": 1}, local=MACHINES)
    scenario = next(each for each in one_api.get("/scenarios")["scenarios"] if each["scenario"] == "cjk")
    assert one_api.get("/accuracy", scenario="cjk")["columns"] == scenario["columns"]


def test_a_metric_named_after_its_references_is_pooled_and_adopted_as_one(one_api):
    add(one_api, "t", "de-en", MACHINES, COMET_refA=MACHINES)
    add(one_api, "u", "he-en", MACHINES, COMET_refB=MACHINES)
    accuracy = one_api.get("/accuracy")
    assert (list(accuracy["columns"]["all"]["metrics"]), accuracy["columns"]["all"]["pairs"]) == (["COMET"], 90)
    assert codes(accuracy) == ["pooled-metric"]
    assert one_api.get("/accuracy", metrics="COMET-refB")["columns"]["all"]["pairs"] == 45
    adopted = one_api.ok("POST", "/policy/thresholds", json={"metric": "COMET", "min_effect": 2})
    assert [each["metric"] for each in adopted["signals"] if each["min_effect"] == 2] == ["COMET-refA", "COMET-refB"]


def test_wmt23(one_api):
    folder = public("wmt23")
    assert toship("import", folder, "--project", one_api.project, "--name", "w", url=one_api.url).returncode == 0
    judged = one_api.get("/accuracy")["columns"]["all"]
    wanted = {"COMET-refA", "MetricX-23-refA", "XCOMET-Ensemble-refA", "chrf", "bleu"}
    assert wanted <= set(judged["metrics"]) and judged["pairs"] == 66

    board = one_api.get("/test-sets/w.en-de/leaderboard", metrics="chrf,MetricX-23-refA")
    output, reference = (
        lines_of(folder / name) for name in ("system-outputs/en-de/AIRC.txt", "references/en-de.refA.txt")
    )
    (score,) = (each["scores"]["chrf"]["value"] for each in board["systems"] if each["name"] == "AIRC")
    assert score == pytest.approx(
        CHRF().corpus_score([line.removeprefix("\ufeff") for line in output], [reference]).score
    )
    assert "synthetic_ref" not in board["references"] and "wrong-direction" not in codes(board)
