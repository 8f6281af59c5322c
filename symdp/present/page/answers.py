"""The closed forms that a page evaluates: the pieces or regions of the optimum, and the values of each policy.

script/data.js describes what is written here.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import chain

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.signs.bounds import Bounds
from symdp.algebra.signs.conditions import has_sign
from symdp.algebra.signs.domain import Domain
from symdp.algebra.signs.readable import readable
from symdp.analysis.evaluation.values import evaluate
from symdp.analysis.optimality.optimal_values import solve
from symdp.analysis.optimality.over_parameter import Piece, PiecewiseOptimum, solve_over
from symdp.analysis.result import Values, is_formula
from symdp.analysis.solver.cells import CellSolver, Solution
from symdp.model.labels import Action, State
from symdp.model.mdp import MDP
from symdp.model.policy import Policy
from symdp.model.question import Question
from symdp.present.figures.words import value_head, value_of
from symdp.present.page.regions import regions_of
from symdp.present.page.store import Store
from symdp.present.parts.values import interval
from symdp.typeset.diagram.lettering import inline
from symdp.typeset.display import Json, JsonObject
from symdp.typeset.document.as_html import html_blocks
from symdp.typeset.document.blocks import Equations
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import decimal_or_formula, formula
from symdp.typeset.formula.names import Label, phrase
from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers import LATEX
from symdp.typeset.formula.printers.mathml import wrapping

_LIMITS: Mapping[sympy.Expr, str] = {sympy.oo: "Infinity", -sympy.oo: "-Infinity", sympy.nan: "NaN"}
_ALWAYS: Json = {"all": []}
# In characters. Past these, the page solves for the values in numbers, or does not print a closed form.
_LONGEST_FORMULA, _LONGEST_FORM, _ALL_FORMS = 3_000, 12_000, 500_000
_PHONE, _WIDEST_END, _WIDEST_CONDITION = 140, 90, 700  # in pt
_SECONDS_TO_SHORTEN = 6


class Answers:
    """Writes the parts of a page's views into its store.

    ``changing`` gathers the states whose best actions change, and ``lines`` the optima over one symbol.
    """

    def __init__(self, store: Store, starts_at_one: bool) -> None:
        self._store, self._starts_at_one, self._room = store, starts_at_one, _ALL_FORMS
        self.changing: set[State] = set()
        self.lines: list[PiecewiseOptimum] = []

    def part(self, question: Question, needs: list[tuple[Json, Boolean]]) -> JsonObject:
        """Return the answers for a question's policy or, if it has none, its optimum."""
        symbols = question.domain.symbols
        part: JsonObject = {"over": None, "breakpoints": []}
        part["needs"] = [{"when": when, "fragment": self._fragment(inline(formula(said)))} for when, said in needs]
        if question.policies:
            return part | {"cases": list(self._of_policy(question))}
        if len(symbols) > 1:
            return part | {"cases": list(self._regions(question))}
        if symbols:
            return part | self._pieces(question, *symbols)
        best = solve(question.mdp, minimize=question.minimize)
        return part | {"cases": [self._case(question, _ALWAYS, best.policy, best.v)]}

    def _of_policy(self, question: Question) -> Iterator[Json]:
        result = evaluate(question.mdp, *question.policies)
        extra = sympy.And(*(c for c in sympy.And.make_args(result.conditions) if c not in question.domain.conditions))
        case = self._case(question, self._store.condition(extra), result.policy, result.v, partial(_said, extra))
        yield case
        if extra is not sympy.true:
            yield case | {"when": _ALWAYS, "v": None, "forms": None, "where": None, "smooth": False}

    def _regions(self, question: Question) -> Iterator[Json]:
        # Where γ = 1 is only the end of a slider it is not worth waiting for, and the page can say what is missing.
        found, complete = regions_of(question, essential=question.mdp.gamma != 1 or self._starts_at_one)

        def where(solved: Solution, cell: Boolean) -> Node | None:
            if complete and any(value.free_symbols for value in solved.v.values()):
                short = readable(question.domain.novelty(cell), question.domain, _SECONDS_TO_SHORTEN / len(found))
                if LATEX.width(formula(short)) <= _WIDEST_CONDITION:
                    return _said(short)
            return Label("the values at which this policy is optimal")

        for solved, cell in found:
            when = self._store.condition(cell)
            yield self._case(question, when, solved.policy, solved.v, partial(where, solved, cell), solvable=False)
            self.changing |= {state for state, some in solved.actions.items() if some != found[0][0].actions[state]}

    def _pieces(self, question: Question, symbol: sympy.Symbol) -> JsonObject:
        mdp, store = question.mdp, self._store
        result = solve_over(mdp, symbol, minimize=question.minimize)
        self.lines.append(result)
        whole = question.domain.box[symbol]
        cases: list[Json] = []
        breakpoints: list[Json] = []
        for k, piece in enumerate(result.pieces):
            bounds = piece._bounds
            is_point = bounds.low == bounds.high
            beside = result.pieces[max(k - 1, 0) : k + 2]
            changing = [s for s in mdp.states if any(other.actions[s] != piece.actions[s] for other in beside)]
            if is_point and bounds.low in result.breakpoints:
                self.changing.update(changing)
                actions = [list(map(mdp.actions[s].index, piece.actions[s])) for s in mdp.states]
                states = list(map(mdp.states.index, changing))
                breakpoints.append({"at": store.place(bounds.low), "states": states, "actions": actions})
            if mdp.gamma != 1:  # the values are continuous, so the formulas of a piece hold at its ends
                if is_point and any(bounds.low in o._bounds[:2] for o in beside if o is not piece):
                    continue
                bounds = bounds._replace(
                    low_open=bounds.low == whole.low and whole.low_open,
                    high_open=bounds.high == whole.high and whole.high_open,
                )
            where = partial(_interval, symbol, bounds, whole)
            v = _in_the_symbol(question, symbol, piece) if is_point else piece.v
            attained = not is_point and (mdp.gamma != 1 or _is_attained_throughout(mdp, symbol, bounds, v))
            case = self._case(question, store.interval(symbol, bounds), piece.policy, v, where, solvable=attained)
            cases.append(case | {"smooth": False, "forms": []} if is_point else case)
        return {"cases": cases, "breakpoints": breakpoints, "over": store.symbols.index(symbol)}

    def _case(
        self,
        question: Question,
        when: Json,
        policy: Policy,
        v: Values,
        where: Callable[[], Node | None] = lambda: None,
        solvable: bool = True,
    ) -> JsonObject:
        """Return a policy and its values. Long ones are left out if they are ``solvable`` in the page.

        Those of regions are not, as the page needs their formulas to find breakpoints.
        """
        mdp, store = question.mdp, self._store

        def choices(state: State, taken: Mapping[Action, sympy.Expr]) -> Json:
            return [[mdp.actions[state].index(action), store.formula(p)] for action, p in taken.items()]

        # The search ends at the first long formula, as the others may take long even to build.
        short = all(self._is_short(v[state]) for state in mdp.states)
        plain = (short or not solvable) and not any(value.has(sympy.Piecewise) for value in v.values())
        forms = [self._form(question, s, v[s]) if short else [] for s in mdp.states if question.domain.symbols]
        said = where() if any(forms) else None
        return {
            "when": when,
            "policy": [choices(state, policy.get(state, {})) for state in mdp.states],
            "v": [_LIMITS.get(v[state]) or store.formula(v[state]) for state in mdp.states] if plain else None,
            "forms": forms,
            "where": None if said is None else self._fragment(said),
            "smooth": plain or not short,
        }

    def _is_short(self, value: sympy.Expr) -> bool:
        if not is_formula(value) or not value.free_symbols:
            return True
        terms = chain.from_iterable(self._store.factored(value).factors)
        return sum(c.bit_length() // 3 + 2 * len(powers) + 5 for powers, c in terms) <= _LONGEST_FORMULA

    def _form(self, question: Question, state: State, value: sympy.Expr) -> list[int]:
        mdp = question.mdp
        if not mdp.actions[state] or self._room < 0:
            return []
        head = value_head(mdp, optimal=not question.policies)
        html = html_blocks([Equations((equation(value_of(head, mdp, state), formula(value, mdp.gamma)),))])
        if len(html) > _LONGEST_FORM:
            return []
        lines = html.splitlines()  # states share some, such as those of a long denominator
        self._room -= sum(len(line) for line in lines if line not in self._store.fragments)
        return [self._store.fragments[line] for line in lines]

    def _fragment(self, node: Node) -> int:
        return self._store.fragments[wrapping(node, _PHONE, display=True)]


def _in_the_symbol(question: Question, symbol: sympy.Symbol, point: Piece) -> Values:
    """Return the values at one point as formulas with rational coefficients."""
    if point.witness.is_Rational:
        return point.v
    return CellSolver(question.mdp, question.minimize).near({symbol: point.witness}).v


def _is_attained_throughout(mdp: MDP, symbol: sympy.Symbol, bounds: Bounds, v: Values) -> bool:
    """At γ = 1, a policy that attains v* at one point of a piece does so wherever the same transitions are possible."""
    piece = Domain([symbol], bounds.inequalities(symbol))
    chances = {row.probability for row in mdp.transitions}
    return not any(piece.may(has_sign(p, 0)) for p in chances) and not any(value in _LIMITS for value in v.values())


def _said(condition: Boolean) -> Node | None:
    return None if condition is sympy.true else formula(condition)


def _interval(symbol: sympy.Symbol, bounds: Bounds, whole: Bounds) -> Node | None:
    """Return a part of a symbol's range as inequalities, with a decimal for an end that is too long to write."""

    def end(number: sympy.Expr) -> Node:
        if not number.has(sympy.CRootOf) and LATEX.width(exact := inline(formula(number))) < _WIDEST_END:
            return exact
        return phrase("about ", decimal_or_formula(number, 4))

    return None if bounds == whole or bounds.low == bounds.high else interval(formula(symbol), bounds, end)
