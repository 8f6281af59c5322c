"""Storm's explicit format, DRN."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from symdp.errors import Fault, ModelError, ReadError
from symdp.formats.checkers.numbered import Choice, Move, State, labelled, line_in, lines_of, model_of
from symdp.formats.disk import read_text
from symdp.formats.places import located
from symdp.model.dynamics import refuse_beyond
from symdp.model.labels import unknown
from symdp.model.mdp import MDP
from symdp.model.notes import note
from symdp.model.processes import kind_with
from symdp.model.validation import name_of

_SECTIONS = ("type", "value_type", "parameters", "placeholders", "reward_models", "nr_states", "nr_choices")
_SECTION = re.compile(r"@(\w+):?(.*)")
_MODEL = re.compile(r"^[ \t]*@model[ \t]*$", re.MULTILINE)
_REWARD_MODELS = re.compile(r"^[ \t]*@reward_models[ \t]*\n(?!@)(.*)", re.MULTILINE)
_STATE = re.compile(r"state\s+([0-9]{1,9})\b\s*(?:\[([^]]*)\])?([^][]*)")
_ACTION = re.compile(r"action\s([^][]+)(?:\[([^]]*)\])?")
_MOVE = re.compile(r"([0-9]{1,9})\s*:(.+)")
_LABEL = re.compile(r'"([^"]*)"|(\S+)')
_NO_NAME = "__NOLABEL__"

_Paid = list[tuple[State | Choice, list[str]]]  # each part that has rewards, with one for each reward model


def load_drn(path: Path, terminal: Sequence[str], rewards: str | None) -> MDP:
    """Return the DTMC or MDP in the file, with its states and its unnamed actions as integers.

    ``terminal`` holds labels or states' numbers, and ``rewards`` names a reward model.
    """
    text, name = read_text(path), str(path)
    if not (found := _MODEL.search(text)):
        raise ReadError(f"{name}: this is not a DRN file: it has no line @model")
    head, body = text[: found.start()], text[found.end() :]
    header = _header(head, name)
    placeholders = {key.strip(): value for key, _, value in (x.partition(":") for x in header.get("placeholders", ()))}
    states: list[State] = []
    with located(name, partial(line_in, states)):
        refuse_beyond(body.count(" : "), body.count("\nstate "))
        paid = _read_states(states, body, head.count("\n") + 1, name, placeholders)
        for section, count in (("nr_states", len(states)), ("nr_choices", sum(len(s.choices) for s in states))):
            if (said := " ".join(header.get(section, [str(count)]))) != str(count):
                raise ReadError(f"{name}: @{section} says {said[:20]}, but there are {count}; is the file cut short?")
        ends, names = labelled(states, terminal), _reward_models(head, header, paid)
        column = _reward_column(names, rewards)
        for part, texts in paid:
            part.reward = placeholders.get(texts[column], texts[column])
        kind = kind_with(actions=header["type"][0].upper() == "MDP", rewards=bool(names))
        parameters = " ".join(header.get("parameters", ())).split()
        discounted, is_rounded = "gamma" in map(name_of, parameters), header.get("value_type", ["double"]) == ["double"]
        gamma = 1 if discounted else "gamma"
        mdp = model_of(kind, states, ends, is_rounded=is_rounded, parameters=parameters or None, gamma=gamma)
    if discounted:
        note("the file has a parameter gamma of its own, so the discount is 1")
    if kind is MDP and not names:
        note("the file has no reward model, so every reward is 0")
    return mdp


def _header(text: str, name: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    lines = None
    for number, line in lines_of(text, "//"):
        if found := _SECTION.fullmatch(line):
            if found[1] not in _SECTIONS or found[1] in sections:
                raise ReadError(f"{name}, line {number}: the section @{found[1][:40]} is unknown or repeated")
            lines = sections[found[1]] = [found[2].strip()] if found[2].strip() else []
        elif lines is None:
            raise ReadError(f"{name}, line {number}: expected a section such as @type, not {line[:60]!r}")
        else:
            lines.append(line)
    kind, values = (" ".join(sections.get(section, ())) for section in ("type", "value_type"))
    if kind.upper() not in ("DTMC", "MDP"):
        raise ReadError(f"{name}: symdp reads the @type DTMC and MDP, not {kind[:40]!r}")
    if "interval" in values.lower():
        raise ReadError(f"{name}: symdp does not read models with intervals for probabilities")
    return sections


def _read_states(states: list[State], text: str, first_line: int, name: str, placeholders: dict[str, str]) -> _Paid:
    paid: _Paid = []
    for number, line in lines_of(text, "//", first_line):
        part: State | Choice
        if (found := _MOVE.fullmatch(line)) and states and states[-1].choices:
            if "[" in (chance := found[2].strip()):
                raise ReadError(f"{name}, line {number}: symdp does not read models with intervals for probabilities")
            states[-1].choices[-1].moves.append(Move(int(found[1]), placeholders.get(chance, chance)))
            continue
        if (found := _ACTION.fullmatch(line)) and states:
            states[-1].choices.append(part := Choice(number, found[1].strip().replace(_NO_NAME, "")))
        elif (found := _STATE.fullmatch(line)) and int(found[1]) == len(states):
            states.append(part := State(number, labels=[quoted or bare for quoted, bare in _LABEL.findall(found[3])]))
        else:
            expected = ", 'action NAME' or 'TARGET : PROBABILITY'" if states else ""
            raise ReadError(f"{name}, line {number}: expected 'state {len(states)}'{expected}, not {line[:60]!r}")
        if found[2]:
            paid.append((part, [item.strip() for item in found[2].split(",")]))
    return paid


def _reward_models(head: str, header: dict[str, list[str]], paid: _Paid) -> list[str]:
    """Return the name of each column of rewards. Storm puts a space after each, so an unnamed one is a space alone."""
    names = " ".join(header.get("reward_models", ())).split()
    count = max(len(names), len(paid[0][1]) if paid else 0)
    if odd := [part.line for part, texts in paid if len(texts) != count]:
        raise ModelError(Fault("", f"line {odd[0]} does not have one reward for each of {count} reward models"))
    if len(names) == count or (count == 1 and not names):
        return names or ([""] if count else [])
    spaced = found[1].split(" ")[:count] if (found := _REWARD_MODELS.search(head)) else []
    if len(spaced) < count or list(filter(None, spaced)) != names or spaced.count("") > 1:
        cure = "name each of them on the line after @reward_models"
        raise ModelError(Fault("", f"there are {count} reward models, and names for {len(names)}: {cure}"))
    return spaced


def _reward_column(names: list[str], chosen: str | None) -> int:
    if chosen is not None and chosen not in names:
        raise ModelError(Fault("rewards", unknown("reward model", chosen, names)))
    if chosen is None and len(names) > 1:
        listed = ", ".join(name or "'', which has no name" for name in names)
        cure = "choose one with --rewards NAME (in Python, rewards=)"
        raise ModelError(Fault("", f"there are {len(names)} reward models ({listed}): {cure}"))
    return 0 if chosen is None else names.index(chosen)
