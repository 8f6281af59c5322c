"""How the return is spread: its distribution over some steps, and its variance."""

import sympy

from symdp.analysis.chains.induced_chain import InducedChain
from symdp.analysis.returns.distribution import ReturnDistribution, ReturnVariance
from symdp.model.question import instantiate
from symdp.present.chains.first_step import Unknown, step_if_any
from symdp.present.parts.abridging import shown, with_rest
from symdp.present.parts.conditions import caveats_of
from symdp.present.parts.data import result_data, value_data, values_data
from symdp.present.parts.policies import circumstances
from symdp.present.parts.symbols import GAMMA, NEXT, NEXT_CHANCE, OVER_NEXT, S, value_function
from symdp.present.parts.tables import by_state, cells, headings
from symdp.present.parts.values import results
from symdp.present.parts.words import counted, start_words
from symdp.present.working.derivation import Derivation, Options, derivation_of, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import add, times
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Call, Label, Scripted, maths, name
from symdp.typeset.formula.nodes import Number, Power, Product

_SIGMA = Scripted(name("sigma"), above=Number("2"))


@report.register
def _distribution_report(result: ReturnDistribution, style: Style) -> Report:
    mdp, chances = result.mdp, result.probabilities
    rows = tuple((*cells(g, mdp.gamma, style), *cells(chances[g], mdp.gamma, style)) for g in shown([*chances], style))
    table = Table.of(headings(["return", "probability"], style), rows)
    moments = (equation(Label(word), formula(getattr(result, word), mdp.gamma)) for word in ("mean", "variance"))
    opening = f"The return over {counted(result.horizon, 'step')} "
    blocks = (
        paragraph(opening, *start_words(mdp, style), *circumstances(mdp, result.policy, result.at), ":"),
        *with_rest(table, len(chances), "return"),
        results(style, *moments),
    )
    return Report((*blocks, *caveats_of(result)), table)


@data.register
def _distribution_data(result: ReturnDistribution, style: Style) -> JsonObject:
    outcomes = [
        value_data("return", g, style) | value_data("probability", p, style) for g, p in result.probabilities.items()
    ]
    moments = value_data("mean", result.mean, style) | value_data("variance", result.variance, style)
    return result_data(result, horizon=result.horizon, outcomes=outcomes, **moments)


@report.register
def _variance_report(result: ReturnVariance, style: Style) -> Report:
    mdp = result.mdp
    table = by_state(mdp.states, {"mean": result.v, "variance": result.variance}, mdp.gamma, style)
    opening = paragraph("The return from each state", *circumstances(mdp, result.policy, result.at), ":")
    closing = caveats_of(result)
    return Report((opening, *with_rest(table, len(mdp.states)), *closing), table)


@data.register
def _variance_data(result: ReturnVariance, style: Style) -> JsonObject:
    return result_data(result, **values_data("v", result.v, style), **values_data("variance", result.variance, style))


@worked.register
def _variance_derivation(result: ReturnVariance, options: Options) -> Derivation:
    walk = InducedChain(instantiate(result.mdp, result.policy))
    mdp, head = result.mdp, value_function(result.mdp, "v")
    v, u = Unknown(walk, head, result.v), Unknown(walk, name("u"), result.local)
    sigma = Unknown(walk, _SIGMA, result.variance)
    going = [i for i in range(len(walk.states)) if i not in walk.absorbed]
    finite = [i for i in going if not sigma.value(i).has(sympy.nan)]
    random = [i for i in finite if mdp.gamma != 1 or i not in walk.recurrent]
    recursion = add(
        [Call(name("u"), S), Product((Power(GAMMA, Number("2")), OVER_NEXT, NEXT_CHANCE, Call(_SIGMA, NEXT)))]
    )
    target = add([name("R"), times(GAMMA, Call(head, maths("S'")))])
    unbounded = ", and has no value where the mean is not finite" if finite != going else ""
    steps = (
        *step_if_any("The means are the state values", v.results(going)),
        *step_if_any(["The variance of ", target, " over one step is"], u.results(random)),
        *step_if_any(
            "The variance is 0 where nothing more is paid" + unbounded,
            sigma.results(sorted(set(range(len(walk.states))).difference(random))),
        ),
        *step_if_any("Put them in", (sigma.ahead(i, u.value(i), mdp.gamma**2) for i in random)),
        *step_if_any("Solve", sigma.results(random), final=True),
    )
    setting = circumstances(mdp, result.policy, result.at)
    words = paragraph("The variance of the return", *setting, "," if ", with " in setting else "", " satisfies")
    opening = (words, Equations((equation(Call(_SIGMA, S), recursion),)))
    return derivation_of("The variance of the return", result.conditions, opening, steps, caveats_of(result))
