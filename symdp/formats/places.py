"""Telling where in a file an error is."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from symdp.errors import Fault, LabelError, LimitError, ModelError, ReadError


class Place(NamedTuple):
    """A file, and perhaps a line of it."""

    name: str
    line: int | None

    def __str__(self) -> str:
        return f"{self.name}, line {self.line}" if self.line else self.name


Finder = Callable[[tuple[Hashable, ...]], Place | int | None]  # where a fault's path leads


@contextmanager
def prefixed(place: object) -> Iterator[None]:
    """Put the place before the cause, if the block cannot read some text or does not know a label."""
    try:
        yield
    except (ReadError, LabelError) as error:
        raise type(error)(f"{place}: {error}") from None


@contextmanager
def located(name: str, find: Finder) -> Iterator[None]:
    """Add the file's name to errors from the block, and to each fault the line, or the other place, that it is at."""
    try:
        yield
    except LimitError as error:
        raise LimitError(f"{name}: {error}") from None
    except ModelError as error:
        found = ((find(fault.path), fault) for fault in error.faults)
        placed = [(at if isinstance(at, Place) else Place(name, at), fault) for at, fault in found]
        placed.sort(key=lambda pair: (pair[0].name, pair[0].line or 0))
        raise ModelError(*(_at(fault, place) for place, fault in placed)) from None


def _at(fault: Fault, where: Place) -> Fault:
    return fault._replace(place=f"{where}: {fault.place}" if fault.place else str(where))
