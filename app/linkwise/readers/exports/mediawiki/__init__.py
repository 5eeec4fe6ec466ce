"""A MediaWiki XML dump."""
