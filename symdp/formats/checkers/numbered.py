"""A model as model checkers list it: numbered states with labels, and under each its choices."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import sympy

from symdp.errors import Fault, ModelError, ReadError
from symdp.formats.files.conventions import literal
from symdp.model.labels import unknown
from symdp.model.mdp import MDP, Number
from symdp.model.notes import counted
from symdp.syntax.commas import outer_items
from symdp.syntax.numbers import DOUBLE, TEN_DIGITS, Float, exact

NUMBER = re.compile(r"[-+]?(?:\d+/\d+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")
_FLOAT = re.compile(r"-?([0-9]{1,30}(?:\.[0-9]{1,30}|(?=e)))(?:e[-+]?[0-9]{1,3})?", re.IGNORECASE)


class Move(NamedTuple):
    to: int
    probability: str
    reward: str = "0"


@dataclass
class Choice:
    line: int
    name: str = ""
    reward: str = "0"
    moves: list[Move] = field(default_factory=list)


@dataclass
class State:
    line: int | None = None
    reward: str = "0"
    labels: list[str] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)


def lines_of(text: str, comment: str, first: int = 1) -> Iterator[tuple[int, str]]:
    """Yield the number and the text of each line that is neither blank nor a comment."""
    stripped = enumerate(map(str.strip, counted(text.split("\n"), "line")), first)
    return ((number, line) for number, line in stripped if line and not line.startswith(comment))


def line_in(states: Sequence[State], path: tuple[Hashable, ...]) -> int | None:
    """Return the line that a fault's path leads to."""
    return states[path[1]].line if len(path) > 1 and isinstance(path[1], int) and path[1] < len(states) else None


def labelled(states: Sequence[State], names: Sequence[str]) -> set[int]:
    """Return the states that have one of these labels or numbers."""
    if not names:
        return set()
    by_name: dict[str, list[int]] = {}
    for k, state in enumerate(states):
        for label in state.labels:
            by_name.setdefault(label, []).append(k)
    labels = list(by_name)
    by_name = {str(k): [k] for k in range(len(states))} | by_name
    texts = [part for text in names for part in ([text] if text in by_name else outer_items(text))]
    if wrong := [text for text in texts if text not in by_name]:
        raise ModelError(Fault("terminal", unknown("label", wrong[0], labels)))
    return {k for text in texts for k in by_name[text]}


def _action_names(state: State) -> list[Hashable]:
    """Return the names if they tell the actions apart. Otherwise an action has its position, after any name."""
    names = [choice.name for choice in state.choices]
    if len(set(names)) == len(names):
        named = [literal(name) if name else k for k, name in enumerate(names)]
        if len(set(named)) == len(named):
            return named
    return [f"{name}_{k}" if name else k for k, name in enumerate(names)]


def model_of(
    kind: type[MDP],
    states: Sequence[State],
    ends: set[int],
    *,
    is_rounded: bool = True,
    parameters: list[str] | None = None,
    gamma: Number = "gamma",
) -> MDP:
    """Return the model. The rows of ``ends`` are dropped, as in R=? [F goal], and all rewards of a step add up."""

    @cache
    def value(text: str) -> Float | int | str:
        if is_rounded and (found := _FLOAT.fullmatch(text)):
            return Float(text, TEN_DIGITS if len(found[1].replace(".", "").strip("0")) <= 10 else DOUBLE)
        return int(text) if text in ("0", "1") else text

    @cache
    def total(*texts: str) -> object:
        parts = [value(text) for text in texts if text != "0"]
        if len(parts) == 1:
            return parts[0]
        return sympy.Add(*(exact(part.recovered() if isinstance(part, Float) else part) for part in parts))

    def outcomes(k: int, choice: Choice) -> list[tuple[object, ...]]:
        if "reward" not in kind._columns:
            return [(value(p), to) for to, p, _ in choice.moves]
        try:
            return [(value(p), to, total(states[k].reward, choice.reward, r)) for to, p, r in choice.moves]
        except ReadError as error:
            raise ModelError(Fault(f"state {k}", f"reward: {error}", ("transitions", k))) from None

    rows: dict[Hashable, object] = {}
    for k, state in enumerate(states):
        if k in ends:
            continue
        if kind is not MDP and len(state.choices) != 1:
            raise ModelError(Fault(f"state {k}", "a state of a DTMC has one action", ("transitions", k)))
        choices = [outcomes(k, choice) for choice in state.choices]
        rows[k] = dict(zip(_action_names(state), choices, strict=True)) if kind is MDP else choices[0]
    starts = [k for k, state in enumerate(states) if "init" in state.labels]
    start = starts[0] if len(starts) == 1 else None
    return kind(rows, terminal=sorted(ends), states=range(len(states)), start=start, parameters=parameters, gamma=gamma)
