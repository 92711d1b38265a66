"""Blind samples for human rating."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from toship.exports.sheets import as_csv
from toship.formats.records import Protocol
from toship.formats.score_tables import read_ratings
from toship.results.catalogue import TableReceipt
from toship.results.samples import SampleInfo, SampleList
from toship.services.analyses.sources.matchup import MatchupQuery
from toship.services.team import samples
from toship.web.api.bodies import JsonBody, RawBody
from toship.web.api.parameters import TEST_SET, Id, Listed, Nothing
from toship.web.api.responses import download, file_of
from toship.web.api.uploads import ONE_FILE, BodyOrForm, TextOptions
from toship.web.context import Db
from toship.web.turns import Router

router = Router(tags=["samples for rating"])


class SampleBody(MatchupQuery, JsonBody):
    segments: int = Field(default=200, ge=1, description="Whole documents are drawn until they hold this many")


class RatingOptions(TextOptions):
    protocol: Protocol = "da"


@router.post(TEST_SET + "/samples", openapi_extra=SampleBody.documented())
def create_sample(database: Db, project: str, test_set: str, body: RawBody, _: Nothing) -> SampleInfo:
    asked = SampleBody.parse(body)
    return samples.create_sample(database, project, test_set, asked.matchup(), asked.segments)


@router.get(TEST_SET + "/samples")
def list_samples(database: Db, project: str, test_set: str, query: Listed) -> SampleList:
    return samples.list_samples(database, project, test_set, query)


@router.get(TEST_SET + "/samples/{sample}", response_class=Response, responses=file_of("text/csv"))
def get_rating_sheet(database: Db, project: str, test_set: str, sample: Id, _: Nothing) -> Response:
    """Gives the sheet to send to raters. It names no system."""
    return download(
        as_csv([samples.rating_sheet(database, project, test_set, sample)]), f"sample-{sample}.csv", "text/csv"
    )


@router.delete(TEST_SET + "/samples/{sample}", status_code=204)
def delete_sample(database: Db, project: str, test_set: str, sample: Id, _: Nothing) -> None:
    samples.delete_sample(database, project, test_set, sample)


@router.post(TEST_SET + "/ratings", openapi_extra=ONE_FILE)
def add_ratings(
    database: Db, project: str, test_set: str, upload: BodyOrForm, query: Annotated[RatingOptions, Query()]
) -> TableReceipt:
    """Stores a filled-in rating sheet as judgements."""
    options = upload.options(query)
    table = read_ratings(upload.only_file(), options.protocol, options.encoding)
    return samples.add_ratings(
        database, project, test_set, options.protocol, table, overwrite=options.replace, dry_run=options.dry_run
    )
