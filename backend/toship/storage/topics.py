"""The latest result on each topic, and the workings that it leaves to the next."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from toship.storage.database import batches
from toship.storage.tables import Job, Result, Topic, now


def workings(session: Session, project_id: int, topic: str) -> bytes | None:
    return session.scalar(select(Topic.workings).filter_by(project_id=project_id, key=topic))


def latest_results(session: Session, project_id: int, topics: Sequence[str]) -> set[str]:
    query = select(Topic.result_key).filter_by(project_id=project_id)
    return {key for some in batches(topics) for key in session.scalars(query.where(Topic.key.in_(some)))}


def advance(session: Session, job: Job, workings: bytes) -> None:
    """Makes a job's result the latest on its topic. The one before it goes, since its workings do."""
    mine = Topic.project_id == job.project_id, Topic.key == job.topic
    earlier = session.scalar(delete(Topic).where(*mine).returning(Topic.result_key))
    if earlier not in (None, job.key):
        session.execute(delete(Result).filter_by(project_id=job.project_id, key=earlier))
        session.execute(delete(Job).filter_by(project_id=job.project_id, key=earlier, state="done"))
    place = {"project_id": job.project_id, "key": job.topic, "test_set_id": job.test_set_id}
    session.add(Topic(**place, result_key=job.key, updated_at=now(), workings=workings))


def prune(session: Session, age: timedelta) -> None:
    session.execute(delete(Topic).where(Topic.updated_at < now() - age))
