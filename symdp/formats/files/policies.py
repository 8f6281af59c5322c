"""A policy in a file or on one line, with states and actions named by their text."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from symdp.errors import Fault, LabelError, ModelError, ReadError
from symdp.formats.files.document import Entries, is_document, read_document
from symdp.formats.lookalikes import as_number
from symdp.formats.names import Names, all_actions, state_names
from symdp.formats.places import located, prefixed
from symdp.formats.tables.spreadsheet import is_blank, is_table, read_sheet
from symdp.model.mdp import MDP
from symdp.model.policy import Policy
from symdp.model.reading.columns import column_of
from symdp.syntax.commas import outer_items

_MOST_FAULTS = 20  # each one searches all labels for a suggestion
_SEPARATOR = re.compile(r"->|→|[=:]")
_EXAMPLE = "as in 'high=search, low={wait: 1/2, recharge: 1/2}'"


class _Choice(NamedTuple):
    line: int | None
    state: str
    action: str
    probability: str | None


def load_policy(mdp: MDP, path: Path) -> Policy:
    """Return the policy in a table, or in a YAML or JSON file."""
    if not is_table(path) and not is_document(path):
        raise ReadError(f"{path}: the name of a policy file ends in .yaml, .yml, .json, .csv, .tsv or .xlsx")
    lines: dict[Hashable, int | None] = {}
    with located(str(path), lambda at: lines.get(at[0]) if at else None):
        return _policy(mdp, _from_sheet(mdp, path) if is_table(path) else _from_document(path), lines)


def inline_policy(mdp: MDP, text: str) -> Policy:
    """Return the policy that one line spells.

    >>> mdp = MDP([(s, a, 0, 1, 0) for s in (0, (1, 2)) for a in "ab"])
    >>> inline_policy(mdp, "0=a, (1,2)={a: 1/4, b: 3/4}")
    Policy({0: 'a', (1, 2): {'a': 1/4, 'b': 3/4}})
    """
    states, actions = state_names(mdp), _all_actions(mdp)
    choices = []
    for state, choice in _pairs(text, states):
        mixed = choice.startswith("{") and choice not in actions
        weights: Sequence[tuple[str, str | None]] = _pairs(choice, actions) if mixed else [(choice, None)]
        choices += [_Choice(None, state, action, probability) for action, probability in weights]
    return _policy(mdp, choices, {})


def _all_actions(mdp: MDP) -> Names:
    return Names(all_actions(mdp), "action", mdp.aliases)


def _pairs(text: str, keys: Names) -> list[tuple[str, str]]:
    text, pairs = text.strip(), []
    for item in outer_items(text[1:-1] if text.startswith("{") and text.endswith("}") else text):
        splits = [(item[: sign.start()], item[sign.end() :]) for sign in list(_SEPARATOR.finditer(item))[:20]]
        if not splits:
            cure = "; write 0.5, not 0,5" if item.isdecimal() else ""
            raise ReadError(f"policy: {item[:60]!r} is not a pair, {_EXAMPLE}{cure}")
        key, value = next((split for split in splits if _unquoted(split[0]) in keys), splits[0])
        pairs.append((_unquoted(key), _unquoted(value)))
    return pairs


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _from_document(path: Path) -> Iterator[_Choice]:
    document = read_document(path)
    if not isinstance(document, Entries):
        raise ReadError(f"{path}: a policy file maps each state to an action, as in 'high: search'")
    for state, choice in document.items():
        line = document.lines[state]
        if isinstance(choice, str):
            yield _Choice(line, state, choice, None)
        elif isinstance(choice, Entries) and choice and all(isinstance(p, str) for p in choice.values()):
            yield from (_Choice(line, state, action, str(p)) for action, p in choice.items())
        elif choice is not None:
            raise ReadError(f"{path}, line {line}: expected an action, or a mapping from actions to probabilities")


def _from_sheet(mdp: MDP, path: Path) -> Iterator[_Choice]:
    """Read the columns state, action and perhaps probability, or else state and one column for each action."""
    actions = _all_actions(mdp)

    def column(title: str) -> str | None:
        return "probability" if title.lower().startswith(("π", "pi(")) or title.lower() == "pi" else column_of(title)

    def is_header(cells: Sequence[str]) -> bool:
        columns = set(map(column, cells))
        return "state" in columns and ("action" in columns or any(cell in actions for cell in cells))

    sheet = read_sheet(path, is_header, "the columns state and action, or state and the name of each action")
    titles = sheet.header.cells
    columns = list(map(column, titles))
    state = columns.index("state")
    wide = [k for k, title in enumerate(titles) if title in actions and k != state]
    if "action" in columns and (titles[columns.index("action")] not in actions or len(wide) == 1):
        wide = []
    for name in ("state", "action", "probability"):
        if not wide and columns.count(name) > 1:
            raise ReadError(f"{path}, line {sheet.header.line}: two columns name the {name}: rename one")
    for line, cells in sheet.rows:
        with prefixed(f"{path}, line {line}"):
            if wide:
                filled = (k for k in wide if not is_blank(cells[k]))
                yield from (_Choice(line, cells[state], titles[k], sheet.number(cells[k])) for k in filled)
            elif action := cells[columns.index("action")]:
                cell = cells[columns.index("probability")] if "probability" in columns else ""
                yield _Choice(line, cells[state], action, None if is_blank(cell) else sheet.number(cell))


def _policy(mdp: MDP, choices: Iterable[_Choice], lines: dict[Hashable, int | None]) -> Policy:
    """Return the policy. ``lines`` is filled with the line of each state and choice, at which a fault may point."""
    states, every_action = state_names(mdp), _all_actions(mdp)
    actions_of = cache(lambda available: Names(available, "action", mdp.aliases))
    read: dict[Hashable, dict[Hashable, str]] = {}
    faults: list[Fault] = []
    for choice in choices:
        place, lines[choice] = "policy", choice.line
        try:
            state = states.find(choice.state)
            if not mdp.actions[state]:
                continue
            place = f"policy, state {state!r}"
            never = choice.probability == "0" and choice.action in every_action
            action = (every_action if never else actions_of(mdp.actions[state])).find(choice.action)
            if action in read.setdefault(state, {}) or (read[state] and choice.probability is None):
                raise ReadError("it is listed twice; to mix actions, give each once with its probability")
            read[state][action] = "1" if choice.probability is None else as_number(choice.probability)
            lines.setdefault(state, choice.line)
        except (LabelError, ReadError) as error:
            faults.append(Fault(place, str(error), (choice,)))
            if len(faults) == _MOST_FAULTS:
                break
    if faults:
        raise ModelError(*faults)
    return mdp.policy(read)
