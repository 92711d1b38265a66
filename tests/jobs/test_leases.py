"""The jobs table's rules, with the test playing the workers."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select, update

from support.data import OUTPUT, REFERENCE, SOURCE
from support.planning import answer, run_job
from toship.formats import records
from toship.services.analyses.rankings.leaderboard import LeaderboardQuery, plan_leaderboard
from toship.services.engine import execution, jobs
from toship.services.engine.worker import Worker
from toship.services.paging import Paging
from toship.services.uploads import outputs, projects, test_sets
from toship.settings import Settings
from toship.storage import jobs as table
from toship.storage import results
from toship.storage.job_order import next_queued
from toship.storage.tables import Job, Result


@pytest.fixture
def job(database):
    projects.put_project(database, "p")
    content = records.TestSetText(records.Text("s", SOURCE), {"A": records.Text("r", REFERENCE)})
    test_sets.put_test_set(database, "p", "t", test_sets.TestSetUpload("de", "en", content))
    outputs.put_output(database, "p", "t", "a", records.Text("o", OUTPUT))
    queued = jobs.list_jobs(database, "p", Paging()).jobs
    assert [each.label for each in queued] == ["chrF of a on t", "BLEU of a on t"]
    return queued[0].id


def run(database, job):
    run_job(Worker(database, Settings(), ["cpu"]), job)


def stored(database):
    with database.read() as session:
        keys = session.execute(select(Result.project_id, Result.key)).all()
        return [results.get(session, project, [key])[key] for project, key in keys]


def expire(database):
    with database.write() as session:
        table.release_expired(session)


def board(database):
    return answer(database, "p", lambda work: plan_leaderboard(work, "t", LeaderboardQuery()))


def settled_board(database):
    while (found := board(database)).jobs:
        for each in found.jobs:
            run(database, each.id)
    return found.value


def test_one_of_many_claims_wins(database, job):
    with ThreadPoolExecutor(6) as pool:
        claims = list(pool.map(lambda n: execution.claim(database, job, f"w{n}", 30), range(6)))
    assert len([held for held in claims if held]) == 1


def test_a_worker_that_lost_its_lease_cannot_write(database, job):
    frozen = execution.claim(database, job, "frozen", -1)
    expire(database)
    fresh = execution.claim(database, job, "fresh", 30)
    expire(database)
    assert not execution.heartbeat(database, frozen, 30, 0.5)
    assert execution.heartbeat(database, fresh, 30, 0.25)
    execution.finish(database, frozen, b"stale")
    assert (stored(database), jobs.get_job(database, "p", job).progress) == ([], 0.25)
    execution.finish(database, fresh, b"right")
    assert (stored(database), execution.claim(database, job, "late", 30)) == ([b"right"], None)


def test_three_attempts_then_a_visible_failure_that_can_be_retried(database, job):
    for _ in range(3):
        execution.claim(database, job, "w", -1)
        expire(database)
    failed = settled_board(database)
    assert [metric.state for metric in failed.metrics] == ["failed", "ready"]
    assert "chrF of a on t (job" in failed.metrics[0].reason and "stopped answering" in failed.metrics[0].reason
    assert list(failed.systems[0].scores) == ["bleu"]
    jobs.retry_job(database, "p", job)
    assert [metric.state for metric in settled_board(database).metrics] == ["ready", "ready"]


def test_a_cancelled_job_stops_and_stays_stopped_until_it_is_retried(database, job):
    held = execution.claim(database, job, "w", 30)
    jobs.cancel_jobs(database, "p", "gpu")
    assert execution.heartbeat(database, held, 30, 0.5)
    assert jobs.cancel_job(database, "p", job).state == "failed"
    assert not execution.heartbeat(database, held, 30, 0.6)
    assert "cancelled" in settled_board(database).metrics[0].reason
    jobs.retry_jobs(database, "p", None)
    execution.finish(database, held, b"from before it was cancelled")
    assert [metric.state for metric in settled_board(database).metrics] == ["ready", "ready"]


def test_a_worker_with_another_signature_refuses_the_job(database, job):
    with database.write() as session:
        spec = session.get(Job, job).spec | {"signature": "version:0.1"}
        session.execute(update(Job).where(Job.id == job).values(spec=spec))
    for _ in range(3):
        run(database, job)
    found = jobs.get_job(database, "p", job)
    assert (found.state, stored(database)) == ("failed", [])
    assert "not version:0.1" in found.error


def test_a_result_for_a_deleted_output_is_dropped(database, job):
    held = execution.claim(database, job, "w", 30)
    outputs.delete_output(database, "p", "t", "a")
    execution.finish(database, held, b"late")
    assert (stored(database), jobs.list_jobs(database, "p", Paging()).total) == ([], 0)


def test_what_somebody_waits_for_goes_first(database, job):
    answer(database, "p", lambda work: plan_leaderboard(work, "t", LeaderboardQuery(metrics=["ter"])))
    with database.read() as session:
        assert session.get(Job, next_queued(session, ["cpu"])).label == "TER of a on t"


def test_a_pruned_analysis_is_computed_again(database, job):
    before = settled_board(database)
    with database.write() as session:
        session.execute(Result.__table__.delete().where(Result.output_hash.is_(None)))
    assert {"Testing chrF on t", "Testing BLEU on t"} <= {each.label for each in board(database).jobs}
    assert settled_board(database) == before


def test_progress_covers_the_whole_batch(database, job):
    run(database, job)
    found = jobs.list_jobs(database, "p", Paging())
    assert (found.unfinished, found.progress, found.stalled_queues) == (1, 0.5, ["cpu"])
