"""A trained metric in the service: its job, and its life as a metric like any other."""

import json
import os
import signal
from contextlib import contextmanager
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.torch
from sqlalchemy import select

import toship
from support import inline, models, programs
from support.api import Api, by_name, codes
from support.data import damaged, sentences, text
from support.pages import answer, figures, settled, table_rows, words
from support.programs import eventually
from support.training import rate, simulated, upload_rated
from toship.errors import Unavailable
from toship.metrics.neural.regressor import Regressor
from toship.metrics.trained import TRAINED
from toship.services.engine.worker import Worker
from toship.settings import Settings
from toship.storage.database import Database
from toship.storage.tables import Job
from toship.storage.trained_metrics import TrainingCheckpoint

SOURCE, REFERENCE, OUTPUTS, SCORES = simulated()
PATH = "/test-sets/t"


@contextmanager
def service(data, base, **settings):
    """Its worker of the gpu queue runs in this process too, and offers nothing but trained metrics."""
    with inline.service(data, **settings) as running:
        configured = Settings(data=data, training_base=str(base), lease_seconds=86_400, **settings)
        worker = Worker(Database(configured), configured, ["gpu"], pid=1)
        worker.offers = {TRAINED.name: worker.offers[TRAINED.name]}
        worker.announce()
        running.database.on_new_jobs.append(lambda: inline.run_queued(worker))
        yield Api(running.url, "p")
        worker.retire()


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tiny_encoder):
    data = tmp_path_factory.mktemp("trained")
    with service(data, tiny_encoder) as api:
        upload_rated(api.created())
        upload_rated(api, "other", documents=8, seed=1, pair="de-cs")
        api.ok("PUT", "/trained-metrics/ours", json={"test_sets": ["t"]})
        report = api.get("/trained-metrics/ours")
        (weights := data / "ours.safetensors").write_bytes(api.get("/trained-metrics/ours/weights"))
        yield SimpleNamespace(api=api, data=data, report=report, weights=weights, held_out=report["held_out"]["t"])


def leads_by_line(api, first, second):
    rows = api.get(f"{PATH}/segments", baseline=first, candidate=second, metrics="ours", limit=200)["segments"]
    return {row["line"]: row["candidate"]["scores"]["ours"] - row["baseline"]["scores"]["ours"] for row in rows}


def test_the_report_follows_from_the_scores_that_the_explorer_shows(trained):
    signs = []
    for first, second in combinations(OUTPUTS, 2):
        leads = leads_by_line(trained.api, first, second)
        signs += [leads[line] * (SCORES[second][line - 1] - SCORES[first][line - 1]) for line in trained.held_out]
    untied, own = [sign > 0 for sign in signs if sign], trained.report["report"]["ours"]
    assert (own["pair_accuracy"], own["pairs"]) == (pytest.approx(np.mean(untied)), len(untied))
    assert [(each["test_set"], each["trained_on"], each["documents"]) for each in trained.report["slices"]] == [
        ("t", True, 8),
        ("other", False, 8),
    ]
    page = settled(trained.api, "/trained-metrics/ours")
    assert answer(trained.api, "/trained-metrics/ours").startswith(trained.report["answer"])
    assert [row[0] for row in table_rows(page, "report")] == ["ours", "Its base", "chrF", "Length alone"]
    assert len(figures(page)) == 2 and "de-cs, not trained on" in words(page)
    assert trained.report["signature"] in trained.api.get("/trained-metrics/ours", format="csv").decode()


def test_it_ranks_and_its_weights_give_the_same_scores_without_a_server(trained, tiny_encoder, tmp_path, monkeypatch):
    board = trained.api.get(f"{PATH}/leaderboard", metrics="ours")
    signature = board["metrics"][0]["signature"]
    assert [each["name"] for each in board["systems"]] == list(OUTPUTS)
    assert [field.partition(":")[0] for field in signature.split("|")][2:] == ["base", "rev", "data", "weights"]
    assert "proves nothing" in answer(trained.api, "/leaderboard", test_set="t", metric="ours")
    assert "untrained-pair" in codes(trained.api.get("/test-sets/other/leaderboard", metrics="ours"))

    files = {"source": SOURCE, "reference": REFERENCE, **OUTPUTS}
    for name, lines in files.items():
        (tmp_path / name).write_bytes(text(lines))
    flags = ["--source", tmp_path / "source", "--reference", tmp_path / "reference", "--metrics", trained.weights]
    outputs = [tmp_path / name for name in OUTPUTS]
    done = inline.toship("compare", "--lang=de-en", "--json", *flags, *outputs, training_base=tiny_encoder)
    offline = json.loads(done.stdout)
    assert (offline["metrics"][0]["label"], offline["metrics"][0]["signature"]) == ("ours", signature)
    values = {name: each["scores"][str(trained.weights)]["value"] for name, each in by_name(offline["systems"]).items()}
    assert values == pytest.approx(trained.api.scores(PATH, "ours"), abs=1e-3)

    def compare(weights):
        toship.compare(OUTPUTS, [REFERENCE], lang="de-en", source=SOURCE, metrics=[str(weights)])

    monkeypatch.setenv("TOSHIP_TRAINING_BASE", str(models.bert(tmp_path / "another")))
    with pytest.raises(Unavailable, match="trained from the folder tiny-bert"):
        compare(trained.weights)
    (cut := tmp_path / "cut.safetensors").write_bytes(trained.weights.read_bytes()[:-9])
    with pytest.raises(Unavailable, match="damaged"):
        compare(cut)


def test_no_page_judges_it_on_what_it_was_trained_or_chosen_on(trained):
    """With the ratings of all other lines turned upside down, it would be wrong on every pair if those counted."""
    api, asked = trained.api, {"metrics": "ours", "test_sets": "copy"}
    path = api.test_set("copy", SOURCE, [REFERENCE], [f"d{row // 3}" for row in range(len(SOURCE))], role="diagnostic")
    api.outputs(path, **{f"renamed-{name}": [f" {line} ." for line in lines] for name, lines in OUTPUTS.items()})
    turned = {
        f"renamed-{name}": [score if row + 1 in trained.held_out else 110 - score for row, score in enumerate(own)]
        for name, own in SCORES.items()
    }
    rate(api, path, turned)
    assert all(
        each["human"] * each["metrics"]["chrf"] < 0
        for each in api.get("/accuracy", metrics="chrf", test_sets="copy")["system_pairs"]
    )

    accuracy = api.get("/accuracy", **asked)
    assert [each["human"] * each["metrics"]["ours"] > 0 for each in accuracy["system_pairs"]] == [True] * 6
    by_segment, correlations = api.get("/segment-accuracy", **asked), api.get(f"{path}/correlations", metrics="ours")
    assert by_segment["test_sets"][0]["segments"] == len(trained.held_out)
    assert correlations["metrics"]["ours"]["pearson"] > 0.9
    api.ok("PUT", "/policy", json={"signals": [{"metric": "ours"}]})
    backtest = api.get("/backtest", test_sets="copy")
    assert backtest["policy"]["decided"] > 0 == backtest["policy"]["contradicted"]
    for each in (
        accuracy,
        by_segment,
        correlations,
        backtest,
        api.get("/thresholds", **asked),
        api.get("/differences", **asked),
    ):
        assert "held-out-only" in codes(each)
    assert "its held-out documents and later ratings" in words(settled(api, "/policy"))

    later = {f"later{n}": damaged(REFERENCE, 0.9, n) for n in (1, 2)}
    api.outputs(path, **later)
    rate(api, path, {name: [40 + n + row % 5 for row in range(len(SOURCE))] for n, name in enumerate(later)})
    assert api.get("/segment-accuracy", **asked)["test_sets"][0]["segments"] == len(SOURCE)
    api.ok("PUT", f"{path}/outputs/renamed-s0", text(damaged(REFERENCE, 0.1, 9)), replace=True)
    replaced = api.get("/accuracy", **asked)
    assert (len(replaced["system_pairs"]), "may have seen the old text" in str(replaced["warnings"])) == (10, True)

    api.ok("DELETE", f"{path}/judgements/esa")
    rate(api, path, turned, segment_ids="opaque")
    assert "may-be-trained-on" in codes(api.get("/accuracy", **asked))
    api.ok("DELETE", path)


def test_it_can_be_probed_and_mbr_encodes_each_sentence_once(trained, monkeypatch):
    encoded, encode = [], Regressor.encode
    monkeypatch.setattr(Regressor, "encode", lambda own, batch: encoded.extend(batch) or encode(own, batch))
    api, reference = trained.api, sentences(30, 50, words=20)
    path = api.test_set("probed", sentences(30, 51), [reference], role="diagnostic")
    api.outputs(path, **{name: damaged(reference, 0.3, name) for name in "abcd"})
    assert None not in api.get(f"{path}/mbr", metrics="ours")["metrics"]["ours"]["picks"]
    assert len(encoded) == len(set(encoded)) > 4 * 30
    assert api.get(f"{path}/damages", metrics="ours")["metrics"]["ours"]["omitted word"]["segments"] == 30


def test_a_review_holds_on_to_it_and_a_backup_takes_it_to_postgresql(trained, tiny_encoder, postgres, tmp_path):
    api, pair = trained.api, {"baseline": "s3", "candidate": "s0"}
    api.ok("PUT", "/policy", json={"signals": [{"metric": "ours"}], "humans": "show"})
    review = api.ok("POST", "/reviews", json={"title": "r", **pair, "test_sets": ["t"]}, wait=120)
    (signal,) = review["verdict"]["language_pairs"][0]["signals"]
    assert (signal["metric"], signal["counted"], review["verdict"]["decision"]) == ("ours", True, "better")
    page = words(settled(api, "/reviews/1"))
    assert "may favour the outputs that it knows" in page and "Counts whenever it is significant" in page
    assert "Review 1" in api.refused(409, "DELETE", "/trained-metrics/ours")

    url = postgres.new_database()
    assert inline.toship("backup", tmp_path / "backup", "--data", trained.data).returncode == 0
    assert inline.toship("restore", tmp_path / "backup", database_url=url).returncode == 0
    with service(tmp_path, tiny_encoder, database_url=url) as moved:
        assert moved.get("/trained-metrics/ours") == trained.report
        assert moved.get(f"{PATH}/segments", **pair, review=1)["metrics"][0]["signature"] == signal["signature"]
        for each in (api, moved):
            each.outputs(PATH, new=damaged(REFERENCE, 0.3, 7))
        assert moved.scores(PATH, "ours") == pytest.approx(api.scores(PATH, "ours"), abs=1e-3)
        moved.ok("DELETE", "/reviews/1")
        moved.ok("DELETE", "/trained-metrics/ours")
        assert "no metric 'ours'" in moved.refused(422, "GET", f"{PATH}/leaderboard", metrics="ours")
        assert "never-counts" in codes(moved.get("/policy"))


def test_a_real_worker_scores_between_steps_stops_when_cancelled_and_is_outlived(tmp_path, tiny_encoder, tiny_comet):
    with programs.server(tmp_path, training_base=tiny_encoder, comet_model=tiny_comet.folder, workers=1) as server:
        api, database = Api(server.url, "p").created(), Database(Settings(data=tmp_path, database_url=None))
        upload_rated(api, documents=20)
        api.ok("PUT", "/traffic/live", text(sentences(30_000, 9, words=16)), lang="en")
        api.scores(PATH, "comet")
        job = api.ok("PUT", "/trained-metrics/ours", json={"pretraining": ["dapt"]})["job"]["id"]

        def state():
            return api.ok("GET", "/trained-metrics/ours")

        eventually(lambda: "DAPT: masked-language training" in state()["losses"])
        api.outputs(PATH, new=sentences(60, 8))
        assert "new" in api.scores(PATH, "comet")
        assert (state()["job"]["state"], state()["job"]["attempt"], state()["job"]["progress"] > 0) == (
            "running",
            1,
            True,
        )
        assert answer(api, "/trained-metrics/ours") == "ours is being trained. DAPT: masked-language training."

        # Only a stage that is read back, and not trained again, can now show a loss of 7.
        first_epoch = "No pretraining: epoch 1 on the ratings"
        with database.write() as session:
            stored = session.scalars(
                select(TrainingCheckpoint).where(TrainingCheckpoint.key.endswith(first_epoch))
            ).one()
            tensors = safetensors.torch.load(stored.data)
            stored.data = safetensors.torch.save(tensors | {"losses/": tensors["losses/"].fill_(7)})
            worker = session.get(Job, job).worker
        os.kill(int(worker.rpartition(":")[2]), signal.SIGKILL)
        eventually(lambda: set(state()["losses"].get(first_epoch, ())) == {7})
        assert state()["job"]["attempt"] == 2
        api.ok("POST", f"/jobs/{job}/cancel")
        assert state()["state"] == "failed"
        api.ok("DELETE", "/trained-metrics/ours")
        with database.read() as session:
            assert not session.scalars(select(TrainingCheckpoint.key)).all()
        api.ok("PUT", "/trained-metrics/ours")
        assert api.get("/trained-metrics/ours")["conclusion"] == "too_few_documents"
        database.close()
