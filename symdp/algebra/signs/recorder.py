"""Comparisons that remember what they rested on, so that an answer found at one point holds on a whole cell."""

from collections.abc import Callable, Sequence

from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import Field, Point, sign
from symdp.algebra.numbers.polynomials import evaluated
from symdp.algebra.numbers.quotient import Element, Quotient, cancelled, quotient
from symdp.algebra.numbers.roots import Real, sign_of, to_rational
from symdp.algebra.signs.conditions import all_of, has_sign
from symdp.algebra.signs.line import Cell, Line, span
from symdp.algebra.signs.screening import Residual, Screened, screened

_MOST_TESTS_WRITTEN_OUT = 200
_FEWEST_TO_SCREEN = 40


class SignRecorder:
    """Decides signs at one point, which may be left out if the field has no symbols.

    An algorithm that compares only through it gives the same answer wherever all of ``tests`` come out the same.
    With ``gap`` set, that is promised only inside that interval of the one symbol, where no value may have a pole.
    """

    def __init__(self, field: Field, point: Point | None = None) -> None:
        self.field, self._point = field, point or {}
        self.gap: Cell | None = None
        self._screened: Screened | None = None  # the last
        values = [self._point[symbol] for symbol in field.symbols]
        plain = not field.numbers and all(value.is_Rational for value in values)
        self.rationals = [to_rational(value) for value in values] if plain else None
        self._denominator = field.one, 1  # the last one, which the next mostly shares, and its sign
        self.tests: list[tuple[Element, tuple[int, ...]]] = []

    def peek(self, element: Element) -> int:
        """Return a sign on which the answer will not depend."""
        if not isinstance(element, Quotient) or not self.field.symbols:
            return self.field.sign(element)
        if self.rationals is None:
            return sign(self.field.value_at(element, self._point))
        if element.denominator is not self._denominator[0]:
            self._denominator = element.denominator, sign_of(evaluated(element.denominator, self.rationals))
        return sign_of(evaluated(element.numerator, self.rationals)) * self._denominator[1]

    def require(self, element: Element, *signs: int) -> None:
        if isinstance(element, Quotient) and self.field.symbols and not self.field.is_zero(element):
            self.tests.append((element, signs))

    def sign(self, element: Element) -> int:
        found = self.peek(element)
        self.require(element, found)
        return found

    def is_zero(self, element: Element) -> bool:
        zero = self.peek(element) == 0
        self.require(element, *((0,) if zero else (-1, 1)))
        return zero

    def screened(
        self, factor: Element, x: Sequence[Element], residuals: Sequence[Residual], exact: Callable[[int], Element]
    ) -> list[Element]:
        """Return each ``exact`` residual, or -1 for some that stay negative while the others keep their signs."""
        if not (self.gap and self.rationals and len(residuals) >= _FEWEST_TO_SCREEN):
            return list(map(exact, range(len(residuals))))
        point = Real.rational(self.rationals[0])
        self._screened = screened(Line(self.field), point, self.gap, factor, x, residuals, exact)
        return self._screened.residuals

    def cell(self, point: Real, within: Cell) -> Cell:
        """Return the cell around the rational point, for one symbol: it ends at the tests' nearest roots or poles."""
        line, tests = Line(self.field), [test for test, _ in self.tests]
        if self._screened:
            _, within, searched = self._screened
            tests = [test for test in tests if not any(test is contender for contender in searched)]
        return within if within.is_point else line.cell_around(line.zeros(tests, poles=not self.gap), point, within)

    def forget(self) -> None:
        self.tests, self._screened = [], None

    def aside(self) -> "SignRecorder":
        """Return a recorder at the same point for a search whose outcome is proved separately."""
        return SignRecorder(self.field, self._point)

    def condition(self) -> Boolean:
        """Return the cell: polynomial inequalities under which every test comes out as it did."""
        if len(self.tests) > _MOST_TESTS_WRITTEN_OUT and self.rationals and len(self.rationals) == 1:
            return self._interval(Real.rational(self.rationals[0]))
        parts = []
        for element, signs in self.tests:
            lowest = cancelled(element)
            if isinstance(lowest, Quotient):
                top, bottom = (quotient(part, self.field.one) for part in (lowest.numerator, lowest.denominator))
                side = self.peek(bottom)
                parts.append(has_sign(self.field.to_sympy(bottom), side))
                parts.append(has_sign(self.field.to_sympy(top), *(side * s for s in signs)))
        return all_of(parts)

    def _interval(self, point: Real) -> Boolean:
        """Return only the part of the cell that holds the point, between the nearest roots."""
        line, tests = Line(self.field), [(cancelled(element), signs) for element, signs in self.tests]
        cell = line.cell_around(line.zeros(element for element, _ in tests), point, Cell(None, None))

        def is_open(end: Real | None) -> bool:
            """No test changes its sign on the way to an end, so only those that are 0 or infinite there can fail."""
            return end is None or any(
                line.sign(element, end) not in signs
                for element, signs in tests
                if any(map(end.is_root_of, line.zeros([element])))
            )

        bounds = span(cell, cell)._replace(low_open=is_open(cell.low), high_open=is_open(cell.high))
        return all_of(bounds.inequalities(self.field.symbols[0]))
