import random
from fractions import Fraction

import pytest

from symdp import MDP, solve, solve_over
from symdp.algebra.signs import recorder, screening


def random_model(seed, chances, **keywords):
    dice = random.Random(seed)
    rows = []
    for state in range(7):
        for action in "abc":
            for successor, chance in zip(dice.sample(range(8), 2), dice.choice(chances), strict=True):
                rows.append((state, action, successor, chance, dice.randint(-2, 2)))
    return MDP([*rows, (7, "a", 7, 1, 0)], **keywords)


def outline(result):
    return [(piece.condition, dict(piece.actions), dict(piece.v)) for piece in result.pieces]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("parameter", ["gamma", "p"])
def test_screening_changes_no_piece(monkeypatch, parameter, seed):
    if parameter == "p":
        mdp = random_model(seed, [("p", "1 - p"), ("p**2", "1 - p**2"), ("1/2", "1/2")], gamma="9/10")
    else:
        mdp = random_model(seed, [(Fraction(k, 4), Fraction(4 - k, 4)) for k in (1, 2)])
    unscreened = solve_over(mdp, parameter)
    ruled_out = []

    def counted(*arguments):
        found = screening.screened(*arguments)
        ruled_out.extend(k for k, element in enumerate(found.residuals) if element != arguments[-1](k))
        return found

    monkeypatch.setattr(recorder, "screened", counted)
    monkeypatch.setattr(recorder, "_FEWEST_TO_SCREEN", 1)
    monkeypatch.setattr(screening, "_CONTENDERS", 1)  # so that they often miss the nearest root
    result = solve_over(mdp, parameter)
    assert ruled_out
    assert outline(result) == outline(unscreened)
    for piece in result.pieces:
        if piece.witness.is_Rational:
            assert piece.actions == solve(mdp, at={parameter: piece.witness}).actions
