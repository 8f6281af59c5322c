"""The returns of a sequence of rewards, and the probability of a trajectory."""

from dataclasses import replace

import sympy

from symdp.analysis.returns.discounted import Replay, Returns
from symdp.present.model.trajectory import STEP_HEADER, step_cells, trajectory_data
from symdp.present.parts.abridging import shown, with_rest
from symdp.present.parts.conditions import caveats
from symdp.present.parts.data import list_data, point_data, result_data, source_list, value_data
from symdp.present.parts.policies import circumstances
from symdp.present.parts.symbols import BLANK, GAMMA, PI, letter
from symdp.present.parts.tables import cells, headings
from symdp.present.parts.values import equalities, factor, results
from symdp.present.parts.words import Words, setting_words
from symdp.present.working.derivation import Derivation, Options, Step, derivation_of, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ONE, ZERO, add, minus, times
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Label, Letters, name
from symdp.typeset.formula.nodes import Brackets, Fraction, Node, Number, Power, Product

_PROBABILITY = Letters("Pr", "function")
_RECURSION = Equations((equation(name("G_t"), add([letter("R", "t+1"), times(GAMMA, letter("G", "t+1"))])),))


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
    return {"rewards": source_list(result.rewards), **list_data("G", result.G, style)}


@data.register
def _data(result: Returns, style: Style) -> JsonObject:
    return {
        "gamma": formula_source(result.gamma),
        "at": point_data(result.at),
        **_sequence_data(result, style),
        "repeat": source_list(result.repeat),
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
        return equalities(G[t], *sides)

    if any(reward != 0 for reward in lap):
        one_lap = add(times(formula(r, gamma), power(k)) for k, r in enumerate(lap) if r != 0)
        recurrence = equation(G[end], add([one_lap, times(power(len(lap)), G[end])]))
        solved = Fraction(one_lap, minus(ONE, power(len(lap))))
        words = paragraph("The rewards repeat after ", equation(name("t"), Number.of(end)), ", so the return recurs:")
        steps = [Step(words, (recurrence, equalities(G[end], solved, formula(result.G[end], gamma))), True)]
    else:
        steps = [Step(paragraph("Nothing is paid from here on:"), (equation(G[end], ZERO),))]
    rest = [line(end + k, lap[k], end + (k + 1) % len(lap)) for k in reversed(range(1, len(lap)))]
    if lines := (*rest, *(line(t, first[t], t + 1) for t in reversed(range(end)))):
        steps.append(Step(paragraph("Work backwards:"), lines, final=True))
    return steps


@worked.register
def _derivation(result: Returns, options: Options) -> Derivation:
    opening = paragraph("Each return follows from the next", *setting_words(result.gamma, result.at), ":")
    closing = caveats(result.conditions, (), result.gamma)
    steps = _backwards(result)
    return derivation_of("Returns", result.conditions, (opening, _RECURSION), steps, closing)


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
    table = Table.of((*STEP_HEADER, PI, name("p"), *headings(["return"], style)), rows)
    blocks = (
        paragraph("A trajectory", *circumstances(result.mdp, result.policy, result.at), ":"),
        *with_rest(table, len(result.G), "row"),
        paragraph("Given that it starts in ", Label.of(walk.states[0]), ", its probability is"),
        results(style, equation(_PROBABILITY, formula(result.probability, discount))),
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
    product = equalities(chance, Product(steps) if steps else ONE, formula(result.probability, gamma))
    words: Words = ["Given that the trajectory starts in ", Label.of(walk.states[0])]
    words.append(", multiply the probability of each action by that of its outcome:")
    opening = paragraph("Each return", *circumstances(result.mdp, result.policy, result.at), " follows from the next:")
    working = *_backwards(result), Step(paragraph(*words), (product,), final=True)
    title, closing = (
        "The returns and the probability of a trajectory",
        caveats(result.conditions, _unfinished(result), gamma),
    )
    return derivation_of(title, result.conditions, (opening, _RECURSION), working, closing)
