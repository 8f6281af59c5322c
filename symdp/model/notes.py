"""What the user is told beside a result: notes, and word of progress."""

import logging
from collections.abc import Iterator, Sequence
from typing import TypeVar

_ITEMS_TO_A_REPORT = 10_000
_Item = TypeVar("_Item")

log = logging.getLogger("symdp")  # its warnings are notes to the user, and the rest is progress


def note(message: str) -> None:
    """Tell the user what a conversion changed or left out."""
    log.warning(message)


def progress(what: str, done: int, total: int | None = None) -> None:
    """Say, now and then, how far a long reading has come."""
    if done and not done % _ITEMS_TO_A_REPORT:
        log.info(f"reading {what} {done:,}" + (f" of {total:,}" if total else ""))


def counted(items: Sequence[_Item], what: str) -> Iterator[_Item]:
    """Yield the items, with word of the progress."""
    for start in range(0, len(items), _ITEMS_TO_A_REPORT):
        progress(what, start, len(items))
        yield from items[start : start + _ITEMS_TO_A_REPORT]
