"""The entries of an exam file, each as the kind of value that it must be."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

from symdp.errors import SymdpError
from symdp.formats.files.document import Entries, Items, Node
from symdp.formats.files.fields import described
from symdp.teaching.questions import File, is_open, refuse_unknown

Keys = tuple[Hashable, ...]


def count(node: object, least: int, most: int) -> int:
    if not (re.fullmatch(r"[0-9]{1,30}", str(node)) and least <= int(str(node)) <= most):
        raise SymdpError(f"expected a whole number from {least} to {most:,}, not {node!r:.80}")
    return int(str(node))


def text_in(node: Any) -> str:
    if not isinstance(node, str):
        cure = "" if node is None else "; put it in quotes if it starts with a bracket or holds a colon"
        raise SymdpError(f"expected text, not {described(node)}{cure}")
    return node


def mapping_in(node: Node, content: str) -> Entries:
    if not isinstance(node, Entries) or not node:
        raise SymdpError(f"expected {content}, not {described(node or None)}")
    return node


def list_in(node: Any) -> list[Any]:
    return [] if node is None else node if isinstance(node, Items) else [node]


def rejoined(items: list[Any]) -> list[Any]:
    """Rejoin the items of a list that YAML cut at the comma of q(s, a)."""
    whole: list[Any] = []
    for item in items:
        if whole and is_open(whole[-1]) and isinstance(item, str):
            whole[-1] += f", {item}"
        else:
            whole.append(item)
    return whole


def words_in(file: File, owner: Mapping[str, Any], key: str, *keys: Hashable) -> str:
    """Return the text under a key that may be left out. The ``keys`` lead to its ``owner``."""
    with file.about(key, *keys, key):
        return "" if owner.get(key) is None else text_in(owner[key])


def check_keys(file: File, given: Mapping[str, object], known: tuple[str, ...], what: str, *keys: Hashable) -> None:
    with file.about(what, *keys, next((key for key in given if key not in known), None)):
        refuse_unknown(given, known)
