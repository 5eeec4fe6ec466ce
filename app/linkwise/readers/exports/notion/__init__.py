"""Notion's export as Markdown and CSV."""
