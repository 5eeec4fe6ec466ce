"""Collections, documents, links and the record of deletions."""

import time
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def _create_owned(table: str, key: list[str], *columns: sa.Column[Any], **options: Any) -> None:
    op.create_table(
        table,
        sa.Column("collection_id", sa.Integer, nullable=False),
        *(sa.Column(name, Name, nullable=False) for name in key),
        *columns,
        sa.PrimaryKeyConstraint("collection_id", *key, name=f"pk_{table}"),
        **options,
    )


def _required(kind: type[sa.types.TypeEngine[Any]], names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names.split()]


def _counter(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.BigInteger, nullable=False, server_default="0")


def upgrade() -> None:
    collections = op.create_table(
        "collections",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        _counter("revision"),
        sa.Column("written_at", sa.Double, nullable=False, server_default="0"),
        _counter("pruned_revision"),
        sa.Column("version", sa.Integer),
        sa.Column("version_key", sa.Text),
        sa.Column("base_key", sa.Text),
        _counter("base_revision"),
        sa.Column("digest_key", sa.Text),
        sa.Column("encodings_key", sa.Text),
        _counter("document_count"),
        _counter("link_count"),
        sa.PrimaryKeyConstraint("id", name="pk_collections"),
        sa.UniqueConstraint("name", name="uq_collections_name"),
        sqlite_autoincrement=True,
    )
    op.bulk_insert(collections, [{"name": "default", "created_at": time.time()}])

    _create_owned(
        "documents",
        ["id"],
        *_required(sa.BigInteger, "revision text_hash size"),
        *_required(sa.Text, "title links anchors aliases accepted rejected metadata"),
    )
    op.create_index(
        "ix_documents_collection_id_revision_id", "documents", ["collection_id", "revision", "id"]
    )
    _create_owned("texts", ["id"], *_required(sa.Text, "text"))
    _create_owned("backlinks", ["name", "id"], sqlite_with_rowid=False)
    _create_owned("aliases", ["name", "id"], sqlite_with_rowid=False)
    _create_owned(
        "deletions", ["id"], *_required(sa.BigInteger, "revision"), sqlite_with_rowid=False
    )
    op.create_index(
        "ix_deletions_collection_id_revision", "deletions", ["collection_id", "revision"]
    )
