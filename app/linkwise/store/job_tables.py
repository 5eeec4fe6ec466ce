"""The tables of jobs, and of what they produce."""

import sqlalchemy as sa

from linkwise.store.tables import schema


def _collection_id(*, primary_key: bool) -> sa.Column[int]:
    owner = sa.ForeignKey("collections.id", ondelete="CASCADE")
    return sa.Column("collection_id", sa.Integer, owner, nullable=False, primary_key=primary_key)


jobs = sa.Table(
    "jobs",
    schema,
    sa.Column("id", sa.Integer, primary_key=True),
    _collection_id(primary_key=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("automatic", sa.Boolean, nullable=False),
    sa.Column("training", sa.JSON(none_as_null=True)),
    # The version to activate, or the one that a training produced.
    sa.Column("version", sa.Integer),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("stage", sa.Text),
    sa.Column("progress", sa.Double, nullable=False, server_default="0"),
    sa.Column("error", sa.Text),
    sa.Column("attempts", sa.Integer, nullable=False, server_default="0"),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("started_at", sa.Double),
    sa.Column("finished_at", sa.Double),
    # A token that is new for each attempt. Only its holder may report or publish.
    sa.Column("lease", sa.Text),
    # While running, when the lease ends; while queued, the earliest time to try again.
    sa.Column("held_until", sa.Double, nullable=False, server_default="0"),
    # What the running attempt started from. Pruning spares these.
    sa.Column("revision", sa.BigInteger),
    sa.Column("base_revision", sa.BigInteger),
    sa.Column("version_key", sa.Text),
    sa.Column("base_key", sa.Text),
    sa.Column("encodings_key", sa.Text),
    sa.Column("reported_at", sa.Double),
    sa.Index(None, "collection_id", "kind", "id"),
    sqlite_autoincrement=True,
)

workers = sa.Table(
    "workers",
    schema,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("seen_at", sa.Double, nullable=False),
)

versions = sa.Table(
    "versions",
    schema,
    _collection_id(primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("documents", sa.Integer, nullable=False),
    sa.Column("training", sa.JSON, nullable=False),
    sa.Column("summary", sa.JSON, nullable=False),
    sa.Column("pinned", sa.Boolean, nullable=False),
    sa.Column("damaged", sa.Boolean, nullable=False),
)

# What a collection's artefacts were made from, to tell when each is due again.
upkeep = sa.Table(
    "upkeep",
    schema,
    _collection_id(primary_key=True),
    sa.Column("training_paused", sa.Boolean),
    sa.Column("base_at", sa.Double),
    sa.Column("base_documents", sa.Integer),
    sa.Column("base_encodings_key", sa.Text),
    sa.Column("digest_at", sa.Double),
    sa.Column("digest_revision", sa.BigInteger),
    sa.Column("digest_documents", sa.Integer),
    # The encoder that has been through the whole collection; on a second line, its files' checksum.
    sa.Column("encoder", sa.Text),
    sa.Column("encodings_at", sa.Double),
    sa.Column("encodings_revision", sa.BigInteger),
    sa.Column("base_indexing_revision", sa.BigInteger),
)

# Every key is entered before its upload, and outlives its collection. So a sweep finds all that
# this database wrote, half-written ones too, and never touches anything else in the bucket.
artefact_keys = sa.Table(
    "artefact_keys",
    schema,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("lease", sa.Text),
    sa.Column("unused_since", sa.Double),
)
