"""The forms that books use: a model as r(s, a) and a matrix for each action, and action values as a Q-table."""

from collections.abc import Callable

import sympy

from symdp.algebra.numbers.field import normal, sign
from symdp.analysis.result import ActionValues, is_formula, payoff, rank
from symdp.errors import LimitError
from symdp.model.labels import Action, State
from symdp.model.mdp import MDP
from symdp.model.processes import MRP, MarkovChain
from symdp.model.question import minimizes
from symdp.present.parts.abridging import shown
from symdp.present.parts.columns import side_by_side, value_cell
from symdp.present.parts.policies import acting, arrivals
from symdp.present.parts.symbols import A, S
from symdp.present.parts.words import labels, rounding
from symdp.typeset.document.blocks import Block, Equations, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import coefficient
from symdp.typeset.formula.compound import Marked, Matrix, equation
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Call, Label, Letters, Listing, Scripted, name
from symdp.typeset.formula.nodes import Atom, Node

MOST_STATES_IN_MATRICES = 30

_ABSENT = Label("–")
_PAIR = Listing((S, A))


def _actions(mdp: MDP) -> list[Action]:
    return list(dict.fromkeys(action for actions in mdp.actions.values() for action in actions))


def _by_action(mdp: MDP, cell: Callable[[State, Action], Node], style: Style) -> list[Block]:
    """Return a row for each state and a column for each action, with a dash where it is not available."""

    def column(action: Action) -> Callable[[State], Node]:
        return lambda state: cell(state, action) if action in mdp.actions[state] else _ABSENT

    return side_by_side(acting(mdp), [(Label.of(action), column(action)) for action in _actions(mdp)], style)


def matrices(mdp: MDP, style: Style, minimize: bool | None = None) -> list[Block]:
    """Return the expected reward of each state and action, and each action's matrix of transition probabilities."""
    if len(mdp.states) > MOST_STATES_IN_MATRICES:
        raise LimitError(f"matrices are written for up to {MOST_STATES_IN_MATRICES} states, not {len(mdp.states):,}")
    word, process = payoff(minimizes(mdp, minimize)), isinstance(mdp, MRP)

    def row(state: State, action: Action) -> tuple[Node, ...]:
        if mdp.actions[state] and action not in mdp.actions[state]:
            return tuple(_ABSENT for _ in mdp.states)
        chances = arrivals(mdp, state, action) if mdp.actions[state] else {state: sympy.S.One}
        return tuple(formula(chances.get(s, 0), mdp.gamma) for s in mdp.states)

    def reward(state: State, action: Action) -> Node:
        return formula(normal(mdp.r(state, action)) if mdp.actions[state] else sympy.S.Zero, mdp.gamma)

    order = ["the order ", *labels(mdp.states, Style()), ". A row is the state left"]
    notes = ", and a terminal state stays where it is" if mdp.terminal else ""
    if any(len(actions) < len(_actions(mdp)) for actions in mdp.actions.values() if actions):
        notes += ". A dash marks an action that is not available"
    blocks: list[Block] = [paragraph("The transition probabilities, with the states in ", *order, notes, ":")]
    for action in _actions(mdp):
        head: Atom = name("P") if process else Scripted(Letters("P"), above=Label.of(action))
        blocks.append(Equations((equation(head, Matrix(tuple(row(s, action) for s in mdp.states), head)),)))
    if isinstance(mdp, MarkovChain) or not acting(mdp):
        return blocks
    if process:
        vector = Matrix(tuple((reward(state, _actions(mdp)[0]),) for state in mdp.states), name(word[0]))
        return [*blocks, paragraph(f"The expected {word}s:"), Equations((equation(name(word[0]), vector),))]
    return [
        *blocks,
        paragraph(f"The expected {word}s ", Call(name(word[0]), _PAIR), ":", stage=f"the {word}s"),
        *_by_action(mdp, reward, style),
    ]


def best_of(mdp: MDP, q: ActionValues, minimize: bool) -> Callable[[State], tuple[Action, ...]]:
    """Return what gives the best actions of a state. Where its action values have symbols, it gives none."""

    def at_least(first: sympy.Expr, second: sympy.Expr) -> bool:
        return sign(first - second) >= 0 if is_formula(first) and is_formula(second) else bool(first >= second)

    def best(state: State) -> tuple[Action, ...]:
        ranks = {action: rank(q[state, action], minimize) for action in mdp.actions[state]}
        if any(value.free_symbols for value in ranks.values()):
            return ()
        return tuple(a for a, value in ranks.items() if all(at_least(value, other) for other in ranks.values()))

    return best


def q_table(
    mdp: MDP, head: Atom, q: ActionValues, best: Callable[[State], tuple[Action, ...]], style: Style
) -> list[Block]:
    """Return the action values with a row for each state, and its best entries marked."""
    marked = {state: best(state) for state in shown(acting(mdp), style)}

    def cell(state: State, action: Action) -> Node:
        value = value_cell(q[state, action], mdp.gamma, style)
        value = coefficient(value) if q[state, action].is_Rational else value  # the same size in a box or out of one
        return Marked(value) if action in marked[state] else value

    marks = ", with the best of each state marked" if any(marked.values()) else ""
    return [
        paragraph("The action values ", Call(head, _PAIR), rounding(style), marks, ":"),
        *_by_action(mdp, cell, style),
    ]
