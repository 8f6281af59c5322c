"""The value of one side of a claim. Each of the model's values is an unknown in it, until ``true`` puts them in."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import product

import sympy
from sympy import Expr

from symdp.algebra.numbers.sizes import Sized, sized
from symdp.algebra.signs.scope import Scope
from symdp.analysis.backup import action_value
from symdp.analysis.returns.discounted import Returns
from symdp.checking.formulas.functions import Functions, put
from symdp.checking.quantities.optimal import policy_followed
from symdp.checking.quantities.references import heads, resolve
from symdp.checking.quantities.table import CHANCE_OF_ACTION, Q, V
from symdp.checking.setting import Setting, rests
from symdp.checking.terms import GIVEN, Term, Truth
from symdp.errors import LabelError, SymdpError
from symdp.model.labels import Action, State
from symdp.syntax.claims.formulas.references import variable_kind
from symdp.syntax.reader import canonical_name
from symdp.syntax.tree import Argument, Name, Node, Reference

UNDEFINED = sympy.Dummy("undefined")  # what is averaged over something impossible; a probability of 0 removes it

_ENDS = ("t", "terminal", "s_t")
_COEFFICIENTS = ("p", "T", "r", "pi")  # quantities that stand for their values at once


class Unbound(Exception):
    """A variable is used that no sum binds, so the claim is about each of its values."""

    def __init__(self, node: Node, name: str, kind: str) -> None:
        self.node, self.name, self.kind = node, name, kind


class Unavailable(Exception):
    """Something has no value: the variable ``name`` stands for an action that this state lacks, say."""

    def __init__(self, name: str = "") -> None:
        self.name = name


class Meaning(Functions):
    """Gives references their values. An unmarked one is that of the policy ``whose``."""

    def __init__(
        self, setting: Setting, whose: str | None = None, definitions: Mapping[str, Node] | None = None
    ) -> None:
        super().__init__(setting.symbols(whose), general=setting.expected is not None)
        self.setting, self.whose, self.definitions = setting, whose, dict(definitions or {})
        self.bound: dict[str, tuple[str, Hashable]] = {}  # the kind and the value of each variable
        self.unknowns: dict[Term, Expr] = {}
        self.looks_up = False  # whether values that are numbers are put in at once
        self.looked_up = False
        self._heads: dict[tuple[Node, int | None], list[Term]] = {}

    @contextmanager
    def binding(self, values: Mapping[str, tuple[str, Hashable]]) -> Iterator[None]:
        before, self.bound = self.bound, self.bound | dict(values)
        try:
            yield
        finally:
            self.bound = before

    def domain(self, kind: str) -> Sequence[Hashable]:
        """Return what a variable of this kind ranges over."""
        setting = self.setting
        if kind == "k":
            counts = range(len(setting.result.G) - 1) if isinstance(setting.result, Returns) else (1, 2, 3)
            return list(map(sympy.Integer, counts))
        if kind == "r":
            return setting.once("rewards", lambda: list(dict.fromkeys(row[4] for row in setting.mdp.transitions)))
        return setting.mdp.states if kind == "s" else setting.all_actions.labels

    def bindings(self, variables: Mapping[str, str]) -> Iterator[dict[str, tuple[str, Hashable]]]:
        for values in product(*map(self.domain, variables.values())):
            yield {name: (kind, value) for (name, kind), value in zip(variables.items(), values, strict=True)}

    @property
    def widest(self) -> str | None:
        """Of the policies named so far, the one with the most symbols."""
        return self.setting.with_most_symbols({self.whose: None} | {term.whose: None for term in self.unknowns})

    @property
    def scope(self) -> Scope:
        """Where the symbols range: the model's, and those of the policies named so far."""
        return self.setting.scope(self.widest)

    def name(self, node: Name) -> Sized:
        if node.name not in self.bound:
            return super().name(node)
        value = self.bound[node.name][1]
        if self.bound[node.name][0] in ("s", "a"):
            value = sympy.Integer(value) if type(value) is int else value
        if not isinstance(value, Expr):
            raise node.span.error(f"{node.name} is a state or an action, not a number")
        return self.constant(value)

    def new_symbol(self, node: Name) -> Sized:
        if node.name in (known := self.setting.symbols(next(iter(self.unknowns)).whose) if self.unknowns else {}):
            return self.constant(known[node.name])
        result = self.setting.result
        if node.name == "T" and isinstance(result, Returns) and not result.repeat:
            return sized(sympy.Integer(len(result.rewards)))
        if node.name == "t" and self.setting.model and not isinstance(result, Returns):
            return sized(sympy.S.Zero)  # a model is the same at every time
        if self.setting.expected is None and (kind := variable_kind(node.name)) in ("r", "k"):
            raise Unbound(node, node.name, kind or "")
        return super().new_symbol(node)

    def whole_number(self, node: Node) -> int:
        value = self.value(node)
        if not value.is_Integer:
            raise node.span.error("expected a whole number")
        return int(value)

    def variable(self, node: Node | None, kind: str) -> list[Hashable]:
        """Return the state or the action that a formula stands for, or nothing if it may be a label."""
        if isinstance(node, Name) and node.name in self.bound:
            if self.bound[node.name][0] != kind:
                raise node.span.error(f"expected {'a state' if kind == 's' else 'an action'} here")
            return [self.bound[node.name][1]]
        return []

    def label(self, argument: Argument, letter: str, found: dict[str, Hashable]) -> Hashable:
        """Return what an argument names. A variable comes before a label, and a label before a free variable."""
        formula, span = argument.formula, argument.span
        if letter == "x":
            return canonical_name(span.text)
        if letter in "rk":
            if formula is None:
                raise span.error("expected a whole number" if letter == "k" else "expected a reward")
            return self.whole_number(formula) if letter == "k" else self.true(self.value(formula)).value
        kind = "a" if letter == "a" else "s"
        actions = self.setting.available[found["s"]] if "s" in found and kind == "a" else None
        if given := self.variable(formula, kind):
            if actions and given[0] not in actions:
                raise Unavailable(span.text if not isinstance(formula, Name) else formula.name)
            return given[0]
        if kind == "s":
            labels = self.setting.states
        else:
            labels = self.setting.actions(found["s"]) if actions else self.setting.all_actions
        if isinstance(formula, Name) and variable_kind(formula.name) == kind:
            is_label = labels.matches(span) and span.text in map(str, labels.labels)
            is_alias = labels.matches(span) and (span.text in labels.aliases or not formula.name.rstrip("'").isalpha())
            if not (is_label or is_alias) and len(formula.name.rstrip("'")) == 1:
                raise Unbound(formula, formula.name, kind)
        if actions == ():
            raise span.error(f"{found['s']!r} is terminal, and has no actions", kind=LabelError)
        if kind == "s" and span.text.lower() in _ENDS and not labels.matches(span):
            ends = [state for state, own in self.setting.available.items() if not own]
            if ends and (not ends[1:] or (letter, found) == ("s", {})):  # all of them are worth 0
                return ends[0]
        return labels.read(span)

    def term(self, reference: Reference) -> Term:
        index = None if reference.index is None else self.whole_number(reference.index)
        if index is not None and index < 0:
            raise Unavailable
        if (reference, index) not in self._heads:
            self._heads[reference, index] = heads(self.setting, reference, self.whose, index)
        return resolve(self.setting, reference, self._heads[reference, index], self.label)

    def sized(self, node: Node) -> Sized:
        if not isinstance(node, Reference):
            return super().sized(node)
        if (reward := self._state_reward(node)) is not None:
            return self.constant(reward)
        term = self.term(node)
        if term.is_table or term.quantity.truth is None:
            raise node.span.error("expected a single value here: give the state, or put this first in its claim")
        if term.quantity is CHANCE_OF_ACTION:
            self.looked_up = True
            return self.constant(self.chance(term.whose, term["s"], term["a"]))
        if "a" in term.quantity.letters and not self.setting.available[term["s"]]:
            return sized(sympy.S.Zero)
        if term.quantity.key not in _COEFFICIENTS:
            return self.constant(self.unknown(term))
        self.looked_up = True
        if self.bound and term.quantity.key == "r" and "t" in term.quantity.letters:
            try:
                self.setting.truth(term)
            except SymdpError:  # that state never follows
                return sized(UNDEFINED)
        return self.constant(self.setting.truth(term).value)

    def _state_reward(self, node: Reference) -> Expr | None:
        """Return R(s), if the action makes no difference to it."""
        if node.stem in ("r", "R") and not node.marks and self.setting.model and len(node.operands) == 1:
            with suppress(SymdpError):
                mdp, state = self.setting.mdp, self.label(node.groups[0][0], "s", {})
                rewards = {mdp.r(state, action) for action in mdp.actions[state]} or {sympy.S.Zero}
                self.looked_up = True
                return rewards.pop() if len(rewards) == 1 else None
        return None

    def chance(self, whose: str | None, state: State, action: Action) -> Expr:
        """Return π(a | s). In a terminal state any distribution will do, as all that follows is worth 0."""
        if not self.setting.mdp.actions[state]:
            return sympy.Rational(1, len(self.domain("a")))
        return policy_followed(self.setting, whose or GIVEN)[state].get(action, sympy.S.Zero)

    def unknown(self, term: Term) -> Expr:
        if term.quantity is V and rests(self.setting.mdp, term["s"]):
            return sympy.S.Zero
        if self.looks_up and (value := self.setting.truth(term).value).is_Rational:
            return value
        if term not in self.unknowns:
            name = f"{term.quantity.key}({', '.join(map(repr, term.labels))})"
            is_plain = term.quantity in (V, Q) and term.whose == next(iter(self.unknowns), term).whose
            self.unknowns[term] = sympy.Symbol(name) if is_plain else sympy.Dummy(name)
        return self.unknowns[term]

    def terms_in(self, value: Expr) -> dict[Term, Expr]:
        symbols = value.free_symbols
        return {term: x for term, x in self.unknowns.items() if x in symbols}

    def true(self, value: Expr, setting: Setting | None = None, instead: Mapping[Term, Expr] | None = None) -> Truth:
        """Return a value with the true values put in: those of another ``setting``, or some others ``instead``."""
        if value.is_Rational:
            return Truth(value)
        if value.has(UNDEFINED):
            raise Unavailable
        truths = {
            x: Truth(instead[term]) if instead and term in instead else (setting or self.setting).truth(term)
            for term, x in self.terms_in(value).items()
        }
        there = put(value, {x: truth.value for x, truth in truths.items()})
        return Truth(there, sympy.And(*(truth.conditions for truth in truths.values())))

    def comparable(self, node: Node) -> Expr:
        return self.true(super().comparable(node)).value

    def backup(
        self,
        term: Term,
        now: Expr = sympy.S.One,
        later: Expr | None = None,
        *,
        chooser: str = "",
        weighted: bool = True,
    ) -> Expr:
        """Return a v or a q as one step on the unknowns: now · r + later · Σ p v(s'). By default ``later`` is γ.

        A ``chooser`` is a policy that takes the first action in place of the term's own.
        """
        mdp, state = self.setting.mdp, term["s"]

        def worth(action: Action) -> Expr:
            values = {s: self.unknown(Term(V, term.whose, None, (s,))) for _, s, _ in mdp.outcomes(state, action)}
            key = ("backup", state, action, now, later, *values.values())
            return self.setting.once(
                key, lambda: action_value(mdp, state, action, values, gamma=later, reward_factor=now)
            )

        return self.setting.from_actions(replace(term, whose=chooser) if chooser else term, worth, weighted=weighted)
