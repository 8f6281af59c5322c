"""States and actions are the user's own labels: any hashable values."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from numbers import Integral
from typing import Any, Generic, TypeAlias, TypeVar
from unicodedata import normalize

from symdp.errors import LabelError, suggestion

State: TypeAlias = Hashable
Action: TypeAlias = Hashable

_V = TypeVar("_V")
# What a user passes. A mapping's key type is invariant, so Mapping[State, ...] would refuse a dict[str, ...].
ByLabel: TypeAlias = Mapping[Any, _V]

_MOST_CHOICES_LISTED = 8
_MOST_CHOICES_SEARCHED = 5000


class LabelMap(Mapping[Any, _V], Generic[_V]):
    """A read-only mapping in declaration order. A missing key is a LabelError that suggests a near one."""

    __slots__ = ("_items", "_what")

    def __init__(self, items: Mapping[Any, _V] | Iterable[tuple[Any, _V]], what: str = "state") -> None:
        self._items: dict[Any, Any] = dict(items)
        self._what = what

    def __getitem__(self, key: Any) -> _V:
        try:
            value: _V = self._items[key]
        except (KeyError, TypeError):
            raise LabelError(unknown(self._what, key, self._items)) from None
        return value

    def __contains__(self, key: object) -> bool:
        return key in self._items

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self._items else default  # a miss must not search for a suggestion

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return LabelMap, (dict(self), self._what)


class LazyMap(LabelMap[_V]):
    """A LabelMap whose values are computed on first access: building sympy values can cost more than solving."""

    __slots__ = ("_compute", "_computed")

    def __init__(self, sources: Iterable[tuple[Any, Any]], compute: Callable[[Any], _V], what: str = "state") -> None:
        super().__init__(sources, what)
        self._compute = compute
        self._computed: dict[Any, _V] = {}

    def __getitem__(self, key: Any) -> _V:
        source = super().__getitem__(key)
        if key not in self._computed:
            self._computed[key] = self._compute(source)
        return self._computed[key]


def is_label(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def built_in(label: object) -> Any:
    """Drop the types that would show in a tuple's text, such as numpy's integers and named tuples."""
    if isinstance(label, tuple):
        return tuple(map(built_in, label))
    if isinstance(label, Integral) and not isinstance(label, bool):
        return int(label)
    return str(label) if isinstance(label, str) else label


def unknown(what: str, label: object, choices: Iterable[Hashable]) -> str:
    """Return "unknown state 'hihg' (did you mean 'high'?)", or list the choices if none is near."""
    known = list(choices)
    hint = suggestion(label, known[:_MOST_CHOICES_SEARCHED])
    if not hint and 0 < len(known) <= _MOST_CHOICES_LISTED:
        hint = f" (the choices are {', '.join(map(repr, known))})"
    return f"unknown {what} {label!r}{hint}"


def squeezed(text: str) -> str:
    """Return what is the same however a name is typed: with or without spaces, and with accents composed or not."""
    return normalize("NFC", "".join(text.split()))


def aliases_among(aliases: Mapping[str, Hashable], labels: Iterable[Hashable]) -> dict[str, Hashable]:
    """Return those of a model's aliases that name one of these labels, such as its states."""
    known = set(labels) if aliases else ()
    return {alias: label for alias, label in aliases.items() if label in known}


def named(
    text: str, labels: Iterable[Hashable], what: str = "state", aliases: ByLabel[Hashable] | None = None
) -> Hashable:
    """Return the label that a flag or a claim names by its text, or by one of a model's aliases.

    >>> named("(0,1)", [(0, 0), (0, 1)])
    (0, 1)
    """
    known, wanted = list(labels), squeezed(text)
    matches = [label for label in known if str(label) == text] or [
        label for label in known if squeezed(str(label)) == wanted
    ]
    if not matches and aliases:
        matches = [label for alias, label in aliases_among(aliases, known).items() if squeezed(alias) == wanted][:1]
    if len(matches) > 1:
        raise LabelError(f"{text!r} could be the {what} {' or '.join(map(repr, matches))}")
    if not matches:
        raise LabelError(unknown(what, text, known))
    return matches[0]
