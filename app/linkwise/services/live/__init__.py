"""The views that a process serves, and how they follow the store."""
