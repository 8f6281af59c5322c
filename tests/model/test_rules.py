"""Models and policies from functions, and what a model carries through every rewrite."""

import itertools
import logging
import pickle

import pytest
import sympy

import symdp
from symdp import MDP, MRP, LimitError, ModelError, catalog, evaluate, solve
from symdp.model import dynamics
from symdp.model.building import rules
from symdp.model.building.rules import from_rules
from symdp.model.labels import named
from symdp.model.question import instantiate


def stakes(capital):
    return range(1, min(capital, 8 - capital) + 1)


def bet(capital, stake):
    yield "ph", capital + stake, int(capital + stake == 8)
    yield "1 - ph", capital - stake, 0


def test_the_gambler_from_its_rules():
    mdp, table = from_rules([1], stakes, bet, gamma=1, parameters={"ph": "(0, 1)"}), catalog.gambler(8)
    assert set(mdp.transitions) == set(table.transitions)
    assert (mdp.states[:4], mdp.terminal, mdp.start) == ((1, 2, 0, 3), (0, 8), {1: 1})
    assert solve(mdp, at={"ph": "2/5"}).v[4] == sympy.Rational(2, 5)


def test_starts_terminals_and_rewards_apart():
    assert from_rules([2, 4], stakes, bet).start is None
    assert from_rules({2: 0.25, 4: 0.75}, stakes, bet).start[4] == sympy.Rational(3, 4)
    walk = from_rules(
        [(0, 0)], lambda s: ["go"], lambda s, a: {(s[0] + 1, 0): 1}, terminal=[(2, 0)], rewards={(1, 0): 3}
    )
    assert evaluate(walk, gamma=1).v == {(0, 0): 3, (1, 0): 3, (2, 0): 0}


def test_what_cannot_happen_is_not_explored():
    def outcomes(state, action):
        return [(0.7, 0, 1), (0.3, 0, 0), (1 - 0.7 - 0.3, state + 1, 0), (0, state - 1, 0)]

    assert from_rules([0], lambda state: ["run"], outcomes).states == (0,)
    assert from_rules([0], lambda s: ["run"], lambda s, a: [("p", 0, 1), ("1 - p", 0, 0), (0, s + 1, 0)]).states == (0,)


def test_an_exception_names_the_state_and_action():
    with pytest.raises(ModelError, match="state 2, action 2: the function outcomes raised ZeroDivisionError") as caught:
        from_rules([1], stakes, lambda s, a: ((p, to, 1 / (2 - a)) for p, to, _ in bet(s, a)))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (((0, 0), lambda s: range(s[0]), bet), "state 0: the function actions raised TypeError.* goes in a list"),
        (([], stakes, bet), "start: expected a list"),
        (([1], [1, 2], bet), "actions: expected a function"),
        (([1], lambda s: [[1]], bet), "hashable"),
        (([1], stakes, lambda s, a: [(1, [s], 0)]), "state 1, action 1: expected a list"),
        (([1], stakes, lambda s, a: None), "state 1, action 1: probabilities sum to 0"),
        (([1], stakes, lambda s, a: [(0.5, 0, 0)]), "state 1, action 1: probabilities sum to 1/2"),
    ],
)
def test_bad_rules(arguments, cause):
    with pytest.raises(ModelError, match=cause):
        from_rules(*arguments)


def test_rules_without_end_stop_at_a_limit_and_show_progress(monkeypatch, caplog):
    monkeypatch.setattr(dynamics, "MAX_STATES", 50)
    monkeypatch.setattr(dynamics, "MAX_TRANSITIONS", 10)
    monkeypatch.setattr(rules, "_PROGRESS_EVERY", 40)
    with caplog.at_level(logging.INFO, "symdp"), pytest.raises(LimitError, match=r"50 states.* the latest being 50"):
        from_rules([0], lambda s: ["up"], lambda s, a: [(1, s + 1, 0)])
    assert caplog.messages == ["41 states and 40 transitions found"]
    with pytest.raises(LimitError, match="state 0, action 'up': its outcomes are past the limit"):
        from_rules([0], lambda s: ["up"], lambda s, a: ((0.5**k, k, 0) for k in itertools.count(1)))


def test_a_policy_may_be_a_function():
    mdp = catalog.gambler(8)
    assert mdp.policy(lambda capital: min(capital, 8 - capital)) == mdp.policies["bold"]
    assert symdp.mix(mdp, lambda capital: {1: 1.0}, "timid") == mdp.policies["timid"]
    with pytest.raises(ModelError, match="policy, state 3: the function raised KeyError"):
        evaluate(mdp, {1: 1, 2: 1}.__getitem__)


def test_the_objective_and_the_aliases_survive_every_rewrite():
    rows, given = (
        [("s", "try", "end", "p", 2), ("s", "try", "s", "1 - p", 1)],
        {"terminal": ["end"], "aliases": {1: "s"}},
    )
    mdp = MDP(rows, objective="minimise", **given)
    for changed in (
        instantiate(mdp, at={"p": "1/2"}, gamma=1).mdp,
        symdp.as_episodic(symdp.as_continuing(mdp)),
        symdp.with_rewards(mdp, on_leaving={"s": 1}),
        MRP.from_policy(mdp, None),
        symdp.from_networkx(symdp.to_networkx(mdp)),
        pickle.loads(pickle.dumps(mdp)),
    ):
        assert (changed.objective, changed.aliases) == ("minimize", {"1": "s"})
    assert mdp != MDP(rows, **given)
    assert [instantiate(mdp, minimize=asked).minimize for asked in (None, False)] == [True, False]
    assert named("1", mdp.states, aliases=mdp.aliases) == "s"


def test_exploring_stops_where_an_episode_is_done():
    walk = symdp.from_rules([0], lambda s: ["on"], lambda s, a: [(1, s + 1, 1, s == 2)])
    assert (walk.states, walk.terminal) == ((0, 1, 2, 3), (3,))
    both = symdp.from_rules([0], lambda s: ["on"], lambda s, a: [("1/2", 1, 1, True), ("1/2", 1, 0, False)])
    assert symdp.evaluate(both, gamma=1).v == {0: 1, 1: 1, "done": 0}


def test_a_terminal_state_may_be_one_tuple_and_one_never_reached_is_noted(caplog):
    rules = [(0, 0)], lambda s: ["on"], lambda s, a: [(1, (0, 1), 1)]
    assert symdp.from_rules(*rules, terminal=(0, 1)).terminal == ((0, 1),)
    assert not caplog.messages
    assert symdp.from_rules(*rules, terminal=[(1, 0)]).terminal == ()
    assert caplog.messages == ["the rules never reach the terminal state (1, 0)"]


def test_a_pair_under_on_action_is_a_state_and_its_action_even_if_it_is_a_state_too():
    rows = [("s", "a", ("s", "a"), 1), (("s", "a"), "a", "s", 1)]
    mdp = symdp.with_rewards(rows, on_action={("s", "a"): 3}, on_leaving={("s", "a"): 4}, on_entering={"s": 1})
    assert (mdp.r("s"), mdp.r(("s", "a"))) == (3, 5)
