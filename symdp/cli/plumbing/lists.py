"""Arguments that hold several things: lists, trajectories, starts, and tables of numbers by state."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Annotated, TypeVar

from typer import Option

from symdp.errors import SymdpError
from symdp.formats.files.observations import read_by_state
from symdp.model.labels import Action, State, named
from symdp.model.mdp import MDP
from symdp.syntax.commas import split_outside_brackets

Start = Annotated[
    list[str] | None,
    Option("--start", metavar="STATE[=P]", help="Where to start, in place of the model's start. Repeatable."),
]
TABLE_HELP = "a file, or 'high=1, low=0'."

_Key = TypeVar("_Key")


def state_of(mdp: MDP, text: str | None) -> State:
    """Return the state that an argument names, by its own name or by an alias, or None if it was not given."""
    return None if text is None else named(text, mdp.states, "state", mdp.aliases)


def action_of(mdp: MDP, state: State, text: str) -> Action:
    return named(text, mdp.actions[state], "action", mdp.aliases)


def items_of(text: str | None, flag: str) -> list[str]:
    """Return the items of a list with commas between them."""
    items = split_outside_brackets(text) if text and text.strip() else []
    if "" in items:
        raise SymdpError(f"{flag}: item {items.index('') + 1} is empty; put one comma between items")
    return items


def steps_of(mdp: MDP, trajectory: str, flag: str) -> list[Hashable]:
    """Return S0, A0, R1, S1, ... with the model's own labels."""
    texts = items_of(trajectory, flag)
    steps: list[Hashable] = list(texts)
    if len(texts) % 3 == 1:  # any other length is refused later, with its cause
        steps[::3] = states = [state_of(mdp, text) for text in texts[::3]]
        pairs = zip(states, texts[1::3], strict=False)
        steps[1::3] = [action_of(mdp, s, text) if mdp.actions[s] else text for s, text in pairs]
    return steps


def settings_of(settings: list[str] | None, flag: str, form: str, find: Callable[[str], _Key]) -> dict[_Key, str]:
    """Return the values of a repeated flag KEY=VALUE, by what ``find`` makes of each key."""
    table = {}
    for setting in settings or ():
        text, equals, value = setting.rpartition("=")
        if not equals:
            raise SymdpError(f"{flag} {setting}: expected {form}")
        if (key := find(text.strip())) in table:
            raise SymdpError(f"{flag}: {text.strip()} is set twice")
        table[key] = value.strip()
    return table


def table_of(mdp: MDP, settings: list[str] | None, flag: str) -> dict[State, str] | None:
    """Return the values of a repeated flag STATE=VALUE."""
    form = f"STATE=VALUE, with one {flag} for each state"
    return settings_of(settings, flag, form, partial(state_of, mdp)) or None


def by_name(settings: list[str] | None, flag: str, form: str) -> dict[str, str]:
    """Return the values of a repeated flag NAME=VALUE."""
    if crowded := [setting for setting in settings or () if setting.count("=") > 1]:
        raise SymdpError(f"{flag} {crowded[0]}: expected {form}, with one {flag} for each name")
    return settings_of(settings, flag, form, str)


def start_of(mdp: MDP, settings: list[str] | None) -> dict[State, str] | None:
    """Return the distribution that the --start flags give."""
    if settings and len(settings) == 1 and ("=" not in settings[0] or settings[0] in map(str, mdp.states)):
        return {state_of(mdp, settings[0]): "1"}
    return table_of(mdp, settings, "--start")


def read_table(mdp: MDP, text: str | None, flag: str) -> dict[State, str] | None:
    """Return one number for each state that a file or a line lists."""
    if text is None:
        return None
    table = read_by_state(mdp, text, flag)
    for state, numbers in table.items():
        if len(numbers) != 1:
            raise SymdpError(f"{flag}: expected one number for {state}, not {len(numbers)}")
    return {state: numbers[0] for state, numbers in table.items()}
