"""The single values of a model file: text, numbers and labels."""

import re
from collections.abc import Hashable
from functools import partial
from unicodedata import normalize

from symdp.errors import Fault, ModelError, ReadError
from symdp.formats.files.document import Entries, Items, Node
from symdp.formats.lookalikes import as_number

_INFINITY = re.compile(r"\+?(-?)(?:\.(?:inf|Inf|INF)|Infinity)")  # as YAML and Python's json write it

_Path = tuple[Hashable, ...]


def is_null(node: Node) -> bool:
    """Return whether the value is left out, in a place where null cannot be the name of a state or an action."""
    return node is None or node in ("null", "~")


def described(node: Node) -> str:
    if isinstance(node, str):
        return repr(node[:60])
    return "nothing" if node is None else "a list" if isinstance(node, Items) else "a mapping"


class Fields:
    """Reads values, and collects the faults of those that have the wrong shape."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self.literals: dict[str, dict[str, Hashable]] = {"state": {}, "action": {}}
        self.spellings: dict[str, dict[str, str]] = {"state": {}, "action": {}}
        self.numbers: set[str] = set()  # the texts that were found fit for the expression reader
        self.state = partial(self.label, "state")
        self.action = partial(self.label, "action")

    def fault(self, cause: str, path: _Path) -> None:
        keys = path[1:] if path[:1] == ("grid",) and len(path) > 1 else path
        self.faults.append(Fault(str(keys[0]) if keys else "", cause, path))

    def finish(self) -> None:
        if self.faults:
            raise ModelError(*self.faults)

    def mapping(self, node: Node, content: str, path: _Path) -> Entries:
        if not isinstance(node, Entries):
            self.fault(f"expected a mapping with {content}, not {described(node)}", path)
            return Entries()
        if "<<" in node:
            self.fault("YAML's merge key is not supported: write the entries out", (*path, "<<"))
        return node

    def text(self, node: Node, what: str, path: _Path) -> str:
        if not isinstance(node, str):
            cure = "" if node is None else "; quote it if it holds a bracket or a colon"
            self.fault(f"expected {what}, not {described(node)}{cure}", path)
        return str(node)

    def texts(self, node: Node, path: _Path) -> list[str]:
        items = node if isinstance(node, Items) else [node]
        return [self.text(item, "text", (*path, k)) for k, item in enumerate(items)]

    def number(self, node: Node, path: _Path) -> str:
        if isinstance(node, str) and node in self.numbers:
            return node
        if isinstance(node, str):
            if infinity := _INFINITY.fullmatch(node):
                return f"{infinity[1]}oo"
            try:
                self.numbers.add(as_number(node))
            except ReadError as error:
                self.fault(str(error), path)
        elif node is None and isinstance(path[-1], str) and path[-1].isdigit():
            self.fault(f"{path[-1]} has no value: a comma parts two entries, so write 0.5, not 0,5", path)
            return ""
        return self.text(node, "a number", path)

    def label(self, what: str, node: Node, path: _Path) -> Hashable:
        text = node if type(node) is str else self.text(node, f"the name of one {what}", path)
        # An accent may be typed as part of its letter or after it; a name keeps the way that came first
        text = self.spellings[what].setdefault(normalize("NFC", text), text)
        return self.literals[what].get(text, text)

    def seen(self, what: str) -> list[Hashable]:
        """Return the states, or the actions, that have been read so far."""
        return [self.literals[what].get(text, text) for text in self.spellings[what].values()]
