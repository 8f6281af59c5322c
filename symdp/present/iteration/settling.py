"""The sweep from which the greedy policy is optimal."""

import sympy

from symdp.analysis.iteration.settling import Settling
from symdp.present.iteration.backups import v_at
from symdp.present.iteration.value_iteration import method_words, order_blocks, scheme_data
from symdp.present.parts.symbols import BLANK
from symdp.present.parts.values import approximated
from symdp.present.parts.words import Words
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Number
from symdp.typeset.formula.printers import LATEX

_LONGEST_EXACT = 150.0  # pt


def _measure(title: str, value: sympy.Expr, style: Style) -> Relation:
    """Return "title = value", with only a decimal if the value is long."""
    line = equation(Label(title), formula(value))
    if LATEX.width(line.sides[1]) <= _LONGEST_EXACT:
        return approximated(line, style)
    near = approximated(line, Style(digits=6 if style.digits is None else style.digits))
    return Relation((near.sides[0], near.sides[-1]), near.operators[-1:])


@report.register
def _report(result: Settling, style: Style) -> Report:
    verdict = {
        "settles": f"every greedy policy is optimal from sweep {result.sweep} on.",
        "never": "there is no sweep from which every greedy policy is optimal.",
        "undecided": "it is undecided from which sweep on every greedy policy is optimal.",
    }[result.status]
    blocks: list[Block] = [paragraph(*method_words(result.scheme), ": ", verdict)]
    if result.mistake:
        k, state, action = result.mistake
        words: Words = [Label.of(action), " in ", Label.of(state), " is greedy for ", v_at(k), " but not optimal."]
        blocks.append(paragraph("The action ", *words))
    blocks.append(paragraph(result.reason))
    if result.gap is not None and result.slack is not None:
        meaning = "The gap is the least lead of the optimal actions in the limit. The slack is the discount times the "
        meaning += "spread of the errors and 0, and no later lead differs from its limit by more:"
        lines = _measure("gap", result.gap, style), _measure("slack", result.slack, style)
        blocks += [paragraph(meaning), Equations(lines)]
    sweep = BLANK if result.sweep is None else Number.of(result.sweep)
    table = Table.of(("status", "sweep", "checked"), [(Label(result.status), sweep, Number.of(result.checked))])
    return Report((*blocks, *order_blocks(result.scheme, style)), table)


@data.register
def _data(result: Settling, style: Style) -> JsonObject:
    mistake = result.mistake
    return scheme_data(result.scheme) | {
        "status": result.status,
        "sweep": result.sweep,
        "reason": result.reason,
        "checked": result.checked,
        "mistake": mistake and {"sweep": mistake[0], "state": label_text(mistake[1]), "action": label_text(mistake[2])},
        "gap": None if result.gap is None else formula_source(result.gap),
        "slack": None if result.slack is None else formula_source(result.slack),
    }
