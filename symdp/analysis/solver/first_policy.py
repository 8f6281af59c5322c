"""A first policy from floating-point value iteration. It only saves rounds: exact arithmetic has the last word."""

from collections.abc import Sequence
from itertools import chain

from symdp.algebra.collector import collector_paused
from symdp.algebra.numbers.quotient import Rational, value_at
from symdp.analysis.solver.improvement import Choice
from symdp.analysis.tables import Tables

FEWEST_STATES = 40  # below this, exact rounds cost less than importing numpy
_SWEEPS, _PRODUCTS = 2000, 10**8  # more sweeps only while news may still travel, and within so many products
_SETTLED = 1e-13
_HIGHEST_DISCOUNT = 0.9999  # keeps the values finite at γ = 1


def guess(tables: Tables, point: Sequence[Rational] = ()) -> Choice:
    """Return a policy that is likely to be optimal where the symbols have these values."""
    first = {i: next(iter(row)) for i, row in enumerate(tables.steps) if row}
    if len(first) < FEWEST_STATES:
        return first
    try:
        return _by_value_iteration(tables, point)
    except OverflowError:  # a reward beyond the range of floats
        return first


@collector_paused()
def _by_value_iteration(tables: Tables, point: Sequence[Rational]) -> Choice:
    import numpy as np

    theta = tables.field.numbers and tables.field.numbers.theta
    if theta:
        theta.narrow(60)
    at = [*point, theta.low] if theta else point
    pairs = [(i, action) for i, row in enumerate(tables.steps) for action in row]
    steps = [step for row in tables.steps for step in row.values()]
    rewards = np.array([float(value_at(step.reward, at)) for step in steps])
    rows = {id(step.successors): step.successors for step in steps}  # steps may share their successors
    row_numbers = {key: k for k, key in enumerate(rows)}
    row_of_step = np.array([row_numbers[id(step.successors)] for step in steps])
    firsts = np.cumsum([0, *map(len, rows.values())])[:-1]
    targets = np.fromiter(chain.from_iterable(rows.values()), np.intp)
    chances = [p for row in rows.values() for p in row.values()]
    floats = {key: float(value_at(p, at)) for key, p in dict(zip(map(id, chances), chances, strict=True)).items()}
    weights = np.fromiter(map(floats.__getitem__, map(id, chances)), float)  # equal chances are mostly one object
    weights *= min(float(value_at(tables.discount, at)), _HIGHEST_DISCOUNT)
    deciding, starts = np.unique([i for i, _ in pairs], return_index=True)
    values, q = np.zeros(len(tables.steps)), rewards
    with np.errstate(all="ignore"):
        for _ in range(max(_SWEEPS, min(len(values), _PRODUCTS // len(targets)))):
            q = rewards + np.add.reduceat(weights * values.take(targets), firsts).take(row_of_step)
            change = -values
            values[deciding] = np.maximum.reduceat(q, starts)
            change += values
            if change.max() - change.min() <= _SETTLED * abs(values).max():  # an equal rise for all changes no choice
                break
    return dict(pairs[k] for k in np.argsort(q, kind="stable").tolist())  # each state keeps its last, and best, pair
