"""Which states are terminal: those declared, and those that a transition marked ``done`` shows to be."""

from symdp.errors import SymdpError
from symdp.model.labels import State, is_label
from symdp.model.reading.rows import Table, name_for_the_end
from symdp.model.validation import Validator, listed


def read_terminal(validator: Validator, terminal: object, table: Table) -> tuple[State, ...]:
    """Return the declared states. A tuple is one state if it is led to, and its parts are not."""
    states = listed(terminal)
    if isinstance(terminal, tuple) and terminal and is_label(terminal):
        reached = {state for unread in table for state in unread.next_states}
        if terminal in reached and not reached.issuperset(terminal):
            states = [terminal]
    if not all(map(is_label, states)):
        validator.fault("terminal", "states must be hashable; use a tuple in place of a list", ("terminal",))
    return tuple(dict.fromkeys(filter(is_label, states)))


def follow_done(validator: Validator, table: Table, terminal: tuple[State, ...]) -> tuple[State, ...]:
    """Return all terminal states, having led each transition that is ``done`` to one.

    A state where an episode ends is terminal if nothing happens there. If something does, the same state may also be
    entered without ending, so the transition is led to a new terminal state.
    """

    def is_zero(value: object) -> bool:
        try:
            return value == 0 or validator.read(value) == 0
        except (SymdpError, ValueError):
            return False

    def rests(state: State) -> bool:
        outcomes = (o for unread in table.rows.get(state, {}).values() for o in zip(*unread[:3], strict=True))
        return all((to == state and is_zero(r)) or is_zero(p) for p, to, r in outcomes)

    if not any(any(unread.done) for unread in table):
        return terminal
    ended_in: dict[State, None] = {}
    gone_on_from: dict[State, None] = {}
    for unread in table:
        for p, to, done in zip(unread.probabilities, unread.next_states, unread.ending(), strict=True):
            if not is_zero(p):
                (ended_in if done else gone_on_from)[to] = None
    ends = dict.fromkeys(terminal)
    ends |= {state: None for state in ended_in if (state in table.rows or state not in gone_on_from) and rests(state)}
    busy = {state for state in ended_in if state in table.rows and state not in ends}
    if not busy:
        return tuple(ends)
    sink, count = name_for_the_end(table.states() | ends), 0
    for choices in table.rows.values():
        for action, unread in choices.items():
            if any(unread.done):
                pairs = zip(unread.next_states, unread.done, strict=True)
                led = [sink if done and to in busy else to for to, done in pairs]
                choices[action] = unread._replace(next_states=led)
                count += led.count(sink)
    validator.notes.append(
        f"transitions that end the episode in a state with moves of its own lead to {sink!r} ({count:,} of them)"
    )
    return (*ends, sink)
