"""Import a site into a real service and ask over HTTP, with the prior that ships."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.history.baseline import titles_then_tfidf
from benchmarks.history.sites import TOP, Ranking, Site, unpacked
from benchmarks.service import serving
from linkwise.client import Client


def served_rankings(archive: Path) -> tuple[Site, dict[str, list[bool]]]:
    """The site as the service holds it, and by method whether each later link was found."""
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as service:
        url = f"http://127.0.0.1:{service.port}"
        with unpacked(archive) as pages:
            command = [sys.executable, "-m", "linkwise", "import", str(pages), "--url", url]
            subprocess.run(command, check=True, capture_output=True)
        client = Client(url)
        site = Site.of(archive, [{"links": [], **document} for document in client.export()])
        service.settle()

        def suggested(source: str) -> list[str]:
            reply = client.suggest_links(source, include_backlinks=True, limit=TOP)
            return [hit["id"] for hit in reply["results"]]

        def similar(source: str) -> list[str]:
            reply = client.similar(source, limit=TOP + len(site.documents[source]["links"]))
            return [hit["id"] for hit in reply["results"]]

        found = {"untrained": site.found(suggested)}
        service.train()
        methods: dict[str, Ranking] = {
            "trained": suggested,
            "similar": similar,
            "baseline": titles_then_tfidf(site),
        }
        return site, found | {name: site.found(rank) for name, rank in methods.items()}
