"""Metrics that a project trains on its own ratings."""

import time
from typing import Annotated

import anyio
from fastapi import Query, Response
from starlette.concurrency import run_in_threadpool

from toship.exports.trained_metrics import trained_metric_tables
from toship.metrics.trained import WEIGHTS_SUFFIX
from toship.results.trained_metrics import TrainedMetric, TrainedMetricList
from toship.services.team.trained_metrics import lifecycle
from toship.web.api.bodies import JsonBody, RawBody
from toship.web.api.parameters import PROJECT, Listed, Nothing
from toship.web.api.responses import Formatted, Waiting, download, file_of, gives, in_format
from toship.web.context import AdminDb, Db
from toship.web.turns import Router

router = Router(tags=["trained metrics"])

METRIC = PROJECT + "/trained-metrics/{name}"
_BYTES = "application/octet-stream"
_POLL_SECONDS = 0.5


class TrainingBody(JsonBody, lifecycle.TrainingRequest):
    pass


class ReportParameters(Waiting, Formatted):
    pass


@router.put(METRIC, openapi_extra=TrainingBody.documented())
def train_metric(database: AdminDb, project: str, name: str, body: RawBody, _: Nothing) -> TrainedMetric:
    """Starts training. Once it is `ready`, the name works wherever a metric's does."""
    return lifecycle.start_training(database, project, name, TrainingBody.parse(body))


@router.get(PROJECT + "/trained-metrics")
def list_trained_metrics(database: Db, project: str, query: Listed) -> TrainedMetricList:
    return lifecycle.list_trained_metrics(database, project, query)


@router.get(METRIC, **gives(TrainedMetric, tables=True))
async def get_trained_metric(
    database: Db, project: str, name: str, query: Annotated[ReportParameters, Query()]
) -> Response:
    """Its state, with the progress and the loss while it is `pending`, and the report once it is `ready`."""
    deadline = time.monotonic() + query.wait
    while True:
        metric = await run_in_threadpool(lifecycle.get_trained_metric, database, project, name)
        if metric.state != "pending" or time.monotonic() >= deadline:
            return in_format(metric, query.format, trained_metric_tables)
        await anyio.sleep(_POLL_SECONDS)


@router.get(METRIC + "/weights", response_class=Response, responses=file_of(_BYTES))
def get_weights(database: Db, project: str, name: str, _: Nothing) -> Response:
    """The adapters and the head, for `toship compare --metrics`."""
    return download(lifecycle.get_weights(database, project, name), name + WEIGHTS_SUFFIX, _BYTES)


@router.delete(METRIC, status_code=204)
def delete_trained_metric(database: AdminDb, project: str, name: str, _: Nothing) -> None:
    """Deletes it, or ends its training. It is refused while a review rests on the metric."""
    lifecycle.delete_trained_metric(database, project, name)
