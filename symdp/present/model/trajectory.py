"""A trajectory as a table with a row for each time."""

from symdp.model.trajectory import Trajectory
from symdp.present.parts.abridging import shown, with_rest
from symdp.present.parts.symbols import BLANK
from symdp.typeset.display import data, report
from symdp.typeset.document.blocks import Report, Table
from symdp.typeset.document.style import Style
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node, Number

STEP_HEADER = ("t", "state", "action", "reward")


def step_cells(walk: Trajectory, t: int) -> tuple[Node, ...]:
    """Return t, S_t, A_t and the reward that follows."""
    acting = (Label.of(walk.actions[t]), formula(walk.rewards[t])) if t < len(walk.actions) else (BLANK, BLANK)
    return Number.of(t), Label.of(walk.states[t]), *acting


@report.register
def _report(walk: Trajectory, style: Style) -> Report:
    table = Table.of(STEP_HEADER, (step_cells(walk, t) for t in shown(range(len(walk.states)), style)))
    return Report(tuple(with_rest(table, len(walk.states), "row")), table)


@data.register
def trajectory_data(walk: Trajectory, style: Style) -> list[str]:
    return [formula_source(item) if k % 3 == 2 else label_text(item) for k, item in enumerate(walk)]
