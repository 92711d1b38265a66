"""The jobs table, which is the truth about work. Every change of state is one conditional UPDATE."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, and_, case, delete, func, select, update
from sqlalchemy.orm import Session

from toship.storage.database import Clock, batches
from toship.storage.tables import Announcement, Job

ATTEMPTS = 3
CANCELLED = "It was cancelled."
# Such a job starts again as soon as somebody else asks for it.
WITHDRAWN = "It was cancelled by the person who asked for it."
# The kind of job that takes hours. Others run between its steps, and nothing that waits for "all work" waits for it.
TRAINING = "training"
UNFINISHED = ("queued", "running")

_AFRESH: dict[str, Any] = {
    "state": "queued",
    "progress": 0.0,
    "sends": 0,
    "send_at": 0.0,
    "worker": None,
    "lease_until": None,
}
_UNCOUNTED = _AFRESH | {"last_attempt": Job.last_attempt + 1}


def _update(session: Session, *conditions: ColumnElement[bool], **values: Any) -> int:
    statement = update(Job).where(*conditions).values(values).returning(Job.id)
    return len(session.execute(statement, execution_options={"synchronize_session": False}).all())


def _held(job_id: int, attempt: int) -> ColumnElement[bool]:
    return and_(Job.id == job_id, Job.attempt == attempt, Job.state == "running")


def clock(session: Session) -> float:
    return session.scalars(select(Clock())).one()


def by_key(session: Session, project_id: int, keys: Iterable[str]) -> dict[str, Job]:
    query = select(Job).where(Job.project_id == project_id)
    return {job.key: job for batch in batches(list(keys)) for job in session.scalars(query.where(Job.key.in_(batch)))}


def add(session: Session, jobs: Sequence[Job]) -> None:
    created_at = clock(session)
    for job in jobs:
        job.created_at, job.last_attempt = created_at, ATTEMPTS
    session.add_all(jobs)
    session.flush()
    session.info["new_jobs"] = True


def restart(session: Session, *conditions: ColumnElement[bool], **claims: Any) -> None:
    """Queues finished jobs again, with a full set of attempts."""
    renewed = {"last_attempt": Job.attempt + ATTEMPTS, "error": None, "created_at": Clock(), "finished_at": None}
    _update(session, Job.state.not_in(UNFINISHED), *conditions, **_AFRESH, **renewed, **claims)
    session.info["new_jobs"] = True


def hurry(session: Session, jobs: Sequence[Job], *, is_gate: bool) -> None:
    for ids in batches([job.id for job in jobs]):
        _update(session, Job.id.in_(ids), urgent=True, is_gate=is_gate, send_at=0.0)
        session.info["new_jobs"] = True


def send_again(session: Session, *conditions: ColumnElement[bool]) -> None:
    """Has a broker's message for these jobs sent anew at once, since the last one was used up."""
    if _update(session, Job.state == "queued", Job.sends > 0, *conditions, sends=0, send_at=0.0):
        session.info["new_jobs"] = True


def count_unfinished(session: Session, *conditions: ColumnElement[bool]) -> int:
    return session.scalars(select(func.count()).where(Job.state.in_(UNFINISHED), *conditions)).one()


def drop_outdated(session: Session, newer: Sequence[Job]) -> None:
    """Deletes the earlier jobs on these jobs' topics. One that is running goes on: the next starts from its work."""
    for job in (job for job in newer if job.topic):
        earlier = Job.project_id == job.project_id, Job.topic == job.topic, Job.id != job.id
        session.execute(delete(Job).where(*earlier, Job.state.in_(("queued", "failed"))))


def claim(session: Session, job_id: int, worker: str, lease: float) -> bool:
    taken = {"state": "running", "attempt": Job.attempt + 1, "worker": worker, "lease_until": Clock() + lease}
    return bool(_update(session, Job.id == job_id, Job.state == "queued", **taken, started_at=Clock()))


def heartbeat(session: Session, job_id: int, attempt: int, lease: float, progress: float) -> bool:
    return bool(_update(session, _held(job_id, attempt), lease_until=Clock() + lease, progress=progress))


def finish(session: Session, job_id: int, attempt: int) -> bool:
    return bool(_update(session, _held(job_id, attempt), state="done", progress=1.0, error=None, finished_at=Clock()))


def release(session: Session, job_id: int, attempt: int, error: str) -> bool:
    """Returns whether that attempt still held the job."""
    return _release(session, _held(job_id, attempt), error)


def release_expired(session: Session) -> None:
    _release(session, and_(Job.state == "running", Job.lease_until < Clock()), "Its worker stopped answering.")


def release_worker(session: Session, worker: str, error: str) -> None:
    _release(session, and_(Job.state == "running", Job.worker == worker), error)


def hand_back(session: Session, job_id: int, attempt: int, pause: float) -> None:
    """Queues a job again for another worker, without counting this attempt."""
    _update(session, _held(job_id, attempt), **(_UNCOUNTED | {"send_at": Clock() + pause}))


def hand_back_all(session: Session, worker: str) -> None:
    """Queues a stopping worker's jobs again, without counting their attempts."""
    _update(session, Job.state == "running", Job.worker == worker, **_UNCOUNTED)


def drop(session: Session, job_id: int, attempt: int) -> None:
    session.execute(delete(Job).where(_held(job_id, attempt)))


def cancel(session: Session, *conditions: ColumnElement[bool], why: str = CANCELLED) -> None:
    """Marks jobs as failed. If they were deleted, the next request for their results would start them again."""
    _update(session, Job.state.in_(UNFINISHED), *conditions, state="failed", error=why, finished_at=Clock())


def _release(session: Session, condition: ColumnElement[bool], error: str) -> bool:
    spent = Job.attempt >= Job.last_attempt
    outcome = {"state": case((spent, "failed"), else_="queued"), "finished_at": case((spent, Clock()), else_=None)}
    if is_released := bool(_update(session, condition, **(_AFRESH | outcome), error=error)):
        session.info["new_jobs"] = True
    return is_released


def any_expired(session: Session) -> bool:
    return session.scalar(select(Job.id).where(Job.state == "running", Job.lease_until < Clock()).limit(1)) is not None


def due_for_sending(session: Session, queues: Iterable[str], most: int) -> Sequence[Job]:
    query = select(Job).where(Job.state == "queued", Job.queue.in_(queues), Job.send_at <= Clock())
    return session.scalars(query.order_by(Job.is_gate.desc(), Job.urgent.desc(), Job.sends, Job.id).limit(most)).all()


def mark_sent(session: Session, job: Job, again_in: float) -> None:
    # A job that was claimed and released meanwhile has another attempt, and must be sent anew.
    unchanged = and_(Job.id == job.id, Job.attempt == job.attempt, Job.urgent == job.urgent)
    _update(session, unchanged, sends=Job.sends + 1, send_at=Clock() + again_in)


def prune(session: Session, age: timedelta) -> None:
    session.execute(delete(Job).where(Job.state == "done", Job.finished_at < Clock() - age.total_seconds()))
    session.execute(delete(Announcement).where(Announcement.alive_until < Clock()))


def announce(
    session: Session, name: str, queues: Sequence[str], offers: dict[str, Any], lease: float, device: str | None = None
) -> None:
    until = clock(session) + lease
    session.merge(Announcement(name=name, queues=list(queues), offers=offers, alive_until=until, device=device))


def retire(session: Session, name: str) -> None:
    session.execute(delete(Announcement).where(Announcement.name == name))


def live_workers(session: Session) -> Sequence[Announcement]:
    return session.scalars(
        select(Announcement).where(Announcement.alive_until >= Clock()).order_by(Announcement.name)
    ).all()
