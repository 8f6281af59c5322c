"""`explore`: one HTML file in which a reader drags γ, and watches the policy change."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import sympy

from symdp.analysis.solver.cover import SECONDS, deadline_after
from symdp.errors import SymdpError
from symdp.model.mdp import MDP, Number
from symdp.model.question import At, Question, instantiate
from symdp.present.page.contents import TooManySymbols, contents
from symdp.present.page.picture import picture
from symdp.present.parts.words import counted, settings
from symdp.typeset.diagram.lettering import inline, series
from symdp.typeset.document.web.page import page
from symdp.typeset.formula.escape import visible
from symdp.typeset.formula.printers.mathml import wrapping

_FILES = files("symdp.present.page")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+)\.js";\n', re.MULTILINE)


@dataclass(frozen=True)
class Page:
    """A web page that needs no other file. ``str(page)`` is its HTML, and a notebook shows it in a frame."""

    title: str
    html: str = field(repr=False)

    def __str__(self) -> str:
        return self.html

    def _repr_html_(self) -> str:
        frame = f'title="{escape(self.title)}" width="100%" height="900" style="border: 0"'
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'


def explore(
    mdp: MDP,
    *,
    at: At = None,
    gamma: Number | None = None,
    minimize: bool | None = None,
    title: str | None = None,
    seconds: float = SECONDS,
) -> Page:
    """Return a web page with a slider for γ and for each other symbol, on which the values and the policy follow.

    Parameters
    ----------
    mdp : MDP
        The model. If its discount is a number, γ's slider starts there.
    at, gamma : optional
        Values for some of the parameters, and for the discount. These get no slider.
    minimize : bool, optional
        Read the rewards as costs. By default the model's objective decides.
    title : str, optional
        The page's heading. A last part in brackets, such as a source, is set small beside it.
    seconds : float, optional
        The time allowed for the closed forms. After it, the error says which symbols to fix.

    Returns
    -------
    Page
        ``str(page)`` is the HTML, to be saved as UTF-8. A notebook shows the page.

    Examples
    --------
    >>> mdp = MDP([("s", "now", "end", 1, 2), ("s", "wait", "s", 1, 1)], terminal=["end"])
    >>> str(explore(mdp, title="Now or never")).splitlines()[0]
    '<!DOCTYPE html>'
    """
    deadline_after(seconds)  # refuses a bad time
    if not isinstance(title, str | None):
        raise SymdpError(f"title: expected text, not {title!r:.80}")
    question = instantiate(mdp, at=at, gamma=gamma, minimize=minimize)
    if gamma is None and mdp.gamma.is_Rational and "gamma" not in mdp._known_symbols:
        with suppress(TooManySymbols):  # then the model keeps its own discount
            freed = instantiate(mdp, at=at, gamma="gamma", minimize=minimize)
            return _page(freed, mdp.gamma, title, seconds)
    return _page(question, None, title, seconds)


def _page(question: Question, discount: sympy.Expr | None, title: str | None, seconds: float) -> Page:
    mdp = question.mdp
    data: Any = contents(question, discount, seconds)
    has_choices = data["views"][0]["policy"] is None
    title = title or f"A Markov {'decision' if has_choices else 'reward'} process"
    heading, *asides = filter(None, re.split(r"(?<=.) \(([^()]+)\)$", title))
    fixed = [wrapping(series(*map(inline, lines)), 140)] if (lines := settings(mdp, question.at)) else []
    slider = Template(_read("slider.html"))
    body = Template(_read("body.html")).substitute(
        costs=" costs" if question.minimize else "",
        title=_text(heading),
        subtitle=" · ".join([*map(_text, asides), counted(len(mdp.states), "state"), *fixed]),
        picture=picture(mdp),
        policies=_options(["optimal" if view["policy"] is None else view["policy"] for view in data["views"]]),
        policies_hidden="" if has_choices else " hidden",
        sliders="".join(
            slider.substitute(index=k, name=s["name"]["ml"], text=_text(s["name"]["text"]), step=s["step"])
            for k, s in enumerate(data["symbols"])
        ),
        symbols=_options([symbol["name"]["text"] for symbol in data["symbols"]]),
        states=_options([state["name"]["text"] for state in data["states"]]),
        # Only "<!" and "</" can end a script early, and a backslash keeps them the same in JSON.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        .replace("</", "<\\/")
        .replace("<!", "\\u003c!"),
    )
    return Page(title, page(title, body, css=_read("explore.css"), script="".join(_modules("main", {}).values())))


def _read(name: str) -> str:
    return _FILES.joinpath(name).read_text(encoding="utf-8")


def _text(text: str) -> str:
    return escape(visible(text))


def _options(texts: list[str]) -> str:
    return "".join(f"<option>{_text(text)}</option>" for text in texts)


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """Gather a module after those that it imports, so that together they are one. Their top-level names must differ."""
    source = _read(f"script/{name}.js")
    for needed in _IMPORT.findall(source):
        if needed not in found:
            _modules(needed, found)
    found[name] = _IMPORT.sub("", source)
    return found
