"""A policy as a table of π(a | s)."""

from symdp.model.policy import Policy
from symdp.present.parts.abridging import omitted, shown
from symdp.present.parts.data import choices_data
from symdp.typeset.display import Json, data, report
from symdp.typeset.document.blocks import Report, Table
from symdp.typeset.document.style import Style
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Label


@report.register
def _report(policy: Policy, style: Style) -> Report:
    states = shown(list(policy), style)
    rows = tuple((Label.of(s), Label.of(a), formula(p)) for s in states for a, p in policy[s].items())
    table = Table.of(("state", "action", "probability"), rows)
    plain = Table.of(table.header[:2], (row[:2] for row in rows)) if policy.is_deterministic else table
    return Report((plain, *omitted(len(policy), len(states), "state")), table)


@data.register
def _data(policy: Policy, style: Style) -> Json:
    return choices_data(policy)
