"""The parameters of the analyses that judge metrics on a pool of system pairs."""

from typing import Literal, Self

from pydantic import Field

from toship.services.analyses.sources.queries import HumanScale, Names
from toship.stats.accuracy import Resample
from toship.stats.human import HumanTest

Scenario = Literal[
    "into-english", "from-english", "non-english", "non-latin", "cjk", "non-wmt", "incremental", "independent"
]


class JudgingQuery(HumanScale):
    """Which metrics are held against which human scores."""

    metrics: Names = Field(default=[])
    human_translations: bool = Field(default=False, description="Whether rated references count as systems too")


class PoolQuery(JudgingQuery):
    test_sets: Names = Field(default=[])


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
