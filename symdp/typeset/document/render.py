"""From a report to the text of one format."""

from symdp.algebra.collector import collector_paused
from symdp.errors import SymdpError, suggestion
from symdp.typeset.document.as_beamer import as_beamer
from symdp.typeset.document.as_latex import as_latex
from symdp.typeset.document.as_markdown import as_markdown, as_maths
from symdp.typeset.document.as_text import as_csv, as_text
from symdp.typeset.document.blocks import Report
from symdp.typeset.document.style import Style


def _main_table(report: Report, style: Style) -> str:
    if report.table is None:
        raise SymdpError("format 'csv': there is no table to write here; use text, latex, markdown or json")
    return as_csv(report.table)


def _page(report: Report, style: Style) -> str:
    from symdp.typeset.document.as_html import as_html

    return as_html(report, style)


_WRITERS = {
    "text": as_text,
    "latex": as_latex,
    "slides": as_beamer,
    "markdown": as_markdown,
    "html": _page,
    "csv": _main_table,
    "maths": as_maths,
}


@collector_paused()
def render(report: Report, format: str, style: Style) -> str:
    """Return the report as "text", "latex", "slides", "markdown", "html", "csv", or "maths": a notebook's display."""
    if format not in _WRITERS:
        raise SymdpError(f"unknown format {format!r}{suggestion(format, _WRITERS)}")
    return _WRITERS[format](report, style)
