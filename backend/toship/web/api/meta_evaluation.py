"""Which metric can be trusted. These answer as the other analyses do."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from toship.exports.accuracy import accuracy_tables
from toship.exports.correlations import correlations_tables
from toship.exports.differences import differences_tables
from toship.exports.scenarios import scenarios_tables
from toship.exports.segment_accuracy import segment_accuracy_tables
from toship.exports.thresholds import thresholds_tables
from toship.results.accuracy import Accuracy
from toship.results.correlations import Correlations, ProjectCorrelations
from toship.results.differences import Differences
from toship.results.scenarios import Scenarios
from toship.results.segment_accuracy import SegmentAccuracy
from toship.results.thresholds import Thresholds
from toship.services.analyses.meta.accuracy import plan_accuracy
from toship.services.analyses.meta.correlations import plan_correlations, plan_project_correlations
from toship.services.analyses.meta.differences import plan_differences
from toship.services.analyses.meta.scenarios import plan_scenarios
from toship.services.analyses.meta.segment_accuracy import plan_segment_accuracy
from toship.services.analyses.meta.thresholds import plan_thresholds
from toship.services.analyses.sources import queries
from toship.web.api.parameters import PROJECT, TEST_SET
from toship.web.api.responses import Formatted, Waiting, gives, respond
from toship.web.context import Db

router = APIRouter(tags=["meta-evaluation"])


class CorrelationsParameters(queries.CorrelationsQuery, Waiting, Formatted): ...


class ProjectCorrelationsParameters(queries.ProjectCorrelationsQuery, Waiting, Formatted): ...


class AccuracyParameters(queries.AccuracyQuery, Waiting, Formatted): ...


class ScenariosParameters(queries.ScenariosQuery, Waiting, Formatted): ...


class DifferencesParameters(queries.DifferencesQuery, Waiting, Formatted): ...


class PoolParameters(queries.PoolQuery, Waiting, Formatted): ...


@router.get(TEST_SET + "/correlations", **gives(Correlations))
async def correlations(
    database: Db, project: str, test_set: str, query: Annotated[CorrelationsParameters, Query()]
) -> Response:
    return await respond(
        database, project, query, lambda work: plan_correlations(work, test_set, query), correlations_tables
    )


@router.get(PROJECT + "/correlations", **gives(ProjectCorrelations))
async def project_correlations(
    database: Db, project: str, query: Annotated[ProjectCorrelationsParameters, Query()]
) -> Response:
    """For each test set that has human scores."""
    return await respond(
        database, project, query, lambda work: plan_project_correlations(work, query), correlations_tables
    )


@router.get(PROJECT + "/accuracy", **gives(Accuracy))
async def accuracy(database: Db, project: str, query: Annotated[AccuracyParameters, Query()]) -> Response:
    return await respond(database, project, query, lambda work: plan_accuracy(work, query), accuracy_tables)


@router.get(PROJECT + "/scenarios", **gives(Scenarios))
async def scenarios(database: Db, project: str, query: Annotated[ScenariosParameters, Query()]) -> Response:
    """The accuracy table for each scenario and domain."""
    return await respond(database, project, query, lambda work: plan_scenarios(work, query), scenarios_tables)


@router.get(PROJECT + "/thresholds", **gives(Thresholds))
async def thresholds(database: Db, project: str, query: Annotated[AccuracyParameters, Query()]) -> Response:
    """The differences that humans confirm 70, 80 and 90% of the time."""
    return await respond(database, project, query, lambda work: plan_thresholds(work, query), thresholds_tables)


@router.get(PROJECT + "/differences", **gives(Differences))
async def differences(database: Db, project: str, query: Annotated[DifferencesParameters, Query()]) -> Response:
    """What a test buys, difference bins, shared errors, and significance by size."""
    return await respond(database, project, query, lambda work: plan_differences(work, query), differences_tables)


@router.get(PROJECT + "/segment-accuracy", **gives(SegmentAccuracy))
async def segment_accuracy(database: Db, project: str, query: Annotated[PoolParameters, Query()]) -> Response:
    """Soft pairwise accuracy, and segment accuracy with tie calibration."""
    return await respond(
        database, project, query, lambda work: plan_segment_accuracy(work, query), segment_accuracy_tables
    )
