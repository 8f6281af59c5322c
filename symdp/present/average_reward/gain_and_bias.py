"""The gain and the bias of a policy, and the Blackwell-optimal actions."""

import sympy

from symdp.algebra.numbers.field import normal
from symdp.analysis.average_reward.equations import GainPolicy
from symdp.analysis.average_reward.gain_and_bias import Blackwell, LongRun
from symdp.model.labels import State
from symdp.present.average_reward.working import H, evaluation, general_equations, writer_for
from symdp.present.optimality.optimal_values import actions_table
from symdp.present.parts.common import GAMMA, Words, labels
from symdp.present.parts.numbers import point_data, values_data
from symdp.present.parts.policies import actions_data, choices_data, circumstances
from symdp.present.parts.quantities import by_state, undiscounted, undiscounted_caveats
from symdp.present.parts.values import chain, equations
from symdp.present.working.derivation import Derivation, Options, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import add
from symdp.typeset.formula.compound import Relation
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import applied, name


def _gain_and_bias(result: LongRun, style: Style) -> tuple[list[Block], Table]:
    gamma, columns = result.mdp.gamma, {"gain": result.gain, "bias": result.bias}
    blocks = [*equations(name("g"), result.gain, gamma, style), *equations(name("h"), result.bias, gamma, style)]
    table = by_state(result.mdp.states, columns, gamma, style)
    header = ("state", "gain", "gain decimal", "bias", "bias decimal")
    return blocks, table if style.digits is None else Table.of(header, table.rows)


@report.register
def _long_run(result: LongRun, style: Style) -> Report:
    blocks, table = _gain_and_bias(result, style)
    title = paragraph("The gain ", name("g"), " and the bias ", name("h"), *undiscounted(result), ":")
    if result._asked_for_reference:
        blocks.append(paragraph("The relative values, which are 0 in ", *labels(result.references, style), ":"))
        blocks += equations(name("w"), result.relative, result.mdp.gamma, style)
    return Report((title, *blocks, *undiscounted_caveats(result)), table)


@report.register
def _blackwell(result: Blackwell, style: Style) -> Report:
    blocks, table = _gain_and_bias(result, style)
    opening: list[Block] = [
        paragraph("The Blackwell-optimal actions", *circumstances(result.mdp, None, result.at), " stay optimal for"),
        Equations((Relation((formula(result.threshold), GAMMA, formula(sympy.S.One)), ("<=", "<")),)),
        *actions_table(result.mdp, result.actions, style),
        paragraph("Their gain ", name("g"), " and bias ", name("h"), ":"),
    ]
    return Report((*opening, *blocks), table)


@data.register
def _data(result: LongRun, style: Style) -> JsonObject:
    written = {
        "at": point_data(result.at),
        "policy": choices_data(result.policy),
        **values_data("gain", result.gain, style),
        **values_data("bias", result.bias, style),
        **values_data("relative", result.relative, style),
        "references": list(map(label_text, result.references)),
        "conditions": formula_source(result.conditions),
    }
    if isinstance(result, Blackwell):
        written |= {"threshold": formula_source(result.threshold), "actions": actions_data(result.actions)}
        written |= {"minimize": result.minimize, **values_data("v", result.v, style)}
    return written


@worked.register
def _derivation(result: LongRun, options: Options) -> Derivation:
    mdp, w = result.mdp, name("w")
    writer = writer_for(mdp, options, None, w)
    steps = evaluation(writer, GainPolicy(result.policy, result.gain, result.relative, result.references, {}))
    if result.bias != result.relative:

        def line(state: State) -> Relation:
            relative, bias = result.relative[state], result.bias[state]
            shifted = add([formula(relative), formula(normal(bias - relative))])
            return chain(applied(H, state, meaning=bias), shifted, formula(bias))

        words: Words = ["The bias ", H, " is ", w, " less the long-run average of ", w, " from that state:"]
        steps.append(writer.results(words, map(line, writer.going), len(writer.going), boxed=False))
    opening = (
        paragraph("Consider the chain of states", *undiscounted(result), "."),
        *general_equations(writer, result.policy),
    )
    closing = tuple(undiscounted_caveats(result))
    return Derivation("Gain and bias", tuple(steps), result.conditions, opening=opening, closing=closing)
