"""Learning the link ranker from held-out cases, and its report."""
