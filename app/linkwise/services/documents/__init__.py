"""Writes, and stored documents as they were written."""
