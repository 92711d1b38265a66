"""Background work and the state of the service."""

from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, Field

from toship.results.catalogue import Page

Partial = TypeVar("Partial")
BrokerState = Literal["none", "ok", "unreachable"]


class JobInfo(BaseModel):
    id: int
    label: str
    queue: str
    state: Literal["queued", "running", "done", "failed"]
    progress: float = Field(description="From 0 to 1")
    attempt: int
    error: str | None


class JobList(Page):
    jobs: list[JobInfo]
    unfinished: int = Field(description="Trainings are listed, but count neither here nor in the fields below")
    failed: int
    own_unfinished: int = Field(description="Those that the caller has asked for")
    own_failed: int
    progress: float = Field(description="Of all the work since the oldest unfinished job was queued, from 0 to 1")
    busy_queues: list[str] = Field(description="Queues that have unfinished jobs")
    stalled_queues: list[str] = Field(description="Those of them that have no worker")


class Pending(BaseModel, Generic[Partial]):
    jobs: list[JobInfo]
    partial: Partial | None = Field(description="What is ready so far")


class Health(BaseModel):
    version: str
    ready: bool = Field(description="The broker, if there is one, answers, and a `cpu` worker is alive")
    database: Literal["ok"]
    broker: BrokerState
    workers: dict[str, int] = Field(description="Live workers for each queue")


class MetricStatus(BaseModel):
    name: str
    label: str
    higher_is_better: bool
    needs_reference: bool
    state: Literal["ready", "untried", "unavailable"] = Field(description="Untried: a worker will load it on request")
    reason: str | None
    model: str | None = Field(description="A learned metric's signature, less the number of references")


class ModelWorker(BaseModel):
    name: str
    device: str | None = Field(description="That its models run on. Null until it has loaded torch")


class MetricList(BaseModel):
    metrics: list[MetricStatus]
    workers: list[ModelWorker] = Field(default=[], description="The live ones of the `gpu` queue")
