"""CSV, TSV and workbooks as people save them: a header somewhere near the top, and rows of text below it."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeVar
from unicodedata import normalize

from symdp.errors import LimitError, ReadError
from symdp.formats.disk import ending_of, expanded, read_text, split_sheet
from symdp.formats.lookalikes import as_number
from symdp.model.labels import unknown
from symdp.model.notes import progress

MAX_ROWS = 1_000_000
MAX_LINES_ABOVE_HEADER = 50
MAX_COLUMNS = 2_000
SETTINGS_SHEET = "symdp"  # where a saved workbook has all but the transitions
FORMULA = re.compile(r"'*[-=+@](?![\d.]+$)")  # text that a spreadsheet would run, unless an apostrophe comes first

_END = "\0"  # no text has it, so it is the last row unless a quote is left open
_INVISIBLE = " \t\n\xa0\u2009\u202f\u200b\ufeff"
_NO_VALUE = {"", "-", "–", "—", "na", "n/a", "nan", "null", "none"}
_OTHER_WORKBOOKS = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers")
_DAY_NUMBERS = range(36_526, 73_051)  # the years 2000 to 2099, as a spreadsheet counts days
_Table = TypeVar("_Table")

_SIGN = r"[-+−]?"
_EITHER_WAY = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}([.,])\d{{3}}")
_DECIMAL = re.compile(rf"{_SIGN}\d+([.,])\d+(?:[eE][-+]?\d+|\s?%)?")
_GROUPED = re.compile(rf"({_SIGN}[1-9]\d{{0,2}}([,.'’ \xa0\u202f])\d{{3}}(?:\2\d{{3}})*)(?:(?!\2)[.,](\d+))?")
_DECIMAL_COMMA = re.compile(r"(?<![\w,.])(\d+),(\d+)(?![\d,.])")
_MIXED_FRACTION = re.compile(rf"({_SIGN})(\d+) +(\d+/\d+)")


class Row(NamedTuple):
    """The cells of one row, without the spaces around them, and the line on which it starts."""

    line: int
    cells: tuple[str, ...]

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith("#") and not any(self.cells[1:][-2:])


class Grid(NamedTuple):
    """One way to see a file as rows: a sheet of a workbook, or text with one of the delimiters that it may have."""

    name: str
    delimiter: str
    top: Sequence[Row]  # the first rows, among which the header is
    rows: Callable[[], Iterator[Row]]  # all that are not blank


@dataclass(frozen=True)
class Sheet:
    """A table. Every row has as many cells as the header, and none is blank."""

    name: str
    header: Row
    rows: tuple[Row, ...]
    delimiter: str

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that are beyond doubt decimal somewhere in the table, or else the one its delimiter implies."""
        cells = {cell for row in self.rows for cell in row.cells}
        marks = {found[1] for cell in cells if (found := _DECIMAL.fullmatch(cell)) and not _EITHER_WAY.fullmatch(cell)}
        return marks or {"," if self.delimiter == ";" else "."}

    def is_used(self, column: int) -> bool:
        return any(row.cells[column] for row in self.rows)

    def number(self, cell: str) -> str:
        """Return a cell that should hold a number as text for the expression reader: 0,5 is 0.5 and 25% is 0.25.

        A ReadError gives the cause and the cure, but not the place, if it is no number or can be read in two ways.
        """
        if is_blank(cell):
            raise ReadError(f"expected a number, not {repr(cell) if cell else 'an empty cell'}")
        text = cell.removeprefix("'").removeprefix("=").strip()
        text = as_number(text[1:-1] if cell.startswith('="') and cell.endswith('"') else text)
        if text.startswith("#"):
            raise ReadError(f"{text[:20]!r} is a spreadsheet's error mark: mend the cell and save the file again")
        if text.endswith("%") and text.count("%") == 1 and re.fullmatch(rf"{_SIGN}[\d.,]+\s?%", text):
            return hundredths(self.number(text[:-1]))
        if re.fullmatch(r"\(\d[\d.,]*\)", text):
            raise ReadError(f"{text} may be an accountant's negative number: write -{text[1:-1]} or {text[1:-1]}")
        if either := _EITHER_WAY.fullmatch(text):
            mark = either[1]
            if mark not in self._decimal_marks or (mark == "," and "." in self._decimal_marks):
                whole, decimal = text.replace(mark, ""), text.replace(",", ".") + "0"
                raise ReadError(f"{text} can be read in two ways: write {whole} or {decimal}")
        elif grouped := _GROUPED.fullmatch(text):
            return grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
        elif mixed := _MIXED_FRACTION.fullmatch(text):
            return f"{mixed[1]}({mixed[2]} + {mixed[3]})"
        return _DECIMAL_COMMA.sub(r"\1.\2", text)

    def probability(self, cell: str) -> str:
        if len(cell) == 5 and cell.isdecimal() and int(cell) in _DAY_NUMBERS:
            cure = "format the column as text and type the fraction again"
            raise ReadError(f"{cell} is the day number of a date, made from a fraction: {cure}")
        return self.number(cell)


def is_blank(cell: str) -> bool:
    """Return whether a cell for a number is empty, or says that there is none."""
    return cell.lower() in _NO_VALUE


def hundredths(number: str) -> str:
    """Return a percentage as a share. A decimal stays one, so that a float's rounding can still be seen in it."""
    return f"{Decimal(number + 'e-2'):f}" if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", number) else f"({number})/100"


def label_in(cell: str) -> str:
    """Return the name in a cell, without the apostrophe that keeps a spreadsheet from running it."""
    return normalize("NFC", cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell)


def is_table(path: Path) -> bool:
    """Return whether a spreadsheet saved the file, if only as a kind of workbook that is then refused."""
    return ending_of(path) in (".csv", ".tsv", ".xlsx", *_OTHER_WORKBOOKS)


def refuse_other_workbook(path: Path) -> None:
    if path.suffix.lower() in _OTHER_WORKBOOKS:
        raise ReadError(f"{path}: symdp does not read this kind of workbook: save it as .xlsx, or as CSV UTF-8")


def read_sheet(path: str | os.PathLike[str], is_header: Callable[[Sequence[str]], bool], expected: str) -> Sheet:
    """Return the table in a workbook, or in a file whose cells are parted by commas, semicolons or tabs.

    The header is the first row that ``is_header`` accepts, and the delimiter is the one that makes it so.
    ``expected`` completes the message "found no header with ...".
    """
    grids = read_grids(expanded(path))
    if (sheet := find_sheet(grids, is_header)) is None:
        raise no_header(grids, expected)
    return sheet


def read_grids(path: Path, delimiters: str = ",;\t") -> list[Grid]:
    """Return the ways to see a file as rows."""
    refuse_other_workbook(path)
    if ending_of(path) == ".xlsx":
        return _sheets_of(*split_sheet(path))
    text, name = read_text(path), str(path)
    if text.count("\n") > MAX_ROWS + MAX_LINES_ABOVE_HEADER:
        raise LimitError(f"{name}: the table is past the limit of {MAX_ROWS:,} rows")
    top = list(islice(io.StringIO(text), MAX_LINES_ABOVE_HEADER + 1))
    return [Grid(name, mark, list(_top_rows(top, mark)), partial(_rows, text, mark, name)) for mark in delimiters]


def _sheets_of(path: Path, chosen: str | None) -> list[Grid]:
    from symdp.formats.tables.workbook import read_workbook

    sheets, grids = read_workbook(path), []
    if chosen is not None and chosen not in sheets:
        raise ReadError(f"{path}: {unknown('sheet', chosen, sheets)}")
    for title, cells in sheets.items():
        every = (Row(line, tuple(cell.strip(_INVISIBLE) for cell in row)) for line, row in enumerate(cells, 1))
        if chosen in (None, title) or title == SETTINGS_SHEET:
            rows = [row for row in every if any(row.cells)]
            width = max((len(row.cells) for row in rows), default=0)
            top = [
                Row(line, (*row, *("" for _ in range(len(row), width)))) for line, row in rows[:MAX_LINES_ABOVE_HEADER]
            ]
            grids.append(Grid(f"{path}#{title}", ",", top, rows.__iter__))
    return [grid for grid in grids if grid.top] or [Grid(str(path), ",", [], list[Row]().__iter__)]


def find_sheet(grids: Sequence[Grid], is_header: Callable[[Sequence[str]], bool]) -> Sheet | None:
    """Return the table below the first row that ``is_header`` accepts, if there is one."""
    headers = [(row, grid) for grid in grids for row in grid.top if is_header(row.cells)]
    headers.sort(key=lambda pair: (len(pair[0].cells) == 1, pair[0].line, -len(pair[0].cells)))
    if (found := only({grid.name: (row, grid) for row, grid in reversed(headers)})) is None:
        return None
    header, (name, delimiter, _, rows) = found
    if len(header.cells) > MAX_COLUMNS:
        raise LimitError(f"{name}: the table is past the limit of {MAX_COLUMNS:,} columns")
    below = (row for row in rows() if row.line > header.line)
    fitted = (row if len(row.cells) == len(header.cells) else _fitted(row, header, delimiter, name) for row in below)
    return Sheet(name, header, tuple(row for row in fitted if row.cells != header.cells), delimiter)


def only(tables: Mapping[str, _Table]) -> _Table | None:
    """Return the table that was found, unless several sheets of a workbook have one."""
    if len(tables) > 1:
        raise ReadError(f"several sheets have such a table, so name one: {' or '.join(sorted(tables))}")
    return next(iter(tables.values()), None)


def no_header(grids: Sequence[Grid], expected: str) -> ReadError:
    name, delimiter, top, _ = grids[0]
    first = next((delimiter.join(row.cells) for row in top if any(row.cells)), "")
    found = f"the file starts with {first[:80]!r}" if first else "the file is empty"
    return ReadError(f"{name}: found no header with {expected}; {found}")


def _top_rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """Yield the first rows. With the wrong delimiter they may be nonsense, so this raises nothing."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield Row(line, _rejoined([cell.strip(_INVISIBLE) for cell in cells], delimiter))
            line = reader.line_num + 1
    except csv.Error:
        return


def _rows(text: str, delimiter: str, name: str) -> Iterator[Row]:
    reader = csv.reader(chain(io.StringIO(text), [_END]), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            stripped = tuple([cell.strip(_INVISIBLE) for cell in cells])
            is_markdown_fence = len(cells) == 1 and stripped[0].startswith("```")
            if any(stripped) and not is_markdown_fence:
                yield Row(line, stripped)
            progress("line", line)
            line = reader.line_num + 1
    except csv.Error:
        limit = f"{csv.field_size_limit():,} characters"
        raise LimitError(f"{name}, line {line}: a cell is past the limit of {limit}; is a quote left open?") from None
    raise ReadError(f'{name}, line {line}: a quote (") is never closed')


def _rejoined(cells: Sequence[str], delimiter: str) -> tuple[str, ...]:
    """Put back together what was typed without quotes and split inside brackets, such as r(s,a,s')."""
    joined: list[str] = []
    pieces: list[str] = []
    depth = 0
    for cell in cells:
        pieces.append(cell)
        depth += cell.count("(") - cell.count(")")
        if depth <= 0:
            joined.append(delimiter.join(pieces))
            pieces, depth = [], 0
    return (*joined, *pieces)


def _fitted(row: Row, header: Row, delimiter: str, name: str) -> Row:
    width = len(header.cells)
    cells = _rejoined(row.cells, delimiter) if len(row.cells) > width else row.cells
    named = max((k + 1 for k, title in enumerate(header.cells) if title), default=0)
    if len(cells) > width and any(cells[named:]):
        cure = "write 0.5, not 0,5, and quote text that holds a comma" if delimiter == "," else "name every column"
        raise ReadError(f"{name}, line {row.line}: this row has {len(cells)} cells, and the header {width}: {cure}")
    return Row(row.line, cells[:width] + ("",) * (width - len(cells)))
