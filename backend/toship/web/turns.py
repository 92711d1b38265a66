"""Writers and large uploads queue on the event loop, where waiting takes no thread and no connection."""

import inspect
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial, wraps
from typing import Any
from weakref import WeakValueDictionary

import anyio
from anyio.lowlevel import RunVar
from fastapi import APIRouter
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool

_LARGE_UPLOADS = 2  # read at once
_WRITERS_OF_A_PROJECT = 3  # one more than that, so that large uploads never take all of a project's turns
_WRITERS = 12  # of a server's 40 threads and 30 connections


class _Queues:
    def __init__(self) -> None:
        self.large_uploads = anyio.Semaphore(_LARGE_UPLOADS)
        self.writers = anyio.Semaphore(_WRITERS)
        self.by_project: WeakValueDictionary[str | None, anyio.Semaphore] = WeakValueDictionary()


_of_this_loop: RunVar[_Queues] = RunVar("queues")


def _queues() -> _Queues:
    if _of_this_loop.get(None) is None:
        _of_this_loop.set(_Queues())
    return _of_this_loop.get()


def turn_to_read_large_upload() -> anyio.Semaphore:
    return _queues().large_uploads


@asynccontextmanager
async def turn_to_write(project: str | None) -> AsyncIterator[None]:
    queues = _queues()
    async with queues.by_project.setdefault(project, anyio.Semaphore(_WRITERS_OF_A_PROJECT)), queues.writers:
        yield


class _TurnTakingRoute(APIRoute):
    """Runs a handler that writes only when it is its turn. One that is `async` takes its turns itself."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        @wraps(endpoint)
        async def in_turn(**arguments: Any) -> Any:
            async with turn_to_write(arguments.get("project")):
                return await run_in_threadpool(endpoint, **arguments)

        takes_turns = "GET" not in options["methods"] and not inspect.iscoroutinefunction(endpoint)
        super().__init__(path, in_turn if takes_turns else endpoint, **options)


Router = partial(APIRouter, route_class=_TurnTakingRoute)
