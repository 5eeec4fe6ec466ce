"""Turn people's files into documents."""
