"""Every file format, by its endings. ``load``, ``save``, ``symdp convert``, ``-o`` and the help all read this."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple


class Format(NamedTuple):
    """A format. Its functions are named as "module:function" under symdp.formats, and are ``imported`` for use."""

    name: str
    endings: str
    load: str | None = None  # (file, terminal, rewards) -> MDP
    save: str | None = None  # (mdp) -> str or bytes
    # Results are written by typeset.document's writer of this name (True), or by (CSV text) -> str or bytes
    report: bool | str = False
    quiz: str | None = None  # (courses.quiz.Quiz) -> str or bytes


_TABLE = "tables.transitions:load_table"

FORMATS = (
    Format("text", ".txt", report=True),
    Format("latex", ".tex", report=True),
    Format("slides", "", report=True),
    Format("pdf", ".pdf", report=True),
    Format("markdown", ".md .qmd", report=True),
    Format("html", ".html .htm", report=True),
    Format("yaml", ".yaml .yml", "files.loading:load_document", "files.saving:as_yaml"),
    Format("json", ".json", "files.loading:load_document", "files.saving:as_json", report=True),
    Format("csv", ".csv", _TABLE, "tables.saving:as_csv", report=True),
    Format("tsv", ".tsv", _TABLE, "tables.saving:as_tsv", report="tables.saving:report_as_tsv"),
    Format("xlsx", ".xlsx", _TABLE, "tables.saving:as_xlsx", report="tables.saving:report_as_xlsx"),
    Format("drn", ".drn", load="checkers.drn:load_drn"),
    Format("cassandra", ".mdp .pomdp", load="checkers.cassandra:load_cassandra"),
    Format("prism explicit", ".tra", load="checkers.prism_explicit:load_explicit"),
    Format("prism", ".prism", save="checkers.prism:prism_text"),
    Format("moodle", ".xml", quiz="courses.moodle_xml:as_moodle"),
    Format("qti", ".zip", quiz="courses.qti:as_qti"),
)
BY_NAME = {format.name: format for format in FORMATS}
BY_ENDING = {ending: format for format in FORMATS for ending in format.endings.split()}

# Endings under which plain text would pass for something that it is not
_FOREIGN = """.doc .docx .odt .rtf .pages .epub .ppt .pptx .odp .xls .xlsm .ods .numbers .xhtml
.ipynb .rst .typ .toml .png .jpg .jpeg .gif .svg .eps .ps .dot .gz .npy .npz .mat .pkl .pickle .parquet .h5"""
FOREIGN_ENDINGS = frozenset(_FOREIGN.split())


def imported(function: object) -> Callable[..., Any]:
    """Return one of a format's functions."""
    found: Callable[..., Any] = resolve_name(f"symdp.formats.{function}")
    return found


def endings(use: Literal["load", "save", "report"]) -> str:
    """Return the endings of the formats that have that use, as words.

    >>> endings("save").startswith(".yaml, .yml, .json")
    True
    """
    *most, last = (ending for ending, format in BY_ENDING.items() if getattr(format, use))
    return f"{', '.join(most)} or {last}"
