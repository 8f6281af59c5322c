"""A table of transitions, or a matrix, as a model."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from pathlib import Path

from symdp.errors import Fault, ModelError, ReadError
from symdp.formats.files.document import Entries, parse_yaml
from symdp.formats.files.loading import ModelFile
from symdp.formats.places import Finder, Place, located, prefixed
from symdp.formats.tables.matrices import Matrix, find_matrix
from symdp.formats.tables.spreadsheet import (
    SETTINGS_SHEET,
    Grid,
    Sheet,
    find_sheet,
    hundredths,
    is_blank,
    label_in,
    no_header,
    read_grids,
)
from symdp.model.dynamics import refuse_beyond
from symdp.model.mdp import MDP
from symdp.model.notes import counted, note
from symdp.model.processes import MarkovChain, kind_with
from symdp.model.reading.columns import column_of, flag_in, positions
from symdp.model.reading.matrices import SquareMatrix, matrix_table

_EXPECTED = "the columns state, action, next_state, probability and reward"
_MOST_FAULTS = 1000


def load_table(path: Path, terminal: Sequence[str], rewards: str | None) -> MDP:
    """Return the model in a table. With no actions it is a reward process; with no rewards too, a chain."""
    grids = read_grids(path, ",;\t ")
    settings = next((grid for grid in grids if grid.name.endswith(f"#{SETTINGS_SHEET}")), None)
    grids = [grid for grid in grids if grid is not settings]
    file = ModelFile(_entries(settings), settings.name if settings else str(path), terminal, rewards)
    titled = [grid for grid in grids if grid.delimiter != " "]
    try:
        # A header that lacks a column gets a better message than none at all
        sheet = find_sheet(_likeliest(titled), _is_header) or find_sheet(titled, _has_titles)
        if sheet is None:
            raise no_header(grids, f"{_EXPECTED}, and no square matrix")
        where = _find_columns(sheet, is_paid_apart=rewards is not None)
    except ReadError:
        if (matrix := find_matrix(grids)) is None:
            raise
        mdp, name = _from_matrix(matrix, file), matrix.sheet.name
    else:
        mdp, name = _from_rows(sheet, where, file), sheet.name
    if rewards is None and isinstance(mdp, MarkovChain) and len({grid.name for grid in grids}) > 1:
        note(f"only {name} is read, and it has no rewards; --rewards (in Python, rewards=) can name another sheet")
    return mdp


def _entries(settings: Grid | None) -> Entries:
    """Return the keys of a model file that a saved workbook has beside its transitions."""
    lines: list[str] = []
    for line, (key, *values) in settings.rows() if settings else ():
        lines += ("" for _ in range(len(lines) + 1, line))
        lines.append(f"{key}{':' if key else ''}  {''.join(values[:1])}")
    document = parse_yaml("\n".join(lines), settings.name) if settings else None
    return document if isinstance(document, Entries) else Entries()


def _titles(cells: Sequence[str]) -> set[str]:
    return {column for cell in cells if not cell[:1].isdigit() and (column := column_of(cell))}


def _is_header(cells: Sequence[str]) -> bool:
    return {"state", "next state"} <= _titles(cells)


def _likeliest(grids: list[Grid]) -> list[Grid]:
    """Return the sheets with a column of probabilities, if any: rewards by transition have the other columns too."""
    names = {grid.name for grid in grids for row in grid.top if "probability" in _titles(row.cells)}
    return [grid for grid in grids if grid.name in names] or grids


def _has_titles(cells: Sequence[str]) -> bool:
    return len(_titles(cells)) > 1


def _find_columns(sheet: Sheet, *, is_paid_apart: bool) -> dict[str, int]:
    titles, place = sheet.header.cells, f"{sheet.name}, line {sheet.header.line}"
    with prefixed(place):
        where = positions(titles)
    if "gamma" in where:
        raise ReadError(f"{place}: remove the column {titles[where['gamma']]!r}, and give the discount with --gamma")
    if "cost" in where and where.setdefault("reward", where["cost"]) != where["cost"]:
        note(f"{place}: the rewards are in {titles[where['reward']]!r}, so {titles[where.pop('cost')]!r} is not read")
    # A column may be left out only if no other could be it under another name
    others = [repr(title[:40]) for title in titles if title and not column_of(title)]
    others += [f"column {k + 1}" for k, title in enumerate(titles) if k and not title and sheet.is_used(k)]
    needed = {"state", "next state", "reward" if "action" in where else "probability"}
    columns = MDP._columns[:-1] if is_paid_apart else MDP._columns
    if missing := [column for column in columns if column not in where and (others or column in needed)]:
        cure = f"; rename or remove {', '.join(others[:5])}" if others else ""
        if missing == ["reward"] and not others:
            cure = "; if the rewards are in another table, name it with --rewards (in Python, rewards=)"
        raise ReadError(f"{place}: there is no column for the {' or the '.join(missing)}{cure} (expected {_EXPECTED})")
    if is_paid_apart and "reward" in where:
        raise ReadError(f"{place}: the column {titles[where['reward']]!r} has the rewards, so give no second file")
    if not sheet.rows:
        raise ReadError(f"{sheet.name}: there are no transitions below the header")
    return where


def _placer(name: str, lines: Sequence[int]) -> Finder:
    return lambda path: Place(name, lines[path[1]] if len(path) > 1 and isinstance(path[1], int) else None)


def _from_matrix(matrix: Matrix, file: ModelFile) -> MDP:
    name, numbers, lines = matrix.sheet.name, matrix.numbers(), [row.line for row in matrix.sheet.rows]
    if matrix.rows is None or matrix.columns is None:
        file.literals["state"] = {str(k): k for k in range(len(numbers))}
        states = [file.state(text, ()) for text in file.literals["state"]]
    else:
        position = {label: k for k, label in enumerate(matrix.columns)}
        order = list(dict.fromkeys([*matrix.rows, *matrix.columns]))
        states = [file.state(label, ()) for label in order]
        numbers = [[row[position[label]] for label in order] for row in numbers]
        for state in states[len(numbers) :]:  # a terminal state needs no row
            if state not in file.named_terminal():
                cure = "give it one, or declare it with --terminal (in Python, terminal=)"
                if column_of(str(state)) in ("reward", "cost"):
                    cure = "put it in a table of its own, and name that with --rewards (in Python, rewards=)"
                elif column_of(str(state)) == "action":
                    cure = f"a matrix has no actions, so write a row for each transition, with {_EXPECTED}"
                raise ReadError(f"{name}: the matrix has a column {state!r}, but no such row: {cure}")
            numbers.append([0 for _ in states])
            lines.append(matrix.sheet.header.line)
    kind = kind_with(actions=False, rewards=file.rewards is not None)
    table = matrix_table(SquareMatrix(numbers, states), None)
    table.floats.text_is_printed = True
    return file.built(kind, table, _placer(name, lines), matrix=name)


def _from_rows(sheet: Sheet, where: Mapping[str, int], file: ModelFile) -> MDP:
    kind = kind_with(actions="action" in where, rewards="reward" in where or file.rewards is not None)
    used = [row for row in sheet.rows if any(row.cells[k] for k in where.values()) and not row.is_comment]
    place = _placer(sheet.name, [row.line for row in used])
    reader = _RowReader(sheet, where, [c for c in kind._columns if c != "reward" or "reward" in where], file)
    rows, faults = [], list[Fault]()
    with located(sheet.name, place):
        refuse_beyond(len(used), len({row.cells[where["state"]] for row in used}))
        for k, row in enumerate(counted(used, "row")):
            try:
                rows.append(reader.row(row.cells))
            except ReadError as error:
                faults.append(Fault("", str(error), ("transitions", k)))
                if len(faults) == _MOST_FAULTS:
                    break
        if faults:
            raise ModelError(*faults)
    try:
        return file.built(kind, rows, place, are_costs="cost" in where)
    except ModelError as error:
        raise ModelError(*(_for_a_table(fault, where) for fault in error.faults)) from None


def _for_a_table(fault: Fault, where: Mapping[str, int]) -> Fault:
    cause = fault.cause.replace("declare it terminal", "declare it with --terminal (in Python, terminal=)")
    if "probability" not in where and cause.startswith("probabilities sum"):
        cause += "; there is no column for the probability, so every row is certain"
    elif "action" not in where and cause.startswith("probabilities sum"):
        cause += "; there is no column for the action, so all rows of a state count together"
    return fault._replace(cause=cause)


class _RowReader:
    """Turns the cells of a sheet into the rows of a model."""

    def __init__(self, sheet: Sheet, where: Mapping[str, int], columns: Sequence[str], file: ModelFile) -> None:
        self.sheet, self.where, self.file = sheet, where, file
        self.places = [(column, where.get(column)) for column in (*columns, *where.keys() & {"terminal"})]
        self.field = cache(self._field)

    def row(self, cells: tuple[str, ...]) -> tuple[Hashable, ...]:
        if sum(map(bool, cells)) == 1:
            raise ReadError(f"{''.join(cells)[:60]!r} is no transition: remove the row, or put # before it")
        fields: dict[str, Hashable] = {}
        for column, k in self.places:
            cell = "1" if k is None else cells[k]
            if column == "reward" and is_blank(cell) and fields["probability"] == "0":
                cell = "0"  # the book's tables have a dash for the reward of what cannot happen
            fields[column] = self.field(column, cell)
        return tuple(fields.values())

    def _field(self, column: str, cell: str) -> Hashable:
        if column == "terminal":
            return flag_in(cell, column)
        if column not in ("probability", "reward"):
            if not cell:
                raise ReadError(f"the {column} is empty: fill in every row, and unmerge merged cells")
            return self.file.label("action" if column == "action" else "state", label_in(cell), ())
        try:
            if column == "reward":
                return self.sheet.number(cell)
            number = self.sheet.probability(cell)
        except ReadError as error:
            raise ReadError(f"{column}: {error}") from None
        in_percent = column in self.where and "%" in self.sheet.header.cells[self.where[column]]
        return hundredths(number) if in_percent and "%" not in cell else number
