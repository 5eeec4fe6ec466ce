"""`linkwise evaluate`."""
