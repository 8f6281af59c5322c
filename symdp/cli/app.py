"""The commands, and how a run ends."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from symdp import __version__
from symdp.cli.plumbing.groups import flattened
from symdp.cli.plumbing.progress import showing_progress
from symdp.errors import SymdpError

BAD_INPUT = 2

# Each command, under its job in the help, and the module that has a function of that name
_COMMANDS = {
    "Main commands": {
        "evaluate": "questions.evaluation",
        "solve": "questions.optimality",
        "derive": "writing.derivations",
        "draw": "writing.figures",
        "explore": "writing.documents",
        "check": "checking",
    },
    "Models": {
        "models": "models",
        "inspect": "models",
        "convert": "models",
        "rewrite": "models",
    },
    "Teaching": {
        "exam": "teaching",
        "worksheet": "teaching",
        "grade": "teaching",
        "macros": "writing.documents",
        "preamble": "writing.documents",
    },
    "Policies and rewards": {
        "compare": "questions.optimality",
        "mix": "questions.evaluation",
        "best-parameter": "questions.sensitivity",
        "change-rewards": "questions.sensitivity",
        "gradient": "questions.sensitivity",
        "linear-program": "questions.optimality",
    },
    "Step by step": {
        "iterate": "questions.iteration",
        "policy-iteration": "questions.iteration",
        "horizon": "questions.iteration",
        "greedy-loss": "questions.iteration",
    },
    "Chains and the long run": {
        "chain": "questions.chains",
        "on-policy": "questions.chains",
        "long-run": "questions.average_reward",
        "blackwell": "questions.average_reward",
    },
    "Episodes and returns": {
        "returns": "questions.returns",
        "replay": "questions.returns",
        "sample": "questions.returns",
        "distribution": "questions.returns",
        "variance": "questions.returns",
    },
    "Learning": {
        "learn": "questions.learning",
        "estimate": "questions.learning",
        "approximate": "questions.learning",
    },
}
MODULES = {name: module for job in _COMMANDS.values() for name, module in job.items()}


class _ByJob(TyperGroup):
    """Lists the commands under their jobs, each with the whole first line of its docstring."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:  # their types depend on the version of typer
        width = max(map(len, self.commands))
        for job, names in _COMMANDS.items():
            with formatter.section(job):
                helps = {name: self.commands[name].help or "" for name in names if name in self.commands}
                formatter.write_dl([(name.ljust(width), text.partition("\n")[0]) for name, text in helps.items()])


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"symdp {__version__}")
        raise typer.Exit


def _symdp(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Exact, symbolic analysis of finite Markov decision processes.

    MODEL is a file, or one of the names that `symdp models` lists.
    The exit status is 0 when done, 1 when a checked answer is wrong, and 2 on bad input.

    \b
    Example:
      symdp evaluate recycling_robot --policy careful
    """


def application(wanted: str | None = None) -> typer.Typer:
    """Return the command line. If a known command is wanted, it is the only one that is imported."""
    app = typer.Typer(
        name="symdp", cls=_ByJob, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_symdp)
    for name in [wanted] if wanted and wanted in MODULES else MODULES:
        command = getattr(import_module(f"symdp.cli.{MODULES[name]}"), name.replace("-", "_"))
        app.command(name)(flattened(command))
    return app


def run(arguments: Sequence[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # formulas have Greek letters, whatever the locale
    try:
        with showing_progress():
            application(*arguments[:1])(arguments, prog_name="symdp")
    except SymdpError as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(BAD_INPUT)
