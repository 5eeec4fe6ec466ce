"""Which file names hold what."""

from pathlib import PurePath

MARKDOWN = (".md", ".markdown", ".mdx")
HTML = (".html", ".htm", ".xhtml")
RST = (".rst",)
PAGES = (*MARKDOWN, *HTML, ".txt")

NDJSON = (".ndjson", ".jsonl")
TABLES = (".csv", ".tsv", ".tab")
RECORDS = (".json", *NDJSON, *TABLES)


def format_of(path: PurePath) -> str:
    """The extension in lower case, looking through `.gz` on a file of records."""
    suffix = path.suffix.lower()
    inner = path.with_suffix("").suffix.lower() if suffix == ".gz" else ""
    return inner if inner in RECORDS else suffix
