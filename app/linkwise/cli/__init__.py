"""The `linkwise` command."""
