"""Reading the arguments that questions of several subjects take: counts, starts and tables of values."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import TypeAlias

import sympy

from symdp.algebra.numbers.field import LIMITS
from symdp.algebra.signs.domain import Domain
from symdp.algebra.signs.recorder import SignRecorder
from symdp.analysis.boundary import Boundary
from symdp.analysis.result import Values, is_formula
from symdp.errors import LabelError, LimitError, SymdpError
from symdp.model import ranges
from symdp.model.labels import ByLabel, LabelMap, State, unknown
from symdp.model.mdp import MDP, Number
from symdp.model.question import Question
from symdp.model.reading.labelling import read_start
from symdp.model.validation import Validator, name_of, symbols_within
from symdp.syntax.numbers import exact
from symdp.wording import names

Start: TypeAlias = State | ByLabel[Number] | None

MAX_SWEEPS = 10_000
MAX_SYMBOLIC_SWEEPS = 200


class NumberReader(Validator):
    """Reads numbers with a question's values put in."""

    def __init__(self, question: Question, given: object) -> None:
        super().__init__(symbols_within(given))
        known = (*question.at, *(symbol for policy in question.policies for symbol in policy.symbols))
        self.symbols |= {name_of(symbol): symbol for symbol in known} | question.mdp._known_symbols
        self._at = dict(question.at)
        if not question.mdp.gamma.free_symbols and "gamma" not in self.symbols:
            self._at[self.symbols.setdefault("gamma", sympy.Symbol("gamma"))] = question.mdp.gamma

    def read(self, value: object) -> sympy.Expr:
        number = super().read(value)
        return super().read(number.xreplace(self._at)) if number.free_symbols else number

    def entry(self, value: object, place: str, what: str = "") -> sympy.Expr:
        return self.number(value, place, what, ()) or sympy.S.Zero  # a fault is raised by ``finish``


def read_count(value: object, name: str, most: int | None = None, setting: str = "") -> int:
    """Return a number of steps or of episodes, from 0 to ``most``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or value < 0:
        raise SymdpError(f"{name}: expected a whole number of 0 or more, not {value!r:.80}")
    if most is not None and int(value) > most:
        raise LimitError(f"{name}: the limit{setting} is {most:,}")
    return int(value)


def read_sweeps(sweeps: object, symbolic: bool) -> set[int]:
    """Return the sweeps that are listed, or 0 to n for a number n."""
    limit = (MAX_SYMBOLIC_SWEEPS, " with symbols") if symbolic else (MAX_SWEEPS, "")
    if isinstance(sweeps, str) or not isinstance(sweeps, Iterable):
        return set(range(read_count(sweeps, "sweeps", *limit) + 1))
    if not (wanted := {read_count(k, "sweeps", *limit) for k in sweeps}):
        raise SymdpError("sweeps: the list is empty")
    return wanted


def is_average(criterion: object, reference: State = None) -> bool:
    """Read a criterion. "total" is another name for "discounted", which takes in γ = 1."""
    if criterion not in ("discounted", "total", "average"):
        raise LabelError(unknown("criterion", criterion, ("discounted", "average")))
    if reference is not None and criterion != "average":
        raise SymdpError('reference: only criterion="average" has a reference state')
    return criterion == "average"


def with_all_transitions(question: Question) -> Domain:
    """Return the part of the parameters' range where no probability happens to be 0."""
    boundary = Boundary(question)
    return Domain(question.domain.symbols, [boundary.avoiding(frozenset({factor}) for factor in boundary.factors)])


def require_throughout(recorder: SignRecorder, domain: Domain, what: str) -> None:
    """Refuse an answer that was found at a recorder's point, unless it holds on the whole domain."""
    if recorder.tests and not domain.implies(recorder.condition()):
        raise SymdpError(f"{what} depends on {names(recorder.field.symbols)}; give some of them values")


def with_start(mdp: MDP, start: Start) -> MDP:
    """Return the model with another start, a state or a distribution. None keeps the model's own."""
    if start is None or not isinstance(mdp, MDP):
        return mdp
    validator = Validator(symbols_within(start))
    validator.symbols |= mdp._known_symbols
    validator.allowed = None if mdp.parameters is None else set(mdp._known_symbols)
    distributions: list[ranges.Distribution] = []
    read = read_start(validator, start, mdp.actions, distributions)
    ranges.check_distributions(validator, distributions, mdp._conditions)
    validator.finish()
    return mdp._changed(start=read)


def read_values(question: Question, values: ByLabel[Number]) -> dict[State, sympy.Expr]:
    """Read a table of state values, with the question's parameters set. Terminal states may be left out."""
    if not isinstance(values, Mapping):
        raise SymdpError(f"values: expected a mapping from states to numbers, not {values!r:.80}")
    mdp = question.mdp
    validator = Validator(symbols_within(values))
    validator.symbols |= {name_of(symbol): symbol for symbol in question.at} | mdp._known_symbols
    for state in values:
        if state not in mdp.actions:
            validator.fault("values", unknown("state", state, mdp.states))
    table = {}
    for state, actions in mdp.actions.items():
        place = f"values, state {state!r}"
        if state not in values and actions:
            validator.fault(place, "there is no value")
            continue
        try:
            value = values.get(state, 0)
            value = value if value is sympy.nan else exact(value, validator.symbols)
            table[state] = value if value in LIMITS else validator.read(value.xreplace(dict(question.at)))
        except SymdpError as error:
            validator.fault(place, str(error))
        if not actions and table.get(state, 0) != 0:
            validator.fault(place, "a terminal state is worth 0")
    validator.finish()
    return table


def finite_table(question: Question, values: ByLabel[Number] | None, what: str) -> Values:
    """Read a table to start from. A state that is left out is worth 0."""
    zeros = dict.fromkeys(question.mdp.states, sympy.S.Zero)
    if values is None:
        return LabelMap(zeros)
    if not isinstance(values, Mapping):
        raise SymdpError(f"{what}: expected a mapping from states to numbers, not {values!r:.80}")
    table = read_values(question, {**zeros, **values})
    for state, value in table.items():
        if not is_formula(value):
            raise SymdpError(f"{what}, state {state!r}: expected a finite value, not {value}")
    return LabelMap(table)


def domain_with(question: Question, values: Iterable[sympy.Expr]) -> Domain:
    """Return where a question's symbols range, with those of further values, which must be defined."""
    symbolic = {value for value in values if value.free_symbols}
    symbols = sorted({symbol for value in symbolic for symbol in value.free_symbols}, key=str)
    widened = Question(question.mdp, question.policies, question.at, tuple(symbols))
    return widened.domain.where(*ranges.implied([], symbolic))
