"""Candidates, features, scores and reasons: one code for training and serving."""
