"""The derivation of v*: the max written out, a policy's solution, and the comparison of the action values."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import normal
from symdp.analysis.backup import action_value
from symdp.analysis.optimality.optimal_values import Optimum
from symdp.analysis.optimality.over_parameter import PiecewiseOptimum
from symdp.analysis.optimality.regions import Regions
from symdp.analysis.result import Values, is_formula
from symdp.model.labels import Action, State
from symdp.model.policy import Policy
from symdp.present.evaluation.values_derivation import endless_step, idle_words, solution, unbounded
from symdp.present.parts.common import Words, listed
from symdp.present.parts.policies import MOST_CHOICES_IN_WORDS, PI, action_list, choosing
from symdp.present.parts.tabular import arrows, is_grid
from symdp.present.parts.values import best_among, stated
from symdp.present.working.backup import action_line, only, optimal_backup
from symdp.present.working.derivation import Derivation, Options, Step, accepts, followed_by, staged, worked
from symdp.present.working.substitution import System
from symdp.present.working.writing import Writer, collected, named
from symdp.typeset.document.blocks import Block, Equations, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ZERO, minus
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.names import Label, applied, name
from symdp.typeset.formula.nodes import Node

AnyOptimum = Optimum | PiecewiseOptimum | Regions


def optimal_writer(result: AnyOptimum, options: Options) -> Writer:
    return Writer(result.mdp, options, name("v_*"), name("q_*"), minimize=result.minimize)


def opening(writer: Writer, result: AnyOptimum) -> tuple[Block, ...]:
    subject = "The least expected costs" if result.minimize else "The optimal values"
    words = paragraph(subject, *writer.setting(None, result.at), " satisfy the Bellman optimality equation")
    return words, Equations((writer.forms.optimal_v(minimize=result.minimize),)), *writer.dynamics(writer.mdp.actions)


def written_out(writer: Writer, endless: Mapping[State, None], where: Boolean = sympy.true) -> list[Step]:
    """Return the optimality equation of each state that involves only finite values."""
    actions, word = writer.mdp.actions, "min" if writer.minimize else "max"
    states = [s for s in writer.going if not endless or endless.keys().isdisjoint([s, *writer.successors(s)])]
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
    words: Words = [f"Put in the probabilities and {writer.payoff}s, for each action that can be chosen:"]
    return [
        writer.step(words, (backup(*pair) for pair in pairs), len(pairs), where, long=True),
        writer.step(
            [f"Collect terms and take the {word} in {scope}", *writer.ended(), ":"],
            map(best, states),
            len(states),
            where,
        ),
    ]


def policy_words(writer: Writer, policy: Policy, among: list[State] | None = None) -> Words:
    """Return "π(high) = search and π(low) = recharge", or nothing if that would be long."""
    states = choosing(writer.mdp) if among is None else among
    if len(states) > MOST_CHOICES_IN_WORDS:
        return []
    return listed([equation(applied(PI, s), Label.of(policy.action(s))) for s in states])


def following(writer: Writer, policy: Policy, values: Values, where: Boolean, lead: Words) -> tuple[System, Step]:
    """Return the linear equations that are left where a policy's actions are the best."""
    endless = unbounded(writer, values)
    system = System.of(writer, {s: policy[s] for s in writer.going if s not in endless}, values, where)
    words = [*lead, " The equations are then linear", *idle_words(system), ":"]
    return system, writer.step(words, system.lines(), len(system.rows), where)


def q_of(writer: Writer, pair: tuple[State, Action], values: Values) -> sympy.Expr:
    return normal(action_value(writer.mdp, *pair, values))


def gap(writer: Writer, pair: tuple[State, Action], values: Values) -> tuple[Node, sympy.Expr] | None:
    """Return by how much an action falls short, as v(s) - q(s, a) and as a value, unless a value is not finite."""
    state, action = pair
    if not all(is_formula(values[s]) for s in (state, *writer.successors(state, [action]))):
        return None
    q = q_of(writer, pair, values)
    first, second = (writer.q(*pair), writer.v(state)) if writer.minimize else (writer.v(state), writer.q(*pair))
    return minus(first, second), normal(q - values[state] if writer.minimize else values[state] - q)


def shortfall(writer: Writer, found: tuple[Node, sympy.Expr]) -> Relation:
    left, value = found
    if value == 0:
        return equation(left, ZERO)
    return Relation((left, writer.value(value), ZERO), ("=", ">=" if value.free_symbols else ">"))


def _actions_table(writer: Writer, result: Optimum) -> list[Block]:
    states = choosing(writer.mdp)
    if states and is_grid(writer.mdp, Style(most_rows=2 * writer.room.results)):
        return [paragraph("The optimal actions are:"), arrows(writer.mdp, result.actions)]
    kept = states if len(states) <= writer.room.rows else states[: writer.room.results // 5]
    rows = tuple((Label.of(state), action_list(result.actions[state])) for state in kept)
    words = "The optimal actions" + (f" of the first {len(kept)} states" if kept != states else "") + " are:"
    return [paragraph(words), Table.of(("state", "optimal actions"), rows)] if rows else []


def _comparison(writer: Writer, result: Optimum, pairs: list[tuple[State, Action]]) -> Iterator[Relation]:
    for state, action in pairs:
        value = result.q[state, action]
        if result.mdp.symbols and (found := gap(writer, (state, action), result.v)):
            yield shortfall(writer, found)
            continue
        line = action_line(writer, (state, action), result.v, value)
        if value is sympy.nan or result.mdp.symbols or result.v[state] is sympy.nan:
            yield line
            continue
        operator = "=" if action in result.actions[state] else ">" if result.minimize else "<"
        if writer.options.rounded is None or operator == "=":
            yield Relation((*line.sides, writer.v(state)), (*line.operators, operator))
        else:  # between two decimals, so that rounding can keep the inequality true
            best = writer.value(result.v[state])
            yield Relation((*line.sides, best, writer.v(state)), (*line.operators, operator, "="))


def _why_optimal(writer: Writer, result: Optimum) -> list[Block]:
    if result.mdp.gamma != 1:
        return [
            paragraph("So these values solve the optimality equations, which with discounting have only one solution.")
        ]
    words: Words = ["With ", writer.undiscounted(), " the optimality equations can have other solutions too. "]
    words += ["These values are the ones that the policy attains, and no policy does better."]
    if not result.mdp.symbols and result.traps:
        words += [
            " Not every choice among the tied actions attains them: in ",
            *named(list(result.traps)),
            " one can go round for ever.",
        ]
    return [paragraph(*words)]


@worked.register
@accepts("q", "state", "values")
def _optimum(result: Optimum, options: Options) -> Derivation:
    writer, mdp = optimal_writer(result, options), result.mdp
    if options.state is not None:
        return optimal_backup(writer, result)
    endless = unbounded(writer, result.v)
    steps = [endless_step(writer, result.v, list(endless))] if endless else []
    steps += staged("the equations", written_out(writer, endless))
    states = [state for state in choosing(writer.mdp) if state not in endless]
    if len(endless) < len(writer.going):
        chosen = policy_words(writer, result.policy, states)
        lead: Words = ["Try ", *chosen, "."] if chosen else ["Take the actions that policy iteration ends with."]
        system, linear = following(writer, result.policy, result.v, sympy.true, lead)
        if not states:
            linear = replace(linear, words=paragraph("There is nothing to choose", *idle_words(system), ":"))
        steps += staged("a policy to try", [linear]) if states else [linear]
        steps += solution(system, check=not states)
    if not steps:
        lines = (writer.stated(state, result.v) for state in mdp.states)
        steps.append(writer.results(["Every state is terminal:"], lines, len(mdp.states)))
    others = [(s, a) for s in states for a in mdp.actions[s] if a != result.policy.action(s)]
    if others:
        words: Words = ["Compare the other actions. None does better:"]
        step = writer.step(words, _comparison(writer, result, others), len(others))
        steps += staged("the other actions", followed_by([replace(step, final=True)], *_why_optimal(writer, result)))
    if options.q and result.q:
        lines = (stated(writer.q(*pair), result.q[pair], mdp.gamma) for pair in result.q)
        steps.append(writer.results(["The optimal action values are"], lines, len(result.q), boxed=False))
    closing = (*staged("the policy", _actions_table(writer, result)), *writer.conditions(result.conditions))
    title = "Solving the optimality equations"
    return Derivation(title, tuple(steps), result.conditions, opening=opening(writer, result), closing=closing)
