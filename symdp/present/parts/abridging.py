"""How much of a long result a report has room for, and how it says what it leaves out."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TypeVar

from symdp.algebra.collector import collector_paused
from symdp.present.parts.words import counted
from symdp.typeset.document.blocks import Block, Paragraph, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import Relation
from symdp.typeset.formula.printers import LATEX

_T = TypeVar("_T")
NAMING = Style(most_rows=12)  # for the states that a sentence lists
_LINES_TO_A_ROW = 10  # how far, on average, an equation of an abridged report may run


def shown(items: Sequence[_T], style: Style) -> Sequence[_T]:
    """Return the items that an abridged report has room for."""
    return items[: style.most_rows]


def omitted(total: int, kept: int, noun: str) -> list[Paragraph]:
    """Say how much an abridged report leaves out, if anything."""
    return [paragraph(f"… and {counted(total - kept, 'more ' + noun)}; print() shows all.")] if kept < total else []


@collector_paused()
def affordable(lines: Iterable[Relation], style: Style) -> list[Relation]:
    """Return the equations that an abridged report has room for. Later ones are not even asked for."""
    if style.most_rows is None:
        return list(lines)
    kept, room = [], _LINES_TO_A_ROW * style.most_rows * style.width
    for line in islice(lines, style.most_rows):
        kept.append(line)
        room -= LATEX.width(line)
        if room < 0:
            break
    return kept


def with_rest(table: Table, total: int, noun: str = "state") -> list[Block]:
    """Return a table, and how many rows it lacks."""
    return [table, *omitted(total, len(table.rows), noun)]
