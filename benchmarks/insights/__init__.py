"""Nearest words, topics, the audit and each model's own cosine, beside simple baselines."""
