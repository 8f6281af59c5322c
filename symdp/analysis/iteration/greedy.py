"""Acting greedily on any table of values."""

import sympy

from symdp.algebra.numbers.field import LIMITS, normal
from symdp.algebra.signs.conditions import has_sign
from symdp.analysis.arguments import read_values
from symdp.analysis.backup import action_value
from symdp.analysis.result import rank
from symdp.errors import SymdpError
from symdp.model.labels import Action, ByLabel, State
from symdp.model.mdp import MDP, Number
from symdp.model.policy import Policy, uniform
from symdp.model.question import At, instantiate


def greedy(
    mdp: MDP,
    values: ByLabel[Number],
    *,
    at: At = None,
    gamma: Number | None = None,
    minimize: bool | None = None,
) -> Policy:
    """Return the policy that is greedy for a table of values (eq. 4.9). Tied actions share a state equally.

    Parameters
    ----------
    mdp : MDP
        The model.
    values : mapping
        A value for each state. Terminal states may be left out.
    at, gamma : optional
        Values for some of the parameters, and for the discount.
    minimize : bool, optional
        Read the rewards as costs. By default the model's objective decides.

    Returns
    -------
    Policy
        Every greedy action of each state.

    Examples
    --------
    >>> mdp = MDP([("s", "now", "end", 1, 2), ("s", "wait", "s", 1, 1)], terminal=["end"], gamma=0.5)
    >>> greedy(mdp, {"s": 3}).action("s"), greedy(mdp, {"s": 2})["s"]
    ('wait', {'now': 1/2, 'wait': 1/2})
    """
    question = instantiate(mdp, at=at, gamma=gamma, minimize=minimize)
    table, model, domain = read_values(question, values), question.mdp, question.domain
    finite = {state: sympy.S.Zero if value in LIMITS else value for state, value in table.items()}

    def worth(state: State, action: Action) -> sympy.Expr:
        outcomes = model.outcomes(state, action)
        limits = [table[s] for _, s, _ in outcomes if table[s] in LIMITS and model.gamma != 0]
        if limits and any(p.free_symbols for p in (model.gamma, *(p for p, _, _ in outcomes))):
            raise SymdpError(f"state {state!r}: infinite values need a numeric discount and numeric probabilities")
        return rank(
            sympy.Add(*limits) if limits else normal(action_value(model, state, action, finite)), question.minimize
        )

    def never_worse(first: sympy.Expr, second: sympy.Expr) -> bool:
        if first in LIMITS or second in LIMITS:
            return first is sympy.oo or second is -sympy.oo
        return domain.implies(has_sign(first - second, 0, 1))

    best = {}
    for state, actions in model.actions.items():
        q = {action: worth(state, action) for action in actions}
        best[state] = tuple(a for a in actions if all(never_worse(q[a], q[b]) for b in actions))
        if actions and not best[state]:
            raise SymdpError(f"state {state!r}: the greedy action depends on the symbols; give them values")
    return uniform(best)
