"""Ids that are a file's path or a URL."""

PAGE_EXTENSION = r"\.(?i:mdx?|markdown|[sx]?html?|txt|rst|adoc|php|aspx?|pdf|docx?)"
"""The pattern of an ending that is no part of a page's name."""
