"""Random variables, expectations and choices of action: the last layer of a side's meaning.

An expectation is a sum over trajectories, each extended only as far as its formula looks.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import normal
from symdp.algebra.numbers.sizes import Sized
from symdp.analysis.returns.discounted import Returns
from symdp.checking.formulas.functions import chosen, put
from symdp.checking.formulas.meaning import UNDEFINED, Unavailable, Unbound
from symdp.checking.formulas.series import Series
from symdp.checking.quantities.optimal import greedy_where, policy_followed
from symdp.checking.quantities.references import read_marks
from symdp.checking.quantities.table import RETURN, Q, V
from symdp.checking.terms import GIVEN, OPTIMAL, Term
from symdp.errors import LimitError, UndecidedError
from symdp.model.labels import Action, State
from symdp.model.question import substitute
from symdp.syntax.claims.formulas.references import variable_kind
from symdp.syntax.tree import Argument, Chain, Expectation, Name, Node, Number, Operation, Reduction, Reference, Timed

MAX_STEPS_AHEAD = 30


@dataclass(frozen=True)
class Path:
    """The start of a trajectory: S_start, A_start, R_{start+1}, S_{start+1} and so on."""

    start: int
    states: tuple[State, ...]
    actions: tuple[Action, ...] = ()
    rewards: tuple[Expr, ...] = ()

    @property
    def has_acted(self) -> bool:
        """Whether the action in its last state has been drawn."""
        return len(self.actions) == len(self.states)

    def seen(self, kind: str) -> tuple[Hashable, ...]:
        return self.states if kind == "s" else self.actions


class _Unseen(Exception):
    """A formula looks further along a trajectory than it has been drawn."""


class Formulas(Series):
    """Gives any side of a claim its value."""

    path: Path | None = None
    episode: tuple[tuple[Expr, ...], tuple[Expr, ...]] | None = None  # rewards, and those that then repeat
    replaced: dict[Node, Expr] = {}  # noqa: RUF012 (never changed in place)
    trail: list[Expr] | None = None  # if a list, it gathers the value of every operation

    def side(self, node: Node) -> Expr:
        """Return a side's value, with the rewards of the episode in hand put in."""
        return self._settled(node, self.value(node))

    def comparable(self, node: Node) -> Expr:
        return self.true(self._settled(node, super().comparable(node))).value

    def sized(self, node: Node) -> Sized:
        if node in self.replaced:
            return self.constant(self.replaced[node])
        if isinstance(node, Expectation):
            return self.constant(self._drawn(node) if node.drawn else self._expected(node))
        if isinstance(node, Timed):
            if node.letter in "SA":
                raise node.span.error("expected a number, not a state or an action")
            if node.letter == "R":
                return self.constant(self.reward_at(node.operands[0]))
            return self.constant(self.tail(self.symbols["gamma"], self.whole_number(node.operands[0]) + 1))
        found = super().sized(node)
        is_step = isinstance(node, Operation | Reduction | Reference)
        if self.trail is not None and is_step and self.bound.keys() <= {"s"}:
            self.trail.append(found.value)
        return found

    def _settled(self, node: Node, value: Expr) -> Expr:
        tails = {key: x for key, x in self.tails.items() if value.has(x)}
        if self.path is not None:
            return self._along_path(node, value, tails) if tails else value
        return put(value, {x: self._in_episode(node, *key) for key, x in tails.items()})

    def _in_episode(self, node: Node, ratio: Expr, time: int) -> Expr:
        result = self.setting.result
        if isinstance(result, Returns) and ratio == result.gamma and 0 < time <= len(result.G):
            return self.unknown(Term(RETURN, index=time - 1))
        episode = (result.rewards, result.repeat) if isinstance(result, Returns) else self.episode
        if episode is None:
            raise node.span.error("a return is no quantity of a model: give its rewards, or take its expectation")
        if time < 1:
            raise node.span.error("the first reward is R_1") if self.episode is None else Unavailable
        (rewards, lap), turn = episode, max(0, time - 1 - len(episode[0])) % max(1, len(episode[1]))
        first, lap = rewards[time - 1 :], lap[turn:] + lap[:turn]
        if lap and ratio == 1:
            raise node.span.error("this sum of rewards never ends", kind=UndecidedError)
        later = sympy.Add(*(r * ratio**k for k, r in enumerate(lap))) / (1 - ratio ** len(lap)) if lap else 0
        return sympy.Add(*(r * ratio**k for k, r in enumerate(first)), ratio ** len(first) * later)

    def _along_path(self, node: Node, value: Expr, tails: dict[tuple[Expr, int], Expr]) -> Expr:
        """Put in the rewards so far, and for the rest the value of where the trajectory has got to."""
        path, meanings = self.path, {}
        assert path
        endless = [x for (ratio, _), x in tails.items() if ratio != 0]
        if endless and not (value.is_polynomial(*endless) and sympy.Poly(value, *endless, domain="EX").is_linear):
            raise node.span.error("only the mean of a return is known here, not that of a function of it")
        has_ended = not self.setting.mdp.actions[path.states[-1]]
        for (ratio, time), x in tails.items():
            if time <= path.start:
                raise node.span.error("this reward comes before the state that is given")
            if len(path.rewards) < time - path.start - (ratio != 0) and not has_ended:
                raise _Unseen
            seen = path.rewards[time - path.start - 1 :]
            rest = ratio ** len(seen) * self._worth(node, path, ratio) if ratio != 0 and not has_ended else 0
            meanings[x] = sympy.Add(*(r * ratio**k for k, r in enumerate(seen)), rest)
        return put(value, meanings)

    def _worth(self, node: Node, path: Path, discount: Expr) -> Expr:
        term = Term(V, self.whose or GIVEN, None, path.states[-1:])
        term = replace(term, quantity=Q, labels=(term["s"], path.actions[-1])) if path.has_acted else term
        if normal(discount - self.setting.mdp.gamma) == 0:
            return self.unknown(term)
        if not discount.is_Rational or not 0 <= discount <= 1:
            raise node.span.error("the rewards of this series must be discounted by a number from 0 to 1")
        other = self.setting.changed(("discount", discount), lambda mdp: substitute(mdp, {}, discount))
        return other.truth(term).value

    def variable(self, node: Node | None, kind: str) -> list[Hashable]:
        if isinstance(node, Timed) and node.letter == kind.upper():
            time = self.whole_number(node.operands[0])
            if self.path is None:  # outside an expectation, S_t is any state
                name = f"{node.letter}_{time}"
                if name not in self.bound:
                    raise Unbound(node, name, kind)
                return [self.bound[name][1]]
            seen, step = self.path.seen(kind), time - self.path.start
            if step < 0:
                raise node.span.error("this comes before the state that is given")
            if step >= len(seen) and self.setting.mdp.actions[self.path.states[-1]]:
                raise _Unseen
            return [seen[step] if step < len(seen) else seen[-1] if kind == "s" else self.domain("a")[0]]
        if self.path and isinstance(node, Name) and node.name == kind == "a" and "a" not in self.bound:
            if not self.path.actions:  # in E_π[q(s, a) | S_t = s], it is the action that is drawn
                raise _Unseen
            return [self.path.actions[0]]
        if kind == "a" and isinstance(node, Reference | Reduction) and (actions := self.actions(node)):
            return actions[:1]
        return super().variable(node, kind)

    def actions(self, node: Node) -> list[Action] | None:
        """Return the actions that π(s) or an argmax stands for, or None for any other formula."""
        if isinstance(node, Reduction) and node.operator.startswith("arg"):
            if list(node.variables.values()) != ["a"]:
                raise node.span.error("an argmax is over one action")
            (name,) = node.variables
            options = [(binding[name][1], self.true(value.value).value) for binding, value in self.options(node)]
            if not all(value.is_Rational for _, value in options):
                raise node.span.error("the best action depends on the parameters", kind=UndecidedError)
            best = chosen(node.operator == "argmax", [value for _, value in options] or [sympy.S.Zero])
            return [action for action, value in options if value == best]
        if not isinstance(node, Reference) or node.stem not in ("pi", "d") or len(node.groups) != 1:
            return None
        term = self.term(node)
        if not term.is_choice:
            return None
        state = term["s"]
        if not self.setting.mdp.actions[state]:
            return list(self.domain("a")[:1])
        if term.whose != OPTIMAL:
            return list(self.setting.policy_of(term.whose)[state])
        policy_followed(self.setting, OPTIMAL)
        return [a for a in self.setting.mdp.actions[state] if greedy_where(self.setting, state, a) is sympy.true]

    def kind_of(self, node: Node) -> str | None:
        """Return "s" or "a" if a formula stands for a state or an action."""
        if isinstance(node, Timed):
            return node.letter.lower() if node.letter in "SA" else None
        if isinstance(node, Name) and node.name not in self.symbols and node.name not in self.definitions:
            kind = self.bound[node.name][0] if node.name in self.bound else variable_kind(node.name)
            return kind if kind in ("s", "a") else None
        is_choice = isinstance(node, Reference) and node.stem == "pi" and len(node.groups) == 1
        return "a" if is_choice or (node.applies("argmax", "argmin")) else None

    def members(self, node: Node, kind: str) -> list[Hashable]:
        """Return the states or the actions that a side stands for."""
        found = self.actions(node) if kind == "a" else None
        return [self.label(Argument(node.span, [node]), kind, {})] if found is None else list(found)

    def condition(self, node: Node) -> Boolean:
        is_pair = (isinstance(node, Chain) or node.applies("in")) and len(node.operands) == 2
        if is_pair and self.setting.model and (kind := next(filter(None, map(self.kind_of, node.operands)), None)):
            mine, theirs = (set(self.members(side, kind)) for side in node.operands)
            denied = isinstance(node, Chain) and node.relations[0] == "!="
            return sympy.true if (mine <= theirs or theirs <= mine) != denied else sympy.false
        return super().condition(node)

    def _expected(self, node: Expectation) -> Expr:
        if self.setting.model is None:
            raise node.span.error("an expectation needs a model")
        given: dict[tuple[str, int], Hashable] = {}
        others, time = list[Node](), None
        for event in node.operands[1:]:
            variable, value = (
                event.operands if isinstance(event, Chain) and event.relations == ["="] else (event, event)
            )
            if isinstance(event, Name):  # in E[G_t | s, a, r, s'], the letters take their times in turn
                kind, now = variable_kind(event.name), self.whole_number(Name(event.span, (), "t"))
                time = now + event.name.count("'") if time is None else time + (kind == "s")
                if kind in ("s", "a"):
                    given[kind, time] = self.members(event, kind)[0]
                else:
                    paid = Timed(event.span, [Number(event.span, (), str(time + 1))], "R")
                    others.append(Chain(event.span, [paid, event], ["="]))
            elif isinstance(variable, Timed) and variable.letter in "SA":
                kind = variable.letter.lower()
                given[kind, self.whole_number(variable.operands[0])] = self.members(value, kind)[0]
            elif not (isinstance(event, Reference) and event.stem == "pi" and not event.groups):
                others.append(event)
        starts = [time for kind, time in given if kind == "s"]
        if not starts:
            raise node.span.error("say what is given, as in E[G_t | S_t = s]")
        marks = [
            *node.marks,
            *(words for e in node.operands[1:] if isinstance(e, Reference) for words in [("pi",), *e.marks]),
        ]
        whose = read_marks(self.setting, marks, node.span)[0] or self.whose
        return self.mean(node.operands[0], Path(min(starts), (given["s", min(starts)],)), whose, given, others)

    def mean(
        self, body: Node, start: Path, whose: str | None, given: dict[tuple[str, int], Hashable], events: list[Node]
    ) -> Expr:
        """Return the mean of a formula over the trajectories that begin so, and that agree with what is given."""
        outer, weights, values = (self.path, self.whose), [], []
        waiting = [(sympy.S.One, start)]
        try:
            while waiting:
                weight, self.path = waiting.pop()
                self.whose = whose
                self.spend(body, 1 + len(self.path.rewards))
                try:
                    if any(len(self.path.seen(kind)) <= time - start.start for kind, time in given):
                        if self.setting.mdp.actions[self.path.states[-1]]:
                            raise _Unseen
                        if len(self.path.states) + start.start <= max(time for _, time in given):
                            continue  # it has ended before what is given
                    if all(self.condition(event) is sympy.true for event in events):
                        values.append(weight * self.side(body))
                        weights.append(weight)
                except _Unseen:
                    waiting += ((weight * p, path) for p, path in self._longer(body, self.path, given))
        finally:
            self.path, self.whose = outer
        mass = normal(sympy.Add(*weights))
        return UNDEFINED if mass == 0 else sympy.Add(*values) / mass

    def _longer(self, body: Node, path: Path, given: dict[tuple[str, int], Hashable]) -> Iterator[tuple[Expr, Path]]:
        """Yield each way for a trajectory to go on, by an action or by its outcome."""
        mdp, state, now = self.setting.mdp, path.states[-1], path.start + len(path.rewards)
        if len(path.rewards) >= MAX_STEPS_AHEAD:
            raise body.span.error(f"an expectation may look {MAX_STEPS_AHEAD} steps ahead at most", kind=LimitError)
        if path.has_acted:
            for p, following, reward in mdp.outcomes(state, path.actions[-1]):
                if given.get(("s", now + 1), following) == following:
                    yield p, replace(path, states=(*path.states, following), rewards=(*path.rewards, reward))
            return
        for action in mdp.actions[state]:
            if given.get(("a", now), action) == action:
                is_taken = ("a", now) in given and ("s", now) in given  # then the policy has no say
                if (chance := sympy.S.One if is_taken else self.chance(self.whose, state, action)) != 0:
                    yield chance, replace(path, actions=(*path.actions, action))

    def _drawn(self, node: Expectation) -> Expr:
        """Return E_{a ~ π}[...] or E_{s', r ~ p}[...], whose variables follow from s and a."""
        whose = read_marks(self.setting, node.marks, node.span)[0] or (GIVEN if self.setting.policy else self.whose)

        def now(name: str, kind: str) -> Hashable:
            if name not in self.bound:
                raise Unbound(node, name, kind)
            return self.bound[name][1]

        def weight() -> Expr:
            chances = [
                self.chance(whose, now("s" + name[1:], "s"), now(name, "a"))
                for name, kind in node.drawn.items()
                if kind == "a"
            ]
            seen = {kind: now(name, kind) for name, kind in node.drawn.items() if kind != "a"}
            if not seen:
                return sympy.Mul(*chances)
            if now("a", "a") not in self.setting.mdp.actions[now("s", "s")]:
                raise Unavailable
            outcomes = self.setting.mdp.outcomes(now("s", "s"), now("a", "a"))
            return sympy.Mul(
                *chances, sympy.Add(*(p for p, s, r in outcomes if (seen.get("s", s), seen.get("r", r)) == (s, r)))
            )

        total = []
        for binding in self.bindings(node.drawn):
            with self.binding(binding):
                if (chance := weight()) != 0:
                    total.append(chance * self.value(node.operands[0]))
        return sympy.Add(*total)
