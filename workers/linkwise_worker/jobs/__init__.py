"""What each kind of job computes."""
