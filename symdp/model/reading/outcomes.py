"""Reading the numbers of a table, and checking where each outcome leads."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, partial

import sympy

from symdp.errors import SymdpError
from symdp.model.dynamics import Dynamics, Outcome, merged
from symdp.model.labels import Action, State, squeezed, unknown
from symdp.model.notes import log
from symdp.model.ranges import Distribution
from symdp.model.reading.rows import Columns, Table, Unread, place_of
from symdp.model.validation import Validator

_MOST_SUGGESTIONS = 20  # each one searches all states
_MOST_ACTIONS_COMPARED = 20
_PROGRESS_EVERY = 50_000

_outcome = partial(tuple.__new__, Outcome)  # three times as fast as calling the class


def read_dynamics(
    validator: Validator, table: Table, terminal: tuple[State, ...], columns: Columns
) -> tuple[Dynamics, list[Distribution]]:
    """Return the outcomes of each action, terminal states last, and the distributions that are yet to be checked."""
    reader, ends = _Reader(validator, table, terminal, columns), set(terminal)
    dynamics: Dynamics = {}
    total, count, told = sum(len(unread.next_states) for unread in table), 0, 0
    for state, choices in table.rows.items():
        if state in ends:
            for action, unread in choices.items():
                reader.check_rests(state, action, unread)
            continue
        if not choices:
            cause = "it has no actions, and is not declared terminal"
            validator.fault(f"state {state!r}", cause, ("transitions", state))
        dynamics[state] = {action: reader.outcomes(state, action, unread) for action, unread in choices.items()}
        count += sum(len(unread.next_states) for unread in choices.values())
        if count >= told + _PROGRESS_EVERY:
            log.info("%s of %s transitions read", f"{count:,}", f"{total:,}")
            told = count
    if not reader.known and not validator.faults:
        validator.fault("transitions", "there are none", ("transitions",))
    return dynamics | {state: {} for state in terminal}, reader.unchecked


class _Reader:
    def __init__(self, validator: Validator, table: Table, terminal: tuple[State, ...], columns: Columns) -> None:
        self.validator, self.table, self.columns = validator, table, columns
        self.known = {state: state for state in (*terminal, *table.rows)}  # so that numpy's 3 becomes the state 3
        self.unchecked: list[Distribution] = []

    def outcomes(self, state: State, action: Action, unread: Unread) -> tuple[Outcome, ...]:
        """Read a whole column at a time, which serves if the probabilities are numbers and nothing is at fault."""
        chances = self.validator.floats.distribution(unread.probabilities)
        distinct = set(unread.next_states)
        if chances is None or not self.known.keys() >= distinct or not (paid := self._rewards(unread.rewards)):
            return merged(self._one_by_one(state, action, unread))
        outcomes = map(_outcome, zip(chances, map(self.known.__getitem__, unread.next_states), paid, strict=True))
        if len(distinct) < len(chances):
            return merged(outcomes)
        return tuple(outcomes) if all(p.p for p in chances) else tuple(o for o in outcomes if o.probability != 0)

    def _rewards(self, given: Sequence[object]) -> list[sympy.Expr] | None:
        by_identity = dict(zip(map(id, given), given, strict=True))  # mostly there is one
        try:
            read = {key: self.validator.read(self.validator.floats.number(x)) for key, x in by_identity.items()}
        except SymdpError:
            return None
        return list(map(read.__getitem__, map(id, given)))

    def _one_by_one(self, state: State, action: Action, unread: Unread) -> list[Outcome]:
        validator, floats, place = self.validator, self.validator.floats, place_of(state, action, self.columns)
        chances = floats.distribution(unread.probabilities) or map(floats.number, unread.probabilities)
        outcomes, entries = [], []
        for k, (probability, to, reward) in enumerate(zip(chances, unread.next_states, unread.rewards, strict=True)):
            path = unread.path(k)
            p = validator.number(probability, place, "probability", path)
            r = validator.number(floats.number(reward), place, "reward", path)
            entries.append((p, path))
            if to not in self.known:
                choices = (
                    dict.fromkeys([*self.table.rows, *self.known]) if len(validator.faults) < _MOST_SUGGESTIONS else ()
                )
                cause = unknown("next state", to, choices)
                cure = "" if "did you mean" in cause else "; give it rows, or declare it terminal"
                validator.fault(place, cause + cure, path)
            if p is not None and r is not None:
                outcomes.append(Outcome(p, self.known.get(to, to), r))
        self.unchecked.append(Distribution(place, entries, partial(self._likely_cause, state, action)))
        return outcomes

    def check_rests(self, state: State, action: Action, unread: Unread) -> None:
        outcomes = self._one_by_one(state, action, unread)
        if all(outcome.probability == 0 for outcome in outcomes):  # a row of zeros says that nothing follows
            self.unchecked.pop()
        for k, (p, to, r) in enumerate(outcomes):
            if p != 0 and to in self.known and (to != state or r != 0):
                cause = "a terminal state can only return to itself with reward 0"
                self.validator.fault(place_of(state, action, self.columns), cause, unread.path(k))

    @cached_property
    def _alike_states(self) -> dict[str, list[Hashable]]:
        return _by_bare_text(self.table.rows)

    def _likely_cause(self, state: State, action: Action) -> str:
        """Name a label that may be one of these two misspelt, and so hold the rest of the probability."""
        actions = self.table.rows[state]
        alike_actions = _by_bare_text(actions if len(actions) <= _MOST_ACTIONS_COMPARED else ())
        for what, label, alike in (("action", action, alike_actions), ("state", state, self._alike_states)):
            for other in alike.get(_bare(label), ()):
                if other != label:
                    return f"; the likely cause is that the {what} {label!r} is not the same as {other!r}"
        return ""


def _bare(label: Hashable) -> str:
    return squeezed(str(label)).removesuffix(".0").strip(".").casefold()


def _by_bare_text(labels: Iterable[Hashable]) -> dict[str, list[Hashable]]:
    alike: dict[str, list[Hashable]] = {}
    for label in labels:
        alike.setdefault(_bare(label), []).append(label)
    return alike
