"""`linkwise check`: its speed, its verdicts and its repairs."""
