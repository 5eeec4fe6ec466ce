"""Text analysis, shared by training and serving."""
