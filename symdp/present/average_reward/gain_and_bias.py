"""The gain and the bias of a policy, and the Blackwell-optimal actions."""

from functools import partial

from symdp.algebra.numbers.field import normal
from symdp.analysis.average_reward.equations import GainPolicy
from symdp.analysis.average_reward.gain_and_bias import Blackwell, LongRun
from symdp.model.labels import State
from symdp.present.average_reward.gain_equations import G, H, gain_steps, gain_writer, general_equations
from symdp.present.parts.conditions import undiscounted_caveats
from symdp.present.parts.data import actions_data, choices_data, label_list, point_data, values_data
from symdp.present.parts.policies import circumstances, undiscounted
from symdp.present.parts.symbols import GAMMA
from symdp.present.parts.tables import actions_table, by_state
from symdp.present.parts.values import equalities, equations
from symdp.present.parts.words import Words, labels
from symdp.present.working.derivation import Derivation, Options, derivation_of, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ONE, add
from symdp.typeset.formula.compound import Relation
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import applied, name


def _gain_and_bias(result: LongRun, style: Style) -> list[Block]:
    return [*equations(G, result.gain, result.mdp.gamma, style), *equations(H, result.bias, result.mdp.gamma, style)]


def _table(result: LongRun, style: Style) -> Table:
    table = by_state(result.mdp.states, {"gain": result.gain, "bias": result.bias}, result.mdp.gamma, style)
    header = ("state", "gain", "gain decimal", "bias", "bias decimal")
    return table if style.digits is None else Table.of(header, table.rows)


@report.register
def _long_run(result: LongRun, style: Style) -> Report:
    blocks = _gain_and_bias(result, style)
    title = paragraph("The gain ", G, " and the bias ", H, *undiscounted(result), ":")
    if result._asked_for_reference:
        blocks.append(paragraph("The relative values, which are 0 in ", *labels(result.references, style), ":"))
        blocks += equations(name("w"), result.relative, result.mdp.gamma, style)
    return Report((title, *blocks, *undiscounted_caveats(result)), partial(_table, result, style))


@report.register
def _blackwell(result: Blackwell, style: Style) -> Report:
    opening: list[Block] = [
        paragraph("The Blackwell-optimal actions", *circumstances(result.mdp, None, result.at), " stay optimal for"),
        Equations((Relation((formula(result.threshold), GAMMA, ONE), ("<=", "<")),)),
        *actions_table(result.mdp, result.actions, style),
        paragraph("Their gain ", G, " and bias ", H, ":"),
    ]
    return Report((*opening, *_gain_and_bias(result, style)), partial(_table, result, style))


@data.register
def _data(result: LongRun, style: Style) -> JsonObject:
    written = {
        "at": point_data(result.at),
        "policy": choices_data(result.policy),
        **values_data("gain", result.gain, style),
        **values_data("bias", result.bias, style),
        **values_data("relative", result.relative, style),
        "references": label_list(result.references),
        "conditions": formula_source(result.conditions),
    }
    if isinstance(result, Blackwell):
        written |= {"threshold": formula_source(result.threshold), "actions": actions_data(result.actions)}
        written |= {"minimize": result.minimize, **values_data("v", result.v, style)}
    return written


@worked.register
def _derivation(result: LongRun, options: Options) -> Derivation:
    mdp, w = result.mdp, name("w")
    writer = gain_writer(mdp, options, None, w)
    steps = gain_steps(writer, GainPolicy(result.policy, result.gain, result.relative, result.references, {}))
    if result.bias != result.relative:

        def line(state: State) -> Relation:
            relative, bias = result.relative[state], result.bias[state]
            shifted = add([formula(relative), formula(normal(bias - relative))])
            return equalities(applied(H, state, meaning=bias), shifted, formula(bias))

        words: Words = ["The bias ", H, " is ", w, " less the long-run average of ", w, " from that state:"]
        steps.append(writer.results(words, map(line, writer.acting), len(writer.acting), boxed=False))
    opening = (
        paragraph("Consider the chain of states", *undiscounted(result), "."),
        *general_equations(writer, result.policy),
    )
    return derivation_of("Gain and bias", result.conditions, opening, steps, undiscounted_caveats(result))
