"""The marker's decisions. A run adds the answers that need one to the end of the file, and changes nothing else."""

import os
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from symdp.errors import SymdpError
from symdp.formats.disk import read_text
from symdp.formats.files.document import Entries, Items, parse_yaml
from symdp.model.labels import unknown
from symdp.model.notes import note
from symdp.teaching.marking.grades import Doubt, in_decimals
from symdp.teaching.marking.scheme import amount
from symdp.teaching.questions import File, refuse_unknown
from symdp.typeset.formula.escape import visible
from symdp.wording import names

_KEYS = ("question", "answer", "student", "read_as", "points", "comment")
_OPENING = """\
# Answers that need a marker. For each, fill in read_as or points, and run the same command again.
#   read_as: what the answer means. It is then marked as usual, against each student's own variant.
#   points: what it earns, whatever the variant.
#   comment: for the student's feedback.
# To change any other mark, add an entry with its question, and its student or its answer.
"""


class Decision(NamedTuple):
    read_as: str = ""
    points: Fraction | None = None
    comment: str = ""
    line: int = 0

    @property
    def is_made(self) -> bool:
        return bool(self.read_as or self.comment) or self.points is not None


class Decisions:
    """A file's decisions, by question, answer and student. ``worth`` has each question's points."""

    def __init__(self, path: Path | None, worth: Mapping[str, Fraction]) -> None:
        self.path, self._worth = path, worth
        # Path.exists raises for a name that is too long
        self._text = read_text(path) if path and os.path.exists(path) else _OPENING  # noqa: PTH110
        self._entries: dict[tuple[str, str | None, str | None], Decision] = {}
        self._used: set[Decision] = set()
        if path and (root := parse_yaml(self._text, str(path))) is not None:
            file = File(path, root)
            if not isinstance(root, Items) or not all(isinstance(entry, Entries) for entry in root):
                raise SymdpError(f"{path}: expected a list of decisions, each of which starts with '- question:'")
            for k, entry in enumerate(root):
                assert isinstance(entry, Entries)
                with file.about("", k):
                    self._add(entry, root.lines[k])

    def _add(self, entry: Entries, line: int) -> None:
        refuse_unknown(entry, _KEYS)
        if wrong := next((key for key, value in entry.items() if not isinstance(value, str | None)), None):
            raise SymdpError(f"{wrong}: expected text; put it in quotes")
        question, answer, student, read_as, points, comment = (str(entry.get(key) or "").strip() for key in _KEYS)
        if question not in self._worth:
            raise SymdpError(unknown("question", question, self._worth))
        if not student and entry.get("answer") is None:
            raise SymdpError("give the answer or the student that this is about")
        if read_as and points:
            raise SymdpError("give either read_as or points")
        earned = amount(points, "points") if points else None
        if earned is not None and earned > self._worth[question]:
            raise SymdpError(f"points: {question} is worth {in_decimals(self._worth[question])}, not {points}")
        key = question, None if entry.get("answer") is None else answer, student.casefold() or None
        decision, earlier = Decision(read_as, earned, comment, line), self._entries.get(key, Decision())
        if earlier.is_made and decision.is_made:
            raise SymdpError(f"this is decided on line {earlier.line} too")
        self._entries[key] = earlier if earlier.is_made else decision

    def about(self, question: str, answer: str, student: Hashable) -> Decision:
        """Return what was decided. A decision for one student comes before one for all who gave an answer."""
        who = str(student).casefold()
        keys = ((question, answer.strip(), who), (question, None, who), (question, answer.strip(), None))
        made = [found for key in keys if (found := self._entries.get(key)) and found.is_made]
        self._used.update(made)
        comment = next((decision.comment for decision in made if decision.comment), "")
        ruling = next((each for each in made if each.read_as or each.points is not None), Decision())
        return ruling._replace(comment=comment)

    def note_unused(self) -> None:
        for decision in self._entries.values():
            if decision.is_made and decision not in self._used:
                note(f"{self.path}, line {decision.line}: this decision fits no answer")

    def extended(self, review: Iterable[Doubt]) -> str | None:
        """Return the file's text with an open entry for each answer that it lacks, or None if it lacks none."""
        import yaml

        def quoted(text: str) -> str:
            return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=2**31).strip()

        added = [
            f"\n- question: {quoted(doubt.question)}\n"
            f"  answer: {quoted(doubt.answer.strip())}\n"
            f"  # From {visible(names(doubt.students, 4))}\n"
            f"  # {visible(doubt.cause)[:200]}\n"
            "  read_as:\n  points:\n  comment:\n"
            for doubt in review
            if (doubt.question, doubt.answer.strip(), None) not in self._entries
        ]
        if not added:
            return None
        text = self._text.removesuffix("\n") + "\n" + "".join(added)
        try:
            parse_yaml(text, str(self.path))
        except SymdpError:
            raise SymdpError(f"{self.path}: to be added to, each decision must start its line with '- '") from None
        return text
