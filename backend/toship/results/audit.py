"""The audit trail."""

from datetime import datetime

from pydantic import BaseModel

from toship.results.catalogue import Page


class EventInfo(BaseModel):
    actor: str
    action: str
    created_at: datetime


class EventList(Page):
    events: list[EventInfo]
