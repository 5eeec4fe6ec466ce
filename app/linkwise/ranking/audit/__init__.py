"""What an editor should look at, found in a view."""
