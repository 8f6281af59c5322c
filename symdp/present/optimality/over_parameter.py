"""The optimal values and actions along one parameter, piece by piece."""

import sympy

from symdp.analysis.optimality.over_parameter import Piece, PiecewiseOptimum
from symdp.model.labels import State
from symdp.present.optimality.optimal_values import changes, title_of
from symdp.present.parts.abridging import omitted, shown
from symdp.present.parts.data import actions_data, closing_data, control_data, list_data, values_data
from symdp.present.parts.policies import action_list, circumstances
from symdp.present.parts.symbols import V_STAR
from symdp.present.parts.tables import actions_table
from symdp.present.parts.values import approximated, equations
from symdp.present.parts.words import Words
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node

_BREAKPOINT_DIGITS = 6


def _named_breakpoints(result: PiecewiseOptimum) -> dict[sympy.Expr, sympy.Expr]:
    """Give γ_1, γ_2, ... to the breakpoints, if some of them are too long to repeat."""
    if not any(point.has(sympy.CRootOf) for point in result.breakpoints):
        return {}
    stem, _, index = result.parameter.name.partition("_")
    return {point: sympy.Symbol(f"{stem}_{index}{k}") for k, point in enumerate(result.breakpoints, 1)}


@report.register
def _report(result: PiecewiseOptimum, style: Style) -> Report:
    mdp, parameter, short = result.mdp, formula(result.parameter), _named_breakpoints(result)
    title = paragraph(title_of(result.minimize), " over ", parameter, *circumstances(mdp, None, result.at), ".")
    blocks: list[Block] = [title]
    near = Style(digits=_BREAKPOINT_DIGITS if style.digits is None else style.digits)

    def located(point: sympy.Expr) -> Relation:
        line = equation(formula(short.get(point, result.parameter)), formula(point))
        plain = point.is_Rational and point.q <= 10 and style.digits is None
        return line if plain or point.has(sympy.CRootOf) else approximated(line, near)

    if result.breakpoints:
        blocks += [paragraph("The optimal actions change at:"), Equations(tuple(map(located, result.breakpoints)))]
    else:
        blocks.append(paragraph("The optimal actions do not change inside the range."))

    def where(piece: Piece) -> Node:
        relations = (r.func(r.lhs, short.get(r.rhs, r.rhs), evaluate=False) for r in piece.condition.atoms(sympy.Rel))
        return formula(sympy.And(*relations))

    pieces, previous = shown(result.pieces, style), None
    for piece in pieces:
        opening: Words = ["For every ", parameter]
        if piece.condition is not sympy.true:
            opening = ["At " if piece.interval.is_FiniteSet else "For ", where(piece)]
        changed: Words = changes(previous.actions, piece.actions, style) if previous else []
        if piece.interval.is_FiniteSet and mdp.gamma != 1 and len(result.pieces) > 1:
            # v* is continuous, so only the ties are news.
            ties = changes((previous or result.pieces[1]).actions, piece.actions, style)
            blocks.append(paragraph(*opening, ", there are ties in ", *ties, "."))
            continue
        blocks.append(paragraph(*opening, *([", the optimal actions change in ", *changed, "."] if changed else [":"])))
        blocks += [] if previous else actions_table(mdp, piece.actions, style)
        blocks += equations(V_STAR, piece.v, mdp.gamma, style)
        previous = piece
    blocks += omitted(len(result.pieces), len(pieces), "piece")

    def table() -> Table:
        rows = (
            (formula(piece.condition), Label.of(s), formula(_formula_on(result, k, s)), action_list(piece.actions[s]))
            for k, piece in enumerate(pieces)
            for s in shown(mdp.states, style)
        )
        return Table.of(("range", "state", "v", "actions"), rows)

    return Report((*blocks, *map(paragraph, result.notes)), table)


def _formula_on(result: PiecewiseOptimum, k: int, state: State) -> sympy.Expr:
    """Return v* on a piece; at a root with no short form, as the formula that holds on both sides of it too."""
    piece = result.pieces[k]
    return result._formula_on(k, state) if piece.witness.has(sympy.CRootOf) else piece.v[state]


@data.register
def _data(result: PiecewiseOptimum, style: Style) -> JsonObject:
    digits = _BREAKPOINT_DIGITS if style.digits is None else style.digits
    return {
        **control_data(result),
        "parameter": formula_source(result.parameter),
        **list_data("breakpoints", result.breakpoints, Style(digits=digits)),
        "pieces": [
            {
                "condition": formula_source(piece.condition),
                "actions": actions_data(piece.actions),
                **values_data("v", {s: _formula_on(result, k, s) for s in result.mdp.states}, style),
            }
            for k, piece in enumerate(result.pieces)
        ],
        **closing_data(result),
    }
