"""What each result rests on, and the code that made it."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("results", sa.Column("inputs", sa.JSON(), server_default="[]", nullable=False))
    op.add_column("results", sa.Column("code", sa.Text(), nullable=True))
    # Cached analyses are keyed by the earlier code, so none will be read again. They do not say what they rest on
    # either, and so would outlive its deletion. Statistics stay.
    op.execute("DELETE FROM results WHERE output_hash IS NULL")
