"""Synonyms."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column(
        "collections",
        sa.Column("synonyms_revision", sa.BigInteger, nullable=False, server_default="0"),
    )
    op.create_table(
        "synonyms",
        sa.Column("collection_id", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("word_groups", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("collection_id", name="pk_synonyms"),
    )
