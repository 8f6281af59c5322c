"""A first policy from floating-point value iteration. It only saves rounds: exact arithmetic has the last word."""

from collections.abc import Iterable, Sequence
from itertools import chain, count

from symdp.algebra.collector import collector_paused
from symdp.algebra.numbers.quotient import Element, Rational, value_at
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

    def floats(elements: Iterable[Element]) -> np.ndarray:
        return np.fromiter((value_at(element, at) for element in elements) if at else elements, float)

    pairs = [(i, action) for i, row in enumerate(tables.steps) for action in row]
    steps = [step for row in tables.steps for step in row.values()]
    rewards = floats(step.reward for step in steps)
    rows = {id(step.successors): step.successors for step in steps}  # steps may share their successors
    row_numbers = dict(zip(rows, count()))
    row_of_step = np.array([row_numbers[id(step.successors)] for step in steps])
    firsts = np.cumsum([0, *map(len, rows.values())])[:-1]
    targets = np.fromiter(chain.from_iterable(rows.values()), np.intp)
    weights = floats(chain.from_iterable(row.values() for row in rows.values()))
    weights *= min(*floats([tables.discount]), _HIGHEST_DISCOUNT)
    lengths = np.array(list(map(len, tables.steps)))
    deciding, starts = lengths.nonzero(), (lengths.cumsum() - lengths)[lengths > 0]
    values, q = np.zeros(len(tables.steps)), rewards
    with np.errstate(all="ignore"):
        for sweep in range(max(_SWEEPS, min(len(values), _PRODUCTS // len(targets)))):
            q = rewards + np.add.reduceat(weights * values.take(targets), firsts).take(row_of_step)
            before = values.copy()
            values[deciding] = np.maximum.reduceat(q, starts)
            # An equal rise for all changes no choice. To look costs as much as to sweep.
            if sweep % 4 == 3 and np.ptp(values - before) <= _SETTLED * abs(values).max():
                break
    return dict(pairs[k] for k in np.argsort(q, kind="stable").tolist())  # each state keeps its last, and best, pair
