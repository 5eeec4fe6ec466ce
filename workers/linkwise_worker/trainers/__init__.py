"""Fit each model to a network of documents."""
