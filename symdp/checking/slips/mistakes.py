"""Common slips in finding a value. Each solves the problem again in the mistaken way."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple

import sympy

from symdp.algebra.numbers.field import LIMITS
from symdp.algebra.numbers.printing import rounded
from symdp.algebra.numbers.quotient import Element
from symdp.analysis.backup import action_value
from symdp.analysis.learning.tabular import Learning
from symdp.analysis.returns.discounted import Returns
from symdp.analysis.tables import Tables
from symdp.checking.quantities.optimal import Forced, with_rows
from symdp.checking.quantities.table import ITERATE, Q, V
from symdp.checking.setting import Setting
from symdp.checking.slips.learning import LEARNING_SLIPS, mistaken
from symdp.checking.terms import GIVEN, OPTIMAL, Term, Truth
from symdp.checking.verdict import Verdict, Words
from symdp.errors import SymdpError
from symdp.model.dynamics import Outcome, merged
from symdp.model.labels import Action, State
from symdp.model.mdp import MDP
from symdp.model.policy import Policy
from symdp.model.question import substitute

_SWEEPS = (*range(2, 21), 25, 30, 50, 100)

_PLACES = (1, 2, 3)  # to which the next values may have been rounded
_MOST_SYMBOLIC_SWEEPS = 10
_MOST_POLICIES = 16
_MOST_OTHER_STATES = 200

_MIX_UPS = (
    "off_by_one",
    "optimal_for_policy",
    "other_policy",
    "v_for_q",
    "q_for_v",
    "other_action",
    "other_state",
    "iterate",
)

SENTENCES = {
    "truncated": "The decimals are cut off, not rounded.",
    "sign": "The sign is wrong.",
    "first_reward_discounted": "This is what comes of discounting the first reward too.",
    "gamma_left_out": "This is what comes of leaving γ out.",
    "one_step": "This is the reward of the first step only.",
    "one_lap": "This is the return of one lap only.",
    "weights_left_out": "This is what comes of adding up the actions without the policy's probabilities.",
    "terminal_reward_dropped": "This is what comes of dropping the reward for reaching a terminal state.",
    "terminal_reward_twice": "This is what comes of counting the reward for reaching a terminal state twice.",
    "first_reward_dropped": "This is what comes of dropping the first reward.",
    "rounded_too_early": "This is what comes of working from the next states' rounded values.",
}


class Candidate(NamedTuple):
    """What a slip gives. The ``key`` is the same in each state, and at each point of the parameters' range."""

    key: Hashable
    slip: str
    truth: Callable[[], Truth]
    sentence: str = ""
    other: Term | None = None  # what this is the value of; the sentence then follows its name
    reach: Callable[[], Fraction | None] | None = None  # how far from the right value it is at most, if that is known

    @property
    def words(self) -> Words:
        if self.other is None:
            return (self.sentence,) if self.sentence else ()
        return ("This is ", self.other.node, self.sentence, ".")

    def table_words(self, entry: Term) -> Words:
        """Return the words for a whole table, given the entry of which this is a slip."""
        is_whole = self.other is not None and self.other.labels == entry.labels
        return self._replace(other=replace(self.other, labels=())).words if self.other and is_whole else self.words


def names() -> list[str]:
    return [*SENTENCES, *_MIX_UPS, *(slip for slip, _, _ in LEARNING_SLIPS)]


def named(verdict: Verdict, slip: str, words: Words = ()) -> Verdict:
    return replace(verdict, slip=slip, _diagnosis=words or (SENTENCES[slip],))


def candidates(setting: Setting, term: Term) -> dict[Hashable, Candidate]:
    """Return every slip that may be made in finding a term, the likeliest first. Each is worked out when asked."""
    return setting.once(("slips", term), lambda: {slip.key: slip for slip in _slips(setting, term)})


def _slips(setting: Setting, term: Term) -> Iterator[Candidate]:
    def slip(name: str, truth: Callable[..., Truth], *arguments: Any) -> Candidate:
        found = partial(setting.once, object(), partial(truth, setting, term, *arguments))
        return Candidate((name, truth, *arguments), name, found)

    def mistaken_for(name: str, key: Hashable, other: Term, more: str = "") -> Candidate:
        return Candidate((name, key), name, partial(setting.truth, other), more, other)

    for name, sentence, replay in LEARNING_SLIPS if term.quantity.of is Learning else ():
        yield slip(name, mistaken, replay)._replace(sentence=sentence)
    yield slip("sign", _negated)
    if term.quantity.of is Returns or term.quantity in (V, Q):
        yield slip("first_reward_discounted", _discounted_again)
    if term.quantity.of is Returns:
        yield slip("gamma_left_out", _partial_return, 1)
        yield slip("one_lap", _partial_return, None)
    if term.index is not None:
        for step in (-1, 1)[term.index == 0 :]:
            yield mistaken_for("off_by_one", step, replace(term, index=term.index + step))
    if term.quantity in (V, Q) and setting.mdp.actions[term["s"]]:
        mdp, state = setting.mdp, term["s"]
        if mdp.gamma != 1:
            yield slip("gamma_left_out", _undiscounted)
        yield slip("one_step", _backup, 1, 0)
        yield slip("one_lap", _one_lap)
        if mdp.gamma != 1:
            yield slip("gamma_left_out", _backup, 1, 1)
        if term.whose != OPTIMAL and not setting.policy_of(term.whose).is_deterministic:
            yield slip("weights_left_out", _unweighted)
            if term.quantity is V:
                yield slip("weights_left_out", _backup, 1, None, False)
        if mdp.terminal:
            yield slip("terminal_reward_dropped", _final_reward_times, 0)
            yield slip("terminal_reward_twice", _final_reward_times, 2)
            yield slip("terminal_reward_twice", _final_reward_times, None)
        if setting.has_choices:
            if term.whose != OPTIMAL:
                yield mistaken_for("optimal_for_policy", None, replace(term, whose=OPTIMAL))
            given = [] if setting.policy is None else [GIVEN]
            for name in dict.fromkeys([*given, *mdp.policies, "uniform"]):
                yield mistaken_for("other_policy", name, replace(term, whose=name), ", the value of another policy")
        if term.quantity is Q:
            yield mistaken_for("v_for_q", None, replace(term, quantity=V, labels=(state,)))
        for action in mdp.actions[state]:
            name = "q_for_v" if term.quantity is V else "other_action"
            yield mistaken_for(name, action, replace(term, quantity=Q, labels=(state, action)))
        yield slip("first_reward_dropped", _backup, 0, None)
        yield from _other_policies(setting, term)
    if term.quantity.signature in ("s", "s,a") and setting.model:
        for other in setting.mdp.states[:_MOST_OTHER_STATES]:
            if setting.mdp.actions[other] and set(term.labels[1:]) <= set(setting.mdp.actions[other]):
                yield mistaken_for("other_state", other, replace(term, labels=(other, *term.labels[1:])))
    if term.quantity in (V, Q) and setting.mdp.actions[term["s"]]:
        iterate, is_symbolic = ITERATE[term.quantity.key], bool(setting.mdp.symbols)
        for k in (k for k in _SWEEPS if k <= _MOST_SYMBOLIC_SWEEPS or not is_symbolic):
            sweep = Term(iterate, term.whose, k, term.labels)
            more, reach = (
                f", the value after {k} sweeps from 0, not the limit",
                cache(partial(_error, setting, term.whose, k)),
            )
            yield Candidate(("iterate", k), "iterate", partial(setting.truth, sweep), more, sweep, reach)
        for places in _PLACES:
            yield slip("rounded_too_early", _backup, 1, None, True, places)._replace(
                reach=partial(Fraction, 1, 10**places)
            )


def _error(setting: Setting, whose: str | None, sweeps: int) -> Fraction | None:
    """Return γ^k max |v|, which bounds the error of v_k and of q_k from 0, if the model is all fractions."""

    def sizes() -> tuple[Fraction, Fraction] | None:
        gamma, values = setting.mdp.gamma, [setting.truth(Term(V, whose, None, (s,))).value for s in setting.mdp.states]
        if gamma == 1 or not all(x.is_Rational for x in (gamma, *values)):
            return None
        return Fraction(gamma.p, gamma.q), max(Fraction(abs(x.p), x.q) for x in values)

    found = setting.once(("sizes", whose), sizes) if len(setting.mdp.states) <= _MOST_OTHER_STATES else None
    return found and found[0] ** sweeps * found[1]


def _negated(setting: Setting, term: Term) -> Truth:
    return setting.truth(term).mapped(lambda value: -value)


def _discounted_again(setting: Setting, term: Term) -> Truth:
    gamma = setting.symbols(term.whose)["gamma"]
    return setting.truth(term).mapped(lambda value: value if value in LIMITS else gamma * value)


def _partial_return(setting: Setting, term: Term, discount: int | None) -> Truth:
    """Return G_t with the repeating rewards taken once, and perhaps with another discount."""
    result = setting.result
    rewards = (*result.rewards, *result.repeat)[term.count :]
    if bool(result.repeat) == (discount is not None):
        raise SymdpError("this slip has no value")
    return Truth(sympy.Add(*(r * (discount or result.gamma) ** k for k, r in enumerate(rewards))))


def _undiscounted(setting: Setting, term: Term) -> Truth:
    return setting.changed("undiscounted", lambda mdp: substitute(mdp, {}, sympy.S.One)).truth(term)


def _with_outcomes(mdp: MDP, change: Callable[[Outcome], Outcome], *ends: State) -> MDP:
    """Return a model with each of its outcomes changed, and perhaps with more terminal states."""
    rows = {s: {a: merged(map(change, o)) for a, o in row.items()} for s, row in mdp._dynamics.items()}
    return with_rows(mdp, rows | {end: {} for end in ends})


def _final_reward_times(setting: Setting, term: Term, times: int | None) -> Truth:
    """Count the reward for ending so many times. With None it also counts as the terminal state's value."""
    ends, factor = set(setting.mdp.terminal), 1 + setting.mdp.gamma if times is None else times

    def change(outcome: Outcome) -> Outcome:
        return outcome._replace(reward=outcome.reward * factor) if outcome.next_state in ends else outcome

    return setting.changed(("final reward", times), lambda mdp: _with_outcomes(mdp, change)).truth(term)


def _one_lap(setting: Setting, term: Term) -> Truth:
    state, back = term["s"], Forced(term["s"], None)

    def change(outcome: Outcome) -> Outcome:
        return outcome._replace(next_state=back) if outcome.next_state == state else outcome

    return setting.changed(("one lap", state), lambda mdp: _with_outcomes(mdp, change, back)).truth(term)


def _backup(
    setting: Setting, term: Term, rewards: int, discount: int | None, weighted: bool = True, places: int | None = None
) -> Truth:
    """Return one step of the Bellman equation from the true values, with these factors on the reward and the rest."""
    mdp, state = setting.mdp, term["s"]
    gamma = mdp.gamma if discount is None else discount

    def ahead(next_state: State) -> sympy.Expr:
        value = setting.truth(Term(V, term.whose, None, (next_state,))).value if gamma != 0 else sympy.S.Zero
        near = None if places is None else rounded(value, places)
        if value.has(*LIMITS) or (places is not None and near is None):
            raise SymdpError("this slip has no value")
        return value if near is None else sympy.Rational(near.text)

    def worth(action: Action) -> sympy.Expr:
        values = {s: ahead(s) for _, s, _ in mdp.outcomes(state, action)}
        return action_value(mdp, state, action, values, gamma=sympy.S(gamma), reward_factor=sympy.S(rewards))

    return Truth(setting.from_actions(term, worth, weighted=weighted))


def from_rounded_values(setting: Setting, term: Term) -> Iterator[sympy.Expr]:
    """Yield what a value's Bellman equation gives, with the next values rounded to one, two or three decimals."""
    for places in _PLACES if term.quantity in (V, Q) and setting.mdp.actions[term["s"]] else ():
        with suppress(SymdpError):
            yield _backup(setting, term, 1, None, True, places).value


def _unweighted(setting: Setting, term: Term) -> Truth:
    """Solve the equations in which every action that the policy may take has the weight 1."""

    def solved() -> tuple[Tables, Sequence[Element]]:
        policy = setting.policy_of(term.whose)
        tables = Tables(setting.mdp, [sympy.S.One])
        chain = tables.chain(Policy._trusted({s: dict.fromkeys(choice, sympy.S.One) for s, choice in policy.items()}))
        try:
            return tables, tables.values(chain)
        except ZeroDivisionError:
            raise SymdpError("these equations have no solution") from None

    tables, values = setting.once(("unweighted", term.whose), solved)
    i = tables.index[term["s"]]
    return Truth(tables.shown(values[i] if term.quantity is V else tables.backup(tables.steps[i][term["a"]], values)))


def _other_policies(setting: Setting, term: Term) -> Iterator[Candidate]:
    """Yield the value of each deterministic policy, if there are few."""
    given = replace(term, whose=GIVEN)
    for pairs, other in setting.under_each_policy(_MOST_POLICIES).items() if setting.has_choices else ():
        taken = ", ".join(f"{action} in {state}" for state, action in pairs if setting.mdp.actions[state][1:])
        sentence = f"This is the value of another policy, which takes {taken}."
        yield Candidate(pairs, "other_policy", partial(other.truth, given), sentence)
