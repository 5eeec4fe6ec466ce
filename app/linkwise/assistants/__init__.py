"""`linkwise mcp`: a collection as tools for assistants."""
