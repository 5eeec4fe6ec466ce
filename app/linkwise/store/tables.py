"""The tables of collections and what users write into them."""

import sqlalchemy as sa

schema = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "pk": "pk_%(table_name)s",
    }
)

# Times are seconds since the epoch, by the database's clock, so that machines need not agree.
collections = sa.Table(
    "collections",
    schema,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("created_at", sa.Double, nullable=False),
    # Every write transaction that changes something raises the revision by one.
    sa.Column("revision", sa.BigInteger, nullable=False, server_default="0"),
    sa.Column("written_at", sa.Double, nullable=False, server_default="0"),
    # Records of deletions up to this revision may be gone.
    sa.Column("pruned_revision", sa.BigInteger, nullable=False, server_default="0"),
    # What API processes serve. The worker switches these in one transaction.
    sa.Column("version", sa.Integer),
    sa.Column("version_key", sa.Text),
    sa.Column("base_key", sa.Text),
    sa.Column("base_revision", sa.BigInteger, nullable=False, server_default="0"),
    sa.Column("digest_key", sa.Text),
    sa.Column("encodings_key", sa.Text),
    sa.Column("document_count", sa.BigInteger, nullable=False, server_default="0"),
    sa.Column("link_count", sa.BigInteger, nullable=False, server_default="0"),
    # Of the search settings and the synonyms. It is apart from `revision`, whose every step leads
    # to a merge and, in time, to a training.
    sa.Column("settings_revision", sa.BigInteger, nullable=False, server_default="0"),
    sa.Column("restored_at", sa.Double, nullable=False, server_default="0"),
    # Of those settings that an index is built by.
    sa.Column("indexing_revision", sa.BigInteger, nullable=False, server_default="0"),
    sqlite_autoincrement=True,  # ids key views, jobs and artefacts, so none may be used twice
)


# Ids sort by code point on both databases, whatever locale PostgreSQL was set up with.
Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def _collection_id() -> sa.Column[int]:
    # No foreign key: PostgreSQL checks one row by row, which doubles its time for a bulk load.
    # Writers hold the collection's lock, and `delete_collection` clears each of `CONTENTS`.
    return sa.Column("collection_id", sa.Integer, primary_key=True)


# As literal text: a planner takes a partial index only for a query that repeats its condition.
JUDGED = sa.text("(accepted <> '[]' OR rejected <> '[]')")

# A row holds all of a document but its text, so that indexing reads one narrow table, unjoined.
documents = sa.Table(
    "documents",
    schema,
    _collection_id(),
    sa.Column("id", Name, primary_key=True),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("text_hash", sa.BigInteger, nullable=False),
    sa.Column("size", sa.BigInteger, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    # JSON, as text: jsonb would reorder keys and rewrite numbers.
    sa.Column("links", sa.Text, nullable=False),
    sa.Column("anchors", sa.Text, nullable=False),
    sa.Column("aliases", sa.Text, nullable=False),
    sa.Column("accepted", sa.Text, nullable=False),
    sa.Column("rejected", sa.Text, nullable=False),
    sa.Column("metadata", sa.Text, nullable=False),
    sa.Column("sections", sa.Text, nullable=False, server_default="[]"),
    sa.Column("fragments", sa.Text, nullable=False, server_default="{}"),
    sa.Column("reviewers", sa.Text, nullable=False, server_default="{}"),
    sa.Column("verdicts", sa.Text, nullable=False, server_default="{}"),
    sa.Column("link_spans", sa.Text, nullable=False, server_default="[]"),
    sa.Column("unlinkable", sa.Text, nullable=False, server_default="[]"),
    sa.Column("metadata_owners", sa.Text, nullable=False, server_default="{}"),
    sa.Index(None, "collection_id", "revision", "id"),
    sa.Index(
        "ix_documents_judged", "collection_id", "id", sqlite_where=JUDGED, postgresql_where=JUDGED
    ),
)

texts = sa.Table(
    "texts",
    schema,
    _collection_id(),
    sa.Column("id", Name, primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
)


def _lookup(table_name: str) -> sa.Table:
    """From a name to the documents that hold it in one of their lists."""
    return sa.Table(
        table_name,
        schema,
        _collection_id(),
        sa.Column("name", Name, primary_key=True),
        sa.Column("id", Name, primary_key=True),
        sqlite_with_rowid=False,
    )


backlinks = _lookup("backlinks")
aliases = _lookup("aliases")

deletions = sa.Table(
    "deletions",
    schema,
    _collection_id(),
    sa.Column("id", Name, primary_key=True),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Index(None, "collection_id", "revision"),
    sqlite_with_rowid=False,
)

synonyms = sa.Table(
    "synonyms",
    schema,
    sa.Column("collection_id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("word_groups", sa.Text, nullable=False),  # JSON
)

search_settings = sa.Table(
    "search_settings",
    schema,
    sa.Column("collection_id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("settings", sa.Text, nullable=False),  # JSON
)

query_counts = sa.Table(
    "query_counts",
    schema,
    _collection_id(),
    sa.Column("day", sa.Integer, primary_key=True),  # since the epoch, in UTC
    sa.Column("q", Name, primary_key=True),
    sa.Column("id", Name, primary_key=True),
    *(sa.Column(n, sa.BigInteger, nullable=False) for n in ("searches", "unanswered", "clicks")),
    sqlite_with_rowid=False,
)

dismissals = sa.Table(
    "dismissals",
    schema,
    _collection_id(),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("source", Name, primary_key=True),
    sa.Column("target", Name, primary_key=True),
    sqlite_with_rowid=False,
)

withdrawn = sa.Table(
    "withdrawn",
    schema,
    _collection_id(),
    sa.Column("id", Name, primary_key=True),
    sa.Column("document", sa.Text, nullable=False),  # its row of `documents`, as a JSON object
    sa.Column("text", sa.Text, nullable=False),
)

withdrawn_verdicts = sa.Table(
    "withdrawn_verdicts",
    schema,
    _collection_id(),
    sa.Column("source", Name, primary_key=True),
    sa.Column("target", Name, primary_key=True),
    sa.Column("verdict", sa.Text, nullable=False),
    sa.Column("anchor", sa.Text),
    sa.Column("reviewer", sa.Text),
    sa.Column("details", sa.Text, nullable=False, server_default="{}"),  # JSON
)

# Never pruned: a retry may come from a laptop that was shut for a month, and a row is small.
receipts = sa.Table(
    "receipts",
    schema,
    _collection_id(),
    sa.Column("digest", Name, primary_key=True),
    sqlite_with_rowid=False,
)

CONTENTS = (
    documents,
    texts,
    backlinks,
    aliases,
    deletions,
    synonyms,
    search_settings,
    query_counts,
    dismissals,
    withdrawn,
    withdrawn_verdicts,
    receipts,
)

access_keys = sa.Table(
    "access_keys",
    schema,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    # JSON, and null for no limit. Collections go by name, so a key outlasts their deletion.
    sa.Column("collections", sa.Text, nullable=False),
    sa.Column("filter", sa.Text, nullable=False),
    sa.Column("expires_at", sa.Double),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("suspended", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("fields", sa.Text, nullable=False, server_default="null"),  # JSON
)
