"""Parse YAML and JSON into lists, mappings and text that remember their lines."""

import json
import re
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from symdp.errors import LimitError, ReadError
from symdp.formats.disk import read_text
from symdp.model.notes import progress

MAX_NESTING = 20
MAX_VALUES_FROM_ALIASES = 1_000_000


class Items(list["Node"]):
    """A list, with the line of each item."""

    __slots__ = ("lines",)

    def __init__(self) -> None:
        self.lines: list[int] = []


class Entries(dict[str, "Node"]):
    """A mapping, with the line of each key."""

    __slots__ = ("blank", "lines")

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self.blank: list[str] = []  # the keys with nothing after them, not even null


class Folded(str):
    """Text that was typed on several lines, which YAML joined into one."""


Node: TypeAlias = Items | Entries | str | None
# What happens ("[", "{", "end", "value", "blank" or "alias"), the text or the anchor meant, the line, the anchor set
_Event: TypeAlias = tuple[str, str | None, int, str | None]

_JSON_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[][{}\n]|[^][{}\s,:]+')
_FENCE_CURE = "remove the Markdown fences (```) around the model"
_HARMLESS_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "seq", "map", "python/tuple")
}


def is_document(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml", ".json")


def read_document(path: Path) -> Node:
    return parse_document(read_text(path), path)


def parse_document(text: str, path: Path) -> Node:
    """Return a file's text as JSON if its name says so, and otherwise as YAML."""
    return (parse_json if path.suffix.lower() == ".json" else parse_yaml)(text, str(path))


def parse_yaml(text: str, name: str) -> Node:
    """Return the document with every scalar as text, and None where a value is left out. Errors cite ``name``."""
    return _build(_yaml_events(text, name), name)


def parse_json(text: str, name: str) -> Node:
    """Return the document with every scalar as text, and None for null. Errors cite ``name``."""
    try:
        json.loads(text, parse_int=len, parse_float=len)
    except json.JSONDecodeError as error:
        raise ReadError(f"{name}, line {error.lineno}: this is not valid JSON: {_json_cause(error)}") from None
    except RecursionError:
        raise LimitError(f"{name}: the nesting is past the limit of {MAX_NESTING}") from None
    return _build(_json_events(text), name)


def line_of(node: Node, path: Iterable[Hashable]) -> int | None:
    """Return the line of the deepest part of the path that the document has. Keys are matched by their text."""
    line = None
    for step in path:
        if isinstance(node, Entries) and str(step) in node:
            line, node = node.lines[str(step)], node[str(step)]
        elif isinstance(node, Items) and isinstance(step, int) and 0 <= step < len(node):
            line, node = node.lines[step], node[step]
        elif isinstance(node, Items) and str(step) in node:
            return node.lines[node.index(str(step))]
        else:
            break
    return line


def _build(events: Iterator[_Event], name: str) -> Node:
    root = Items()
    parent: Items | Entries = root
    key: str | None = None
    enclosing: list[tuple[Items | Entries, str | None, int]] = []
    anchors: dict[str | None, tuple[Node, int]] = {}
    values = values_from_aliases = 0
    for kind, text, line, anchor in events:
        node: Node = text
        if kind == "end":
            finished = parent
            parent, anchor, values_before = enclosing.pop()
            if anchor:
                anchors[anchor] = finished, values - values_before + 1
            continue
        if kind == "[":
            node = Items()
        elif kind == "{":
            node = Entries()
        elif kind == "alias":
            if text not in anchors:
                raise ReadError(f"{name}, line {line}: the alias *{text} has no finished anchor &{text} before it")
            node, size = anchors[text]
            values, values_from_aliases = values + size, values_from_aliases + size
            if values_from_aliases > MAX_VALUES_FROM_ALIASES:
                limit = f"the limit of {MAX_VALUES_FROM_ALIASES:,} values"
                raise LimitError(f"{name}, line {line}: aliases stand for more than {limit}")
        elif anchor:
            anchors[anchor] = node, 1
        values += 1
        if kind == "[":
            progress("line", line)
        if isinstance(parent, Items):
            parent.append(node)
            parent.lines.append(line)
        elif key is not None:
            if kind == "blank":
                parent.blank.append(key)
            parent[key], key = node, None
        elif not isinstance(node, str):
            raise ReadError(f"{name}, line {line}: a key must be text: put it in quotes")
        elif node in parent:
            cure = ": write 0.5, not 0,5" if node.isdigit() and parent[node] is None else ""
            raise ReadError(f"{name}, line {line}: the key {node!r} is repeated from line {parent.lines[node]}{cure}")
        else:
            key, parent.lines[node] = node, line
        if kind != "alias" and isinstance(node, (Items, Entries)):
            enclosing.append((parent, anchor, values))
            parent = node
            if len(enclosing) > MAX_NESTING:
                raise LimitError(f"{name}, line {line}: the nesting is past the limit of {MAX_NESTING}")
    documents = [(document, line) for document, line in zip(root, root.lines, strict=True) if document is not None]
    if len(documents) > 1:
        raise ReadError(f"{name}, line {documents[1][1]}: a second document starts here, and a file holds one model")
    return documents[0][0] if documents else None


def _json_events(text: str) -> Iterator[_Event]:
    """Walk text that is known to be valid JSON. The json module gives no lines."""
    line = 1
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token[0] == '"':
            yield "value", json.loads(token) if "\\" in token else token[1:-1], line, None
        elif token == "\n":
            line += 1
        elif token in "[{":
            yield token, None, line, None
        elif token in "]}":
            yield "end", None, line, None
        else:
            yield "value", None if token == "null" else token, line, None


def _json_cause(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not error.doc.strip():
        return "the file is empty"
    if (before.endswith(",") and after.startswith(("]", "}"))) or "trailing comma" in error.msg:
        return "remove the comma after the last item"
    if after.startswith(("//", "/*", "#")):
        return "JSON has no comments, though YAML has"
    if after.startswith(tuple("'‘’“”")):
        return 'text goes in straight double quotes (")'
    if after.startswith("```"):
        return _FENCE_CURE
    if "escape" in error.msg:
        return "a backslash is written twice"
    if after.startswith("/"):
        return 'a fraction goes in quotes, as in "1/3"'
    found = f", found {after[:20].splitlines()[0]!r}" if after else ", but the file ends"
    return f"{error.msg[0].lower()}{error.msg[1:].removesuffix(' at')} at column {error.colno}{found}"


def _yaml_events(text: str, name: str) -> Iterator[_Event]:
    import yaml

    kinds = {
        yaml.ScalarEvent: "value",
        yaml.SequenceStartEvent: "[",
        yaml.MappingStartEvent: "{",
        yaml.SequenceEndEvent: "end",
        yaml.MappingEndEvent: "end",
        yaml.AliasEvent: "alias",
    }
    depth = 0
    try:
        parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(text)
        while event := parser.get_event():
            kind = kinds.get(type(event))
            if kind is None:
                continue
            line = event.start_mark.line + 1
            if kind in ("end", "alias"):
                depth -= kind == "end"
                yield kind, getattr(event, "anchor", None), line, None
            elif event.tag not in _HARMLESS_TAGS:
                raise ReadError(f"{name}, line {line}: a model file takes no tags such as {event.tag}")
            elif kind != "value":
                depth += 1
                yield kind, None, line, event.anchor
            elif not event.style and (not event.value or (depth <= 1 and event.value in ("~", "null"))):
                yield kind if event.value else "blank", None, line, event.anchor
            elif event.end_mark.line >= line and event.style != "|":
                yield kind, Folded(event.value), line, event.anchor
            else:
                yield kind, event.value, line, event.anchor
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and may meet its own limit first
            raise LimitError(f"{name}: the nesting is past the limit of {MAX_NESTING}") from None
        raise ReadError(_yaml_message(error, text, name)) from None
    except yaml.reader.ReaderError as error:
        character = chr(error.character) if isinstance(error.character, int) else str(error.character)
        line = text.count("\n", 0, max(0, text.find(character))) + 1
        raise ReadError(f"{name}, line {line}: remove the invisible character {character!a}") from None


def _yaml_message(error: Any, text: str, name: str) -> str:
    lines = text.split("\n")
    last = min(error.problem_mark.line, len(lines) - 1)
    context = error.context or ""
    # An unclosed bracket or quote shows up lines later, but is mended where it opens
    opens = error.context_mark and any(word in context for word in ("flow", "quoted", "simple key"))
    first = min(error.context_mark.line, last) if opens else last
    if first and ":\xa0" in lines[first - 1]:  # that line was taken for the start of a long key
        first -= 1
    excerpt = lines[first]
    if excerpt.lstrip().startswith("```"):
        cure = _FENCE_CURE
    elif "\t" in excerpt or "tab " in error.problem:
        cure = "indent with spaces, not tabs"
    elif "\xa0" in excerpt:
        cure = "replace the no-break spaces by ordinary ones"
    elif any(quote in excerpt for quote in "‘’“”"):
        cure = "use straight quotes"
    elif "escape" in error.problem:
        cure = "put LaTeX in single quotes"
    elif "flow" in context:
        cure = "close every bracket, and put an interval or LaTeX in single quotes"
    elif "quoted" in context:
        cure = "close the quote"
    else:
        cure = "check the indentation, and that each key has a colon and a space after it"
    where = f" on line {last + 1}" if last != first else ""
    cause = f"this is not valid YAML ({error.problem}{where})"
    return f"{name}, line {first + 1}: {cause}: {cure}\n    {excerpt.strip()[:100]}"
