"""How an owner steers a collection's search, and learns what readers ask."""
