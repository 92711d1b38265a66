"""Following background work."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, case, delete, func, or_, select
from sqlalchemy.orm import Session

from toship.errors import Conflict, NotFound
from toship.results.jobs import JobInfo, JobList
from toship.services.paging import Paging
from toship.storage import audit, catalogue, jobs
from toship.storage.database import Database, batches
from toship.storage.members import require_role
from toship.storage.tables import Job, Project

QUEUES = ("cpu", "gpu", "judge")

# A training is listed, but is followed, cancelled and tried again by itself: it takes hours, and an admin started it.
_IS_ROUTINE = Job.kind != jobs.TRAINING


def list_jobs(database: Database, project: str, paging: Paging) -> JobList:
    with database.read() as session:
        every = Job.project_id == catalogue.project(session, project).id
        mine = and_(every, _IS_ROUTINE)
        unfinished = Job.state.in_(jobs.UNFINISHED)
        order = case({"running": 0, "queued": 1, "failed": 2}, value=Job.state, else_=3)
        query = (
            select(Job)
            .where(every)
            .order_by(Job.state == "done", ~_IS_ROUTINE, order, case((unfinished, Job.id), else_=-Job.id))
        )
        rows = session.scalars(query.offset(paging.offset).limit(paging.limit)).all()
        counts = session.execute(select(Job.state, Job.queue, func.count()).where(mine).group_by(Job.state, Job.queue))
        by_state: Counter[str] = Counter()
        waiting = set()
        for state, queue, count in counts:
            by_state[state] += count
            if state in jobs.UNFINISHED:
                waiting.add(queue)
        progress = 1.0
        if since := session.scalar(select(func.min(Job.created_at)).where(mine, unfinished)):
            share = func.avg(case((unfinished, Job.progress), else_=1.0))
            progress = session.scalars(select(share).where(mine, or_(unfinished, Job.finished_at >= since))).one()
        live = _workers_by_queue(session)
        return JobList(
            total=session.scalars(select(func.count()).select_from(Job).where(every)).one(),
            jobs=[_info(row) for row in rows],
            unfinished=by_state["queued"] + by_state["running"],
            failed=by_state["failed"],
            own_unfinished=jobs.count_unfinished(session, mine, _is_own(session)),
            own_failed=session.scalars(select(func.count()).where(mine, _is_own(session), Job.state == "failed")).one(),
            progress=progress,
            busy_queues=sorted(waiting),
            stalled_queues=sorted(queue for queue in waiting if not live[queue]),
        )


def is_idle(database: Database, project: str) -> bool:
    with database.read() as session:
        query = select(Job.id).join(Project, Project.id == Job.project_id).where(Project.name == project, _IS_ROUTINE)
        return session.scalar(query.where(Job.state.in_([*jobs.UNFINISHED, "failed"])).limit(1)) is None


def get_job(database: Database, project: str, job_id: int) -> JobInfo:
    with database.read() as session:
        return _info(_find(session, catalogue.project(session, project), job_id))


def retry_job(database: Database, project: str, job_id: int) -> JobInfo:
    with database.write() as session:
        job, _ = _find_to_change(session, catalogue.project(session, project, lock=True), job_id)
        if job.state != "failed":
            raise Conflict(f"Job {job_id} is {job.state}. Only a failed or cancelled job can be tried again.")
        jobs.restart(session, Job.id == job.id)
        session.refresh(job)
        return _info(job)


def cancel_job(database: Database, project: str, job_id: int) -> JobInfo:
    with database.write() as session:
        job, is_viewer = _find_to_change(session, catalogue.project(session, project, lock=True), job_id)
        jobs.cancel(session, Job.id == job.id, why=jobs.WITHDRAWN if is_viewer else jobs.CANCELLED)
        audit.record(session, catalogue.project(session, project), f"cancelled {job.label}")
        session.refresh(job)
        if job.state == "done":
            raise Conflict(f"Job {job_id} is done already.")
        return _info(job)


def _find_to_change(session: Session, owner: Project, job_id: int) -> tuple[Job, bool]:
    """Finds a job that the caller may cancel or try again, and tells whether the caller is only a viewer."""
    job = _find(session, owner, job_id)
    is_own = job.asked_by == audit.actor_of(session).name
    return job, require_role(session, owner, "viewer" if is_own else "editor") == "viewer"


def retry_jobs(database: Database, project: str, queue: str | None, *, only_own: bool = False) -> None:
    with database.write() as session:
        jobs.restart(session, Job.state == "failed", *_all_of(session, project, queue, only_own))


def cancel_jobs(database: Database, project: str, queue: str | None, *, only_own: bool = False) -> None:
    with database.write() as session:
        why = jobs.WITHDRAWN if only_own else jobs.CANCELLED
        jobs.cancel(session, *_all_of(session, project, queue, only_own), why=why)
        which = " ".join(filter(None, ["their own" if only_own else None, queue])) or "all"
        audit.record(session, catalogue.project(session, project), f"cancelled {which} jobs")


def _all_of(session: Session, project: str, queue: str | None, only_own: bool) -> list[ColumnElement[bool]]:
    owner = catalogue.project(session, project, lock=True)
    require_role(session, owner, "viewer" if only_own else "editor")
    chosen = [Job.project_id == owner.id, Job.queue.in_([queue] if queue else QUEUES), _IS_ROUTINE]
    return [*chosen, _is_own(session)] if only_own else chosen


def _is_own(session: Session) -> ColumnElement[bool]:
    return Job.asked_by == audit.actor_of(session).name


def delete_job(database: Database, project: str, job_id: int) -> None:
    """Deletes a job, whose worker stops at its next heartbeat. Asking for the result queues it again."""
    with database.write() as session:
        job = _find(session, catalogue.project(session, project, lock=True), job_id)
        session.execute(delete(Job).where(Job.id == job.id))


def any_unfinished(database: Database, ids: Sequence[int]) -> bool:
    with database.read() as session:
        query = select(Job.id).where(Job.state.in_(jobs.UNFINISHED)).limit(1)
        return any(session.scalar(query.where(Job.id.in_(batch))) for batch in batches(ids))


@dataclass(frozen=True)
class Backlog:
    counts: dict[tuple[str, str], int]  # by queue and state
    oldest_seconds: dict[str, float]  # of the queued jobs, by queue


def backlog(database: Database) -> Backlog:
    waiting = Backlog({(queue, state): 0 for queue in QUEUES for state in (*jobs.UNFINISHED, "done", "failed")}, {})
    query = select(Job.queue, Job.state, func.count(), func.min(Job.created_at)).group_by(Job.queue, Job.state)
    with database.read() as session:
        for queue, state, count, oldest in session.execute(query).all():
            waiting.counts[queue, state] = count
            if state == "queued":
                waiting.oldest_seconds[queue] = jobs.clock(session) - oldest
    return waiting


def count_workers(database: Database) -> dict[str, int]:
    with database.read() as session:
        return _workers_by_queue(session)


def _workers_by_queue(session: Session) -> dict[str, int]:
    live = jobs.live_workers(session)
    return {queue: sum(queue in worker.queues for worker in live) for queue in QUEUES}


def _find(session: Session, project: Project, job_id: int) -> Job:
    if job := session.scalar(select(Job).filter_by(project_id=project.id, id=job_id)):
        return job
    raise NotFound(f"There is no job {job_id} in this project.")


def _info(job: Job) -> JobInfo:
    return JobInfo.model_validate(job, from_attributes=True)
