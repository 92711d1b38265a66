"""Copying the whole database to a file, and back."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toship.cli.server_commands import Data
from toship.errors import Refusal

if TYPE_CHECKING:
    from toship.settings import Settings


def _settings(data: Path | None) -> "Settings":
    from toship.cli import serving

    settings = serving.settings(data)
    if data and settings.database_url:
        raise Refusal("Both --data and TOSHIP_DATABASE_URL name a database. Leave one out.")
    return settings


def backup(file: Annotated[Path, typer.Argument(dir_okay=False, help="A new file.")], data: Data = None) -> None:
    """Write everything to one file. The service may keep running."""
    from toship.cli import serving
    from toship.storage import backups
    from toship.wording import counted

    with serving.opening_database("The backup was not written"):
        projects = backups.back_up(_settings(data), file)
    print(f"{file} holds {counted(projects, 'project')}.")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A backup.")], data: Data = None
) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup of either."""
    from toship.cli import serving
    from toship.storage import backups
    from toship.wording import counted

    with serving.opening_database("Nothing was restored"):
        projects = backups.restore(_settings(data), file)
    print(f"Restored {counted(projects, 'project')}.")
