"""The fitting process and its trainers."""
