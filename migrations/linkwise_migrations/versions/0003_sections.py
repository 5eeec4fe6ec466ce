"""Sections and fragments, and an index of the documents that hold verdicts."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    # With a constant default, neither database rewrites a row.
    for name, empty in (("sections", "[]"), ("fragments", "{}")):
        op.add_column("documents", sa.Column(name, sa.Text, nullable=False, server_default=empty))
    judged = sa.text("(accepted <> '[]' OR rejected <> '[]')")
    op.create_index(
        "ix_documents_judged",
        "documents",
        ["collection_id", "id"],
        sqlite_where=judged,
        postgresql_where=judged,
    )
