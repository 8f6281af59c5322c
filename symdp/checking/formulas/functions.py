"""What an answer may use beyond a model's arithmetic: max, min, abs and, in a bare answer, exp, log and γ^n."""

from collections.abc import Mapping, Sequence
from itertools import product

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import LIMITS, Field, Point, normal
from symdp.algebra.numbers.isolation import IsolationBudget
from symdp.algebra.numbers.sizes import Sized, measure, require_workable, sized
from symdp.algebra.signs.conditions import has_sign, sign_form
from symdp.algebra.signs.equality import cases_of, extremum
from symdp.algebra.signs.line import Line
from symdp.checking.rounding import Numeral
from symdp.errors import LimitError, ReadError, suggestion
from symdp.syntax.evaluation import SIGNS, Evaluator
from symdp.syntax.tree import Chain, Name, Node, Operation

MAX_CONDITION_DEGREE = 100
MAX_CONDITION_SIZE = 5_000
MAX_ARGUMENT_SIZE = 20
MAX_STEPS = 100_000

_FUNCTIONS = {"exp": sympy.exp, "log": sympy.log, "ln": sympy.log, "sin": sympy.sin, "cos": sympy.cos, "tan": sympy.tan}


class Functions(Evaluator):
    """Refuses unknown names. Only with ``general`` may a value be more than a ratio of polynomials by cases."""

    def __init__(self, symbols: Mapping[str, Expr], *, general: bool = False) -> None:
        super().__init__(symbols)
        self.general, self.steps = general, 0
        self._separation = IsolationBudget()

    def sized(self, node: Node) -> Sized:
        self.spend(node)
        return super().sized(node)

    def spend(self, node: Node, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise node.span.error(f"working this out is past the limit of {MAX_STEPS:,} steps", kind=LimitError)

    def constant(self, value: Expr) -> Sized:
        """Return a value that comes from the model, and counts as one variable."""
        return sized(value) if value.is_Rational else self.arithmetic.variable(value)

    def new_symbol(self, node: Name) -> Sized:
        spelt_out = {str(value) for value in self.symbols.values()} | {"gamma"}
        names = [
            name for name, x in self.symbols.items() if name in spelt_out or (name != "lambda" and not x.is_Symbol)
        ]
        known = f"; the names here are {', '.join(names)}" if names else "; a number is expected"
        raise node.span.error(f"unknown name {node.name[:40]!r}{suggestion(node.name, names) or known}")

    def operation(self, node: Operation, operands: Sequence[Node]) -> Sized:
        if node.operator in ("max", "min"):
            return self.best(node, node.operator, [self.sized(option) for option in operands])
        if node.operator == "abs":
            if len(operands) > 1:
                raise node.span.error("abs takes one value")
            inner = self.sized(operands[0])
            return self.best(node, "max", [inner, inner._replace(value=-inner.value)])
        if node.operator == "indicator":
            truth = self.condition(operands[0])
            if truth not in (sympy.true, sympy.false):
                raise node.span.error("expected a value, not a comparison")
            return sized(sympy.S.One if truth is sympy.true else sympy.S.Zero)
        if node.operator in _FUNCTIONS:
            if not self.general:
                raise node.span.error(f"{node.operator} is not available: use + - * / ^ and roots, which stay exact")
            value = _FUNCTIONS[node.operator](self._small(node, self.sized(operands[0])))
            if value.has(sympy.zoo, sympy.I):
                raise node.span.error("this has no real value")
            return self.arithmetic.variable(value)
        return super().operation(node, operands)

    def best(self, node: Node, operator: str, options: list[Sized]) -> Sized:
        values = [option.value for option in options]
        if all(value.is_Rational or value in LIMITS for value in values):
            return options[values.index(chosen(operator == "max", values))]
        size = self.at(node, self.arithmetic.sum, options)  # no option is larger than their sum can be
        for value in values:
            self.at(node, require_workable, value)
        largest = max(size, *options, key=lambda option: (option.above.degree, option.digits))
        return largest._replace(value=chosen(operator == "max", values))

    def raised(self, node: Node, base: Sized, exponent: Sized) -> Sized:
        if not self.general or exponent.value.is_Number:
            return super().raised(node, base, exponent)
        return self.arithmetic.variable(self._small(node, base) ** self._small(node, exponent))

    def _small(self, node: Node, argument: Sized) -> Expr:
        """Return the argument of a function. sympy evaluates these, so a tower of them would never end."""
        value = argument.value
        nested = value.atoms(sympy.Function, sympy.CRootOf) or any(not p.exp.is_Number for p in value.atoms(sympy.Pow))
        if nested or value.has(*LIMITS):
            raise node.span.error("a function or a symbolic power takes only a ratio of polynomials")
        degree, digits = measure(value)
        if (1 + degree) * (1 + digits) > MAX_ARGUMENT_SIZE:
            raise node.span.error(f"this argument is past the limit of {MAX_ARGUMENT_SIZE}", kind=LimitError)
        return value

    def condition(self, node: Node) -> Boolean:
        if not isinstance(node, Chain) or "≈" not in node.relations:
            return super().condition(node)
        # In γ > 10/11 ≈ 0.909 the decimal only shows the size of the bound
        *sides, last = node.operands
        numeral, bound = Numeral.of(last, True), self.comparable(sides[-1])
        if not sides[1:] or not numeral or bound.free_symbols or not numeral.rounds(self.value(last), bound):
            raise last.span.error("a condition is exact: a decimal may only follow the value that it rounds")
        return self.condition(Chain(node.span, sides, node.relations[:-1]))

    def related(self, node: Node, operator: str, left: Expr, right: Expr) -> Boolean:
        if any(side.has(sympy.Piecewise, sympy.Max, sympy.Min) for side in (left, right)):
            return compared(left, operator, right)
        condition = super().related(node, operator, left, right)
        if isinstance(condition, sympy.Rel):
            self.at(node, self._require_decidable, sign_form(condition)[0])
        return condition

    def _require_decidable(self, difference: Expr) -> None:
        """A condition's roots are found, and told apart from those of every other condition."""
        degree, digits = measure(difference)
        if degree > MAX_CONDITION_DEGREE or degree * digits > MAX_CONDITION_SIZE:
            limits = f"{MAX_CONDITION_DEGREE} on its degree or {MAX_CONDITION_SIZE:,} on its degree times its digits"
            raise LimitError(f"this condition is past the limit of {limits}")
        require_workable(difference)
        field = Field([difference])
        if len(field.symbols) == 1:
            for polynomial in Line(field).zeros([field.element(difference)]):
                self._separation.spend_on(polynomial)


def chosen(greatest: bool, values: Sequence[Expr]) -> Expr:
    """Return the greatest or the least of some values, without letting sympy compare them."""
    finite = [value for value in values if value not in LIMITS]
    if (winning := sympy.oo if greatest else -sympy.oo) in values or not finite:
        return winning if winning in values else values[0]
    if all(value.is_Rational for value in finite):
        return max(finite) if greatest else min(finite)
    return extremum(sympy.Max if greatest else sympy.Min, finite)


def put(value: Expr, meanings: Mapping[Expr, Expr] | Point) -> Expr:
    """Substitute, also within a maximum."""
    if isinstance(value, sympy.Symbol):
        return meanings.get(value, value)
    if not value.args or value.free_symbols.isdisjoint(meanings):
        return value
    parts = [put(part, meanings) for part in value.args]
    if isinstance(value, sympy.Max | sympy.Min):
        return chosen(isinstance(value, sympy.Max), parts)
    whole: Expr = value.func(*parts, evaluate=False) if isinstance(value, sympy.Piecewise) else value.func(*parts)
    if whole is sympy.zoo:
        raise ReadError("division by zero")
    return whole


def compared(left: Expr, operator: str, right: Expr, worst: int = -1) -> Boolean:
    """Return where one value stands in a relation to another. No value ranks as the ``worst`` infinity."""

    def related(first: Expr, second: Expr) -> Boolean:
        if first not in LIMITS and second not in LIMITS:
            return has_sign(normal(first - second), *SIGNS[operator])
        mine, theirs = ({sympy.oo: 1, -sympy.oo: -1, sympy.nan: worst}.get(value, 0) for value in (first, second))
        return sympy.true if (mine > theirs) - (mine < theirs) in SIGNS[operator] else sympy.false

    return sympy.Or(*(c & d & related(x, y) for (x, c), (y, d) in product(cases_of(left), cases_of(right))))
