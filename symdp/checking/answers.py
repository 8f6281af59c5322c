"""An answer that is a Python value, as the text that says the same."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import sympy

from symdp.errors import LimitError, SymdpError
from symdp.syntax.numbers import exact
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula_source

_TYPED_FLOAT = 14  # characters; a longer one was computed
_DEEPEST = 4


def as_text(answer: Any, depth: int = 0) -> str:
    """Return an answer that is a Python value as the text that says the same."""
    if isinstance(answer, str):
        return answer
    if depth > _DEEPEST:
        raise LimitError(f"an answer is nested past the limit of {_DEEPEST}")
    if isinstance(answer, sympy.logic.boolalg.Boolean) and not isinstance(answer, sympy.Expr):
        return formula_source(answer)
    answer = answer.tolist() if hasattr(answer, "tolist") and not isinstance(answer, Real) else answer
    if isinstance(answer, Mapping):
        pairs = (f"{_key_text(key)}: {as_text(value, depth + 1)}" for key, value in answer.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(answer, Iterable) and not isinstance(answer, bytes | sympy.Expr):
        items = ", ".join("#" if item is None else as_text(item, depth + 1) for item in answer)
        brackets = "{}" if isinstance(answer, set | frozenset) else "()" if isinstance(answer, tuple) else "[]"
        return brackets[0] + items + brackets[1]
    if answer is sympy.nan:
        return "nan"
    value = exact(answer)
    written = str(answer)[: _TYPED_FLOAT + 1] if isinstance(answer, Real) or hasattr(answer, "as_tuple") else ""
    if isinstance(answer, sympy.Float) and value.is_Rational:
        written = str(float(answer))
    keeps_digits = "." in written and (len(written) <= _TYPED_FLOAT or exact(str(answer)) == value)
    try:
        return (written if len(written) <= _TYPED_FLOAT else str(answer)) if keeps_digits else formula_source(value)
    except (ValueError, TypeError) as error:
        raise SymdpError(f"this answer cannot be written as text: {error}") from None


def _key_text(key: object) -> str:
    return f"({', '.join(map(_key_text, key))})" if isinstance(key, tuple) else label_text(key)
