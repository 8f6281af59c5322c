"""Setting exams and problem sheets, and marking a class's answers."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import symdp
from symdp.cli.checking import Strictness
from symdp.cli.plumbing.inputs import Minimize, ModelAndPolicy
from symdp.cli.plumbing.output import NumericOutput, Output
from symdp.cli.plumbing.working import Working
from symdp.errors import SymdpError
from symdp.formats import registry
from symdp.formats.disk import as_path
from symdp.formats.files.document import is_document
from symdp.model.notes import note
from symdp.teaching.exams.reading import is_exam
from symdp.teaching.questions import File
from symdp.typeset.document.style import Style

_SHEET_WIDTH = 440.0  # pt, within the margins of A4


@dataclass(frozen=True, kw_only=True)
class ExamOutput(Output):
    """The output of an exam: a whole document, or a quiz."""

    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Papers as .pdf, .tex or .html; a quiz as .xml (Moodle) or .zip (Canvas); the answers as .csv.",
        ),
    ] = None

    @property
    def quiz(self) -> registry.Format | None:
        known = registry.BY_ENDING.get(self.ending)
        return known if known and known.quiz else None

    @property
    def style(self) -> Style:
        style = super().style
        return replace(style, document=True, width=_SHEET_WIDTH) if style.document or self.ending == ".tex" else style

    def check(self) -> None:
        if self.quiz is None:
            super().check()
        elif self.format or self.document:
            raise SymdpError(f"-o {self.output} is a quiz, so it cannot go with --format or --document")


@dataclass(frozen=True, kw_only=True)
class _Drawing:
    """How an exam's variants are drawn. Marking needs the same as setting."""

    variants: Annotated[int | None, Option(metavar="N", help="How many an exam has. Default: its own, or 1.")] = None
    seed: Annotated[int | None, Option(metavar="N", help="The same seed gives the same variants.")] = None
    students: Annotated[Path | None, Option(metavar="ROSTER", help="The students, who each get a paper.")] = None

    @property
    def flags(self) -> list[str]:
        return [f"--{name} {value}" for name, value in asdict(self).items() if value is not None]


def exam(
    file: Annotated[Path, Argument(metavar="FILE", help="The exam, in YAML.")],
    output: ExamOutput,
    drawing: _Drawing,
    part: Annotated[Literal["both", "papers", "key"], Option(help="What to write.")] = "both",
) -> None:
    """Make an exam's papers and keys, or its quiz.

    \b
    Examples:
      symdp exam exam.yaml --variants 6 --part papers -o papers.pdf
      symdp exam exam.yaml --students roster.csv --part key -o key.pdf
      symdp exam exam.yaml --variants 50 -o moodle.xml
    """
    if output.quiz and part != "both":
        raise SymdpError(f"--part: a quiz holds its own answers, so {output.output} has no parts")
    made = symdp.exam(file, **asdict(drawing))
    if output.quiz:
        from symdp.teaching.handouts.quizzes import quiz

        output.write(registry.imported(output.quiz.quiz)(quiz(made)))
    else:
        output.emit(made if part == "both" else getattr(made, part))
    if flags := drawing.flags:
        note(f"to mark these, give `symdp grade` {' '.join(flags)} too, or put the same in {file.name}")


def worksheet(
    model: ModelAndPolicy,
    working: Working,
    output: NumericOutput,
    variants: Annotated[int, Option(metavar="N", help="How many sheets, with other numbers.")] = 1,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same sheets.")] = 0,
    part: Annotated[Literal["both", "problems", "solutions"], Option(help="What to write.")] = "both",
    title: Annotated[str, Option(metavar="TEXT", help="The heading of each sheet.")] = "Worksheet",
) -> None:
    """Make a problem sheet and its solutions.

    Each variant gives other round values to the symbols that --at and --gamma leave.

    \b
    Examples:
      symdp worksheet recycling_robot --variants 3 --seed 7 --part problems -o sheets.pdf
      symdp worksheet recycling_robot --variants 3 --seed 7 --part solutions -o key.pdf
    """
    made = symdp.worksheet(
        model.mdp, model.policy, variants=variants, seed=seed, title=title, **working.manner, **model.given
    )
    output.emit(replace(made, part=part))


@dataclass(frozen=True, kw_only=True)
class _Subject(ModelAndPolicy):
    model: Annotated[str, Argument(metavar="EXAM|MODEL", help="An exam file, or else a model's name or file.")]


def grade(
    model: _Subject,
    table: Annotated[
        Path, Argument(metavar="SUBMISSIONS", help="A table of answers, or a Moodle, Canvas or Forms export.")
    ],
    drawing: _Drawing,
    strictness: Strictness,
    output: Output,
    into: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write gradebooks, feedback and the answers to review here.")
    ] = None,
    decisions: Annotated[
        Path | None, Option(metavar="FILE", help="The marker's decisions. Default: decisions.yaml in that folder.")
    ] = None,
    attempt: Annotated[Literal["last", "first", "best"], Option(help="Which of a student's attempts counts.")] = "last",
    student: Annotated[str | None, Option(metavar="COLUMN", help="The column that names the students.")] = None,
    by: Annotated[Literal["student", "answer", "question"], Option(help="What has a row of its own.")] = "student",
    questions: Annotated[
        Path | None, Option(metavar="FILE", help="With a model: the questions, in YAML. Default: the column titles.")
    ] = None,
    minimize: Minimize = None,
) -> None:
    """Mark a class's answers, for a gradebook and feedback.

    \b
    Examples:
      symdp grade examples/exam/exam.yaml examples/exam/responses.csv --into marked
      symdp grade left_right answers.csv --gamma 0.9
      symdp grade left_right answers.csv --questions quiz.yaml --by answer --hint -o feedback.csv
    """
    path = as_path(model.model)
    subject: object
    if path and is_document(path) and is_exam(File.read(path)):
        if model.policy_text or model.terminal or model.rewards:
            raise SymdpError("--policy, --terminal and --rewards cannot go with an exam, whose file names its model")
        subject, policy = symdp.exam(path, **asdict(drawing)), None
    elif flags := drawing.flags:
        raise SymdpError(f"{flags[0].split()[0]} goes with an exam file, and {model.model} is a model")
    else:
        subject, policy = model.mdp, model.policy
    grades = symdp.grade(
        subject,
        table,
        questions,
        student=student,
        policy=policy,
        minimize=minimize,
        attempt=attempt,
        decisions=decisions,
        into=into,
        **model.given,
        **asdict(strictness),
    )
    output.emit(grades.by(by))
