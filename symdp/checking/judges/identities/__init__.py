"""Claims about every state and action. The ``judge`` tries ``generic`` models, and gives a ``counterexample``."""
