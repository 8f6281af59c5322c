"""To and from Gymnasium's tabular environments."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from symdp.errors import Fault, ModelError, SymdpError
from symdp.formats.tools.floats import require_numbers
from symdp.formats.tools.optional import library
from symdp.model.building.variants import with_costs_negated
from symdp.model.dynamics import refuse_beyond
from symdp.model.labels import State, built_in, is_label
from symdp.model.mdp import MDP, Number, gamma
from symdp.model.notes import note
from symdp.model.question import At, instantiate
from symdp.model.reading.floats import Floats
from symdp.model.reading.rows import Table, Unread
from symdp.model.validation import fields_of

_MOVES = {"FrozenLakeEnv": ("left", "down", "right", "up"), "CliffWalkingEnv": ("up", "right", "down", "left")}
_HARMLESS_WRAPPERS = ("OrderEnforcing", "PassiveEnvChecker", "Record", "Render", "HumanRendering")


def from_gymnasium(env: Any, *, gamma: Number = gamma) -> MDP:
    """Return the model of a tabular environment, such as FrozenLake, or of its table ``env.unwrapped.P``.

    States and actions keep their numbers. A state that only returns to itself, ending the episode with reward 0, is
    terminal; any other transition that ends the episode leads to a new terminal state, "done". What was converted
    is logged as warnings of the logger "symdp".

    Parameters
    ----------
    env : gymnasium.Env, mapping or list
    gamma : number
        The discount; a symbol unless given.

    Returns
    -------
    MDP

    Examples
    --------
    >>> from_gymnasium({0: {0: [(0.25, 0, 1.0, True), (0.75, 0, 0.0, False)]}}).outcomes(0, 0)[0]
    Outcome(probability=1/4, next_state='done', reward=1)
    """
    inner = getattr(env, "unwrapped", env)
    given = env if isinstance(env, Mapping | list | tuple) else getattr(inner, "P", None)
    if not isinstance(given, Mapping | list | tuple):
        cure = "pass gymnasium.make(...) of it" if isinstance(env, str) else "only tabular environments have one"
        raise SymdpError(f"{env!r:.60} has no table of transitions, env.unwrapped.P: {cure}")
    if getattr(inner, "fickle_passenger", False):
        raise SymdpError("the fickle passenger is not in Taxi's table of transitions: use fickle_passenger=False")
    table = _read_table(given)
    states = list(table.rows)
    moves = {name: k for k, name in enumerate(_MOVES.get(type(inner).__name__, ()))}
    mdp = MDP(
        table, gamma=gamma, start=_start(inner, states), states=states, cells=_cells(inner, states), aliases=moves
    )
    _note_wrappers(env)
    return mdp


def _numbered(given: Any, place: str, content: str) -> Iterable[tuple[Any, Any]]:
    if isinstance(given, Mapping):
        return ((built_in(key), value) for key, value in given.items())
    if isinstance(given, list | tuple):
        return enumerate(given)
    raise ModelError(Fault(place, f"expected {content}, not {given!r:.60}"))


def _read_table(given: Any) -> Table:
    table = Table(floats=Floats(tells_all=True))
    shape, count = "a list of (probability, next state, reward, terminated)", 0
    refuse_beyond(0, len(given))
    for state, choices in _numbered(given, "P", "a table"):
        table.rows[state] = {}
        for action, listed in _numbered(choices, f"P[{state!r}]", "the transitions of each action"):
            place = f"P[{state!r}][{action!r}]"
            entries = []
            for _, entry in _numbered(listed, place, shape):
                fields = fields_of(entry, 4)
                if fields is None or not is_label((fields[1], fields[3])) or fields[3] not in (True, False):
                    raise ModelError(Fault(place, f"expected {shape}, but it holds {entry!r:.60}"))
                if fields[0] != 0:
                    entries.append((fields[0], built_in(fields[1]), *fields[2:]))
            refuse_beyond(count := count + len(entries), 0)
            table.rows[state][action] = Unread(*zip(*entries, strict=True))
    return table


def _start(env: Any, states: Sequence[State]) -> dict[State, Any] | None:
    chances = getattr(env, "initial_state_distrib", None)
    if chances is None:
        return None
    if fields_of(chances, len(states)) is None:
        raise ModelError(Fault("initial_state_distrib", f"expected a probability for each of {len(states)} states"))
    return dict(enumerate(chances))


def _cells(env: Any, states: Sequence[State]) -> dict[State, tuple[int, int]] | None:
    """FrozenLake has nrow and ncol, and CliffWalking a shape. Both number their cells row by row."""
    shape = fields_of(getattr(env, "shape", (getattr(env, "nrow", None), getattr(env, "ncol", None))), 2)
    if shape is None or not all(isinstance(side, Integral) for side in shape):
        return None
    if shape[0] * shape[1] != len(states) or set(states) != set(range(len(states))):
        return None
    return {state: divmod(state, int(shape[1])) for state in range(len(states))}


def _note_wrappers(env: Any) -> None:
    while env is not getattr(env, "unwrapped", env) and hasattr(env, "env"):
        name = type(env).__name__
        if name == "TimeLimit":
            note(f"the time limit of {env._max_episode_steps} steps is no part of the model")
        elif not name.startswith(_HARMLESS_WRAPPERS):
            note(f"whatever the wrapper {name} changes is no part of the model")
        env = env.env


def to_gymnasium(mdp: MDP, *, at: At = None, gamma: Number | None = None) -> Any:
    """Return the model as a ``gymnasium.Env``, to hold a learner against the exact answer.

    Observation k is ``env.states[k]`` and action k is ``env.actions[k]``. An action that a state lacks does what its
    first action does, which keeps v_* as it is; ``info["action_mask"]`` marks the real ones. Without a ``start``,
    episodes start in any state that is not terminal. Costs are negated.

    Parameters
    ----------
    mdp : MDP
    at : mapping, optional
        Values for some parameters.
    gamma : number, optional
        The discount.

    Returns
    -------
    gymnasium.Env

    Examples
    --------
    >>> env = to_gymnasium(MDP([("s", "quit", "end", 1, 5)], terminal=["end"]))
    >>> env.reset(seed=0)[0], env.step(0)[:3]
    (0, (1, 5.0, True))
    """
    model = with_costs_negated(instantiate(mdp, at=at, gamma=gamma).mdp)
    require_numbers([*model._numbers[0], *model._numbers[1], *(model.start or {}).values()], "an environment")
    if not model.transitions:
        raise SymdpError("an environment needs a state that is not terminal")
    library("gymnasium", "to_gymnasium")
    from symdp.formats.tools.environment import Environment

    return Environment(model)
