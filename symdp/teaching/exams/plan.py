"""What an exam file says, checked, with nothing yet solved or drawn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import sympy

from symdp.checking.setting import Setting
from symdp.model.mdp import MDP
from symdp.model.validation import name_of
from symdp.teaching.questions import File

NUMBER_WISHES = ("whole", "decimals", "denominators")


@dataclass(frozen=True)
class Wish:
    """One entry of ``want``. ``text`` is as it was typed, and ``value`` is a limit or the name of a symbol."""

    kind: Literal["whole", "decimals", "denominators", "unique", "breakpoint", "condition"]
    text: str
    value: int | str = ""
    place: str = ""


@dataclass(frozen=True, eq=False)
class Subject:
    """A model and its story. ``setting`` has all that does not vary put in, and ``show`` is what a paper has of it."""

    name: str
    mdp: MDP
    setting: Setting
    story: str = ""
    show: tuple[str, ...] | None = None
    place: str = ""


@dataclass(frozen=True, eq=False)
class Item:
    """A question of every variant.

    ``options`` are the checker's, with the exam's defaults. ``setting`` is its model with all that does not vary put
    in, or None if it gives its ``answer`` outright. The ``free`` symbols get no value in it, though they vary.
    """

    name: str
    subject: Subject
    options: Mapping[str, Any]
    setting: Setting | None
    text: str = ""
    points: sympy.Expr = sympy.S.One
    free: tuple[str, ...] = ()
    wishes: tuple[Wish, ...] = ()
    lines: int | None = None  # of room to answer
    choices: int | None = None  # how many to offer, if it is multiple choice
    place: str = ""
    credit: Any = None  # as the file has it, for marking

    @property
    def base(self) -> Setting:
        """Its own setting or, if it gives its answer outright, that of its model."""
        return self.setting or self.subject.setting


@dataclass(frozen=True, eq=False)
class Plan:
    """``candidates`` has the values that each varied name may take, and ``in_decimals`` those that were typed so."""

    title: str
    items: tuple[Item, ...]
    candidates: Mapping[str, tuple[sympy.Rational, ...]]
    wishes: tuple[Wish, ...] = ()
    fair: bool = True
    instructions: str = ""
    in_decimals: frozenset[str] = frozenset()
    spellings: Mapping[str, str] = field(default_factory=dict)  # the names of symbols that vary calls r(s, a) and so on
    working: Mapping[str, Any] = field(default_factory=dict)  # for derive
    file: File | None = None
    credit: Any = None

    @property
    def subjects(self) -> tuple[Subject, ...]:
        return tuple(dict.fromkeys(item.subject for item in self.items))

    @property
    def points(self) -> sympy.Expr:
        return sympy.Add(*(item.points for item in self.items))


def discount_name(mdp: MDP) -> str:
    return name_of(mdp.gamma) if mdp.gamma.is_Symbol else "gamma"
