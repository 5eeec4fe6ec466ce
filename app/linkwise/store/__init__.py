"""SQL tables and queries, and the artefact store."""
