"""The export of a project."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from toship.services.analyses.bundle import plan_bundle
from toship.services.analyses.sources.queries import Names
from toship.web.api.parameters import PROJECT
from toship.web.api.responses import Waiting, download, file_or_pending, pending
from toship.web.context import Db
from toship.web.waiting import settle

router = APIRouter(tags=["projects"])


class BundleParameters(Waiting):
    test_sets: Names = Field(default=[])


@router.get(PROJECT + "/export", response_class=Response, responses=file_or_pending("application/zip"))
async def export(database: Db, project: str, query: Annotated[BundleParameters, Query()]) -> Response:
    """Gives the project's text, judgements and scores as a zip, which an import reads back."""
    settled = await settle(database, project, lambda work: plan_bundle(work, query.test_sets), query.wait)
    return (
        pending(settled.jobs) if settled.value is None else download(settled.value, f"{project}.zip", "application/zip")
    )
