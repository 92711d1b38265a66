"""Samples of the text that a team translates in production."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from toship.errors import InvalidInput
from toship.formats.text import read_text
from toship.results.traffic import TrafficList, TrafficReceipt
from toship.services.uploads import traffic
from toship.web.api.parameters import PROJECT, Listed, Nothing
from toship.web.api.uploads import ONE_FILE, BodyOrForm, TextOptions
from toship.web.context import Db
from toship.web.turns import Router

router = Router(tags=["behavioural tests"])


TRAFFIC = PROJECT + "/traffic/{sample}"


class TrafficOptions(TextOptions):
    lang: str | None = Field(default=None, description="Required, here or in the form")


@router.put(TRAFFIC, openapi_extra=ONE_FILE)
def put_traffic(
    database: Db, project: str, sample: str, upload: BodyOrForm, query: Annotated[TrafficOptions, Query()]
) -> TrafficReceipt:
    """Stores production text, a segment on each line. Replacing a sample deletes the earlier one."""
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
