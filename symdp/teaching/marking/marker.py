"""Judging a class. Each distinct answer is judged once, and whatever goes wrong with one costs no other its mark."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from sympy import Rational

from symdp.checking.answers import as_text
from symdp.checking.asking import Question
from symdp.checking.judges.context import Memory, Stated
from symdp.checking.rounding import within
from symdp.checking.setting import Setting
from symdp.checking.terms import Term
from symdp.checking.verdict import CARRIED, Verdict, together
from symdp.errors import LimitError, SymdpError, UndecidedError
from symdp.formats.courses.responses import Answer, Attempt, Responses
from symdp.syntax.numbers import exact
from symdp.teaching.marking.carried import Beliefs
from symdp.teaching.marking.decisions import Decisions
from symdp.teaching.marking.grades import DECIDED, Mark
from symdp.teaching.marking.scheme import PARTS, Paper, Scheme, Task
from symdp.wording import in_words

MAX_ANSWER = 20_000  # characters

_KEPT_OF_A_LONGER = 500
_BLANK = Mark("", "blank")
_DECIMAL = re.compile(r"([-+−]?[0-9]+)\.([0-9]*?)0*")


class Script(NamedTuple):
    """One attempt's marks, and the paper of each question, or of each entry that has a name such as q1.2."""

    marks: dict[Hashable, Mark]
    papers: dict[str, Paper]

    @property
    def total(self) -> Fraction:
        return sum((mark.points for mark in self.marks.values()), Fraction(0))


@dataclass
class _Piece:
    """An answer on its way to a mark: to a question, or to one entry of its table."""

    label: str
    mark: Mark = _BLANK
    paper: Paper | None = None
    question: Question | None = None
    stated: Mapping[Term, Stated] = field(default_factory=dict)


def worth(scheme: Scheme) -> dict[str, Fraction]:
    """Return the points of each question, and of each entry of a table, by the names that a marker uses."""
    entries = ((name, k, count) for name, count in scheme.entries.items() for k in range(1, count + 1))
    shares = {f"{name}.{k}": scheme.tasks[name].points / count for name, k, count in entries}
    return shares | {str(name): task.points for name, task in scheme.tasks.items()}


class Marker:
    def __init__(self, scheme: Scheme, responses: Responses, decisions: Decisions, hint: bool) -> None:
        self.scheme, self.responses, self.decisions, self.hint = scheme, responses, decisions, hint
        self._judged = cache(self._judge)
        self._entry = cache(lambda question, k: question.about(question.entries[k - 1]))

    def scripts(self, counts: str) -> dict[Hashable, Script]:
        """Mark each student's "last", "first" or "best" attempt."""
        attempts = {
            student: {"last": rows[-1:], "first": rows[:1], "best": rows[::-1]}[counts]
            for student, rows in self.responses.attempts.items()
        }
        # Every slip is solved for every variant, which would fill the memory in a large class
        last_user = {paper: student for student, rows in attempts.items() for paper in self._papers(student, rows)}
        scripts = {}
        for student, rows in attempts.items():
            scripts[student] = max((self._script(student, row) for row in rows), key=lambda script: script.total)
            for paper in self._papers(student, rows):
                if last_user[paper] is student:
                    paper.forget()
        return scripts

    def _papers(self, student: Hashable, attempts: Sequence[Attempt]) -> Iterator[Paper]:
        for variant in {answer.variant for attempt in attempts for each in attempt.values() for answer in each}:
            with suppress(SymdpError):  # it is reported with the answer
                yield self.scheme.paper(self.responses.ids(student), variant)

    def _script(self, student: Hashable, attempt: Attempt) -> Script:
        script, beliefs = Script({}, {}), defaultdict[Setting, Beliefs](Beliefs)
        for name, task in self.scheme.tasks.items():
            answers = _lined_up(attempt.get(name) or [Answer()], self.scheme.entries.get(name, 0))
            pieces = [self._read(student, name, answer) for answer in answers]
            for piece in pieces:
                if piece.question:
                    beliefs[piece.question.setting].add(piece.stated)
            marks = [self._scored(piece, task.points / len(pieces), task.credit, beliefs) for piece in pieces]
            if answers[0].entry:
                parts = [self._decided(mark, piece.label, student) for mark, piece in zip(marks, pieces, strict=True)]
                marks = [_joined(parts, task)]
            script.marks[name] = self._decided(marks[0], str(name), student)
            script.papers.update({piece.label: piece.paper for piece in pieces if piece.paper})
        return script

    def _read(self, student: Hashable, name: Hashable, answer: Answer) -> _Piece:
        piece = _Piece(f"{name}.{answer.entry}" if answer.entry else str(name))
        try:
            text = _text_of(answer.given)
            kept = text if len(text) <= MAX_ANSWER else text[:_KEPT_OF_A_LONGER] + "…"
            meant = self.decisions.about(piece.label, kept, student).read_as
            piece.mark = Mark(kept, "blank", _read_as=meant)
            piece.paper = self.scheme.paper(self.responses.ids(student), answer.variant)
            piece.mark = replace(piece.mark, variant=piece.paper.number)
            if meant or text:
                question = piece.paper.question(name)
                question = self._entry(question, answer.entry) if answer.entry else question
                verdict, piece.stated = self._judged(question, meant or text)
                piece.mark, piece.question = replace(piece.mark, status=verdict.status, verdict=verdict), question
        except SymdpError as error:
            if answer.given != "" or piece.mark._read_as:
                status = "undecided" if isinstance(error, UndecidedError) else "unreadable"
                piece.mark = replace(piece.mark, status=status, _cause=str(error))
        except Exception as error:  # a fault of ours, which must not cost the class its marks
            piece.mark = replace(piece.mark, status="undecided", _cause=f"symdp failed on this ({error!r:.100})")
        return piece

    def _judge(self, question: Question, text: str) -> tuple[Verdict, Mapping[Term, Stated]]:
        if len(text) > MAX_ANSWER:
            raise LimitError(f"an answer of {len(text):,} characters is past the limit of {MAX_ANSWER:,}")
        text = self.responses.typed(text, question.is_number)
        verdict = question.judge(text, memory := Memory())
        if not verdict and self.responses.sheet:
            padded = _to_places(text, self.scheme.places if question.rules.digits is None else question.rules.digits)
            if padded != text and not _is_far(padded, verdict.right) and (better := question.judge(padded)):
                return better, {}
        # A slip in the working is this answer's own, and excuses nothing
        return verdict, {term: memory.stated[term] for term in _asked(question) if term in memory.stated}

    def _scored(
        self, piece: _Piece, points: Fraction, credit: Mapping[str, Fraction], beliefs: Mapping[Setting, Beliefs]
    ) -> Mark:
        question, verdict, share = piece.question, piece.mark.verdict, Fraction(1)
        if question is None or verdict is None:
            return piece.mark
        if not verdict:
            verdict, share = _partial_credit(question, verdict, piece.stated, credit, beliefs[question.setting])
        return replace(piece.mark, verdict=verdict._as_hint() if self.hint else verdict, points=share * points)

    def _decided(self, mark: Mark, label: str, student: Hashable) -> Mark:
        decision = self.decisions.about(label, mark.answer, student)
        if decision.points is None:
            return replace(mark, comment=decision.comment) if decision.comment else mark
        cause = "The marker gave these points."
        return Mark(mark.answer, DECIDED, None, cause, decision.points, mark.variant, decision.comment)


def _lined_up(answers: Sequence[Answer], count: int) -> list[Answer]:
    """Return one answer to a question, or one to each of its ``count`` entries."""
    by_entry = {answer.entry: answer for answer in answers if answer.entry}
    if not by_entry:
        return [answers[0]]
    if max(by_entry) > count:  # such as the blanks for a list of breakpoints
        return [Answer(", ".join(str(answer.given) for answer in answers if answer.given), answers[0].variant)]
    return [by_entry.get(k, answers[0]._replace(given="", entry=k)) for k in range(1, count + 1)]


def _text_of(given: object) -> str:
    text = "" if given is None or (isinstance(given, float) and given != given) else as_text(given)
    return text if text.strip() else ""


def _to_places(text: str, places: int | None) -> str:
    """Return a decimal with the places that were asked for, as a spreadsheet drops the last 0 of 9.50.

    >>> _to_places("9.5", 2), _to_places("9.4700", 2), _to_places("9", 1), _to_places("9.474", 2)
    ('9.50', '9.47', '9.0', '9.474')
    """
    found = _DECIMAL.fullmatch(text if "." in text else text + ".")
    return f"{found[1]}.{found[2]:0<{places}}" if places and found and len(found[2]) <= places else text


def _is_far(decimal: str, right: object) -> bool:
    """Say whether a decimal is plainly no rounding of the right answer, which saves judging it again."""
    unit = Rational(1, 10 ** len(decimal.partition(".")[2]))
    return isinstance(right, Rational) and not within(exact(decimal), right, unit)


def _asked(question: Question) -> Sequence[Term]:
    return () if question.is_equation else question.entries


def _partial_credit(
    question: Question,
    verdict: Verdict,
    stated: Mapping[Term, Stated],
    credit: Mapping[str, Fraction],
    beliefs: Beliefs,
) -> tuple[Verdict, Fraction]:
    """Return a wrong answer's verdict, with any error carried forward, and the share of the points that it earns."""

    def for_slip(each: Verdict) -> Fraction:
        # The checker's CARRIED is from an earlier line of the same answer
        return Fraction(0) if each.slip == CARRIED else credit.get(each.slip or "", Fraction(0))

    asked, own = _asked(question), {term: each.verdict for term, each in stated.items()}
    origins = {term: beliefs.origin(question, term, stated[term]) for term, each in own.items() if not each}
    whole, for_carried = for_slip(verdict), credit.get(CARRIED, Fraction(0))
    # A slip that earns as much says more
    carried = [
        t
        for t, found in origins.items()
        if found and (own[t].slip in (None, CARRIED) or for_carried > for_slip(own[t]))
    ]
    if carried:
        sources = in_words(dict.fromkeys(s for term in carried for s in origins[term]), lambda term: term.node, 6)
        which = in_words(carried, lambda term: term.node, 6) if question.is_table else ["This"]
        words = (*which, " follow" if carried[1:] else " follows", " correctly from your own ", *sources, ".")
        is_all = len(carried) == len(origins)
        verdict = replace(verdict, slip=CARRIED if is_all else verdict.slip, _diagnosis=words)
    if not question.is_table:
        return verdict, max(whole, for_carried) if carried else whole
    shares = [credit[PARTS] if each else for_carried if t in carried else for_slip(each) for t, each in own.items()]
    is_complete = len(own) == len(asked) and not origins  # the fault is then elsewhere, and counts as one more entry
    return verdict, Fraction(sum(shares), len(asked) + 1 if is_complete else len(asked))


def _joined(parts: Sequence[Mark], task: Task) -> Mark:
    """Return the mark for a table whose entries were answered one by one."""
    points = sum((part.points * (task.credit[PARTS] if part and not all(parts) else 1) for part in parts), Fraction(0))
    answer = "; ".join(part.answer for part in parts) if any(part.answer for part in parts) else ""
    variants = {part.variant for part in parts if part.answer or not answer}
    mark = Mark(
        answer, "blank", points=points, variant=variants.pop() if len(variants) == 1 else None, parts=tuple(parts)
    )
    for status in ("unreadable", "undecided", DECIDED):
        if cause := next((part.explanation for part in parts if part.status == status), None):
            return replace(mark, status=status, _cause=cause)
    if not answer:
        return mark
    missing = Verdict("wrong", ("It is missing.",))
    verdicts = [missing._about(f"Entry {k}") if p.verdict is None else p.verdict for k, p in enumerate(parts, 1)]
    verdict = together(verdicts, "entries")
    return replace(mark, status=verdict.status, verdict=verdict)
