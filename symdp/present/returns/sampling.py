"""Sampled episodes, each on a line."""

from symdp.analysis.returns.sampling import Episodes
from symdp.present.model.trajectory import STEP_HEADER, step_cells, trajectory_data
from symdp.present.parts.abridging import omitted, shown
from symdp.present.parts.words import counted, listed
from symdp.typeset.display import Json, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node, Number


@report.register
def _report(episodes: Episodes, style: Style) -> Report:
    blocks: list[Block] = []
    kept = shown(episodes, style)
    for k, walk in enumerate(kept, 1):
        steps = shown(walk.steps, style)
        items: list[Node] = [Label.of(walk.states[0])]
        items += [node for _, a, r, s in steps for node in (Label.of(a), formula(r), Label.of(s))]
        more = ", …" if len(steps) < len(walk.actions) else ""
        blocks.append(paragraph(f"Episode {k}, {counted(len(walk.actions), 'step')}: ", *listed(items, ", "), more))
    rows = (
        (Number.of(k), *step_cells(walk, t))
        for k, walk in enumerate(kept, 1)
        for t in shown(range(len(walk.states)), style)
    )
    blocks += omitted(len(episodes), len(kept), "episode")
    return Report(tuple(blocks) or (paragraph("No episodes."),), Table.of(("episode", *STEP_HEADER), rows))


@data.register
def _data(episodes: Episodes, style: Style) -> Json:
    return [trajectory_data(walk, style) for walk in episodes]
