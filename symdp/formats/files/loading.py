"""Read a model file."""

import re
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path

from symdp.errors import Fault, ModelError, ReadError, suggestion
from symdp.formats.disk import expanded, read_text
from symdp.formats.files.conventions import FORMAT, KINDS, is_miscased_gamma, literal
from symdp.formats.files.document import Entries, Folded, Items, Node, line_of, parse_document
from symdp.formats.files.fields import Fields, described, is_null
from symdp.formats.names import Names
from symdp.formats.places import Finder, Place, located, prefixed
from symdp.formats.tables.rewards import Rewards, read_rewards
from symdp.model.building.grid import gridworld
from symdp.model.dynamics import MAX_STATES, refuse_beyond
from symdp.model.mdp import MDP
from symdp.model.notes import counted
from symdp.model.validation import listed, name_of

_TABLE_KEYS = ("kind", "transitions", "terminal", "states", "cells", "literal_labels")
_KEYS = ("format", "gamma", "parameters", "assume", "start", "policies", "objective", "aliases", "grid", *_TABLE_KEYS)
_GRID_KEYS = ("map", "terminal", "rewards", "jumps", "cliffs", "exits", "step_reward", "bump_reward", "slip")
_NUMBER_KEYS = ("gamma", "step_reward", "bump_reward", "slip")
_SYNONYMS = {"discount": "gamma", "discount_factor": "gamma", "γ": "gamma", "initial": "start", "version": "format"}
_MOST_SUGGESTIONS = 20
_FIRST_FIELD = re.compile(r"""[-,\[]\s*\[ *("[^"\n]*"|[^][,\n]*)""")  # of a list within a list
_ROWS = re.compile(r"""transitions"?:(?:[ \t]*#[^\n]*)?\s*[-\[]""")

_Path = tuple[Hashable, ...]


def load_document(path: Path, terminal: Sequence[str], rewards: str | None) -> MDP:
    """Return the model in a YAML or JSON file."""
    text = read_text(path)
    with located(str(path), lambda at: None):
        _refuse_large(text)
    document = parse_document(text, path)
    if not isinstance(document, Entries):
        problem = "the file is empty" if document is None else "this is not a mapping of keys to values"
        raise ReadError(f"{path}: {problem}: a model file needs the key 'transitions' or 'grid'")
    return ModelFile(document, str(path), terminal, rewards).model()


def _refuse_large(text: str) -> None:
    """Count the rows without parsing, which takes many seconds for a model at the limits."""
    if text.count("[") > MAX_STATES:
        firsts = _FIRST_FIELD.findall(text)
        refuse_beyond(len(firsts), len(set(firsts)) if _ROWS.search(text) else 0)


class ModelFile(Fields):
    """Turns a document into a constructor's arguments. It checks their shapes; the model checks their meaning.

    A table gives the transitions itself, and has a document only if it is a saved workbook.
    """

    def __init__(self, document: Entries, name: str, terminal: Sequence[str], rewards: str | None) -> None:
        super().__init__()
        self.document, self.name, self.terminal, self.rewards = document, name, terminal, rewards
        with located(name, self.line):
            version = document.get("format")
            if version not in (None, str(FORMAT), f"{FORMAT}.0"):
                cause = f"this symdp reads format {FORMAT}, not {described(version)}; a later one may read this file"
                raise ModelError(Fault("format", cause, ("format",)))
            self.given = self.known_entries(document, _KEYS, ())
            for key in (key for key in _TABLE_KEYS if key in self.given and "grid" in self.given):
                self.fault("this cannot go beside 'grid', whose map gives the states", (key,))
            self.finish()
        self.read_literals(self.given.get("literal_labels"))

    def line(self, path: _Path) -> int | None:
        if isinstance(self.document.get("grid"), Entries) and path and path[0] not in self.document:
            path = ("grid", *path)
        return line_of(self.document, path)

    def model(self) -> MDP:
        if "grid" in self.given:
            if self.terminal:
                self.fault("its map says which cells are terminal, so no more can be named", ("grid",))
            if self.rewards is not None:
                self.fault("its own keys give the rewards, so give no second file", ("grid",))
            with located(self.name, self.line):
                return self.made(gridworld, self.settings() | self.grid(self.given["grid"]))
        kind = self.given.get("kind", "mdp")
        with located(self.name, self.line):
            if "transitions" not in self.given:
                raise ModelError(Fault("", "a model file needs rows under 'transitions', or a 'grid'"))
            if not isinstance(kind, str) or kind.lower() not in KINDS:
                raise ModelError(Fault("kind", f"expected mdp, mrp or chain, not {described(kind)}", ("kind",)))
            build = KINDS["mrp" if self.rewards and kind.lower() == "chain" else kind.lower()]
            columns = build._columns[:-1] if self.rewards else build._columns
            transitions = self.transitions(self.given["transitions"], columns)
        return self.built(build, transitions, self.line)

    def settings(self) -> dict[str, object]:
        readers: dict[str, Callable[[Node, _Path], object]] = {
            "gamma": self.number,
            "objective": lambda node, path: self.text(node, "maximize or minimize", path),
            "parameters": self.parameters,
            "assume": self.texts,
            "terminal": self.states,
            "states": self.states,
            "start": self.start,
            "cells": self.cells,
            "policies": self.policies,
            "aliases": self.aliases,
        }
        return {key: read(self.given[key], (key,)) for key, read in readers.items() if key in self.given}

    def built(
        self, kind: type[MDP], transitions: object, find: Finder, *, are_costs: bool = False, matrix: str | None = None
    ) -> MDP:
        """Return the model of these transitions, with the terminal states and the rewards that were given apart."""
        states, actions = self.seen("state"), self.seen("action")
        with located(self.name, self.line):
            arguments = self.settings() | {"transitions": transitions}
            self.finish()
        if self.terminal:
            arguments["terminal"] = [*listed(arguments.get("terminal")), *self.named_terminal()]
        paid = Rewards("")
        if self.rewards is not None:
            paid = read_rewards(expanded(self.rewards), states, actions, matrix)
            arguments["rewards"] = paid.table
        if are_costs or paid.are_costs:
            arguments.setdefault("objective", "minimize")

        def place(path: _Path) -> Place | int | None:
            if path[:1] == ("rewards",):
                return Place(paid.name, paid.lines.get(path[1:]))
            return self.line(path) if path and path[0] in self.given else find(path)

        with located(self.name, place):
            return self.made(kind, arguments)

    def named_terminal(self) -> list[Hashable]:
        aliases = self.aliases(self.given["aliases"], ("aliases",)) if "aliases" in self.given else None
        with prefixed(self.name):
            return Names(self.seen("state"), "terminal state", aliases).find_all(self.terminal)

    def made(self, build: Callable[..., MDP], arguments: dict[str, object]) -> MDP:
        """Build the model. An undeclared discount Gamma means gamma, unless the file has that name elsewhere too."""
        self.finish()
        spelt = arguments.get("gamma")
        if not is_miscased_gamma(spelt) or name_of(spelt) in map(name_of, listed(arguments.get("parameters"))):
            return build(**arguments)
        mdp = build(**arguments | {"gamma": "gamma"})
        if name_of(spelt) in mdp._known_symbols:
            cause = f"{spelt} is another symbol than gamma: write gamma throughout, or declare {spelt} under parameters"
            raise ModelError(Fault("gamma", cause, ("gamma",)))
        return mdp

    def known_entries(self, node: Node, keys: Sequence[str], path: _Path) -> dict[str, Node]:
        """Return the entries after refusing unknown keys. Null is as good as absent, but a number may not be blank."""
        entries = self.mapping(node, f"the keys {', '.join(keys)}", path)
        for key in (key for key in entries if key not in keys):
            near = suggestion(_SYNONYMS.get(key.lower(), key), keys) if len(self.faults) < _MOST_SUGGESTIONS else ""
            hint = near or f" (the keys are {', '.join(keys)})"
            self.faults.append(Fault(str(path[0]) if path else "", f"unknown key {key!r}{hint}", (*path, key)))
        absent = (None, "null", "~") if path else (None,)  # at the top, the parser has told null from "null"
        blank = [key for key in entries.blank if key in _NUMBER_KEYS]
        return {key: value for key, value in entries.items() if key in keys and (value not in absent or key in blank)}

    def states(self, node: Node, path: _Path) -> list[Hashable]:
        return [self.state(text, path) for text in self.texts(node, path)]

    def read_literals(self, node: Node) -> None:
        path = ("literal_labels",)
        for key, texts in ({} if node is None else self.known_entries(node, ("states", "actions"), path)).items():
            for k, text in enumerate(self.texts(texts, (*path, key))):
                value = self.literals[key.removesuffix("s")][text] = literal(text)
                if isinstance(value, str):
                    self.fault(f"{described(text)} is neither an integer nor a tuple", (*path, key, k))

    def parameters(self, node: Node, path: _Path) -> object:
        if not isinstance(node, Entries):
            return self.texts(node, path)
        for name in (name for name, interval in node.items() if interval is None and name.endswith(")")):
            self.fault('inside { }, an interval goes in quotes, as in "(0, 1)"', (*path, name))
        return {name: self.interval(interval, (*path, name)) for name, interval in node.items()}

    def interval(self, node: Node, path: _Path) -> str | list[str] | None:
        """Read a range, where null is no bound."""
        if isinstance(node, Items) and len(node) == 2:
            return [
                far if is_null(end) else self.number(end, path) for end, far in zip(node, ("-oo", "oo"), strict=True)
            ]
        return self.texts(node, path) if isinstance(node, Items | Entries) else None if is_null(node) else node

    def aliases(self, node: Node, path: _Path) -> dict[str, Hashable]:
        entries = self.mapping(node, "a state or an action under each other name", path)
        texts = {alias: self.text(label, "a state or an action", (*path, alias)) for alias, label in entries.items()}
        labels = {str(label): label for what in ("action", "state") for label in self.seen(what)}
        return {alias: labels.get(text, text) for alias, text in texts.items()}

    def start(self, node: Node, path: _Path) -> object:
        if not isinstance(node, Entries):
            return self.state(node, path)
        return {self.state(state, path): self.number(p, (*path, state)) for state, p in node.items()}

    def cells(self, node: Node, path: _Path) -> dict[Hashable, list[str]]:
        entries = self.mapping(node, "the [row, column] of each state", path)
        return {self.state(state, path): self.texts(cell, (*path, state)) for state, cell in entries.items()}

    def policies(self, node: Node, path: _Path) -> dict[str, object]:
        entries = self.mapping(node, "a policy under each name", path)
        return {name: self.policy(policy, (*path, name)) for name, policy in entries.items()}

    def policy(self, node: Node, path: _Path) -> object:
        if "grid" in self.document and isinstance(node, str | Items):
            return self.drawing(node, path)
        entries = self.mapping(node, "an action for each state", path)
        chosen = {state: x for state, x in entries.items() if not is_null(x) or x in self.spellings["action"]}
        return {self.state(state, path): self.choice(choice, (*path, state)) for state, choice in chosen.items()}

    def choice(self, node: Node, path: _Path) -> object:
        if not isinstance(node, Entries):
            return self.action(node, path)
        return {self.action(action, path): self.number(p, (*path, action)) for action, p in node.items()}

    def transitions(self, node: Node, columns: tuple[str, ...]) -> object:
        path = ("transitions",)
        if isinstance(node, Items):
            refuse_beyond(len(node), 0)
            return [self.row(row, columns, (*path, k)) for k, row in enumerate(counted(node, "row"))]
        if not isinstance(node, Entries):
            self.fault(f"expected rows, each written as - [{', '.join(columns)}], not {described(node)}", path)
            return []
        return {self.state(state, path): self.choices(below, columns, (*path, state)) for state, below in node.items()}

    def choices(self, node: Node, columns: tuple[str, ...], path: _Path) -> object:
        """Read what the nested form holds under one state."""
        shape = ("probability", "next state", "reward") if "reward" in columns else ("probability", "next state")
        if is_null(node):
            return {}
        if "action" in columns:
            entries = self.mapping(node, "the outcomes of each action", path)
            return {self.action(a, path): self.outcomes(below, shape, (*path, a)) for a, below in entries.items()}
        return self.outcomes(node, shape, path)

    def outcomes(self, node: Node, shape: tuple[str, ...], path: _Path) -> object:
        if isinstance(node, Entries) and "reward" not in shape:
            return {self.state(state, path): self.number(p, (*path, state)) for state, p in node.items()}
        if not isinstance(node, Items) or (node and isinstance(node[0], str)):
            self.fault(f"expected a list of outcomes, as in [[{', '.join(shape)}], ...]", path)
            return []
        return [self.row(outcome, shape, (*path, k)) for k, outcome in enumerate(node)]

    def row(self, node: Node, columns: tuple[str, ...], path: _Path) -> tuple[Hashable, ...]:
        if not isinstance(node, Items):
            self.fault(f"expected a row in brackets, [{', '.join(columns)}], not {described(node)}", path)
            return ()
        if len(node) != len(columns):
            cure = ""
            if len(node) == len(columns) + 1 and self.rewards:
                cure = "; the rewards are in a second file, so a row has none"
            elif len(node) > len(columns):
                cure = "; a comma parts two fields, so write 0.5, not 0,5, and quote text that holds a comma"
            elif len(columns) == 5 and "kind" not in self.document and len(node) in (3, 4):
                cure = f"; if no row has an action, add 'kind: {'mrp' if len(node) == 4 else 'chain'}'"
            self.fault(f"expected {len(columns)} fields ({', '.join(columns)}), not {len(node)}{cure}", path)
            return ()
        return tuple(
            self.number(field, path)
            if column in ("probability", "reward")
            else self.label("action" if column == "action" else "state", field, path)
            for column, field in zip(columns, node, strict=True)
        )

    def drawing(self, node: Node, path: _Path) -> str | list[str]:
        if isinstance(node, Folded):
            self.fault("YAML joins these lines into one: put | after the colon, and the rows below it", path)
        elif isinstance(node, Items) and None in node:
            self.fault("a row that starts with # is a comment to YAML: put it in quotes", (*path, node.index(None)))
            return []
        return node if isinstance(node, str) else self.texts(node, path)

    def grid(self, node: Node) -> dict[str, object]:
        arguments: dict[str, object] = {}
        for key, value in self.known_entries(node, _GRID_KEYS, ("grid",)).items():
            path = ("grid", key)
            if key == "map":
                arguments[key] = self.drawing(value, path)
            elif key == "terminal":
                arguments[key] = self.texts(value, path)
            elif key in _NUMBER_KEYS:
                arguments[key] = self.number(value, path)
            else:
                read = self.texts if key == "jumps" else self.number
                entries = self.mapping(value, "marks of the map as keys", path)
                arguments[key] = {mark: read(entry, (*path, mark)) for mark, entry in entries.items()}
        if "map" not in arguments and not self.faults:
            self.fault("it needs a 'map'", ("grid",))
        return arguments
