"""One side of a claim. Each parser adds rules to the one before: ``notation``, ``references``, ``sums``."""
