"""Reproduce the tables and figures of both papers, with the trainers that the service runs."""
