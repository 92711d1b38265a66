"""Runs an upload on a private copy of its project, which takes no lock.

A dry run is such a rehearsal and nothing more. A large upload is rehearsed first and then stored. What it worked out
in the rehearsal is kept, so it holds the lock only for as long as writing takes. If another upload has changed what it
merges into, it gives the lock back and is rehearsed again.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from sqlalchemy import NullPool, Select, Table, create_engine, select
from sqlalchemy.orm import Session

from toship.storage.catalogue import named
from toship.storage.database import Database
from toship.storage.tables import Base, Project, TestSet

Value = TypeVar("Value")

_MANY_CHARACTERS = 2_000_000
_REHEARSALS = 3  # then an upload that others keep overtaking merges under the lock
_PREPARED, _ORIGINAL, _MAY_START_OVER = "prepared", "original", "may start over"
# These can be large. An upload reads blobs from the original, and its answer depends on none of the others.
_NOT_COPIED = {"blobs", "results", "jobs", "topics", "scored_segments", "judge_answers", "events", "reviews"}
_BULKY_COLUMNS = {"trained_metrics.weights", "trained_metrics.seen"}

_IN_MEMORY = create_engine("sqlite://", poolclass=NullPool)  # each connection is a new, empty database


class _Overtaken(Exception):
    """What the rehearsal merged into has changed since."""


def is_large(characters: int) -> bool:
    """Whether so much text takes longer to pack than the lock should be held."""
    return characters > _MANY_CHARACTERS


def upload(
    database: Database, project: str, store: Callable[[Session], Value], *, dry_run: bool, is_large: bool = False
) -> Value:
    """Stores all or nothing. `store` may be called several times, and so must change nothing but the database."""

    def attempt(*, may_start_over: bool) -> Value:
        worked_out: dict[Hashable, Any] = {}
        if dry_run or is_large:
            with _rehearsal(database, project) as session:
                session.info[_PREPARED] = worked_out
                rehearsed = store(session)
            if dry_run:
                return rehearsed
        with database.write() as session:
            session.info.update({_PREPARED: worked_out, _MAY_START_OVER: may_start_over})
            return store(session)

    for _ in range(_REHEARSALS - 1):
        with suppress(_Overtaken):
            return attempt(may_start_over=is_large)
    return attempt(may_start_over=False)


def prepared_merge(session: Session, key: Hashable, work_out: Callable[[], Value]) -> Value:
    """As `prepared`, for work that rests on stored rows and is too slow to be done again under the lock."""
    if session.info.get(_MAY_START_OVER) and key not in session.info[_PREPARED]:
        raise _Overtaken
    return prepared(session, key, work_out)


def prepared(session: Session, key: Hashable, work_out: Callable[[], Value]) -> Value:
    """What the rehearsal worked out under this key, or else a new result. The key must name all that it rests on."""
    worked_out: dict[Hashable, Value] = session.info.get(_PREPARED, {})
    if key not in worked_out:
        worked_out[key] = work_out()
    return worked_out[key]


def holding_blobs(session: Session) -> list[Session]:
    """Where blobs may be. A rehearsal holds only those that it has added."""
    return [session, *filter(None, [session.info.get(_ORIGINAL)])]


@contextmanager
def _rehearsal(database: Database, project: str) -> Iterator[Session]:
    with database.read() as original, _IN_MEMORY.connect() as copy:
        Base.metadata.create_all(copy, checkfirst=False)
        project_id = original.scalar(select(Project.id).where(named(Project.name, project)))
        for table in Base.metadata.sorted_tables:
            if (query := _rows_to_copy(table, project_id or 0)) is not None:
                for rows in original.execute(query).mappings().partitions(5_000):
                    copy.execute(table.insert(), list(map(dict, rows)))
        # A project that is new gets an id that the original has given to another, whose blobs are not its own.
        info = {"actor": database.actor, _ORIGINAL: original if project_id else None}
        with Session(copy, expire_on_commit=False, info=info) as session:
            yield session


def _rows_to_copy(table: Table, project_id: int) -> Select[Any] | None:
    query = select(*(column for column in table.columns if str(column) not in _BULKY_COLUMNS))
    if table.name in _NOT_COPIED:
        return None
    if table.name == Project.__tablename__:
        return query.where(table.c.id == project_id)
    if "project_id" in table.c:
        return query.where(table.c.project_id == project_id)
    if "test_set_id" in table.c:
        return query.where(table.c.test_set_id.in_(select(TestSet.id).where(TestSet.project_id == project_id)))
    return None
