"""Rank documents for a search."""
