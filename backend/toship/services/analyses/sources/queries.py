"""The parameters that analyses take."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field

from toship.behaviour.suites import TestType
from toship.formats.records import Protocol
from toship.metrics.flags import Flag
from toship.results.rankings import Basis
from toship.services.paging import Paging
from toship.stats.accuracy import Resample
from toship.stats.correlation import CUTOFF
from toship.stats.human import HumanTest
from toship.stats.resampling import Unit
from toship.stats.significance import Correction, Test

Scenario = Literal[
    "into-english", "from-english", "non-english", "non-latin", "cjk", "non-wmt", "incremental", "independent"
]


def _split(value: Any) -> Any:
    """Comma-separated, or repeated as a form's checkboxes are."""
    parts = [value] if isinstance(value, str) else value
    return list(dict.fromkeys(name.strip() for part in parts for name in part.split(",") if name.strip()))


Names = Annotated[list[str], BeforeValidator(_split), Field(description="Comma-separated")]


class HumanScale(BaseModel):
    protocol: Protocol | None = Field(default=None, description="By default the one that covers most systems")
    basis: Basis | None = Field(default=None, description="By default z for DA where it can be had, otherwise raw")


class HumanQuery(HumanScale):
    test: HumanTest | None = Field(default=None, description="By default randomization where documents are known")
    domain: str | None = None


class LeaderboardQuery(BaseModel):
    metrics: Names = []
    references: Names = []
    domain: str | None = None
    test: Test = "randomization"
    unit: Unit | None = Field(default=None, description="By default documents, where there are at least 8")
    correction: Correction = "none"


class ComparisonQuery(LeaderboardQuery):
    baseline: str
    candidate: str


class CorrelationsQuery(HumanScale):
    metrics: Names = []
    cutoff: float = Field(default=CUTOFF, gt=0, le=1000)


class ProjectCorrelationsQuery(CorrelationsQuery, Paging):
    pass


class PoolQuery(HumanScale):
    """Which metrics are held against which human scores."""

    metrics: Names = []
    test_sets: Names = []


class SliceQuery(PoolQuery):
    scenario: Scenario | None = None
    domain: str | None = None


class DifferencesQuery(SliceQuery):
    test: HumanTest | None = None


class ScenariosQuery(PoolQuery):
    test: HumanTest | None = None
    resample: Resample | None = Field(default=None, description="By default test sets if there are 20, else systems")


class AccuracyQuery(ScenariosQuery, DifferencesQuery):
    @classmethod
    def like(cls, other: PoolQuery) -> Self:
        return cls(**{name: value for name, value in other if name in cls.model_fields})


class OverviewQuery(Paging):
    metric: str | None = None
    human: bool = Field(default=False, description="Human scores instead of a metric")


class VerdictQuery(BaseModel):
    baseline: str
    candidate: str
    test_sets: Names = []


class SegmentsQuery(Paging):
    baseline: str
    candidate: str
    metrics: Names = Field(default=[])
    order: Literal["losses", "gains", "disagreement", "line"] = "losses"
    domain: str | None = None
    document: str | None = None
    text: str | None = Field(default=None, description="In the source, a reference or either output, in any case")
    flag: Flag | None = Field(default=None, description="Of the candidate's output")
    min_length: int = Field(default=0, ge=0, description="Characters of the source")
    max_length: int | None = Field(default=None, ge=1)
    line: int | None = Field(default=None, ge=1)
    review: int | None = Field(default=None, ge=1, lt=2**31, description="The text as this review saw it")


class SuiteComparisonQuery(BaseModel):
    baseline: str
    candidate: str


class FailuresQuery(Paging):
    system: str
    passed_by: str | None = Field(default=None, description="Only the cases that this other system passes")
    test: str | None = None
    capability: str | None = None
    type: TestType | None = None


class DamagesQuery(BaseModel):
    metrics: Names = []
    system: str | None = Field(default=None, description="Damage this output, not a reference or the best output")


class OverlapQuery(BaseModel):
    lang: str | None = Field(default=None, description="By default that of the first traffic sample or test set")
