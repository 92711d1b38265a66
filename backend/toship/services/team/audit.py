"""The audit trail: who did what, and when."""

from sqlalchemy import select

from toship.results.audit import EventInfo, EventList
from toship.services.paging import Paging
from toship.storage import catalogue
from toship.storage.database import Database
from toship.storage.team_tables import Event


def list_events(database: Database, project: str | None, paging: Paging) -> EventList:
    """Lists a project's events, newest first. With no project, it lists those of the whole service."""
    with database.read() as session:
        project_id = None if project is None else catalogue.project(session, project).id
        query = select(Event).filter_by(project_id=project_id).order_by(Event.id.desc())
        rows, total = catalogue.page(session, query, paging.offset, paging.limit)
        events = [EventInfo(actor=row.author, action=row.action, created_at=row.created_at) for row in rows]
        return EventList(total=total, events=events)
