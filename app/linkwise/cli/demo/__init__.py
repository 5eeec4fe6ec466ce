"""`linkwise demo` and its corpus."""
