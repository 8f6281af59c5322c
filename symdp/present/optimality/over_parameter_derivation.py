"""The derivation of v* along one parameter: each piece, the inequality that ends it, and the cases display."""

import sympy

from symdp.algebra.signs.bounds import Bounds
from symdp.algebra.signs.conditions import has_sign, holds
from symdp.algebra.signs.domain import Domain
from symdp.algebra.signs.readable import readable
from symdp.analysis.optimality.over_parameter import Piece, PiecewiseOptimum
from symdp.analysis.result import is_formula
from symdp.model.labels import State
from symdp.model.validation import name_of
from symdp.present.optimality import derivation_parts as parts
from symdp.present.optimality.optimality_equations import gap, opening, optimal_writer, shortfall
from symdp.present.parts.policies import choosing
from symdp.present.parts.values import interval
from symdp.present.parts.words import Words, counted
from symdp.present.working.derivation import (
    Derivation,
    Options,
    Step,
    accepts,
    derivation_of,
    followed_by,
    staged,
    worked,
)
from symdp.present.working.notation import Chosen
from symdp.present.working.writing import LINE, action_line, q_of, rows_of
from symdp.typeset.document.blocks import Block, paragraph
from symdp.typeset.formula.build import ZERO
from symdp.typeset.formula.compound import Cases, Relation, equation
from symdp.typeset.formula.from_sympy import decimal
from symdp.typeset.formula.names import Call, Label, name
from symdp.typeset.formula.nodes import Node, Number
from symdp.typeset.formula.printers import LATEX

_PLACES = 4  # beside a breakpoint
_MOST_CASES = 12  # a cases display cannot break across pages
_MOST_CASES_BOXED = 6
_WIDEST_CASE = 125.0  # pt
_WIDEST_BREAKPOINT = 22.0  # that is written out each time


class _Pieces:
    def __init__(self, result: PiecewiseOptimum, options: Options) -> None:
        self.result, self.writer = result, optimal_writer(result, options)
        self.spans = [piece._bounds for piece in result.pieces]
        self.wide = [k for k, span in enumerate(self.spans) if not span.is_point()] or [0]
        self.states = parts.featured(self.writer, [result.pieces[k].actions for k in self.wide])
        self.x = self.writer.value(result.parameter)
        self.shown = result.breakpoints[: 2 * self.writer.room.pieces + 1]
        long = any(b.has(sympy.CRootOf) or LATEX.width(self.writer.value(b)) > _WIDEST_BREAKPOINT for b in self.shown)
        self._names = {point: self._numbered(k, point) for k, point in enumerate(self.shown, 1) if long}

    def _numbered(self, k: int, point: sympy.Expr) -> Node:
        text = name_of(self.result.parameter)
        letter = self.writer.forms.gamma if text == "gamma" else name(text if text.isalpha() else "b")
        return Chosen(letter, Number.of(k), meaning=point)

    def _end(self, point: sympy.Expr) -> Node:
        return self._names.get(point) or self.writer.value(point)

    def range(self, span: Bounds) -> Node:
        if span.is_point():
            return equation(self.x, self._end(span.low))
        if span.high is not sympy.oo:
            return interval(self.x, span, self._end)
        if span.low is -sympy.oo:
            return Label("all")
        return Relation((self.x, self._end(span.low)), (">" if span.low_open else ">=",))

    def naming(self) -> list[Step]:
        digits, total = self.writer.options.digits, len(self.result.breakpoints)
        lines = tuple(_located(equation(short, self.writer.value(x)), digits) for x, short in self._names.items())
        words = f"{total} breakpoints. " + ("Call them" if len(lines) == total else "The first are")
        words = "one breakpoint. Call it" if len(lines) == 1 else words
        return [Step(paragraph(f"The working below finds {words}"), lines)] if lines else []

    def working(self) -> list[Step]:
        writer, pieces, before = self.writer, self.result.pieces, None
        steps: list[Step] = []
        for number, k in enumerate(self.wide[: writer.room.pieces], 1):
            piece = pieces[k]
            place: Words = ["every ", self.x] if piece.condition is sympy.true else [self.range(self.spans[k])]
            lead: Words = ["For ", *place, ",", *parts.taking(writer, piece.policy, before)]
            solved = parts.solved(writer, self.states, piece.policy, piece.v, piece.condition, lead)
            steps += staged(f"piece {number}" if self.wide[1:] else "the solution", solved)
            if k + 1 < len(pieces) and self.spans[k].high == self.spans[k + 1].high in self.result.breakpoints:
                steps += staged(f"breakpoint {number}", self._breakpoint(piece, pieces[k + 1], self.spans[k].high))
            before = piece.policy
        if (rest := len(self.wide) - writer.room.pieces) > 0:
            return followed_by(steps, paragraph(f"The same argument goes on through {counted(rest, 'more piece')}."))
        if len(self.wide) == 1:
            words = "No other action does better:"
            steps += parts.never_better(writer, piece.policy, piece.v, piece.condition, words)
        return steps

    def _breakpoint(self, piece: Piece, point: Piece, at: sympy.Expr) -> list[Step]:
        """Return the inequality that ends a piece: that of an action which draws level at the breakpoint."""
        writer, parameter = self.writer, self.result.parameter
        boundary = (equation(self.x, self._end(at)),)
        for pair in ((s, a) for s in choosing(writer.mdp) for a in point.actions[s] if a not in piece.actions[s]):
            found = gap(writer, pair, piece.v)
            # With discounting v* is continuous, so the gap closes. Without, v* may jump instead.
            if found is None or (writer.mdp.gamma == 1 and not holds(has_sign(found[1], 0), {parameter: at})):
                continue
            words: Words = ["That piece ends where ", writer.q(*pair), " draws level with ", writer.v(pair[0])]
            if LATEX.width(writer.value(found[1])) > (6 if writer.full else 2) * LINE:
                return [Step(paragraph(*words, ", at"), boundary, True, where=point.condition)]
            lines = [shortfall(writer, found)]
            if len(self.states) == len(writer.acting) and not writer.brief:
                rival = action_line(writer, pair, piece.v, q_of(writer.mdp, pair, piece.v))
                if rows_of(rival) <= 2:
                    lines.insert(0, rival)
            step = Step(paragraph(*words, ". Up to there,"), tuple(lines), where=piece.condition)
            if solved := self._solved(found[1], at):
                return [step, Step(paragraph("Solve the inequality within the range of ", self.x, ":"), (solved,))]
            return [step, Step(paragraph("This difference falls to 0 at"), boundary, True, where=point.condition)]
        return [Step(paragraph("That piece ends at"), boundary, True, where=point.condition)]

    def _solved(self, difference: sympy.Expr, at: sympy.Expr) -> Relation | None:
        """Return "difference ≥ 0 ⇔ x ≤ breakpoint", if it is that simple."""
        result = self.result
        inequality = Relation((self.writer.value(difference), ZERO), (">=",))
        if LATEX.width(inequality) > 0.7 * LINE:
            return None
        domain = Domain([result.parameter], sympy.And.make_args(result.conditions))
        solved = readable(has_sign(difference, 0, 1), domain)
        if not (solved.is_Relational and solved.rel_op == "<=" and solved.args == (result.parameter, at)):
            return None
        return Relation((inequality, Relation((self.x, self._end(at)), ("<=",))), ("<=>",))

    def _formula(self, k: int, state: State) -> sympy.Expr:
        """Return v* on a piece. At a single point, prefer a neighbour's formula if it gives the same value there."""
        pieces, spans = self.result.pieces, self.spans
        for j in (k - 1, k + 1) if spans[k].is_point() else ():
            if 0 <= j < len(pieces) and spans[min(j, k)].touches(spans[max(j, k)]):
                formula = pieces[j].v[state]
                if self.result.mdp.gamma != 1 or formula == pieces[k].v[state]:
                    return formula
                comparable = is_formula(formula) and is_formula(value := pieces[k].v[state])
                if comparable and holds(has_sign(formula - value, 0), {self.result.parameter: spans[k].low}):
                    return formula
        return pieces[k].v[state]

    def _runs(self, state: State) -> list[tuple[sympy.Expr, Bounds]]:
        runs: list[tuple[sympy.Expr, Bounds]] = []
        for k, span in enumerate(self.spans):
            formula = self._formula(k, state)
            joins = runs and runs[-1][1].touches(span) and runs[-1][0] == formula
            runs.append((formula, runs.pop()[1]._replace(high=span.high, high_open=span.high_open) if joins else span))
            if len(runs) > _MOST_CASES:
                break
        return runs

    def cases(self) -> list[Step]:
        """Return each state's v* as one display, with names for the formulas that would make it too wide."""
        writer, lines, rows = self.writer, [], 0
        names: dict[Node, Node] = {}
        if len(self.shown) < len(self.result.breakpoints):
            return []
        for state in self.states:
            runs = self._runs(state)
            if len(runs) == 1:
                lines.append(writer.stated(state, {state: runs[0][0]}))
            elif len(runs) <= _MOST_CASES:
                for formula, _ in runs:
                    if LATEX.width(node := writer.value(formula)) > _WIDEST_CASE:
                        names.setdefault(node, Call(name(f"f_{len(names) + 1}"), self.x, formula))
                branches = ((names.get(node := writer.value(f), node), self.range(span)) for f, span in runs)
                lines.append(equation(writer.v(state), Cases(tuple(branches))))
            rows += len(runs)
        if not lines or (len(self.wide) == 1 and rows == len(lines)):
            return []
        steps = [Step(paragraph("Putting the pieces together:"), tuple(lines), True, boxed=rows <= _MOST_CASES_BOXED)]
        if names:
            definitions = (equation(f, node) for node, f in names.items())
            steps.append(writer.results(["where"], definitions, len(names), boxed=False))
        return steps

    def table(self) -> list[Block]:
        writer, every = self.writer, list(range(len(self.spans)))
        if not choosing(writer.mdp):
            return []
        many = len(choosing(writer.mdp)) > parts.MOST_COLUMNS and not writer.full
        wanted = self.wide if many else every
        kept = wanted[: 2 * writer.room.pieces + 1]
        words = "The optimal actions " + ("on each piece are:" if wanted == every else "inside each piece are:")
        rows = [([self.range(self.spans[k])], self.result.pieces[k].actions) for k in kept]
        table = parts.summary_table(writer, ["range"], rows)
        return [paragraph(words), table, *parts.left_out(len(wanted) - len(kept), "piece")]


def _located(line: Relation, digits: int | None) -> Relation:
    """Put a decimal beside a breakpoint, unless its description already has one."""
    point = line.sides[1].value
    if point.has(sympy.CRootOf) or point.is_Integer:
        return line
    near = decimal(point, _PLACES if digits is None else digits)
    return line if near is None or near.exact else Relation((*line.sides, near.node), ("=", "~"))


@worked.register
@accepts("state")
def _piecewise(result: PiecewiseOptimum, options: Options) -> Derivation:
    pieces = _Pieces(result, options)
    writer = pieces.writer
    steps = parts.finite_equations(writer, [(piece.v, piece.condition) for piece in result.pieces])
    if writer.acting:
        steps += [*staged("the breakpoints", pieces.naming()), *pieces.working()]
        steps += staged("all the pieces", pieces.cases())
    closing = (*staged("the policy", pieces.table()), *writer.conditions(result.conditions))
    title = "The optimal values, piece by piece"
    return derivation_of(title, result.conditions, opening(writer, result), steps, closing)
