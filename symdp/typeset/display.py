"""How models, results and derivations show themselves, by code that is imported when it is first needed."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache, singledispatch
from importlib import import_module
from inspect import get_annotations
from typing import Generic, Protocol, TypeAlias, TypeVar

from symdp.errors import SymdpError
from symdp.typeset.document.blocks import Report
from symdp.typeset.document.render import render
from symdp.typeset.document.style import Style

Json: TypeAlias = Mapping[str, "Json"] | Sequence["Json"] | str | int | bool | None
JsonObject: TypeAlias = dict[str, Json]

_Options = TypeVar("_Options")
_Shown = TypeVar("_Shown")
_Thing = TypeVar("_Thing")

# Where the classes of each package are shown, with {} for the rest of their module's name
_HOMES = {
    "symdp.analysis.": "symdp.present.{}",
    "symdp.model.": "symdp.present.model.{}",
    "symdp.checking.": "symdp.checking.reports",
    "symdp.teaching.exams.": "symdp.teaching.handouts.papers",
    "symdp.teaching.marking.": "symdp.teaching.marking.reports",
}

_INTERACTIVE = Style(most_rows=30)
_ONE_DISPLAY = Style(most_rows=12)  # KaTeX gives up on a display after a thousand macros


@cache
def _import_home(module: str, suffix: str) -> None:
    """Import the module that shows the classes of ``module``, if there is one."""
    for package, pattern in _HOMES.items():
        if module.startswith(package):
            home = pattern.format(module.removeprefix(package)) + suffix
            try:
                import_module(home)
            except ModuleNotFoundError as error:
                if not f"{home}.".startswith(f"{error.name}."):
                    raise


class Presenter(Generic[_Options, _Shown]):
    """A function that dispatches on the class of what it shows, once the homes of that class and its bases are loaded.

    ``suffix`` names a second module beside each home, which only this presenter loads.
    """

    def __init__(self, expected: str, suffix: str = "") -> None:
        def refuse(thing: object, options: _Options) -> _Shown:
            raise SymdpError(f"{expected}, not {type(thing).__name__}")

        self._functions, self._suffixes = singledispatch(refuse), ("", suffix)

    def register(self, function: Callable[[_Thing, _Options], _Shown]) -> Callable[[_Thing, _Options], _Shown]:
        """Use ``function`` for the class with which its first argument is annotated."""
        shown_class, *_ = get_annotations(function, eval_str=True).values()
        return self._functions.register(shown_class, function)

    def function_for(self, thing: object) -> Callable[[object, _Options], _Shown]:
        for base in type(thing).__mro__:
            for suffix in self._suffixes:
                _import_home(base.__module__, suffix)
        return self._functions.dispatch(type(thing))

    def __call__(self, thing: object, options: _Options) -> _Shown:
        return self.function_for(thing)(thing, options)


report = Presenter[Style, Report]("expected a model, a result or a derivation to show")
data = Presenter[Style, Json]("expected a model, a result or a derivation for JSON")


def to_json(result: object, *, digits: int | None = None) -> str:
    """Return the text that ``--format json`` prints. Exact numbers and formulas are strings that sympy can read.

    Parameters
    ----------
    result : object
        A model, a policy, a derivation, or the result of any question.
    digits : int, optional
        Also give the values as decimals of this many places, under keys that end in ``_decimal``.

    Returns
    -------
    str
        One JSON document, which ends in a newline.

    Examples
    --------
    >>> import json, symdp
    >>> values = symdp.evaluate(symdp.catalog.load("left_right"), "right", gamma="0.9")
    >>> json.loads(to_json(values))["v"]["top"]
    '180/19'
    """
    return json.dumps(data(result, Style(digits=digits)), indent=2, ensure_ascii=False) + "\n"


class _PrettyPrinter(Protocol):
    def text(self, text: str, /) -> None: ...


class Displayable:
    """Prints as its report, and shows as maths in a notebook, where a large one is abridged."""

    __slots__ = ()

    def __str__(self) -> str:
        style = Style()
        return render(report(self, style), "text", style).rstrip("\n")

    def _repr_pretty_(self, printer: _PrettyPrinter, cycle: bool) -> None:
        printer.text(render(report(self, _INTERACTIVE), "text", _INTERACTIVE).rstrip("\n"))

    def _repr_markdown_(self) -> str:
        return render(report(self, _INTERACTIVE), "markdown", _INTERACTIVE)

    def _repr_latex_(self) -> str:
        return render(report(self, _ONE_DISPLAY), "maths", _ONE_DISPLAY)
