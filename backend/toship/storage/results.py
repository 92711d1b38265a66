"""Stored statistics and cached analyses."""

import io
import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta
from typing import Any

import numpy as np
from pydantic_core import to_json
from sqlalchemy import delete, or_, select, update
from sqlalchemy.orm import Session

from toship.arrays import Floats
from toship.storage.database import batches
from toship.storage.tables import Job, Result, now


def encode_array(array: Floats) -> bytes:
    """Encodes an array in NumPy's own versioned format, which holds no code."""
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def decode_array(data: bytes) -> Floats:
    array: Floats = np.load(io.BytesIO(data), allow_pickle=False)
    return array


def put(session: Session, job: Job, spec: dict[str, Any], data: bytes, code: str | None) -> None:
    result = Result(
        project_id=job.project_id,
        key=job.key,
        output_hash=job.output_hash,
        inputs=sorted(_hashes_in(spec)),
        code=code,
        data=zlib.compress(data, 3),
    )
    session.merge(result)


def _hashes_in(spec: dict[str, Any]) -> set[str]:
    """A spec names each upload and each earlier result that it rests on by its SHA-256."""
    return set(re.findall(r'"([0-9a-f]{64})"', to_json(spec).decode()))


def get(session: Session, project_id: int, keys: Iterable[str]) -> dict[str, bytes]:
    query = select(Result.key, Result.data).where(Result.project_id == project_id)
    return {
        key: zlib.decompress(data)
        for batch in batches(list(keys))
        for key, data in session.execute(query.where(Result.key.in_(batch)))
    }


def existing(session: Session, project_id: int, keys: Iterable[str]) -> set[str]:
    query = select(Result.key).where(Result.project_id == project_id)
    return {key for batch in batches(list(keys)) for key in session.scalars(query.where(Result.key.in_(batch)))}


def lasting_statistics(session: Session, project_id: int) -> frozenset[str]:
    """The keys of the statistics that are never pruned: those of learned metrics, and those that a review shows."""
    query = select(Result.key).filter_by(project_id=project_id, code=None).where(Result.output_hash.is_not(None))
    return frozenset(session.scalars(query))


def forget(session: Session, project_id: int, deleted_blobs: Collection[str]) -> None:
    """Deletes the results and the jobs that rest on these blobs, directly or through other results."""
    dependents = defaultdict(list)
    stored = select(Result.key, Result.output_hash, Result.inputs).where(Result.project_id == project_id)
    for key, output_hash, inputs in session.execute(stored):
        for each in (output_hash, *inputs):
            dependents[each].append(key)
    for key, spec in session.execute(
        select(Job.key, Job.spec).where(Job.project_id == project_id, Job.state != "done")
    ):
        for each in _hashes_in(spec):
            dependents[each].append(key)

    gone, waiting = set(), list(deleted_blobs)
    while waiting:
        keys = dependents.pop(waiting.pop(), [])
        gone.update(keys)
        waiting += keys
    for batch in batches(list(gone)):
        for table in (Result, Job):
            session.execute(delete(table).where(table.project_id == project_id, table.key.in_(batch)))


def drop_jobs_resting_on(session: Session, test_set_id: int, replaced: Collection[str]) -> None:
    """Stops scoring text that a newer upload has replaced. A request that wants it all the same queues it again."""
    own = Job.test_set_id == test_set_id
    # A leaderboard rests on the text through its statistics. One that is running leaves its pairs to the next.
    session.execute(delete(Job).where(own, Job.topic.is_not(None), Job.state == "queued"))
    unfinished = session.execute(select(Job.id, Job.spec).where(own, Job.state != "done"))
    outdated = [job for job, spec in unfinished if not _hashes_in(spec).isdisjoint(replaced)]
    for batch in batches(outdated):
        session.execute(delete(Job).where(Job.id.in_(batch)))


def keep(session: Session, project_id: int, keys: Sequence[str]) -> None:
    """Spares these statistics from pruning, whatever code is installed later."""
    for batch in batches(keys):
        session.execute(update(Result).where(Result.project_id == project_id, Result.key.in_(batch)).values(code=None))


def prune(session: Session, age: timedelta, installed_code: str) -> None:
    """Deletes old analyses, and old statistics that other code made."""
    is_dispensable = or_(Result.output_hash.is_(None), Result.code != installed_code)
    session.execute(delete(Result).where(is_dispensable, Result.created_at < now() - age))
