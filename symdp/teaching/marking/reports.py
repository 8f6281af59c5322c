"""How a class's marks are shown."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

import sympy

from symdp.present.parts.abridging import omitted, shown
from symdp.present.parts.data import keyed
from symdp.teaching.marking.grades import Grades, Mark, in_decimals, one_line
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Heading, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node, Number
from symdp.wording import names

_LONGEST_QUOTE = 500
_LONGEST_IN_A_LIST = 60


@report.register
def _grades_report(grades: Grades, style: Style) -> Report:
    students = shown(list(grades.marks), style)
    rest = omitted(len(grades.marks), len(students), "student")
    if grades._view == "question":
        summary, slips = grades.summary, grades.slips
        lists = (", ".join(f"{slip} {count}" for slip, count in slips[name].items()) for name in grades.questions)
        whole = ([label_text(q), *summary[q].values(), each] for q, each in zip(grades.questions, lists, strict=True))
        table = _table(("question", *summary[grades.questions[0]], "slips"), whole)
        return Report(tuple(_summary(grades, style)), table, grades.title)
    if grades._view == "student":
        if grades._in_points:
            table = _points(grades, students)
        else:
            right = ([label_text(s), *(m.status for m in grades.marks[s].values()), grades.scores[s]] for s in students)
            table = _table(("student", *grades.questions, "right"), right)
        return Report((table, *rest, *_summary(grades, style)), table, grades.title)
    feedback: list[Block] = []
    for student in students:
        feedback += [Heading(label_text(student)), *(_feedback(*pair) for pair in grades.marks[student].items())]
    cells = (
        (
            label_text(s),
            label_text(name),
            _cut(m.answer, _LONGEST_QUOTE),
            m.status,
            m.slip or "",
            _understood(m),
            one_line(m.explanation),
        )
        for s in students
        for name, m in grades.marks[s].items()
    )
    table = _table(("student", "question", "answer", "verdict", "slip", "understood", "explanation"), cells)
    if grades._in_points:
        table = _with_column(table, "points", [mark.points for s in students for mark in grades.marks[s].values()])
    return Report((*feedback, *rest), table, grades.title)


def _table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> Table:
    def cell(value: object) -> Node:
        return formula(sympy.Integer(value)) if type(value) is int else Label.of(value)

    return Table.of(map(Label.of, header), (map(cell, row) for row in rows))


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def _with_column(table: Table, title: Hashable, points: Sequence[Fraction | int]) -> Table:
    rows = ((*row, Number(in_decimals(x))) for row, x in zip(table.rows, points, strict=True))
    return Table((*table.header, Label.of(title)), tuple(rows))


def _points(grades: Grades, students: Sequence[Hashable]) -> Table:
    table = _table(["student"], ([label_text(student)] for student in students))
    for name in grades.questions:
        table = _with_column(table, name, [grades.marks[student][name].points for student in students])
    return _with_column(table, "points", [grades.scores[student] for student in students])


def _summary(grades: Grades, style: Style) -> Iterator[Block]:
    summary, slips, questions = grades.summary, grades.slips, grades.questions
    used = [s for k, s in enumerate(summary[questions[0]]) if k < 3 or any(row[s] for row in summary.values())]
    counts = _table(("question", *used), ([label_text(q), *(summary[q][s] for s in used)] for q in questions))
    if grades._in_points and grades.marks:
        means = [Fraction(sum(row[q].points for row in grades.marks.values()), len(grades.marks)) for q in questions]
        counts = _with_column(_with_column(counts, "mean", means), "out of", list(grades.points.values()))
    yield from (Heading("By question"), counts)
    if slipped := [(label_text(name), *pair) for name in questions for pair in slips[name].items()]:
        yield from (Heading("Slips"), _table(("question", "slip", "students"), slipped))
    if grades._in_points and (review := grades.review):
        kept = shown(review, style)
        rows = ((each.question, _cut(each.answer, _LONGEST_IN_A_LIST), names(each.students, 3)) for each in kept)
        yield from (Heading("To review"), _table(("question", "answer", "from"), rows))
        yield from omitted(len(review), len(kept), "answer")


def _understood(mark: Mark) -> str:
    return "" if mark.verdict is None else mark.verdict.understood


def _feedback(name: object, mark: Mark) -> Block:
    opening = f"{label_text(name)}, {mark.status}"
    if mark.verdict is None:
        return paragraph(f"{opening}: {one_line(mark.explanation)}" if mark.explanation else f"{opening}.")
    if mark.verdict.parts:
        return paragraph(f"{opening}: {mark.verdict.understood}. {mark.explanation}")
    return paragraph(f"{opening}: ", *mark.verdict._claim, ". ", *mark.verdict._reasons)


@data.register
def _grades_data(grades: Grades, style: Style) -> JsonObject:
    def cell(mark: Mark) -> JsonObject:
        told = {"understood": _understood(mark), "explanation": mark.explanation}
        earned = {"points": str(mark.points), "variant": mark.variant, "comment": mark.comment}
        line = None if mark.verdict is None else mark.verdict.line
        return {"answer": mark.answer, "status": mark.status, "slip": mark.slip, "line": line, **told, **earned}

    def student(name: Hashable, row: Mapping[Hashable, Mark]) -> JsonObject:
        answers = keyed((question, cell(mark)) for question, mark in row.items())
        return {"right": sum(map(bool, row.values())), "points": str(grades.scores[name]), "answers": answers}

    summary, slips = grades.summary, grades.slips
    return {
        "questions": keyed(
            (name, {**summary[name], "slips": slips[name], "points": str(points)})
            for name, points in grades.points.items()
        ),
        "students": keyed((name, student(name, row)) for name, row in grades.marks.items()),
        "review": [doubt._asdict() | {"students": list(map(label_text, doubt.students))} for doubt in grades.review],
    }
