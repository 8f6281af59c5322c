"""`grade`: a class's answers, from a table or from Python, against an exam or a list of questions."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeGuard

from symdp.algebra.collector import collector_paused
from symdp.checking.asking import looks_like_question
from symdp.errors import SymdpError
from symdp.formats.courses.responses import Answer, Responses, Wording, matches, read_table, responses_in
from symdp.formats.disk import expanded
from symdp.model.labels import LabelMap, unknown
from symdp.model.mdp import Number, PolicyLike
from symdp.model.notes import note
from symdp.model.question import At
from symdp.present.parts.words import counted
from symdp.teaching.exams.exam import Exam, exam
from symdp.teaching.marking.decisions import Decisions
from symdp.teaching.marking.folder import DECISIONS, contents, write_all
from symdp.teaching.marking.grades import Grades
from symdp.teaching.marking.marker import Marker, worth
from symdp.teaching.marking.scheme import Scheme, of_exam, of_questions, wording_of
from symdp.teaching.questions import Examiner, File, typed
from symdp.wording import names

ATTEMPTS = ("last", "first", "best")

_ENOUGH_TO_DOUBT = 20  # judged answers


@collector_paused()
def grade(
    mdp: object,
    submissions: str | os.PathLike[str] | Mapping[Any, Mapping[Any, Any]],
    questions: str | os.PathLike[str] | Mapping[Any, Any] | Iterable[str] | None = None,
    *,
    student: str | None = None,
    policy: PolicyLike = None,
    at: At = None,
    gamma: Number | None = None,
    minimize: bool | None = None,
    exact: bool = False,
    digits: int | None = None,
    tolerance: Number | None = None,
    hint: bool = False,
    attempt: Literal["last", "first", "best"] = "last",
    decisions: str | os.PathLike[str] | None = None,
    into: str | os.PathLike[str] | None = None,
) -> Grades:
    """Mark a class: check every student's answer to every question, on their own variant, and give points.

    Parameters
    ----------
    mdp : Exam, path, MDP or result
        An exam, or its file. Or else what the questions are about, as for ``check``; the arguments from ``policy``
        to ``tolerance``, and ``questions``, go only with that.
    submissions : path or mapping
        A table with a row for each student, or ``{student: {question: answer}}``. It may be CSV or Excel, as Moodle,
        Canvas, Google Forms or Microsoft Forms export it.
    questions : path, mapping or list, optional
        A YAML file, or ``{name: question}``; without it, each column's title is its question. A question is text
        such as "v_*(top)", or a mapping with ``ask``, and perhaps ``text``, ``points``, ``credit`` and its own values
        for the arguments from ``policy`` to ``tolerance``.
    student : str, optional
        The column that names the students, if it is not an id or an e-mail address.
    policy : policy, optional
        The policy that v_pi and q_pi refer to.
    at : mapping, optional
        Values for the model's parameters.
    gamma : number, optional
        The discount, in place of the model's.
    minimize : bool, optional
        Whether the rewards are costs. By default the model's objective decides.
    exact : bool
        Accept no rounded answer.
    digits : int, optional
        The precision that a rounded answer must have, as for ``check``.
    tolerance : number, optional
        How far from the value an answer may be.
    hint : bool
        Say what is wrong without giving the answer away.
    attempt : {"last", "first", "best"}
        Which of a student's rows counts.
    decisions : path, optional
        The marker's decisions, in YAML. Answers that need one are added to its end. By default it is in ``into``.
    into : path, optional
        A folder for the gradebooks, a summary, and a page of feedback for each student.

    Returns
    -------
    Grades
        ``.marks[student][question]``, with ``.scores``, ``.summary``, ``.slips`` and ``.review``.

    Examples
    --------
    >>> from symdp import catalog
    >>> answers = {"s1": {"v_*(top)": "9.47"}, "s2": {"v_*(top)": "1.8"}}
    >>> grade(catalog.load("left_right"), answers, gamma="0.9").slips
    {'v_*(top)': {'one_lap': 1}}
    """
    if attempt not in ATTEMPTS:
        raise SymdpError(f"attempt: expected last, first or best, not {attempt!r:.40}")
    setting = {"policy": policy, "at": at or None, "gamma": gamma, "minimize": minimize}
    defaults = setting | {"exact": exact or None, "digits": digits, "tolerance": tolerance}
    subject = exam(mdp) if _is_file(mdp) and questions is None else mdp
    if not isinstance(subject, Exam):
        scheme, responses = _of_questions(Examiner(subject, defaults), submissions, questions, student)
    elif given := [key for key, value in {"questions": questions, **defaults}.items() if value is not None]:
        raise SymdpError(f"{given[0]} cannot go with an exam, whose file says how it is marked")
    else:
        scheme = of_exam(subject)
        responses = _responses(submissions, {name: task.wording for name, task in scheme.tasks.items()}, student)

    folder = None if into is None else expanded(into)
    record = Decisions(folder and folder / DECISIONS if decisions is None else expanded(decisions), worth(scheme))
    scripts = Marker(scheme, responses, record, hint).scripts(attempt)
    marks = LabelMap(((who, LabelMap(script.marks, "question")) for who, script in scripts.items()), "student")
    points = LabelMap(((name, task.points) for name, task in scheme.tasks.items()), "question")
    grades = Grades(tuple(scheme.tasks), marks, points, scheme.title, scheme.in_points)
    record.note_unused()
    if repeated := [who for who, attempts in responses.attempts.items() if attempts[1:]]:
        note(f"of several attempts, the {attempt} counts: {names(repeated)}")
    if isinstance(subject, Exam):
        _note_variants(subject, responses, grades)

    files = {}
    if record.path and (extended := record.extended(grades.review)):
        files[record.path] = extended
    if folder is not None:
        files |= {folder / name: text for name, text in contents(grades, scripts, responses).items()}
    write_all(files, [expanded(path) for path in (submissions, questions) if isinstance(path, str | os.PathLike)])
    if record.path and grades.review:
        note(f"{record.path}: {counted(len(grades.review), 'answer')} to review; each earns 0 until it is decided")
    return grades


def _is_file(subject: object) -> TypeGuard[str | os.PathLike[str]]:
    """Tell an exam's path from text such as "1/3", which is a value to check against."""
    is_named = isinstance(subject, str) and Path(subject).suffix.lower() in (".yaml", ".yml", ".json")
    return is_named or isinstance(subject, os.PathLike)


def _note_variants(exam: Exam, responses: Responses, grades: Grades) -> None:
    """Say what would show that students were marked against other variants than they had."""
    if exam.students:
        found = {s: next(filter(None, map(exam._roster.find, responses.ids(s))), None) for s in grades.marks}
        if strangers := [student for student, listed in found.items() if listed is None]:
            note(f"not on the roster: {names(strangers)}")
        if absent := [student for student in exam.students if student not in set(found.values())]:
            note(f"on the roster, with no answers and so no grade: {names(absent)}")
    if not exam._plan.candidates:
        return
    rows = ((student, row) for student, attempts in responses.attempts.items() for row in attempts if responses.sheet)
    by_id = {student: None for student, row in rows for each in row.values() if not each[0].variant and each[0].given}
    if by_id and responses.sheet:
        who = "" if len(by_id) == len(grades.marks) else f" for {names(by_id)}"
        is_one = len(exam.variants) == 1 and not exam.students
        rule = "the first" if is_one else f"the one for their {responses.people.title!r}, with seed {exam.seed}"
        cure = "; if Moodle drew them, download the question text too" if responses.system == "Moodle" else ""
        note(f"{responses.sheet.name} names no variant{who}, so each has {rule}{cure}")
    judged = [mark for row in grades.marks.values() for mark in row.values() if mark.verdict is not None]
    if len(judged) >= _ENOUGH_TO_DOUBT and 3 * sum(map(bool, judged)) < len(judged):
        note("most answers are wrong: were the papers made from this file, with the same variants, seed and students?")


def _of_questions(
    examiner: Examiner, submissions: object, questions: object, student: str | None
) -> tuple[Scheme, Responses]:
    if questions is not None:
        given, place = _given_questions(questions)
        responses = _responses(submissions, {name: wording_of(each) for name, each in given.items()}, student)
        return of_questions(examiner, given, place), responses
    if isinstance(submissions, str | os.PathLike):
        is_question = partial(looks_like_question, examiner.setting(examiner.defaults))
        sheet = read_table(submissions, is_question, "v_*(s); or give a file of questions")
        asked: dict[Hashable, object] = {title: title for title in sheet.header.cells if is_question(title)}
        opening = f"{sheet.name}, line {sheet.header.line}: "
        if not asked:
            raise SymdpError(f"{opening}no column is titled with a question such as v_*(s); give a file of questions")
        responses = responses_in(sheet, dict.fromkeys(asked, Wording()), student)
    else:
        responses, opening = _from_python(submissions, None), ""
        asked = {name: name for (row,) in responses.attempts.values() for name in row}
        if not asked:
            raise SymdpError("there are no questions")
    return of_questions(examiner, asked, lambda name: opening), responses


def _given_questions(questions: object) -> tuple[dict[Hashable, object], Callable[[Hashable], str]]:
    """Return the questions by name, and what puts a question's place before an error."""
    file = File.read(expanded(questions)) if isinstance(questions, str | os.PathLike) else None
    questions = file.root or {} if file else questions

    def place(name: Hashable) -> str:
        return f"{file.place(name)}: " if file else ""

    if not isinstance(questions, Mapping):
        listed = list(questions) if isinstance(questions, Iterable) and not isinstance(questions, str) else [None]
        if not all(isinstance(question, str) for question in listed):
            raise SymdpError(f"{place(None)}expected the questions by name, as in q1: v_*(top)")
        questions = dict(zip(listed, listed, strict=True))
    if not questions:
        raise SymdpError(f"{place(None)}there are no questions")
    return {name: typed(question) for name, question in questions.items()}, place


def _responses(submissions: object, questions: Mapping[Hashable, Wording], student: str | None) -> Responses:
    if not isinstance(submissions, str | os.PathLike):
        return _from_python(submissions, questions)
    sheet = read_table(submissions, lambda title: bool(matches(questions, title)), str(next(iter(questions))))
    return responses_in(sheet, questions, student)


def _from_python(submissions: object, questions: Mapping[Hashable, object] | None) -> Responses:
    if not isinstance(submissions, Mapping) or not all(isinstance(row, Mapping) for row in submissions.values()):
        raise SymdpError("submissions: expected a CSV or Excel file, or a mapping {student: {question: answer}}")
    attempts = {}
    for student, row in submissions.items():
        answers = dict(row)
        variant = answers.pop("variant", None) if questions and "variant" not in questions else None
        if questions is not None and (strange := [name for name in answers if name not in questions]):
            raise SymdpError(f"student {student!r}: {unknown('question', strange[0], questions)}")
        stated = None if variant is None else str(variant)
        attempts[student] = [{name: [Answer(given, stated)] for name, given in answers.items()}]
    return Responses(attempts)
