"""The derivations that hold for every model (Sutton & Barto, chapter 3), in any notation."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from symdp.errors import SymdpError, suggestion
from symdp.present.parts.words import Words
from symdp.present.working.derivation import Derivation, Options, Step, worked
from symdp.present.working.forms import Forms
from symdp.typeset.document.blocks import paragraph
from symdp.typeset.formula.build import ONE, ZERO, add, times
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.names import Call, Mark, name
from symdp.typeset.formula.nodes import Atom, Node, Number, Power, Product

_DITTO = Mark("")
_DOTS = Mark("⋯")

_Line = tuple[int, Node, str]
"""The least detail that shows a line (0 is brief and 2 is full), its right side, and its reason."""


class _Argument:
    """Writes a chain of equalities with their reasons, and the boxed equation that it leads to."""

    def __init__(self, options: Options) -> None:
        self.forms = Forms(options.notation)
        self._level = ("brief", "normal", "full").index(options.detail)
        self._defines = ":=" if options.notation.defines else "="
        self._by_state = options.notation.form == "state"

    def written(
        self, title: str, opening: Words, left: Node, lines: Sequence[_Line], closing: Words, result: Node
    ) -> Derivation:
        first, *others = (line for line in lines if line[0] <= self._level)
        chain = (Relation((left, first[1]), (self._defines,)), *(equation(_DITTO, side) for _, side, _ in others))
        reasons = tuple(reason for _, _, reason in (first, *others))
        steps = (
            Step(paragraph(*opening), chain, general=True, reasons=reasons),
            Step(paragraph(*closing, stage="the result"), (equation(left, result),), general=True, boxed=True),
        )
        by_state = self._by_state and not title.startswith("The return")
        note = paragraph("Here the expected reward of a step depends only on the state that it starts from.")
        return Derivation(title, steps, closing=(note,) if by_state else ())


def _return(argument: _Argument) -> Derivation:
    f = argument.forms

    def series(first: int, count: int) -> Node:
        powers = [ONE, f.gamma, *(Power(f.gamma, Number.of(k)) for k in range(2, count))]
        return add([*(times(power, f.R(first + k)) for k, power in enumerate(powers)), _DOTS])

    lines: list[_Line] = [
        (0, series(1, 4), ""),
        (1, add([f.R(1), Product((f.gamma, series(2, 3)))]), "taking out the common factor"),
    ]
    opening: Words = ["The return is the discounted sum of the rewards that follow time ", name("t"), ":"]
    closing: Words = ["The terms after the first add up to ", f.gamma, " times the return from the next step, so"]
    derivation = argument.written("The return, recursively", opening, f.G(0), lines, closing, f.one_step())
    bounded = Relation((f.gamma, ONE), ("<",))
    ending = equation(f.G("T"), ZERO)
    converges = paragraph("The sum converges if ", bounded, " and the rewards are bounded.")
    scope = paragraph(*converges.parts, " In an episode that ends at time ", name("T"), ", take ", ending, ".")
    return replace(derivation, closing=(scope,))


def _bellman_v(argument: _Argument) -> Derivation:
    f = argument.forms
    here, taken = [f.S(0, f.s)], [f.S(0, f.s), f.A(0, f.a)]
    lines: list[_Line] = [
        (0, f.E(f.G(0), here), ""),
        (0, f.E(f.one_step(), here), "by the recursion for the return"),
        (1, times(*f.over_policy(), f.E(f.one_step(), taken)), "conditioning on the action"),
        (2, f.backup(f.E(f.G(1), f.history()), f.over_policy()), "conditioning on the outcome"),
        (0, f.backup(f.E(f.G(1), [f.S(1, f.next_s)]), f.over_policy()), _markov(argument)),
    ]
    opening: Words = ["The value of a state is the return expected from it under the policy ", f.pi, ":"]
    closing: Words = ["The last expectation is ", Call(f.v, f.next_s), ", which gives the Bellman equation:"]
    title = "The Bellman equation for state values"
    return argument.written(title, opening, Call(f.v, f.s), lines, closing, f.bellman_v().sides[1])


def _markov(argument: _Argument) -> str:
    return "by the Markov property" if argument._level == 2 else "summing over outcomes, by the Markov property"


def _from_a_pair(argument: _Argument, policy: Atom | None = None) -> list[_Line]:
    f = argument.forms
    taken = [f.S(0, f.s), f.A(0, f.a)]
    return [
        (0, f.E(f.G(0), taken, policy), ""),
        (1, f.E(f.one_step(), taken, policy), "by the recursion for the return"),
        (2, f.backup(f.E(f.G(1), f.history(), policy)), "conditioning on the outcome"),
        (0, f.backup(f.E(f.G(1), [f.S(1, f.next_s)], policy)), _markov(argument)),
    ]


def _action_value(f: Forms) -> Words:
    return ["The value of an action is the expected return if ", f.pi, " is followed after it:"]


def _bellman_q(argument: _Argument) -> Derivation:
    f = argument.forms
    onward = times(*f.over_policy(later=True), f.E(f.G(1), [f.S(1, f.next_s), f.A(1, f.next_a)]))
    lines = [*_from_a_pair(argument), (0, f.backup(onward), "conditioning on the next action")]
    closing: Words = ["The last expectation is ", f.pair(f.q, later=True), ", which gives the Bellman equation:"]
    title = "The Bellman equation for action values"
    return argument.written(title, _action_value(f), f.pair(f.q), lines, closing, f.bellman_q().sides[1])


def _q_from_v(argument: _Argument) -> Derivation:
    f = argument.forms
    closing: Words = ["The last expectation is ", Call(f.v, f.next_s), ", so"]
    title, result = "Action values from state values", f.backup(Call(f.v, f.next_s))
    return argument.written(title, _action_value(f), f.pair(f.q), _from_a_pair(argument), closing, result)


def _v_from_q(argument: _Argument) -> Derivation:
    f = argument.forms
    here, given = [f.S(0, f.s)], f.E(f.G(0), [f.S(0, f.s), f.A(0, f.a)])
    lines: list[_Line] = [
        (0, f.E(f.G(0), here), ""),
        (1, times(f.sum(f.a), f.Pr(f.A(0, f.a), here), given), "conditioning on the action"),
        (0, times(*f.over_policy(), given), "as the policy picks the action"),
    ]
    opening: Words = ["The value of a state is the return expected from it under the policy ", f.pi, ":"]
    closing: Words = ["The last expectation is ", f.pair(f.q), ", so"]
    result = times(*f.over_policy(), f.pair(f.q))
    return argument.written("State values from action values", opening, Call(f.v, f.s), lines, closing, result)


def _optimal_v(argument: _Argument) -> Derivation:
    f = argument.forms
    taken, best = [f.S(0, f.s), f.A(0, f.a)], f.best(f.a)
    ahead = add([f.R(1), times(f.gamma, Call(f.v_star, f.S(1)))])
    lines: list[_Line] = [
        (0, times(f.best(f.pi), Call(f.v, f.s)), ""),
        (0, times(best, f.pair(f.q_star)), "an optimal policy takes a best action"),
        (2, times(best, f.E(f.G(0), taken, f.pi_star)), "and goes on optimally afterwards"),
        (1, times(best, f.E(f.one_step(), taken, f.pi_star)), "by the recursion for the return"),
        (0, times(best, f.E(ahead, taken, plain=True)), "by the Markov property"),
    ]
    opening: Words = ["An optimal policy ", f.pi_star, " has the greatest value in every state:"]
    closing: Words = ["Writing out the expectation gives the Bellman optimality equation:"]
    title = "The optimality equation for state values"
    return argument.written(title, opening, Call(f.v_star, f.s), lines, closing, f.optimal_v().sides[1])


def _optimal_q(argument: _Argument) -> Derivation:
    f = argument.forms
    following = Call(f.v_star, f.next_s)
    _, *onward = _from_a_pair(argument, f.pi_star)
    lines: list[_Line] = [
        (0, times(f.best(f.pi), f.pair(f.q)), ""),
        (0, f.E(f.G(0), [f.S(0, f.s), f.A(0, f.a)], f.pi_star), "as an optimal policy attains it"),
        *((max(level, 1), side, reason) for level, side, reason in onward),
        (0, f.backup(following), "the return expected from there is the optimal value"),
    ]
    opening: Words = ["An optimal policy ", f.pi_star, " also has the greatest action values:"]
    greatest = times(f.best(f.next_a), f.pair(f.q_star, later=True))
    closing: Words = ["Putting in ", equation(following, greatest), " gives the Bellman optimality equation:"]
    title = "The optimality equation for action values"
    return argument.written(title, opening, f.pair(f.q_star), lines, closing, f.backup(greatest))


GENERAL: dict[str, Callable[[_Argument], Derivation]] = {
    "return": _return,
    "bellman_v": _bellman_v,
    "bellman_q": _bellman_q,
    "v_from_q": _v_from_q,
    "q_from_v": _q_from_v,
    "optimal_v": _optimal_v,
    "optimal_q": _optimal_q,
}


@worked.register
def _general(topic: str, options: Options) -> Derivation:
    if topic not in GENERAL:
        hint = suggestion(topic, GENERAL) or f" (the choices are {', '.join(GENERAL)})"
        raise SymdpError(f"unknown general derivation {topic!r:.60}{hint}")
    return GENERAL[topic](_Argument(options))
