"""Files in one format of their own: look-ups and settings for a lecturer's LaTeX, and a page to explore."""

import sys
from pathlib import Path
from typing import Annotated, cast

from typer import Option

import symdp
from symdp import catalog
from symdp.analysis.evaluation.values import Evaluation
from symdp.analysis.optimality.optimal_values import Optimum
from symdp.analysis.optimality.over_parameter import PiecewiseOptimum
from symdp.analysis.solver.cover import SECONDS
from symdp.cli.plumbing.inputs import Minimize, Model, ModelAndPolicy
from symdp.cli.questions.optimality import optimum_of
from symdp.errors import SymdpError
from symdp.formats.disk import write_file
from symdp.model.question import instantiate
from symdp.model.validation import name_of
from symdp.present.documents import macros as lookups
from symdp.typeset.document.style import Style
from symdp.typeset.document.tex.preamble import style_file

_File = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write to a .tex or .sty file.")]


def _check(output: Path | None) -> None:
    if output is not None and output.suffix.lower() not in (".tex", ".sty", ""):
        raise SymdpError(f"-o {output}: this command writes LaTeX, so name a .tex or a .sty file")


def _write(output: Path | None, text: str) -> None:
    if output is None:
        sys.stdout.write(text)
    else:
        write_file(output, text)


def macros(
    model: ModelAndPolicy,
    output: _File = None,
    digits: Annotated[int, Option(metavar="N", help="The places of \\mdpdecimal.")] = 2,
    decimals: Annotated[bool, Option("--decimals", help="Write 0.9 for 9/10, wherever that is exact.")] = False,
    q: Annotated[bool, Option("--q", help="Define \\mdpq and \\mdpqdecimal too.")] = False,
    prefix: Annotated[str, Option(metavar="LETTERS", help="Start the names so, for a second model.")] = "mdp",
    minimize: Minimize = None,
) -> None:
    """Define \\mdpvalue{STATE} and more for your own LaTeX.

    The values are those of --policy, or else the optimal ones.

    \b
    Examples:
      symdp macros recycling_robot --policy careful -o values.tex
      symdp macros gridworld_5x5 --gamma 0.9 --digits 1 --prefix grid
    """
    _check(output)
    Style(digits=digits)  # refuses a bad number of digits
    mdp, given = model.mdp, model.given
    result: Evaluation | Optimum | PiecewiseOptimum
    if model.policy is not None or all(len(actions) < 2 for actions in mdp.actions.values()):
        if minimize is not None:
            raise SymdpError("--minimize and --maximize choose a policy, and here there is none to choose")
        result = symdp.evaluate(mdp, model.policy, **given)
    else:
        if len(symbols := instantiate(mdp, **given).domain.symbols) > 1:
            left = ", ".join(map(name_of, symbols))
            raise SymdpError(f"the optimal policy depends on {left}; set all but one with --at, or give --policy")
        result = cast("Optimum | PiecewiseOptimum", optimum_of(mdp, given, minimize=minimize))
    _write(output, lookups.macros(result, prefix=prefix, digits=digits, q=q, decimals=decimals))


def preamble(output: _File = None) -> None:
    """Write the packages and settings that fragments use.

    \b
    Examples:
      symdp preamble -o symdp.sty
    """
    _check(output)
    _write(output, style_file())


def explore(
    model: Model,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write to an .html file.")] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The heading. Default: from the model's name.")] = None,
    minimize: Minimize = None,
    seconds: Annotated[float, Option(help="The time allowed for the closed forms.")] = SECONDS,
) -> None:
    """Write a web page with a slider for each symbol.

    The page is one file, and needs neither Python nor a network. A symbol that --gamma or --at sets has no slider.

    \b
    Examples:
      symdp explore gridworld_5x5 -o grid.html
      symdp explore russell_norvig_4x3 --gamma 1 -o world.html
    """
    if output is not None and output.suffix.lower() not in (".html", ".htm"):
        raise SymdpError(f"-o {output}: the page is HTML, so give a file that ends in .html")
    title = title or (catalog.describe(model.model) if model.model in catalog.names() else Path(model.model).stem)
    page = symdp.explore(model.mdp, minimize=minimize, title=title, seconds=seconds, **model.given)
    _write(output, str(page))
