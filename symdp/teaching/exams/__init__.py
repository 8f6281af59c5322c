"""Setting an exam.

``reading`` makes a ``plan`` of the file, with the ``subjects`` that it is about. ``searching`` finds values that meet
its wishes, and each set gives a ``variant``. ``exam`` is the result, which ``handouts`` writes out.
"""
