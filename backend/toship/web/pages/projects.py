"""The list of projects, and the progress of a project's background work."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import APIRouter, Request
from starlette.responses import HTMLResponse

from toship.results.catalogue import ProjectInfo
from toship.services.paging import Paging
from toship.services.uploads import projects
from toship.storage.audit import Actor
from toship.web.context import Db
from toship.web.pages.frame import render_work
from toship.web.templates import Context, render

router = APIRouter()


@dataclass(frozen=True, kw_only=True)
class ProjectsContext(Context):
    template = "projects.html"

    actor: Actor
    projects: Sequence[ProjectInfo]


@router.get("/")
def home(database: Db) -> HTMLResponse:
    every = projects.list_projects(database, Paging(limit=10_000)).projects
    return render(ProjectsContext(actor=database.actor, projects=every))


@router.get("/projects/{project}/work")
def work(request: Request, database: Db, project: str) -> HTMLResponse:
    return render_work(database, project, request.state.role)
