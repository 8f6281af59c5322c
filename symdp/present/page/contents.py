"""All that a page knows: its symbols and their sliders, the model, and a view for the optimum and each policy."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.limits import time_limit
from symdp.algebra.numbers.field import Point
from symdp.algebra.signs.bounds import Bounds
from symdp.algebra.signs.conditions import has_sign, holds
from symdp.algebra.signs.domain import Domain
from symdp.errors import LimitError, ModelError, SymdpError, UndecidedError
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.model.question import Question, instantiate
from symdp.model.validation import name_of
from symdp.present.figures.curves import approximate, window
from symdp.present.figures.words import state_name, value_of
from symdp.present.page.answers import Answers
from symdp.present.page.store import Store
from symdp.present.parts.policies import acting, choosing
from symdp.present.parts.symbols import V_PI
from symdp.typeset.display import Json, JsonObject
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula, formula_source, formula_text
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers import LATEX, UNICODE
from symdp.typeset.formula.printers.mathml import mathml
from symdp.wording import names

MOST_STATES, MOST_OUTCOMES = 500, 20_000
MOST_RANDOM_STATES = {1: 150, 2: 30}  # whose moves are left to chance, with one symbol and with more

_USUAL_DISCOUNT = sympy.Rational(9, 10)
_MOST_CURVES = 4
_RESERVED = ("policy", "over", "state", "sweep")  # in the address


class TooManySymbols(LimitError):
    """The model could be explored with fewer symbols."""


def contents(question: Question, discount: sympy.Expr | None, seconds: float) -> JsonObject:
    """Return the data of script/data.js. The slider of the discount starts at ``discount``, if that is given."""
    mdp = question.mdp
    if len(mdp.states) > MOST_STATES or len(mdp.transitions) > MOST_OUTCOMES:
        size = f"{len(mdp.states):,} states and {len(mdp.transitions):,} transitions"
        raise LimitError(f"a page takes {MOST_STATES} states and {MOST_OUTCOMES:,} transitions, and this has {size}")
    views = dict(_views(question))
    domain = Domain(
        (symbol for view in views.values() for symbol in view.domain.symbols),
        (condition for view in views.values() for condition in view.domain.conditions),
    )
    symbols = sorted(domain.symbols, key=lambda s: (s != mdp.gamma, s not in mdp.symbols, name_of(s)))
    start = _start(domain if domain.may() else question.domain, symbols, mdp.gamma, discount)
    random_states = sum(any(len(mdp.outcomes(s, a)) > 1 for a in actions) for s, actions in mdp.actions.items())
    if random_states > _most_random_states(question):
        raise _too_many(question, start)

    store = Store(symbols)
    states = [_state(store, mdp, state, key) for state, key in zip(mdp.states, _keys(mdp.states), strict=True)]
    answers = Answers(store, starts_at_one=1 in (mdp.gamma, discount))
    try:
        with time_limit(seconds if symbols else math.inf):
            written = [_view(answers, store, name, view) for name, view in views.items()]
    except UndecidedError:
        raise _too_many(question, start, ", or allow more seconds") from None
    landmarks = {line.parameter: line.breakpoints for line in reversed(answers.lines)}
    for line in (line for line in answers.lines if line.parameter != mdp.gamma and line.breakpoints):
        samples = [piece.witness for piece in line.pieces if isinstance(piece.interval, sympy.Interval)]
        among = {**start, line.parameter: samples[(len(samples) - 1) // 2]}  # the breakpoints
        start = among if holds(domain.condition, among) else start
    sliders = [_slider(s, domain.box[s], start[s], landmarks.get(s, ())) for s in symbols]
    return {
        "symbols": sliders,
        "states": states,
        "views": written,
        "discount": store.formula(mdp.gamma),
        "minimize": question.minimize,
        "plotted": [mdp.states.index(state) for state in _plotted(mdp, answers.changing)],
        **store.tables(),
    }


def _most_random_states(question: Question) -> int:
    return MOST_RANDOM_STATES.get(min(2, len(question.domain.symbols)), MOST_STATES)


def _views(question: Question) -> Iterator[tuple[str | None, Question]]:
    """Yield the question of the optimum, which has no name, and that of each policy."""
    mdp = question.mdp
    if not choosing(mdp):
        yield "uniform", instantiate(mdp, "uniform")
        return
    yield None, question
    # The uniform policy leaves every move to chance.
    small = len(mdp.states) <= _most_random_states(question) and len(mdp.transitions) <= MOST_OUTCOMES / 10
    for name in dict.fromkeys([*mdp.policies, *(["uniform"] if small else [])]):
        yield name, instantiate(mdp, name)


def _view(answers: Answers, store: Store, name: str | None, question: Question) -> Json:
    mdp, domain = question.mdp, question.domain
    used = [k for k, symbol in enumerate(store.symbols) if symbol in domain.symbols]
    at_one = question if mdp.gamma == 1 else None
    if isinstance(mdp.gamma, sympy.Symbol):
        with suppress(ModelError):  # the model's own range may leave 1 out
            at_one = instantiate(mdp, *question.policies, gamma=1, minimize=question.minimize)

    def needs(within: Domain) -> list[tuple[Json, Boolean]]:
        ranges = []
        for symbol, bounds in within.box.items():
            said = bounds._replace(high_open=False) if symbol == mdp.gamma and at_one else bounds
            ranges.append((store.interval(symbol, bounds), sympy.And(*said.inequalities(symbol))))
        return [*ranges, *((store.condition(condition), condition) for condition in within.rest)]

    return {
        "policy": name,
        "symbols": used,
        "discounted": None if mdp.gamma == 1 else answers.part(question, needs(domain)),
        "undiscounted": None if at_one is None else answers.part(at_one, needs(at_one.domain)),
    }


def _start(domain: Domain, symbols: Sequence[sympy.Symbol], gamma: sympy.Expr, discount: sympy.Expr | None) -> Point:
    """Return where the sliders start: at simple numbers, away from 0 and the ends if that is allowed."""
    if domain.is_thin():
        raise SymdpError(
            f"a slider needs room to move, and {formula_text(domain.condition)} leaves none; "
            "fix a symbol with --at, which may set it to a formula in the others"
        )
    point: dict[sympy.Symbol, sympy.Expr] = {}
    narrowed, wanted = domain, _USUAL_DISCOUNT if discount is None else discount
    if isinstance(gamma, sympy.Symbol) and (wanted == 1 or domain.may(has_sign(gamma - wanted, 0))):
        point[gamma] = wanted
        narrowed = domain if wanted == 1 else domain.where(has_sign(gamma - wanted, 0))
    found = dict(narrowed.point() or {})
    for symbol in (symbol for symbol, value in found.items() if value == 0):
        moved = (found | {symbol: sympy.Integer(side)} for side in (1, -1))
        found |= next((other for other in moved if holds(narrowed.condition, other)), {})
    return {symbol: point.get(symbol, found.get(symbol, sympy.S.Half)) for symbol in symbols}


def _too_many(question: Question, start: Point, otherwise: str = "") -> TooManySymbols:
    symbols = [symbol for symbol in start if symbol in question.domain.symbols] or list(start)
    flags = (
        f"--gamma {start[s]}" if s == question.mdp.gamma else f"--at {name_of(s)}={start[s]}"
        for s in symbols[1:] or symbols
    )
    which = "it" if len(symbols) == 1 else "all but one"
    return TooManySymbols(
        f"this model is too large to explore in {names(map(name_of, symbols))}; "
        f"fix {which}, as with {' '.join(flags)}{otherwise}"
    )


def _slider(symbol: sympy.Symbol, bounds: Bounds, start: sympy.Expr, landmarks: Sequence[sympy.Expr]) -> Json:
    """Return a slider of 100 to 1,000 steps. With no end to its range, it runs past its start and landmarks."""
    here = approximate(start)
    around = [-2 * abs(here), 3 * abs(here)] if bounds == Bounds() else [3 * here]
    low, high = window(bounds, [here, *(map(approximate, landmarks) if landmarks else around)])
    step = Decimal(1).scaleb(math.floor(math.log10(high - low) + 1e-9) - 2)
    first, last = math.floor(low / float(step) + 1e-6), math.ceil(high / float(step) - 1e-6)
    key = name_of(symbol)
    return {
        "key": f"_{key}" if key in _RESERVED else key,
        "name": _name(formula(symbol)),
        "low": f"{first * step:f}",
        "high": f"{last * step:f}",
        "step": f"{step:f}",
        "start": formula_source(start),
    }


def _name(node: Node) -> Json:
    return {
        "ml": mathml(node).removeprefix("<math>").removesuffix("</math>"),
        "tex": LATEX.write(node),
        "text": UNICODE.write(node),
    }


def _keys(labels: Iterable[Hashable]) -> list[str]:
    """Return the labels' texts, told apart where they are the same."""
    keys: dict[str, None] = {}
    for key in map(label_text, labels):
        while key in keys:
            key += "'"
        keys[key] = None
    return list(keys)


def _state(store: Store, mdp: MDP, state: State, key: str) -> Json:
    actions: list[Json] = [
        {
            "name": _name(Label.of(action)),
            "outcomes": [
                [store.formula(p), mdp.states.index(s), store.formula(r)] for p, s, r in mdp.outcomes(state, action)
            ],
        }
        for action in mdp.actions[state]
    ]
    return {
        "key": key,
        "name": _name(Label.of(state_name(mdp, state))),
        "argument": _name(value_of(V_PI, mdp, state).argument),
        "actions": actions,
    }


def _plotted(mdp: MDP, changing: set[State]) -> list[State]:
    """Return a few states from all over the model. The first is shown at the start, so its action should change."""
    states = acting(mdp) or list(mdp.states)
    order = [state for state in (*(mdp.start or ()), *states) if state in states]
    first = next((state for state in order if state in changing), order[0])
    spread = {k * (len(states) - 1) // (_MOST_CURVES - 1) for k in range(_MOST_CURVES)}
    nearest = min(spread, key=lambda k: abs(k - states.index(first)))
    return [first, *(states[k] for k in sorted(spread - {nearest}))]
