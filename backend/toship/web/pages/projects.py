"""The list of projects, the upload page, and the progress of background work."""

from fastapi import APIRouter, Request
from starlette.responses import HTMLResponse

from toship.services.paging import Paging
from toship.services.uploads import projects
from toship.web.context import Db
from toship.web.pages.frame import Page, recent_jobs
from toship.web.templates import render
from toship.web.urls import api_url

router = APIRouter()

_UPLOADS = {
    "test-set": "Test set",
    "outputs": "System outputs",
    "judgements": "Human scores",
    "scores": "Metric scores",
    "ratings": "Rated sample",
    "import": "Everything at once",
}


@router.get("/")
def home(database: Db) -> HTMLResponse:
    return render(
        "home.html",
        {"actor": database.actor, "projects": projects.list_projects(database, Paging(limit=10_000)).projects},
    )


@router.get("/projects/{project}/upload")
async def upload(page: Page) -> HTMLResponse:
    kind = page.given("kind")
    if kind not in _UPLOADS:
        kind = "outputs" if page.contents.test_sets else "test-set"
    return await page.show(
        "upload",
        lambda: {"kind": kind, "kinds": _UPLOADS, "tabular": False, "twin": api_url(page.project, "test-sets")},
    )


@router.get("/projects/{project}/work")
def work(request: Request, database: Db, project: str) -> HTMLResponse:
    """The fragment that pages poll."""
    return render(
        "work.html", {"work": recent_jobs(database, project), "project": {"name": project}, "role": request.state.role}
    )
