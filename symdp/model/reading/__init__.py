"""From what a user passes to a model's constructor to its exact table.

``definition`` has the steps. ``shapes`` sorts every shape into ``rows``, with the help of ``columns`` and ``matrices``.
``rewards`` adds those that were kept apart, ``endings`` finds the terminal states, and ``outcomes`` reads the numbers
by the rule of ``floats``. ``labelling`` reads the other arguments. ``arrays`` needs numpy, so it is imported when used.
"""
