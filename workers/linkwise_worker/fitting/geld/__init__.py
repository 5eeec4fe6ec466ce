"""Training GELD."""
