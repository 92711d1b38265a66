"""Connections and transactions that behave alike on PostgreSQL and SQLite."""

import copy
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Double, Engine, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Session
from sqlalchemy.sql.functions import FunctionElement

from toship.errors import InvalidInput
from toship.settings import Settings
from toship.storage.audit import LOCAL, Actor

Item = TypeVar("Item")

FILE_NAME = "toship.db"

_BUSY_SECONDS = 120
_MOST_PARAMETERS = 5_000


class Database:
    def __init__(self, settings: Settings) -> None:
        self.engine = _engine(_url(settings))
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        # A read sees one snapshot throughout, as it does on SQLite.
        self._reader = (
            self.engine if self.is_sqlite else self.engine.execution_options(isolation_level="REPEATABLE READ")
        )
        self.writer = self.engine.execution_options(toship_writes=True)
        self.on_new_jobs: list[Callable[[], None]] = []
        self.actor = LOCAL

    def limit_idle_writes(self, seconds: float) -> None:
        """Has PostgreSQL end a write that falls silent, or a frozen worker would keep its project locked."""

        def begin(connection: Connection) -> None:
            connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = {round(1000 * seconds)}")

        if not self.is_sqlite:
            event.listen(self.writer, "begin", begin)

    def acting_as(self, actor: Actor) -> "Database":
        """The same database, with this name in the audit trail and these rights."""
        view = copy.copy(self)
        view.actor = actor
        return view

    @contextmanager
    def read(self) -> Iterator[Session]:
        with Session(self._reader, info={"actor": self.actor, "read_only": True}) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that stores all or nothing."""
        with Session(self.writer, expire_on_commit=False, info={"actor": self.actor}) as session:
            yield session
            session.commit()
            if session.info.get("new_jobs"):
                for wake in self.on_new_jobs:
                    wake()

    def close(self) -> None:
        self.engine.dispose()


def _url(settings: Settings) -> URL:
    if not settings.database_url:
        settings.data.mkdir(parents=True, exist_ok=True)
        return URL.create("sqlite", database=str(settings.data.resolve() / FILE_NAME))
    try:
        url = make_url(settings.database_url)
    except (ArgumentError, ValueError):
        raise InvalidInput("TOSHIP_DATABASE_URL is not a URL such as postgresql://user:password@host/name.") from None
    if url.drivername in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() not in ("postgresql", "sqlite"):
        raise InvalidInput(f"TOSHIP_DATABASE_URL names {url.get_backend_name()}; only PostgreSQL and SQLite work.")
    return url


def _engine(url: URL) -> Engine:
    if url.get_backend_name() == "postgresql":
        return create_engine(url, pool_pre_ping=True, max_overflow=25, connect_args={"connect_timeout": 5})
    engine = create_engine(url, max_overflow=-1, connect_args={"timeout": _BUSY_SECONDS})

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.isolation_level = None  # the driver would begin late, after a transaction's reads
        _use_write_ahead_log(connection)
        connection.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A deferred transaction that reads and then writes can lose an update, or fail without waiting.
        writes = connection.get_execution_options().get("toship_writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """Switches to WAL, and retries: two processes that open a new database both want a lock that SQLite does not wait
    for.
    """
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
        else:
            return


class Clock(FunctionElement[float]):
    """Seconds since 1970 on the database's clock."""

    type = Double()
    inherit_cache = True


@compiles(Clock, "sqlite")
def _sqlite_clock(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Clock, "postgresql")
def _postgresql_clock(*_: Any, **__: Any) -> str:
    return "CAST(EXTRACT(EPOCH FROM clock_timestamp()) AS DOUBLE PRECISION)"


def batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """Splits a list for IN, since both databases limit how many values that may hold."""
    for start in range(0, len(items), _MOST_PARAMETERS):
        yield items[start : start + _MOST_PARAMETERS]


def insert_new(session: Session, table: Any, rows: Sequence[Mapping[str, Any]]) -> None:
    """Inserts the rows whose keys are not taken."""
    if rows:
        session.execute(_insert_unless_taken(table, session.get_bind().dialect.name), rows)


@cache
def _insert_unless_taken(table: Any, dialect: str) -> Any:
    return (sqlite if dialect == "sqlite" else postgresql).insert(table).on_conflict_do_nothing()
