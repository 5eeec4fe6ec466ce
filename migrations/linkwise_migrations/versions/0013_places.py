"""Where links and accepted words stand in a text, where no link may go, and verdicts' receipts."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    # Only the markup tells the places, and it is not stored. They come with the next import.
    for table, name, empty in (
        ("documents", "verdicts", "{}"),
        ("documents", "link_spans", "[]"),
        ("documents", "unlinkable", "[]"),
        ("withdrawn_verdicts", "details", "{}"),
    ):
        op.add_column(table, sa.Column(name, sa.Text, nullable=False, server_default=empty))
    op.create_table(
        "receipts",
        sa.Column("collection_id", sa.Integer, nullable=False),
        sa.Column("digest", Name, nullable=False),
        sa.PrimaryKeyConstraint("collection_id", "digest", name="pk_receipts"),
        sqlite_with_rowid=False,
    )
