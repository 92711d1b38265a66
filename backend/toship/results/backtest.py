"""How a policy's metrics, and each metric alone, have done against a project's raters."""

from pydantic import BaseModel, Field

from toship.notices import Notice
from toship.results.policies import PolicySignal
from toship.results.rankings import MetricInfo


class Record(BaseModel):
    pairs: int = Field(default=0, description="Pairs of rated systems, each on one test set")
    decided: int = Field(default=0, description="Called better or worse")
    separated: int = Field(default=0, description="Told apart by raters, at an uncorrected p under alpha")
    contradicted: int = Field(default=0, description="Of those, decided the other way")
    missed: int = Field(default=0, description="Of those, not decided")


class Suggestion(BaseModel):
    """Signals that have done better than the policy's, by more than chance."""

    metric: str
    replaces: bool = Field(description="Whether the metric stands alone, or joins the policy's")
    signals: list[PolicySignal]
    record: Record = Field(description="On the policy's own pairs")


class Records(BaseModel):
    policy: Record = Record()
    metrics: dict[str, Record] = Field(
        default={}, description="Each alone, with the policy's or the known thresholds, or else by significance"
    )
    suggestion: Suggestion | None = None


class Backtest(Records):
    test_sets: list[str] = Field(description="Those that have human scores")
    states: list[MetricInfo] = Field(description="Of every metric that was tried, also those without a record")
    warnings: list[Notice]
