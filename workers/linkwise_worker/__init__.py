"""The background worker: trains models and builds indexes."""
