"""Sorting rows, records, nested mappings, DataFrames and matrices by state and action."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from itertools import islice
from typing import Any

from symdp.errors import Fault, ModelError, SymdpError
from symdp.model import dynamics
from symdp.model.dynamics import ONLY_ACTION, refuse_beyond
from symdp.model.labels import Action, State, is_label
from symdp.model.reading.columns import Header, cells_of, flag_in, header_of, is_flag, is_frame, with_named_index
from symdp.model.reading.matrices import CHAIN, as_matrix, matrix_table
from symdp.model.reading.rows import Columns, Table, Unread, place_of
from symdp.model.validation import Path, fields_of, listed

_Entry = tuple[object, State, object, bool, Path]  # one of each column of Unread


def gather(
    transitions: Any, columns: Columns, states: Sequence[State] | None, terminal: object, rewards: object
) -> Table:
    """Return the table of whatever a constructor takes. Its other arguments help to tell a matrix from rows."""
    if isinstance(transitions, Table):
        return transitions
    by_position = len(states or ()) == len(CHAIN) or not isinstance(rewards, Mapping | None)
    if (matrix := as_matrix(transitions, columns, listed(terminal), by_position)) is not None:
        if columns != CHAIN:
            cure = "MarkovChain(P), MRP(P, R), or from_arrays for a matrix to each action"
            raise ModelError(Fault("transitions", f"this is a matrix, not rows of {', '.join(columns)}: use {cure}"))
        return matrix_table(matrix, states)
    table = Table()
    if isinstance(transitions, Mapping):
        for state, choices in transitions.items():
            table.rows[state] = _choices(table, state, choices, columns)
        refuse_beyond(sum(len(unread.next_states) for unread in table), len(table.rows))
    elif isinstance(transitions, Iterable) and not isinstance(transitions, str):
        _sort(table, _frame_rows(table, transitions, columns) if is_frame(transitions) else transitions, columns)
    else:
        cause = f"expected rows of {', '.join(columns)}, not {transitions!r}"
        table.faults.append(Fault("transitions", cause, ("transitions",)))
    return table


def _sort(table: Table, given: Iterable[object], columns: Columns) -> None:
    rows = given if isinstance(given, Sized) else list(islice(given, dynamics.MAX_TRANSITIONS + 1))
    refuse_beyond(len(rows), 0)
    if len(rows) > dynamics.MAX_STATES:  # counting the states is far quicker than sorting the rows
        firsts = (row[0] for row in rows if isinstance(row, tuple | list) and not hasattr(row, "_fields") and row)
        refuse_beyond(0, len(set(filter(is_label, firsts))))
    entries: dict[State, dict[Action, list[_Entry]]] = {}
    for k, row in enumerate(rows):
        try:
            fields, done = _fields(table, row, columns)
            if "action" not in columns:
                fields = (fields[0], ONLY_ACTION, *fields[1:])
            state, action, next_state, p, r = fields if "reward" in columns else (*fields, 0)
            if not is_label((state, action, next_state)):
                raise SymdpError("states and actions must be hashable; use a tuple in place of a list")
        except SymdpError as error:
            table.faults.append(Fault(f"row {k + 1}", str(error), ("transitions", k)))
        else:
            entries.setdefault(state, {}).setdefault(action, []).append((p, next_state, r, done, ("transitions", k)))
    refuse_beyond(0, len(entries))
    table.rows = {s: {a: Unread(*zip(*some, strict=True)) for a, some in row.items()} for s, row in entries.items()}


def _fields(table: Table, row: Any, columns: Columns) -> tuple[tuple[Any, ...], bool]:
    """Return the fields of a row in the order of the columns, and whether it ends the episode."""
    if type(row) in (tuple, list) and len(row) == len(columns):
        return tuple(row), False
    if isinstance(row, Mapping):
        return _by_title(table, header_of(tuple(row), columns), tuple(row.values()), columns)
    if hasattr(row, "_fields"):
        try:
            return _by_title(table, header_of(row._fields, columns), row, columns)
        except SymdpError:
            if len(row) != len(columns):  # otherwise its names are the user's own, and its order is ours
                raise
    fields = fields_of(row) or ()
    if len(fields) == len(columns):
        return fields, False
    if len(fields) == len(columns) + 1:
        is_gymnasiums = columns == ("probability", "next state", "reward") and str(fields[-1]) in ("0", "1")
        if is_gymnasiums or is_flag(fields[-1]):
            return fields[:-1], bool(fields[-1])
    raise SymdpError(f"expected {len(columns)} fields ({', '.join(columns)}), not {row!r}{_cure(len(fields), columns)}")


def _cure(count: int, columns: Columns) -> str:
    if "reward" in columns and count == len(columns) - 1:
        return "; if the rewards are kept apart, give rewards="
    if "reward" not in columns and count == len(columns) + 1:
        return "; it holds no reward in a MarkovChain, or beside rewards="
    return "; a matrix must be square" if columns == CHAIN and count else ""


def _by_title(table: Table, header: Header, cells: tuple[Any, ...], columns: Columns) -> tuple[tuple[Any, ...], bool]:
    where = header.where
    table.has_costs |= header.has_costs
    done = "terminal" in where and flag_in(cells[where["terminal"]], "done")
    return tuple(cells[where[column]] if column in where else 1 for column in columns), done


def _frame_rows(table: Table, frame: Any, columns: Columns) -> list[tuple[Any, ...]]:
    refuse_beyond(len(frame), 0)
    frame, place = with_named_index(frame), "transitions"
    try:
        header = header_of(tuple(frame.columns), columns)
        for column, k in header.where.items():
            if (empty := frame.iloc[:, k].isna().to_numpy()).any():
                place = f"row {empty.argmax() + 1}"
                raise SymdpError(f"its {frame.columns[k]!r} is empty; every row needs its {column}")
        rows: list[tuple[Any, ...]] = []
        for cells in zip(*(cells_of(frame.iloc[:, k]) for k in range(frame.shape[1])), strict=True):
            place = f"row {len(rows) + 1}"
            fields, done = _by_title(table, header, cells, columns)
            rows.append((*fields, done))
    except SymdpError as error:
        raise ModelError(Fault(place, str(error), ("transitions",))) from None
    return rows


def _choices(table: Table, state: State, choices: object, columns: Columns) -> dict[Action, Unread]:
    path: Path = ("transitions", state)
    if "action" not in columns:
        is_empty = choices is None or (isinstance(choices, Sized) and not len(choices))
        return {} if is_empty else {ONLY_ACTION: unread_outcomes(table, state, ONLY_ACTION, choices, columns, path)}
    if not isinstance(choices, Mapping):
        cause = f"expected a mapping from actions to outcomes, not {choices!r}"
        table.faults.append(Fault(f"state {state!r}", cause, path))
        return {}
    return {a: unread_outcomes(table, state, a, given, columns, (*path, a)) for a, given in choices.items()}


def unread_outcomes(table: Table, state: State, action: Action, given: object, columns: Columns, path: Path) -> Unread:
    """Sort ``[(probability, next state, reward), ...]`` or, where they have no rewards, ``{next: probability}``."""
    shape = ("probability", "next state", "reward") if "reward" in columns else ("probability", "next state")
    outcomes = [(p, to) for to, p in given.items()] if isinstance(given, Mapping) else listed(given)
    if set(map(type, outcomes)) == {tuple} and set(map(len, outcomes)) == {len(shape)}:  # by far the quickest
        chances, targets, *paid = zip(*outcomes, strict=True)
        if is_label(targets):
            paths = [(*path, k) for k in range(len(targets))] if path else ()
            return Unread(chances, targets, paid[0] if paid else [0] * len(targets), paths=paths)
    entries: list[_Entry] = []
    for k, outcome in enumerate(outcomes):
        try:
            fields, done = _fields(table, outcome, shape)
            if not is_label(fields[1]):
                raise SymdpError
        except SymdpError as error:
            cause = f"expected a list of ({', '.join(shape)}), but it holds {outcome!r}"
            cause += _cure(len(fields_of(outcome) or ()), shape)
            cause = str(error) if isinstance(outcome, Mapping) and str(error) else cause
            table.faults.append(Fault(place_of(state, action, columns), cause, (*path, k)))
        else:
            entries.append((fields[0], fields[1], (*fields, 0)[2], done, (*path, k)))
    if len(entries) < len(outcomes):  # a stand-in, so that the rest is not also faulted for its sum
        return Unread([1], [state], [0])
    return Unread(*zip(*entries, strict=True))
