"""What results are keyed by, and what becomes of those that other code made."""

import gzip
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import grimp
import pytest
from sqlalchemy import select, update

from support.data import OUTPUT, REFERENCE, SOURCE
from support.inline import run_queued
from support.planning import answer
from toship.formats import records
from toship.metrics import MODEL_METRICS
from toship.metrics.base import Setup
from toship.services.analyses.rankings.leaderboard import LeaderboardQuery, plan_leaderboard
from toship.services.engine import code, execution, jobs
from toship.services.engine.scoring import StatisticsSpec
from toship.services.engine.specs import SPECS
from toship.services.engine.work import Task
from toship.services.engine.worker import Worker
from toship.services.paging import Paging
from toship.services.uploads import outputs, projects, test_sets
from toship.settings import Settings
from toship.storage import results
from toship.storage.tables import Job, Result, now


@pytest.fixture
def worker(database):
    """Of a project with one output, whose scoring is queued."""
    projects.put_project(database, "p")
    text = records.TestSetText(records.Text("s", SOURCE), {"A": records.Text("r", REFERENCE)})
    test_sets.put_test_set(database, "p", "t", test_sets.TestSetUpload("de", "en", text))
    outputs.put_output(database, "p", "t", "a", records.Text("o", OUTPUT))
    return Worker(database, Settings(), ["cpu"])


def ask_for_rankings(database):
    return answer(database, "p", lambda work: plan_leaderboard(work, "t", LeaderboardQuery()))


def pretend_another_numpy(database):
    """Makes the queued jobs look as if a server with another NumPy had queued them."""
    with database.write() as session:
        for job in session.scalars(select(Job).filter_by(state="queued")):
            field = "format" if job.kind == "statistics" else "code"
            job.spec = job.spec | {field: job.spec[field].replace("numpy ", "numpy 0.")}


def test_a_fingerprint_covers_every_module_that_import_linters_graph_reaches():
    graph = grimp.build_graph("toship", include_external_packages=True, cache_dir=None)
    assert len(SPECS) > 10
    for spec in SPECS.values():
        upstream = graph.find_upstream_modules(spec.__module__)
        modules, _ = code._reachable_from(spec.__module__)
        assert {name for name in upstream if name.startswith("toship.")} <= modules
        named = {part.split()[0] for part in spec.installed_code().split(", ")}
        assert upstream & {"numpy", "scipy", "numba", "sacrebleu", "regex", "babel"} <= named
        assert {"python", "mecab-python3", "llvmlite"} <= named, "with what those depend on"


def test_a_worker_with_another_library_names_it_and_stores_nothing(database, worker):
    run_queued(worker)
    outputs.put_output(database, "p", "t", "b", records.Text("o", REFERENCE))
    ask_for_rankings(database)
    pretend_another_numpy(database)
    run_queued(worker)
    failed = [job for job in jobs.list_jobs(database, "p", Paging()).jobs if job.state == "failed"]
    assert {"chrF of b on t", "Checking b on t"} <= {job.label for job in failed}
    assert all("but the server has numpy 0." in job.error for job in failed)
    with database.read() as session:
        assert len(session.scalars(select(Result.key)).all()) == 2


def test_an_upgrade_drops_the_jobs_that_ask_for_the_earlier_code(database, worker):
    ask_for_rankings(database)
    pretend_another_numpy(database)
    outputs.put_output(database, "p", "t", "b", records.Text("o", REFERENCE))
    execution.tidy(database)
    assert [job.label for job in jobs.list_jobs(database, "p", Paging()).jobs] == ["chrF of b on t", "BLEU of b on t"]


def test_old_statistics_are_pruned_only_if_other_code_made_them_and_no_review_keeps_them(database, worker):
    outputs.put_output(database, "p", "t", "b", records.Text("o", REFERENCE))
    run_queued(worker)
    with database.write() as session:
        current, kept, recent, outdated = session.scalars(select(Result))
        for each in (kept, recent, outdated):
            each.code = "earlier code"
        session.flush()
        results.keep(session, kept.project_id, [kept.key])
        session.execute(update(Result).where(Result.key != recent.key).values(created_at=now() - timedelta(days=31)))
    execution.tidy(database)
    with database.read() as session:
        assert set(session.scalars(select(Result.key))) == {current.key, kept.key, recent.key}


def test_learned_scores_keep_their_released_keys_until_their_version_is_raised(tmp_path, monkeypatch):
    (released := tmp_path / "released.db").write_bytes(
        gzip.decompress((Path(__file__).parents[1] / "storage/releases/0005.db.gz").read_bytes())
    )
    with closing(sqlite3.connect(released)) as connection:
        key, stored = connection.execute("SELECT key, spec FROM jobs WHERE kind = 'statistics'").fetchone()
    spec = StatisticsSpec.model_validate_json(stored)
    assert (Task(spec, "").key, spec.version, spec.setup) == (key, 1, Setup("de", "en"))

    learned = spec.model_copy(update={"metric": "comet"}).model_dump()
    assert not StatisticsSpec.is_outdated(learned)
    monkeypatch.setitem(MODEL_METRICS, "comet", replace(MODEL_METRICS["comet"], version=2))
    assert StatisticsSpec.is_outdated(learned)
