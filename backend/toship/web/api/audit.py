"""The audit trails of a project and of the whole service."""

from fastapi import APIRouter, Response

from toship.exports.audit import audit_tables
from toship.results.audit import EventList
from toship.services.team import audit
from toship.web.api.parameters import PROJECT
from toship.web.api.responses import Tabular, gives, in_format
from toship.web.context import AdminDb, Db

router = APIRouter(tags=["reviews"])


@router.get(PROJECT + "/audit", **gives(EventList, tables=True))
def list_events(database: Db, project: str, query: Tabular) -> Response:
    return in_format(audit.list_events(database, project, query), query.format, audit_tables)


@router.get("/audit", **gives(EventList, tables=True))
def list_service_events(database: AdminDb, query: Tabular) -> Response:
    """Lists the events outside projects: sign-ins, accounts, tokens and deleted projects."""
    return in_format(audit.list_events(database, None, query), query.format, audit_tables)
