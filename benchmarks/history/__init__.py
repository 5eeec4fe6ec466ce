"""Suggestions, judged by the links that editors really added later."""
