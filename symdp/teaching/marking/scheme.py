"""What each student was asked, and what an answer earns: by an exam, or by questions that are the same for all."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from symdp.algebra.numbers.roots import to_rational
from symdp.checking.asking import Question, slip_names
from symdp.errors import SymdpError
from symdp.formats.courses.responses import Wording
from symdp.model.labels import unknown
from symdp.syntax.numbers import exact
from symdp.teaching.exams.exam import MOST_VARIANTS, Exam
from symdp.teaching.exams.plan import Item
from symdp.teaching.exams.searching.closed_forms import ClosedForms, Compiler
from symdp.teaching.exams.searching.fairness import SlipForms
from symdp.teaching.exams.searching.search import Search
from symdp.teaching.exams.variant import UNFINISHED, USUAL_PLACES, Posed, Variant
from symdp.teaching.handouts.wording import asked
from symdp.teaching.questions import Examiner, File
from symdp.typeset.document.blocks import Block, paragraph

PARTS = "parts"  # in ``credit``, what the right entries of a table earn

_MANY_VARIANTS = 30
_OF_MARKING = ("points", "credit", "text")
_NUMBER = re.compile(r"(?:variant|version|v)?\s*([0-9]{1,9})(?:\.0+)?", re.IGNORECASE)


class Task(NamedTuple):
    """A question's points, and in ``credit`` the share of them that each slip earns."""

    points: Fraction
    credit: Mapping[str, Fraction]
    wording: Wording


@dataclass(frozen=True, eq=False)
class Paper:
    """The questions as some students had them. ``story`` and ``text`` give the words of one."""

    question: Callable[[Hashable], Question]
    text: Callable[[Hashable], Sequence[Block]]
    story: Callable[[Hashable], Sequence[Block]] = lambda name: ()
    number: int | None = None
    forget: Callable[[], None] = lambda: None  # all that was solved for it


@dataclass(frozen=True)
class Scheme:
    """``paper`` finds a student's paper by their ids, or by the variant that the table names."""

    tasks: Mapping[Hashable, Task]
    paper: Callable[[tuple[Hashable, ...], str | None], Paper]
    in_points: bool = True
    title: str = ""
    entries: Mapping[Hashable, int] = field(default_factory=dict)  # how many each table has
    places: int | None = None  # the decimals that a paper asks for, if a question does not say


def amount(given: object, what: str) -> Fraction:
    """Return points or a share, such as 2, 1/2 or 50%."""
    is_percent = isinstance(given, str) and given.endswith("%")  # of all that is before it, as in 100/3%
    try:
        value = exact(str(given)[:-1]) / 100 if is_percent else exact(given)
    except SymdpError:
        value = None
    if value is None or not value.is_Rational or value < 0:
        raise SymdpError(f"{what}: expected a number that is not negative, such as 1/2 or 0.5, not {given!r:.40}")
    return Fraction(str(value))


def credit_of(given: object) -> dict[str, Fraction]:
    if not isinstance(given, Mapping | None):
        raise SymdpError("credit: expected the share of the points for each slip, as in {truncated: 1/2}")
    shares = {}
    for slip, share in (given or {}).items():
        if slip not in (known := sorted({*slip_names(), PARTS})):
            raise SymdpError(f"credit: {unknown('slip', slip, known)}")
        shares[slip] = amount(share, f"credit: {slip}")
        if shares[slip] > 1:
            raise SymdpError(f"credit: {slip}: this is a share of the points, from 0 to 1, not {share}")
    return shares


def wording_of(given: object) -> Wording:
    options = given if isinstance(given, Mapping) else {"ask": given}
    return Wording(str(options.get("text") or ""), str(options.get("ask") or ""))


def of_questions(examiner: Examiner, given: Mapping[Hashable, object], place: Callable[[Hashable], str]) -> Scheme:
    tasks, questions, in_points = {}, {}, False
    for name, each in given.items():
        own = dict(each) if isinstance(each, Mapping) else {"ask": each}
        points, credit, _ = (own.pop(key, None) for key in _OF_MARKING)
        in_points |= points is not None or credit is not None
        try:
            shares = {PARTS: Fraction(0 if points is None else 1)} | credit_of(credit)
            tasks[name] = Task(amount(1 if points is None else points, "points"), shares, wording_of(each))
            questions[name] = examiner.question(own)
        except SymdpError as error:
            raise SymdpError(f"{place(name)}question {name!r}: {error}") from error

    def text(name: Hashable) -> list[Block]:
        words = tasks[name].wording.text or tasks[name].wording.ask
        return [paragraph(words)] if words not in ("", name) else []

    paper = Paper(questions.__getitem__, text)
    return Scheme(tasks, lambda ids, variant: paper, in_points, entries=_entries(paper, tasks))


def of_exam(exam: Exam) -> Scheme:
    plan = exam._plan
    assert isinstance(plan.file, File)
    with plan.file.about("", "credit"):
        usual = {PARTS: Fraction(1)} | credit_of(plan.credit)
    tasks: dict[Hashable, Task] = {}
    for item in plan.items:
        with plan.file.about(f"question {item.name!r}", "questions", item.name, "credit"):
            wording = Wording(item.text, item.options.get("ask", ""))
            tasks[item.name] = Task(amount(item.points, "points"), usual | credit_of(item.credit), wording)
    papers = _Papers(exam)
    entries = _entries(papers.of(exam.variants[0], 1), tasks)
    return Scheme(tasks, cache(papers.find), title=exam.title, entries=entries, places=USUAL_PLACES)


def _entries(paper: Paper, tasks: Mapping[Hashable, Task]) -> dict[Hashable, int]:
    questions = {name: paper.question(name) for name in tasks}
    return {name: len(each.entries) for name, each in questions.items() if each.is_table}


class _Papers:
    def __init__(self, exam: Exam) -> None:
        self.exam, self.items = exam, {item.name: item for item in exam._plan.items}
        self.numbered = list(exam.variants)
        # Papers may have been made with --variants, which the file does not record
        is_open = len(exam.variants) == 1 and not exam.students
        self.more: Iterator[Variant] = self._later() if is_open else iter(())
        self.of = cache(self._paper)
        self._compiler = Compiler(list(exam._plan.candidates))
        self._slip_forms = cache(lambda base: SlipForms(ClosedForms(base, self._compiler), UNFINISHED))

    def _later(self) -> Iterator[Variant]:
        later = islice(Search(self.exam._plan, self.exam.seed).variants(), 1, MOST_VARIANTS)
        return (replace(variant, number=k) for k, variant in enumerate(later, 2))

    def find(self, ids: Sequence[Hashable], stated: str | None) -> Paper:
        if stated is None or not self.exam._plan.candidates:
            variant = self.exam.variant(next(filter(self.exam._roster.find, ids), ids[0]))
            return self.of(variant, variant.number)
        number = int(found[1]) if (found := _NUMBER.fullmatch(stated)) else 0
        if number <= MOST_VARIANTS:
            self.numbered += islice(self.more, max(0, number - len(self.numbered)))
        if not 1 <= number <= len(self.numbered):
            known = f"the exam has 1 to {len(self.numbered)}; if more were made, give the same --variants"
            raise SymdpError(f"the variant is given as {stated[:20]!r}, and {known}")
        return self.of(self.numbered[number - 1], number)

    def _question(self, variant: Variant, item: Item) -> Question:
        """Return a question. Among many variants, it is read only once, and its slips are solved once as formulas."""
        first = self.exam.variants[0]._pose(item).question
        if self.of.cache_info().currsize < _MANY_VARIANTS or item.setting is None or item.free or first.term is None:
            return variant._pose(item).question
        setting = variant._setting(item.setting)
        if setting.cleared is None and setting.mdp.gamma != 1:
            point = tuple(to_rational(variant._values[name]) for name in self._compiler.names)
            setting.cleared = partial(self._slip_forms(item.setting).cleared, point)
        return variant._posed.setdefault(item.name, Posed(item, first.within(setting))).question

    def _paper(self, variant: Variant, number: int) -> Paper:
        def story(name: Hashable) -> Sequence[Block]:
            subject = self.items[str(name)].subject
            return variant._told(subject.story, subject)

        def forget() -> None:
            for setting in variant._settings.values():
                setting._known.clear()

        return Paper(
            cache(lambda name: self._question(variant, self.items[name])),
            cache(lambda name: asked(variant, self.items[name])),
            cache(story),
            number if number and self.exam._plan.candidates else None,
            forget,
        )
