"""Who asked for a job, whether a gate waits for it, and the workings that one result leaves to the next."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("is_gate", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("jobs", sa.Column("asked_by", sa.Text(), nullable=True))
    op.add_column("jobs", sa.Column("topic", sa.Text(), nullable=True))
    op.add_column("jobs", sa.Column("started_at", sa.Double(), nullable=True))
    op.create_index("ix_jobs_project_id_started_at", "jobs", ["project_id", "started_at"])
    op.create_index("ix_score_sets_metric_higher_is_better", "score_sets", ["metric", "higher_is_better"])
    op.create_table(
        "topics",
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("test_set_id", sa.Integer(), nullable=False),
        sa.Column("result_key", sa.Text(), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("workings", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name="fk_topics_projects", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["test_set_id"], ["test_sets.id"], name="fk_topics_test_sets", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("project_id", "key", name="pk_topics"),
    )
    op.create_index("ix_topics_test_set_id", "topics", ["test_set_id"])
