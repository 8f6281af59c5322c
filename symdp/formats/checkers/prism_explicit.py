"""PRISM's explicit files: transitions (.tra), state and transition rewards (.srew, .trew), and labels (.lab)."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from symdp.errors import ReadError
from symdp.formats.checkers.numbered import NUMBER, Choice, Move, State, labelled, line_in, lines_of, model_of
from symdp.formats.disk import expanded, read_text
from symdp.formats.places import located
from symdp.model.dynamics import refuse_beyond
from symdp.model.mdp import MDP
from symdp.model.notes import note
from symdp.model.processes import kind_with

_REWARD_ENDINGS = (".srew", ".trew")
_INDEX = re.compile(r"[0-9]{1,9}")
_OTHER_TYPE = re.compile(r"\s*# *Transitions \((?!DTMC|MDP)(\w+)\)")
_LABEL = re.compile(r'([0-9]+)="([^"]*)"')


class _Line(NamedTuple):
    """The words of a line."""

    file: Path
    number: int
    words: list[str]

    def error(self, cause: str) -> ReadError:
        return ReadError(f"{self.file}, line {self.number}: {cause}")

    def below(self, word: str, count: int, what: str = "state") -> int:
        if not _INDEX.fullmatch(word) or int(word) >= count:
            raise self.error(f"expected a {what} from 0 to {count - 1}, not {word[:40]!r}")
        return int(word)

    def value(self, word: str) -> str:
        if not NUMBER.fullmatch(word):
            raise self.error(f"expected a number, not {word[:40]!r}")
        return word


def load_explicit(path: Path, terminal: Sequence[str], rewards: str | None) -> MDP:
    """Return the DTMC or MDP in a .tra file, with the rewards and labels in the files of the same name.

    ``terminal`` holds labels or states' numbers, and ``rewards`` names a .srew or .trew file of another name.
    """
    sizes, lines = _counted_lines(path)
    states: list[State] = []
    with located(str(path), partial(line_in, states)):
        refuse_beyond(sizes[-1], sizes[0])
        states += (State() for _ in range(sizes[0]))
        _read_transitions(states, path, sizes, lines)
        files = _reward_files(path, rewards)
        for file in files:
            (_read_state_rewards if file.suffix.lower() == ".srew" else _read_transition_rewards)(states, file, sizes)
        if (labels := path.with_suffix(".lab")).is_file():
            _read_labels(states, labels)
        elif states:
            states[0].labels.append("init")
        deadlocks = {k for k, state in enumerate(states) if not state.choices}
        for k in deadlocks:
            if states[k].reward != "0":  # PRISM gives it a loop, which goes on paying
                states[k].choices.append(Choice(0, moves=[Move(k, "1")]))
        ends = labelled(states, terminal) | {k for k in deadlocks if not states[k].choices}
        mdp = model_of(kind_with(actions=len(sizes) == 3, rewards=bool(files)), states, ends)
    if len(sizes) == 3 and not files:
        note(f"there is no {path.stem}.srew or {path.stem}.trew, so every reward is 0")
    return mdp


def _lines(file: Path, text: str) -> list[_Line]:
    return [_Line(file, number, line.split()) for number, line in lines_of(text, "#")]


def _counted_lines(file: Path) -> tuple[list[int], list[_Line]]:
    """Return the sizes on a file's first line, and the other lines."""
    text = read_text(file)
    if other := _OTHER_TYPE.match(text):
        raise ReadError(f"{file}: symdp reads a DTMC or an MDP, and this is a {other[1][:20]}")
    first, *rest = _lines(file, text) or [_Line(file, 1, [])]
    if " ".join(first.words).lower() in ("dtmc", "mdp"):
        raise first.error(
            "this is Storm's explicit format, and not PRISM's: have Storm export the model as a .drn file"
        )
    if len(first.words) not in (2, 3) or not all(map(_INDEX.fullmatch, first.words)):
        sizes = "the numbers of states, of choices (for an MDP) and of entries"
        raise first.error(f"expected {sizes}, as PRISM writes them, not {' '.join(first.words)[:60]!r}")
    return list(map(int, first.words)), rest


def _check_count(file: Path, what: str, said: int, found: int) -> None:
    if said != found:
        raise ReadError(f"{file}: its first line says {said} {what}, but there are {found}; is the file cut short?")


def _entries(lines: list[_Line], sizes: list[int]) -> Iterator[tuple[_Line, int, int, int, str, str]]:
    """Yield each transition's line, state, choice, next state, value and action, from either of PRISM's two forms."""
    rows_so_far: dict[int, int] = {}
    for line in lines:
        state, rest = line.below(line.words[0], sizes[0]), line.words[1:]
        if rest and ":" in rest[0]:  # the row form has a whole choice on each line
            action = "" if ":" in rest[-1] else rest.pop()
            choice = rows_so_far[state] = rows_so_far.get(state, -1) + 1
            pairs = [word.partition(":")[::2] for word in rest]
        elif len(rest) - len(sizes) in (0, 1):
            choice = line.below(rest.pop(0), sizes[1], "choice") if len(sizes) == 3 else 0
            pairs, action = [(rest[1], rest[0])], "".join(rest[2:])
        else:
            form = "STATE CHOICE NEXT VALUE" if len(sizes) == 3 else "STATE NEXT VALUE"
            raise line.error(f"expected {form}, and perhaps an action")
        for value, to in pairs:
            yield line, state, choice, line.below(to, sizes[0]), line.value(value), action


def _read_transitions(states: list[State], file: Path, sizes: list[int], lines: list[_Line]) -> None:
    choices: dict[tuple[int, int], Choice] = {}
    for line, state, k, to, probability, action in _entries(lines, sizes):
        choice = choices.setdefault((state, k), Choice(line.number, action))
        if len(sizes) == 3 and choice.name != action:
            raise line.error(f"this choice has the action {choice.name!r} on line {choice.line}, and here {action!r}")
        choice.moves.append(Move(to, probability))
    _check_count(file, "transitions", sizes[-1], sum(len(choice.moves) for choice in choices.values()))
    if len(sizes) == 3:
        _check_count(file, "choices", sizes[1], len(choices))
    for (state, k), choice in sorted(choices.items()):
        if k != len(states[state].choices):
            raise ReadError(f"{file}, line {choice.line}: state {state} has a choice {k}, but no choice {k - 1}")
        states[state].line = states[state].line or choice.line
        states[state].choices.append(choice)


def _reward_files(path: Path, rewards: str | None) -> list[Path]:
    """Return the files of one reward structure. Of several, PRISM numbers the names: model1.srew, model2.srew."""
    named = path if rewards is None else expanded(rewards)
    if rewards is not None and named.suffix.lower() not in _REWARD_ENDINGS:
        raise ReadError(f"{named}: the rewards of a .tra file are in a .srew or a .trew file")
    twins = [named.with_suffix(ending) for ending in _REWARD_ENDINGS if ending != named.suffix.lower()]
    files = [*([] if rewards is None else [named]), *filter(Path.is_file, twins)]
    numbered = [file for ending in _REWARD_ENDINGS if (file := path.with_name(f"{path.stem}1{ending}")).is_file()]
    if not files and numbered and not numbered[0].with_suffix(".tra").is_file():
        cure = f"choose one with --rewards {numbered[0]} (in Python, rewards=)"
        raise ReadError(f"{path}: there are numbered reward structures beside it: {cure}")
    return files


def _read_state_rewards(states: list[State], file: Path, sizes: list[int]) -> None:
    own, lines = _counted_lines(file)
    if own[:-1] != sizes[:1]:
        raise ReadError(f"{file}: its first line should have the model's {sizes[0]} states, and the number of rewards")
    for line in lines:
        if len(line.words) != 2:
            raise line.error("expected STATE REWARD")
        state = states[line.below(line.words[0], len(states))]
        if state.reward != "0":
            raise line.error(f"state {line.words[0]} has a reward already")
        state.reward = line.value(line.words[1])
    _check_count(file, "rewards", own[-1], len(lines))


def _read_transition_rewards(states: list[State], file: Path, sizes: list[int]) -> None:
    own, lines = _counted_lines(file)
    if own[:-1] != sizes[:-1]:
        raise ReadError(f"{file}: its first line should start as that of the .tra file does, with {sizes[0]} states")
    if len(sizes) == 3 and lines and ":" in "".join(lines[0].words):
        raise lines[0].error("the row form does not say which choice a reward is for: export without 'rows'")
    choices = {(s, k): choice for s, state in enumerate(states) for k, choice in enumerate(state.choices)}
    possible = {(*pair, move.to) for pair, choice in choices.items() for move in choice.moves}
    rewards: dict[tuple[int, int, int], str] = {}
    for line, state, k, to, reward, _ in _entries(lines, own):
        if (state, k, to) in rewards:
            raise line.error("this transition has a reward already")
        if (state, k, to) not in possible:
            raise line.error("the model has no such transition")
        rewards[state, k, to] = reward
    _check_count(file, "rewards", own[-1], len(rewards))
    for pair, choice in choices.items():
        choice.moves = [Move(to, p, rewards.get((*pair, to), "0")) for to, p, _ in choice.moves]


def _read_labels(states: list[State], file: Path) -> None:
    first, *lines = _lines(file, read_text(file)) or [_Line(file, 1, [])]
    if not (names := dict(_LABEL.findall(" ".join(first.words)))):
        raise first.error('expected the labels, as in 0="init" 1="deadlock"')
    for line in lines:
        state, _, labels = " ".join(line.words).partition(":")
        if wrong := set(labels.split()) - set(names):
            raise line.error(f"there is no label {min(wrong)[:40]} on line {first.number}")
        states[line.below(state.strip(), len(states))].labels += (names[label] for label in labels.split())
