"""One page of a format, as text and links."""
