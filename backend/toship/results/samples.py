"""Blind samples for human rating."""

from datetime import datetime

from pydantic import BaseModel

from toship.results.catalogue import Page


class SampleInfo(BaseModel):
    id: int
    baseline: str
    candidate: str
    documents: int
    segments: int
    created_at: datetime


class SampleList(Page):
    samples: list[SampleInfo]
