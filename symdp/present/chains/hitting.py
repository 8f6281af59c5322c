"""The probability of reaching some states, and the time that it takes."""

from symdp.analysis.chains.hitting import Hitting
from symdp.analysis.chains.induced_chain import InducedChain
from symdp.model.question import instantiate
from symdp.present.chains.first_step import Unknown, expected_times, first_step_analysis
from symdp.present.parts.abridging import NAMING, with_rest
from symdp.present.parts.conditions import undiscounted_caveats
from symdp.present.parts.data import label_list, result_data, values_data
from symdp.present.parts.policies import undiscounted
from symdp.present.parts.tables import by_state
from symdp.present.parts.words import labels
from symdp.present.working.derivation import Derivation, Options, derivation_of, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Report, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.names import name


@report.register
def _report(result: Hitting, style: Style) -> Report:
    mdp = result.mdp
    table = by_state(mdp.states, {"probability": result.probability, "expected steps": result.time}, mdp.gamma, style)
    which = "Reaching " if len(result.targets) == 1 else "Reaching one of "
    opening = paragraph(which, *labels(result.targets, style), *undiscounted(result), ":")
    return Report((opening, *with_rest(table, len(mdp.states)), *undiscounted_caveats(result)), table)


@data.register
def _data(result: Hitting, style: Style) -> JsonObject:
    values = values_data("probability", result.probability, style) | values_data("time", result.time, style)
    return result_data(result, targets=label_list(result.targets), **values)


@worked.register
def _derivation(result: Hitting, options: Options) -> Derivation:
    walk = InducedChain(instantiate(result.mdp, result.policy))
    h = Unknown(walk, name("h"), result.probability)
    open_ = [i for i, state in enumerate(walk.states) if state not in result.targets and h.value(i) != 0]
    known = "The probability is 1 in a target"
    if 0 in result.probability.values():
        known += ", and 0 where no path leads to one"
    steps = (
        *first_step_analysis(h, open_, 0, known, "Elsewhere, condition on the first step"),
        *expected_times(walk, result.time, "a target"),
    )
    targets = labels(result.targets, NAMING)
    opening = paragraph("Consider the chain of states", *undiscounted(result), ". Targets: ", *targets, ".")
    closing = undiscounted_caveats(result)
    return derivation_of("Hitting probabilities and times", result.conditions, [opening], steps, closing)
