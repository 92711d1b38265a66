"""Waits for a plan's jobs, holding no thread and no connection meanwhile."""

import asyncio
import time
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import anyio
from starlette.concurrency import run_in_threadpool

from toship.services.engine import jobs
from toship.services.engine.work import Answer, Lacking, Plan, look, queue
from toship.storage.database import Database
from toship.web.turns import QUEUEING_JOBS

Value = TypeVar("Value")

_LOOKS_WITHOUT_LOCK = 3
# A plan is run anew now and then, since the only worker that has its model may have gone.
_REPLAN_SECONDS = 5
_REPLAN_SECONDS_WITHOUT_MODEL = 60
# Asking whether jobs are done gets rarer as the wait gets longer, and so adds little to it.
_PAUSE_SHARE, _SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 0.01, 2.0


@dataclass
class _Round:
    """One wait for jobs and the planning after it, which all who ask the same question share."""

    task: asyncio.Task[Answer[Any]]
    waiters: int = 0


# Those that have not begun to plan. Whoever joins one therefore gets an answer that is newer than their request.
_open_rounds: dict[Hashable, _Round] = {}


async def settle(
    database: Database, project: str, plan: Plan[Value], seconds: float, question: Hashable = None
) -> Answer[Value]:
    """Plans until the answer is complete or the time is up. Callers with an equal `question` wait together."""
    since, key = time.monotonic(), (database.engine, database.actor, project, question or object())
    latest = await _answer(database, project, plan)
    planning = time.monotonic() - since

    async def wait_and_plan(pending: Answer[Value]) -> Answer[Value]:
        await _wait_for(database, pending, since, planning)
        del _open_rounds[key]
        return await _answer(database, project, plan)

    while latest.jobs and (left := since + seconds - time.monotonic()) > 0:
        if key not in _open_rounds:
            _open_rounds[key] = _Round(asyncio.create_task(wait_and_plan(latest)))
        latest = await _join(key, left) or await _answer(database, project, plan)
    return latest


async def _join(key: Hashable, seconds: float) -> Answer[Any] | None:
    """The round's answer, or None if the time is up before it begins to plan."""
    shared = _open_rounds[key]
    shared.waiters += 1
    try:
        await asyncio.wait([shared.task], timeout=seconds)
        is_still_waiting = _open_rounds.get(key) is shared and not shared.task.done()
        return None if is_still_waiting else await asyncio.shield(shared.task)
    finally:
        shared.waiters -= 1
        if not shared.waiters and _open_rounds.get(key) is shared:
            _open_rounds.pop(key).task.cancel()


async def _wait_for(database: Database, pending: Answer[Any], since: float, planning: float) -> None:
    needs_model = any(job.queue != "cpu" for job in pending.jobs)
    until = time.monotonic() + max(_REPLAN_SECONDS if needs_model else _REPLAN_SECONDS_WITHOUT_MODEL, 10 * planning)
    ids = [job.id for job in pending.jobs]
    while time.monotonic() < until and await run_in_threadpool(jobs.any_unfinished, database, ids):
        await anyio.sleep(min(_LONGEST_PAUSE, max(_SHORTEST_PAUSE, _PAUSE_SHARE * (time.monotonic() - since))))


async def _answer(database: Database, project: str, plan: Plan[Value]) -> Answer[Value]:
    """Runs a plan, and queues jobs for what it lacks. It plans under the lock only if uploads keep overtaking it."""
    looks = 0
    while isinstance(seen := await run_in_threadpool(look, database, project, plan), Lacking):
        looks += 1
        replan = plan if looks >= _LOOKS_WITHOUT_LOCK else None
        async with QUEUEING_JOBS.take(project):
            if queued := await run_in_threadpool(queue, database, project, seen, replan):
                return queued
    return seen
