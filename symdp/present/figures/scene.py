"""A model, with whatever is to be shown on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import sympy

from symdp.algebra.numbers.field import Point
from symdp.model.labels import Action, State
from symdp.model.mdp import MDP
from symdp.model.policy import Policy
from symdp.present.figures.words import caption
from symdp.present.parts.policies import choosing
from symdp.typeset.diagram.geometry import ACCENT, BLACK, GREY, Colour
from symdp.typeset.formula.nodes import Node


@dataclass(frozen=True)
class Scene:
    """``chosen`` holds the actions to mark: a ``policy``'s, or all that are ``optimal``, or all that are greedy."""

    mdp: MDP
    at: Point
    policy: Policy | None = None
    chosen: Mapping[State, tuple[Action, ...]] | None = None
    values: Mapping[State, sympy.Expr] | None = None
    value_name: Node | None = None
    optimal: bool = False
    minimize: bool = False
    q: Mapping[tuple[State, Action], sympy.Expr] | None = field(default=None, repr=False)

    @cached_property
    def has_choices(self) -> bool:
        return bool(choosing(self.mdp))

    @property
    def caption(self) -> tuple[Node, ...]:
        """A line that says which values are shown, if any are."""
        return caption(self.value_name, self.mdp, self.at, costs=self.minimize) if self.value_name else ()

    @property
    def subject(self) -> str:
        """What is shown, in words."""
        values = "costs" if self.minimize else "values"
        if self.optimal:
            return f"Optimal {values} and policy"
        if self.values is None:
            return "" if self.policy is None else "A policy"
        if not self.has_choices:
            return values.title()
        return f"{values.title()} and their greedy policy" if self.policy is None else f"The {values} of a policy"

    def colour(self, state: State, action: Action) -> Colour:
        if self.chosen is None or not self.has_choices:
            return BLACK
        return ACCENT if action in self.chosen[state] else GREY
