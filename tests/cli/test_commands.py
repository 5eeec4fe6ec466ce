import json
import re
import sys
from pathlib import Path

import httpx
import pytest

from benchmarks.client import free_port
from linkwise.client import ApiError
from linkwise.settings import Settings
from tests.support.files import write_files
from tests.support.processes import run_command, started, wait_for

DOCUMENTS = [
    {"id": "backup", "title": "Database backup", "text": "Dump the database every night."},
    {"id": "restore", "title": "Database restore", "text": "Load the database backup dump."},
    {"id": "lunch", "title": "Lunch", "text": "Soup every day.", "metadata": {"team": "food"}},
]


def ranked(reply):
    return [result["id"] for result in reply["results"]]


def test_queries(linkwise, remote):
    remote.upsert(DOCUMENTS)
    header, first = linkwise("search", "soup", "day", "-n", 1).splitlines()
    assert header.split() == ["Score", "Id", "Title", "Snippet"]
    assert first.split()[1:4] == ["lunch", "Lunch", "Soup"]
    assert ranked(linkwise("similar", "backup", "--json"))[0] == "restore"
    assert ranked(linkwise("similar", "--text", "-", "--json", stdin="soup"))[0] == "lunch"
    assert ranked(linkwise("similar", "backup", "--filter", '{"team": "food"}', "--json")) == [
        "lunch"
    ]
    assert "Database backup" in linkwise("suggest", "restore", "--explain").splitlines()[1]


def test_the_audit_and_dismissals(linkwise, remote):
    remote.upsert([*DOCUMENTS, {**DOCUMENTS[2], "id": "copy", "links": ["lunch", "menu"]}])
    assert linkwise("audit").split()[2:] == ["orphans", "3", "dangling", "1", "duplicates", "0"]
    assert "3 in all; --offset 2" in linkwise("audit", "orphans", "-n", 2)
    assert linkwise("audit", "dangling").split() == ["Source", "Target", "copy", "menu"]
    linkwise("dismiss", "dangling", "copy", "menu")
    linkwise("dismiss", "orphans", "copy")
    assert "No results" in linkwise("audit", "dangling")
    assert ranked(linkwise("audit", "orphans", "--dismissed", "--json")) == ["copy"]
    linkwise("dismiss", "orphans", "copy", "--undo")
    assert ranked(remote.audit(after=remote.audit(limit=1)["next"])) == ["copy", "restore"]


def test_training_and_vectors(linkwise, remote):
    remote.upsert(DOCUMENTS)
    remote.add_links([("restore", "backup")])
    assert "linkwise train" in linkwise("similar", "backup", "--model", "geld", code=1)
    job = linkwise("train", "--model", "geld", "--json")
    assert remote.missing_links()["ready"]
    assert (job["state"], job["version"]) == ("succeeded", 1)
    rows = [json.loads(line) for line in linkwise("export", "--vectors", "geld@1").splitlines()]
    assert [row["id"] for row in rows] == ["backup", "lunch", "restore"]
    [embedding] = remote.embed([{"text": "database"}], model="geld@1")["embeddings"]
    assert len(embedding["vector"]) == len(rows[0]["vector"]) > 0
    header, link = linkwise("audit", "odd-links", "--min-score", 0).splitlines()
    assert header.split()[1:] == ["Source", "Target", "Reason"]
    assert link.split()[1:3] == ["restore", "backup"] and "They share little but" in link


def test_text_cannot_drive_the_terminal(linkwise, remote, tmp_path):
    title = "[/b] [red]soup :smile: \x1b]0;x\x07 \x9b2J \u202e"
    remote.upsert([{"id": "[bold]", "title": title}])
    write_files(tmp_path / "in", {"\x1b[2J.md": "x"})
    table = linkwise("search", "soup")
    assert "[bold]" in table and "[/b] [red]soup :smile:" in table
    printed = table + linkwise("import", tmp_path / "in", code=3)
    assert not set(printed) & set("\x1b\x07\x9b\u202e")
    exported = linkwise("export")
    assert "\x9b" not in exported and json.loads(exported)["title"] == title


@pytest.mark.parametrize("id", ["a/../b?c#d", "100%25 é", "https://a.example//x/"])
def test_any_id_can_be_fetched(remote, id):
    remote.upsert([{"id": id, "title": "Old"}])
    remote.patch(id, {"title": "New"})
    assert (remote.get(id)["id"], remote.get(id)["title"]) == (id, "New")
    assert remote.delete([id]) == 1
    with pytest.raises(ApiError) as caught:
        remote.get(id)
    assert (caught.value.status, caught.value.code) == (404, "document_not_found")


def test_failures(linkwise, remote, monkeypatch, tmp_path):
    previous = write_files(tmp_path, {"all.ndjson": "kept"}) / "all.ndjson"
    assert remote.collection in linkwise("export", "-o", previous, code=1)
    assert previous.read_text() == "kept"
    assert "--filter" in linkwise("search", "x", "--filter", "team=infra", code=2)
    monkeypatch.delenv("LINKWISE_API_KEY")
    assert "Set LINKWISE_API_KEY" in linkwise("search", "x", code=1)
    closed = f"http://user:secret@127.0.0.1:{free_port()}"
    message = linkwise("search", "x", "--url", closed, code=1)
    assert "linkwise serve" in message and "secret" not in message


def test_the_demo_keeps_out_of_other_data(tmp_path):
    write_files(tmp_path, {"linkwise.db": "mine"})
    result = run_command(Settings(), "demo", "--port", 0, "--data-dir", tmp_path)
    assert result.returncode == 1 and "holds other data" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["linkwise.db"]


# The whole corpus takes a minute to train on.
SMALL_DEMO = """
from linkwise.cli.demo import docstrings
from linkwise.cli.main import main
docstrings._MODULES = ["numpy.linalg", "scipy.linalg", "scipy.sparse.csgraph"]
main()
"""


def test_the_demo_serves_what_it_prints(tmp_path):
    real = Settings(data_dir=tmp_path / "real", api_key="the-key-of-a-real-service")
    command = [sys.executable, "-c", SMALL_DEMO, "demo", "--port=0", f"--data-dir={tmp_path}/demo"]
    with started(command, real) as demo:
        wait_for(lambda: "Ctrl-C" in demo.log() or demo.process.poll() is not None, "the demo")
        assert "scipy.linalg.svd " in demo.log() and re.search(r"Source +Target\n0", demo.log())
        urls = re.findall(r"curl '(http://127\.0\.0\.1:\S+)'", demo.log())
        assert len(urls) == 4
        assert all(httpx.get(url, trust_env=False).json()["results"] for url in urls)
        demo.process.terminate()
        assert demo.process.wait() == 0
    assert not real.data_dir.exists()


def test_the_recipes_that_need_no_other_software(remote):
    page = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text()
    recipes = {"client": remote}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, recipes)
    entries = [
        {"slug": d["id"], "title": d["title"], "body": d["text"], "teams": ["ops"]}
        for d in DOCUMENTS
    ]
    entries[0]["body"] += ' <a href="/restore">Undo</a>'
    entries[2]["teams"] = ["food"]
    recipes["sync"](entries)
    assert recipes["related_pages"]("backup", ["ops"]) == [("restore", "Database restore")]
    assert recipes["related_pages"]("backup", []) == []
    draft = "Test the database restore weekly."
    hints = recipes["link_hints"]("drill", draft)
    assert draft[hints[0]["start"] : hints[0]["end"]] == "database restore"
    renamed = entries[1] | {"slug": "recover", "last_slug": "restore"}
    remote.patch("restore", {"metadata": {"restricted": True}})
    assert recipes["sync"]([entries[0], renamed]) == 1
    assert remote.get("recover")["metadata"]["restricted"]
    assert remote.get("recover")["backlinks"] == ["backup"]


def test_rename_and_withdraw(linkwise, remote):
    remote.upsert([{"id": "a/1", "text": "Kilns", "metadata": {"n": 1}}, {"id": "b", "text": "B"}])
    assert linkwise("rename", "a/1", "c") == "a/1 is now c.\n"
    assert "belongs to a document" in linkwise("rename", "c", "b", code=1)
    assert linkwise("withdraw", "c", "absent") == "Withdrew 1 of 2.\n"
    assert [each["id"] for each in remote.documents()] == ["b"]
    assert [each["metadata"] for each in remote.documents(withdrawn=True)] == [{"n": 1}]
