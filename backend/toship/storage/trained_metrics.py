"""Trained metrics, and the checkpoints of those that are still in training."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import JSON, UniqueConstraint, bindparam, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from toship.storage.tables import Base, owned_by
from toship.storage.team_tables import Authored


class StoredMetric(Authored):
    __tablename__ = "trained_metrics"
    __table_args__ = (UniqueConstraint("project_id", "name"), {"sqlite_autoincrement": True})  # type: ignore[assignment]

    project_id: Mapped[int] = owned_by("projects.id")
    name: Mapped[str]
    job_key: Mapped[str]
    data_hash: Mapped[str]  # of the ratings, the text and the options
    language_pairs: Mapped[list[str]]
    data: Mapped[dict[str, Any]] = mapped_column(deferred=True)
    status: Mapped[dict[str, Any]] = mapped_column(default=dict, deferred=True)
    # The rest is set once, when training ends.
    signature: Mapped[str | None]
    card: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    conclusion: Mapped[str | None]
    findings: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)
    weights: Mapped[bytes | None] = mapped_column(deferred=True)
    # The keys of the translations that it was trained or chosen on.
    seen: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True), deferred=True)


class TrainingCheckpoint(Base):
    __tablename__ = "training_checkpoints"

    metric_id: Mapped[int] = owned_by("trained_metrics.id", primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    data: Mapped[bytes]


# Built once, since an import asks for each of its thousands of tables.
_OF_PROJECT = select(StoredMetric).where(StoredMetric.project_id == bindparam("project_id")).order_by(StoredMetric.id)


def stored_metrics(session: Session, project_id: int) -> Sequence[StoredMetric]:
    return session.scalars(_OF_PROJECT, {"project_id": project_id}).all()


def with_signature(session: Session, project_id: int, signature: str) -> StoredMetric | None:
    """Metrics with one signature have the same weights and data, so any of them will do."""
    return session.scalar(select(StoredMetric).filter_by(project_id=project_id, signature=signature).limit(1))
