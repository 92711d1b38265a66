"""Every analysis."""

from toship.services.analyses import (  # noqa: F401
    accuracy,
    campaign,
    correlations,
    damages,
    explorer,
    human,
    leaderboard,
    line_ids,
    overlap,
    ranking,
    segment_accuracy,
    suites,
    thresholds,
)
