"""What handlers need from the running application."""

import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Annotated, TypeVar

import anyio
from fastapi import Depends, Request
from starlette.concurrency import run_in_threadpool

from toship.errors import Forbidden, NotFound
from toship.results.accounts import MemberRole
from toship.services.engine import jobs
from toship.services.engine.work import Answer, Plan, answer
from toship.services.team import access
from toship.storage.database import Database

Value = TypeVar("Value")

_REPLAN_SECONDS = 5


def _needing(role: MemberRole | None, *, creates: bool = False) -> Callable[[Request], Database]:
    """Makes a dependency that checks the caller's role. Handlers get the database in no other way."""

    def checked(request: Request) -> Database:
        database: Database = request.app.state.database.acting_as(request.state.actor)
        if (project := request.path_params.get("project")) is not None:
            with suppress(NotFound) if creates else nullcontext():
                needed = role or ("viewer" if request.method == "GET" else "editor")
                request.state.role = access.check(database, project, needed)
        elif role == "admin" and not database.actor.is_admin:
            raise Forbidden("This takes an admin of the whole service.")
        return database

    return checked


# Within a project, reading takes a viewer and writing an editor, unless a route says otherwise.
Db = Annotated[Database, Depends(_needing(None))]
ViewerDb = Annotated[Database, Depends(_needing("viewer"))]
AdminDb = Annotated[Database, Depends(_needing("admin"))]
CreatorDb = Annotated[Database, Depends(_needing("editor", creates=True))]


async def settle(database: Database, project: str, plan: Plan[Value], seconds: float) -> Answer[Value]:
    """Plans until the answer is complete or the time is up. While it waits it holds no thread and no connection."""
    deadline = time.monotonic() + seconds
    while True:
        started = time.monotonic()
        latest = await run_in_threadpool(answer, database, project, plan)
        if not latest.jobs or time.monotonic() >= deadline:
            return latest
        ids, pause = [job.id for job in latest.jobs], 0.01
        # Planned anew now and then, since the only worker for these jobs may have gone; seldom, if planning is slow.
        until = min(deadline, time.monotonic() + max(_REPLAN_SECONDS, 10 * (time.monotonic() - started)))
        while time.monotonic() < until and await run_in_threadpool(jobs.any_unfinished, database, ids):
            await anyio.sleep(pause)
            pause = min(0.25, pause * 1.3)
