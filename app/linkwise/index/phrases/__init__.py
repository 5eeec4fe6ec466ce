"""The phrases that name documents, and how the collection uses them."""
