"""Behavioural suites. Their results are among the analyses."""

from typing import Annotated

from fastapi import Query
from fastapi.responses import PlainTextResponse
from pydantic import Field

from toship.formats.suites import read_suite
from toship.languages import language
from toship.results.suites import SuiteInfo, SuiteList, SuiteReceipt
from toship.services.uploads import suites
from toship.web.api.bodies import JsonBody, RawBody
from toship.web.api.parameters import PROJECT, Listed, Nothing
from toship.web.api.uploads import ONE_FILE, BodyOrForm, TextOptions
from toship.web.context import Db
from toship.web.turns import Router

router = Router(tags=["behavioural tests"])

SUITE = PROJECT + "/suites/{suite}"


class StarterBody(JsonBody):
    target_lang: str
    name: str | None = Field(default=None, description="By default starter.en-LANG")


@router.put(SUITE, openapi_extra=ONE_FILE)
def put_suite(
    database: Db, project: str, suite: str, upload: BodyOrForm, query: Annotated[TextOptions, Query()]
) -> SuiteReceipt:
    """Stores a suite from YAML. Its sentences become the test set of the same name."""
    options = upload.options(query)
    file = read_suite(upload.only_file(), options.encoding)
    return suites.put_suite(database, project, suite, file, replace=options.replace, dry_run=options.dry_run)


@router.post(PROJECT + "/suites", openapi_extra=StarterBody.documented())
def add_starter_suite(database: Db, project: str, body: RawBody, _: Nothing) -> SuiteReceipt:
    """Adds the built-in suite, which is for English sources."""
    asked = StarterBody.parse(body)
    name = asked.name or f"starter.en-{language(asked.target_lang).tag}"
    return suites.put_suite(database, project, name, suites.starter_suite(asked.target_lang))


@router.get(PROJECT + "/suites")
def list_suites(database: Db, project: str, query: Listed) -> SuiteList:
    return suites.list_suites(database, project, query)


@router.get(SUITE)
def get_suite(database: Db, project: str, suite: str, _: Nothing) -> SuiteInfo:
    return suites.get_suite(database, project, suite)


@router.get(SUITE + "/definition", response_class=PlainTextResponse)
def get_definition(database: Db, project: str, suite: str, _: Nothing) -> PlainTextResponse:
    return PlainTextResponse(suites.read_definition(database, project, suite))


@router.delete(SUITE, status_code=204)
def delete_suite(database: Db, project: str, suite: str, _: Nothing) -> None:
    """Deletes the suite with its test set and the outputs on it."""
    suites.delete_suite(database, project, suite)
