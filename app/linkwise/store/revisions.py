"""Which revision of the schema a database has, and the way to the newest."""

import pkgutil
from functools import cache

import sqlalchemy as sa

from linkwise.errors import NewerFormatError
from linkwise_migrations import versions


@cache
def known_revisions() -> list[str]:
    """Oldest first. Read from the file names, which spares most processes importing Alembic."""
    return sorted(file.name.partition("_")[0] for file in pkgutil.iter_modules(versions.__path__))


def is_current(connection: sa.Connection) -> bool:
    """False if migrations are due. Raises if a later release has migrated this database."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return False
    stored = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    newest = known_revisions()[-1]
    if stored is not None and stored not in known_revisions():
        raise NewerFormatError(
            f"The database has schema revision {stored}, from a later release of Linkwise; "
            f"this one reads up to {newest}. Upgrade Linkwise."
        )
    return bool(stored == newest)


def upgrade(connection: sa.Connection, revision: str = "head") -> None:
    """Run the migrations that are due, inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    if not is_current(connection):
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "linkwise_migrations:.")
        command.upgrade(config, revision)
