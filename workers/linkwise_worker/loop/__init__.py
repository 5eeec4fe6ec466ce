"""Leases, lanes, child processes and pruning: how jobs get run."""
