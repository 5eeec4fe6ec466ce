"""Dismissed findings of the audit."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    op.create_table(
        "dismissals",
        sa.Column("collection_id", sa.Integer, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("source", name, nullable=False),
        sa.Column("target", name, nullable=False),
        sa.PrimaryKeyConstraint("collection_id", "kind", "source", "target", name="pk_dismissals"),
        sqlite_with_rowid=False,
    )
