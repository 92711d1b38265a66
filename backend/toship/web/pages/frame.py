"""What the pages of a project share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse

from toship.errors import NotFound, quoted
from toship.metrics import LEARNED_METRICS, METRICS
from toship.results.jobs import JobList
from toship.services.analyses.contents import Contents, TestSetContents, project_contents
from toship.services.analyses.rankings.overview import is_computed
from toship.services.engine import jobs
from toship.services.engine.work import Plan, answer
from toship.services.paging import Paging
from toship.storage.database import Database
from toship.web.context import Db, settle
from toship.web.templates import render
from toship.web.urls import api_url, page_url

Value = TypeVar("Value")
Model = TypeVar("Model", bound=BaseModel)

# Long enough for a quick analysis to appear at once, short enough for a slow one to show its progress.
_PATIENCE_SECONDS = 1.0
_JOBS_SHOWN = 4
_METRICS_SHOWN = 4


@dataclass
class Frame:
    request: Request
    database: Database
    contents: Contents
    awaited: list[int] = field(default_factory=list)  # jobs that the page lacks

    @property
    def project(self) -> str:
        return self.contents.project.name

    def given(self, name: str) -> str | None:
        return self.request.query_params.get(name) or None

    def query(self, model: type[Model], **settled: Any) -> Model:
        """The URL's parameters, where a form's empty field stands for the default."""
        parameters = self.request.query_params
        given = {name: ",".join(filter(None, parameters.getlist(name))) for name in model.model_fields}
        return model.model_validate({name: value for name, value in given.items() if value} | settled)

    def test_set(self) -> TestSetContents | None:
        """The one in the URL, or else the first that has something to compare."""
        test_sets = self.contents.test_sets
        if name := self.given("test_set"):
            if name not in test_sets:
                raise NotFound(f"Project {quoted(self.project)} has no test set {quoted(name)}.")
            return test_sets[name]
        return max(test_sets.values(), key=lambda each: (min(2, len(each.systems)), each.rated > 0), default=None)

    def shown_metrics(self, test_set: TestSetContents) -> list[str]:
        """The metric in the URL, then the usual ones: no more than a table can hold."""
        asked = self.given("metric")
        first = [asked] if asked in test_set.metrics else []
        return list(dict.fromkeys([*map(str, first), *test_set.default_metrics]))[:_METRICS_SHOWN]

    async def leading_metric(self) -> str | None:
        """The one in the URL, or else the first default one, unless that is a learned one that is not all there."""
        usual = self.contents.default_metrics
        if not any(each.outputs for each in self.contents.test_sets.values()):
            usual = [metric for metric in usual if metric not in METRICS] or usual
        if self.given("metric") or len(usual) < 2 or usual[0] not in LEARNED_METRICS:
            return self.given("metric") or next(iter(usual), None)
        found = await run_in_threadpool(answer, self.database, self.project, lambda work: is_computed(work, usual[0]))
        self.awaited += [job.id for job in found.jobs]
        return usual[0] if found.value else usual[1]

    def url(self, *parts: str, **query: Any) -> str:
        return page_url(self.project, *parts, **query)

    def twin(self, *parts: str, query: BaseModel) -> str:
        return api_url(self.project, *parts, **query.model_dump(exclude_defaults=True), wait=60)

    async def ask(self, plan: Plan[Value]) -> Value:
        found = await settle(self.database, self.project, plan, _PATIENCE_SECONDS)
        self.awaited += [job.id for job in found.jobs]
        return found.value

    async def show(self, page: str, context: Callable[[], dict[str, Any]] = dict) -> HTMLResponse:
        def build() -> HTMLResponse:
            shared = {
                "page": page,
                "project": self.contents.project,
                "contents": self.contents,
                "current_test_set": self.given("test_set"),
                "pending": bool(self.awaited),
                "work": recent_jobs(self.database, self.project),
                "actor": self.database.actor,
                "role": self.request.state.role,
                "tabular": True,
                "twin": None,
                "headline": None,
            }
            return render(f"{page}.html", shared | context())

        return await run_in_threadpool(build)


def recent_jobs(database: Database, project: str) -> JobList:
    return jobs.list_jobs(database, project, Paging(limit=_JOBS_SHOWN))


def _frame(request: Request, database: Db, project: str) -> Frame:
    return Frame(request, database, project_contents(database, project))


Page = Annotated[Frame, Depends(_frame)]


@dataclass(frozen=True)
class Headline:
    answer: str
    detail: str = ""
    tone: str = "neutral"  # or better, worse, mixed
