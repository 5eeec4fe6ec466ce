"""Suggest the links that a document lacks."""
