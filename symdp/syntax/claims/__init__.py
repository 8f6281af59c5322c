"""The grammar of written answers: a line, a sentence or a whole worked solution. Nothing here judges.

``statements`` reads a whole text into ``nodes``, and ``parts`` reads a question or one value. Both take their tokens
from ``text``, and their rules from ``formulas`` and ``sentences``. ``lists`` and ``columns`` cut up tables.
"""
