"""One run of the import: documents, then edges, then pruning, then the count of links."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from rich.progress import Progress

from linkwise.cli.importing.reading import Reading
from linkwise.cli.importing.report import Report
from linkwise.cli.importing.sender import Item, send
from linkwise.cli.importing.sources import Finder, Options, Source
from linkwise.cli.importing.stored import Stored
from linkwise.cli.output import counted
from linkwise.client import Client
from linkwise.client.batching import BATCH_ROWS, encode
from linkwise.readers.decoding import check_encoding


class Importer:
    def __init__(self, client: Client, options: Options, bar: Progress) -> None:
        if options.encoding:
            check_encoding(options.encoding)
        self._client = client
        self._options = options
        self._bar = bar
        self._task = bar.add_task("Looking for files", total=None)
        self._report = Report(options.dry_run)
        self._stored = Stored(client)
        self._reading = Reading(options, self._report, lambda n: bar.advance(self._task, n))
        self._ids: set[str] = set()
        self._aliases: set[str] = set()
        self._sent_with_edges: set[str] = set()
        self._targets: Counter[str] = Counter()

    def run(self, paths: Sequence[Path], edge_paths: Sequence[Path]) -> Report:
        with ExitStack() as cleanup:
            finder = Finder(self._options, self._report, cleanup)
            sources = [finder.find(path) for path in dict.fromkeys(paths)]
            edge_lists = [file for source in sources for file in source.edge_lists]
            edge_lists += map(finder.record_file, edge_paths)
            files = [file.path for source in sources for file in source.tables]
            files += [file.path for file in edge_lists]
            self._bar.update(self._task, total=_size(files + [p for s in sources for p in s.pages]))
            self._bar.update(self._task, description="Importing")
            for file in edge_lists:
                self._reading.load_edges(file)
            if self._options.prune and self._report.edges and not self._report.skipped:
                self._reading.edges_are_complete = True
            self._store_documents(sources)
        self._bar.update(self._task, description="Checking links")
        self._store_edges()
        if self._options.prune:
            self._prune({source.name for source in sources if source.name})
        self._count_links()
        self._reading.warn_of_encodings()
        if not self._report.skipped:
            for path in self._reading.empty:
                self._report.skip(path, "no documents found")
        return self._report

    def _store_documents(self, sources: Sequence[Source]) -> None:
        report = self._report
        foreign = self._foreign_pages(sources)
        for batch in self._send("/documents", self._documents(sources), BATCH_ROWS):
            for document in (item.value for item in batch):
                id = document["id"]
                self._ids.add(id)
                self._aliases.update(document.get("aliases", ()))
                if "links" in document:
                    self._sent_with_edges.add(id)
                    self._targets.update(set(document["links"]) - {id})
                if self._options.dry_run:
                    outcome = self._stored.predict(document)
                    report.outcomes[outcome] += 1
                    if outcome != "unchanged":
                        report.changes.append((outcome, id))
            self._bar.update(self._task, description=counted(len(self._ids), "document"))
        if taken := sorted(self._ids & foreign.keys()):
            report.warnings.append(
                f"{counted(len(taken), 'page')} replaced another source's, such as {taken[0]} "
                f"from {foreign[taken[0]]}. If the folder has not just moved, use --prefix"
            )

    def _documents(self, sources: Sequence[Source]) -> Iterator[Item]:
        read: set[str] = set()
        repeated = []
        for source in sources:
            for item in self._reading.documents(source):
                if item.value["id"] in read:
                    repeated.append(f"{item.value['id']} in {item.path}")
                read.add(item.value["id"])
                yield item
        if repeated:
            self._report.warnings.append(
                f"{counted(len(repeated), 'row')} repeated an id and replaced the earlier one, "
                f"such as {repeated[0]}"
            )

    def _foreign_pages(self, sources: Sequence[Source]) -> dict[str, str]:
        """Every folder has an index.md, so ids that come from paths collide by accident."""
        names = [source.name for source in sources if source.pages and source.path.is_dir()]
        return dict(self._stored.marked({"$exists": True, "$nin": names})) if names else {}

    def _store_edges(self) -> None:
        edges = {s: t for s, t in self._reading.edges.items() if s not in self._sent_with_edges}
        for source in sorted(self._stored.absent(edges.keys() - self._ids - self._aliases)):
            reason = (
                f"{counted(len(edges.pop(source)), 'link')} from {source!r}, which is not stored"
            )
            self._report.skip(self._reading.edge_files[source], reason)
        links = ({"source": s, "target": t} for s in edges for t in edges[s] if s != t)
        files = self._reading.edge_files
        items = (Item(None, str(files[link["source"]]), link, encode(link)) for link in links)
        for batch in self._send("/links", items, 10 * BATCH_ROWS):
            self._targets.update(item.value["target"] for item in batch)

    def _send(self, route: str, items: Iterable[Item], max_rows: int) -> Iterator[list[Item]]:
        def skip(item: Item, reason: str) -> None:
            self._reading.skip_row(item.path, item.row, reason)

        if self._options.dry_run:
            yield from ([item] for item in items)
            return
        for batch, reply in send(self._client, route, items, skip, max_rows):
            if route == "/documents":
                self._report.outcomes.update(
                    {k: reply[k] for k in ("created", "updated", "unchanged")}
                )
            yield batch

    def _prune(self, names: set[str]) -> None:
        report = self._report
        if report.skipped:
            report.prune_refused = "what was skipped would look deleted. Fix it, or --exclude it"
        elif self._reading.empty or not self._ids:
            report.prune_refused = (
                "a path holds no documents, as happens when a mount or a build fails"
            )
        else:
            marked = self._stored.marked({"$in": sorted(names)})
            report.pruned = [id for id, _ in marked if id not in self._ids]
            if not self._options.dry_run:
                self._client.delete(report.pruned)

    def _count_links(self) -> None:
        elsewhere = self._targets.keys() - self._ids - self._aliases
        absent = self._stored.absent(elsewhere) | elsewhere.intersection(self._report.pruned)
        self._report.dangling = Counter({id: self._targets[id] for id in sorted(absent)})
        self._report.resolved = self._targets.total() - self._report.dangling.total()


def _size(paths: Iterable[Path]) -> int:
    total = 0
    for path in paths:
        with suppress(OSError):  # reported when it is read
            total += path.stat().st_size
    return total
