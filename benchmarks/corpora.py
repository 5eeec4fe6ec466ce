"""The real corpora that the benchmarks read. None is part of Linkwise, so bring your own copy.

A data folder holds `NAME.jsonl.gz` for each: one document a line, as `POST /documents` takes it,
with the source's class, where it has one, in `metadata.label`.
"""

import gzip
import json
from pathlib import Path
from typing import Any

Document = dict[str, Any]

_ADJACENT_ENCODER = "Zhang and Lauw, from McCallum's Cora: github.com/cezhang01/Adjacent-Encoder"
_GELD = "github.com/AntoineGourru/DNEmbedding"

SOURCES = {
    "cora-ds": _ADJACENT_ENCODER,
    "cora-ha": _ADJACENT_ENCODER,
    "cora": f"Tu et al.: {_GELD}",
    "dblp": f"Tang et al. and Pan et al.: {_GELD}",
    "nyt": "Gourru et al.: github.com/brochier/idne",
    "cora-2708": "McCallum's Cora, with raw titles and abstracts: linqs.org/datasets",
    "foldoc": "Denis Howe's Free On-line Dictionary of Computing: foldoc.org",
    "postgresql-doc": "The PostgreSQL 15 manual: postgresql.org/docs/15",
    "garden": "A Markdown vault: github.com/jackyzha0/jackyzha0.github.io",
    "debian-packages": "Descriptions and dependencies in Debian's package index: debian.org",
}


def read_corpus(folder: Path | str, name: str) -> list[Document]:
    path = Path(folder) / f"{name}.jsonl.gz"
    if not path.is_file():
        source = f" It is published by {SOURCES[name]}" if name in SOURCES else ""
        raise SystemExit(f"{path} is missing.{source}")
    with gzip.open(path, "rt", encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]
