"""Commands that work on the database itself, so that the first admin can be made."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toship.cli.server_commands import Data

if TYPE_CHECKING:
    from toship.storage.database import Database

users = typer.Typer(help="Accounts.", no_args_is_help=True)
tokens = typer.Typer(help="API tokens.", no_args_is_help=True)

FromStdin = Annotated[bool, typer.Option("--password-stdin", help="Read the password from standard input.")]


@contextmanager
def _opened(data: Path | None) -> Iterator["Database"]:
    from toship.cli import serving
    from toship.storage.database import Database
    from toship.storage.migrate import migrate

    with serving.opening_database():
        database = Database(serving.settings(data))
        migrate(database)
        yield database
        database.close()


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))


@users.command()
def add(
    name: str,
    admin: Annotated[bool, typer.Option("--admin", help="Manages users and every project.")] = False,
    password_stdin: FromStdin = False,
    data: Data = None,
) -> None:
    """Add a user."""
    from toship.services.team import accounts

    with _opened(data) as database:
        accounts.add_user(database, name, _password(password_stdin), is_admin=admin)


@users.command()
def password(name: str, password_stdin: FromStdin = False, data: Data = None) -> None:
    """Set a user's password, and end their sessions."""
    from toship.services.team import accounts

    with _opened(data) as database:
        accounts.set_password(database, name, _password(password_stdin))


@tokens.command()
def create(
    name: str, label: Annotated[str, typer.Option(help="What it is for.")] = "command line", data: Data = None
) -> None:
    """Print a new API token of a user."""
    from toship.services.team import accounts

    with _opened(data) as database:
        print(accounts.create_token(database, name, label).token)
