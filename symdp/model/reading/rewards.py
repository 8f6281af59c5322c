"""Rewards that are kept apart from the transitions: by state, by state and action, or by transition."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import product
from typing import Any

import sympy

from symdp.algebra.numbers.field import normal
from symdp.errors import Fault, ModelError, SymdpError
from symdp.model.dynamics import ONLY_ACTION
from symdp.model.labels import State, unknown
from symdp.model.reading.columns import cells_of, column_of, header_of, is_frame, with_named_index
from symdp.model.reading.rows import Columns, Table, Unread, name_for_the_end
from symdp.model.validation import Validator

_Key = tuple[Hashable, ...]  # a state, perhaps its action, and perhaps the next state too
_Entry = tuple[_Key, object]  # a reward as it was given, after the keys that lead to it


def entries_of(rewards: Any, table: Table, columns: Columns) -> Iterable[_Entry]:
    """Return the rewards in a mapping, in pandas' Series or DataFrame, or in a vector or a matrix over the states."""
    if isinstance(rewards, Mapping):
        return flattened(rewards)
    if is_frame(rewards):
        return _from_frame(with_named_index(rewards), table, columns)
    if hasattr(rewards, "iloc"):
        return _by_label([rewards.index], cells_of(rewards))
    from symdp.model.reading import arrays

    cells, states = arrays.dense(arrays.as_array(rewards, "rewards")), table.order
    if states is None or not cells.ndim:
        raise _error(f"expected a mapping from s, (s, a) or (s, a, s') to rewards, not {rewards!r:.60}")
    n = len(states)
    if cells.shape in ((n,), (n, 1), (1, n)):
        return _by_label([states], cells.flat)
    if cells.shape == (n, n):
        return _by_label([states, states], cells.flat)
    raise _error(f"expected a reward for each of the {n} states, or a square matrix, not the shape {cells.shape}")


def _error(cause: str) -> ModelError:
    return ModelError(Fault("rewards", cause, ("rewards",)))


def _from_frame(frame: Any, table: Table, columns: Columns) -> Iterable[_Entry]:
    found = set(map(column_of, map(str, frame.columns)))
    if "state" not in found:
        return _by_index(frame, table)
    keys = [column for column in columns[:-1] if column in found]
    if keys != list(columns[: len(keys)]):
        raise _error("rewards by next state need a column for the action too")
    try:
        where, has_costs = header_of(tuple(frame.columns), (*keys, "reward"))
    except SymdpError as error:
        raise _error(str(error)) from None
    table.has_costs |= has_costs
    *labels, values = (cells_of(frame.iloc[:, where[column]]) for column in (*keys, "reward"))
    return zip(zip(*labels, strict=True), values, strict=True)


def _by_index(frame: Any, table: Table) -> Iterable[_Entry]:
    """Read a frame whose index has the states, beside their rewards, or a column for each action or next state."""
    titles, columns = list(frame.columns), [cells_of(frame.iloc[:, k]) for k in range(frame.shape[1])]
    labels = table.states().keys() | {action for choices in table.rows.values() for action in choices}
    if len(titles) == 1 and titles[0] not in labels and (paid := column_of(str(titles[0]))) in ("reward", "cost"):
        table.has_costs |= paid == "cost"
        return _by_label([frame.index], columns[0])
    if not labels.issuperset(titles):
        cure = "and perhaps action and next_state; or the states as its index, and a column for each action"
        raise _error(f"a DataFrame needs the columns state and reward, {cure}")
    return _by_label([frame.index, titles], (cell for row in zip(*columns, strict=True) for cell in row))


def _by_label(axes: list[Iterable[Hashable]], cells: Iterable[object]) -> Iterable[_Entry]:
    """Pair the cells of an array, row by row, with their labels."""
    return zip(product(*axes), cells, strict=True)


def pay(
    validator: Validator, table: Table, paid: Mapping[_Key, sympy.Expr], terminal: tuple[State, ...], columns: Columns
) -> tuple[State, ...]:
    """Put the rewards into the table, and return the states that are then terminal.

    Rewards of several kinds add up. A terminal state with a reward is worth it, as in Russell & Norvig: it gets one
    last move, to a new terminal state.
    """
    by_transition = {key[:2] for key in paid if len(key) == 3}
    for state, choices in table.rows.items():
        for action, unread in choices.items():
            base = sympy.Add(0 if state in terminal else paid.get((state,), 0), paid.get((state, action), 0))
            if (state, action) in by_transition:
                each = [base + paid.get((state, action, to), 0) for to in unread.next_states]
            else:
                each = [base] * len(unread.next_states)
            choices[action] = unread._replace(rewards=each)
    leaving = [key[0] for key, reward in paid.items() if len(key) == 1 and normal(reward) != 0]
    for state in leaving:
        if state not in terminal and not table.rows.get(state):
            validator.fault("rewards", f"{state!r} is never left: declare it terminal", ("rewards", state))
    told = "the reward of a state is paid on leaving it"
    if exits := [state for state in terminal if state in leaving]:
        end, action = name_for_the_end({*table.states(), *terminal}), "exit" if "action" in columns else ONLY_ACTION
        table.rows |= {state: {action: Unread([1], [end], [paid[state,]])} for state in exits}
        terminal = (*(state for state in terminal if state not in exits), end)
        told += f", so a terminal state with a reward is left once, for the new terminal state {end!r}"
    if leaving:
        validator.notes.append(told)
    return terminal


def read_rewards(
    validator: Validator, table: Table, entries: Iterable[_Entry], ends: tuple[State, ...], columns: Columns, name: str
) -> dict[_Key, sympy.Expr]:
    """Read the rewards of the argument ``name``."""
    paid: dict[_Key, sympy.Expr] = {}
    states = table.states() | dict.fromkeys(ends)
    actions = {action for choices in table.rows.values() for action in choices}
    for given, value in entries:
        place, path = f"{name}, {given[0] if len(given) == 1 else given!r}", (name, *given)
        reward = validator.number(validator.floats.number(value), place, "", path)
        try:
            key = _key(given, table, states, columns)
            if len(key) > 1 and key[1] not in table.rows.get(key[0], ()):
                if reward == 0 and key[1] in actions:  # a full table has an entry for what a state cannot do
                    continue
                raise SymdpError(unknown("action", key[1], table.rows.get(key[0], ())))
            if key in paid:
                raise SymdpError("it is given twice")
        except SymdpError as error:
            validator.fault(place, str(error), path)
        else:
            paid[key] = sympy.S.Zero if reward is None else reward
    return paid


def flattened(rewards: Mapping[Any, object], above: _Key = ()) -> Iterator[_Entry]:
    for key, value in rewards.items():
        if isinstance(value, Mapping) and len(above) < 2:
            yield from flattened(value, (*above, key))
        else:
            yield (*above, key), value


def _key(given: _Key, table: Table, states: dict[State, None], columns: Columns) -> _Key:
    """Return the state, action and next state that some nested keys, or the parts of one key, name."""
    first, parts = given[0], columns[:-1]
    if isinstance(first, tuple) and len(first) > 1:
        if first not in states and (first[0] in states or not isinstance(next(iter(states), None), tuple)):
            given = (*first, *given[1:])
        elif (
            len(given) == 1
            and len(first) <= len(parts)
            and first[0] in states
            and first[1] in (table.rows.get(first[0], ()) if "action" in parts else states)
        ):
            cure = "nest the keys for the second, or use with_rewards(on_leaving=...) for the first"
            raise SymdpError(f"this could be one state, or ({', '.join(parts[: len(first)])}): {cure}")
    if len(given) > len(parts):
        raise SymdpError(f"a reward depends on at most {', '.join(parts)}")
    for part, label in zip(parts, given, strict=False):
        if part != "action" and label not in states:
            raise SymdpError(unknown(part, label, states))
    return given if "action" in parts or len(given) == 1 else (given[0], ONLY_ACTION, given[1])
