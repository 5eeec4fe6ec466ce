"""What was stored before documents and verdicts had places."""

import json
from contextlib import closing

import pytest
import sqlalchemy as sa

from linkwise.services.documents.backup import back_up, restore_from
from linkwise.settings import Settings
from linkwise.store import revisions
from linkwise.store.database import Database
from tests.compatibility.test_migrations import as_released
from tests.support.api import fetch, open_client, store

WITHDRAWN = {"id": "w", "text_hash": 1, "size": 1, "title": "W", "links": ["a"], "sections": []}
WITHDRAWN |= {name: [] for name in ("aliases", "accepted", "rejected")}
WITHDRAWN |= {name: {} for name in ("anchors", "metadata", "fragments", "reviewers")}


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_old_rows_open_and_a_backup_keeps_places_and_receipts(kind, tmp_path, request):
    settings = as_released(kind, tmp_path, request)
    with closing(Database(settings)) as database:
        with database.writing() as connection:
            revisions.upgrade(connection, "0012")
            row = {"row": json.dumps(WITHDRAWN | {"metadata_owners": {}})}
            connection.execute(sa.text("INSERT INTO withdrawn VALUES (1, 'w', :row, 'x')"), row)
            kept = "INSERT INTO withdrawn_verdicts VALUES (1, 'w', 'a', 'accepted', 'old', NULL)"
            connection.execute(sa.text(kept))
        database.migrate()
    undone = {"source": "w", "target": "b", "verdict": "accept", "id": "once"}
    placed = {"source": "a", "target": "b", "verdict": "accept", "anchor": "Text", "start": 0}
    with open_client(settings) as client:
        store(client, {"id": "w"}, {"id": "b"})
        assert fetch(client, "a")["anchors"] == {"b": "bee"}
        for body in (undone, undone | {"verdict": "clear"}, placed | {"fragment": "top"}):
            client.post("/feedback", json=body).raise_for_status()
    back_up(settings, tmp_path / "backup")
    restored = Settings(data_dir=tmp_path / "new", auto_train=False)
    restore_from(restored, tmp_path / "backup")
    with open_client(restored) as client:
        assert client.post("/feedback", json=undone).json()["standing"] is None
        fields = "source", "target", "anchor", "start", "fragment"
        assert [
            tuple(map(each.get, fields)) for each in client.get("/feedback").json()["results"]
        ] == [
            ("a", "b", "Text", 0, "top"),
            ("a", "c", None, None, None),
            ("w", "a", "old", None, None),
        ]
