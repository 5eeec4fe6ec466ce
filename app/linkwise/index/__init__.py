"""Indexes of words, links, vectors and metadata, and the live view over them."""
