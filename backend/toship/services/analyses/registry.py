"""Every analysis."""

import toship.services.analyses.behaviour.damages
import toship.services.analyses.behaviour.overlap
import toship.services.analyses.meta.correlations
import toship.services.analyses.meta.scenarios
import toship.services.analyses.meta.segment_accuracy
import toship.services.analyses.rankings.campaign
import toship.services.analyses.verdict.segments
import toship.services.analyses.verdict.verdict  # noqa: F401
