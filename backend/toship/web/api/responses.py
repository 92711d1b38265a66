"""Answers that may have to wait for workers, or be a file."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from fastapi import Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from toship.exports.sheets import WRITERS, Format, Sheet
from toship.results.jobs import JobInfo, Pending
from toship.services.engine.work import Plan
from toship.storage.database import Database
from toship.web.api.parameters import Strict
from toship.web.context import settle

Tabulator = Callable[[Any], Sequence[Sheet]]

_NOT_READY = "Not ready yet: ask again"


class Waiting(Strict):
    wait: float = Field(default=0, ge=0, le=300, description="Seconds to hold the request open until it is ready")


class Formatted(Strict):
    format: Format | None = Field(default=None, description="Tables to download, instead of JSON")


def gives(model: type[BaseModel]) -> dict[str, Any]:
    return {"response_model": model, "responses": {202: {"model": Pending[model], "description": _NOT_READY}}}  # type: ignore[valid-type]


def file_of(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}}


def file_or_pending(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {**file_of(media_type), 202: {"model": Pending[None], "description": _NOT_READY}}


def pending(jobs: list[JobInfo], partial: Any = None) -> Response:
    return Response(
        Pending[Any](jobs=jobs, partial=partial).model_dump_json(), 202, {"Retry-After": "1"}, "application/json"
    )


def download(content: bytes | str, name: str, media_type: str) -> Response:
    """Users' text is in the name, so it is cut to what is safe in a header and on any file system."""
    stem, _, suffix = name.rpartition(".")
    name = f"{re.sub(r'[^0-9A-Za-z_.-]+', '_', stem).strip('._-')[:80] or 'toship'}.{suffix}"
    return Response(content, headers={"Content-Disposition": f'attachment; filename="{name}"'}, media_type=media_type)


def in_format(result: BaseModel, chosen: Format | None, tabulate: Tabulator) -> Response:
    if chosen is None:
        return Response(result.model_dump_json(), media_type="application/json")
    sheets = tabulate(result)
    write, media_type, suffix = WRITERS[chosen]
    return download(write(sheets), f"{sheets[0].title}.{suffix}", media_type)


async def respond(database: Database, project: str, query: Any, plan: Plan[Any], tabulate: Tabulator) -> Response:
    """`query` is both `Waiting` and `Formatted`."""
    found = await settle(database, project, plan, query.wait)
    if found.jobs:
        return await run_in_threadpool(pending, found.jobs, found.value)
    return await run_in_threadpool(in_format, found.value, query.format, tabulate)
