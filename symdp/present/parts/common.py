"""Names that have moved."""

from symdp.model.mdp import MDP
from symdp.model.question import minimizes
from symdp.present.parts.abridging import omitted, shown
from symdp.present.parts.data import keyed
from symdp.present.parts.symbols import GAMMA
from symdp.present.parts.words import Words, counted, listed, settings

__all__ = ["GAMMA", "Words", "counted", "keyed", "listed", "omitted", "payoff", "settings", "shown"]


def payoff(mdp: MDP, minimize: bool | None = None) -> str:
    """Return what the model's numbers are called: "cost" or "reward"."""
    return "cost" if minimizes(mdp, minimize) else "reward"
