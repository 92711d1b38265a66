"""Which damage to a good translation each metric notices."""

from pydantic import BaseModel, Field

from toship.notices import Notice
from toship.results.rankings import MetricInfo
from toship.stats.resampling import Interval


class Miss(BaseModel):
    line: int
    good: str
    damaged: str
    good_score: float
    damaged_score: float


class DamageResult(BaseModel):
    segments: int
    inapplicable: int = Field(description="Segments that the damage cannot be done to")
    concordant: int
    ties: int
    tau: float | None = Field(description="(concordant − discordant) / total, where a tie is discordant")
    ci: Interval | None
    misses: list[Miss] = Field(description="The worst few")


class MetricDamages(BaseModel):
    damages: dict[str, DamageResult]


class Damages(BaseModel):
    test_set: str
    good: str = Field(description="The translation that is damaged")
    references: list[str] = Field(description="Those that it is scored against")
    metrics: dict[str, dict[str, DamageResult]]
    states: list[MetricInfo]
    seed: int
    warnings: list[Notice]
