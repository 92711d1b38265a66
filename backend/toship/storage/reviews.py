"""Finds a project's reviews."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from toship.errors import NotFound
from toship.storage.tables import Project
from toship.storage.team_tables import Baseline, Review


def find_review(session: Session, project: Project, review_id: int) -> Review:
    if review := session.scalar(select(Review).filter_by(project_id=project.id, id=review_id)):
        return review
    raise NotFound(f"There is no review {review_id} in this project.")


def current_baseline(session: Session, project: Project) -> Baseline | None:
    return session.scalar(select(Baseline).filter_by(project_id=project.id).order_by(Baseline.id.desc()).limit(1))
