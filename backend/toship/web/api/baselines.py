"""A project's baselines."""

from fastapi import APIRouter, Response

from toship.exports.baselines import baseline_tables
from toship.results.baselines import BaselineList
from toship.services.team import baselines
from toship.web.api.parameters import PROJECT
from toship.web.api.responses import Tabular, gives, in_format
from toship.web.context import Db

router = APIRouter(tags=["reviews"])


@router.get(PROJECT + "/baselines", **gives(BaselineList, tables=True))
def list_baselines(database: Db, project: str, query: Tabular) -> Response:
    """Lists the baselines, newest first. The first is the project's baseline now."""
    return in_format(baselines.list_baselines(database, project, query), query.format, baseline_tables)
