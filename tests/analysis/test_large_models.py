"""The shortcuts that only large models take, each against the plain way."""

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

from symdp import (
    MDP,
    LimitError,
    UndecidedError,
    catalog,
    change_rewards,
    evaluate,
    is_optimal,
    regions,
    solve,
    solve_over,
)
from symdp.algebra import limits
from symdp.algebra.linear import solving
from symdp.algebra.numbers import quotient
from symdp.algebra.signs import recorder
from symdp.analysis import tables
from symdp.analysis.average_reward import best_gain, equations
from symdp.analysis.optimality.greedy_policies import GreedyPolicies
from symdp.analysis.solver import cells, first_policy, improvement
from tests.strategies import deterministic_policies, models, rank

NINE_TENTHS = Rational(9, 10)


def corridor(size, **moves):
    rows = [(k, a, max(k + move, 0), 1, int(k + move == size)) for k in range(size) for a, move in moves.items()]
    return MDP(rows, terminal=[size])


@pytest.mark.parametrize("moves", [{"go": 1, "stay": 0}, {"go": 1, "back": -1}])
def test_a_long_corridor_takes_a_few_rounds(moves, monkeypatch):
    rounds = []
    monkeypatch.setattr(improvement, "solve_fixed_point", lambda *a: rounds.append(a) or solving.solve_fixed_point(*a))
    result = solve(corridor(1000, **moves), gamma=NINE_TENTHS)
    assert (result.v[0], result.policy_count) == (NINE_TENTHS**999, 1)
    assert len(rounds) <= 5


def test_a_long_corridor_takes_a_few_rounds_over_the_discount(monkeypatch):
    rounds = []
    monkeypatch.setattr(improvement, "solve_fixed_point", lambda *a: rounds.append(a) or solving.solve_fixed_point(*a))
    result = solve_over(corridor(300, go=1, stay=0), "gamma", between="(0, 1)")
    assert [piece.v[0] for piece in result.pieces] == [result.parameter**299]
    assert len(rounds) <= 8


@settings(max_examples=15)
@given(models(actions=3, rewards=(-1, 0, 0, 1, 3)))
def test_rounds_in_numbers_change_no_piece(mdp):
    plain = solve_over(mdp, "gamma")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(improvement, "_FEWEST_TO_HASTEN", 0)
        patch.setattr(cells, "FEWEST_STATES", 0)  # so that the first policy is a poor one
        quick = solve_over(mdp, "gamma")
    assert [(p.interval, p.actions, p.v) for p in quick.pieces] == [(p.interval, p.actions, p.v) for p in plain.pieces]


def test_a_long_corridor_takes_a_few_rounds_for_the_gain(monkeypatch):
    rounds = []
    monkeypatch.setattr(best_gain, "relative_values", lambda *a: rounds.append(a) or equations.relative_values(*a))
    monkeypatch.setattr(first_policy, "_SWEEPS", 10)
    assert solve(corridor(200, stay=0, go=1), criterion="average").gain[0] == 0
    assert len(rounds) == 1


@given(models(actions=3, rewards=(0, 0, 0, 1)))
def test_traps_are_the_same_without_a_solve_for_each_action(mdp):
    quick = solve(mdp, gamma=1).traps
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(GreedyPolicies, "_may_lose", lambda self, step: True)
        assert solve(mdp, gamma=1).traps == quick


def test_many_bounds_on_a_shift_come_down_to_the_nearest():
    rows = [(k, "wait", k, 1, 0) for k in range(1, 80)] + [(k, "leave", "end", 1, k) for k in range(1, 80)]
    change = change_rewards(MDP(rows, terminal=["end"], gamma="1/2"), add="c")
    assert change.keeps_optimal_actions == (sympy.Symbol("c") < 1)


def test_a_corridor_whose_values_would_not_fit_is_refused(monkeypatch):
    monkeypatch.setenv(limits.MEMORY_SETTING, "0.002")
    with pytest.raises(LimitError, match="use fewer states"):
        solve(corridor(2000, go=1, stay=0), gamma=NINE_TENTHS)


@given(models(actions=3, rewards=(-1, 0, 0, 0, 1)), st.sampled_from([1, NINE_TENTHS, sympy.sqrt(2) / 2]))
def test_spreading_bounds_and_shared_rows_change_no_answer(mdp, discount):
    plain = solve(mdp, gamma=discount)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(improvement, "_ROUNDS_BEFORE_SPREADING", 0)
        patch.setattr(improvement, "_FEWEST_TO_HASTEN", 0)
        patch.setattr(quotient, "_LONG_BITS", 0)
        patch.setattr(quotient, "_SHORT_BITS", 2)
        patch.setattr(tables, "_SHORTEST_ROW_SHARED", 0)
        quick = solve(mdp, gamma=discount)
    assert ({s: rank(v) for s, v in quick.v.items()}, quick.actions) == (
        {s: rank(v) for s, v in plain.v.items()},
        plain.actions,
    )


def test_a_gain_too_small_for_the_short_bounds_is_found():
    long = Rational(1, 3**2000)
    mdp = MDP([("s", a, "s", 1, 1 + k * long) for k, a in [(2, "first"), (3, "best"), (1, "worst"), (3, "tied")]])
    assert solve(mdp, gamma=NINE_TENTHS).actions["s"] == ("best", "tied")


@pytest.mark.parametrize("discount", [NINE_TENTHS, 1])
def test_one_value_solves_only_what_it_needs(discount, monkeypatch):
    blocks, solve_block = [], solving._solve_block
    monkeypatch.setattr(solving, "_solve_block", lambda *a: blocks.append(a) or solve_block(*a))
    result = evaluate(corridor(500, go=1), "uniform", gamma=discount)
    assert result.v[497] == result.q[497, "go"] == discount**2
    assert len(blocks) == 4


def test_the_gamblers_closed_form_agrees_with_numbers():
    gambler, chance = catalog.gambler(goal=40), {"ph": Rational(2, 5)}
    (ph,) = gambler.symbols
    assert (
        evaluate(gambler, "uniform").v[7].xreplace({ph: chance["ph"]}) == evaluate(gambler, "uniform", at=chance).v[7]
    )


def test_bold_play_is_optimal_up_to_a_fair_coin():
    """Dubins and Savage's theorem, with so many comparisons that each cell is taken as an interval."""
    gambler = catalog.gambler(goal=32)
    assert is_optimal(gambler, "bold").condition == (gambler.symbols[0] <= Rational(1, 2))


@settings(max_examples=15)
@given(models(states=3, with_r=True))
def test_cells_as_intervals_change_no_comparison(mdp):
    policy = next(iter(deterministic_policies(mdp)))
    written_out = is_optimal(mdp, policy, gamma=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recorder, "_MOST_TESTS_WRITTEN_OUT", 0)
        assert is_optimal(mdp, policy, gamma=1).condition == written_out.condition


def test_seconds_also_limit_the_solving(monkeypatch):
    monkeypatch.setattr(limits, "_GRACE_SECONDS", 0)
    with pytest.raises(UndecidedError, match="allow more seconds"):
        is_optimal(corridor(3, go=1, stay=0), "uniform", seconds=0)


def test_time_that_runs_out_inside_a_cell_leaves_it_undecided(monkeypatch):
    def out_of_time():
        raise UndecidedError

    monkeypatch.setattr(solving, "check_deadline", out_of_time)
    found = regions(corridor(3, go=1, stay=0))
    assert (len(found), found.undecided) == (0, sympy.true)
