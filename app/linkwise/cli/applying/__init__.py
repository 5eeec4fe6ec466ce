"""`linkwise apply`: accepted links into the files of a folder."""
