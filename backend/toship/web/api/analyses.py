"""A route for each declared analysis: 200 with a complete, current result, or 202 with the jobs that compute it."""

from inspect import Parameter, Signature
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import create_model
from starlette.concurrency import run_in_threadpool

from toship.metrics import JUDGE
from toship.services.analyses.declaration import Analysis
from toship.services.analyses.registry import ANALYSES
from toship.services.analyses.sources.evidence import allow_payment
from toship.services.engine.work import Work
from toship.storage.database import Database
from toship.web.api.parameters import PROJECT
from toship.web.api.responses import Formatted, Waiting, gives, in_format, pending
from toship.web.context import Db
from toship.web.urls import absolute, page_url
from toship.web.waiting import settle

router = APIRouter(tags=["analyses"])


def _add_route(analysis: Analysis[Any, Any]) -> None:
    async def answer(request: Request, database: Database, project: str, query: Any, **path: str) -> Response:
        subjects = [path[name] for name in analysis.subjects]
        named = [*getattr(query, "metrics", ()), getattr(query, "metric", None)]
        may_pay = request.state.role != "viewer" and JUDGE.name in named

        def plan(work: Work) -> Any:
            work.is_gate = analysis.is_gate
            if may_pay:
                allow_payment(work)
            return analysis.plan(work, *subjects, query)

        question = request.url.path, query.model_dump_json(exclude={"wait", "format"})
        settled = await settle(database, project, plan, query.wait, question)
        if settled.jobs or settled.value is None:
            return await run_in_threadpool(pending, settled.jobs, settled.value)
        page = None
        if analysis.page and analysis.links_to_page:
            asked = query.model_dump(include=set(analysis.query.model_fields))
            page = absolute(request, page_url(project, analysis.page.path.removeprefix("/"), **asked))
        return await run_in_threadpool(in_format, settled.value, query.format, analysis.tables, page)

    # FastAPI reads a route's parameters from its handler's signature.
    query = create_model(f"{analysis.name}_parameters", __base__=(analysis.query, Waiting, Formatted))
    types = {
        "request": Request,
        "database": Db,
        "project": str,
        **dict.fromkeys(analysis.subjects, str),
        "query": Annotated[query, Query()],
    }
    parameters = [Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind) for name, kind in types.items()]
    answer.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    router.get(
        PROJECT + analysis.path,
        name=analysis.name,
        description=analysis.description,
        **gives(analysis.result, tables=True, may_wait=True),
    )(answer)


for declared in ANALYSES:
    _add_route(declared)
