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
    sqlite_autoincrement=True,  # ids key views, jobs and artefacts, so none may be used twice
)
