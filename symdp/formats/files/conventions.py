"""What loading and saving agree on."""

import ast
from collections.abc import Hashable

from symdp.model.mdp import MDP
from symdp.model.processes import MRP, MarkovChain

FORMAT = 1
KINDS: dict[str, type[MDP]] = {"mdp": MDP, "mrp": MRP, "chain": MarkovChain}

_LONGEST_LITERAL = 1000


def kind_of(mdp: MDP) -> str:
    return next(name for name, model in reversed(KINDS.items()) if isinstance(mdp, model))


def is_miscased_gamma(text: object) -> bool:
    """Return whether the text is a name such as Gamma, which looks like the usual discount and is another symbol."""
    return isinstance(text, str) and text.lstrip("\\").lower() in ("gamma", "γ") and not text.islower()


def literal(text: str) -> Hashable:
    """Return the integer or tuple that the text spells, and otherwise the text itself.

    >>> literal("(0, 'a')"), literal("-3"), literal("left")
    ((0, 'a'), -3, 'left')
    """
    if text.isascii() and text.isdecimal() and text[0] != "0" and len(text) <= _LONGEST_LITERAL:
        return int(text)
    try:
        value = ast.literal_eval(text) if len(text) <= _LONGEST_LITERAL else text
        hash(value)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return text
    return value if isinstance(value, int | tuple) else text
