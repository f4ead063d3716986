"""One file for each command. Each takes a snapshot and gives an outcome, and does no I/O."""
