"""The share of time that a policy spends in each state."""

import sympy

from symdp.analysis.chains.induced_chain import InducedChain
from symdp.analysis.chains.on_policy import OnPolicyDistribution
from symdp.model.question import instantiate
from symdp.present.chains.first_step import Unknown, balance, step_if_any
from symdp.present.parts.abridging import NAMING, with_rest
from symdp.present.parts.conditions import caveats_of
from symdp.present.parts.data import result_data, values_data
from symdp.present.parts.policies import acting, circumstances, undiscounted
from symdp.present.parts.tables import Column, by_state
from symdp.present.parts.words import Words, start_words
from symdp.present.working.derivation import Derivation, Options, derivation_of, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Report, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.names import name


def _subject(result: OnPolicyDistribution, style: Style) -> Words:
    mdp = result.mdp
    setting = circumstances(mdp, result.policy, result.at) if result.discounted else undiscounted(result)
    kind = "long-run" if result.visits is None else "discounted on-policy" if result.discounted else "on-policy"
    return [f"The {kind} distribution", *([" ", *start_words(mdp, style)] if mdp.start else []), *setting]


@report.register
def _report(result: OnPolicyDistribution, style: Style) -> Report:
    mdp = result.mdp
    states = acting(mdp)
    columns: dict[str, Column] = {} if result.visits is None else {"visits": result.visits}
    table = by_state(states, {**columns, "share": result}, mdp.gamma, style)
    blocks = (paragraph(*_subject(result, style), ":"), *with_rest(table, len(states)))
    return Report((*blocks, *caveats_of(result)), table)


@data.register
def _data(result: OnPolicyDistribution, style: Style) -> JsonObject:
    visits = {"visits": None} if result.visits is None else values_data("visits", result.visits, style)
    return result_data(result, discounted=result.discounted, **visits, **values_data("on_policy", result, style))


@worked.register
def _derivation(result: OnPolicyDistribution, options: Options) -> Derivation:
    walk = InducedChain(instantiate(result.mdp, result.policy))
    mu, gamma = Unknown(walk, name("mu"), result), result.mdp.gamma
    going = sorted(walk.reached - walk.ends)
    if result.visits is None:
        lasting = [i for i in going if i in walk.recurrent]
        words = "In the long run as much flows into a state as out of it"
        if sum(members[0] in lasting for members in walk.classes) > 1:
            words += ", and each closed class weighs as much as the chance of entering it"
        steps = balance(mu, lasting, [words])
    else:
        eta = Unknown(walk, name("eta"), result.visits)
        starts = {i: walk.tables.shown(p) for i, p in walk.start.items()}
        lines = eta.behind(going, starts, gamma if result.discounted else sympy.S.One)
        steps = [
            *step_if_any("A state is visited at the start, or by a step from a state visited before", lines),
            *step_if_any("Solve", eta.results(going), final=True),
            *step_if_any("Divide by the sum", mu.results(going), final=True),
        ]
    subject = _subject(result, NAMING)
    opening = (paragraph(*subject, "," if ", with " in subject else "", " is the share of time spent in each state."),)
    return derivation_of("The on-policy distribution", result.conditions, opening, steps, caveats_of(result))
