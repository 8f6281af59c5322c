"""An exam's papers and keys, as a report."""

from collections.abc import Iterator
from typing import Any

import sympy

from symdp.present.parts.words import Words, listed
from symdp.teaching.exams.exam import Exam
from symdp.teaching.exams.plan import Item, Subject
from symdp.teaching.exams.story import number
from symdp.teaching.exams.variant import Posed, Variant
from symdp.teaching.handouts import solutions
from symdp.teaching.handouts.wording import asked, label, model_blocks, options, points, styled
from symdp.typeset.display import Json, JsonObject, data, report
from symdp.typeset.document.blocks import Blank, Block, Heading, Paragraph, Report, Table, paragraph
from symdp.typeset.document.render import render
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula_source
from symdp.typeset.formula.names import Label, name
from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers import ASCII

_SHORT, _LONG = Blank("_" * 14), Blank("_" * 44)
_LINES_TO_A_POINT, _MOST_LINES = 4, 24


def _title(exam: Exam, item: Item) -> str:
    numbered = item.name.casefold().lstrip("q").strip() == str(exam._plan.items.index(item) + 1)
    return f"Question {item.name.lstrip('qQ').strip() if numbered else item.name}"


def _heading(exam: Exam, item: Item) -> Heading:
    return Heading(f"{_title(exam, item)} ({points(item.points)})")


def _version(exam: Exam, variant: Variant) -> str:
    return f"Variant {variant.number}" if len(exam.variants) > 1 and exam._search is None else ""


def _whose(exam: Exam, variant: Variant, student: str | None) -> str:
    """Return the head of each page, which says to a marker which key to use."""
    return ", ".join(filter(None, (exam.title, _version(exam, variant), student)))


def _paper(exam: Exam, variant: Variant, student: str | None) -> Iterator[Block]:
    plan = exam._plan
    yield Heading(exam.title, top=True, running=_whose(exam, variant, student))
    if student is None:
        yield Paragraph(("Name:", _LONG, " ID:", _SHORT), room=1)
    who = f"{exam._roster.names[student]} ({student})" if student and exam._roster.names[student] else student
    yield paragraph(". ".join(filter(None, (who, _version(exam, variant), f"{points(plan.points)} in all."))))
    yield from variant._told(plan.instructions, plan.subjects[0])
    told: list[Subject] = []
    for item in plan.items:
        if told[-1:] != [item.subject]:
            title = f"Model {plan.subjects.index(item.subject) + 1}"
            if item.subject in told:
                yield Heading(f"{title} again")
            else:
                yield from [Heading(title)] if len(plan.subjects) > 1 else []
                yield from model_blocks(variant, item.subject)
            told.append(item.subject)
        yield _heading(exam, item)
        yield from asked(variant, item)
        yield from _room(variant, variant._pose(item))


def _room(variant: Variant, posed: Posed) -> Iterator[Block]:
    item = posed.item
    if item.choices and posed.kind != "choice":
        offered = listed([option.shown for option in options(posed)], " or ")
        yield styled(variant, paragraph("It is one of ", *offered, "."), decimals=False)
    is_short = posed.kind == "choice" or (posed.kind == "value" and not any(x.free_symbols for x in posed.entries))
    is_short |= posed.kind == "breakpoints" and posed.question.is_number
    blanks: Words = []
    for term in posed.terms or [None]:
        left = label(posed, term)
        blanks += [equation(left, Label("")) if left else "Answer:", _SHORT if is_short else _LONG, " "]
    usual = 1 if posed.kind == "choice" and item.points <= 1 else int(sympy.ceiling(_LINES_TO_A_POINT * item.points))
    lines = min(usual, _MOST_LINES) if item.lines is None else item.lines
    yield styled(variant, Paragraph(tuple(blanks), room=max(lines, 1)))


def _key(exam: Exam, variant: Variant, student: str | None) -> Iterator[Block]:
    title = f"Key to {_whose(exam, variant, student)}"
    yield Heading(title, top=True, running=title)
    if values := [equation(_name(text), number(x, False)) for text, x in variant.at.items()]:
        yield styled(variant, paragraph("This variant has ", *listed(values), "."))
    worked: dict[object, Item] = {}
    for posed in variant._questions.values():
        yield _heading(exam, posed.item)
        yield solutions.answer(variant, posed)
        if (source := solutions.source(posed)) in worked:
            yield paragraph(f"The working is that of {_title(exam, worked[source])}.")
        elif steps := solutions.working(variant, posed):
            worked[source] = posed.item
            yield from steps
        yield from solutions.likely_slips(variant, posed)


def _name(text: str) -> Node:
    return name(text) if text.isidentifier() else Label(text)


def _sheets(exam: Exam) -> list[tuple[Variant, str | None]]:
    return [(exam.variant(student), student) for student in exam.students] or [(v, None) for v in exam.variants]


def _answers(exam: Exam) -> Table:
    """Return a row for each paper, with its values and its answers."""

    def cell(value: Any) -> Node:
        written = _plain(value)
        pairs = written.items() if isinstance(written, dict) else ()
        text = "; ".join(f"{key}: {_joined(each)}" for key, each in pairs) or _joined(written)
        return number(value, False) if isinstance(value, sympy.Rational) else Label(text)

    first = exam.variants[0]
    header = [*(["student"] if exam.students else []), "variant", *first.at, *first.answers]
    rows = (
        (*([Label(student)] if student else []), *map(cell, (sympy.S(v.number), *v.at.values(), *v.answers.values())))
        for v, student in _sheets(exam)
    )
    return Table.of(header, rows)


def _joined(value: Json) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


@report.register
def _report(exam: Exam, style: Style) -> Report:
    def blocks() -> Iterator[Block]:
        for variant, student in _sheets(exam) if exam._part != "key" else ():
            yield from _paper(exam, variant, student)
        if exam._part == "papers":
            return
        if exam._search is not None or not exam.students:
            for variant, student in _sheets(exam):
                yield from _key(exam, variant, student)
            return
        if len(exam.variants) > 1:
            yield Heading(title := f"{exam.title}: who has which variant", top=True, running=title)
            rows = tuple((Label(student or ""), number(sympy.S(v.number), False)) for v, student in _sheets(exam))
            yield Table.of(("student", "variant"), rows)
        for variant in sorted({variant for variant, _ in _sheets(exam)}, key=lambda variant: variant.number):
            yield from _key(exam, variant, None)

    return Report(tuple(blocks()), None if exam._part == "papers" else lambda: _answers(exam))


def _plain(value: Any) -> Json:
    """Return an answer as text that the checker reads, or as a list or a mapping of such."""
    if hasattr(value, "items"):
        return {
            ", ".join(map(label_text, key)) if type(key) is tuple else label_text(key): _plain(x)
            for key, x in value.items()
        }
    if isinstance(value, tuple | frozenset):
        return list(map(_plain, value))
    if isinstance(value, Node):
        return ASCII.write(value)
    return formula_source(value) if isinstance(value, sympy.Basic) else label_text(value)


@data.register
def _data(exam: Exam, style: Style) -> JsonObject:
    def text(blocks: list[Block]) -> str:
        return render(Report(tuple(blocks)), "text", style).strip() if blocks else ""

    def entry(variant: Variant) -> JsonObject:
        written: JsonObject = {"number": variant.number, "at": _plain(variant.at)}
        if exam._part != "key":
            written["stories"] = [text(variant._told(subject.story, subject)) for subject in exam._plan.subjects]
            written["questions"] = {item.name: text(asked(variant, item)) for item in exam._plan.items}
        return written if exam._part == "papers" else written | {"answers": _plain(variant.answers)}

    return {
        "title": exam.title,
        "seed": exam.seed,
        "points": {item.name: formula_source(item.points) for item in exam._plan.items},
        "variants": list(map(entry, exam.variants)),
        "students": {student: exam.variant(student).number for student in exam.students},
    }
