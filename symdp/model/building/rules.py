"""Build a model by exploring its rules from some states."""

from collections.abc import Callable, Iterable, Mapping
from itertools import compress, islice
from operator import not_
from typing import Any

from symdp.algebra.collector import collector_paused
from symdp.errors import Fault, LimitError, ModelError
from symdp.model import dynamics
from symdp.model.labels import Action, ByLabel, State, is_label
from symdp.model.mdp import MDP, Number
from symdp.model.notes import log, note
from symdp.model.reading.rows import Columns, Table, Unread
from symdp.model.reading.shapes import unread_outcomes
from symdp.model.validation import listed

_PROGRESS_EVERY = 50_000


@collector_paused()
def from_rules(
    start: Iterable[State] | ByLabel[Number],
    actions: Callable[[Any], Iterable[Action] | None],
    outcomes: Callable[[Any, Any], Iterable[Any]],
    **options: Any,
) -> MDP:
    """Return the model of all that can be reached from some states, which come first, in the order found.

    Parameters
    ----------
    start : list of states, or mapping
        Where to explore from. One state alone, or a mapping to probabilities, is also the model's ``start``.
    actions : function
        ``actions(s)`` gives the actions of a state, and none if it is terminal.
    outcomes : function
        ``outcomes(s, a)`` gives (probability, next state, reward) triples, whose numbers may hold symbols, or
        outcomes in any other shape that :class:`MDP` takes. One whose probability is 0, or that is ``done``, is not
        explored.
    **options
        The other arguments of :class:`MDP`.

    Returns
    -------
    MDP

    Examples
    --------
    >>> def outcomes(stock, order):
    ...     return [("p", stock + order - 1, 5 - order), ("1 - p", stock + order, -order)]
    >>> shop = from_rules([0], lambda stock: range(1 if stock == 0 else 0, 3 - stock), outcomes)
    >>> shop.states, shop.r(0, 2)
    ((0, 1, 2), 5*p - 2)
    """
    for name, rule in (("actions", actions), ("outcomes", outcomes)):
        if not callable(rule):
            raise ModelError(Fault(name, f"expected a function, not {rule!r:.60}"))
    found = listed(start)
    if not found or not all(map(is_label, found)):
        raise ModelError(Fault("start", f"expected a list of hashable states, such as [(0, 0)], not {start!r:.60}"))
    found, terminal = list(dict.fromkeys(found)), options.pop("terminal", ())
    declared = listed(terminal)
    whole = [terminal] if isinstance(terminal, tuple) and terminal else []  # it may be one state
    begin = start if isinstance(start, Mapping) else {found[0]: 1} if len(found) == 1 else None
    hint = " (a tuple is a list of start states; one such state goes in a list)" if isinstance(start, tuple) else ""
    columns = MDP._columns if options.get("rewards") is None else MDP._columns[:-1]
    table, seen, count, told = Table(), set(found), 0, 0
    for state in found:  # which grows
        available = [] if state in declared or state in whole else _called(actions, "actions", (state,), hint)
        if not all(map(is_label, available)):
            raise ModelError(Fault(f"state {state!r}", "actions must be hashable; use a tuple in place of a list"))
        choices = table.rows[state] = {}
        for action in dict.fromkeys(available):
            choices[action] = unread = _possible(table, outcomes, state, action, columns)
            onward = list(compress(unread.next_states, map(not_, unread.done))) if unread.done else unread.next_states
            if not seen.issuperset(onward):
                found += [to for to in dict.fromkeys(onward) if to not in seen]
                seen.update(onward)
            count += len(unread.next_states)
            _refuse_beyond(count, found)
        if count >= told + _PROGRESS_EVERY:
            log.info("%s states and %s transitions found", f"{len(found):,}", f"{count:,}")
            told = count
    ended_in = (to for unread in table for to in compress(unread.next_states, unread.done))
    table.order = list(dict.fromkeys([*found, *ended_in]))
    if (missed := [end for end in declared if end not in table.order]) and not (whole and terminal in table.order):
        note(f"the rules never reach the terminal state {missed[0]!r}")
    return MDP(table, terminal=[state for state in table.order if not table.rows.get(state)], start=begin, **options)


def _called(rule: Callable[..., Any], name: str, arguments: tuple[object, ...], hint: str = "") -> list[Any]:
    """Return the items that a rule gives. A generator is run here, as it too may raise or never end."""
    place = ", ".join(f"{what} {label!r}" for what, label in zip(("state", "action"), arguments, strict=False))
    try:
        given = rule(*arguments)
        if isinstance(given, Mapping) and name == "outcomes":
            return [(p, to) for to, p in given.items()]
        is_lazy = isinstance(given, Iterable) and not isinstance(given, str | set | frozenset)
        items = list(islice(given, dynamics.MAX_TRANSITIONS + 1)) if is_lazy else listed(given)
    except Exception as error:
        raise ModelError(Fault(place, f"the function {name} raised {error!r}{hint}")) from error
    if len(items) > dynamics.MAX_TRANSITIONS:
        raise LimitError(f"{place}: its {name} are past the limit of {dynamics.MAX_TRANSITIONS:,}")
    return items


def _possible(table: Table, outcomes: Callable[..., Any], state: State, action: Action, columns: Columns) -> Unread:
    """Return the outcomes that can happen. The others may lead where the rules make no sense."""
    unread = unread_outcomes(table, state, action, _called(outcomes, "outcomes", (state, action)), columns, ())
    if table.faults:
        raise ModelError(*table.faults)
    if read := table.floats.distribution(unread.probabilities):
        kept = [p.p != 0 for p in read]
    else:
        kept = [not (is_label(p) and p in {0, "0"}) for p in unread.probabilities]
    if all(kept):
        return unread._replace(paths=())
    whole: list[Iterable[Any]] = [read or unread.probabilities, unread.next_states, unread.rewards, unread.done]
    return Unread(*(list(compress(column, kept)) for column in whole))


def _refuse_beyond(transitions: int, found: list[State]) -> None:
    try:
        dynamics.refuse_beyond(transitions, len(found), dynamics.MAX_ARRAY_TRANSITIONS)
    except LimitError as error:
        reached = f"the rules reach {len(found):,} states, the latest being {found[-1]!r:.60}"
        raise LimitError(f"{error}, and {reached}: bound whatever keeps growing") from None
