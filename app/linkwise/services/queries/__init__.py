"""Reads that are answered from a live view."""
