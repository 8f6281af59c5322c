"""Excel workbooks, as the text of their cells."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from pathlib import Path

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell, MergedCell, WriteOnlyCell

from symdp.errors import LimitError, ReadError, SymdpError
from symdp.formats.disk import read_bytes
from symdp.model.notes import progress
from symdp.syntax.numbers import DOUBLE, Float

MAX_UNPACKED_BYTES = 200_000_000
MAX_CELLS = 10_000_000
LONGEST_CELL = 32_767  # Excel's own limits
_MOST_ROWS = 1_048_576

_ARITHMETIC = re.compile(r"=[-+*/()\d. ]+")
_PLAIN_NUMBER = re.compile(r"0|-?[1-9]\d{0,8}|-?(0|[1-9]\d{0,5})\.\d{0,3}[1-9]")  # it reads back as the same text

_Cells = list[list[str]]


def read_workbook(path: Path) -> dict[str, _Cells]:
    """Return the rows of each visible sheet. A formula gives the value that was saved with it, and is never run."""
    content = read_bytes(path)
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MAX_UNPACKED_BYTES:
            raise LimitError(f"unpacked, the workbook is past the limit of {MAX_UNPACKED_BYTES:,} bytes")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
            sheets = _sheets(content, values=False)
            if any(cell.startswith("=") for rows in sheets.values() for row in rows for cell in row):
                for rows, saved in zip(sheets.values(), _sheets(content, values=True).values(), strict=True):
                    rows[:] = [list(map(_result, *pair)) for pair in zip(rows, saved, strict=True)]
    except LimitError as error:
        raise LimitError(f"{path}: {error}") from None
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        cause = "this is not an .xlsx workbook, or it is damaged or has a password"
        raise ReadError(f"{path}: {cause} ({error!s:.80})") from None
    return sheets


def _sheets(content: bytes, *, values: bool) -> dict[str, _Cells]:
    book, sheets, count = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=values), {}, 0
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        sheet.reset_dimensions()  # some programs state them wrongly
        rows = sheets[sheet.title] = list[list[str]]()
        for row in islice(sheet.iter_rows(), _MOST_ROWS):
            rows.append(list(map(_text, row)))
            progress("row", len(rows))
            if (count := count + len(row)) > MAX_CELLS:
                raise LimitError(f"the workbook is past the limit of {MAX_CELLS:,} cells")
    return sheets


def _text(cell: Cell | MergedCell) -> str:
    """Return a cell as a CSV file would have it, but with every digit."""
    value = cell.value
    if value is None:
        return " " if cell.data_type == "str" else ""  # a formula may give empty text
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if cell.data_type == "n" and "%" in (cell.number_format or ""):
        return f"{Decimal(str(value)).scaleb(2):f}%"
    if cell.data_type == "f" and not isinstance(value, str):
        return "=array"
    return _number(value) if isinstance(value, float) else str(value)


def _number(value: float) -> str:
    """Return a float's digits, unless it is the very float that typing a fraction such as 1/3 gives."""
    fraction = Fraction(value).limit_denominator(DOUBLE.largest_denominator)
    is_typed = float(fraction) == value and not Float(repr(value), DOUBLE).is_short
    return str(fraction) if is_typed else repr(value).removesuffix(".0")


def _result(formula: str, saved: str) -> str:
    if _ARITHMETIC.fullmatch(formula) and ("/" in formula or not saved):
        return formula  # =1/3 is exact, and its saved value is not
    return saved or ("#NOT CALCULATED" if formula.startswith("=") else "")


def as_workbook(sheets: Mapping[str, Iterable[Sequence[str]]]) -> bytes:
    """Return a workbook. All but short numbers are cells of text, which Excel neither runs nor turns into dates."""
    tables = {title: list(rows) for title, rows in sheets.items()}
    for text in {text for rows in tables.values() for row in rows for text in row}:
        if len(text) > LONGEST_CELL or ILLEGAL_CHARACTERS_RE.search(text):
            raise SymdpError(f"a workbook's cell cannot hold {text[:40]!r}: it is too long, or has a control character")
    if any(len(rows) > _MOST_ROWS for rows in tables.values()):
        raise LimitError(f"a workbook's sheet has at most {_MOST_ROWS:,} rows")
    book, stream = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in tables.items():
        sheet = book.create_sheet(title)
        for letter, column in zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", zip(*rows[:100], strict=False), strict=False):
            sheet.column_dimensions[letter].width = min(60, max(map(len, column)) + 4)
        for row in rows:
            cells = [WriteOnlyCell(sheet, text or None) for text in row]
            for cell, text in zip(cells, row, strict=True):
                if _PLAIN_NUMBER.fullmatch(text):
                    cell.value = float(text)
                elif text:
                    cell.data_type, cell.number_format = "s", "@"
            sheet.append(cells)
    book.save(stream)
    return stream.getvalue()
