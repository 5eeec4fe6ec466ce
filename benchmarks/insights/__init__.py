"""Nearest words, topics and the audit, beside simple baselines."""
