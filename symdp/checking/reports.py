"""How verdicts are shown."""

from collections.abc import Iterator
from typing import Any

import sympy

from symdp.checking.verdict import Verdict, text_of
from symdp.present.parts.abridging import omitted, shown
from symdp.present.parts.data import point_data
from symdp.typeset.display import data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula_source
from symdp.typeset.formula.names import Label

_COLUMNS = ("claim", "verdict", "slip", "explanation")


def _lines(verdict: Verdict) -> Iterator[Verdict]:
    """Yield what a reader needs: each of several claims, and the entries of a table that are wrong."""
    if verdict._claim:
        yield verdict
    for part in () if verdict._speaks_for_parts else verdict.parts:
        if not part or not verdict._claim:
            yield from _lines(part)


def _leaves(verdict: Verdict) -> Iterator[Verdict]:
    parts = () if verdict._speaks_for_parts else verdict.parts
    if not parts or verdict._diagnosis:
        yield verdict
    for part in parts:
        yield from _leaves(part)


@report.register
def _report(verdict: Verdict, style: Style) -> Report:
    lines = list(_lines(verdict))
    kept = shown(lines, style)
    blocks: list[Block] = [
        paragraph(f"{line.status}: ", *([line._heading] if line._heading else line._claim), ". ", *line._reasons)
        for line in kept
    ]
    cells = ((leaf.understood, leaf.status, leaf.slip or "", text_of(leaf._reasons)) for leaf in _leaves(verdict))
    table = Table.of(_COLUMNS, (map(Label, row) for row in cells))
    return Report((*blocks, *omitted(len(lines), len(kept), "verdict")), table)


def _right(right: Any) -> Any:
    if isinstance(right, tuple):
        return list(map(_right, right))
    if right is None or isinstance(right, bool):
        return right
    return formula_source(right) if isinstance(right, sympy.Basic) else label_text(right)


@data.register
def _data(verdict: Verdict, style: Style) -> dict[str, Any]:
    return {
        "status": verdict.status,
        "understood": verdict.understood,
        "explanation": verdict.explanation,
        "right": _right(verdict.right),
        "point": None if verdict.point is None else point_data(verdict.point),
        "slip": verdict.slip,
        "line": verdict.line,
        "parts": [_data(part, style) for part in verdict.parts],
    }
