import json

from tests.support.api import open_client
from tests.support.wiki import SUBJECTS, get, ids, post


def test_entries_carry_the_vectors_and_related_pages_of_the_other_routes(wiki_settings):
    with open_client(wiki_settings, backlog_documents=1) as wiki:
        post(wiki, "/documents", [{"id": id, "text": SUBJECTS["sky"]} for id in ("new", "waits")])
        page = get(wiki, "/changes", vectors="geld", related=3)
        assert (page["model"], page["dimensions"], page["version"]) == ("geld@1", 8, 1)
        rows = map(json.loads, wiki.get("/export?vectors=geld").text.splitlines())
        assert {e["id"]: e["vector"] for e in page["results"]} == {
            row["id"]: row["vector"] for row in rows
        }
        for entry in page["results"][-4:]:
            assert entry["related"] == ids(get(wiki, f"/similar/{entry['id']}", limit=3))
        assert ids(page)[-1] == "waits" and get(wiki, "/similar/new")["pending"] == 1
