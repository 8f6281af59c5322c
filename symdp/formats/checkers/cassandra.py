"""Cassandra's format for POMDPs, without the observations: .mdp files."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from symdp.errors import LimitError, ReadError
from symdp.formats.checkers.numbered import NUMBER, lines_of
from symdp.formats.disk import read_text
from symdp.formats.names import Names
from symdp.formats.places import located, prefixed
from symdp.model.dynamics import MAX_STATES, refuse_beyond
from symdp.model.labels import unknown
from symdp.model.mdp import MDP

_KEYWORDS = ("discount", "values", "states", "actions", "start", "start include", "start exclude", "T", "R")
_WORD = re.compile(r"start\s+(?:in|ex)clude\b|[:*]|[^\s:*]+")
_ZERO = re.compile(r"[-+]?[0.]+")
_COUNT = re.compile(r"[0-9]{1,18}")
_MOST_ENTRIES_SET = 5_000_000  # wildcards let a short file set each entry many times

_Row = dict[int, str]  # the entries that are not 0


class _Statement(NamedTuple):
    """``keyword: field : field ... values``. Only T and R have fields."""

    line: int
    keyword: str
    fields: list[str]
    values: list[str]


def load_cassandra(path: Path, terminal: Sequence[str], rewards: str | None) -> MDP:
    """Return the model in the file. The rows of the ``terminal`` states are dropped."""
    if rewards is not None:
        raise ReadError(f"{path}: a .mdp file has its own rewards, on its R: lines")
    statements = list(_statements(read_text(path), path))
    if seen := next((s for s in statements if s.keyword in ("observations", "O")), None):
        cause = "this is a POMDP, whose agent sees observations and not the state; symdp solves fully observed models"
        raise ReadError(f"{path}, line {seen.line}: {cause}")
    file = _File()
    with located(str(path), lambda at: file.lines.get(at[:3]) or file.lines.get(at[:1])):
        for statement in statements:
            with prefixed(f"{path}, line {statement.line}: {statement.keyword[:40]}"):
                file.read(statement)
        if not file.states or not file.actions:
            raise ReadError(f"{path}: a .mdp file needs the lines 'states:' and 'actions:'")
        return file.model(terminal)


def _statements(text: str, path: Path) -> Iterator[_Statement]:
    """Line breaks mean nothing, so a statement ends where a word with a colon after it starts the next."""
    words = [(k, word) for k, line in lines_of(text, "#") for word in _WORD.findall(line.partition("#")[0])]
    texts, k = [*(word for _, word in words), "", ""], 0
    while k < len(words):
        if texts[k + 1] != ":":
            raise ReadError(f"{path}, line {words[k][0]}: expected a line such as 'states:', not {texts[k][:40]!r}")
        statement = _Statement(words[k][0], " ".join(texts[k].split()), [], [])
        k += 1 if statement.keyword in ("T", "R", "O") else 2
        while statement.keyword in ("T", "R", "O") and k < len(words) and texts[k] == ":":
            statement.fields.append(texts[k + 1])
            k += 2
        while k < len(words) and texts[k + 1] != ":":
            statement.values.append(texts[k])
            k += 1
        yield statement


def _numbers(words: list[str], count: int) -> list[str]:
    if wrong := [word for word in words if not NUMBER.fullmatch(word)]:
        raise ReadError(f"expected a number, not {wrong[0][:40]!r}")
    if len(words) != count:
        raise ReadError(f"expected {count:,} {'number' if count == 1 else 'numbers'}, not {len(words):,}")
    return words


def _sparse(numbers: list[str]) -> _Row:
    return {k: number for k, number in enumerate(numbers) if not _ZERO.fullmatch(number)}


class _File:
    """What the statements have said so far. A later one overrides an earlier one."""

    def __init__(self) -> None:
        self.states: dict[Hashable, int] = {}
        self.actions: dict[Hashable, int] = {}
        self.gamma, self.objective = "gamma", "maximize"
        self.start: _Row | None = None
        self.rows: dict[tuple[int, int], _Row] = {}
        self.rewards: dict[tuple[int | None, ...], tuple[int, str]] = {}  # None is *; with the order of setting
        self.lines: dict[tuple[Hashable, ...], int] = {}
        self.set_on: dict[tuple[int, int], int] = {}  # the line that last set each row
        self.entries_set = self.order = 0

    def read(self, statement: _Statement) -> None:
        line, keyword, fields, values = statement
        if keyword not in _KEYWORDS:
            raise ReadError(unknown("keyword", keyword[:40], _KEYWORDS))
        if keyword == "discount":
            (self.gamma,), self.lines["gamma",] = _numbers(values, 1), line
        elif keyword == "values":
            if values not in (["reward"], ["cost"]):
                raise ReadError(f"expected reward or cost, not {' '.join(values)[:40]!r}")
            self.objective = "minimize" if values == ["cost"] else "maximize"
        elif keyword in ("states", "actions"):
            self.declare(self.states if keyword == "states" else self.actions, values)
        elif not self.states or not self.actions:
            raise ReadError("the lines 'states:' and 'actions:' must come before this one")
        elif keyword.startswith("start"):
            self.start, self.lines["start",] = self.starting(keyword, values), line
        elif len(fields) > 3 and (keyword, fields[3:]) != ("R", ["*"]):
            raise ReadError("expected ACTION : STATE : NEXT at most, since there are no observations")
        else:
            indices = [self.index(word, "state" if k else "action") for k, word in enumerate(fields[:3])]
            if keyword == "T":
                self.set_transitions(line, indices, values)
            else:
                self.set_rewards(indices, values)

    def declare(self, labels: dict[Hashable, int], words: list[str]) -> None:
        if labels:
            raise ReadError("these are declared twice")
        if len(words) == 1 and _COUNT.fullmatch(words[0]):
            labels |= {k: k for k in range(min(int(words[0]), MAX_STATES + 1))}
        elif len(set(words)) < len(words) or any(word[0].isdigit() or word == "*" for word in words):
            raise ReadError("expected how many there are, or distinct names that do not start with a digit")
        else:
            labels |= {word: k for k, word in enumerate(words)}
        refuse_beyond(len(self.states) * len(self.actions), max(len(self.states), len(self.actions)))

    def index(self, word: str, what: str = "state") -> int | None:
        """Return the position that a name or a number stands for, or None for *."""
        labels = self.states if what == "state" else self.actions
        if _COUNT.fullmatch(word) and int(word) < len(labels):
            return int(word)
        if word != "*" and word not in labels:
            raise ReadError(unknown(what, word[:40], labels))
        return labels.get(word)

    def starting(self, keyword: str, words: list[str]) -> _Row:
        n = len(self.states)
        if keyword == "start" and len(words) != 1:
            return _sparse(_numbers(words, n))
        named = {None if words == ["uniform"] else self.index(word) for word in words}
        chosen = [k for k in range(n) if (k in named or None in named) != (keyword == "start exclude")]
        return dict.fromkeys(chosen, f"1/{len(chosen)}")

    def set_transitions(self, line: int, indices: list[int | None], values: list[str]) -> None:
        n = len(self.states)
        action, state, to = (*indices, None, None)[:3]
        actions, states = _matching(action, len(self.actions)), _matching(state, n)
        if len(indices) == 1 and values == ["identity"]:
            rows = [{k: "1"} for k in states]
        elif len(indices) == 1 and values != ["uniform"]:
            numbers = _numbers(values, n * n)
            rows = [_sparse(numbers[k * n : (k + 1) * n]) for k in states]
        else:
            row = self.row(values) if len(indices) < 3 else _constant(_numbers(values, 1)[0], _matching(to, n))
            rows = [row for _ in states]
        self.entries_set += len(actions) * sum(len(row) + 1 for row in rows)
        if self.entries_set > _MOST_ENTRIES_SET:
            raise LimitError(f"line {line}: the T: lines set more than the limit of {_MOST_ENTRIES_SET:,} entries")
        for a, (s, row) in product(actions, zip(states, rows, strict=True)):
            self.set_on[s, a] = line
            if to is None:
                self.rows[s, a] = dict(row)
            elif row:
                self.rows.setdefault((s, a), {}).update(row)
            else:
                self.rows.get((s, a), {}).pop(to, None)

    def row(self, values: list[str]) -> _Row:
        n = len(self.states)
        if values == ["reset"]:
            if self.start is None:
                raise ReadError("reset leads to the start, so a line 'start:' must come before it")
            return self.start
        return _constant(f"1/{n}", range(n)) if values == ["uniform"] else _sparse(_numbers(values, n))

    def set_rewards(self, indices: list[int | None], values: list[str]) -> None:
        """Keep the wildcards as they are, since most of what they cover cannot happen."""
        n, open_fields = len(self.states), 3 - len(indices)
        for number, rest in zip(_numbers(values, n**open_fields), product(range(n), repeat=open_fields), strict=True):
            self.order += 1
            self.rewards[*indices, *rest] = self.order, number

    def reward(self, action: int, state: int, to: int) -> str:
        keys = product((action, None), (state, None), (to, None))
        return max(self.rewards.get(key, (0, "0")) for key in keys)[1]

    def model(self, terminal: Sequence[str]) -> MDP:
        states, actions = list(self.states), list(self.actions)
        refuse_beyond(sum(map(len, self.rows.values())), len(states))
        ends = Names(states, "terminal state").find_all(terminal)
        self.lines |= {("transitions", states[s], actions[a]): line for (s, a), line in self.set_on.items()}

        def outcomes(s: int, a: int) -> list[tuple[str, Hashable, str]]:
            row = self.rows.get((s, a)) or {s: "0"}
            return [(p, states[to], self.reward(a, s, to)) for to, p in sorted(row.items())]

        live = sorted(set(range(len(states))) - {self.states[state] for state in ends})
        rows = {states[s]: {action: outcomes(s, a) for a, action in enumerate(actions)} for s in live}
        start = None if self.start is None else {states[k]: p for k, p in self.start.items()}
        return MDP(rows, terminal=ends, states=states, start=start, gamma=self.gamma, objective=self.objective)


def _matching(index: int | None, count: int) -> range:
    return range(count) if index is None else range(index, index + 1)


def _constant(number: str, columns: range) -> _Row:
    return {} if _ZERO.fullmatch(number) else dict.fromkeys(columns, number)
