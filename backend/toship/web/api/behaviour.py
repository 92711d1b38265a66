"""Suites, damaged translations and samples of traffic."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse
from pydantic import Field

from toship.errors import InvalidInput
from toship.exports.damages import damages_tables
from toship.exports.overlap import overlap_tables
from toship.exports.suites import failures_tables, suite_comparison_tables, suite_results_tables
from toship.formats.suites import read_suite
from toship.formats.text import read_text
from toship.languages import language
from toship.results.damages import Damages
from toship.results.overlap import Overlap
from toship.results.suites import Failures, SuiteComparison, SuiteInfo, SuiteList, SuiteReceipt, SuiteResults
from toship.results.traffic import TrafficList, TrafficReceipt
from toship.services.analyses.behaviour.damages import plan_damages
from toship.services.analyses.behaviour.overlap import plan_overlap
from toship.services.analyses.behaviour.suites import plan_failures, plan_suite_comparison, plan_suite_results
from toship.services.analyses.sources import queries
from toship.services.uploads import suites, traffic
from toship.web.api.bodies import JsonBody, RawBody
from toship.web.api.parameters import PROJECT, TEST_SET, Listed, Nothing
from toship.web.api.responses import Formatted, Waiting, gives, respond
from toship.web.api.uploads import ONE_FILE, BodyOrForm, TextOptions
from toship.web.context import Db

router = APIRouter(tags=["behavioural tests"])

SUITE = PROJECT + "/suites/{suite}"
TRAFFIC = PROJECT + "/traffic/{sample}"


class StarterBody(JsonBody):
    target_lang: str
    name: str | None = Field(default=None, description="By default starter.en-LANG")


class TrafficOptions(TextOptions):
    lang: str | None = Field(default=None, description="Required, here or in the form")


class ResultsParameters(Waiting, Formatted): ...


class SuiteComparisonParameters(queries.SuiteComparisonQuery, Waiting, Formatted): ...


class FailuresParameters(queries.FailuresQuery, Waiting, Formatted): ...


class DamagesParameters(queries.DamagesQuery, Waiting, Formatted): ...


class OverlapParameters(queries.OverlapQuery, Waiting, Formatted): ...


@router.put(SUITE, openapi_extra=ONE_FILE)
def put_suite(
    database: Db, project: str, suite: str, upload: BodyOrForm, query: Annotated[TextOptions, Query()]
) -> SuiteReceipt:
    """From YAML. Its sentences become the test set of the same name."""
    options = upload.options(query)
    file = read_suite(upload.only_file(), options.encoding)
    return suites.put_suite(database, project, suite, file, replace=options.replace, dry_run=options.dry_run)


@router.post(PROJECT + "/suites", openapi_extra=StarterBody.documented())
def add_starter_suite(database: Db, project: str, body: RawBody, _: Nothing) -> SuiteReceipt:
    """The built-in suite for English sources."""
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
    """With its test set and the outputs on it."""
    suites.delete_suite(database, project, suite)


@router.get(SUITE + "/results", **gives(SuiteResults))
async def suite_results(
    database: Db, project: str, suite: str, query: Annotated[ResultsParameters, Query()]
) -> Response:
    return await respond(database, project, query, lambda work: plan_suite_results(work, suite), suite_results_tables)


@router.get(SUITE + "/comparison", **gives(SuiteComparison))
async def suite_comparison(
    database: Db, project: str, suite: str, query: Annotated[SuiteComparisonParameters, Query()]
) -> Response:
    return await respond(
        database, project, query, lambda work: plan_suite_comparison(work, suite, query), suite_comparison_tables
    )


@router.get(SUITE + "/failures", **gives(Failures))
async def failures(database: Db, project: str, suite: str, query: Annotated[FailuresParameters, Query()]) -> Response:
    return await respond(database, project, query, lambda work: plan_failures(work, suite, query), failures_tables)


@router.get(TEST_SET + "/damages", **gives(Damages))
async def damages(database: Db, project: str, test_set: str, query: Annotated[DamagesParameters, Query()]) -> Response:
    """How often each metric scores a damaged translation lower than the good one."""
    return await respond(database, project, query, lambda work: plan_damages(work, test_set, query), damages_tables)


@router.put(TRAFFIC, openapi_extra=ONE_FILE)
def put_traffic(
    database: Db, project: str, sample: str, upload: BodyOrForm, query: Annotated[TrafficOptions, Query()]
) -> TrafficReceipt:
    """Production text, a segment on each line. Replacing a sample deletes the earlier one."""
    options = upload.options(query)
    if not options.lang:
        raise InvalidInput("`lang` is required.")
    text = read_text(upload.only_file(), options.encoding)
    return traffic.put_traffic(
        database, project, sample, options.lang, text, replace=options.replace, dry_run=options.dry_run
    )


@router.get(PROJECT + "/traffic")
def list_traffic(database: Db, project: str, query: Listed) -> TrafficList:
    return traffic.list_traffic(database, project, query)


@router.delete(TRAFFIC, status_code=204)
def delete_traffic(database: Db, project: str, sample: str, _: Nothing) -> None:
    traffic.delete_traffic(database, project, sample)


@router.get(PROJECT + "/overlap", **gives(Overlap))
async def overlap(database: Db, project: str, query: Annotated[OverlapParameters, Query()]) -> Response:
    """The vocabulary that test sets, their domains and samples of traffic share."""
    return await respond(database, project, query, lambda work: plan_overlap(work, query), overlap_tables)
