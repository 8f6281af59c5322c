"""Drawing models and results."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from typer import Option

import symdp
from symdp.analysis.iteration.value_iteration import Sweeps
from symdp.analysis.optimality.over_parameter import varying
from symdp.cli.plumbing.inputs import Between, Minimize, ModelAndPolicy, Over
from symdp.cli.plumbing.lists import action_of, settings_of, state_of
from symdp.cli.plumbing.output import NumericOutput
from symdp.cli.questions.optimality import optimum_of
from symdp.errors import SymdpError
from symdp.formats.pdf import as_pdf
from symdp.model.question import instantiate
from symdp.present.figures.draw import Drawn, generic_name
from symdp.present.figures.figure import Figure
from symdp.typeset.document.as_latex import as_cropped

_DOTS_TO_AN_INCH = 300
_BY_ENDING = {".tex": "latex", ".tikz": "latex", ".pdf": "latex", ".gv": "dot", ".md": "markdown", ".qmd": "markdown"}
_BY_ENDING |= {f".{name}": name for name in ("svg", "dot", "png", "html", "json")}


@dataclass(frozen=True, kw_only=True)
class FigureOutput(NumericOutput):
    """The format of a figure, and its file."""

    format: Annotated[
        Literal["latex", "slides", "svg", "dot", "png", "markdown", "html", "json"] | None,
        Option(help="Default: by the ending of -o, or else latex."),
    ] = None

    @property
    def chosen(self) -> str:
        return self.format or _BY_ENDING.get(self.ending, "latex")

    def check(self) -> None:
        ending, implied = self.ending, _BY_ENDING.get(self.ending)
        if self.format is None and ending and implied is None:
            cure = "use .tex, .svg, .pdf, .png, .html or .dot, or give --format"
            raise SymdpError(f"-o: a figure cannot be a {ending} file; {cure}")
        if (
            ending in (".pdf", ".png", ".svg")
            and self.chosen != implied
            and (ending, self.chosen) != (".pdf", "slides")
        ):
            raise SymdpError(f"--format {self.format} cannot go in a {ending} file")
        if self.document and self.chosen not in ("latex", "slides"):
            raise SymdpError(f"--document writes LaTeX, so it cannot go with {self.chosen}")
        if self.chosen == "png" and self.output is None:
            raise SymdpError("a PNG needs a file; write it with -o FILE.png")

    def send(self, figure: Figure) -> None:
        if self.chosen == "png":
            image = io.BytesIO()
            figure.matplotlib().savefig(image, format="png", dpi=_DOTS_TO_AN_INCH, metadata={"Software": None})
            self.write(image.getvalue())
        elif self.chosen in ("svg", "dot"):
            self.write(figure.svg if self.chosen == "svg" else figure.dot)
        elif self.chosen == "latex" and self.ending == ".pdf" and not self.document:
            self.write(as_pdf(as_cropped(figure.block)))
        else:
            self.emit(figure)


def draw(
    model: ModelAndPolicy,
    output: FigureOutput,
    kind: Annotated[
        Literal["graph", "grid", "arrows", "backup", "plot"] | None,
        Option(help="Default: a grid if there is one, else a graph."),
    ] = None,
    optimal: Annotated[bool, Option("--optimal", help="Show the optimal values and actions.")] = False,
    state: Annotated[
        list[str] | None,
        Option("--state", metavar="STATE", help="The root of a backup, or a state to plot or to draw around."),
    ] = None,
    action: Annotated[str | None, Option("--action", metavar="ACTION", help="Back up this action.")] = None,
    position: Annotated[list[str] | None, Option(metavar="STATE=X,Y", help="Place a state. Repeatable.")] = None,
    sweeps: Annotated[int | None, Option(metavar="N", help="Plot the error of the first N sweeps.")] = None,
    over: Over = None,
    between: Between = None,
    minimize: Minimize = None,
) -> None:
    """Draw a graph, a grid, a backup diagram or a plot.

    MODEL may also be loop, episode, v_pi, q_pi, v_star or q_star, for the book's general diagrams.
    -o takes .tex, .svg, .png, .html, .dot and .pdf, which is cropped to the figure.

    \b
    Examples:
      symdp draw recycling_robot --policy careful -o robot.svg
      symdp draw gridworld_5x5 --optimal --gamma 0.9 -o optimum.tex
      symdp draw recycling_robot --kind backup --state low -o backup.pdf
      symdp draw left_right --over gamma -o values.png
      symdp draw racing_car --gamma 0.9 --sweeps 20 -o error.svg
    """
    if optimal and model.policy_text is not None:
        raise SymdpError("give --policy or --optimal, not both")
    if generic_name(model.model) and not Path(model.model).is_file():
        if any(
            (kind, optimal, state, action, position, sweeps, over, between, minimize, model.terminal, model.rewards)
        ):
            raise SymdpError(f"{model.model} is a general diagram, so it takes no flags about a model")
        output.send(symdp.draw(model.model, policy=model.policy_text, **model.given))
        return
    mdp = model.mdp
    states = [state_of(mdp, text) for text in state or ()]
    places = settings_of(position, "--position", "STATE=X,Y, such as high=0,1", lambda text: state_of(mdp, text))
    extras: dict[str, Any] = {
        "state": states or None,
        "action": action if action is None or not states else action_of(mdp, states[0], action),
        "positions": {label: pair.strip(" ()").split(",") for label, pair in places.items()} if places else None,
    }
    kind = kind or ("plot" if over or between else None)
    thing: Drawn | Sweeps
    if sweeps is None:
        thing = _subject(model, kind, optimal, over, minimize)
    elif over is None:
        thing = symdp.iterate(mdp, model.policy, minimize=minimize, **model.given).table(sweeps)
    else:
        raise SymdpError("give --sweeps or --over, not both")
    if thing is mdp:
        extras |= {"policy": model.policy, **model.given}
    output.send(symdp.draw(thing, kind, between=between, digits=output.digits, **extras))


def _subject(model: ModelAndPolicy, kind: str | None, optimal: bool, over: Over, minimize: Minimize) -> Drawn:
    """Return the result that the flags ask for, or the model itself if there are no values to show."""
    mdp, policy, given = model.mdp, model.policy, model.given
    has_choices = any(len(actions) > 1 for actions in mdp.actions.values())
    question = instantiate(mdp, **given) if policy is None else instantiate(mdp, policy, **given)
    symbols = question.domain.symbols
    if optimal or (kind in ("plot", "arrows") and policy is None and has_choices):
        if kind == "backup" and symbols and minimize is None:
            return mdp
        if len(symbols) > 2 and over is None:
            left = ", ".join(map(str, symbols))
            raise SymdpError(f"a figure of the optimum can show two symbols, and {left} are left; set some with --at")
        return cast("Drawn", optimum_of(mdp, given, over, minimize=minimize))
    if minimize is not None:
        raise SymdpError("--minimize or --maximize goes with --optimal")
    if over is not None:
        varying(mdp, question, over)
    asked = policy is not None or (model.gamma is not None and not has_choices)
    return symdp.evaluate(mdp, policy, **given) if kind == "plot" or (asked and not symbols) else mdp
