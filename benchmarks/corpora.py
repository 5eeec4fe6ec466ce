"""The real corpora that the benchmarks read. docs/benchmarks.md has their format and sources."""

import gzip
import json
from pathlib import Path
from typing import Any

Document = dict[str, Any]


def read_corpus(folder: Path | str, name: str) -> list[Document]:
    path = Path(folder) / f"{name}.jsonl.gz"
    if not path.is_file():
        raise SystemExit(f"{path} is missing. docs/benchmarks.md says who publishes it.")
    with gzip.open(path, "rt", encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]
