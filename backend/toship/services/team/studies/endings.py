"""Takes a study's looks, and turns its ratings into judgements when it ends."""

from collections.abc import Iterator
from statistics import fmean

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from toship.formats.records import CampaignLabel, Row, Rows, Table
from toship.results.studies import StudyOutcome
from toship.services.team.studies.ratings import counting_tasks, scores_by_side, submitted
from toship.services.uploads.campaigns import free_name
from toship.services.uploads.judgements import store_judgements
from toship.stats.studies import ends_study, look_sizes, take_look
from toship.storage import audit, catalogue
from toship.storage.study_tables import Study
from toship.storage.tables import JudgementSet, Output, Project


def take_looks(session: Session, owner: Project, study: Study) -> None:
    """Takes each look whose documents are all rated. A look is never taken twice, since each spends part of alpha."""
    tasks = counting_tasks(study)
    rated = {task.position for task in tasks}
    for size in look_sizes(len(study.documents))[study.looks :]:
        if not rated.issuperset(range(size)):
            return
        study.looks += 1
        scores = scores_by_side(tasks, submitted(session, study))
        lines = [(position, line) for position in range(size) for line in study.documents[position]]
        baseline, candidate = (
            np.array([fmean(scores[side, line]) for _, line in lines]) for side in ("baseline", "candidate")
        )
        tested = take_look(baseline, candidate, np.array([position for position, _ in lines]), study.looks)
        if ends_study(tested, study.looks, study.alpha):
            figures = {"delta": tested.delta, "ci": tested.ci, "p_value": tested.p_value, "look": study.looks}
            outcome = StudyOutcome(score=candidate.mean(), **figures, documents=size, segments=len(lines))
            study.state, study.outcome = "finished", outcome.model_dump(mode="json")
            audit.record(session, owner, f"gave the last rating of study {study.id}, which has finished")
            publish(session, owner, study)
            return


def publish(session: Session, owner: Project, study: Study) -> None:
    """Stores the ratings of a study that has ended as its campaign. Calling it again adds those that came late."""
    owner.revision += 1
    if not counting_tasks(study):
        return
    if study.campaign is None:
        # An import can bring another project's study of the same number.
        taken = session.scalars(select(JudgementSet.campaign).filter_by(test_set_id=study.test_set_id))
        study.campaign = free_name(f"study {study.id}", set(taken))
    version = catalogue.test_set(session, owner, study.test_set.name)
    pinned = pinned_outputs(study)
    outcomes = {}
    if study.outcome:
        outcome = StudyOutcome.model_validate(study.outcome)
        outcomes = {study.candidate.name: outcome, study.baseline.name: outcome.of_the_other_system()}
    table = Table(
        study.campaign,
        Rows.of(list(_rows(session, study))),
        "line",
        given_to={name: pinned[name] for name in replaced_outputs(session, study)},
        made_on={} if version.source_hash == study.source_hash else {name: [study.source_hash] for name in pinned},
        campaign=CampaignLabel(study.campaign, "study"),
        study_outcomes=outcomes,
    )
    store_judgements(session, owner, version, "esa" if study.protocol == "esa" else "da", table, replace=False)


def _rows(session: Session, study: Study) -> Iterator[Row]:
    systems = {"baseline": study.baseline.name, "candidate": study.candidate.name}
    raters = {rater.id: rater.name for rater in study.raters if not rater.left_out}
    ratings = submitted(session, study)
    for task in (task for task in study.tasks if task.id in ratings and task.rater_id in raters):
        for rating in ratings[task.id]:
            row = Row(0, "", str(rating.line), rating.score, raters[task.rater_id])
            yield from (row._replace(system=systems[side], spans=rating.spans) for side in rating.sides)
            if task.copied and rating.shown == "damaged":
                yield row._replace(system=systems[task.copied], control="damaged")


def pinned_outputs(study: Study) -> dict[str, str]:
    return {study.baseline.name: study.baseline_hash, study.candidate.name: study.candidate_hash}


def replaced_outputs(session: Session, study: Study) -> list[str]:
    """The study's systems that now have another output than it started with."""
    its_systems = Output.system_id.in_([study.baseline_id, study.candidate_id])
    outputs = catalogue.current(session, Output, Output.test_set_id == study.test_set_id, its_systems)
    return [each.system.name for each in outputs if each.hash != pinned_outputs(study)[each.system.name]]
