"""What wikis give when asked for all of their pages."""
