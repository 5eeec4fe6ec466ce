"""Rank documents by their likeness to another."""
