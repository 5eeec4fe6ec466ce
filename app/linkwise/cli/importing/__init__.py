"""`linkwise import`: files in, and a report of what became of them."""
