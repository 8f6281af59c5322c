"""Write a model, or a report's table, as CSV, TSV or a workbook."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from symdp.errors import SymdpError
from symdp.formats.files.conventions import kind_of
from symdp.formats.files.saving import rows_as_text, settings_of
from symdp.formats.files.source import source_printer
from symdp.formats.names import all_actions, texts_of
from symdp.formats.tables.spreadsheet import FORMULA, SETTINGS_SHEET
from symdp.model.mdp import MDP, gamma
from symdp.model.notes import note

_CELLFUL = re.compile(r".{1,30000}(?:$|, (?! ))|.+")  # a long list goes on in the next row


def as_csv(mdp: MDP) -> str:
    return _delimited(_with_ends(mdp), ",")


def as_tsv(mdp: MDP) -> str:
    return _delimited(_with_ends(mdp), "\t")


def as_xlsx(mdp: MDP) -> bytes:
    """Return a workbook with the transitions on one sheet, and the other keys of a model file on a second."""
    from symdp.formats.tables.workbook import as_workbook

    settings = [
        ["" if k else key, part]
        for key, text in settings_of(mdp).items()
        if key != "kind" and (key != "objective" or kind_of(mdp) == "chain")  # otherwise the columns say these
        for k, part in enumerate(_CELLFUL.findall(text))
    ]
    return as_workbook({"transitions": map(_unmarked, _rows(mdp)), SETTINGS_SHEET: settings})


def report_as_tsv(table: str) -> str:
    return _delimited(csv.reader(io.StringIO(table)), "\t")


def report_as_xlsx(table: str) -> bytes:
    from symdp.formats.tables.workbook import as_workbook

    return as_workbook({"result": map(_unmarked, csv.reader(io.StringIO(table)))})


def _delimited(rows: Iterable[Sequence[str]], delimiter: str) -> str:
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return stream.getvalue()


def _unmarked(row: Sequence[str]) -> list[str]:
    """A workbook's cell knows that it is text, so it needs no apostrophe to say so."""
    return [cell[1:] if cell[:1] == "'" and cell[1:2] != "'" and FORMULA.match(cell) else cell for cell in row]


def _rows(mdp: MDP) -> list[list[str]]:
    """Return the header and the transitions, with nothing that a spreadsheet would run."""
    states, source = texts_of(mdp.states, "states"), source_printer()
    actions = texts_of(all_actions(mdp), "actions")
    for text in (*states.values(), *actions.values()):
        if not text or text != normalize("NFC", text.strip()) or not text.isprintable():
            raise SymdpError(f"a table cannot hold the label {text!r}: rename it, or save as YAML")
    renamed = {"next state": "next_state", "reward": "cost" if mdp.objective == "minimize" else "reward"}
    rows = [renamed.get(column, column) for column in mdp._columns], *rows_as_text(mdp, states, actions, source)
    return [[f"'{cell}" if FORMULA.match(cell) else cell for cell in row] for row in rows]


def _with_ends(mdp: MDP) -> list[list[str]]:
    """Return the rows with a column that says which next states are terminal, and note what they leave out."""
    rows, ends = _rows(mdp), set(mdp.terminal)
    if unreached := ends - {row.next_state for row in mdp.transitions}:
        state = next(state for state in mdp.terminal if state in unreached)
        raise SymdpError(f"a table cannot hold the terminal state {state!r}, since no row leads to it: save as YAML")
    lost = [key for key in ("parameters", "assume", "start", "policies", "cells", "aliases") if getattr(mdp, key)]
    if lost := lost if mdp.gamma == gamma else ["gamma", *lost]:
        note(f"a table holds only transitions and terminal states, so it leaves out: {', '.join(lost)}")
    flags = ["terminal", *("true" if row.next_state in ends else "false" for row in mdp.transitions)]
    return [[*row, flag] for row, flag in zip(rows, flags, strict=True)] if ends else rows
