"""The English around the formulas.

Each parser adds rules to the one before: ``optimality``, ``clauses``, ``listing``, ``conditions``, ``prose``.
"""
