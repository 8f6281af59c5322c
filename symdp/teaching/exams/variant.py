"""One instance of an exam: its values, and each question with its right answer and its slips."""

from collections.abc import Container, Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import sympy

from symdp.algebra.numbers.field import normal, sign
from symdp.algebra.numbers.printing import rounded
from symdp.checking.asking import Kind, Question
from symdp.checking.judges.choices import best_where
from symdp.checking.judges.thresholds import breakpoints
from symdp.checking.rounding import is_number, within
from symdp.checking.setting import Setting
from symdp.checking.slips.mistakes import SENTENCES, Candidate, candidates
from symdp.checking.subjects import setting_for
from symdp.checking.terms import Term
from symdp.errors import SymdpError
from symdp.model.labels import LabelMap, LazyMap
from symdp.model.question import _policy_at, substitute
from symdp.model.validation import name_of
from symdp.syntax.reader import read_expression
from symdp.teaching.exams.plan import Item, Plan, Subject
from symdp.teaching.exams.story import Teller
from symdp.teaching.questions import rules_of
from symdp.typeset.document.blocks import Block, Words
from symdp.typeset.formula.printers import UNICODE

Values = Mapping[str, sympy.Expr]

USUAL_PLACES = 2

UNFINISHED = frozenset({"iterate", "rounded_too_early"})  # slips that have no formula, and are slow to solve
_MOST_PLACES = 12


def known_values(setting: Setting, varied: Values) -> dict[str, sympy.Expr]:
    """Return what each name stands for in a lecturer's text. A symbol that has no value stands for itself."""
    return {**setting.mdp._known_symbols, **varied, "gamma": setting.mdp.gamma, **setting.values}


def narrowed(setting: Setting, values: Values) -> Setting:
    """Return the setting with values for those of the names that it has."""
    symbols = {*setting.mdp._known_symbols.values(), *(setting.policy.symbols if setting.policy else ())}
    point = {symbol: values[name_of(symbol)] for symbol in sorted(symbols, key=name_of) if name_of(symbol) in values}
    if len(point) == len(symbols):  # the search has checked all the ranges
        policy = setting.policy and _policy_at(setting.policy, point)
        fixed = Setting(substitute(setting.mdp, point), policy, None, setting.minimize)
    else:
        fixed = Setting.of(setting.mdp, setting.policy, point, None, setting.minimize)
    fixed.values = {**values, **{name: x.xreplace(point) for name, x in setting.values.items()}, **fixed.values}
    return fixed


def known_slips(setting: Setting, term: Term, skip: frozenset[str]) -> Iterator[tuple[Hashable, Candidate]]:
    """Yield the checker's slips but those with some names, and those that mistake a term for itself."""
    own = list(zip(("other_state", "other_action"), term.labels, strict=False))
    return ((key, slip) for key, slip in candidates(setting, term).items() if slip.slip not in skip and key not in own)


class Slip(NamedTuple):
    """A known mistake and the value that it gives. The ``key`` is the same in every variant."""

    key: Hashable
    name: str
    words: Words
    value: sympy.Expr


@dataclass(frozen=True, eq=False)
class Posed:
    """A question of one variant. The checker's ``question`` judges answers to it."""

    item: Item
    question: Question

    @property
    def setting(self) -> Setting:
        return self.question.setting

    @property
    def kind(self) -> Kind:
        return self.question.kind

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """What is asked for, with a term for each entry of a table."""
        return self.question.entries

    def value_of(self, term: Term) -> Any:
        """Return an entry's value, or its best actions. Those that are best only for some values come with these."""
        if not term.is_choice:
            return self.setting.truth(term).value
        wheres = {action: best_where(self.setting, term, action) for action in self.setting.mdp.actions[term["s"]]}
        best = {action: where for action, where in wheres.items() if where is not sympy.false}
        if any(where is not sympy.true for where in best.values()):
            left = ", ".join(sorted({name_of(s) for where in best.values() for s in where.free_symbols}))
            raise SymdpError(f"the best action depends on {left}; give values under vary or at")
        return tuple(best)

    @cached_property
    def entries(self) -> tuple[Any, ...]:
        """The right answer's parts: its values, its sets of tied actions, or its breakpoints."""
        if self.setting.expected is not None:
            return (self.setting.expected.value,)
        if self.kind == "breakpoints":
            if not (points := breakpoints(self.setting).breakpoints) and self.question.is_number:
                raise SymdpError("the optimal actions never change, so there is no threshold")
            return tuple(points)
        if self.kind in ("range", "equation"):
            return (self.question.right_range() if self.kind == "range" else self.question.right_equation(),)
        return tuple(map(self.value_of, self.terms))

    @cached_property
    def right(self) -> Any:
        """The right answer: a value, an action, a tuple of tied actions or of breakpoints, or a table of those."""
        entries = [each[0] if self.kind == "choice" and len(each) == 1 else each for each in self.entries]
        if self.kind == "equation":
            return UNICODE.write(entries[0])
        if self.question.is_table:
            labels = (term.labels if len(term.labels) > 1 else term.labels[0] for term in self.terms)
            return LabelMap(zip(labels, entries, strict=True))
        return tuple(entries) if self.kind == "breakpoints" and not self.question.is_number else entries[0]

    def slips(self, term: Term, skip: frozenset[str], among: Container[Hashable] | None = None) -> Iterator[Slip]:
        """Yield the slips that give a finite value for an entry, the likeliest first."""
        for key, slip in known_slips(self.setting, term, skip):
            if among is None or key in among:
                with suppress(SymdpError):  # the mistaken problem may have no answer
                    (value, _), *others = slip.truth().cases
                    if not others and not value.has(sympy.oo, -sympy.oo, sympy.nan):
                        yield Slip(key, slip.slip, slip.words or (SENTENCES[slip.slip],), normal(value))

    @cached_property
    def places(self) -> int:
        """The decimals that a rounded answer is asked for: the question's own, or enough for two figures."""
        if (digits := self.question.rules.digits) is not None:
            return digits
        sizes = [abs(value) for value in self.entries if is_number(value) and value != 0]
        enough = (k for k in range(USUAL_PLACES, _MOST_PLACES) if all(sign(x * 10**k - 10) >= 0 for x in sizes))
        return next(enough, _MOST_PLACES)

    def passes_for(self, value: sympy.Expr, right: sympy.Expr) -> bool:
        """Say whether a value would be taken for the right one, at the precision that is asked for."""
        rules = self.question.rules
        if value == right or rules.exact or not (is_number(value) and is_number(right)):
            return bool(value == right)
        if rules.tolerance is not None:
            return within(value, right, rules.margin(right))
        return nearest(value, self.places) == nearest(right, self.places)


def nearest(value: sympy.Expr, places: int) -> sympy.Rational:
    found = rounded(value, places)
    assert found, value
    return sympy.Rational(found.text)


@dataclass(frozen=True, repr=False)
class Variant:
    """One instance of an exam. ``at`` has the value of each name under ``vary``, and ``number`` counts from 1."""

    _values: Values
    _plan: Plan = field(compare=False)
    number: int = field(default=0, compare=False)
    _settings: dict[Hashable, Setting] = field(default_factory=dict, compare=False)
    _posed: dict[str, Posed] = field(default_factory=dict, compare=False)

    def __hash__(self) -> int:
        return hash(tuple(self._values.items()))

    def __repr__(self) -> str:
        return f"<Variant at {self.at}>"

    @property
    def at(self) -> Values:
        typed = {name: text for text, name in self._plan.spellings.items()}
        return LabelMap(((typed.get(name, name), value) for name, value in self._values.items()), "symbol")

    @property
    def answers(self) -> Mapping[str, Any]:
        """The right answer to each question."""
        return LabelMap(((name, posed.right) for name, posed in self._questions.items()), "question")

    @property
    def _questions(self) -> Mapping[str, Posed]:
        return LazyMap(((item.name, item) for item in self._plan.items), self._pose, "question")

    def _told(self, text: str, about: Item | Subject) -> list[Block]:
        """Return a story or a question's text, with this variant's numbers."""
        setting = self._setting(about.base, about.free) if isinstance(about, Item) else self._setting(about.setting)
        return Teller(known_values(setting, self._values), self._plan.in_decimals, self._plan.spellings).blocks(text)

    def _setting(self, base: Setting, free: tuple[str, ...] = ()) -> Setting:
        if (base, free) not in self._settings:
            self._settings[base, free] = narrowed(base, {n: x for n, x in self._values.items() if n not in free})
        return self._settings[base, free]

    def _pose(self, item: Item) -> Posed:
        if item.name not in self._posed:
            options = item.options
            if item.setting is None:
                used = set(map(name_of, read_expression(options["answer"]).free_symbols))
                known = known_values(self._setting(item.subject.setting), self._values)
                at = {name: x for name, x in known.items() if name in used and not x.free_symbols}
                at |= {name_of(name): x for name, x in (options["at"] or {}).items()}
                if "gamma" in used and options.get("gamma") not in (None, "gamma"):
                    at["gamma"] = options["gamma"]
                setting = setting_for(options["answer"], None, at)
            else:
                setting = self._setting(item.setting, item.free)
            self._posed[item.name] = Posed(item, Question(setting, options.get("ask", ""), rules_of(options)))
        return self._posed[item.name]
