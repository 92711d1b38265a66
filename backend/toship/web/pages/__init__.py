"""The dashboard. Each page answers one question, and opens with the answer."""

from fastapi import APIRouter

from toship.web.pages import (
    accounts,
    accuracy,
    campaign,
    comparison,
    correlations,
    damages,
    differences,
    leaderboard,
    overlap,
    overview,
    projects,
    reviews,
    segment_accuracy,
    segments,
    suites,
    thresholds,
    verdict,
)

router = APIRouter(include_in_schema=False)
for module in (
    projects,
    overview,
    leaderboard,
    comparison,
    campaign,
    accuracy,
    thresholds,
    differences,
    segment_accuracy,
    correlations,
    damages,
    suites,
    overlap,
    verdict,
    segments,
    reviews,
    accounts,
):
    router.include_router(module.router)
