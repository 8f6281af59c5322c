"""Finding the values of variants.

``search`` goes through the candidates. ``wishes`` and ``fairness`` rule some out, by ``closed_forms`` where they can.
"""
