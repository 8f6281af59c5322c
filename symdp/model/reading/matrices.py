"""Square matrices of transition probabilities, and telling one from a list of rows."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import sympy

from symdp.algebra.numbers.field import normal
from symdp.errors import Fault, ModelError, SymdpError
from symdp.model.dynamics import MAX_ARRAY_TRANSITIONS, ONLY_ACTION, refuse_beyond
from symdp.model.labels import State, built_in, is_label, unknown
from symdp.model.notes import note
from symdp.model.reading.columns import cells_of, column_of, is_flag, is_frame, with_named_index
from symdp.model.reading.floats import Floats
from symdp.model.reading.rows import Columns, Table, Unread
from symdp.model.validation import listed
from symdp.syntax.numbers import exact

CHAIN = ("state", "next state", "probability")  # the columns that a matrix stands for


class SquareMatrix(NamedTuple):
    """Cells that are known to be a matrix, with a row for each state left, and the states if it names them."""

    cells: Any
    labels: Sequence[State] | None = None


def as_matrix(given: Any, columns: Columns, terminal: Collection[State], by_position: bool) -> SquareMatrix | None:
    """Return what was given as a matrix, or None if it is meant as rows with these columns.

    ``by_position`` says that names or rewards were given for each row, as they only are for a matrix.
    """
    if is_frame(given):
        return _from_frame(given) if columns == CHAIN or (given.size and _has_matching_labels(given)) else None
    if isinstance(given, sympy.MatrixBase) or hasattr(given, "tocsr"):
        return SquareMatrix(given)
    rows = given
    if getattr(given, "ndim", 0) == 2 and hasattr(given, "dtype"):
        cannot_be_rows = given.dtype == bool or (given.shape[1] != len(columns) and given.dtype.kind in "iuf")
        if cannot_be_rows and columns == CHAIN:
            return SquareMatrix(given)
        rows = given.tolist() if given.shape[0] == given.shape[1] else None
    if not _is_square(rows):
        return None
    if len(rows) != len(columns) or not _is_valid_as_rows(rows, columns, terminal):
        return SquareMatrix(given) if _is_most_like_a_matrix(rows, columns) else None
    if columns == CHAIN and _has_fraction_for_label(rows) and all(map(sums_to_one, rows)):  # as rows of thirds do
        if by_position or rows is not given:
            return SquareMatrix(given)
        note(f"this list is read as rows of ({', '.join(CHAIN)}); if it is a matrix, give states=[0, 1, 2]")
    return None


def _is_square(rows: Any) -> bool:
    def is_line(row: Any) -> bool:  # a named tuple is a record, and so is what ends with the flag done
        is_plain = type(row) in (tuple, list) or getattr(row, "ndim", 0) == 1
        return is_plain and len(row) == len(rows) and not is_flag(list(row)[-1])

    return isinstance(rows, list | tuple) and bool(rows) and all(map(is_line, rows))


def _is_most_like_a_matrix(rows: Sequence[Any], columns: Columns) -> bool:
    """Decide for a square list that is not valid as rows, and may be faulty as a matrix too."""
    lacks_labels = _has_fraction_for_label(rows) if len(rows) == len(columns) else _constant(rows[0][0]) is not None
    if lacks_labels and columns == CHAIN:
        return True
    return 2 * sum(map(sums_to_one, rows)) > len(rows) or all(map(sums_to_one, zip(*rows, strict=True)))


def _has_fraction_for_label(rows: Sequence[Any]) -> bool:
    return any((x := _constant(cell)) is not None and not x.is_Integer for row in rows for cell in row[:2])


def _constant(cell: object) -> sympy.Expr | None:
    try:
        number = exact(cell)
    except SymdpError:
        return None
    return None if number.free_symbols else number


def sums_to_one(values: Iterable[object]) -> bool:
    row = list(values)
    try:
        return Floats().distribution(row) is not None or normal(sympy.Add(*map(exact, row))) == 1
    except SymdpError:
        return False


def _is_valid_as_rows(rows: Sequence[Any], columns: Columns, terminal: Collection[State]) -> bool:
    k = columns.index("next state")
    if not all(is_label(tuple(row[: k + 1])) for row in rows):
        return True  # no matrix either
    chances: dict[tuple[object, ...], list[object]] = {}
    for row in rows:
        chances.setdefault(tuple(row[:k]), []).append(row[k + 1])
    states = [*(row[0] for row in rows), *terminal]
    return all(row[k] in states for row in rows) and all(map(sums_to_one, chances.values()))


def _from_frame(frame: Any) -> SquareMatrix | None:
    titles = {column_of(str(title)) for title in with_named_index(frame).columns}
    if len(titles & {"state", "action", "next state", "probability", "reward"}) > 1 and not _has_matching_labels(frame):
        return None
    if frame.shape[1] == len(frame) + 1:  # as read_csv leaves a matrix with labels
        frame = frame.set_index(frame.columns[0])
    if frame.shape[1] != len(frame):
        return None
    labels, titles_given = list(map(built_in, frame.index)), list(map(built_in, frame.columns))
    numbered = list(range(len(frame)))
    if titles_given == numbered and set(labels) != set(numbered):
        titles_given = labels
    elif labels == numbered and set(map(str, titles_given)) != set(map(str, numbered)):
        labels = titles_given
    position = {str(title): k for k, title in enumerate(titles_given)}  # read_csv leaves titles as text
    for label in labels:
        if str(label) not in position:
            cause = f"each row of a matrix needs a column of its name: {unknown('column', label, titles_given)}"
            raise ModelError(Fault("transitions", cause, ("transitions",)))
    cells = list(zip(*(cells_of(frame.iloc[:, position[str(label)]]) for label in labels), strict=True))
    return SquareMatrix(cells, None if labels == numbered else labels)


def _has_matching_labels(frame: Any) -> bool:
    """Return whether the rows and the columns have the same names, even if those are a, r and s."""
    return set(frame.index) == set(frame.columns) or set(frame.iloc[:, 0].astype(str)) == set(frame.columns[1:])


def matrix_table(matrix: SquareMatrix, states: Iterable[State] | None) -> Table:
    """Return the table of a matrix. ``states`` names its rows, unless it has labels of its own."""
    from symdp.model.reading import arrays

    cells = arrays.as_array(matrix.cells, "transitions")
    if cells.ndim != 2 or cells.shape[0] != cells.shape[1]:
        cause = f"a matrix of transitions is square, and this one has the shape {cells.shape}"
        raise ModelError(Fault("transitions", cause, ("transitions",)))
    refuse_beyond(arrays.count_nonzero(cells), cells.shape[0], MAX_ARRAY_TRANSITIONS)
    labels = numbered_names(states if matrix.labels is None else matrix.labels, cells.shape[0], "states")
    table = Table(order=labels)
    for i, state in enumerate(labels):
        targets, chances = arrays.row_of(cells, i)
        paths = [("transitions", i)] * len(targets)
        unread = Unread(chances, [labels[j] for j in targets], [0] * len(targets), paths=paths)
        table.rows[state] = {ONLY_ACTION: unread}
    return table


def numbered_names(given: Iterable[State] | None, count: int, what: str) -> list[State]:
    """Return the name of each position along an axis, which is its number unless given."""
    names = list(range(count)) if given is None else list(map(built_in, listed(given)))
    if len(names) != count or not all(map(is_label, names)) or len(set(names)) != count:
        raise ModelError(Fault(what, f"expected {count} different names, one for each in the arrays: {names!r:.80}"))
    return list(names)


def refuse_transposed(table: Table) -> None:
    """Name the cause if it is what enters each state that sums to 1, and not what leaves it."""
    entering: dict[State, list[object]] = {state: [] for state in table.states()}
    for unread in table:
        for p, state in zip(unread.probabilities, unread.next_states, strict=True):
            entering[state].append(p)
    is_square = len(entering) == len(table.rows)
    if (
        is_square
        and all(map(sums_to_one, entering.values()))
        and not all(sums_to_one(row.probabilities) for row in table)
    ):
        cause = "the columns sum to 1, and the rows do not: a row is the state left, so transpose the matrix"
        raise ModelError(Fault("transitions", cause, ("transitions",)))
