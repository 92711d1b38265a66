"""Test sets and suites as a review saw them."""

from collections import defaultdict
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from toship.errors import NotFound, quoted
from toship.results.reviews import Frozen
from toship.services.analyses.sources.evidence import Evidence
from toship.storage.reviews import find_review
from toship.storage.tables import JudgementSet, Output, Project, ScoreSet, TestSetVersion


def evidence_of_review(session: Session, project: Project, review_id: int, current: Evidence) -> Evidence:
    """The test set as the review saw it, whatever has been replaced since."""
    inputs = Frozen.model_validate(find_review(session, project, review_id).frozen).verdict.inputs
    frozen = next((each for each in inputs if each.test_set == current.name), None)
    if frozen is None:
        raise NotFound(f"Review {review_id} does not rest on {quoted(current.name)}.")
    mine = {"test_set_id": current.version.test_set_id}
    outputs = {
        each.system.name: each
        for each in session.scalars(select(Output).filter_by(**mine).order_by(Output.id))
        if frozen.outputs.get(each.system.name) == each.hash
    }
    scores: dict[str, dict[str, ScoreSet]] = defaultdict(dict)
    for each in session.scalars(select(ScoreSet).filter_by(**mine).order_by(ScoreSet.id)):
        is_turned = each.higher_is_better == (each.metric in frozen.lower_is_better)
        if frozen.scores.get(each.metric, {}).get(each.system.name) == each.hash and not is_turned:
            scores[each.metric][each.system.name] = each
    version = session.scalars(select(TestSetVersion).filter_by(**mine, version=frozen.version)).one()
    by_metric = {metric: list(own.values()) for metric, own in scores.items()}
    judgements = {
        (each.protocol, each.system_id): each
        for each in session.scalars(select(JudgementSet).filter_by(**mine).order_by(JudgementSet.id))
        if frozen.judgements.get(each.protocol, {}).get(each.system.name) == each.hash
    }
    return replace(
        current, version=version, outputs=list(outputs.values()), judgements=list(judgements.values()), scores=by_metric
    )
