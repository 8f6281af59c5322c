"""Rewards in a file of their own: by state, by state and action, or by transition."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from symdp.errors import LabelError, ReadError
from symdp.formats.files.document import Entries, Node, is_document, read_document
from symdp.formats.names import Names
from symdp.formats.places import prefixed
from symdp.formats.tables.spreadsheet import Grid, Row, Sheet, find_sheet, label_in, no_header, read_grids
from symdp.model.notes import counted
from symdp.model.reading.columns import column_of

_EXPECTED = "the columns state and reward (or cost), and perhaps action and next_state; or state and each action"
_KEYS = ("state", "action", "next state")


class _Entry(NamedTuple):
    line: int
    labels: Sequence[str]
    reward: str


@dataclass
class Rewards:
    """A model's ``rewards`` argument, nested by label, and where each came from."""

    name: str
    are_costs: bool = False
    table: dict[Hashable, Any] = field(default_factory=dict)  # as deep as the file has keys
    lines: dict[tuple[Hashable, ...], int] = field(default_factory=dict)


def read_rewards(path: Path, states: Sequence[Hashable], actions: Sequence[Hashable], matrix: str | None) -> Rewards:
    """Return the rewards in a table, or in YAML or JSON.

    ``matrix`` names the sheet of a model that is a matrix. Only then have the states an order for a bare list.
    """
    state_names, action_names = Names(states, "state"), Names(actions, "action")
    entries: Iterable[_Entry]
    if is_document(path):
        rewards, entries = Rewards(str(path)), _from_document(read_document(path), path, ())
    else:
        grids = [grid for grid in read_grids(path) if grid.name != matrix]
        if not grids:
            raise ReadError(f"{path}: this is the matrix of probabilities, and holds no rewards")
        across = action_names if actions else state_names
        if sheet := find_sheet(grids, lambda cells: bool(_columns(cells)) or _is_wide(cells, across)):
            rewards = Rewards(sheet.name, "cost" in _columns(sheet.header.cells))
            entries = _from_sheet(sheet, across, has_actions=bool(actions))
        else:
            rewards, entries = _untitled(grids, state_names, action_names, list(map(str, states)) if matrix else [])
    names = (state_names, action_names, state_names) if actions else (state_names, state_names)
    for line, labels, reward in entries:
        try:
            if len(labels) > len(names):
                raise ReadError("this is nested deeper than a transition")
            key = tuple(some.find(label) for some, label in zip(names, labels, strict=False))
            if key in rewards.lines:
                raise ReadError(f"{', '.join(labels)} has a reward on line {rewards.lines[key]} already")
        except (LabelError, ReadError) as error:
            raise ReadError(f"{rewards.name}, line {line}: {error}") from None
        table = rewards.table
        for depth, label in enumerate(key[:-1], 1):
            table = table.setdefault(label, {})
            rewards.lines.setdefault(key[:depth], line)
        table[key[-1]], rewards.lines[key] = reward, line
    if not rewards.table:
        raise ReadError(f"{rewards.name}: there are no rewards in it")
    return rewards


def _from_document(node: Node, path: Path, labels: tuple[str, ...]) -> Iterator[_Entry]:
    if not isinstance(node, Entries):
        place = f"{path}: under {', '.join(labels)}" if labels else str(path)
        raise ReadError(f"{place}: expected state: reward, or state: {{action: reward}}, or those by next state")
    sheet = Sheet(str(path), Row(0, ()), (), ",")
    for label, value in node.items():
        if isinstance(value, str):
            yield _entry(sheet, node.lines[label], (*labels, label), value)
        else:
            yield from _from_document(value, path, (*labels, label))


def _entry(sheet: Sheet, line: int, labels: Sequence[str], cell: str) -> _Entry:
    with prefixed(f"{sheet.name}, line {line}: reward"):
        return _Entry(line, labels, sheet.number(cell))


def _columns(titles: Sequence[str]) -> dict[str, int]:
    """Return where each column is, or nothing unless every title is known: an unknown one may be the action's."""
    columns = [(column_of(title), k) for k, title in enumerate(titles) if title and column_of(title) != "note"]
    where = {column: k for column, k in columns if column in (*_KEYS, "reward", "cost")}
    if len(where) < len(columns) or ("reward" in where) == ("cost" in where):
        return {}
    if "state" not in where and (first := min(where.values())):  # pandas leaves the index without a title
        where["state"] = first - 1
    return where if "state" in where else {}


def _is_wide(titles: Sequence[str], across: Names) -> bool:
    """Return whether the titles are the state's, or none, and then several of the model's own labels."""
    named = [title for title in titles if title]
    if named and column_of(named[0]) == "state" and (titles[0] or named[0] not in across):
        named = named[1:]
    elif titles and titles[0]:
        return False
    return len(named) > 1 and all(label_in(title) in across for title in named)


def _from_sheet(sheet: Sheet, across: Names, *, has_actions: bool) -> Iterator[_Entry]:
    titles, place = sheet.header.cells, f"{sheet.name}, line {sheet.header.line}"
    where = _columns(titles)
    rows = (row for row in counted(sheet.rows, "reward") if not row.is_comment)
    if not where:
        state = next(filter(sheet.is_used, range(len(titles))), 0)
        for line, cells in rows:
            for title, cell in zip(titles[state + 1 :], cells[state + 1 :], strict=True):
                if cell:
                    yield _entry(sheet, line, (label_in(cells[state]), label_in(title)), cell)
        return
    if _is_wide(titles, across):
        cure = "spell out state, action and reward, with a row for each reward"
        raise ReadError(f"{place}: these titles may name the columns, or the model's own labels: {cure}")
    if "action" in where and not has_actions:
        raise ReadError(f"{place}: these rewards go by action, and the model has no actions")
    if "next state" in where and "action" not in where and has_actions:
        raise ReadError(f"{place}: rewards by transition need a column for the action too")
    keys, paid = [where[key] for key in _KEYS if key in where], where.get("reward", where.get("cost", 0))
    for line, cells in rows:
        yield _entry(sheet, line, [label_in(cells[k]) for k in keys], cells[paid])


def _is_name(text: str, states: Names) -> bool:
    return text in states and not re.match(r"[-+.]?\d", text)


def _untitled(
    grids: Sequence[Grid], states: Names, actions: Names, order: Sequence[str]
) -> tuple[Rewards, list[_Entry]]:
    """Read a table with one title at most: a state and its reward on each line, or bare numbers for a matrix."""
    for grid in grids if len({grid.name for grid in grids}) == 1 else ():
        if not any(len(row.cells) > 1 for row in grid.top) and grid.delimiter != ",":
            continue
        given, title, has_index = list(grid.rows()), "", False
        rows = tuple(Row(line, tuple(filter(None, cells))) for line, cells in given)
        if rows[1:] and len(rows[0].cells) == 1:
            (first,), is_wider = rows[0].cells, len(rows[1].cells) > 1
            # pandas and R save a vector with a title above its values, and none above its index
            has_index = is_wider and given[0].cells.index(first) > given[1].cells.index(rows[1].cells[0])
            if first not in actions and (has_index or (first not in states and (is_wider or first[0].isalpha()))):
                title, rows = first, rows[1:]
        if "cost" in title.lower() and column_of(title) != "cost":  # it may or may not set the objective
            raise ReadError(f"{grid.name}, line {given[0].line}: write the title {title[:40]!r} as cost or as reward")
        sheet, n = Sheet(grid.name, Row(0, ()), rows, grid.delimiter), len(order)
        rewards, shape = Rewards(grid.name, column_of(title) == "cost"), (len(rows), {len(row.cells) for row in rows})
        if shape[1] == {2} and (has_index or _is_name(label_in(rows[0].cells[0]), states)):
            return rewards, [_entry(sheet, line, [label_in(state)], cell) for line, (state, cell) in rows]
        numbers = [(line, cell) for line, cells in rows for cell in cells]
        fits = shape in ((1, {n}), (n, {1})) or (shape == (n, {n}) and n > 2)  # two columns may be state and reward
        is_titled = column_of(title) in ("reward", "cost")  # then a word is a symbol, and no name of a state
        if fits and (is_titled or all(re.fullmatch(r"[-+−.,/\deE]+", cell) for _, cell in numbers)):
            keys = product(order, repeat=1 if len(numbers) == n else 2)
            return rewards, [_entry(sheet, line, key, cell) for key, (line, cell) in zip(keys, numbers, strict=True)]
    raise no_header(grids, _EXPECTED)
