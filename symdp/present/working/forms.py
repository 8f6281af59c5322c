"""The parts of the general equations: random variables, sums and backups, in the shape of a notation."""

from collections.abc import Sequence
from dataclasses import replace

from symdp.present.working.notation import Chosen, Notation
from symdp.typeset.formula.build import ONE, add, minus, negative, times
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.names import Call, Index, Letters, Listing, Mark, conditional, maths, name
from symdp.typeset.formula.nodes import Atom, Brackets, Node, Number, Operator, Power
from symdp.typeset.formula.printers import ASCII, LATEX

_EXPECTATION = Letters("E", "blackboard")
_PROBABILITY = Letters("Pr", "function")


def _timed(letter: Atom, time: int | str) -> Atom:
    index = time if isinstance(time, str) else f"t+{time}" if time else "t"
    return Chosen(letter, maths(index))


class Forms:
    """A notation's symbols as nodes. Without ``actions`` they are those of a reward process."""

    def __init__(self, notation: Notation, *, actions: bool = True, discounted: bool = True) -> None:
        def atom(role: str) -> Atom:
            return notation._atom(role, policy=actions)

        self._form, self._actions = notation.form, actions
        self.v, self.q, self.v_star, self.q_star = map(atom, ("v", "q", "v_star", "q_star"))
        self.s, self.next_s, self.a, self.next_a = map(atom, ("state", "next_state", "action", "next_action"))
        self.gamma, self.pi, self._p, self._r = map(atom, ("discount", "policy", "probability", "reward"))
        self._discount = self.gamma if discounted else ONE
        self._matrix, self._rewards, self._return = map(atom, ("matrix", "rewards", "returns"))
        star = Mark("*")
        self.pi_star = Chosen(self.pi, star) if "_{*}" in LATEX.write(self.v_star) else Chosen(self.pi, above=star)
        self._pair = (self.s, self.a) if actions else (self.s,)

    def _variable(self, value: Atom, time: int | str, equals: Node | None) -> Node:
        """A random variable is the capital of the letter for its values."""
        variable = _timed(name(ASCII.write(value)[0].upper()), time)
        return variable if equals is None else equation(variable, equals)

    def S(self, time: int, equals: Node | None = None) -> Node:
        return self._variable(self.s, time, equals)

    def A(self, time: int, equals: Node | None = None) -> Node:
        return self._variable(self.a, time, equals)

    def R(self, time: int, equals: Node | None = None) -> Node:
        return self._variable(self._r, time, equals)

    def G(self, time: int | str) -> Node:
        return _timed(self._return, time)

    def one_step(self) -> Node:
        return add([self.R(1), times(self.gamma, self.G(1))])

    def history(self) -> list[Node]:
        """What is known after one step, by its values alone so that it fits the line."""
        return [self.s, self.a, *([self._r] if self._form == "joint" else []), self.next_s]

    def E(self, what: Node, given: Sequence[Node], policy: Atom | None = None, *, plain: bool = False) -> Node:
        head = _EXPECTATION if plain else Chosen(_EXPECTATION, policy or self.pi)
        return replace(conditional(head, what, *given), shape="[]")

    def Pr(self, event: Node, given: Sequence[Node]) -> Node:
        return conditional(_PROBABILITY, event, *given)

    def sum(self, *indices: Atom) -> Node:
        return Operator("sum", Index((indices[0], Mark(","), *indices[1:])) if indices[1:] else indices[0])

    def best(self, index: Atom, *, minimize: bool = False) -> Node:
        return Operator("min" if minimize else "max", index)

    def pair(self, head: Atom, *, later: bool = False) -> Node:
        return Call(head, Listing((self.next_s, self.next_a) if later else (self.s, self.a)))

    def over_policy(self, *, later: bool = False) -> tuple[Node, ...]:
        s, a = (self.next_s, self.next_a) if later else (self.s, self.a)
        return (self.sum(a), conditional(self.pi, a, s)) if self._actions else ()

    def ahead(self, future: Node) -> Node:
        """Return the expectation of ``future`` over the next state."""
        chance: Node = conditional(self._p, self.next_s, *self._pair)
        if self._form == "indexed":
            chance = Chosen(self._p, Index((self.s, self.next_s)), self.a if self._actions else None)
        return times(self.sum(self.next_s), chance, future)

    def backup(self, future: Node, over: Sequence[Node] = ()) -> Node:
        """Return the expected reward plus the discounted ``future``, with ``over`` a sum or a max over the actions."""
        pair, following, discount = self._pair, self.next_s, self._discount
        if self._form == "joint":
            chance = conditional(self._p, Listing((following, self._r)), *pair)
            worth = Brackets(add([self._r, times(discount, future)]), "[]")
            return times(*over, self.sum(following, self._r), chance, worth)
        if self._form == "transition":
            worth = Brackets(add([Call(self._r, Listing((*pair, following))), times(discount, future)]), "[]")
            return times(*over, self.ahead(worth))
        if self._form == "state":
            return add([Call(self._r, self.s), times(discount, *over, self.ahead(future))])
        paid: Node = Call(self._r, Listing(pair))
        if self._form == "indexed":
            paid = Chosen(self._r, self.s, self.a if self._actions else None)
        return times(*over, add([paid, times(discount, self.ahead(future))]))

    def bellman_v(self) -> Relation:
        return equation(Call(self.v, self.s), self.backup(Call(self.v, self.next_s), self.over_policy()))

    def bellman_q(self) -> Relation:
        onward = times(*self.over_policy(later=True), self.pair(self.q, later=True))
        return equation(self.pair(self.q), self.backup(onward))

    def optimal_v(self, *, minimize: bool = False) -> Relation:
        over = [self.best(self.a, minimize=minimize)] if self._actions else []
        return equation(Call(self.v_star, self.s), self.backup(Call(self.v_star, self.next_s), over))

    def in_matrices(self, *, discounted: bool) -> tuple[Relation, Relation]:
        """Return (I - γP) v = r, and its solution."""
        matrix = minus(name("I"), times(*([self.gamma] if discounted else []), self._matrix))
        inverse = Power(matrix, negative(Number("1")))
        return equation(times(matrix, self.v), self._rewards), equation(self.v, times(inverse, self._rewards))
