"""`exam`: the variants of an exam file, and which student gets which."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

from symdp.algebra.collector import collector_paused
from symdp.errors import LimitError, SymdpError
from symdp.formats.disk import expanded
from symdp.formats.files.document import Entries, Items
from symdp.present.parts.words import counted
from symdp.teaching.exams.entries import count
from symdp.teaching.exams.plan import Plan
from symdp.teaching.exams.reading import read_plan
from symdp.teaching.exams.roster import Roster, identity, roster_in, roster_of
from symdp.teaching.exams.searching.search import Search, drawn
from symdp.teaching.exams.variant import Variant
from symdp.teaching.questions import File
from symdp.typeset.display import Displayable

MOST_VARIANTS = 1000

_LARGEST_SEED = 2**64

Students = str | os.PathLike[str] | Iterable[object]


@dataclass(frozen=True, repr=False)
class Exam(Displayable):
    """An exam in its ``variants``. It shows the papers and then the keys; ``papers`` and ``key`` show one part."""

    title: str
    variants: tuple[Variant, ...]
    seed: int
    _plan: Plan = field(compare=False)
    _roster: Roster = field(default_factory=Roster)
    _search: Search | None = field(default=None, compare=False)  # if each student draws their own variant
    _part: Literal["papers", "key", "both"] = "both"

    @property
    def students(self) -> tuple[str, ...]:
        """The ids on the roster."""
        return tuple(self._roster.names)

    @property
    def papers(self) -> "Exam":
        """The papers to hand out: one for each student on the roster, or else for each variant."""
        return replace(self, _part="papers")

    @property
    def key(self) -> "Exam":
        """The answers and the worked solutions."""
        return replace(self, _part="key")

    def variant(self, student: object) -> Variant:
        """Return a student's variant, which does not depend on who else is on the roster.

        Parameters
        ----------
        student : str or int
            The student's id, in either case. Any of their ids on the roster will do.

        Returns
        -------
        Variant

        Examples
        --------
        >>> quiz = exam("examples/exam/exam.yaml", variants=3)
        >>> quiz.variant("S001@example.edu") == quiz.variant("s001@example.edu")
        True
        """
        if student is None or not identity(student):
            raise SymdpError("a student's id is empty")
        known = identity(self._roster.find(student) or student)
        if self._search is None:
            return self.variants[drawn(len(self.variants), self.seed, "student", known)]
        listed = self._roster.find(student)
        return _own(self._search, known) if listed is None else self.variants[self.students.index(listed)]

    def __repr__(self) -> str:
        return f"<Exam in {counted(len(self.variants), 'variant')}: {self.title}>"


@collector_paused()
def exam(
    path: str | os.PathLike[str],
    *,
    variants: int | None = None,
    seed: int | None = None,
    students: Students | None = None,
) -> Exam:
    """Return the variants of an exam file: distinct, as its wishes ask, and with the optimal action spread among them.

    Parameters
    ----------
    path : path
        The exam, in YAML or JSON. Each argument below takes the place of its key of that name.
    variants : int, optional
        How many to make, up to 1,000; 1 unless the file says. Asking for more keeps the first ones.
    seed : int, optional
        The same seed gives the same variants; 0 unless the file says.
    students : path or list, optional
        A roster, or the students' ids. Each gets one of the variants or, unless there are several, draws their own.

    Returns
    -------
    Exam
        ``.variants``, each with ``.at`` and ``.answers``, and ``.variant(student)``. ``.papers`` and ``.key`` print,
        and go to ``latex`` and ``html``.

    Examples
    --------
    >>> quiz = exam("examples/exam/exam.yaml", variants=4)
    >>> sorted(variant.answers["q3"] for variant in quiz.variants)
    ['repair', 'repair', 'run', 'run']
    """
    if not isinstance(path, str | os.PathLike):
        raise SymdpError(f"exam: expected the path of an exam file, not {path!r:.80}")
    file = File.read(expanded(path))
    plan = read_plan(file)
    wanted = _setting(file, "variants", variants, 1, MOST_VARIANTS)
    chosen = _setting(file, "seed", seed, 0, _LARGEST_SEED)
    roster = _roster(file, students)
    search = Search(plan, chosen)
    draws = wanted == 1 and bool(roster.names)
    if draws:
        found = [_own(search, identity(student)) for student in roster.names]
    elif wanted > 1 and not plan.candidates:
        raise LimitError(f"{file.path}: nothing varies, so there is 1 variant, not {wanted:,}; add the key vary")
    elif len(found := list(islice(search.variants(), wanted))) < wanted:
        raise _too_few(search, len(found), wanted)
    numbered = tuple(replace(variant, number=k) for k, variant in enumerate(found, 1))
    return Exam(plan.title, numbered, chosen, plan, roster, search if draws else None)


def _own(search: Search, student: str) -> Variant:
    if (variant := search.draw(student)) is None:
        raise _too_few(search, 0, 1)
    return variant


def _too_few(search: Search, found: int, wanted: int) -> LimitError:
    assert search.plan.file
    return LimitError(f"{search.plan.file.path}: {search.shortfall(found, wanted)}")


def _setting(file: File, key: str, given: object, least: int, most: int) -> int:
    assert isinstance(file.root, Entries)
    if given is None:
        with file.about(key, key):
            return count(file.root.get(key, least), least, most)
    try:
        return count(given, least, most)
    except SymdpError as error:
        raise LimitError(f"{key}: {error}") from None


def _roster(file: File, students: Students | None) -> Roster:
    assert isinstance(file.root, Entries)
    if students is None:
        with file.about("", "students"):
            match listed := file.root.get("students"):
                case None:
                    return Roster()
                case str():
                    return roster_in(file.path.parent / expanded(listed))
                case Items() if all(isinstance(student, str) for student in listed):
                    return roster_of(listed)
            raise SymdpError("students: expected the path of a roster, or a list of ids")
    if isinstance(students, str | os.PathLike):
        return roster_in(expanded(students))
    if not isinstance(students, Iterable):
        raise SymdpError(f"students: expected the path of a roster, or a list of ids, not {students!r:.80}")
    return roster_of(students)
