"""Jobs, versions, and the worker's notes on artefacts."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _columns(kind: Any, names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, **options) for name in names.split()]


def _owner(table: str) -> tuple[sa.Column[int], sa.ForeignKeyConstraint]:
    link = sa.ForeignKeyConstraint(
        ["collection_id"], ["collections.id"], name=f"fk_{table}_collection_id", ondelete="CASCADE"
    )
    return sa.Column("collection_id", sa.Integer, nullable=False, autoincrement=False), link


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer, nullable=False),
        *_owner("jobs"),
        *_columns(sa.Text, "kind state", nullable=False),
        *_columns(sa.Text, "stage error lease version_key base_key encodings_key"),
        sa.Column("automatic", sa.Boolean, nullable=False),
        sa.Column("training", sa.JSON),
        sa.Column("version", sa.Integer),
        sa.Column("attempts", sa.Integer, nullable=False, server_default="0"),
        *_columns(sa.Double, "progress held_until", nullable=False, server_default="0"),
        sa.Column("created_at", sa.Double, nullable=False),
        *_columns(sa.Double, "started_at finished_at"),
        *_columns(sa.BigInteger, "revision base_revision"),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_jobs_state", "jobs", ["state"])
    op.create_index("ix_jobs_collection_id_kind_id", "jobs", ["collection_id", "kind", "id"])
    op.create_table(
        "versions",
        *_owner("versions"),
        *_columns(sa.Integer, "number documents", nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        *_columns(sa.JSON, "training summary", nullable=False),
        *_columns(sa.Boolean, "pinned damaged", nullable=False),
        sa.PrimaryKeyConstraint("collection_id", "number", name="pk_versions"),
    )
    op.create_table(
        "upkeep",
        *_owner("upkeep"),
        sa.Column("training_paused", sa.Boolean),
        *_columns(sa.Double, "base_at digest_at encodings_at"),
        *_columns(sa.Integer, "base_documents digest_documents"),
        *_columns(sa.BigInteger, "digest_revision encodings_revision"),
        *_columns(sa.Text, "base_encodings_key encoder"),
        sa.PrimaryKeyConstraint("collection_id", name="pk_upkeep"),
    )
    op.create_table(
        "artefact_keys",
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("lease", sa.Text),
        sa.Column("unused_since", sa.Double),
        sa.PrimaryKeyConstraint("key", name="pk_artefact_keys"),
    )
