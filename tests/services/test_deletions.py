"""A deletion takes with it what rested on it, and nothing else."""

import logging

import pytest
from sqlalchemy import delete

from support.api import table
from support.data import OUTPUT, REFERENCE, SOURCE, damaged, sentences, text
from support.inline import run_queued
from support.planning import answer
from toship.formats import records
from toship.services.analyses.rankings.leaderboard import LeaderboardQuery, plan_leaderboard
from toship.services.engine import execution, jobs
from toship.services.engine.worker import Worker
from toship.services.paging import Paging
from toship.services.uploads import outputs, projects, test_sets
from toship.settings import Settings
from toship.storage.tables import Result


def fill(api, name, seed):
    reference = sentences(12, seed)
    path = api.test_set(name, sentences(12, seed + 1), [reference])
    api.outputs(path, **{system: damaged(reference, rate) for system, rate in {"a": 0.1, "b": 0.4, "c": 0.7}.items()})
    rows = [(system, line, seed + 10 * rank + line) for rank, system in enumerate("cba") for line in range(1, 13)]
    api.ok("POST", f"{path}/judgements", table("system,segment,score", rows))
    api.ok("POST", f"{path}/scores", table("system,score", [("a", seed), ("b", 1), ("c", 2)]), metric="m")
    return path


def done(api):
    """The labels of finished jobs. A job goes with its result."""
    return {job["label"] for job in api.get("/jobs", limit=1000)["jobs"] if job["state"] == "done"}


def is_cached(api, path, **query):
    return api.send("GET", path, **query).status_code == 200


@pytest.mark.parametrize(
    ("deleted", "dropped"),
    [
        ("/test-sets/two/outputs/c", {"chrF of c on two", "Testing chrF on two", "Accuracy by scenario"}),
        ("/test-sets/two/judgements/da", {"Testing human scores on two", "Accuracy by scenario"}),
        ("/test-sets/two/scores/m", {"Testing m on two", "Accuracy by scenario"}),
        ("/test-sets/two", {"Testing BLEU on two", "Testing m on two", "Checking a on two", "Vocabulary overlap"}),
        ("/traffic/live", {"Vocabulary overlap"}),
    ],
)
def test_a_deletion_drops_only_what_rested_on_it(api, deleted, dropped):
    one, two = fill(api, "one", 10), fill(api, "two", 20)
    api.ok("PUT", "/traffic/live", text(SOURCE), lang="de")
    for path in (f"{one}/leaderboard", f"{two}/leaderboard", "/scenarios", "/overlap"):
        api.get(path)
    before = done(api)
    api.ok("DELETE", deleted)
    gone = before - done(api)
    assert dropped <= gone and not [label for label in gone if label.endswith(" one")]
    assert is_cached(api, f"{one}/leaderboard")
    # Imported scores are checked against the human scores, so that check goes with those.
    is_untouched = "/outputs/" not in deleted and deleted != two
    assert is_cached(api, f"{two}/leaderboard", metrics="chrf,bleu") == is_untouched
    assert is_cached(api, f"{two}/leaderboard") == (is_untouched and "/judgements/" not in deleted)


@pytest.fixture
def worker(database):
    projects.put_project(database, "p")
    content = records.TestSetText(records.Text("s", SOURCE), {"A": records.Text("r", REFERENCE)})
    test_sets.put_test_set(database, "p", "t", test_sets.TestSetUpload("de", "en", content))
    outputs.put_output(database, "p", "t", "a", records.Text("o", OUTPUT))
    return Worker(database, Settings(), ["cpu"])


def leaderboard(database):
    return answer(database, "p", lambda work: plan_leaderboard(work, "t", LeaderboardQuery()))


@pytest.mark.parametrize("is_analysis", [False, True])
@pytest.mark.parametrize(
    "delete_subject",
    [
        lambda database: outputs.delete_output(database, "p", "t", "a"),
        lambda database: test_sets.delete_test_set(database, "p", "t"),
        lambda database: projects.delete_project(database, "p"),
    ],
    ids=["output", "test set", "project"],
)
def test_a_job_whose_subject_is_deleted_under_it_ends_quietly(
    database, worker, delete_subject, is_analysis, monkeypatch, caplog
):
    if is_analysis:
        run_queued(worker)
        leaderboard(database)
    compute = execution.compute

    def delete_then_compute(*given):
        monkeypatch.undo()
        delete_subject(database)
        return compute(*given)

    monkeypatch.setattr(execution, "compute", delete_then_compute)
    with caplog.at_level(logging.INFO, "toship"):
        run_queued(worker)
    assert execution.compute is compute, "a job was under way"
    assert [record.message for record in caplog.records if record.levelno > logging.INFO or record.exc_info] == []
    assert sum(jobs.backlog(database).counts["cpu", state] for state in ("queued", "running", "failed")) == 0


def test_a_job_whose_earlier_result_was_pruned_is_planned_anew(database, worker):
    run_queued(worker)
    leaderboard(database)
    with database.write() as session:
        session.execute(delete(Result))
    run_queued(worker)
    while leaderboard(database).jobs:
        run_queued(worker)
    assert [metric.state for metric in leaderboard(database).value.metrics] == ["ready", "ready"]
    assert jobs.list_jobs(database, "p", Paging()).failed == 0
