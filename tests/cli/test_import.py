import json

import pytest

from tests.support.files import write_files

PAGES = {"a.md": "[[b]] and [[unwritten]]", "sub/b.md": "Back to [a](../a.md)", "c.txt": "Plain"}


@pytest.fixture
def wiki(tmp_path):
    return write_files(tmp_path / "one" / "wiki", PAGES)


def ids(remote):
    return sorted(document["id"] for document in remote.documents())


def outcomes(report):
    return report["created"], report["updated"], report["unchanged"]


def test_a_folder_and_its_summary(linkwise, remote, wiki, tmp_path):
    write_files(wiki, {"x.png": "", "package.json": "{}", ".git/h.md": "", "drafts/d.md": ""})
    (wiki / "leak.md").symlink_to(write_files(tmp_path, {"private.md": "x"}) / "private.md")
    summary = linkwise("import", wiki, "--exclude", "drafts")
    for line in ("3: 3 created", "2 resolved, 1 dangling", "unwritten.md is missing", "3 files"):
        assert line in summary
    assert ids(remote) == ["a.md", "c.txt", "sub/b.md"]
    assert remote.get("sub/b.md")["backlinks"] == ["a.md"]


def test_pages_that_other_cores_parse_are_stored_and_reported_alike(
    linkwise, remote, tmp_path, monkeypatch
):
    pages = {f"p{n}.md": f"# P{n}\n\nSee `x` and [the next](p{n + 1}.md)." for n in range(120)}
    wiki = write_files(tmp_path / "wiki", pages | {"p7.md": "---\na: b: c\n---\nBroken"})
    (wiki / "p9.md").write_bytes("Un café très crémeux, déjà payé à l'hôtel.".encode("cp1252"))
    outcomes = []
    for cores in (1, 3):
        monkeypatch.setattr("linkwise.folders.forks._shares", lambda _, cores=cores: cores)
        outcomes.append((linkwise("import", wiki, "--json", code=3), list(remote.export())))
        remote.delete(pages)
    (report, documents), forked = outcomes
    assert (report["created"], len(report["skipped"])) == (119, 1)
    assert "p9.md" in report["warnings"][0] and documents[0]["unlinkable"]
    assert forked == (report, documents)


def test_a_dry_run_foretells_the_second_run(linkwise, remote, wiki):
    assert outcomes(linkwise("import", wiki, "--dry-run", "--prune", "--json")) == (3, 0, 0)
    linkwise("import", wiki)
    remote.feedback("c.txt", "a.md", "accept")
    (wiki / "sub/b.md").unlink()
    write_files(wiki, {"a.md": "Changed, with [b](sub/b.md)", "new.md": "New"})
    before = list(remote.export())
    foretold = linkwise("import", wiki, "--prune", "--dry-run", "--json")
    assert list(remote.export()) == before
    assert [change["id"] for change in foretold["changes"]] == ["a.md", "new.md"]
    done = linkwise("import", wiki, "--prune", "--json")
    for report in (foretold, done):
        assert (outcomes(report), report["pruned"]) == ((1, 1, 1), ["sub/b.md"])
        assert report["dangling"] == {"sub/b.md": 1}
    assert ids(remote) == ["a.md", "c.txt", "new.md"]
    assert remote.get("c.txt")["accepted"] == ["a.md"]


def test_pruning_spares_other_sources(linkwise, remote, wiki, tmp_path):
    linkwise("import", write_files(tmp_path / "two" / "wiki", {"other.md": "Other"}))
    remote.upsert([{"id": "by-hand.md", "title": "Posted"}])
    linkwise("import", wiki)
    (wiki / "c.txt").unlink()
    assert linkwise("import", wiki, "--prune", "--json")["pruned"] == ["c.txt"]
    assert ids(remote) == ["a.md", "by-hand.md", "other.md", "sub/b.md"]


def test_a_named_source_may_move(linkwise, wiki):
    linkwise("import", wiki, "--source", "wiki")
    (wiki / "c.txt").unlink()
    moved = wiki.rename(wiki.with_name("moved"))
    report = linkwise("import", moved, "--source", "wiki", "--prune", "--json")
    assert (outcomes(report), report["pruned"]) == ((0, 0, 2), ["c.txt"])


def test_pruning_spares_a_skipped_page_and_an_empty_folder(linkwise, remote, wiki):
    linkwise("import", wiki)
    write_files(wiki, {"a.md": "---\ntitle: a: b\n---\n", "new.md": "New"})
    report = linkwise("import", wiki, "--prune", "--json", code=3)
    assert (outcomes(report), report["pruned"]) == ((1, 0, 2), [])
    assert report["skipped"][0]["reason"].startswith("front matter: line 2")
    for name in [*PAGES, "new.md"]:
        (wiki / name).unlink()
    assert "Nothing was pruned" in linkwise("import", wiki, "--prune", code=3)
    assert ids(remote) == ["c.txt", "new.md", "sub/b.md"]


def test_paths_that_collide(linkwise, remote, wiki, tmp_path):
    other = write_files(tmp_path / "other", {"a.md": "Another [[z]]"})
    assert "has the same id" in linkwise("import", wiki, other, code=3)
    linkwise("import", other, "--prefix", "other/")
    assert remote.get("other/a.md")["anchors"] == {"other/z.md": "z"}
    assert "replaced another source's" in linkwise("import", other)


def test_bad_rows_do_not_lose_the_rest(linkwise, remote, tmp_path):
    rows = [json.dumps({"id": n, "text": "word " * 400}) for n in range(60)]  # over one body
    rows[10], rows[20] = "{broken", json.dumps({"id": "long", "text": "x" * 20_000})
    rows[30] = json.dumps({"id": "", "text": "x"})
    write_files(tmp_path, {"rows.ndjson": "\n".join(rows), "bad.csv": "a,b\n1,2"})
    report = linkwise("import", tmp_path / "bad.csv", tmp_path / "rows.ndjson", "--json", code=3)
    reasons = sorted(skip["reason"][:12] for skip in report["skipped"])
    assert reasons == ["no header na", "row 11: not ", "row 21: text", "row 31: id: "]
    assert report["created"] == len(ids(remote)) == 57


def test_a_table_without_ids_is_not_copied_twice(linkwise, remote, tmp_path):
    table = write_files(tmp_path, {"t.csv": "Title;Body;Year\nCafé;x;2020".encode("cp1252")})
    warnings = " ".join(linkwise("import", table / "t.csv", "--dry-run", "--json")["warnings"])
    assert "--column text=body" in warnings and "windows-1252" in warnings
    for expected in [(1, 0, 0), (0, 0, 1)]:
        report = linkwise("import", table / "t.csv", "--column", "text=Body", "--json")
        assert outcomes(report) == expected
    assert [d["title"] for d in remote.documents(filter={"year": {"$gt": 2000}})] == ["Café"]


@pytest.mark.parametrize("nodes", ["id,title\na,A\nb,B", "id,title,links\na,A,\nb,B,"])
def test_edges_may_come_before_their_documents(linkwise, remote, tmp_path, nodes):
    folder = write_files(tmp_path / "graph", {"e.csv": "source,target\na,b\nb,z", "n.csv": nodes})
    for expected in [(2, 0, 0), (0, 0, 2)]:
        report = linkwise("import", folder, "--json")
        assert outcomes(report) == expected
        assert (report["resolved_links"], report["dangling"]) == (1, {"z": 1})
    write_files(folder, {"e.csv": "source,target\nb,a"})
    linkwise("import", folder, "--prune")
    assert [document["links"] for document in remote.documents()] == [[], ["a"]]


def test_an_edge_list_alone(linkwise, remote, tmp_path):
    remote.upsert([{"id": "a", "title": "A", "links": ["x"]}, {"id": "b", "title": "B"}])
    write_files(tmp_path, {"edges": "ghost a\na b\n"})
    assert "'ghost', which is not stored" in linkwise(
        "import", "--links", tmp_path / "edges", code=3
    )
    assert remote.get("a")["links"] == ["x", "b"]


def test_an_export_restores_exactly(linkwise, remote, wiki, tmp_path):
    linkwise("import", write_files(wiki, {"a.md": "Top\n## Part\n[[b#Other part]]"}))
    remote.upsert([{"id": "p", "text": "a\u2028b\x85c", "aliases": ["q"], "rejected": ["a.md"]}])
    exported = linkwise("export")
    assert linkwise("export", "-o", tmp_path / "all.ndjson.gz", "--json") == {"exported": 4}
    for path, stdin in [(tmp_path / "all.ndjson.gz", None), ("-", exported)]:
        assert remote.delete(ids(remote)) == 4
        linkwise("import", path, stdin=stdin)
        assert linkwise("export") == exported


@pytest.mark.parametrize("damage", [{"2.csv": "id,title"}, {"e.csv": 'source,target\nb,a\n"a'}])
def test_a_failed_export_among_good_files_removes_nothing(linkwise, remote, tmp_path, damage):
    files = {"1.csv": "id,title\na,A", "2.csv": "id,title\nb,B", "e.csv": "source,target\na,b"}
    linkwise("import", write_files(tmp_path, files))
    assert "Nothing was pruned" in linkwise(
        "import", write_files(tmp_path, damage), "--prune", code=3
    )
    assert (ids(remote), remote.get("a")["links"]) == (["a", "b"], ["b"])
