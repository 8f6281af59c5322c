"""The options that say how a result is shown, and where."""

import sys
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from typer import Option

from symdp.errors import SymdpError, suggestion
from symdp.formats import registry
from symdp.formats.disk import write_file
from symdp.typeset.display import report, to_json
from symdp.typeset.document.render import render
from symdp.typeset.document.style import Style

_FORMATS = [format.name for format in registry.FORMATS if format.report and format.name != "pdf"]

# While this holds a list, results go there and nothing is written: `check --of` judges claims about them
CAUGHT: ContextVar[list[object] | None] = ContextVar("caught", default=None)

ActionValues = Annotated[bool, Option("--q", help="Show the action values too.")]
Compact = Annotated[bool, Option("--compact", help="Use the compact forms of books: matrices, or a Q-table.")]
Digits = Annotated[int | None, Option("--digits", metavar="N", help="Show N decimals beside exact numbers.")]
Save = Annotated[
    Path | None, Option("--save", metavar="FILE", help=f"Save the model too, as {registry.endings('save')}.")
]


@dataclass(frozen=True, kw_only=True)
class Output:
    """The format of a result, and its file."""

    format: Annotated[
        str | None,
        Option(
            metavar=f"[{'|'.join(_FORMATS)}]",
            help="The output format. Default: by the ending of -o, or else text.",
            autocompletion=lambda: _FORMATS,
        ),
    ] = None
    document: Annotated[
        bool, Option("--document", help="Write a whole LaTeX file: an article, or with --format slides a deck.")
    ] = False
    reveal: Annotated[bool, Option("--reveal", help="With --format slides, show the steps one by one.")] = False
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help=f"Write to a file, such as {registry.endings('report')}."),
    ] = None

    def __post_init__(self) -> None:
        if self.reveal and self.format != "slides":
            raise SymdpError("--reveal goes with --format slides")
        self.check()  # before the work, which may be long

    @property
    def ending(self) -> str:
        return self.output.suffix.lower() if self.output else ""

    @property
    def chosen(self) -> str:
        """The name of the format."""
        known = registry.BY_ENDING.get(self.ending)
        return self.format or ("latex" if self.style.document else known.name if known else "text")

    @property
    def style(self) -> Style:
        return Style(document=self.document or self.ending == ".pdf", reveal=self.reveal)

    def check(self) -> None:
        """Refuse options that cannot go together."""
        if self.format not in (None, *_FORMATS):
            hint = suggestion(self.format, _FORMATS) or f"; use {', '.join(_FORMATS)}"
            raise SymdpError(f"--format: {self.format!r} is not one of the formats{hint}")
        if self.style.document and self.format not in (None, "latex", "slides"):
            cause = "--document writes LaTeX" if self.document else "a .pdf file is made from LaTeX"
            raise SymdpError(f"{cause}, so it cannot go with --format {self.format}")
        known = registry.BY_ENDING.get(self.ending)
        if self.format is None and (not known.report if known else self.ending in registry.FOREIGN_ENDINGS):
            cure = f"use {registry.endings('report')}, or name a format with --format"
            if known and known.save:
                cure += "; `symdp convert` and --save write model files"
            raise SymdpError(f"-o {self.output}: this command writes no {self.ending} file; {cure}")

    def emit(self, thing: object, *, q: bool = False, compact: bool = False) -> None:
        """Write a model, a result or a derivation, with ``q`` its action values too."""
        if (caught := CAUGHT.get()) is not None:
            caught.append(thing)
            return
        style, format = replace(self.style, q=q, compact=compact), self.chosen
        if format == "json":
            self.write(to_json(thing, digits=style.digits))
            return
        shown, known = report(thing, style), registry.BY_NAME[format]
        if self.ending == ".pdf":
            from symdp.formats.pdf import as_pdf

            self.write(as_pdf(render(shown, format, style)))
        elif known.report is True:
            self.write(render(shown, format, style))
        elif shown.table is None:
            raise SymdpError(f"format {format!r}: there is no table to write here; use text, latex, markdown or json")
        else:
            self.write(registry.imported(known.report)(render(shown, "csv", style)))

    def write(self, content: str | bytes) -> None:
        if self.output is not None:
            write_file(self.output, content)
        elif isinstance(content, str):
            sys.stdout.write(content)
        else:
            raise SymdpError(f"--format {self.format} needs a file; write it with -o FILE.{self.format}")


@dataclass(frozen=True, kw_only=True)
class NumericOutput(Output):
    """The output of a result that has numbers to round."""

    digits: Digits = None

    @property
    def style(self) -> Style:
        return replace(super().style, digits=self.digits)
