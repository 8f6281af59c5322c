"""A model's equations with its numbers put in, and how much of them each level of detail has room for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import cache, cached_property
from typing import NamedTuple, Self

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import Point, normal
from symdp.analysis.backup import action_value
from symdp.analysis.bellman import unknowns_for
from symdp.analysis.result import ActionValues, Values, is_formula, payoff
from symdp.errors import LabelError, SymdpError
from symdp.model.labels import Action, State, is_label, unknown
from symdp.model.mdp import MDP
from symdp.model.policy import Policy
from symdp.model.processes import MRP
from symdp.model.question import minimizes
from symdp.present.parts.compact import matrices
from symdp.present.parts.conditions import caveats
from symdp.present.parts.grids import grid
from symdp.present.parts.policies import acting, arrivals, circumstances
from symdp.present.parts.symbols import GAMMA
from symdp.present.parts.values import best_among, equalities, linear, stated
from symdp.present.parts.words import Words, counted
from symdp.present.working.decimals import pending
from symdp.present.working.derivation import Options, Step
from symdp.present.working.forms import Forms
from symdp.typeset.document.blocks import Block, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ONE, ZERO, add, coefficient, factors_of, signed, split_sign, times
from symdp.typeset.formula.compound import Extremum, Relation, equation
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Label, applied
from symdp.typeset.formula.nodes import Atom, Brackets, Fraction, Node, Product, Sum
from symdp.typeset.formula.printers import LATEX, UNICODE

Choice = Mapping[Action, sympy.Expr]

LINE = 270.0  # pt that the right side of an equation has on a slide or a page

UNDISCOUNTED = equation(GAMMA, ONE)
_MOST_BOXED = 8
_LONG_DENOMINATOR, _PLACES_IN_A_TABLE = 1000, 3
_MOST_TERMINALS_NAMED = 3


class DetailLimits(NamedTuple):
    """What a level of detail shows before it abridges."""

    rows: int  # printed rows of working in one step
    samples: int  # equations that stand for the rest, where not all fit
    results: int  # printed rows of results
    transitions: int
    unknowns: int  # that are found together by substitution
    pieces: int


_ROOMS = {
    "brief": DetailLimits(16, 2, 30, 0, 0, 8),
    "normal": DetailLimits(30, 3, 50, 24, 5, 10),
    "full": DetailLimits(200, 20, 600, 150, 8, 50),
}


def weighted(weight: Node, value: Node) -> Node:
    """Return weight × value with the value still in sight, even if it is 1 or negative."""
    if weight == ONE:
        return value
    shown = Brackets(value) if isinstance(value, Sum | Product) else value
    sign, weight = split_sign(weight)
    return signed(sign, Product((*factors_of(weight), shown)))


def rows_of(line: Relation) -> int:
    """Estimate the printed rows of an equation. A wide fraction is given in halves, and a wide max is stacked."""
    parts = [part for side in line.sides[1:] for part in (side, *side.children) if LATEX.width(part) > LINE]
    stacked = (len(part.options) for part in parts if isinstance(part, Extremum))
    halved = sum(isinstance(part, Fraction) for part in parts)
    return max([1 + int(sum(LATEX.width(side) for side in line.sides[1:]) // LINE) + halved, *stacked])


def collected(mdp: MDP, state: State, action: Action, unknown: Callable[[State], Node]) -> Node:
    """Return an action's expected reward, then one term for each state that it can lead to."""
    chances = arrivals(mdp, state, action)
    weights = ((s, normal(mdp.gamma * chances[s])) for s in sorted(chances, key=mdp.states.index) if mdp.actions[s])
    return linear(mdp.r(state, action), ((weight, unknown(s)) for s, weight in weights if weight != 0), mdp.gamma)


class Writer:
    """Writes about one model. Its unknowns are ``v(state)`` and ``q(state, action)``, with the given heads."""

    def __init__(self, mdp: MDP, options: Options, v: Atom, q: Atom, *, minimize: bool | None = None) -> None:
        self.mdp, self.options, self.room = mdp, options, _ROOMS[options.detail]
        self.brief, self.full = options.detail == "brief", options.detail == "full"
        self.minimize = minimizes(mdp, minimize)
        self.payoff = payoff(self.minimize)
        self.notation = options.notation._for_costs() if self.minimize else options.notation
        self.forms = Forms(self.notation, actions=not isinstance(mdp, MRP))
        self.acting = acting(mdp)
        self.head, self._q_head = v, q
        self.known: Values = dict(zip(self.acting, unknowns_for("v", zip(self.acting)), strict=True))
        self.value: Callable[[sympy.Basic], Node] = cache(
            lambda x: pending(x, options.rounded) or formula(x, mdp.gamma)
        )
        self.number: Callable[[sympy.Expr], Node] = cache(lambda x: coefficient(self.value(x)))
        if options.notation.form == "state":
            for state in self.acting:
                if len({normal(mdp.r(state, action)) for action in mdp.actions[state]}) > 1:
                    raise SymdpError(
                        f"notation: rewards on states do not fit this model, since in {state!r} the reward depends on "
                        "the action; use the notation russell_norvig"
                    )

    @cached_property
    def _known_q(self) -> ActionValues:
        pairs = self.pairs(self.acting)
        return dict(zip(pairs, unknowns_for("q", pairs), strict=True))

    def about(self, v: Atom, values: Values, q: Atom | None = None, action_values: ActionValues | None = None) -> Self:
        """Return a writer whose v and q name tables that are known, such as those of one sweep."""
        other = copy(self)
        other.head, other.known = v, values
        if q is not None and action_values is not None:
            other._q_head, other._known_q = q, action_values
        return other

    def v(self, state: State) -> Node:
        return applied(self.head, state, meaning=self.known.get(state, sympy.S.Zero))

    def q(self, state: State, action: Action) -> Node:
        return applied(self._q_head, state, action, meaning=self._known_q[state, action])

    def operand(self, value: sympy.Expr) -> Node:
        """Return a value as it stands inside a backup, where a fraction is as small as the probabilities."""
        return self.number(value) if value.is_Rational else self.value(value)

    def backup(self, state: State, choice: Choice, worth: Callable[[State], Node | None]) -> Node:
        """Return a backup in the notation's form with nothing multiplied out. A state worth None is never reached."""
        if self.options.notation.form == "state":
            ahead = add(times(self.number(w), self.expected(state, a, worth)) for a, w in choice.items())
            return self._return(self.mdp.r(state, next(iter(choice))), ahead, bare=True)
        terms = [(w, self._action(state, a, worth, alone=len(choice) == 1)) for a, w in choice.items()]
        return add(times(self.number(weight), term) for weight, term in terms)

    def best_backup(self, state: State, worth: Callable[[State], Node]) -> Node:
        """Return the best of the actions' backups. A reward that every outcome shares stands once, in front."""
        actions = self.mdp.actions[state]
        rewards = [r for action in actions for _, _, r in self.mdp.outcomes(state, action)]
        shared = len(set(rewards)) == 1 and len(rewards) > len(actions)
        if actions[1:] and (shared or self.notation.form == "state"):
            ahead = best_among((self.expected(state, action, worth) for action in actions), self.minimize)
            return self._return(self.mdp.r(state, actions[0]), ahead, bare=True)
        return best_among((self.backup(state, only(action), worth) for action in actions), self.minimize)

    def _return(self, reward: sympy.Expr, ahead: Node, *, bare: bool) -> Node:
        discount = self.number(self.mdp.gamma)
        later = Brackets(ahead) if discount == ONE and isinstance(ahead, Sum) and len(ahead.terms) == 1 else ahead
        future = weighted(discount, later)
        if bare and reward == 0:
            return ahead if discount == ONE else future
        return add([self.number(normal(reward)), future])

    def expected(self, state: State, action: Action, worth: Callable[[State], Node | None]) -> Node:
        """Return the mean worth of the next state."""
        chances = arrivals(self.mdp, state, action).items()
        return add(weighted(self.number(p), node) for s, p in chances if (node := worth(s)))

    def _action(self, state: State, action: Action, worth: Callable[[State], Node | None], *, alone: bool) -> Node:
        if self.options.notation.form in ("expected", "indexed"):
            whole = self._return(self.mdp.r(state, action), self.expected(state, action, worth), bare=alone)
            return whole if alone else Brackets(whole, "[]")
        outcomes = [(p, node, r) for p, s, r in self.mdp.outcomes(state, action) if (node := worth(s))]
        if alone and len(outcomes) == 1 and outcomes[0][0] == 1:
            return self._return(outcomes[0][2], outcomes[0][1], bare=True)
        return add(times(self.number(p), Brackets(self._return(r, node, bare=False), "[]")) for p, node, r in outcomes)

    def successors(self, state: State, actions: Iterable[Action] | None = None) -> list[State]:
        actions = self.mdp.actions[state] if actions is None else actions
        return list(dict.fromkeys(s for action in actions for _, s, _ in self.mdp.outcomes(state, action)))

    def fitting(self, lines: Iterable[Relation], rows: int) -> tuple[list[Relation], bool]:
        """Return the first lines that fit so many rows, and whether that is all. Later ones are not even built."""
        kept: list[Relation] = []
        for line in lines:
            rows -= rows_of(line)
            if rows < 0 and kept:
                return kept, False
            kept.append(line)
        return kept, True

    def step(
        self, words: Words, lines: Iterable[Relation], count: int, where: Boolean = sympy.true, *, long: bool = False
    ) -> Step:
        """Return a step with all ``count`` lines, or a few that show the pattern. ``long`` ones get less room."""
        kept, whole = self.fitting(lines, self.room.rows * 3 // 5 if long else self.room.rows)
        whole &= len(kept) <= 2 * self.room.rows // 3
        kept = kept if whole else kept[: self.room.samples]
        rest = count - len(kept)
        others = "The last equation is" if rest == 1 else f"The other {rest:,} equations are"
        after = (paragraph(f"{others} formed in the same way."),) if rest else ()
        return Step(paragraph(*words), tuple(kept), where=where, after=after)

    def results(
        self, words: Words, lines: Iterable[Relation], count: int, where: Boolean = sympy.true, *, boxed: bool = True
    ) -> Step:
        kept, whole = self.fitting(lines, self.room.results)
        kept = kept if whole else self.fitting(kept, self.room.results // 3)[0]
        after = () if whole else (paragraph(f"This leaves out {counted(count - len(kept), 'more value')}."),)
        boxed &= whole and sum(map(rows_of, kept)) <= _MOST_BOXED
        return Step(paragraph(*words), tuple(kept), True, where=where, boxed=boxed, after=after)

    def stated(self, state: State, values: Values) -> Relation:
        return Relation((self.v(state), self.value(values[state])), ("has" if values[state] is sympy.nan else "=",))

    def values(
        self, words: Words, states: Sequence[State], values: Values, where: Boolean = sympy.true, *, boxed: bool = False
    ) -> Step:
        """Return the ``results`` v(s) = value of some states."""
        return self.results(words, (self.stated(state, values) for state in states), len(states), where, boxed=boxed)

    def pairs(self, states: Iterable[State]) -> list[tuple[State, Action]]:
        return [(state, action) for state in states for action in self.mdp.actions[state]]

    def table_style(self, values: Iterable[sympy.Expr]) -> Style:
        """Return the style for a table of these values, which has decimals if a fraction is too long to take in."""
        long = self.options.digits is None and any(x.is_Rational and x.q >= _LONG_DENOMINATOR for x in values)
        return Style(digits=_PLACES_IN_A_TABLE if long else self.options.digits)

    def grid(self, values: Values) -> list[Block]:
        small = len(self.mdp.states) <= 2 * self.room.results and not self.mdp.symbols
        return grid(self.mdp, values, Style(digits=self.options.digits)) if small else []

    def dynamics(self, used: Mapping[State, Iterable[Action]]) -> list[Block]:
        """Return the table of the transitions that are ``used``, if it is short enough."""
        mdp = self.mdp
        rows = [(s, a, outcome) for s in self.acting for a in used[s] for outcome in mdp.outcomes(s, a)]
        if self.options.table == "compact" and len(mdp.states) <= self.room.unknowns + 1:
            return matrices(mdp, Style(), self.minimize)
        if not self.options.table or not 0 < len(rows) <= self.room.transitions:
            return []
        cells = [(*map(Label.of, (s, a, after)), self.value(p), self.value(r)) for s, a, (p, after, r) in rows]
        header = tuple(map(Label, ("state", "action", "next state", "probability", self.payoff)))
        first, *others = ((row[0], *row[2:]) if isinstance(mdp, MRP) else row for row in (header, *cells))
        some = len(rows) < len(mdp.transitions)
        words = "These are the transitions" + (" that the policy can make:" if some else " of the model:")
        return [paragraph(words), Table.of(first, others)]

    def ended(self) -> Words:
        """Return ", with v(end) = 0", if there are terminal states."""
        terminal = self.mdp.terminal
        if len(terminal) > _MOST_TERMINALS_NAMED:
            return [", with every terminal state worth 0"]
        return [", with ", equation(*map(self.v, terminal), ZERO)] if terminal else []

    def setting(self, policy: Policy | None, at: Point) -> Words:
        """Return " under the policy ..., with γ = ...,", to stand before a verb."""
        named = UNICODE.write(self.value(self.mdp.gamma)) == UNICODE.write(self.forms.gamma)  # never "with λ = λ"
        words = circumstances(self.mdp, policy, at, discounted=not named)
        return [*words, "," if ", with " in words else ""]

    def conditions(self, conditions: Boolean) -> list[Block]:
        return caveats(conditions, (), self.mdp.gamma)


def only(action: Action) -> Choice:
    return {action: sympy.S.One}


def q_of(mdp: MDP, pair: tuple[State, Action], values: Values) -> sympy.Expr:
    """Return an action's value on a table of finite values, in lowest terms."""
    return normal(action_value(mdp, *pair, values))


def action_line(writer: Writer, pair: tuple[State, Action], values: Values, result: sympy.Expr) -> Relation:
    """Return q(s, a) = the backup of known values = result. The middle is left out where it is too long to help."""
    state, action = pair
    left, following = writer.q(*pair), writer.successors(state, [action])
    if writer.brief or not all(is_formula(value) for value in (result, *(values[s] for s in following))):
        return stated(left, result, writer.mdp.gamma)
    middle = writer.backup(state, only(action), lambda s: writer.operand(values[s]))
    return equalities(left, *([middle] if LATEX.width(middle) <= 2 * LINE else []), writer.value(result))


def checked_state(writer: Writer) -> State:
    state = writer.options.state
    if not is_label(state) or state not in writer.mdp.actions:
        raise LabelError(unknown("state", state, writer.mdp.states))
    if not writer.mdp.actions[state]:
        raise SymdpError(f"state {state!r} is terminal, so it is worth 0 and has no backup")
    return state
