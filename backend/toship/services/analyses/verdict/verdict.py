"""Ship or not: a candidate against a baseline, across all the baseline's language pairs.

A verdict takes three steps, and each hands immutable values to the next. `gather` reads the policy and the uploads
into a *case*. `compute` has workers measure the case, and gives the *findings*. `decide` applies the policy to those.
"""

from toship.exports.verdict import verdict_tables
from toship.results.verdict import Verdict
from toship.services.analyses.declaration import Analysis, Place
from toship.services.analyses.verdict.compute import compute_findings
from toship.services.analyses.verdict.decide import decide
from toship.services.analyses.verdict.gather import VerdictQuery, gather_case
from toship.services.engine.work import Work


def plan_verdict(work: Work, query: VerdictQuery) -> Verdict | None:
    case = gather_case(work.session, work.project, query)
    findings = compute_findings(work, case)
    return decide(findings) if findings else None


VERDICT = Analysis(
    description="The decision on a candidate, and that on each language pair with its signals.",
    path="/verdict",
    query=VerdictQuery,
    plan=plan_verdict,
    result=Verdict,
    tables=verdict_tables,
    page=Place("/verdict", "Verdict"),
    links_to_page=True,
    is_gate=True,
)
