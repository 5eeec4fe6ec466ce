"""The one way in which documents change: under the collection's lock, as one revision."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import Any

import cython
import orjson
import sqlalchemy as sa

from linkwise.store import tables
from linkwise.store.bulk import among, delete_rows, insert_rows, owned
from linkwise.store.collections import Collection, lock_collection
from linkwise.store.database import Database, now
from linkwise.store.documents import Document, load_documents, names_of, resolve_names, same_content

Edit = tuple["Document | None", Document]
"""A document as it is stored, if it is, and as it should become."""


class Editor:
    """Keeps the lookup tables, the counts and the record of deletions in step with documents."""

    def __init__(self, connection: sa.Connection, collection: Collection) -> None:
        self.connection = connection
        self.collection_id = collection.id
        self.last_revision = collection.revision
        self._revision = collection.revision + 1
        self._document_count = collection.document_count
        self._link_count = collection.link_count
        self._changed = False

    def load(self, ids: Iterable[str]) -> dict[str, Document]:
        return load_documents(self.connection, self.collection_id, ids)

    def resolve(self, names: Iterable[str]) -> dict[str, str]:
        return resolve_names(self.connection, self.collection_id, names)

    def names_of(self, name: str) -> set[str]:
        """Every name that stands for the same document as this one."""
        found = self.load(self.resolve([name]).values())
        if not found:
            return {name}
        return names_of(self.connection, self.collection_id, found.popitem()[1])

    def save(self, edits: Iterable[Edit], texts: Mapping[str, str] | None = None) -> None:
        """Store those that differ. `texts` has each new text, by id."""
        changed: list[Edit] = []
        reassigned: list[Document] = []
        for old, new in edits:
            if old is None or not same_content(old, new):
                changed.append((old, new))
            elif old.metadata_owners != new.metadata_owners:
                reassigned.append(new)
        self._record_owners(reassigned)
        if not changed:
            return
        changed.sort(key=lambda edit: edit[1].id)  # fewer index pages are touched
        created = [new.id for old, new in changed if old is None]
        rewritten = [new.id for old, new in changed if old and old.text_hash != new.text_hash]
        # Replacing rows costs about what updating them does, and lets PostgreSQL use COPY.
        self._delete(tables.documents, [old.id for old, _ in changed if old])
        self._delete(tables.texts, rewritten)
        self._delete(tables.deletions, created)
        self._insert(tables.documents, [_encoded(new, self._revision) for _, new in changed])
        self._insert(tables.texts, [(id, (texts or {})[id]) for id in created + rewritten])
        self._follow(changed)
        self._document_count += len(created)

    def remove(self, stored: Sequence[Document]) -> None:
        if not stored:
            return
        ids = [document.id for document in stored]
        self._delete(tables.documents, ids)
        self._delete(tables.texts, ids)
        self._insert(tables.deletions, [(id, self._revision) for id in ids])
        self._follow([(old, old._replace(links=[], accepted=[], aliases=[])) for old in stored])
        self._document_count -= len(stored)

    def finish(self) -> None:
        if self._changed:
            collections = tables.collections
            self.connection.execute(
                collections.update()
                .where(collections.c.id == self.collection_id)
                .values(
                    revision=self._revision,
                    written_at=now(),
                    document_count=self._document_count,
                    link_count=self._link_count,
                )
            )

    def _record_owners(self, documents: Sequence[Document]) -> None:
        """In place and under the old revision, since nothing needs indexing."""
        if documents:
            table = tables.documents
            update = table.update().where(
                owned(table, self.collection_id), table.c.id == sa.bindparam("name")
            )
            rows = [
                {"name": each.id, "metadata_owners": orjson.dumps(each.metadata_owners).decode()}
                for each in documents
            ]
            self.connection.execute(update, rows)

    def _follow(self, changed: Sequence[Edit]) -> None:
        self._changed = True
        self._link_count += self._update_lookup(
            tables.backlinks,
            [(new.id, old.targets if old else [], new.targets) for old, new in changed],
        )
        self._update_lookup(
            tables.aliases,
            [(new.id, old.aliases if old else [], new.aliases) for old, new in changed],
        )

    def _update_lookup(self, table: sa.Table, lists: list[tuple[str, list[str], list[str]]]) -> int:
        """Takes each id's names before and after. Returns how much the table grew."""
        added: list[tuple[str, str]] = []
        gone: list[tuple[int, str, str]] = []
        for id, before, after in lists:
            if before != after:
                old, new = set(before), set(after)
                added += [(name, id) for name in new if name not in old]
                gone += [(self.collection_id, name, id) for name in old if name not in new]
        delete_rows(self.connection, table, gone)
        self._insert(table, sorted(added, key=itemgetter(0)))
        return len(added) - len(gone)

    def _insert(self, table: sa.Table, rows: Iterable[Sequence[Any]]) -> None:
        insert_rows(self.connection, table, [(self.collection_id, *row) for row in rows])

    def _delete(self, table: sa.Table, ids: Sequence[str]) -> None:
        if ids:
            self.connection.execute(
                table.delete().where(
                    owned(table, self.collection_id),
                    among(self.connection, table.c.id, ids),
                )
            )


@cython.cfunc
def _encoded(document: Document, revision: int) -> list[Any]:
    id, text_hash, size, title, *as_json = document
    row = [id, revision, text_hash, size, title]
    for value in as_json:
        empty = "[]" if isinstance(value, list) else "{}"
        row.append(orjson.dumps(value).decode() if value else empty)
    return row


@contextmanager
def editing(database: Database, name: str, *, create: bool = False) -> Iterator[Editor]:
    """All of the block's changes are stored, as one revision, or none of them."""
    with database.writing() as connection:
        editor = Editor(connection, lock_collection(connection, name, create=create))
        yield editor
        editor.finish()
