"""A site's pages together, with their links resolved."""
