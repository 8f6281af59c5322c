"""What rules a candidate out: the model's ranges, each wish, and a slip that gives the right answer."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import Any, NamedTuple, TypeVar

import sympy

from symdp.algebra.numbers.roots import from_rational
from symdp.analysis.optimality.optimal_values import Optimum
from symdp.analysis.optimality.over_parameter import solve_over
from symdp.checking.asking import Question
from symdp.checking.claims import holds
from symdp.checking.quantities.optimal import optimum
from symdp.checking.quantities.table import CHOICE
from symdp.checking.rounding import Rules
from symdp.checking.setting import Setting
from symdp.checking.subjects import setting_for
from symdp.checking.terms import Term
from symdp.errors import ReadError, SymdpError
from symdp.model.labels import Action, unknown
from symdp.model.validation import name_of
from symdp.teaching.exams.plan import NUMBER_WISHES, Item, Plan, Wish, discount_name
from symdp.teaching.exams.searching.closed_forms import (
    Best,
    ClosedForms,
    Compiler,
    NoClosedForm,
    Point,
    Test,
    with_terms,
)
from symdp.teaching.exams.searching.fairness import SlipForms, lucky
from symdp.teaching.exams.variant import Posed, Variant, narrowed

_T = TypeVar("_T")

Group = tuple[Hashable, Hashable]

RANGES = "the range that the model assumes"
FAIR = "the rule that no slip may give the right answer (fair)"
SOLVING = 20  # the effort of solving a candidate, where putting it into the formulas takes 1

_PROBES = 5


class Candidate:
    """Values for the varied symbols, and what has been found out there."""

    def __init__(self, judge: "Judge", point: Point) -> None:
        self.judge, self.point = judge, point
        self.best: dict[Setting, Best] = {}

    @cached_property
    def variant(self) -> Variant:
        plan = self.judge.plan
        self.judge.effort += SOLVING
        values = dict(zip(self.judge.compiler.names, map(from_rational, self.point), strict=True))
        return Variant({name: values[name] for name in plan.candidates}, plan)


_Passes = Callable[[Candidate], bool]


class Check(NamedTuple):
    name: str
    passes: _Passes


class Judge:
    """Has the ``quick`` checks, which the formulas can mostly settle, and the ``slow`` ones, which need a variant."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.compiler, self.effort = plan, Compiler(list(plan.candidates)), 0
        bases = [item.setting for item in plan.items if item.setting and not item.free]
        self._forms = {base: ClosedForms(base, self.compiler) for base in dict.fromkeys(bases)}
        every = [*(subject.setting for subject in plan.subjects), *(item.setting for item in plan.items)]
        conditions = [condition for each in every if each for condition in each.mdp._conditions]
        conditions += [condition for each in every if each and each.policy for condition in each.policy._conditions]
        self._ranges: list[Test] = []
        for condition in dict.fromkeys(conditions):
            with suppress(NoClosedForm):  # making the variant then checks it
                self._ranges.append(self.compiler.test(condition))
        self._choosing = [
            base
            for base in dict.fromkeys(bases or [subject.setting for subject in plan.subjects])
            if base.has_choices and all(map(self.compiler.knows, base.mdp.symbols))
        ]
        self._forms |= {base: ClosedForms(base, self.compiler) for base in self._choosing if base not in self._forms}
        self._slips = {base: SlipForms(forms) for base, forms in self._forms.items()}
        self._posed: dict[Item, Posed] = {}
        self._first_of: dict[Group, Candidate] = {}
        self._harmless = cache(self._always_right)
        self._breakpoints: dict[Hashable, bool] = {}
        self.quick: list[Check] = []
        self.slow: list[Check] = []

    def in_range(self, candidate: Candidate) -> bool:
        try:
            return all(test(candidate.point) for test in self._ranges)
        except ZeroDivisionError:
            return False

    def prepare(self, candidates: Sequence[Candidate]) -> None:
        """Read the questions and the wishes at the first candidates, so that a fault in one is told as such."""
        plan = self.plan
        for item in plan.items:
            self._posed[item] = _first(item.place, candidates, partial(_read, item))
        wishes = [(None, wish) for wish in plan.wishes] + [(item, w) for item in plan.items for w in item.wishes]
        for owner, wish in sorted(wishes, key=lambda pair: pair[1].kind in NUMBER_WISHES):
            self._add(wish, owner, candidates)
        self.slow += [Check(f"the need for an answer to {i.name!r}", partial(self._has_answer, i)) for i in plan.items]
        if plan.fair and any(len(values) > 1 for values in plan.candidates.values()):
            self.slow.append(Check(FAIR, self._is_fair))

    def _add(self, wish: Wish, item: Item | None, candidates: Sequence[Candidate]) -> None:
        about, name = item or self.plan.items[0], f"the wish {wish.text!r}"
        base, place = item.base if item else about.subject.setting, f"{wish.place}: want"
        if wish.kind in NUMBER_WISHES:
            # A threshold is mostly between 0 and 1, and a formula is no number
            if self._posed[about].kind in ("value", *(() if wish.kind == "whole" else ("breakpoints",))):
                checks = self.quick if about.setting in self._forms and not about.free else self.slow
                checks.append(Check(name, partial(self._is_pleasant, wish, about)))
        elif wish.kind == "unique":
            self.quick.append(Check(name, self._has_no_tie))
            self.slow.append(Check(name, self._has_one_greedy_action))
        elif wish.kind == "breakpoint":
            self.slow.append(Check(name, partial(self._has_breakpoint, *self._range_of(wish, item))))
        else:
            free = item.free if item else ()
            claim = partial(_holds, wish.text, base, free)
            _first(place, candidates, claim)
            quickly = None if free else self._in_closed_form(wish.text, base, candidates[0], claim)
            (self.quick if quickly else self.slow).insert(0, Check(name, quickly or claim))

    def _in_closed_form(self, text: str, base: Setting, probe: Candidate, solving: _Passes) -> _Passes | None:
        """Return a test of an inequality by the formulas of its terms, if it is one."""

        def find(reference: str) -> Term:
            term = Question(probe.variant._setting(base), reference, Rules()).term
            if term is None or term.is_table or not term.quantity.truth:
                raise NoClosedForm
            return term

        def passes(candidate: Candidate) -> bool:
            try:
                values = (forms.value(term, candidate.point, lambda: self.best(base, candidate)) for term in terms)
                return test((*candidate.point, *values))
            except (NoClosedForm, ZeroDivisionError):
                return solving(candidate)

        try:
            terms, test = with_terms(text, find, self.compiler)
        except (NoClosedForm, SymdpError):
            return None
        forms = self._forms.setdefault(base, ClosedForms(base, self.compiler))
        return passes

    def best(self, base: Setting, candidate: Candidate) -> Best:
        if base not in candidate.best:
            forms = self._forms[base]
            try:
                candidate.best[base] = forms.best(candidate.point)
            except (NoClosedForm, ZeroDivisionError):
                solved = optimum(candidate.variant._setting(base))
                if not isinstance(solved, Optimum):
                    raise NoClosedForm from None
                candidate.best[base] = {state: solved.actions[state] for state in forms.states}
                forms.learn(candidate.best[base])
        return candidate.best[base]

    def group(self, candidate: Candidate) -> Group:
        """Return the optimal actions that the questions ask for, if any do, and then all of them."""
        best = {base: self.best(base, candidate) for base in self._choosing}
        asked = tuple(
            frozenset(best[item.setting][term["s"]])
            for item, posed in self._posed.items()
            if item.setting in best and not item.free
            for term in posed.terms
            if term.quantity is CHOICE
        )
        every = tuple(frozenset(tied) for each in best.values() for tied in each.values())
        self._first_of.setdefault(group := (asked or every, every), candidate)
        return group

    def entries(self, item: Item, candidate: Candidate) -> Iterator[Any]:
        """Yield the parts of the right answer, from the formulas as far as they go."""
        base, posed, done = item.setting, self._posed[item], 0
        if base is not None and not item.free and posed.kind in ("value", "choice"):
            with suppress(NoClosedForm, ZeroDivisionError):
                for term in posed.terms:
                    yield self._entry(base, term, candidate)
                    done += 1
                return
        yield from (frozenset(x) if posed.kind == "choice" else x for x in candidate.variant._pose(item).entries[done:])

    def _entry(self, base: Setting, term: Term, candidate: Candidate) -> sympy.Expr | frozenset[Action]:
        if not term.is_choice:
            return from_rational(self._forms[base].value(term, candidate.point, lambda: self.best(base, candidate)))
        tied = self.best(base, candidate)[term["s"]] if term.quantity is CHOICE and base in self._choosing else ()
        if len(tied) != 1:
            raise NoClosedForm
        return frozenset(tied)

    def _has_answer(self, item: Item, candidate: Candidate) -> bool:
        return not any(entry is sympy.nan for entry in self.entries(item, candidate))

    def _is_pleasant(self, wish: Wish, item: Item, candidate: Candidate) -> bool:
        limit = int(wish.value or 0)
        return all(
            x.is_Rational and (x.q <= limit if wish.kind == "denominators" else 10**limit % x.q == 0)
            for x in self.entries(item, candidate)
            if not x.free_symbols
        )

    def _has_no_tie(self, candidate: Candidate) -> bool:
        return all(len(tied) == 1 for base in self._choosing for tied in self.best(base, candidate).values())

    def _has_one_greedy_action(self, candidate: Candidate) -> bool:
        choices = (item for item, posed in self._posed.items() if posed.kind == "choice")
        return all(len(tied) == 1 for item in choices for tied in self.entries(item, candidate))

    def _range_of(self, wish: Wish, item: Item | None) -> tuple[Setting, str]:
        """Return the setting and the symbol of a wish for a breakpoint: a question's own, or else the discount."""
        over = [each for each, posed in self._posed.items() if posed.kind in ("breakpoints", "range")]
        for each in (each for each in over if item in (None, each) and each.setting):
            names = list(map(name_of, self._posed[each].setting.mdp.symbols))
            if len(names) == 1 and wish.value in ("", names[0]) and each.setting:
                return each.setting, names[0]
        base = (item or self.plan.items[0]).base
        name = str(wish.value or discount_name(base.mdp))
        if name == "gamma" and not base.mdp.gamma.free_symbols:
            base = setting_for(base.mdp, gamma="gamma", minimize=base.minimize)
        names = list(map(name_of, base.mdp.symbols))
        if name not in names:
            raise ReadError(f"{wish.place}: want: {unknown('symbol', name, names)}")
        if left := sorted(set(names) - {name, *self.plan.candidates}):
            raise ReadError(f"{wish.place}: want: a breakpoint in {name} needs a value for {', '.join(left)}")
        return base, name

    def _has_breakpoint(self, base: Setting, name: str, candidate: Candidate) -> bool:
        others = {other: value for other, value in candidate.variant._values.items() if other != name}
        if (key := (base, name, *others.values())) not in self._breakpoints:
            self.effort += SOLVING
            over = solve_over(narrowed(base, others).mdp, name, minimize=base.minimize)
            self._breakpoints[key] = bool(over.breakpoints)
        return self._breakpoints[key]

    def _is_fair(self, candidate: Candidate) -> bool:
        for item in (item for item, posed in self._posed.items() if posed.kind == "value" and posed.terms):
            base, posed, suspects = item.setting, self._posed[item], None
            if base is not None and not item.free:
                best = partial(self.best, base, candidate)
                suspects = self._slips[base].suspects(posed.terms, posed.question.rules, candidate.point, best)
            if suspects == frozenset():
                continue
            harmless = self._harmless(item, self.group(candidate))
            if suspects is None or suspects - harmless:
                self.effort += SOLVING // 2
                if lucky(candidate.variant._pose(item), suspects and suspects - harmless) - harmless:
                    return False
        return True

    def _always_right(self, item: Item, group: Group) -> frozenset[Hashable]:
        """Return the slips that are right in general position, and so by no accident of the numbers.

        Each group is judged near its first member, so that a verdict does not depend on those before it.
        """
        near = self._nudged(self._first_of[group])
        return lucky(near.variant._pose(item), None, exactly=True) if near else frozenset()

    def _nudged(self, candidate: Candidate) -> Candidate | None:
        """Return a point in general position close by, with each value moved towards another of its candidates."""
        for turn in range(_PROBES):
            point = []
            for k, (name, value) in enumerate(zip(self.compiler.names, candidate.point, strict=True)):
                values = self.plan.candidates[name]
                ends = [end for end in (min(values), max(values)) if end != from_rational(value)] or values[:1]
                end = ends[(turn >> k) % len(ends)]
                point.append(value + (end.p - value * end.q) / (end.q * (1009 + 101 * k**2 + 37 * turn * k)))
            if self.in_range(near := Candidate(self, tuple(point))):
                return near
        return None

    def objections(self, candidate: Candidate, checks: Sequence[Check]) -> Iterator[str]:
        """Yield the name of each check that a candidate fails, as it is asked for."""
        for name, passes in checks:
            try:
                if not passes(candidate):
                    yield name
            except (SymdpError, ZeroDivisionError):
                yield name


def _first(place: str, candidates: Sequence[Candidate], attempt: Callable[[Candidate], _T]) -> _T:
    """Return what the first candidate that can gives. If none of a few can, the fault is in the file."""
    errors = []
    for candidate in candidates[:_PROBES]:
        try:
            return attempt(candidate)
        except SymdpError as error:
            errors.append(error)
    raise ReadError(f"{place}: {errors[0]}" if place else str(errors[0]))


def _read(item: Item, candidate: Candidate) -> Posed:
    posed = candidate.variant._pose(item)
    if posed.kind == "choice":
        posed.entries  # noqa: B018  # a symbol with no value may leave the action open
    return posed


def _holds(claim: str, base: Setting, free: tuple[str, ...], candidate: Candidate) -> bool:
    return holds(candidate.variant._setting(base, free), claim)
