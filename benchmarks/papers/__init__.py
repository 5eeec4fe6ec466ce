"""Reproduce the main results of both papers, with the trainers that the service runs."""
