"""Which file names hold what."""

from pathlib import PurePath

MARKDOWN = (".md", ".markdown", ".mdx")
HTML = (".html", ".htm", ".xhtml")
RST = (".rst",)
SOURCES = (*MARKDOWN, *RST)
"""What a generator turns into pages, and never serves as it is."""
PAGES = (*MARKDOWN, *HTML, *RST, ".txt")
UNREAD = (".adoc", ".asciidoc", ".astro", ".ipynb", ".mdoc", ".njk", ".org", ".qmd", ".textile")
"""Pages that some generators build, and that no reader here takes."""
PRINTED = (".pdf", ".docx")

NDJSON = (".ndjson", ".jsonl")
TABLES = (".csv", ".tsv", ".tab")
RECORDS = (".json", *NDJSON, *TABLES)

DUMPS = (".xml", ".bz2", ".xz")
ARCHIVES = (".zip",)
READABLE = (*PAGES, *PRINTED, *RECORDS, *DUMPS)


def format_of(path: PurePath) -> str:
    """The extension in lower case, looking through `.gz` on records or a dump."""
    suffix = path.suffix.lower()
    inner = path.with_suffix("").suffix.lower() if suffix == ".gz" else ""
    inner = inner.partition("-")[0]  # Wikipedia's parts end as in `.xml-p1p41242`
    return inner if inner in (*RECORDS, ".xml") else suffix
