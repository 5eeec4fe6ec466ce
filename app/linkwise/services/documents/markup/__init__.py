"""Documents and drafts that come as Markdown or HTML, with their links matched to a collection."""
