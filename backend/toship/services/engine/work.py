"""Asking workers for results, which are cached under a hash of all that they rest on."""

import hashlib
import json
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from sqlalchemy.orm import Session

from toship import limits
from toship.errors import Conflict, TooManyJobs
from toship.results.jobs import JobInfo
from toship.results.rankings import State
from toship.services.engine.specs import Spec
from toship.storage import audit, catalogue, jobs, results, topics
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
    topic: str | None = None  # shared by the tasks that ask one question of ever newer uploads

    @cached_property
    def stored_spec(self) -> dict[str, Any]:
        return self.spec.model_dump(mode="json")

    @cached_property
    def key(self) -> str:
        described = json.dumps([self.spec.kind, self.stored_spec], sort_keys=True, check_circular=False)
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

    def __init__(self, session: Session, project: Project, *, is_gate: bool = False) -> None:
        self.session = session
        self.project = project
        self.is_gate = is_gate  # if so, its jobs go before all others
        self._asker = audit.actor_of(session).name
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
        # A result on a topic is of no use without its workings, which go when its test set does.
        latest = topics.latest_results(self.session, self.project.id, [task.topic for task in tasks if task.topic])
        for task in tasks:
            if task.topic and task.key not in latest:
                done.pop(task.key, None)
        started = jobs.by_key(self.session, self.project.id, {task.key for task in tasks} - done.keys())
        outcomes = []
        for task in tasks:
            job = started.get(task.key)
            if task.key in done:
                outcomes.append(Outcome("ready", data=done[task.key]))
            elif job and job.state == "failed" and not self._was_withdrawn_by_another(job):
                outcomes.append(Outcome("failed", f"{task.label} (job {job.id}): {job.error}"))
            else:
                self._wanted[task.key] = task, job
                outcomes.append(Outcome("pending"))
        return outcomes

    def _was_withdrawn_by_another(self, job: Job) -> bool:
        return job.error == jobs.WITHDRAWN and job.asked_by != self._asker

    @property
    def is_waiting(self) -> bool:
        return bool(self._wanted)

    @property
    def wanted(self) -> list[Task]:
        return [task for task, _ in self._wanted.values()]

    @property
    def all_under_way(self) -> bool:
        return all(job and job.state in jobs.UNFINISHED and self._is_hurried(job) for _, job in self._wanted.values())

    def _is_hurried(self, job: Job) -> bool:
        return job.is_gate if self.is_gate else job.urgent

    def start(self, *, urgent: bool) -> None:
        """Queues a job for each pending task. The session must be a write that holds the project's lock."""
        lacking = [task for task, job in self._wanted.values() if not (job and job.state in jobs.UNFINISHED)]
        under_way = [job for _, job in self._wanted.values() if job and job.state in jobs.UNFINISHED]
        if urgent and lacking and self._has_too_many_jobs():
            if not under_way:
                raise TooManyJobs(
                    f"You have reached the limit of {limits.QUEUED_JOBS:,} unfinished jobs in this project. "
                    "Wait for them, or cancel them."
                )
            for task in lacking:  # they are queued once the rest is done
                del self._wanted[task.key]
        else:
            self._queue(lacking, urgent=urgent)
        if urgent:
            jobs.hurry(self.session, [job for job in under_way if not self._is_hurried(job)], is_gate=self.is_gate)

    def _has_too_many_jobs(self) -> bool:
        own = Job.project_id == self.project.id, Job.asked_by == self._asker, Job.is_gate == self.is_gate
        return jobs.count_unfinished(self.session, *own) >= limits.QUEUED_JOBS

    def _queue(self, tasks: Sequence[Task], *, urgent: bool) -> None:
        claims = {"urgent": urgent, "is_gate": self.is_gate, "asked_by": self._asker if urgent else None}
        new, queued = [], []
        for task in tasks:
            if job := self._wanted[task.key][1]:  # its result has been pruned since, or it leaves none
                jobs.restart(self.session, Job.id == job.id, **claims)
                self.session.refresh(job)
            else:
                new.append(job := _job_for(task, project_id=self.project.id, **claims))
            self._wanted[task.key] = task, job
            queued.append(job)
        if new:
            jobs.add(self.session, new)
        jobs.drop_outdated(self.session, queued)

    def jobs(self) -> list[JobInfo]:
        return [JobInfo.model_validate(job, from_attributes=True) for _, job in self._wanted.values()]


def _job_for(task: Task, **columns: Any) -> Job:
    return Job(
        test_set_id=task.test_set_id,
        output_hash=task.output_hash,
        key=task.key,
        topic=task.topic,
        kind=task.spec.kind,
        spec=task.stored_spec,
        label=task.label,
        queue=task.queue,
        **columns,
    )


@dataclass(frozen=True)
class Answer(Generic[Value]):
    """What a plan gave, and the jobs that it still waits for. With no jobs, the value is complete."""

    value: Value
    jobs: list[JobInfo]


Plan = Callable[[Work], Value]


@dataclass(frozen=True)
class Lacking(Generic[Value]):
    """What a plan gave, and the tasks that it needs but that are not all under way."""

    value: Value
    tasks: list[Task]
    is_gate: bool
    state: Hashable  # of the project, as the plan saw it


def _state_of(project: Project) -> Hashable:
    return project.id, project.created_at, project.revision


def look(database: Database, project: str, plan: Plan[Value]) -> Answer[Value] | Lacking[Value]:
    """Runs a plan once, with no lock."""
    with database.read() as session:
        work = Work(session, catalogue.project(session, project))
        value = plan(work)
        if work.all_under_way:
            return Answer(value, work.jobs())
        return Lacking(value, work.wanted, work.is_gate, _state_of(work.project))


def queue(
    database: Database, project: str, lacking: Lacking[Value], replan: Plan[Value] | None = None
) -> Answer[Value] | None:
    """Queues what a plan lacks, unless the project has changed: no job may be for content that has been deleted.

    Then it gives None, and the caller looks again. With `replan` it plans under the lock instead, which cannot fail.
    """
    with database.write() as session:
        owner = catalogue.locked_project(session, project)
        work, value = Work(session, owner, is_gate=lacking.is_gate), lacking.value
        if _state_of(owner) == lacking.state:
            work.require(lacking.tasks)
        if not work.is_waiting:
            if replan is None:
                return None
            value = replan(work)
        work.start(urgent=True)
        return Answer(value, work.jobs())
