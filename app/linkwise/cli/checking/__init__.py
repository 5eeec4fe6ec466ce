"""`linkwise check`: the broken and the missing links of a folder, with no service."""
