"""The returns of a sequence of rewards, and the probability of a trajectory."""

from dataclasses import replace

import sympy

from symdp.analysis.returns.discounted import Replay, Returns
from symdp.present.model.trajectory import BLANK, STEP_HEADER, step_cells, trajectory_data
from symdp.present.parts.common import GAMMA, Words, approximated, setting_words, shown
from symdp.present.parts.numbers import list_data, point_data, value_data
from symdp.present.parts.policies import circumstances
from symdp.present.parts.quantities import cells, headings, result_data, with_rest
from symdp.present.parts.values import caveats, chain, factor
from symdp.present.working.derivation import Derivation, Options, Step, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ONE, ZERO, add, minus, times
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Label, Letters, Scripted, maths, name
from symdp.typeset.formula.nodes import Brackets, Fraction, Node, Number, Power, Product

_PROBABILITY = Letters("Pr", "function")
_R_NEXT = Scripted(name("R"), maths("t+1"))
_G_NEXT = Scripted(name("G"), maths("t+1"))


@report.register
def _report(result: Returns, style: Style) -> Report:
    rewards = [*map(formula, shown(result.rewards + result.repeat, style)), BLANK]
    rows = tuple(
        (Number.of(t), rewards[t], *cells(g, result.gamma, style)) for t, g in enumerate(shown(result.G, style))
    )
    table = Table.of(("t", "next reward", *headings(["return"], style)), rows)
    opening: Words = ["The return ", name("G_t"), " after each time step", *setting_words(result.gamma, result.at)]
    if result.repeat:
        opening += [". From ", equation(name("t"), Number.of(len(result.rewards))), " on, the rows repeat for ever"]
    blocks = (paragraph(*opening, ":"), *with_rest(table, len(result.G), "row"))
    return Report((*blocks, *caveats(result.conditions, (), result.gamma)), table)


def _sequence_data(result: Returns, style: Style) -> JsonObject:
    return {"rewards": list(map(formula_source, result.rewards)), **list_data("G", result.G, style)}


@data.register
def _data(result: Returns, style: Style) -> JsonObject:
    return {
        "gamma": formula_source(result.gamma),
        "at": point_data(result.at),
        **_sequence_data(result, style),
        "repeat": list(map(formula_source, result.repeat)),
        "conditions": formula_source(result.conditions),
    }


def _backwards(result: Returns) -> list[Step]:
    gamma, first, lap = result.gamma, result.rewards, result.repeat
    end, discount = len(first), factor(gamma, gamma)
    G = [name(f"G_{t}", value) for t, value in enumerate(result.G)]

    def power(k: int) -> Node:
        return ONE if k == 0 or gamma == 1 else discount if k == 1 else Power(formula(gamma), Number.of(k))

    def line(t: int, reward: sympy.Expr, later: int) -> Relation:
        paid, value = formula(reward, gamma), formula(result.G[later], gamma)
        ahead = value if gamma == 1 else Product((discount, Brackets(value) if value == ONE else value))
        sides = (add([paid, times(discount, G[later])]), add([paid, ahead]), formula(result.G[t], gamma))
        return chain(G[t], *sides)

    if any(reward != 0 for reward in lap):
        one_lap = add(times(formula(r, gamma), power(k)) for k, r in enumerate(lap) if r != 0)
        recurrence = equation(G[end], add([one_lap, times(power(len(lap)), G[end])]))
        solved = Fraction(one_lap, minus(ONE, power(len(lap))))
        words = paragraph("The rewards repeat after ", equation(name("t"), Number.of(end)), ", so the return recurs:")
        steps = [Step(words, (recurrence, chain(G[end], solved, formula(result.G[end], gamma))), True)]
    else:
        steps = [Step(paragraph("Nothing is paid from here on:"), (equation(G[end], ZERO),))]
    rest = [line(end + k, lap[k], end + (k + 1) % len(lap)) for k in reversed(range(1, len(lap)))]
    if lines := (*rest, *(line(t, first[t], t + 1) for t in reversed(range(end)))):
        steps.append(Step(paragraph("Work backwards:"), lines, final=True))
    return steps


def _recursion() -> Equations:
    return Equations((equation(name("G_t"), add([_R_NEXT, times(GAMMA, _G_NEXT)])),))


@worked.register
def _derivation(result: Returns, options: Options) -> Derivation:
    opening = paragraph("Each return follows from the next", *setting_words(result.gamma, result.at), ":")
    closing = tuple(caveats(result.conditions, (), result.gamma))
    steps = tuple(_backwards(result))
    return Derivation("Returns", steps, result.conditions, opening=(opening, _recursion()), closing=closing)


def _unfinished(result: Replay) -> tuple[str, ...]:
    going_on = result.mdp.actions[result.trajectory.states[-1]]
    return ("The last state is not terminal, so the returns count only the rewards shown.",) if going_on else ()


@report.register
def _replay_report(result: Replay, style: Style) -> Report:
    walk, discount = result.trajectory, result.gamma
    factors = [*(tuple(map(formula, pair)) for pair in shown(result.factors, style)), (BLANK, BLANK)]
    rows = tuple(
        (*step_cells(walk, t), *factors[t], *cells(g, discount, style)) for t, g in enumerate(shown(result.G, style))
    )
    table = Table((*STEP_HEADER, name("pi"), name("p"), *headings(["return"], style)), rows)
    blocks = (
        paragraph("A trajectory", *circumstances(result.mdp, result.policy, result.at), ":"),
        *with_rest(table, len(result.G), "row"),
        paragraph("Given that it starts in ", Label.of(walk.states[0]), ", its probability is"),
        Equations((approximated(equation(_PROBABILITY, formula(result.probability, discount)), style),)),
    )
    return Report((*blocks, *caveats(result.conditions, _unfinished(result), discount)), table)


@data.register
def _replay_data(result: Replay, style: Style) -> JsonObject:
    chance, walk = value_data("probability", result.probability, style), trajectory_data(result.trajectory, style)
    return result_data(result, trajectory=walk, **_sequence_data(result, style), **chance)


@worked.register
def _replay_derivation(result: Replay, options: Options) -> Derivation:
    gamma, walk = result.gamma, result.trajectory
    steps = tuple(Brackets(times(factor(pi, gamma), factor(p, gamma)), "[]") for pi, p in result.factors)
    chance = replace(_PROBABILITY, meaning=result.probability)
    product = chain(chance, Product(steps) if steps else ONE, formula(result.probability, gamma))
    words = paragraph(
        "Given that the trajectory starts in ",
        Label.of(walk.states[0]),
        ", multiply the probability of each action by that of its outcome:",
    )
    opening = paragraph("Each return", *circumstances(result.mdp, result.policy, result.at), " follows from the next:")
    return Derivation(
        "The returns and the probability of a trajectory",
        (*_backwards(result), Step(words, (product,), final=True)),
        result.conditions,
        opening=(opening, _recursion()),
        closing=tuple(caveats(result.conditions, _unfinished(result), gamma)),
    )
