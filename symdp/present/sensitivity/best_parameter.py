"""The value of a parameter that makes a policy best."""

import sympy

from symdp.analysis.sensitivity.best_parameter import BestParameter
from symdp.present.parts.data import exact_data, setting_data
from symdp.present.parts.policies import circumstances
from symdp.present.parts.symbols import V_PI
from symdp.present.parts.values import results
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import applied


@report.register
def _report(result: BestParameter, style: Style) -> Report:
    left = applied(V_PI, *result.start) if len(result.start) == 1 else applied(V_PI, "start")
    word = "least" if result.minimize else "greatest"
    blocks: list[Block] = [
        paragraph("The value", *circumstances(result.mdp, result.policy, result.at), " is"),
        Equations((equation(left, formula(result.objective)),)),
        paragraph(f"It is {word} at" if result.attained else f"It has no {word} value; its limit is"),
        results(
            style, equation(formula(result.parameter), formula(result.value)), equation(left, formula(result.best))
        ),
    ]
    if result.attained and result.where != sympy.FiniteSet(result.value):
        blocks.append(paragraph("The same value is attained on all of ", formula(result.where), "."))
    return Report(tuple(blocks))


@data.register
def _data(result: BestParameter, style: Style) -> JsonObject:
    exact = ("parameter", "objective", "value", "best")
    return {
        **setting_data(result.mdp, result.at),
        "minimize": result.minimize,
        "start": exact_data(result.start),
        **{key: formula_source(getattr(result, key)) for key in exact},
        "attained": result.attained,
        "where": str(result.where),
    }
