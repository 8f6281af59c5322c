"""The letters that reports, derivations and figures share."""

from symdp.model.mdp import MDP
from symdp.model.processes import MRP
from symdp.typeset.formula.names import Label, Letters, Scripted, conditional, maths, name, subscripted
from symdp.typeset.formula.nodes import Atom, Operator

GAMMA, PI = name("gamma"), name("pi")
V_PI, Q_PI = subscripted("v", "pi"), subscripted("q", "pi")
V_STAR, Q_STAR = name("v_*"), name("q_*")
S, A, NEXT = name("s"), name("a"), maths("s'")
NEXT_CHANCE = conditional(name("p"), NEXT, S)  # p(s' | s)
OVER_NEXT = Operator("sum", NEXT)
BLANK = Label("")


def letter(stem: str, index: str = "", prime: bool = False) -> Atom:
    """Return a variable such as s′ or S_{t+1}."""
    base = Letters(stem, primes=1 if prime else 0)
    return Scripted(base, maths(index)) if index else base


def value_function(mdp: MDP, letter: str) -> Atom:
    """Return v_π or q_π. A reward process has no policy to name."""
    return name(letter) if isinstance(mdp, MRP) else subscripted(letter, "pi")
