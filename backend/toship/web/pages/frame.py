"""What the pages of a project share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse

from toship.errors import NotFound
from toship.metrics import LEARNED_METRICS
from toship.results.accounts import MemberRole
from toship.results.jobs import JobList
from toship.services.analyses.contents import Contents, TestSetContents, project_contents
from toship.services.analyses.declaration import Analysis
from toship.services.analyses.rankings.overview import is_computed
from toship.services.engine import jobs
from toship.services.engine.work import Plan
from toship.services.paging import Paging
from toship.services.uploads.projects import get_project
from toship.storage.database import Database
from toship.web.context import Db
from toship.web.pages import navigation
from toship.web.pages.contexts import FrameContext, PageContext, WorkContext
from toship.web.templates import render
from toship.web.urls import api_url, page_url
from toship.web.waiting import settle
from toship.wording import quoted

Value = TypeVar("Value")
Model = TypeVar("Model", bound=BaseModel)

# Long enough for a quick analysis to appear at once, short enough for a slow one to show its progress.
_PATIENCE_SECONDS = 1.0
_JOBS_SHOWN = 4
_METRICS_SHOWN = 4


@dataclass
class Frame:
    """One request for a page of a project: its parameters, and its way to results."""

    request: Request
    database: Database
    contents: Contents
    awaited: list[int] = field(default_factory=list)  # jobs that the page lacks

    @property
    def project(self) -> str:
        return self.contents.project.name

    def given(self, name: str) -> str | None:
        return self.request.query_params.get(name) or None

    def choice(self, name: str, options: Sequence[str], default: str | None = None) -> str:
        """The URL's value if it is one of the options. Otherwise the default, or the first option."""
        given = self.given(name)
        return given if given and given in options else default or options[0]

    def query(self, model: type[Model], **settled: Any) -> Model:
        """The URL's parameters, where a form's empty field stands for the default."""
        parameters = self.request.query_params
        given = {name: ",".join(filter(None, parameters.getlist(name))) for name in model.model_fields}
        return model.model_validate({name: value for name, value in given.items() if value} | settled)

    def test_set(self) -> TestSetContents | None:
        """The test set in the URL, or else the first that has something to compare."""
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

    def chosen_metrics(self, test_set: TestSetContents) -> list[str]:
        """The list of metrics in the URL, or else those that are shown by default."""
        return self.request.query_params.getlist("metrics") if self.given("metrics") else self.shown_metrics(test_set)

    async def leading_metric(self) -> str | None:
        """The metric in the URL, or else the first default one. A learned metric leads only once it has scored all."""
        usual = self.contents.default_metrics
        if not any(each.outputs for each in self.contents.test_sets.values()):
            usual = [metric for metric in usual if metric in self.contents.imported] or usual
        if self.given("metric") or len(usual) < 2 or usual[0] not in LEARNED_METRICS:
            return self.given("metric") or next(iter(usual), None)
        computed = await settle(self.database, self.project, lambda work: is_computed(work, usual[0]), 0)
        self.awaited += [job.id for job in computed.jobs]
        return usual[0] if computed.value else usual[1]

    def url(self, *parts: str, **query: Any) -> str:
        return page_url(self.project, *parts, **query)

    def twin(self, analysis: Analysis[Any, Any], *subjects: str, query: BaseModel) -> str:
        """The URL of an analysis in the API. `subjects` are the test set or suite that its path names."""
        names = dict(zip(analysis.subjects, subjects, strict=True))
        parts = [part.format_map(names) for part in analysis.path.split("/")[1:]]
        return api_url(self.project, *parts, **query.model_dump(exclude_defaults=True), wait=60)

    async def ask(self, plan: Plan[Value]) -> Value:
        """Waits a moment for a plan's results, and then gives what is there."""
        settled = await settle(self.database, self.project, plan, _PATIENCE_SECONDS)
        self.awaited += [job.id for job in settled.jobs]
        return settled.value

    async def show(self, build_context: Callable[[], PageContext]) -> HTMLResponse:
        """Builds the context and renders it in a thread, as figures take too long for the event loop."""
        return await run_in_threadpool(lambda: render(build_context(), self._frame_context()))

    def _frame_context(self) -> FrameContext:
        here = navigation.place_at(self.request.scope["route"].path)
        role, test_set = self.request.state.role, self.given("test_set")
        return FrameContext(
            project=self.contents.project,
            role=role,
            work=recent_jobs(self.database, self.project),
            actor=self.database.actor,
            contents=self.contents,
            page=here.path.removeprefix("/"),
            sections=navigation.sections(here, self.project, test_set, role),
            tabs=navigation.tabs(here, self.project, test_set),
            current_test_set=test_set,
            pending=bool(self.awaited),
        )


def recent_jobs(database: Database, project: str) -> JobList:
    return jobs.list_jobs(database, project, Paging(limit=_JOBS_SHOWN))


def render_work(database: Database, project: str, role: MemberRole) -> HTMLResponse:
    """The progress of background work, which pages poll."""
    return render(WorkContext(project=get_project(database, project), role=role, work=recent_jobs(database, project)))


def _frame(request: Request, database: Db, project: str) -> Frame:
    return Frame(request, database, project_contents(database, project))


PageFrame = Annotated[Frame, Depends(_frame)]
