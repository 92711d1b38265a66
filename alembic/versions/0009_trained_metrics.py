"""Trained metrics and their checkpoints."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "trained_metrics",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("job_key", sa.Text(), nullable=False),
        sa.Column("data_hash", sa.Text(), nullable=False),
        sa.Column("language_pairs", sa.JSON(), nullable=False),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.Column("status", sa.JSON(), nullable=False),
        sa.Column("signature", sa.Text(), nullable=True),
        sa.Column("card", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("conclusion", sa.Text(), nullable=True),
        sa.Column("findings", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("weights", sa.LargeBinary(), nullable=True),
        sa.Column("seen", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_trained_metrics_projects", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_trained_metrics"),
        sa.UniqueConstraint("project_id", "name", name="uq_trained_metrics_project_id_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "training_checkpoints",
        sa.Column("metric_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["metric_id"], ["trained_metrics.id"], name="fk_training_checkpoints_trained_metrics", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("metric_id", "key", name="pk_training_checkpoints"),
    )
