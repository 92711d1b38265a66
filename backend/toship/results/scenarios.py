"""Pairwise accuracy in each scenario and domain."""

from pydantic import BaseModel, Field

from toship.results.accuracy import AccuracyColumn
from toship.results.pools import Pooled


class ScenarioAccuracy(BaseModel):
    label: str
    scenario: str | None
    domain: str | None
    columns: dict[str, AccuracyColumn]


class ScenarioTable(BaseModel):
    scenarios: list[ScenarioAccuracy] = Field(description="All pairs first, then each scenario that has any")


class Scenarios(Pooled, ScenarioTable):
    pass
