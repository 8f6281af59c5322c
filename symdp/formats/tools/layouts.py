"""Where pymdptoolbox and QuantEcon keep the probabilities and the reward of each state and action."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from symdp.errors import Fault, ModelError
from symdp.model import dynamics
from symdp.model.notes import note
from symdp.model.reading.arrays import as_array, as_stack, count_nonzero, dense, is_stack, row_of, scalars


class Choice(NamedTuple):
    """An action that a state has, with its outcomes column by column. States and actions are numbered."""

    state: int
    action: int
    next_states: list[int]
    probabilities: list[object]
    rewards: list[object]


class Layout(NamedTuple):
    states: int
    actions: int
    choices: Iterator[Choice]


def _refuse_beyond(transitions: int, states: int) -> None:
    dynamics.refuse_beyond(transitions, states, dynamics.MAX_ARRAY_TRANSITIONS)


def _is_missing(reward: Any) -> bool:
    return bool(reward == -np.inf) or (isinstance(reward, str) and reward.strip() in ("-inf", "-oo"))


def _paying(matrix: Any, row: int, state: int, action: int, reward: Any) -> Iterator[Choice]:
    if not _is_missing(reward):  # the probabilities of a missing action may be anything
        targets, chances = row_of(matrix, row)
        yield Choice(state, action, targets, chances, [reward] * len(targets))


def _wrong_shape(name: str, layout: str, expected: str, found: object) -> ModelError:
    return ModelError(Fault(name, f"in the layout {layout!r} its shape is {expected}, not {found}"))


def _shape(stack: list[Any]) -> object:
    shapes = list(dict.fromkeys(matrix.shape for matrix in stack))
    return (len(stack), *shapes[0]) if len(shapes) == 1 else f"a list of the shapes {shapes[:5]}"


def mdptoolbox(P: Any, R: Any) -> Layout:
    stack = as_stack(P, "P")
    actions, states = len(stack), stack[0].shape[0] if stack else 0
    if not states or any(matrix.shape != (states, states) for matrix in stack):
        raise _wrong_shape("P", "mdptoolbox", "(actions, states, states)", _shape(stack))
    _refuse_beyond(sum(map(count_nonzero, stack)), states)
    rewards = _rewards_by_action(R, states, actions)

    def choices() -> Iterator[Choice]:
        for s in range(states):
            for a, (matrix, paid) in enumerate(zip(stack, rewards, strict=True)):
                if paid.ndim == 1:
                    yield from _paying(matrix, s, s, a, paid[s])
                    continue
                by_target = dict(zip(*row_of(paid, s), strict=True))
                targets, chances = row_of(matrix, s)
                each = [by_target.get(to, 0) for to in targets]
                deciding = each or by_target.values()
                if not deciding or not all(map(_is_missing, deciding)):
                    yield Choice(s, a, targets, chances, each)

    return Layout(states, actions, choices())


def _rewards_by_action(R: Any, states: int, actions: int) -> list[Any]:
    """Return a vector over states, or a matrix over states and next states, for each action."""
    vectors = ((states,), (states, 1), (1, states))
    if is_stack(R):
        stack = as_stack(R, "R")
        if len(stack) != actions or any(item.shape not in (*vectors, (states, states)) for item in stack):
            expected = f"a vector of {states} or a square matrix for each of the {actions} actions"
            raise ModelError(Fault("R", f"a list of arrays has {expected}, not {_shape(stack)}"))
        paid = [dense(item).ravel() if item.shape in vectors else item for item in stack]
        if _has_two_readings(paid):
            note("R is a list of arrays, so it was read as R[action][state]; for R[state, action], pass np.array(R)")
        return paid
    array = as_array(R, "R")
    if array.shape == (states, actions):
        paid = list(dense(array).T)
        if isinstance(R, list | tuple) and _has_two_readings(paid):
            note("R is a list of lists, so it was read as R[state][action]; for R[action][state], pass np.array(R).T")
        return paid
    if array.shape in vectors[:2]:
        return [dense(array).ravel()] * actions
    if array.shape == (actions, states, states):
        return list(array)
    expected = f"{(states, actions)}, {(states,)} or {(actions, states, states)}"
    raise _wrong_shape("R", "mdptoolbox", expected, array.shape)


def _has_two_readings(paid: list[Any]) -> bool:
    """Return whether there are as many actions as states, and swapping the two would give other rewards."""
    return all(vector.shape == (len(paid),) for vector in paid) and not np.array_equal(paid, np.transpose(paid))


def quantecon(P: Any, R: Any) -> Layout:
    stack = as_stack(P, "P (QuantEcon's Q, which comes first here; for its pair form, give s_indices and a_indices)")
    states, actions = len(stack), stack[0].shape[0] if stack else 0
    if not actions or any(matrix.shape != (actions, states) for matrix in stack):
        raise _wrong_shape("P", "quantecon", "(states, actions, states)", _shape(stack))
    rewards = as_array(R, "R")
    if rewards.shape != (states, actions):
        raise _wrong_shape("R", "quantecon", str((states, actions)), rewards.shape)
    rewards = dense(rewards)
    _refuse_beyond(sum(count_nonzero(stack[s][rewards[s] != -np.inf]) for s in range(states)), states)
    pairs = ((s, a) for s in range(states) for a in range(actions))
    return Layout(states, actions, (c for s, a in pairs for c in _paying(stack[s], a, s, a, rewards[s, a])))


def quantecon_pairs(P: Any, R: Any, s_indices: Any, a_indices: Any) -> Layout:
    matrix, rewards = as_array(P, "P"), dense(as_array(R, "R"))
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise _wrong_shape("P", "quantecon", "(pairs, states) when there are indices", matrix.shape)
    count, states = matrix.shape
    if rewards.shape not in ((count,), (count, 1)):
        raise _wrong_shape("R", "quantecon", f"{(count,)} when there are indices", rewards.shape)
    _refuse_beyond(count_nonzero(matrix), states)
    rows: dict[tuple[int, int], int] = {}
    for k, pair in enumerate(zip(_indices(s_indices, "s", count), _indices(a_indices, "a", count), strict=True)):
        if pair[0] >= states:
            raise ModelError(Fault(f"s_indices[{k}]", f"P has {states} states, so there is no state {pair[0]}"))
        if rows.setdefault(pair, k) != k:
            raise ModelError(Fault("s_indices and a_indices", f"the pair {pair} is at both {rows[pair]} and {k}"))
    choices = (c for (s, a), k in sorted(rows.items()) for c in _paying(matrix, k, s, a, rewards.flat[k]))
    return Layout(states, 1 + max(a for _, a in rows), choices)


def _indices(given: Any, letter: str, count: int) -> list[int]:
    array = dense(as_array(given, f"{letter}_indices"))
    indices = scalars(array.ravel())
    if array.shape != (count,) or not all(isinstance(index, int) and index >= 0 for index in indices):
        raise ModelError(Fault(f"{letter}_indices", f"expected an integer from 0 up for each of P's {count} rows"))
    return indices
