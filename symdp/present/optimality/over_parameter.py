"""The optimal values and actions along one parameter, piece by piece."""

import sympy

from symdp.analysis.optimality.over_parameter import Piece, PiecewiseOptimum
from symdp.model.labels import State
from symdp.present.optimality.optimal_values import actions_table, changes, title_of
from symdp.present.parts.common import Words, approximated, omitted, shown
from symdp.present.parts.numbers import setting_data, values_data
from symdp.present.parts.policies import action_list, actions_data, circumstances
from symdp.present.parts.values import V_STAR, equations
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import decimal, formula, formula_source
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers import ASCII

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
    points = [equation(formula(short.get(point, result.parameter)), formula(point)) for point in result.breakpoints]
    if points:
        lines = (
            line
            if b.has(sympy.CRootOf) or (b.is_Rational and b.q <= 10 and style.digits is None)
            else approximated(line, near)
            for line, b in zip(points, result.breakpoints, strict=True)
        )
        blocks += [paragraph("The optimal actions change at:"), Equations(tuple(lines))]
    else:
        blocks.append(paragraph("The optimal actions do not change inside the range."))

    def where(piece: Piece) -> Node:
        relations = (r.func(r.lhs, short.get(r.rhs, r.rhs), evaluate=False) for r in piece.condition.atoms(sympy.Rel))
        return formula(sympy.And(*relations))

    pieces, previous = shown(result.pieces, style), None
    for piece in pieces:
        everywhere = piece.condition is sympy.true
        opening: Words = (
            ["For every ", parameter]
            if everywhere
            else ["At " if piece.interval.is_FiniteSet else "For ", where(piece)]
        )
        changed: Words = changes(previous.actions, piece.actions, style) if previous else []
        if piece.interval.is_FiniteSet and mdp.gamma != 1 and len(result.pieces) > 1:
            # v* is continuous, so only the ties are news.
            other = previous or result.pieces[1]
            blocks.append(
                paragraph(*opening, ", there are ties in ", *changes(other.actions, piece.actions, style), ".")
            )
            continue
        blocks.append(paragraph(*opening, *([", the optimal actions change in ", *changed, "."] if changed else [":"])))
        blocks += [] if previous else actions_table(mdp, piece.actions, style)
        blocks += equations(V_STAR, piece.v, mdp.gamma, style)
        previous = piece
    blocks += omitted(len(result.pieces), len(pieces), "piece")

    def table() -> Table:
        header = (Label("range"), Label("state"), Label("v"), Label("actions"))
        rows = tuple(
            (formula(piece.condition), Label.of(s), formula(_formula_on(result, k, s)), action_list(piece.actions[s]))
            for k, piece in enumerate(pieces)
            for s in shown(mdp.states, style)
        )
        return Table(header, rows)

    return Report((*blocks, *map(paragraph, result.notes)), table)


def _formula_on(result: PiecewiseOptimum, k: int, state: State) -> sympy.Expr:
    """Return v* on a piece; at a root with no short form, as the formula that holds on both sides of it too."""
    piece = result.pieces[k]
    return result._formula_on(k, state) if piece.witness.has(sympy.CRootOf) else piece.v[state]


@data.register
def _data(result: PiecewiseOptimum, style: Style) -> JsonObject:
    digits = _BREAKPOINT_DIGITS if style.digits is None else style.digits
    return {
        **setting_data(result.mdp, result.at),
        "minimize": result.minimize,
        "parameter": formula_source(result.parameter),
        "breakpoints": list(map(formula_source, result.breakpoints)),
        "breakpoints_decimal": [
            near and ASCII.write(near.node) for near in (decimal(b, digits) for b in result.breakpoints)
        ],
        "pieces": [
            {
                "condition": formula_source(piece.condition),
                "actions": actions_data(piece.actions),
                **values_data("v", {s: _formula_on(result, k, s) for s in result.mdp.states}, style),
            }
            for k, piece in enumerate(result.pieces)
        ],
        "conditions": formula_source(result.conditions),
        "notes": list(result.notes),
    }
