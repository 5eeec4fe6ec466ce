"""When a collection was last restored, for the change feed."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column(
        "collections", sa.Column("restored_at", sa.Double, nullable=False, server_default="0")
    )
