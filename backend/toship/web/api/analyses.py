"""Analyses: 200 with a complete, current result, or 202 with the jobs that are computing it."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from toship.exports.campaign import campaign_tables
from toship.exports.comparison import comparison_tables
from toship.exports.human import human_tables
from toship.exports.leaderboard import leaderboard_tables
from toship.exports.overview import overview_tables
from toship.exports.segments import segments_tables
from toship.exports.verdict import verdict_tables
from toship.results.campaign import Campaign
from toship.results.comparison import Comparison
from toship.results.human import HumanRanking
from toship.results.leaderboard import Leaderboard
from toship.results.overview import Overview
from toship.results.segments import Segments
from toship.results.verdict import Verdict
from toship.services.analyses.bundle import plan_bundle
from toship.services.analyses.rankings.campaign import plan_campaign
from toship.services.analyses.rankings.comparison import plan_comparison
from toship.services.analyses.rankings.human import plan_human
from toship.services.analyses.rankings.leaderboard import plan_leaderboard
from toship.services.analyses.rankings.overview import plan_overview
from toship.services.analyses.sources import queries
from toship.services.analyses.verdict.segments import plan_segments
from toship.services.analyses.verdict.verdict import plan_verdict
from toship.web.api.parameters import PROJECT, TEST_SET
from toship.web.api.responses import Formatted, Waiting, download, file_or_pending, gives, pending, respond
from toship.web.context import Db, settle

router = APIRouter(tags=["analyses"])


class LeaderboardParameters(queries.LeaderboardQuery, Waiting, Formatted): ...


class ComparisonParameters(queries.ComparisonQuery, Waiting, Formatted): ...


class HumanParameters(queries.HumanQuery, Waiting, Formatted): ...


class CampaignParameters(queries.HumanScale, Waiting, Formatted): ...


class OverviewParameters(queries.OverviewQuery, Waiting, Formatted): ...


class VerdictParameters(queries.VerdictQuery, Waiting, Formatted): ...


class SegmentsParameters(queries.SegmentsQuery, Waiting, Formatted): ...


@router.get(TEST_SET + "/leaderboard", **gives(Leaderboard))
async def leaderboard(
    database: Db, project: str, test_set: str, query: Annotated[LeaderboardParameters, Query()]
) -> Response:
    return await respond(
        database, project, query, lambda work: plan_leaderboard(work, test_set, query), leaderboard_tables
    )


@router.get(TEST_SET + "/comparison", **gives(Comparison))
async def comparison(
    database: Db, project: str, test_set: str, query: Annotated[ComparisonParameters, Query()]
) -> Response:
    return await respond(
        database, project, query, lambda work: plan_comparison(work, test_set, query), comparison_tables
    )


@router.get(TEST_SET + "/human", **gives(HumanRanking))
async def human(database: Db, project: str, test_set: str, query: Annotated[HumanParameters, Query()]) -> Response:
    return await respond(database, project, query, lambda work: plan_human(work, test_set, query), human_tables)


@router.get(TEST_SET + "/campaign", **gives(Campaign))
async def campaign(
    database: Db, project: str, test_set: str, query: Annotated[CampaignParameters, Query()]
) -> Response:
    """Annotators, their agreement, quality control and marked errors."""
    return await respond(database, project, query, lambda work: plan_campaign(work, test_set, query), campaign_tables)


@router.get(PROJECT + "/overview", **gives(Overview))
async def overview(database: Db, project: str, query: Annotated[OverviewParameters, Query()]) -> Response:
    return await respond(database, project, query, lambda work: plan_overview(work, query), overview_tables)


@router.get(PROJECT + "/verdict", **gives(Verdict))
async def verdict(database: Db, project: str, query: Annotated[VerdictParameters, Query()]) -> Response:
    return await respond(database, project, query, lambda work: plan_verdict(work, query), verdict_tables)


@router.get(TEST_SET + "/segments", **gives(Segments))
async def segments(
    database: Db, project: str, test_set: str, query: Annotated[SegmentsParameters, Query()]
) -> Response:
    return await respond(database, project, query, lambda work: plan_segments(work, test_set, query), segments_tables)


class BundleParameters(Waiting):
    test_sets: queries.Names = Field(default=[])


@router.get(PROJECT + "/export", response_class=Response, responses=file_or_pending("application/zip"))
async def export(database: Db, project: str, query: Annotated[BundleParameters, Query()]) -> Response:
    """Text, judgements and scores as a zip that an import reads back."""
    found = await settle(database, project, lambda work: plan_bundle(work, query.test_sets), query.wait)
    return pending(found.jobs) if found.value is None else download(found.value, f"{project}.zip", "application/zip")
