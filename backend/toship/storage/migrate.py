"""Brings a database to the current schema."""

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select

from toship import resources
from toship.errors import Conflict
from toship.storage.database import Database

_LOCK = 0x746F73686970  # "toship"


def migrate(database: Database, revision: str = "head") -> None:
    """Migrates in one transaction and under a lock, so that processes which start together migrate once."""
    config = Config()
    config.set_main_option("script_location", str(resources.MIGRATIONS).replace("%", "%%"))
    with database.writer.begin() as connection:
        if not database.is_sqlite:
            connection.execute(select(func.pg_advisory_xact_lock(_LOCK)))
        known = {None, "head", *(script.revision for script in ScriptDirectory.from_config(config).walk_revisions())}
        for schema in {revision_of(connection), revision} - known:
            raise Conflict(
                f"The database has schema {schema}, from a later version of toship. Upgrade toship to open it."
            )
        config.attributes["connection"] = connection
        command.upgrade(config, revision)


def revision_of(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()
