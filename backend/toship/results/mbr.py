"""What a system would drift towards if it were tuned on a metric."""

from typing import Literal

from pydantic import BaseModel, Field

from toship.notices import Notice
from toship.results.rankings import MetricInfo
from toship.stats.resampling import Interval

Item = Literal["number", "name"]
CHANGE_LABELS = {"number": "A number", "name": "A name", "word": "An ordinary word"}


class Keeping(BaseModel):
    """How often all of a source's numbers, or all of its names, are kept."""

    segments: int = Field(description="Whose source has any")
    by_picks: float
    by_all_outputs: float
    p_value: float | None


class Loss(BaseModel):
    """What one change costs a pick, in standard deviations of utility."""

    segments: int = Field(description="Whose pick could be changed in this way")
    mean: float
    ci: Interval | None
    word_mean: float | None = Field(
        description="For an ordinary word in the same picks, since those with numbers are longer"
    )
    p_value: float | None = Field(description="Against that")
    is_blind: bool = Field(description="Whether it costs significantly less than an ordinary word")


class BadPick(BaseModel):
    line: int
    item: Item
    lost: list[str]
    source: str
    system: str
    pick: str
    other_system: str = Field(description="Of the outputs that keep them, the one with the highest utility")
    other: str


class MetricPicks(BaseModel):
    picks: list[str | None] = Field(description="A system for each line, and null for a line that was not sampled")
    segments: int
    shares: dict[str, float] = Field(description="Of the picks, for each system that took part")
    kept: dict[Item, Keeping]
    losses: dict[str, Loss] = Field(description="For `number`, `name` and `word`, where any pick has one")
    bad_picks: list[BadPick] = Field(description="The first few that lose what another output keeps")
    total_bad_picks: int


class Mbr(BaseModel):
    test_set: str
    metrics: dict[str, MetricPicks]
    states: list[MetricInfo]
    seed: int
    warnings: list[Notice]
