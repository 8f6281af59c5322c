"""A class's answers, as Moodle, Canvas, Google Forms and Microsoft Forms export them, or as a lecturer types them."""

import csv
import os
import re
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple
from unicodedata import normalize

from symdp.errors import ReadError, suggestion
from symdp.formats.courses.students import ClassList, class_list, column_of, is_bookkeeping, plain, titled
from symdp.formats.lookalikes import refuse_date
from symdp.formats.tables.spreadsheet import Row, Sheet, label_in, read_sheet
from symdp.model.labels import squeezed
from symdp.model.notes import note
from symdp.wording import names

_LARGEST_CELL = 2**31 - 1
_NO_ANSWER = ("-", "–", "—")
_RETITLE = "title each column with its question's name"
_BLANK = re.compile(r"(?:^|;\s*)part \d+:")  # how Moodle joins the blanks of a cloze question
_MOODLE = re.compile(r"response\s*([0-9]{1,6})", re.IGNORECASE)
_CANVAS = re.compile(r"\d{3,}:\s(.*)", re.DOTALL)
# Columns that a system puts beside an answer
_BESIDE = re.compile(
    r"(question|right answer)\s*\d+|q\. ?\d+ ?/.*|(points|feedback) - .*|.*\[(score|feedback)\]|\d+[.,]\d+",
    re.IGNORECASE | re.DOTALL,
)
_NUMERAL = re.compile(r"(?P<before>[≈=~]?\s*)(?P<number>[-+−]?\d[\d.,'’ \xa0\u202f]*(?:[eE][-+]?\d+)?)(?P<after>%?)")


class Wording(NamedTuple):
    """How a question may be known, besides its name: by its ``text``, in which {r} is any number, or by its ``ask``."""

    text: str = ""
    ask: str = ""


class Answer(NamedTuple):
    """What a student gave, on which ``variant`` if the table says, and for which ``entry`` of a table, from 1."""

    given: object = ""
    variant: str | None = None
    entry: int | None = None


Attempt = Mapping[Hashable, Sequence[Answer]]  # one answer to a question, or one for each entry


@dataclass(frozen=True)
class Responses:
    """Each student's attempts, the earliest first. ``system`` is "Moodle", "Canvas" or ""."""

    attempts: Mapping[Hashable, Sequence[Attempt]]
    people: ClassList = field(default_factory=lambda: ClassList({}))
    sheet: Sheet | None = None
    system: str = ""

    def ids(self, student: Hashable) -> tuple[Hashable, ...]:
        """Return all that a student is known by, their own id first."""
        known = self.people.students.get(str(student))
        return (student, *(known.ids if known else ()))

    def typed(self, cell: str, is_number: bool) -> str:
        """Return what a student typed, without a spreadsheet's decimal comma. A date for a number is refused."""
        if self.sheet is None or not is_number:
            return cell
        refuse_date(cell)
        numeral = _NUMERAL.fullmatch(cell)
        if numeral and (self.sheet.delimiter == ";" or not re.fullmatch(r"[-+−\d.eE]+\s*", numeral["number"])):
            return numeral["before"] + self.sheet.number(numeral["number"].strip()) + numeral["after"]
        return cell


def read_table(path: str | os.PathLike[str], is_question: Callable[[str], bool], expected: str) -> Sheet:
    """Return the table whose header has a question, or else is an export's. ``expected`` gives one such title."""

    def is_header(cells: Sequence[str]) -> bool:
        is_export = _system_of(cells) or {"timestamp", "completiontime"} & set(map(plain, cells))
        return sum(map(bool, cells)) > 1 and bool(is_export or any(map(is_question, cells)))

    # One enormous answer must cost only its own cell
    usual = csv.field_size_limit(_LARGEST_CELL)
    try:
        return read_sheet(path, is_header, f"a column for the student and one for each question, such as {expected}")
    finally:
        csv.field_size_limit(usual)


def responses_in(sheet: Sheet, questions: Mapping[Hashable, Wording], student: str | None = None) -> Responses:
    """Find each question's column and each row's student. ``student`` is the title of the students' column."""
    layout, titles = _Layout(sheet, questions), sheet.header.cells
    others = [k for k, title in enumerate(titles) if k not in layout.columns and not _BESIDE.fullmatch(title)]
    people, variant = class_list(sheet, others, student), column_of(sheet, "variant", others)
    unused = (k for k in others if k not in people.used and not is_bookkeeping(titles[k]))
    if ignored := [titles[k][:40] or f"column {k + 1}" for k in unused if any(_cell(row, k) for row in sheet.rows)]:
        note(f"{sheet.name}: these columns are not graded: {names(ignored)}")

    def attempt(row: Row) -> Attempt:
        stated = None if variant is None else _cell(row, variant) or None
        found: dict[Hashable, list[Answer]] = {}
        for name, answer in layout.answers(row):
            found.setdefault(name, []).append(answer._replace(variant=answer.variant or stated))
        return found

    attempts: dict[Hashable, list[Attempt]] = {
        name: list(map(attempt, each.rows)) for name, each in people.students.items()
    }
    return Responses(attempts, people, sheet, layout.system)


def _system_of(titles: Sequence[str]) -> str:
    if any(map(_MOODLE.fullmatch, titles)):
        return "Moodle"
    return "Canvas" if any(map(_CANVAS.fullmatch, titles)) and {"id", "section"} & set(map(plain, titles)) else ""


def _cell(row: Row, column: int) -> str:
    """Return a cell without what marks it as text for a spreadsheet."""
    cell = row.cells[column]
    text = cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell
    text = text[1:] if text.startswith("'") and not text.endswith("'") else label_in(text)
    return "" if text.strip() in _NO_ANSWER else text


def _words(text: str) -> str:
    """Return a text's words with a space on each side of each, which is what survives a form's editor and export."""
    return "".join(f" {word} " for word in re.findall(r"[^\W_]+|\*", text.casefold()))


def _overlap(wording: str, text: str) -> int:
    """Return the length of a question's own words if a text has them all, in order, and otherwise 0."""
    pieces, rest = list(map(_words, re.split(r"(?<![_^])\{[^{}]*\}", wording))), _words(text)
    for piece in filter(None, pieces):
        _, found, rest = rest.partition(piece)
        if not found:
            return 0
    return sum(map(len, pieces))


class Match(NamedTuple):
    """The question that a text is about. A higher ``rank`` is surer."""

    name: Hashable
    rank: tuple[int, int] = (0, 0)
    variant: str | None = None
    entry: int | None = None


def _match(text: str, name: Hashable, wording: Wording) -> Match | None:
    own = re.escape(str(name))
    if titled([text], name):
        return Match(name, (6, text == str(name)))
    if _BESIDE.fullmatch(text):
        return None
    # The quizzes that we write have [q1, variant 7] in each question's text, or [q1.2, variant 7] for an entry
    if tag := re.search(rf"\[{own}(?:\.([0-9]{{1,6}}))?,\svariant\s([0-9]+)\]", text):
        return Match(name, (5, not tag[1]), tag[2], int(tag[1]) if tag[1] else None)
    if overlap := _overlap(wording.text, text):
        return Match(name, (4, overlap))
    if wording.ask and titled([text], wording.ask):
        return Match(name, (3, 0))
    if re.match(rf"{own}(?:[.:)]|\s+[-–(])(?!\d)", text, re.IGNORECASE):
        return Match(name, (2, len(own)))
    if "(" in wording.ask and squeezed(wording.ask).casefold() in squeezed(normalize("NFKC", text)).casefold():
        return Match(name, (1, len(wording.ask)))
    return None


def matches(questions: Mapping[Hashable, Wording], text: str) -> list[Match]:
    """Return the questions that fit a title or a question's text best. More than one is an ambiguity."""
    found = [match for name, wording in questions.items() if (match := _match(text, name, wording))]
    return [match for match in found if match.rank == max(each.rank for each in found)]


class _Layout:
    """Which question each column answers. That differs from row to row where Moodle shuffles them."""

    def __init__(self, sheet: Sheet, questions: Mapping[Hashable, Wording]) -> None:
        self.sheet, self.questions, titles = sheet, questions, sheet.header.cells
        self.system = "" if all(titled(titles, name) for name in questions) else _system_of(titles)
        self.columns: dict[int, Match | None] = {}  # None if each row says
        self.shown: dict[int, int] = {}  # for a column of Moodle's responses, the one with the question's text
        self._matches = cache(partial(matches, questions))
        if self.system == "Moodle":
            numbered = sorted(
                (int(found[1]), k) for k, title in enumerate(titles) if (found := _MOODLE.fullmatch(title))
            )
            numbers = {k: number for number, k in numbered}
            self.shown = {k: j for k, number in numbers.items() for j in titled(titles, f"Question {number}")}
            self._by_text({k: {row.cells[self.shown[k]] for row in sheet.rows if k in self.shown} for k in numbers})
        elif self.system == "Canvas":
            self._by_text({k: {found[1]} for k, title in enumerate(titles) if (found := _CANVAS.fullmatch(title))})
        else:
            for name in questions:
                self.columns |= self._by_title(name)

    def _error(self, cause: str, line: int | None = None) -> ReadError:
        return ReadError(f"{self.sheet.name}, line {line or self.sheet.header.line}: {cause}")

    def _by_title(self, name: Hashable) -> dict[int, Match]:
        titles = self.sheet.header.cells
        found = {k: Match(name) for k in titled(titles, name)}
        if not found:
            every = {k: match for k, title in enumerate(titles) for match in self._matches(title) if match.name == name}
            found = {k: match for k, match in every.items() if match.rank[0] == max(m.rank[0] for m in every.values())}
            if title := next((titles[k] for k in found if self._matches(titles[k])[1:]), None):
                both = names(repr(match.name) for match in self._matches(title))
                raise self._error(f"the column {title[:60]!r} fits the questions {both} alike; {_RETITLE}")
        if not found:
            hint = suggestion(name, titles) or "; title one with its name or its text"
            raise self._error(f"the header has no column for the question {name!r}{hint}")
        if len({(match.variant, match.entry) for match in found.values()}) < len(found):
            raise self._error(f"the header has several columns for the question {name!r}; {_RETITLE}")
        return found

    def _by_text(self, texts: Mapping[int, Collection[str]]) -> None:
        """Match columns by the texts of their questions, or else by their order if no text speaks against it."""
        found = {k: [fits for text in each if (fits := self._matches(text))] for k, each in texts.items()}
        sure = {fits[0].name for each in found.values() for fits in each if not fits[1:]}
        if sure == set(self.questions) and not any(fits[1:] for each in found.values() for fits in each):
            self.columns = {k: None if k in self.shown else each[0][0] for k, each in found.items() if each}
            return
        ordered = dict(zip(texts, self.questions, strict=False))
        agree = all(ordered.get(k) in {match.name for match in fits} for k in texts for fits in found[k])
        if len(texts) != len(self.questions) or not agree:
            lacking = next((f"which is {name!r}" for name in self.questions if name not in sure), "which is which")
            cure = _RETITLE if self.system == "Canvas" or self.shown else "download it with the question text"
            counts = f"the export has {len(texts)} questions and the exam {len(self.questions)}"
            raise self._error(f"{counts}, and nothing shows {lacking}; {cure}")
        for k, name in ordered.items():
            own = (match for fits in found[k] for match in fits if match.name == name and k not in self.shown)
            self.columns[k] = next(own, Match(name))
        note(f"{self.sheet.name}: the answers are taken to be those to {names(self.questions)}, in that order")

    def answers(self, row: Row) -> Iterator[tuple[Hashable, Answer]]:
        answered = set()
        for k, fixed in self.columns.items():
            told = self._matches(row.cells[self.shown[k]]) if k in self.shown else []
            match, cell = next((m for m in told if fixed is None or m.name == fixed.name), fixed), _cell(row, k)
            if match is None and cell:
                note(f"{self.sheet.name}, line {row.line}: {self.sheet.header.cells[k]} is to no question of the exam")
            # Canvas has a column for every variant, with points beside the one that the student was given
            was_set = self.system != "Canvas" or any(row.cells[k + 1 : k + 2])
            if match is None or not (cell or (was_set and self.system)):
                continue
            if (match.name, match.entry) in answered:
                raise self._error(f"this row has two answers to the question {match.name!r}; {_RETITLE}", row.line)
            answered.add((match.name, match.entry))
            if self.system == "Moodle" and cell.startswith("part 1:"):
                for entry, blank in enumerate(_BLANK.split(cell)[1:], 1):
                    yield match.name, Answer(blank.strip(), match.variant, entry)
            else:
                yield match.name, Answer(cell, match.variant, match.entry)
