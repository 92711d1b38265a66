"""Human judgements and imported metric scores."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from toship.errors import InvalidInput
from toship.formats.records import Protocol, SegmentIds, Table
from toship.formats.score_tables import read_judgements, read_scores
from toship.results.catalogue import ImportedMetricList, JudgementList, ScoreList, TableReceipt
from toship.services.uploads import imported_scores, judgements
from toship.services.uploads.imports import read_campaign
from toship.services.uploads.system_names import parse_renames, renamed
from toship.web.api.parameters import TEST_SET, AtVersion, Listed, Listing, Strict
from toship.web.api.uploads import ONE_FILE, BodyOrForm, Renaming, TextOptions
from toship.web.context import Db

router = APIRouter(tags=["judgements and imported scores"])

METRIC = TEST_SET + "/scores/{metric:path}"


class TableOptions(TextOptions, Renaming):
    segment_ids: SegmentIds | None = Field(default=None, description="By default worked out from the table")

    def applied(self, table: Table) -> Table:
        return renamed(table, parse_renames(self.rename, {row.system for row in table.rows}))


class JudgementOptions(TableOptions):
    protocol: Protocol | None = Field(default=None, description="By default what the file's form says, or else da")


class ScoreOptions(TableOptions):
    metric: str | None = Field(default=None, description="Required, here or in the form")
    higher_is_better: bool | None = Field(
        default=None, description="By default as elsewhere in the project, or else true"
    )


class OfSystem(Strict):
    system: str | None = Field(default=None, description="By default all")


class RowListing(Listing, AtVersion, OfSystem):
    pass


class JudgementListing(RowListing):
    protocol: Protocol | None = None


@router.post(TEST_SET + "/judgements", openapi_extra=ONE_FILE)
def add_judgements(
    database: Db, project: str, test_set: str, upload: BodyOrForm, query: Annotated[JudgementOptions, Query()]
) -> TableReceipt:
    options = upload.options(query)
    file, protocol = upload.only_file(), options.protocol or "da"
    if campaign := read_campaign(database, project, test_set, file, options.encoding):
        # Appraise's form is the same for DA as for DA+SQM.
        protocol, table = (
            (options.protocol if (campaign[0], options.protocol) == ("sqm", "da") else None) or campaign[0],
            campaign[1],
        )
        if options.protocol not in (None, protocol) or options.segment_ids not in (None, table.segment_ids):
            own = f"`protocol={protocol}` and `segment_ids={table.segment_ids}`"
            raise InvalidInput(f"The form of {file.name} makes it {own}. Leave both out.")
    else:
        table = read_judgements(file, protocol, options.segment_ids, options.encoding)
    return judgements.add_judgements(
        database, project, test_set, protocol, options.applied(table), replace=options.replace, dry_run=options.dry_run
    )


@router.get(TEST_SET + "/judgements")
def list_judgements(
    database: Db, project: str, test_set: str, query: Annotated[JudgementListing, Query()]
) -> JudgementList:
    return judgements.list_judgements(
        database, project, test_set, query, protocol=query.protocol, system=query.system, version=query.version
    )


@router.delete(TEST_SET + "/judgements/{protocol}", status_code=204)
def delete_judgements(
    database: Db, project: str, test_set: str, protocol: Protocol, query: Annotated[OfSystem, Query()]
) -> None:
    judgements.delete_judgements(database, project, test_set, protocol, query.system)


@router.post(TEST_SET + "/scores", openapi_extra=ONE_FILE)
def add_scores(
    database: Db, project: str, test_set: str, upload: BodyOrForm, query: Annotated[ScoreOptions, Query()]
) -> TableReceipt:
    options = upload.options(query)
    if options.metric is None:
        raise InvalidInput("`metric` is required: the name to show these scores under.")
    return imported_scores.add_scores(
        database,
        project,
        test_set,
        options.metric,
        options.applied(read_scores(upload.only_file(), options.segment_ids, options.encoding)),
        higher_is_better=options.higher_is_better,
        replace=options.replace,
        dry_run=options.dry_run,
    )


@router.get(TEST_SET + "/scores")
def list_imported_metrics(database: Db, project: str, test_set: str, query: Listed) -> ImportedMetricList:
    return imported_scores.list_metrics(database, project, test_set, query)


@router.get(METRIC)
def list_scores(
    database: Db, project: str, test_set: str, metric: str, query: Annotated[RowListing, Query()]
) -> ScoreList:
    return imported_scores.list_scores(
        database, project, test_set, metric, query, system=query.system, version=query.version
    )


@router.delete(METRIC, status_code=204)
def delete_scores(database: Db, project: str, test_set: str, metric: str, query: Annotated[OfSystem, Query()]) -> None:
    imported_scores.delete_scores(database, project, test_set, metric, query.system)
