"""What a chain does in n steps, until it is absorbed, and in the long run."""

from collections.abc import Sequence
from functools import partial

import sympy

from symdp.analysis.chains.markov_chain import AfterSteps, Chain, StateMatrix, Successor
from symdp.analysis.chains.on_policy import DEFAULT_START
from symdp.model.labels import State
from symdp.present.chains.first_step import Unknown, balance, expected_times, step_if_any
from symdp.present.parts.abridging import NAMING, omitted, shown, with_rest
from symdp.present.parts.conditions import caveats, undiscounted_caveats
from symdp.present.parts.data import keyed, label_list, pairs_data, result_data, values_data
from symdp.present.parts.policies import circumstances, undiscounted
from symdp.present.parts.symbols import GAMMA
from symdp.present.parts.tables import Column, by_state, cells, headings
from symdp.present.parts.words import Words, counted, labels, start_words
from symdp.present.working.derivation import Derivation, Options, derivation_of, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ONE, minus, negative, times
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.names import Label, name
from symdp.typeset.formula.nodes import Brackets, Power

MOST_STATES_IN_A_MATRIX = 30  # a larger one takes a solve for each row, and nobody reads it

_MOST_COLUMNS_DERIVED = 4
_SUCCESSOR = equation(name("M"), Power(Brackets(minus(name("I"), times(GAMMA, name("P")))), negative(ONE)))


def _matrix(matrix: StateMatrix, rows: Sequence[State], columns: Sequence[State], style: Style) -> Table:
    kept = shown(columns, style)
    body = ((Label.of(s), *(c for t in kept for c in cells(matrix[s, t], None, style))) for s in shown(rows, style))
    return Table.of(("from", *headings(label_list(kept), style)), body)


def _matrix_blocks(matrix: StateMatrix, rows: Sequence[State], columns: Sequence[State], style: Style) -> list[Block]:
    table = _matrix(matrix, rows, columns, style)
    return [*with_rest(table, len(rows), "row"), *omitted(len(columns), len(shown(columns, style)), "column")]


def _matrix_data(key: str, matrix: StateMatrix, columns: Sequence[State], style: Style) -> JsonObject:
    return pairs_data(key, dict.fromkeys(matrix.rows, columns), matrix, style)


def _long_run(chain: Chain) -> dict[str, Column]:
    own = {s: d[s] for members, d in zip(chain.closed_classes, chain.stationary, strict=True) for s in members}
    return {"stationary": own} | ({} if chain.limiting is None else {"limiting": chain.limiting})


def _from_the_start(chain: Chain) -> dict[str, Column]:
    return {"visits": chain.visits, "on-policy": chain.on_policy} if chain._takes_time else {}


def _limit_words(chain: Chain, style: Style) -> Words:
    if chain.limiting is not None:
        return [", and the limiting one ", *(start_words(chain.mdp, style) if chain.mdp.start else ["from any start"])]
    if chain.mdp.start or len(chain.closed_classes) == 1:
        scope = start_words(chain.mdp, style) if chain.mdp.start else ["common to all starts"]
        return [". The chain is periodic, and has no limiting distribution ", *scope]
    return [". A limiting distribution would depend on the start"]


@report.register
def _report(chain: Chain, style: Style) -> Report:
    mdp, states, classes = chain.mdp, chain.mdp.states, chain.closed_classes
    described: Words = []
    for members in shown(classes, style):
        described += ["; ", "{", *labels(members, style), f"}} with period {chain.periods[members[0]]}"]
    blocks: list[Block] = [
        paragraph(f"A chain of {counted(len(states), 'state')}", *circumstances(mdp, chain.policy, chain.at), "."),
        paragraph("Closed classes: ", *described[1:], ". Transient: ", *labels(chain.transient, style), "."),
        *omitted(len(classes), len(shown(classes, style)), "class"),
    ]

    def section(words: Words, rows: Sequence[State], columns: dict[str, Column]) -> None:
        blocks.extend([paragraph(*words, ":"), *with_rest(by_state(rows, columns, mdp.gamma, style), len(rows))])

    recurrent = [state for members in classes for state in members]
    whose = "The stationary distribution" + (" of each closed class" if len(classes) > 1 else "")
    section([whose, *_limit_words(chain, style)], recurrent, _long_run(chain))
    lengths: dict[str, Column] = {"episode length": chain.episode_length} if chain._walk.absorbed else {}
    if chain.transient and len(classes) > 1:
        named = "state" if len(recurrent) == len(classes) else "closed class, named by its first state"
        blocks.append(paragraph(f"The probability of ending up in each {named}:"))
        blocks += _matrix_blocks(chain.absorption, chain.transient, [members[0] for members in classes], style)
    if chain.transient and lengths:
        section(["The expected number of steps until the episode is over"], chain.transient, lengths)
    if 0 < len(chain.transient) <= MOST_STATES_IN_A_MATRIX:
        blocks.append(paragraph("The fundamental matrix, of expected visits to each transient state:"))
        blocks += _matrix_blocks(chain.fundamental, chain.transient, chain.transient, style)
    notes: tuple[str, ...] = ()
    if visits := _from_the_start(chain):
        words = "The expected visits " if mdp.gamma == 1 else "The expected discounted visits "
        section([words, *start_words(mdp, style), ", and the on-policy distribution"], list(chain.visits), visits)
        notes = tuple(dict.fromkeys([*([] if mdp.start else [DEFAULT_START]), *chain.on_policy.notes]))
    columns = {"period": chain.periods, **_long_run(chain), **lengths, **visits}
    table = partial(by_state, states, columns, mdp.gamma, style)
    return Report((*blocks, *caveats(chain.conditions, notes, mdp.gamma)), table)


@data.register
def _data(chain: Chain, style: Style) -> JsonObject:
    stationary = [values_data("stationary", d, style) for d in chain.stationary]
    content: JsonObject = {
        "closed_classes": [label_list(members) for members in chain.closed_classes],
        "transient": label_list(chain.transient),
        "periods": keyed(chain.periods.items()),
        **{name: [d[name] for d in stationary] for name in stationary[0]},
        **({"limiting": None} if chain.limiting is None else values_data("limiting", chain.limiting, style)),
        **_matrix_data("absorption", chain.absorption, [members[0] for members in chain.closed_classes], style),
        **values_data("episode_length", chain.episode_length, style),
        "fundamental": None,
        "visits": None,
        "on_policy": None,
    }
    if len(chain.transient) <= MOST_STATES_IN_A_MATRIX:
        content |= _matrix_data("fundamental", chain.fundamental, chain.transient, style)
    if chain._takes_time:
        content |= values_data("visits", chain.visits, style) | values_data("on_policy", chain.on_policy, style)
    return result_data(chain, **content)


@worked.register
def _derivation(chain: Chain, options: Options) -> Derivation:
    walk, steps = chain._walk, []
    for members, states, shares in zip(walk.classes, chain.closed_classes, chain.stationary, strict=True):
        if members[0] not in walk.absorbed:
            words: Words = ["The stationary distribution on the closed class {", *labels(states, NAMING), "} solves"]
            steps += balance(Unknown(walk, name("d"), shares), members, words)
    if walk.absorbed:
        steps += expected_times(walk, chain.episode_length, "a state that ends the episode")
    opening = paragraph("Consider the chain of states", *undiscounted(chain), ".")
    return derivation_of("The long run of a chain", chain.conditions, [opening], steps, undiscounted_caveats(chain))


@report.register
def _after_report(result: AfterSteps, style: Style) -> Report:
    mdp, states, steps = result.mdp, result.mdp.states, counted(result.steps, "step")
    blocks: list[Block] = []
    table = None
    if len(states) <= MOST_STATES_IN_A_MATRIX:
        blocks.append(paragraph(f"The probability of each state after {steps}", *undiscounted(result), ":"))
        blocks += _matrix_blocks(result.P, states, states, style)
        table = _matrix(result.P, states, states, style)
    if mdp.start or table is None:
        column = by_state(states, {"probability": result.distribution}, mdp.gamma, style)
        setting = [] if table else undiscounted(result)
        blocks.append(paragraph(f"The distribution after {steps} ", *start_words(mdp, style), *setting, ":"))
        blocks += with_rest(column, len(states))
    notes = () if mdp.start or table else (DEFAULT_START,)
    return Report((*blocks, *caveats(result.conditions, notes, mdp.gamma)), table or column)


@data.register
def _after_data(result: AfterSteps, style: Style) -> JsonObject:
    states = result.mdp.states
    powers = _matrix_data("P", result.P, states, style) if len(states) <= MOST_STATES_IN_A_MATRIX else {"P": None}
    return result_data(result, steps=result.steps, **powers, **values_data("distribution", result.distribution, style))


@report.register
def _successor_report(result: Successor, style: Style) -> Report:
    mdp, states = result.mdp, result.mdp.states
    title = paragraph("The successor representation ", _SUCCESSOR, *circumstances(mdp, result.policy, result.at), ":")
    blocks = title, *_matrix_blocks(result.M, states, states, style), *caveats(result.conditions, (), mdp.gamma)
    return Report(blocks, partial(_matrix, result.M, states, states, style))


@data.register
def _successor_data(result: Successor, style: Style) -> JsonObject:
    return result_data(result, **_matrix_data("successor", result.M, result.mdp.states, style))


@worked.register
def _successor_derivation(result: Successor, options: Options) -> Derivation:
    walk, gamma, steps = result._walk, result.mdp.gamma, []
    for j, target in enumerate(walk.states[:_MOST_COLUMNS_DERIVED]):
        column = {s: result.M[s, target] for s in walk.states}
        m = Unknown(walk, name("M"), column, target)
        finite = [i for i in range(len(walk.states)) if m.value(i) is not sympy.oo]
        words: Words = ["A visit to ", Label.of(target), " counts 1 now, and ", GAMMA, " times as much a step later"]
        steps += step_if_any(words, (m.ahead(i, sympy.Integer(int(i == j)), gamma) for i in finite))
        steps += step_if_any("Solve", m.results(range(len(walk.states))), final=True)
    setting = circumstances(result.mdp, result.policy, result.at)
    opening = paragraph("We work out ", _SUCCESSOR, " column by column", *setting, ".")
    rest = [paragraph("The other columns go alike.")] if walk.states[_MOST_COLUMNS_DERIVED:] else []
    closing = *rest, *caveats(result.conditions, (), gamma)
    return derivation_of("The successor representation", result.conditions, [opening], steps, closing)
