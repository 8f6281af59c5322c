"""Linear programs in exact arithmetic: maximise c·x subject to A x = b and x ≥ 0, by the revised simplex method.

Floats may suggest a basis. Only exact pivots, which follow Bland's rule and so end, decide anything.
"""

from collections.abc import Sequence
from typing import NamedTuple

from symdp.algebra.linear.least_norm import Vector, inner
from symdp.algebra.linear.solving import solve_linear
from symdp.algebra.numbers.quotient import ONE, ZERO, Element, are_rational, value_at
from symdp.algebra.signs.recorder import SignRecorder

_FEWEST_ROWS_TO_SUGGEST = 25
_MOST_ENTRIES_TO_SUGGEST = 30_000_000
_TOLERANCE = 1e-11


class Vertex(NamedTuple):
    """The value of each variable in an optimal basis, and the multiplier of each row."""

    x: dict[int, Element]
    y: list[Element]


class Program:
    """A is given by its sparse ``columns``. Signs are those at the recorder's point."""

    def __init__(
        self, columns: Sequence[Vector], right: Sequence[Element], costs: Sequence[Element], recorder: SignRecorder
    ) -> None:
        self._columns, self._right, self._costs, self._recorder = columns, right, costs, recorder

    def solve(self, basis: list[int]) -> Vertex | None:
        """Start from any regular basis. Return None if no x is feasible. The program must be bounded."""
        basis = self._suggested(basis)
        # Lowering the costs that could still improve makes the basis fit for dual pivots, which find a feasible one.
        excess = self._reduced(basis, self._costs)
        lowered = [c - d if self._recorder.peek(d) > 0 else c for c, d in zip(self._costs, excess, strict=True)]
        while negative := [j for j, x in self._through(basis, self._right).items() if self._recorder.peek(x) < 0]:
            leaving = basis.index(min(negative))
            row = dict(enumerate(self._multipliers(basis, [ONE if k == leaving else ZERO for k in range(len(basis))])))
            slopes = {j: -inner(column, row) for j, column in enumerate(self._columns)}
            entering = self._least_ratio({j: -d for j, d in enumerate(self._reduced(basis, lowered))}, slopes)
            if entering is None:
                return None
            basis[leaving] = entering
        while True:
            x, reduced = self._through(basis, self._right), self._reduced(basis, self._costs)
            entering = next((j for j, d in enumerate(reduced) if self._recorder.peek(d) > 0), None)
            if entering is None:
                return Vertex(x, self._multipliers(basis, [self._costs[j] for j in basis]))
            slopes = self._through(basis, [self._columns[entering].get(i, ZERO) for i in range(len(basis))])
            blocking = self._least_ratio(x, slopes)
            assert blocking is not None
            basis[basis.index(blocking)] = entering

    def _through(self, basis: list[int], right: Sequence[Element]) -> dict[int, Element]:
        """Return the weights with which the basic columns add up to a vector."""
        rows: list[dict[int, Element]] = [{} for _ in basis]
        for k, j in enumerate(basis):
            for i, entry in self._columns[j].items():
                rows[i][k] = entry
        return dict(zip(basis, solve_linear(self._recorder.field, rows, right), strict=True))

    def _multipliers(self, basis: list[int], costs: Sequence[Element]) -> list[Element]:
        return list(solve_linear(self._recorder.field, [self._columns[j] for j in basis], costs))

    def _reduced(self, basis: list[int], costs: Sequence[Element]) -> list[Element]:
        y = dict(enumerate(self._multipliers(basis, [costs[j] for j in basis])))
        return [cost - inner(column, y) for cost, column in zip(costs, self._columns, strict=True)]

    def _least_ratio(self, room: Vector, slopes: Vector) -> int | None:
        """Return the first variable with the least room over slope, among those whose slope is positive."""
        sign, best = self._recorder.peek, None
        for j in sorted(j for j, slope in slopes.items() if sign(slope) > 0):
            if best is None or sign(room[j] * slopes[best] - room[best] * slopes[j]) < 0:
                best = j
        return best

    def _suggested(self, basis: list[int]) -> list[int]:
        """Return the basis at which dual pivots in floats end, if that is regular."""
        size = len(basis) * len(self._columns)
        entries = [*self._right, *self._costs, *(entry for column in self._columns for entry in column.values())]
        if len(basis) < _FEWEST_ROWS_TO_SUGGEST or size > _MOST_ENTRIES_TO_SUGGEST or not are_rational(entries):
            return list(basis)
        import numpy as np

        try:
            with np.errstate(all="ignore"):
                found = self._in_floats(list(basis))
            self._through(found, self._right)
        except (ArithmeticError, np.linalg.LinAlgError):
            return list(basis)
        return found

    def _in_floats(self, basis: list[int]) -> list[int]:
        import numpy as np

        whole = np.zeros((len(basis), len(self._columns) + 1))
        for j, column in enumerate([*self._columns, dict(enumerate(self._right))]):
            whole[list(column), j] = [float(value_at(entry, ())) for entry in column.values()]
        tableau = np.linalg.solve(whole[:, basis], whole)
        reduced = np.array([float(value_at(cost, ())) for cost in (*self._costs, ZERO)])
        reduced -= reduced[basis] @ tableau
        for _ in range(20 * len(basis)):
            k = int(tableau[:, -1].argmin())
            able = np.flatnonzero(tableau[k, :-1] < -_TOLERANCE)
            if tableau[k, -1] >= -_TOLERANCE or not len(able):
                break
            basis[k] = j = int(able[(np.minimum(reduced[able], 0) / tableau[k, able]).argmin()])
            row = tableau[k] / tableau[k, j]
            tableau -= np.outer(tableau[:, j], row)
            tableau[k], reduced = row, reduced - reduced[j] * row
        return basis
