"""Search settings, which take over the language; the query log; and the fields of a key."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")

collections = sa.table(
    "collections", sa.column("id"), sa.column("version"), sa.column("settings_revision")
)
versions = sa.table(
    "versions", sa.column("collection_id"), sa.column("number"), sa.column("training", sa.JSON)
)
jobs = sa.table(
    "jobs", *map(sa.column, ("id", "collection_id", "state")), sa.column("training", sa.JSON)
)


def upgrade() -> None:
    op.execute("ALTER TABLE collections RENAME COLUMN synonyms_revision TO settings_revision")
    op.add_column(
        "collections",
        sa.Column("indexing_revision", sa.BigInteger, nullable=False, server_default="0"),
    )
    op.add_column("upkeep", sa.Column("base_indexing_revision", sa.BigInteger))
    op.add_column(
        "access_keys", sa.Column("fields", sa.Text, nullable=False, server_default="null")
    )
    op.create_table(
        "query_counts",
        sa.Column("collection_id", sa.Integer, nullable=False),
        sa.Column("day", sa.Integer, nullable=False),
        sa.Column("q", Name, nullable=False),
        sa.Column("id", Name, nullable=False),
        *(
            sa.Column(n, sa.BigInteger, nullable=False)
            for n in ("searches", "unanswered", "clicks")
        ),
        sa.PrimaryKeyConstraint("collection_id", "day", "q", "id", name="pk_query_counts"),
        sqlite_with_rowid=False,
    )
    settings = op.create_table(
        "search_settings",
        sa.Column("collection_id", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("settings", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("collection_id", name="pk_search_settings"),
    )
    connection = op.get_bind()
    for id, language in _chosen_languages(connection).items():
        if language not in (None, "auto"):
            chosen = json.dumps({"language": language})
            connection.execute(settings.insert().values(collection_id=id, settings=chosen))
            raised = {"settings_revision": collections.c.settings_revision + 1}
            connection.execute(collections.update().where(collections.c.id == id).values(raised))


def _chosen_languages(connection: sa.Connection) -> dict[int, str | None]:
    """That of the last training still to come, or else of the active version."""
    is_active = (versions.c.collection_id == collections.c.id) & (
        versions.c.number == collections.c.version
    )
    active = sa.select(versions.c.collection_id, versions.c.training).where(is_active)
    coming = sa.select(jobs.c.collection_id, jobs.c.training).order_by(jobs.c.id)
    coming = coming.where(jobs.c.state.in_(["queued", "running"]))
    rows = [*connection.execute(active), *connection.execute(coming)]
    return {id: training.get("language") for id, training in rows if training}
