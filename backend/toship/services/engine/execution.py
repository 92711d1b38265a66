"""A job's life in a worker: claim, compute, heartbeat, finish."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, delete, select

from toship.arrays import Progress
from toship.metrics import JUDGE
from toship.services.engine.inputs import Inputs
from toship.services.engine.offers import Offers
from toship.services.engine.scoring import StatisticsSpec
from toship.services.engine.specs import SPECS, Spec, WithWorkings
from toship.services.engine.worker import Worker
from toship.storage import jobs, results, topics
from toship.storage.database import Database
from toship.storage.job_order import next_queued
from toship.storage.tables import Job, Project

_KEPT = timedelta(days=30)
_DECLINED_PAUSE_SECONDS = 1


@dataclass(frozen=True)
class Lease:
    """One attempt at a job. It counts for as long as its worker sends heartbeats."""

    job_id: int
    attempt: int
    project_id: int
    kind: str
    stored_spec: dict[str, Any]
    is_gate: bool = False
    topic: str | None = None

    @cached_property
    def spec(self) -> Spec:
        return SPECS[self.kind].model_validate(self.stored_spec)


def claim(database: Database, job_id: int, worker: str, lease: float) -> Lease | None:
    """Takes a queued job. Gives None if it is taken, finished or gone, as when its message arrives twice."""
    with database.write() as session:
        if not jobs.claim(session, job_id, worker, lease):
            return None
        job = session.get_one(Job, job_id)
        return Lease(job.id, job.attempt, job.project_id, job.kind, job.spec, job.is_gate, job.topic)


def claim_next(worker: Worker, queues: Sequence[str], *conditions: ColumnElement[bool]) -> Lease | None:
    """Takes the job whose turn it is, if any is waiting."""
    while True:
        with worker.database.read() as session:
            job_id = next_queued(session, queues, *conditions)
        if job_id is None:
            return None
        if held := claim(worker.database, job_id, worker.name, worker.settings.lease_seconds):
            return held


def compute(worker: Worker, held: Lease, progress: Progress) -> bytes | WithWorkings | None:
    return held.spec.compute(Inputs(worker, held.project_id, held.topic), progress)


def decline(database: Database, held: Lease) -> None:
    """Hands the job back for a worker that has the right model, or deletes it if no live worker has."""
    with database.write() as session:
        if held.spec.suits_a_worker(Offers(session)):
            jobs.hand_back(session, held.job_id, held.attempt, _DECLINED_PAUSE_SECONDS)
        else:
            jobs.drop(session, held.job_id, held.attempt)


def heartbeat(database: Database, held: Lease, lease: float, progress: float) -> bool:
    with database.write() as session:
        return jobs.heartbeat(session, held.job_id, held.attempt, lease, progress)


def finish(database: Database, held: Lease, data: bytes | WithWorkings | None) -> None:
    """Writes the result only if this attempt still holds the job, so a job has one result whatever happened."""
    with database.write() as session:
        session.execute(select(Project.id).where(Project.id == held.project_id).with_for_update())
        if jobs.finish(session, held.job_id, held.attempt) and data is not None:
            job = session.get_one(Job, held.job_id)
            if isinstance(data, WithWorkings):
                topics.advance(session, job, data.workings)
                jobs.send_again(session, Job.project_id == job.project_id, Job.topic == job.topic)
                data = data.result
            results.put(session, job, held.stored_spec, data, held.spec.result_code())
            if job.queue == JUDGE.queue:  # pages show its scores without having waited for them, and so are kept
                session.get_one(Project, held.project_id).revision += 1


def give_up(database: Database, held: Lease, error: str) -> bool:
    """Counts a failed attempt. Returns False if the job was deleted or cancelled meanwhile, which is no failure."""
    with database.write() as session:
        return jobs.release(session, held.job_id, held.attempt, error)


def drop(database: Database, held: Lease) -> None:
    """Deletes the job. A request that still wants its result queues it again, with whatever it starts from."""
    with database.write() as session:
        jobs.drop(session, held.job_id, held.attempt)


def tidy(database: Database) -> None:
    """Deletes old results and jobs, and the jobs that ask for the code of before an upgrade."""
    with database.write() as session:
        results.prune(session, _KEPT, StatisticsSpec.installed_code())
        topics.prune(session, 3 * _KEPT)  # they outlast their results, whose pairs they hold
        jobs.prune(session, _KEPT)
        for job_id, kind, spec in session.execute(select(Job.id, Job.kind, Job.spec).where(Job.state != "done")).all():
            if kind not in SPECS or SPECS[kind].is_outdated(spec):
                session.execute(delete(Job).where(Job.id == job_id))
