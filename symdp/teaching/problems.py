"""The problems that can be set on a model whose symbols all have values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from random import Random

import sympy

from symdp.analysis.evaluation.values import Evaluation
from symdp.analysis.optimality.optimal_values import Optimum, solve
from symdp.analysis.optimality.over_parameter import solve_over
from symdp.analysis.result import payoff
from symdp.analysis.returns.discounted import returns
from symdp.analysis.returns.sampling import sample
from symdp.checking.setting import rests
from symdp.model.dynamics import Transition
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.model.processes import MRP
from symdp.model.question import minimizes
from symdp.present.parts.symbols import GAMMA, Q_PI, V_PI, V_STAR, letter
from symdp.present.parts.words import Words, listed
from symdp.present.working.derivation import Derivation
from symdp.teaching.handouts.wording import MOST_ROWS, dynamics, endings, figure, policy_words
from symdp.teaching.nice_numbers import shuffled
from symdp.typeset.document.blocks import Block, Paragraph, Table, paragraph, plain_text
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import decimal_or_formula, formula
from symdp.typeset.formula.names import Call, Label, Listing, applied, name, subscripted
from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers import ASCII

Deriver = Callable[..., Derivation]

_MOST_UNKNOWNS = 5  # past this, or past as many rows, a student gets the values and works one backup
_MOST_UNKNOWNS_OVER_GAMMA = 3
_MOST_DIGITS = 8
_STEPS = 4
_EPISODES_TRIED = 12


@dataclass(frozen=True, repr=False)
class Problem:
    """A question with what is ``given`` below it, and its worked ``solution``."""

    words: Paragraph
    solution: Derivation
    given: tuple[Block, ...] = field(default=(), kw_only=True)

    @property
    def question(self) -> str:
        return plain_text(self.words.parts)

    def __repr__(self) -> str:
        return f"<Problem: {self.question}>"


def unknown_states(mdp: MDP) -> list[State]:
    """Return the states whose values are unknown: not terminal, and not as good as terminal."""
    return [state for state in mdp.states if not rests(mdp, state)]


def is_small(mdp: MDP) -> bool:
    """Say whether a student can solve the whole model by hand."""
    return len(unknown_states(mdp)) <= _MOST_UNKNOWNS and len(mdp.transitions) <= MOST_ROWS


def _choosing(mdp: MDP) -> list[State]:
    return [state for state in unknown_states(mdp) if len(mdp.actions[state]) > 1]


def preamble(evaluation: Evaluation) -> Iterator[Block]:
    """Yield what all the problems share: the model and, if it is small, its dynamics and the policy."""
    mdp, small = evaluation.mdp, is_small(evaluation.mdp)
    words: Words = [f"A Markov {'decision' if _choosing(mdp) else 'reward'} process has "]
    words += ["the dynamics below, and"] if small else [f"{len(mdp.states):,} states and"]
    words += [" the discount ", equation(GAMMA, formula(mdp.gamma)), "."]
    if minimizes(mdp):
        words.append(" Its costs are to be minimized.")
    yield paragraph(*words, *endings(mdp))
    yield from figure(mdp)
    if small:
        yield dynamics(mdp)
        if _choosing(mdp):
            yield paragraph(*policy_words(mdp, evaluation.policy, _choosing(mdp)))


def problems(evaluation: Evaluation, over_gamma: MDP | None, derive: Deriver, chance: Random) -> Iterator[Problem]:
    """Yield the problems of one variant. ``over_gamma`` is its model with the discount left as a symbol."""
    mdp = evaluation.mdp
    yield _return(evaluation, derive, chance)
    if not is_small(mdp):
        yield from _backup(evaluation, derive, chance)
        if _choosing(mdp):
            yield from _backup(solve(mdp), derive, chance)
        return
    words = paragraph("Write the Bellman equation for ", Call(V_PI, name("s")), " in each state, and solve them.")
    yield Problem(words, derive(evaluation, table=False))
    if not _choosing(mdp):
        return
    state = shuffled(_choosing(mdp), chance)[0]
    q = Call(Q_PI, Listing((Label.of(state), name("a"))))
    words = paragraph("Check ", applied(V_PI, state), " by one backup, and find ", q, " for each action.")
    yield Problem(words, derive(evaluation, state=state, q=True, table=False))
    words = paragraph("Find ", V_STAR, " and every optimal action, and check them in the Bellman optimality equation.")
    yield Problem(words, derive(solve(mdp), table=False))
    if over_gamma is not None and len(unknown_states(mdp)) <= _MOST_UNKNOWNS_OVER_GAMMA:
        words = paragraph("Now let ", GAMMA, " vary. For which of its values is each action optimal?")
        yield Problem(words, derive(solve_over(over_gamma, str(over_gamma.gamma)), table=False))


def _return(evaluation: Evaluation, derive: Deriver, chance: Random) -> Problem:
    mdp = evaluation.mdp
    starts = shuffled(unknown_states(mdp), chance) * _EPISODES_TRIED
    tried = (
        sample(mdp, evaluation.policy, steps=_STEPS, start=start, seed=int(chance.random() * 2**32))[0]
        for start in starts[:_EPISODES_TRIED]
    )
    episode = max(tried, key=lambda each: (sum(map(bool, each.rewards)), len(each.rewards), len(set(each.rewards))))
    steps = [equation(letter("S", "0"), Label.of(episode.states[0]))]
    for t, (_, action, reward, state) in enumerate(episode.steps):
        if not isinstance(mdp, MRP):
            steps.append(equation(letter("A", str(t)), Label.of(action)))
        steps += [
            equation(letter("R", str(t + 1)), formula(reward)),
            equation(letter("S", str(t + 1)), Label.of(state)),
        ]
    words: Words = ["An episode goes ", *listed(steps, ", "), "."]
    if episode.states[-1] in unknown_states(mdp):
        words.append(f" Suppose that every later {payoff(minimizes(mdp))} is 0.")
    words += [" Find the return ", subscripted("G", "t"), " at each time."]
    return Problem(paragraph(*words), derive(returns(episode.rewards, gamma=mdp.gamma)))


def _backup(result: Evaluation | Optimum, derive: Deriver, chance: Random) -> Iterator[Problem]:
    """Yield Exercise 3.14 for some state whose successors have finite values, if there is one."""
    mdp, head = result.mdp, V_STAR if isinstance(result, Optimum) else V_PI
    rows: dict[State, list[Transition]] = {state: [] for state in unknown_states(mdp)}
    for row in mdp.transitions:
        if row.state in rows and (isinstance(result, Optimum) or row.action in result.policy[row.state]):
            rows[row.state].append(row)

    def fitness(state: State) -> tuple[bool, ...]:
        after = {result.v[row.next_state] for row in rows[state]}
        hidden = all(row.next_state != state for row in rows[state])  # or the table would give the answer away
        return len(rows[state]) <= MOST_ROWS // 2, hidden, len(after) > 1, len(mdp.actions[state]) > 1

    usable = [state for state in rows if all(result.v[row.next_state].is_finite for row in rows[state])]
    if not usable:
        return
    state = max(shuffled(usable, chance), key=fitness)
    values, cells = _rounded({row.next_state: result.v[row.next_state] for row in rows[state]})
    header = (
        *map(Label, ("action", "next state", "probability", payoff(minimizes(mdp)))),
        Call(head, Label("next state")),
    )
    body = (
        (Label.of(action), Label.of(after), formula(p), formula(reward), cells[after])
        for _, action, after, p, reward in rows[state]
    )
    first = int(isinstance(mdp, MRP))  # which has no actions
    table = Table(header[first:], tuple(line[first:] for line in body))
    words: Words = ["The table gives the transitions from ", Label.of(state), ", with rounded values. "]
    if isinstance(result, Optimum):
        words += ["Use the Bellman optimality equation to find ", applied(head, state), " and the best actions."]
    else:
        if len(mdp.actions[state]) > 1:
            words += [*policy_words(mdp, result.policy, [state]), " "]
        words += ["Use the Bellman equation to find ", applied(head, state), "."]
    solution = derive(result, state=state, values=values, table=False, decimals=True)
    yield Problem(paragraph(*words), solution, given=(table,))


def _rounded(exact: dict[State, sympy.Expr]) -> tuple[dict[State, sympy.Expr], dict[State, Node]]:
    """Return the values with enough decimals to show about two figures, as numbers and as they are written."""
    largest = max(map(abs, exact.values()))
    digits = next((k for k in range(1, _MOST_DIGITS) if not 0 < largest * 10**k < 50), _MOST_DIGITS)
    cells = {state: decimal_or_formula(value, digits) for state, value in exact.items()}
    return {state: sympy.Rational(ASCII.write(cell)) for state, cell in cells.items()}, cells
