"""Whose each row of a class's table is, and which of a student's attempts came first."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from symdp.errors import ReadError, suggestion
from symdp.formats.disk import expanded
from symdp.formats.tables.spreadsheet import Row, Sheet, find_sheet, label_in, no_header, read_grids
from symdp.model.labels import squeezed
from symdp.model.notes import note
from symdp.wording import names

# What a column says of a student, by its title in plain letters. The best way to tell students apart comes first.
_IDENTIFIERS = {
    "student": "student|candidate",
    "number": "(your)?(student|candidate|matriculation|registration)(id|number|no|idnumber)",
    "id": "id|userid",
    "login": "username|login|loginid",
    "email": "(your|student)?email(address)?",
    "sis": "idnumber|sisid|sisuserid",
    "sis_login": "sisloginid",
}
_NAMES = {
    "name": "(your|student|students)?(full)?name|firstname(lastname|surname)",
    "first_name": "firstname|givenname|forename",
    "last_name": "lastname|surname|familyname",
}
_OF_AN_ATTEMPT = {
    "attempt": "attempt|attemptnumber",
    "time": "timestamp|submitted|completed|completiontime",
    "state": "state|status",
    "variant": "(your|exam|paper)?(variant|version)(number)?",
    "section": "section|sectionnames",
}
_KINDS = _IDENTIFIERS | _NAMES | _OF_AN_ATTEMPT
_BOOKKEEPING = re.compile(
    r"start(ed|edon|time)?|timetaken|duration|lastmodifiedtime|date|time|(grade|score|total(score|points)?)\d*"
    r"|quizfeedback|section(sis)?ids?|rootaccount|n(in)?correct|institution|department|groups?"
)
_SUMMARY = re.compile(r"pointspossible|(overall|group|class)?(average|mean)|median|total|manualposting|muted")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_MOMENT = re.compile(r"\d:\d\d|\d[/.-]\d\d?[/.-]\d")
_DAY_AND_MONTH = re.compile(r"\d\d?[/.-]\d\d?[/.-]")
_NOBODY = ("", "-", "anonymous")
_UNFINISHED = ("inprogress", "neversubmitted", "overdue")


class Student(NamedTuple):
    """A student's rows, the earliest first, and what they say of them, by kind: "email", "name" and so on."""

    rows: tuple[Row, ...]
    details: Mapping[str, str]

    @property
    def ids(self) -> list[str]:
        return [self.details[kind] for kind in _IDENTIFIERS if kind in self.details]

    @property
    def name(self) -> str:
        return self.details.get("name") or " ".join(filter(None, map(self.details.get, ("first_name", "last_name"))))


@dataclass(frozen=True)
class ClassList:
    """The students of a table, by their entry in the column called ``title``. ``used`` are the columns about them."""

    students: Mapping[str, Student]
    title: str = "student"
    used: Collection[int] = ()


def plain(title: str) -> str:
    """Return only the letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", title.casefold())


def titled(titles: Sequence[str], name: object) -> list[int]:
    """Return the columns with a title: as it is, or else in any case. V and v may be different questions."""
    cells, wanted = [squeezed(label_in(title)) for title in titles], squeezed(str(name))
    found = [k for k, title in enumerate(cells) if title == wanted]
    return found or [k for k, title in enumerate(cells) if title.casefold() == wanted.casefold()]


def is_bookkeeping(title: str) -> bool:
    """Say whether a course system adds a column of this title, which holds neither an answer nor a student."""
    return bool(_BOOKKEEPING.fullmatch(plain(title)))


def read_roster(path: str | os.PathLike[str], column: str | None = None) -> ClassList:
    """Return the students of a class list: a table, or an id on each line."""

    def is_header(cells: Sequence[str]) -> bool:
        return bool(titled(cells, column)) if column else any(map(_kind_of, cells))

    grids = read_grids(expanded(path))
    sheet = find_sheet(grids, is_header)
    if sheet is None:
        rows = tuple(grids[0].rows())
        if column or not rows or any(len(row.cells) > 1 for grid in grids for row in grid.top):
            raise no_header(grids, f"the column {column!r}" if column else "a column such as id or email")
        sheet = Sheet(grids[0].name, Row(0, ("id",)), rows, ",")
    return class_list(sheet, range(len(sheet.header.cells)), column)


def class_list(sheet: Sheet, among: Iterable[int], chosen: str | None = None) -> ClassList:
    """Sort the rows by student. ``among`` are the columns that are no answers, and ``chosen`` the student's title."""
    table = _Table(sheet, list(among))
    columns = table.best_columns() if chosen is None else table.chosen_column(chosen)
    title = " and ".join(sheet.header.cells[k] or f"column {k + 1}" for k in columns)
    if chosen is None and len(table.among) > 1:
        note(f"{sheet.name}: students are told apart by {title!r}")
    if nameless := [row.line for row in table.rows if not _entry(row, columns)]:
        note(f"{sheet.name}, {_lines(nameless)}: left out, as there is nothing under {title!r}")
    students = {}
    for rows in table.groups(columns):
        spellings = [_entry(row, columns) for row in rows]
        details = {kind: cell for row in rows for kind, k in table.kinds.items() if (cell := _entry(row, [k]))}
        students[min(spellings, key=lambda text: not text.islower())] = Student(table.in_order(rows), details)
    if not students:
        raise ReadError(f"{sheet.name}: no row has a student under {title!r}")
    return ClassList(students, title, {*columns, *table.kinds.values()})


def column_of(sheet: Sheet, kind: str, among: Iterable[int]) -> int | None:
    """Return the first column whose title says that it is of a kind, such as "variant"."""
    return next((k for k in among if _kind_of(sheet.header.cells[k]) == kind), None)


def _kind_of(title: str) -> str | None:
    return next((kind for kind, titles in _KINDS.items() if re.fullmatch(titles, plain(title))), None)


def _entry(row: Row, columns: Iterable[int]) -> str:
    return " ".join(label_in(row.cells[k]) for k in columns if row.cells[k].casefold() not in _NOBODY)


def _identity(entry: str) -> str:
    return entry.casefold() if "@" in entry else entry


def _lines(numbers: Sequence[int]) -> str:
    return f"line{'s' if numbers[1:] else ''} {names(numbers)}"


class _Table:
    """The rows that are students', and the columns that say whose they are."""

    def __init__(self, sheet: Sheet, among: list[int]) -> None:
        self.sheet, titles = sheet, sheet.header.cells
        self.among = [k for k in among if any(_entry(row, [k]) for row in sheet.rows)]
        # The ID of Microsoft Forms counts the responses. In any language, two times follow it.
        has_times = all(sum(map(bool, map(_MOMENT.search, row.cells[1:3]))) == 2 for row in sheet.rows)
        is_forms = "completiontime" in map(plain, titles) or (
            has_times and titles[0].casefold() == "id" and {1, 2} < set(among)
        )
        self.kinds: dict[str, int] = {}
        for k in self.among:
            kind = _kind_of(titles[k])
            if kind and not (kind == "id" and is_forms):
                self.kinds.setdefault(kind, k)
        summaries = [row.line for row in sheet.rows if self._is_summary(row)]
        self.rows = [row for row in sheet.rows if row.line not in summaries and not self._is_remark(row)]
        if summaries:
            note(f"{sheet.name}, {_lines(summaries)}: left out, as a summary")
        if not self.rows:
            raise ReadError(f"{sheet.name}: there are no students below the header")
        if "email" not in self.kinds and (found := [k for k in self.among if self._mostly(k, _ADDRESS)]):
            self.kinds["email"] = found[0]
        if "student" in self.kinds and self._mostly(self.kinds["student"], re.compile(r"\D[ ,]+\D")):
            self.kinds.setdefault("name", self.kinds.pop("student"))

    def _mostly(self, column: int, pattern: re.Pattern[str] | None = None) -> bool:
        """Say whether most rows have something in a column, of that pattern if one is given."""
        cells = (_entry(row, [column])[:300] for row in self.rows)
        return 2 * sum(bool(pattern.search(cell) if pattern else cell) for cell in cells) >= len(self.rows)

    def _is_summary(self, row: Row) -> bool:
        ids = [_entry(row, [k]) for kind, k in self.kinds.items() if kind in _IDENTIFIERS]
        first = next(filter(None, row.cells))
        return bool(_SUMMARY.fullmatch(plain(first))) and set(ids) <= {"", first}

    def _is_remark(self, row: Row) -> bool:
        return row.cells[0].startswith("# ") and not any(row.cells[1:])

    def groups(self, columns: Sequence[int]) -> list[list[Row]]:
        groups: dict[str, list[Row]] = {}
        for row in self.rows:
            if entry := _entry(row, columns):
                groups.setdefault(_identity(entry), []).append(row)
        return list(groups.values())

    def chosen_column(self, title: str) -> list[int]:
        found, header = titled(self.sheet.header.cells, title), self.sheet.header
        if len(found) != 1:
            cause, hint = ("several columns", "") if found else ("no column", suggestion(title, header.cells))
            place = f"{self.sheet.name}, line {header.line}"
            raise ReadError(f"{place}: the header has {cause} for the student {title!r}{hint}")
        if clash := next(self._mergers(found), None):
            if not any(self.kinds.get(kind) in found for kind in _IDENTIFIERS):
                raise ReadError(f"{self.sheet.name}, {clash}; name another column for the student")
            note(f"{self.sheet.name}, {clash}; they are taken for one student")
        return found

    def best_columns(self) -> list[int]:
        """Return the first way to tell students apart that merges nobody. A name cannot vouch for a second attempt."""
        titles, kinds = self.sheet.header.cells, self.kinds
        ids = [[kinds[kind]] for kind in _IDENTIFIERS if kind in kinds and self._mostly(kinds[kind])]
        parts = [kinds[kind] for kind in ("first_name", "last_name") if kind in kinds]
        unknown = (k for k in self.among if not _kind_of(titles[k]) and not is_bookkeeping(titles[k]))
        others = [k for k in unknown if not self._mostly(k, _MOMENT) and self._mostly(k)]
        last_resort = [kinds["name"]] if "name" in kinds else parts or others[:1]
        clashes: list[str] = []
        for columns in filter(None, [*ids, last_resort]):
            if clashes and any(_entry(row, ids[0]) and not _entry(row, columns) for row in self.rows):
                continue  # it would lose students
            clash = next(self._mergers(columns), None) or (None if columns in ids else self._repeat(columns))
            if clash is None:
                return columns
            clashes.append(clash)
        if clashes:
            cure = "add a column of ids, or if they are one student, name the student's column"
            raise ReadError(f"{self.sheet.name}, {clashes[0]}; {cure}")
        place = f"{self.sheet.name}, line {self.sheet.header.line}"
        raise ReadError(f"{place}: there is no column for the student, such as id or email")

    def _repeat(self, columns: Sequence[int]) -> str | None:
        rows = next((rows for rows in self.groups(columns) if rows[1:]), None)
        return f"line {rows[1].line}: {_entry(rows[0], columns)!r} is on line {rows[0].line} too" if rows else None

    def _mergers(self, columns: Sequence[int]) -> Iterator[str]:
        """Yield the evidence that two people share an entry. Beside an address, a name may be typed in any way."""
        kinds = [*_IDENTIFIERS, *([] if self.kinds.get("email") in columns else _NAMES)]
        for rows in (rows for rows in self.groups(columns) if rows[1:]):
            for kind in filter(self.kinds.__contains__, kinds):
                told = [(row.line, entry) for row in rows if (entry := _entry(row, [self.kinds[kind]]))]
                for line, entry in told[1:]:
                    if not _is_same(told[0][1], entry, kind in _NAMES):
                        both = f"{told[0][1]!r} and {entry!r} are both {_entry(rows[0], columns)!r}"
                        yield f"lines {told[0][0]} and {line}: {both}"

    def in_order(self, rows: list[Row]) -> tuple[Row, ...]:
        """Return a student's attempts by their numbers, their times or their lines: the finished ones, if any are."""

        def cells(kind: str) -> list[str]:
            return [row.cells[self.kinds[kind]] if kind in self.kinds else "" for row in rows]

        rows = [row for row, state in zip(rows, cells("state"), strict=True) if plain(state) not in _UNFINISHED] or rows
        if len(rows) == 1:
            return tuple(rows)
        numbers = cells("attempt")
        if all(re.fullmatch(r"[0-9]{1,9}", number) for number in numbers):
            return tuple(row for _, row in sorted(zip(map(int, numbers), rows, strict=True)))
        return tuple(rows[k] for k in _by_time(cells("time")) or range(len(rows)))


def _is_same(first: str, second: str, are_names: bool) -> bool:
    if not are_names:
        return _identity(first) == _identity(second)
    one, other = (set(re.findall(r"\w+", name.casefold())) for name in (first, second))
    return one <= other or other <= one


def _by_time(cells: Sequence[str]) -> list[int] | None:
    """Return the order of some times, unless one cannot be read, or it matters whether 3/4 is in March or April."""
    from dateutil.parser import parse

    def order(day_first: bool) -> list[int]:
        def moment(k: int) -> Any:
            return parse(cells[k][:60], dayfirst=day_first and bool(_DAY_AND_MONTH.match(cells[k])), ignoretz=True)

        return sorted(range(len(cells)), key=moment)

    try:
        return order(True) if order(True) == order(False) else None
    except (ValueError, OverflowError):
        return None
