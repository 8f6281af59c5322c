"""Sympy values, put together directly in the form that sympy's own evaluation would give them.

Evaluation costs several times more than solving the model. This is the one module that uses sympy's internals.
Each shortcut is compared with the public route on first use, and gives way to it if they differ.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, cmp_to_key
from itertools import compress
from typing import Any, Generic, ParamSpec, TypeVar, cast

import sympy
from sympy import Add, Expr, Integer, Mul, Pow
from sympy.logic.boolalg import Boolean

from symdp.algebra.collector import collector_paused
from symdp.algebra.numbers.polynomials import Exponents, WholeTerms

_Key = tuple[object, ...]
_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value", bound=sympy.Basic)

_internal: Any = sympy  # the stubs describe only what is public
_X, _Y = sympy.Symbol("x"), sympy.Symbol("y")


class Shortcut(Generic[_Arguments, _Value]):
    """A function with two routes. ``samples`` calls the route that it is given on a few arguments."""

    def __init__(
        self,
        direct: Callable[_Arguments, _Value],
        public: Callable[_Arguments, _Value],
        samples: Callable[[Callable[_Arguments, _Value]], list[_Value]],
    ) -> None:
        self.direct, self.public, self.samples = direct, public, samples

    @cached_property
    def route(self) -> Callable[_Arguments, _Value]:
        try:
            agrees = all(map(_is_same, self.samples(self.direct), self.samples(self.public)))
        except Exception:  # a changed internal can fail in any way
            agrees = False
        return self.direct if agrees else self.public

    def __call__(self, *arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Value:
        return self.route(*arguments, **keywords)


def _is_same(built: sympy.Basic, ordinary: sympy.Basic) -> bool:
    slots = (slot for kind in type(ordinary).__mro__ for slot in getattr(kind, "__slots__", ()))
    return (
        (built, hash(built), built.args) == (ordinary, hash(ordinary), ordinary.args)
        and all(hasattr(built, slot) for slot in slots if hasattr(ordinary, slot))
        and all(map(_is_same, built.args, ordinary.args))
    )


def _node(kind: type[_Value], *arguments: sympy.Basic, **slots: object) -> _Value:
    node: _Value = _internal.Basic.__new__(kind, *arguments)
    for slot, value in slots.items():
        setattr(node, slot, value)
    return node


class Monomials(dict[Exponents, tuple[tuple[Expr, ...], _Key]]):
    """The factors of each monomial in some symbols, with keys in the order of ``Basic.compare``."""

    def __init__(self, symbols: Sequence[sympy.Symbol]) -> None:
        self.symbols = symbols
        self.are_plain = all(type(symbol) is sympy.Symbol for symbol in symbols)  # subclasses sort elsewhere
        self._powers: list[tuple[Expr, ...]] = []

    @cached_property
    def _power(self) -> Callable[[int, int], tuple[_Key, Expr]]:
        symbols = self.symbols
        in_order = sorted(symbols, key=cmp_to_key(_internal.Basic.compare))

        @cache
        def power(k: int, e: int) -> tuple[_Key, Expr]:
            factor = symbols[k] if e == 1 else _node(Pow, symbols[k], Integer(e), is_commutative=True)
            return (2 if e == 1 else 3, in_order.index(symbols[k]), e), factor

        return power

    def __missing__(self, exponents: Exponents) -> tuple[tuple[Expr, ...], _Key]:
        keyed = sorted(self._power(k, e) for k, e in enumerate(exponents) if e)
        self[exponents] = tuple(factor for _, factor in keyed), tuple(key for key, _ in keyed)
        return self[exponents]

    def powers(self, count: int) -> list[tuple[Expr, ...]]:
        """Return the factors of at least so many powers of the only symbol."""
        if len(self._powers) < count:
            self._powers = [self[k,][0] for k in range(count)]
        return self._powers


def _evaluated_polynomial(monomials: Monomials, terms: WholeTerms) -> Expr:
    pairs = terms.items() if isinstance(terms, dict) else (((k,), c) for k, c in enumerate(terms))
    return Add(*(Mul(c, *map(pow, monomials.symbols, exponents)) for exponents, c in pairs))


@collector_paused()
def _polynomial(monomials: Monomials, terms: WholeTerms) -> Expr:
    """Sort the terms by their class, their length and their arguments."""
    if not monomials.are_plain:
        return _evaluated_polynomial(monomials, terms)
    if isinstance(terms, dict):
        coefficients, known = list(terms.values()), [monomials[exponents] for exponents in terms]
        factors = [own for own, _ in known]
        keys = [(*_rank(c, own), c, key) for c, (own, key) in zip(coefficients, known, strict=True)]
        order = sorted(range(len(keys)), key=keys.__getitem__)
    else:
        coefficients, factors = terms, monomials.powers(len(terms))
        order = [0, *sorted(compress(range(1, len(terms)), terms[1:]), key=terms.__getitem__)]
        if 1 in terms or -1 in terms:
            order.sort(key=lambda k: _rank(coefficients[k], factors[k]))
    total: Expr = _internal.Add._from_args(tuple(_products(order, coefficients, factors)), True)
    return total


def _rank(coefficient: int, factors: tuple[Expr, ...]) -> tuple[int, int]:
    if not factors:
        return 0, 0
    return (len(factors), 2) if coefficient == 1 else (len(factors) + 1, coefficient != -1)


def _products(order: list[int], coefficients: list[int], factors: list[tuple[Expr, ...]]) -> list[Expr]:
    """Long integers skip sympy's cache, which they would only flush."""
    bare, integer, product = object.__new__, _internal.Integer, _internal.Mul
    integer_facts, product_facts = integer.default_assumptions, product.default_assumptions
    found = []
    for k in order:
        c, monomial = coefficients[k], factors[k]
        if monomial and (c > 1 or c < -1):
            number, term = bare(integer), bare(product)
            number.p, number._args = c, ()
            number._mhash, number._assumptions = None, integer_facts
            term._args, term.is_commutative = (number,) + monomial, True  # noqa: RUF005 (twice as quick)
            term._mhash, term._assumptions = None, product_facts
            found.append(term)
        elif c:
            found.append(product._from_args(monomial if c == 1 else (Integer(c), *monomial), True))
    return found


_SAMPLE_TERMS = {(0, 0): 3, (1, 0): 1, (0, 1): -1, (2, 0): -2, (0, 2): 1, (1, 1): 1, (1, 2): 5, (2, 1): -1, (3, 0): 7}

polynomial = Shortcut(
    _polynomial,
    _evaluated_polynomial,
    lambda route: [route(Monomials((_Y, _X)), dict(_SAMPLE_TERMS.items())), route(Monomials([_X]), [3, 5, 1, -1])],
)
"""A polynomial with integer coefficients, from its terms."""


def _ratio(numerator: Expr, denominator: Expr) -> Expr:
    if not denominator.is_Add:
        return numerator / denominator
    reciprocal = _node(Pow, denominator, sympy.S.NegativeOne, is_commutative=True)
    return _node(Mul, reciprocal, numerator, is_commutative=True) if numerator.is_Add else numerator * reciprocal


ratio = Shortcut(_ratio, lambda numerator, denominator: numerator / denominator, lambda route: [route(_X + 2, _X + 3)])
"""The ratio of two coprime polynomials."""


def _piecewise(branches: Iterable[tuple[Expr, Boolean]]) -> Expr:
    pairs = [_node(_internal.functions.elementary.piecewise.ExprCondPair, *branch) for branch in branches]
    whole: Expr = pairs[0].expr if pairs[0].cond is sympy.true else _node(sympy.Piecewise, *pairs)
    return whole


piecewise = Shortcut(
    _piecewise,
    lambda branches: sympy.Piecewise(*branches, evaluate=False),
    lambda route: [route([(_X, _X < 1), (_Y, sympy.true)]), route([(_X, sympy.true)])],
)
"""An unevaluated ``Piecewise``, without searching each condition for a nested one."""


def _conjunction(bounds: Sequence[Boolean]) -> Boolean:
    if len(bounds) < 2:
        return sympy.And(*bounds)
    in_order = sorted(bounds, key=lambda bound: (_count_nodes(bound), bound.class_key()))
    return _node(sympy.And, *in_order, _argset=frozenset(bounds))


def _count_nodes(expression: sympy.Basic) -> int:
    if isinstance(expression, sympy.CRootOf):  # as its index and its polynomial, which is not worth building
        constant, linear, *higher = map(int, reversed(expression.poly.rep.to_list()))
        sizes = [bool(constant), bool(linear) + 2 * (linear not in (0, 1)), *(3 if c == 1 else 5 for c in higher if c)]
        return 3 + sum(sizes)
    return 1 + sum(map(_count_nodes, expression.args))


conjunction = Shortcut(
    _conjunction,
    lambda bounds: sympy.And(*bounds),
    lambda route: [route([_X > 0, _X <= 1]), route([_X < _Y + 1, _X >= 0])],
)
"""``And`` of the ends of an interval. sympy sorts them by writing out each root many times."""


def _connective(kind: Callable[..., Boolean], parts: Sequence[Boolean]) -> Boolean:
    return _node(cast(type[Boolean], kind), *parts, _argset=frozenset(parts))


connective = Shortcut(_connective, lambda kind, parts: kind(*parts), lambda route: [route(sympy.Or, [_X > 0, _Y > 0])])
"""``And`` or ``Or`` of distinct parts, in the order given. sympy takes minutes to sort long inequalities."""


def _interval(low: Expr, high: Expr, low_open: bool, high_open: bool) -> sympy.Set:
    return _node(sympy.Interval, low, high, sympy.S(low_open), sympy.S(high_open))


interval = Shortcut(_interval, sympy.Interval, lambda route: [route(sympy.S.Zero, sympy.S.One, True, False)])
"""An ``Interval`` whose ends are known to be in order. sympy would compare them numerically."""


def _extremum(kind: type[Expr], options: Sequence[Expr]) -> Expr:
    return _node(kind, *options, _argset=frozenset(options))


max_or_min: Shortcut[[Any, Sequence[Expr]], Expr] = Shortcut(
    _extremum, lambda kind, options: kind(*options, evaluate=False), lambda route: [route(sympy.Max, [_X, _Y])]
)
"""A ``Max`` or a ``Min`` of distinct options. sympy sorts them numerically, even when told not to evaluate."""


def _root(coefficients: Sequence[int], index: int) -> Expr:
    scale, scaled = _internal.polys.polyroots.preprocess_roots(sympy.Poly(coefficients, _X))
    root: Expr = scale * _internal.CRootOf._new(scaled, index)
    return root


root_of = Shortcut(
    _root,
    lambda coefficients, index: sympy.CRootOf(sympy.Poly(coefficients, _X), index),
    lambda route: [route([1, 0, -4, -8], 0)],
)
"""A ``CRootOf`` of an irreducible polynomial, highest power first, without factoring it again in pure Python."""
