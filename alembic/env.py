"""Runs on the connection that `toship serve` passes, or, from Alembic's own command, on the configured database."""

from alembic import context
from sqlalchemy import Connection

from toship.settings import Settings
from toship.storage import study_tables, trained_metrics  # noqa: F401 (importing adds their tables to the metadata)
from toship.storage.database import Database
from toship.storage.tables import Base


def run(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=Base.metadata, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    run(given)
else:
    with Database(Settings()).writer.begin() as opened:
        run(opened)
