"""Asking workers for results, which are cached under a hash of all that they rest on."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from sqlalchemy.orm import Session

from toship.errors import Conflict
from toship.results.jobs import JobInfo
from toship.results.rankings import State
from toship.services.engine.specs import Spec
from toship.storage import catalogue, jobs, results
from toship.storage.database import Database
from toship.storage.tables import Job, Project

Value = TypeVar("Value")


@dataclass(frozen=True)
class Task:
    spec: Spec
    label: str
    queue: str = "cpu"
    test_set_id: int | None = None
    output_hash: str | None = None

    @cached_property
    def key(self) -> str:
        described = json.dumps([self.spec.kind, self.spec.model_dump(mode="json")], sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()


@dataclass(frozen=True)
class Outcome:
    state: State
    reason: str | None = None
    data: bytes = b""

    def ready_or_refuse(self) -> bool:
        """Whether the result is ready. If its job failed, this refuses the whole request with the reason."""
        if self.state == "failed":
            raise Conflict(str(self.reason))
        return self.state == "ready"


class Work:
    """Looks results up for one request, and notes those still to be computed."""

    def __init__(self, session: Session, project: Project) -> None:
        self.session = session
        self.project = project
        self._wanted: dict[str, tuple[Task, Job | None]] = {}

    def require(self, tasks: Sequence[Task]) -> list[Outcome]:
        """Asks for the tasks, and gives their states without reading their results."""
        done = results.existing(self.session, self.project.id, {task.key for task in tasks})
        return self._outcomes(tasks, dict.fromkeys(done, b""))

    def has(self, tasks: Sequence[Task]) -> bool:
        """Whether all the tasks are computed already. It asks for none of them."""
        keys = {task.key for task in tasks}
        return results.existing(self.session, self.project.id, keys) == keys

    def fetch(self, tasks: Sequence[Task]) -> list[Outcome]:
        """Asks for the tasks, and gives their states with the results that are ready."""
        return self._outcomes(tasks, results.get(self.session, self.project.id, {task.key for task in tasks}))

    def _outcomes(self, tasks: Sequence[Task], done: dict[str, bytes]) -> list[Outcome]:
        started = jobs.by_key(self.session, self.project.id, {task.key for task in tasks} - done.keys())
        outcomes = []
        for task in tasks:
            job = started.get(task.key)
            if task.key in done:
                outcomes.append(Outcome("ready", data=done[task.key]))
            elif job and job.state == "failed":
                outcomes.append(Outcome("failed", f"{task.label} (job {job.id}): {job.error}"))
            else:
                self._wanted[task.key] = task, job
                outcomes.append(Outcome("pending"))
        return outcomes

    @property
    def is_waiting(self) -> bool:
        return bool(self._wanted)

    @property
    def wanted(self) -> list[Task]:
        return [task for task, _ in self._wanted.values()]

    @property
    def all_under_way(self) -> bool:
        return all(job and job.state != "done" and job.urgent for _, job in self._wanted.values())

    def start(self, *, urgent: bool) -> None:
        """Queues a job for each pending task. The session must be a write that holds the project's lock."""
        new, known = [], []
        for key, (task, job) in self._wanted.items():
            if job is None:
                job = Job(
                    project_id=self.project.id,
                    test_set_id=task.test_set_id,
                    output_hash=task.output_hash,
                    key=key,
                    kind=task.spec.kind,
                    spec=task.spec.model_dump(mode="json"),
                    label=task.label,
                    queue=task.queue,
                    urgent=urgent,
                )
                self._wanted[key] = task, job
                new.append(job)
                continue
            if job.state == "done":  # its result has been pruned since, or it leaves none
                jobs.restart(self.session, Job.id == job.id)
                self.session.refresh(job)
            known.append(job)
        if new:
            jobs.add(self.session, new)
        if urgent:
            jobs.hurry(self.session, [job for job in known if not job.urgent])

    def jobs(self) -> list[JobInfo]:
        return [JobInfo.model_validate(job, from_attributes=True) for _, job in self._wanted.values()]


@dataclass(frozen=True)
class Answer(Generic[Value]):
    """What a plan gave, and the jobs that it still waits for. With no jobs, the value is complete."""

    value: Value
    jobs: list[JobInfo]


Plan = Callable[[Work], Value]


def answer(database: Database, project: str, plan: Plan[Value]) -> Answer[Value]:
    """Runs a plan once, and queues jobs for whatever it lacks."""
    with database.read() as session:
        work = Work(session, catalogue.project(session, project))
        value = plan(work)
        if work.all_under_way:
            return Answer(value, work.jobs())
        wanted, seen = work.wanted, (work.project.id, work.project.created_at, work.project.revision)
    # Queued under the lock, and planned again after any change, so that no job is for content that has been deleted.
    with database.write() as session:
        owner = catalogue.locked_project(session, project)
        work = Work(session, owner)
        if (owner.id, owner.created_at, owner.revision) == seen:
            work.require(wanted)
        if not work.is_waiting:
            value = plan(work)
        work.start(urgent=True)
        return Answer(value, work.jobs())
