"""Backups. One is an SQLite database whatever it was made from, so the usual migrations open an old one."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, LargeBinary, MetaData, Table, func, select, text
from sqlalchemy.exc import DatabaseError

from toship.errors import Conflict, InvalidInput, NotFound
from toship.settings import Settings
from toship.storage.database import FILE_NAME, Database
from toship.storage.migrate import migrate, revision_of

_NOT_COPIED = ("alembic_version", "workers")


@contextmanager
def _scratch(beside: Path | None) -> Iterator[Settings]:
    with tempfile.TemporaryDirectory(prefix=".toship-", dir=beside) as folder:
        yield Settings(data=Path(folder), database_url=None)


def back_up(settings: Settings, file: Path) -> int:
    """Copies one snapshot of the database into a file, without migrating it. Returns the number of projects."""
    if file.exists():
        raise Conflict(f"{file} exists already.")
    if not file.parent.is_dir():
        raise NotFound(f"There is no folder {file.parent}.")
    if not settings.database_url and not (settings.data / FILE_NAME).exists():
        raise NotFound(f"There is no database in {settings.data}. Name it with --data or TOSHIP_DATABASE_URL.")
    with closing(Database(settings)) as source, source.read() as session, _scratch(file.parent) as scratch:
        if (revision := revision_of(session.connection())) is None:
            raise NotFound("The database holds nothing of toship's.")
        with closing(Database(scratch)) as copy:
            migrate(copy, revision)
            with copy.writer.begin() as connection:
                projects = _copy(session.connection(), connection, _tables(connection))
        # Closing has moved the write-ahead log into the file. It holds password hashes, so only its owner may read it.
        written = scratch.data / FILE_NAME
        written.chmod(0o600)
        with written.open("rb") as stream:
            os.fsync(stream.fileno())
        written.rename(file)
    return projects


def restore(settings: Settings, file: Path) -> int:
    """Fills an empty database from a backup, in one transaction. Returns the number of projects."""
    if (log := file.with_name(f"{file.name}-wal")).exists() and log.stat().st_size:
        raise InvalidInput(f"{file} is a database in use, and lacks what is in {log.name}. Run `toship backup` on it.")
    with _scratch(None) as scratch:
        shutil.copyfile(file, scratch.data / FILE_NAME)
        with closing(Database(scratch)) as source:
            _check(source, file)
            migrate(source)
            with closing(Database(settings)) as target, source.read() as session:
                migrate(target)
                with target.writer.begin() as connection:
                    names = _tables(session.connection())
                    for name in names:
                        if connection.scalar(text(f'SELECT 1 FROM "{name}" LIMIT 1')):
                            raise Conflict("The database is not empty. Restore into a new one.")
                    return _copy(session.connection(), connection, names)


def _check(source: Database, file: Path) -> None:
    try:
        with source.read() as session:
            sound = session.scalar(text("PRAGMA integrity_check")) == "ok" and revision_of(session.connection())
    except DatabaseError:
        sound = False
    if not sound:
        raise InvalidInput(f"{file} is damaged, or is no backup of toship.")


def _reflected(connection: Connection, names: list[str] | None = None) -> MetaData:
    metadata = MetaData()
    metadata.reflect(connection, only=names)
    return metadata


def _tables(connection: Connection) -> list[str]:
    """The names of the tables to copy, each after the tables that it refers to."""
    return [table.name for table in _reflected(connection).sorted_tables if table.name not in _NOT_COPIED]


def _copy(source: Connection, target: Connection, names: list[str]) -> int:
    """Copies the named tables, and returns the number of projects."""
    read, written = _reflected(source, names).tables, _reflected(target, names).tables
    for name in names:
        batch = 8 if any(isinstance(column.type, LargeBinary) for column in read[name].columns) else 500
        for rows in source.execute(select(read[name]).execution_options(yield_per=batch)).mappings().partitions():
            target.execute(written[name].insert(), [{key: _in_utc(v) for key, v in row.items()} for row in rows])
        if "id" in read[name].columns and (last := _last_id(source, read[name])):
            _set_last_id(target, name, last)
    return target.scalar(select(func.count()).select_from(written["projects"])) or 0


def _in_utc(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
    return value


def _last_id(connection: Connection, table: Table) -> int:
    """The highest id that a table has ever given out. The id in an old link must not come to mean something else."""
    if connection.dialect.name == "sqlite":
        query = "SELECT seq FROM sqlite_sequence WHERE name = :name"
    else:
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'id'))"
    given, highest = connection.scalar(text(query), {"name": table.name}), connection.scalar(func.max(table.c.id))
    return max(given or 0, highest or 0)


def _set_last_id(connection: Connection, name: str, last: int) -> None:
    values = {"name": name, "last": last}
    if connection.dialect.name == "sqlite":
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
    else:
        connection.execute(text("SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)"), values)
