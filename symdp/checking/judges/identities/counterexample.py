"""Where an identity fails, in words from which a reader can work it by hand."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from sympy import Expr

from symdp.checking.formulas.expectations import Formulas
from symdp.checking.judges.sides import has_bare_rewards
from symdp.checking.quantities.table import Q, V
from symdp.checking.terms import GIVEN, OPTIMAL, Term
from symdp.checking.verdict import Words, joined
from symdp.present.parts.policies import acting
from symdp.syntax.tree import ACTION_VALUES, Chain, Expectation, Node, Reference, parts_of, uses
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Label


class Failure(NamedTuple):
    """Where two sides differ: the values of the variables, and of each side."""

    formulas: Formulas
    bound: dict[str, tuple[str, Hashable]]
    sides: tuple[Words, Words]

    @property
    def words(self) -> Words:
        places = [
            (name, " = ", formula(x) if isinstance(x, Expr) else Label.of(x)) for name, (_, x) in self.bound.items()
        ]
        at = ("At ", *joined(places, ", "), " the") if places else ("The",)
        return (*at, " left side is ", *self.sides[0], " and the right side is ", *self.sides[1], ".")


def counterexample(failure: Failure, chain: Chain, sides: Sequence[Node], constants: Sequence[str]) -> Words:
    """Give all that two sides of a chain need: the constants, the rewards, the model, the policy and their values."""
    formulas, setting = failure.formulas, failure.formulas.setting
    mdp, symbols = setting.mdp, formulas.symbols
    given: list[Words] = [("γ = ", formula(mdp.gamma)), *((f"{name} = ", formula(symbols[name])) for name in constants)]
    if any(map(has_bare_rewards, sides)) and formulas.episode:
        given += [("t = ", formula(symbols["t"])), ("the rewards ", ", ".join(map(str, formulas.episode[0])))]
    marked = [node for side in sides for node in side.walk() if isinstance(node, Reference | Expectation)]
    if not marked:
        return "Not an identity. Take ", *joined(given, ", "), ". ", *failure.words
    given += [(f"p({s}, {r} | {state}, {action}) = ", formula(p)) for state, action, s, p, r in mdp.transitions]
    marks = {word for node in marked for words in node.marks for word in words}
    policies, states = [whose for whose in (GIVEN, OPTIMAL) if whose in marks or whose == formulas.whose], acting(mdp)
    if GIVEN in policies or uses(chain, "sum"):
        chances = ((s, a, formulas.chance(GIVEN, s, a)) for s in states for a in mdp.actions[s][:-1])
        given += [(f"π({a} | {s}) = ", formula(p)) for s, a, p in chances]
    terms = [Term(V, whose, None, (state,)) for whose in policies for state in states]
    if any(node.stem in ACTION_VALUES for node in parts_of(chain, Reference)):
        terms += [Term(Q, whose, None, (s, a)) for whose in policies for s in states for a in mdp.actions[s]]
    values = ((term.node, " = ", formula(setting.truth(term).value)) for term in terms)
    return "Not an identity. Take ", *joined(given, ", "), ". Then ", *joined(values, ", "), ". ", *failure.words
