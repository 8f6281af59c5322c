"""To and from the arrays of pymdptoolbox and QuantEcon."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import sympy

from symdp.algebra.collector import collector_paused
from symdp.errors import Fault, LimitError, ModelError, SymdpError, suggestion
from symdp.formats.names import all_actions
from symdp.formats.tools.floats import as_float, require_numbers
from symdp.formats.tools.optional import library
from symdp.model.building.variants import with_costs_negated
from symdp.model.labels import Action, State
from symdp.model.mdp import MDP, Number
from symdp.model.notes import note
from symdp.model.question import At, instantiate
from symdp.model.reading.floats import Floats
from symdp.model.reading.matrices import numbered_names
from symdp.model.reading.rows import Table, Unread

MAX_DENSE_ENTRIES = 100_000_000

_LAYOUTS = ("mdptoolbox", "quantecon")


def _check_layout(layout: object) -> None:
    if not isinstance(layout, str) or layout not in _LAYOUTS:
        choices = "'mdptoolbox', for P[action, state, next state], or 'quantecon', for P[state, action, next state]"
        raise SymdpError(f"unknown layout {layout!r}{suggestion(layout, _LAYOUTS)}: it is {choices}")


@collector_paused()
def from_arrays(
    P: Any,
    R: Any,
    *,
    layout: str,
    s_indices: Any = None,
    a_indices: Any = None,
    states: Iterable[State] | None = None,
    actions: Iterable[Action] | None = None,
    **options: Any,
) -> MDP:
    """Return the model with these probabilities and rewards.

    Parameters
    ----------
    P, R : numpy, scipy or sympy matrices, or nested lists
        A reward of -inf means that the state lacks the action.
    layout : {"mdptoolbox", "quantecon"}
        "mdptoolbox" has P[a, s, s'] with R[s, a], R[s] or R[a, s, s']. "quantecon" has P[s, a, s'] with R[s, a].
    s_indices, a_indices : sequence of int, optional
        QuantEcon's pair form: the state and the action of each row of P and R.
    states, actions : iterable, optional
        Names in place of the numbers.
    **options
        The other arguments of :class:`MDP`.

    Returns
    -------
    MDP

    Examples
    --------
    >>> mdp = from_arrays([[[0.5, 0.5], [0, 1]]], [5, -1], layout="mdptoolbox", states=["new", "old"], gamma=0.9)
    >>> mdp.outcomes("old", 0)
    (Outcome(probability=1, next_state='old', reward=-1),)
    """
    from symdp.formats.tools import layouts

    _check_layout(layout)
    if "rewards" in options:
        raise SymdpError("the rewards are R, so rewards= would give them twice")
    if s_indices is None and a_indices is None:
        found = layouts.mdptoolbox(P, R) if layout == "mdptoolbox" else layouts.quantecon(P, R)
    elif layout == "quantecon":
        found = layouts.quantecon_pairs(P, R, s_indices, a_indices)
    else:
        raise SymdpError("s_indices and a_indices belong to the layout 'quantecon'")
    state_of = numbered_names(states, found.states, "states")
    action_of = numbered_names(actions, found.actions, "actions")
    table = Table({state: {} for state in state_of}, Floats(tells_all=True), order=state_of)
    for s, a, targets, chances, rewards in found.choices:
        if not targets:
            cause = "its probabilities are all 0; if the state lacks this action, give it the reward -inf"
            raise ModelError(Fault(f"state {state_of[s]!r}, action {action_of[a]!r}", cause))
        table.rows[state_of[s]][action_of[a]] = Unread(chances, [state_of[to] for to in targets], rewards)
    return MDP(table, **options)


@dataclass(frozen=True, eq=False)
class Arrays:
    """``P`` and ``R``, which it unpacks to, with the state and the action that each index stands for.

    Only QuantEcon's sparse form has ``s_indices`` and ``a_indices``.
    """

    P: Any
    R: Any
    states: tuple[State, ...]
    actions: tuple[Action, ...]
    gamma: Any
    s_indices: Any = None
    a_indices: Any = None

    def __iter__(self) -> Iterator[Any]:
        return iter((self.P, self.R))


def to_arrays(
    mdp: MDP,
    *,
    layout: str,
    sparse: bool = False,
    exact: bool = False,
    missing: str = "-inf",
    at: At = None,
    gamma: Number | None = None,
) -> Arrays:
    """Return the probabilities and the expected rewards R[s, a] as arrays.

    A terminal state returns to itself with reward 0. Both libraries maximise, so costs are negated.

    Parameters
    ----------
    mdp : MDP
    layout : {"mdptoolbox", "quantecon"}
        As for :func:`from_arrays`.
    sparse : bool
        Make P of scipy's matrices.
    exact : bool
        Give sympy values in place of floats.
    missing : {"-inf", "repeat"}
        What an action that a state lacks does: stay, with reward -inf, or repeat the state's first action. The second
        keeps v_* as it is, and every solver of pymdptoolbox takes it.
    at : mapping, optional
        Values for some parameters.
    gamma : number, optional
        The discount.

    Returns
    -------
    Arrays
        It unpacks to P and R.

    Examples
    --------
    >>> P, R = to_arrays(MDP([("s", "go", "end", 1, "1/2")], terminal=["end"]), layout="quantecon")
    >>> P.tolist(), R.tolist()
    ([[[0.0, 1.0]], [[0.0, 1.0]]], [[0.5], [0.0]])
    """
    import numpy as np

    _check_layout(layout)
    if missing not in ("-inf", "repeat"):
        raise SymdpError(f"missing is '-inf' or 'repeat', not {missing!r:.60}")
    model = with_costs_negated(instantiate(mdp, at=at, gamma=gamma).mdp)
    states, actions = model.states, all_actions(model)
    if sparse and exact:
        raise SymdpError("a sparse matrix holds floats, so sparse and exact cannot go together")
    if not exact:
        require_numbers(set.union(*model._numbers), "an array of floats", ", or ask for exact=True")
    if not actions:
        raise SymdpError("arrays need a state that is not terminal")
    S, A = len(states), len(actions)
    if S * A * (1 if sparse else S) > MAX_DENSE_ENTRIES:
        cure = "" if sparse else "; ask for sparse=True"
        raise LimitError(f"these arrays are past the limit of {MAX_DENSE_ENTRIES:,} entries{cure}")
    write = (lambda value: value) if exact else cache(as_float)
    zero, kind = write(sympy.S.Zero), object if exact else float
    R = np.full((S, A), -sympy.oo if exact else -math.inf, dtype=kind)
    entries: dict[tuple[int, int, int], sympy.Expr] = {}
    number = {state: k for k, state in enumerate(states)}
    for state, s in number.items():
        available = model._dynamics[state]
        for a, action in enumerate(actions):
            if available and action not in available and missing == "repeat":
                action = next(iter(available))
            if action in available:
                R[s, a] = write(model.r(state, action))
                for p, to, _ in available[action]:
                    entries[s, a, number[to]] = entries.get((s, a, number[to]), sympy.S.Zero) + p
            else:
                entries[s, a, s] = sympy.S.One
        if not available:
            R[s] = zero
    if layout == "mdptoolbox" and np.any(-math.inf == R):
        note(
            "an action that a state lacks has the reward -inf, on which pymdptoolbox's PolicyIterationModified never"
            " returns: missing='repeat' suits all its solvers"
        )
    index, values = np.array(list(entries)).T, np.array(list(map(write, entries.values())), dtype=kind)
    discount = model.gamma if model.gamma.free_symbols else write(model.gamma)
    if not sparse:
        P = np.full((S, A, S) if layout == "quantecon" else (A, S, S), zero, dtype=kind)
        P[tuple(index if layout == "quantecon" else index[[1, 0, 2]])] = values
        return Arrays(P, R, states, actions, discount)
    matrix = library("scipy.sparse", "sparse=True").csr_matrix(
        (values, (index[0] * A + index[1], index[2])), (S * A, S)
    )
    if layout == "mdptoolbox":
        return Arrays([matrix[a::A] for a in range(A)], R, states, actions, discount)
    kept = np.flatnonzero(-math.inf < R)
    return Arrays(matrix[kept], R.ravel()[kept], states, actions, discount, kept // A, kept % A)
