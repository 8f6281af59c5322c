"""Answers that are not formulas: lists, sets of actions, mappings, matrices and grids.

Their entries may be any text, so they are cut at tokens and kept as spans.
"""

import re
from typing import NamedTuple

from symdp.syntax.claims.text.classifying import gap
from symdp.syntax.spans import Span
from symdp.syntax.tokens import Token, outermost, tokenize

RULE = re.compile(r"[\s|+:]*(?:-{2,}[\s|+:]*)+")
_TRANSPOSED = re.compile(r"(?<=[)\]}])\s*(?:\^\s*\{?\s*(?:T|\\top|\\intercal)\s*\}?|ᵀ|\.T)\Z")
_KEYS = (":", "=", "->", "↦", r"\mapsto", r"\to")
_ITEMS = (",", ";", "row", "\n")
_ROWS = (";", "row", "\n")
_CELLS = (("&",), ("|",), ("\t",), (",", ";"), (" ", "\n"))


class Table(NamedTuple):
    """Either ``pairs`` of a key and its entry, or ``rows`` of cells."""

    pairs: list[tuple[Span, Span]]
    rows: list[list[Span]]


def split(span: Span, *marks: str) -> list[Span]:
    """Cut a span at these tokens, and at these kinds of white space, outside brackets. Empty parts are kept."""
    spaces = [mark for mark in marks if mark.isspace()]
    parts, run = [], list[Token]()  # the tokens since the last cut

    def cut(place: int) -> None:
        parts.append(span.cut(run[0].start, run[-1].end) if run else span.cut(place, place))
        run.clear()

    for first, last in outermost(tokenize(span)):
        is_mark = (first.kind == "row" and "row" in marks) or (first.kind != "sub" and first.value in marks)
        if is_mark or (run and any(space in gap(span, run[-1], first) for space in spaces)):
            cut(first.start)
        if not is_mark:
            run += first, last
    cut(span.stop)
    return parts


def items(span: Span, *marks: str) -> list[Span]:
    return [part for part in split(span, *marks) if part.text]


def inside(span: Span) -> tuple[str, Span]:
    """Return the kind of the bracket that encloses all of a span, or "" if none does, and what it holds."""
    outer = list(outermost(tokenize(span)))
    if len(outer) != 1 or outer[0][0] == outer[0][1]:
        return "", span
    ((first, last),) = outer
    return first.kind, span.part(first.end, last.start)


def read_table(span: Span, of_sets: bool = False) -> Table:
    """Read a mapping, a list, a matrix or a grid. In a table ``of_sets``, round brackets hold one entry."""
    turned = _TRANSPOSED.search(span.plain, span.start, span.stop)
    body = inside(span.part(stop=turned.start()) if turned else span)[1]
    if (inner := inside(body))[0] == "begin":
        body = inner[1]
    if is_keyed(body):
        return Table(pairs(body), [])
    rows = _rows(body, of_sets)
    if turned and len(set(map(len, rows))) == 1:
        rows = [list(column) for column in zip(*rows, strict=True)]
    return Table([], rows)


def is_keyed(span: Span) -> bool:
    return any(first.value in _KEYS for first, _ in outermost(tokenize(span)))


def pairs(span: Span) -> list[tuple[Span, Span]]:
    found = []
    for item in items(span, *_ITEMS):
        item = item.part(item.start + 2) if item.text[:2] == "- " else item
        mark = next(
            (first for first, _ in outermost(tokenize(item)) if first.value in _KEYS or first.kind == "≈"), None
        )
        if mark is None:
            raise item.error("expected a key and a colon, as in {high: 1, low: 2}; put brackets around a list")
        found.append((item.part(stop=mark.start), item.part(mark.start if mark.kind == "≈" else mark.end)))
    return found


def _rows(body: Span, of_sets: bool) -> list[list[Span]]:
    lists = [inside(item) for item in items(body, *_ITEMS)]
    if len(lists) == 1:  # numpy prints no commas between rows
        lists = [inside(item) for item in items(body, " ")]
    if lists and all(kind == "[" or (kind == "(" and not of_sets and split(row, ",")[1:]) for kind, row in lists):
        return [cells(row) for _, row in lists]
    return [cells(line) for line in items(body, *_ROWS) if not RULE.fullmatch(line.text)]


def cells(row: Span) -> list[Span]:
    row = row.part(row.start + row.text.startswith("|"), row.stop - row.text.endswith(("|", ",")))
    return next((found for marks in _CELLS if len(found := split(row, *marks)) > 1), [row])
