"""What every derivation of v* shares: the max written out, a policy's equations, and by how much an action loses."""

from collections.abc import Mapping

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import normal
from symdp.analysis.optimality.optimal_values import Optimum
from symdp.analysis.optimality.over_parameter import PiecewiseOptimum
from symdp.analysis.optimality.regions import Regions
from symdp.analysis.result import Values, is_formula
from symdp.model.labels import Action, State
from symdp.model.policy import Policy
from symdp.present.parts.policies import MOST_CHOICES_IN_WORDS, choosing, chosen
from symdp.present.parts.symbols import PI, Q_STAR, V_STAR
from symdp.present.parts.values import best_among
from symdp.present.parts.words import Words, listed
from symdp.present.working.derivation import Options, Step
from symdp.present.working.solving import idle_words, unbounded
from symdp.present.working.substitution import System
from symdp.present.working.writing import Writer, collected, only, q_of
from symdp.typeset.document.blocks import Block, Equations, paragraph
from symdp.typeset.formula.build import ZERO, minus
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.nodes import Node

AnyOptimum = Optimum | PiecewiseOptimum | Regions


def optimal_writer(result: AnyOptimum, options: Options) -> Writer:
    return Writer(result.mdp, options, V_STAR, Q_STAR, minimize=result.minimize)


def opening(writer: Writer, result: AnyOptimum) -> tuple[Block, ...]:
    subject = "The least expected costs" if result.minimize else "The optimal values"
    words = paragraph(subject, *writer.setting(None, result.at), " satisfy the Bellman optimality equation")
    return words, Equations((writer.forms.optimal_v(minimize=result.minimize),)), *writer.dynamics(writer.mdp.actions)


def written_out(writer: Writer, endless: Mapping[State, None], where: Boolean = sympy.true) -> list[Step]:
    """Return the optimality equation of each state that involves only finite values."""
    actions, word = writer.mdp.actions, "min" if writer.minimize else "max"
    states = [s for s in writer.acting if not endless or endless.keys().isdisjoint([s, *writer.successors(s)])]
    pairs = [(state, action) for state in states if len(actions[state]) > 1 for action in actions[state]]

    def best(state: State) -> Relation:
        options = dict.fromkeys(collected(writer.mdp, state, action, writer.v) for action in actions[state])
        return equation(writer.v(state), best_among(options, writer.minimize))

    def backup(state: State, action: Action) -> Relation:
        return equation(writer.q(state, action), writer.backup(state, only(action), writer.v))

    if not states:
        return []
    scope = "each state whose successors all have finite values" if endless else "each state"
    if writer.brief or not pairs:
        return [writer.step([f"Write it out for {scope}", *writer.ended(), ":"], map(best, states), len(states), where)]
    words = f"Put in the probabilities and {writer.payoff}s, for each action that can be chosen:"
    collect: Words = [f"Collect terms and take the {word} in {scope}", *writer.ended(), ":"]
    return [
        writer.step([words], (backup(*pair) for pair in pairs), len(pairs), where, long=True),
        writer.step(collect, map(best, states), len(states), where),
    ]


def policy_words(writer: Writer, policy: Policy, among: list[State] | None = None) -> Words:
    """Return "π(high) = search and π(low) = recharge", or nothing if that would be long."""
    states = choosing(writer.mdp) if among is None else among
    if len(states) > MOST_CHOICES_IN_WORDS:
        return []
    return listed(chosen(PI, policy, states))


def following(writer: Writer, policy: Policy, values: Values, where: Boolean, lead: Words) -> tuple[System, Step]:
    """Return the linear equations that are left where a policy's actions are the best."""
    endless = unbounded(writer, values)
    system = System.of(writer, {s: policy[s] for s in writer.acting if s not in endless}, values, where)
    words = [*lead, " The equations are then linear", *idle_words(system), ":"]
    return system, writer.step(words, system.lines(), len(system.rows), where)


def gap(writer: Writer, pair: tuple[State, Action], values: Values) -> tuple[Node, sympy.Expr] | None:
    """Return by how much an action falls short, as v(s) - q(s, a) and as a value, unless a value is not finite."""
    state, action = pair
    if not all(is_formula(values[s]) for s in (state, *writer.successors(state, [action]))):
        return None
    q = q_of(writer.mdp, pair, values)
    first, second = (writer.q(*pair), writer.v(state)) if writer.minimize else (writer.v(state), writer.q(*pair))
    return minus(first, second), normal(q - values[state] if writer.minimize else values[state] - q)


def shortfall(writer: Writer, found: tuple[Node, sympy.Expr]) -> Relation:
    left, value = found
    if value == 0:
        return equation(left, ZERO)
    return Relation((left, writer.value(value), ZERO), ("=", ">=" if value.free_symbols else ">"))
