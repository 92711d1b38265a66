"""Samples of the text that a team translates in production."""

from pydantic import BaseModel

from toship.results.catalogue import Page, Receipt


class TrafficInfo(BaseModel):
    name: str
    lang: str
    segments: int


class TrafficReceipt(TrafficInfo, Receipt):
    pass


class TrafficList(Page):
    traffic: list[TrafficInfo]
