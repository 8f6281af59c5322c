"""A linear approximation beside the true values."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import sympy

from symdp.algebra.numbers.field import normal
from symdp.algebra.signs.hurwitz import routh_column
from symdp.analysis.learning.approximation import Approximation
from symdp.analysis.result import Values
from symdp.present.bellman import MOST_UNKNOWNS_IN_A_MATRIX
from symdp.present.parts.columns import value_tables
from symdp.present.parts.conditions import caveats_of, decided
from symdp.present.parts.data import choices_data, keyed, list_data, result_data, source_list, value_data, values_data
from symdp.present.parts.policies import acting, circumstances
from symdp.present.parts.symbols import GAMMA, NEXT, NEXT_CHANCE, OVER_NEXT, S, value_function
from symdp.present.parts.tables import by_state
from symdp.present.parts.values import displayed, equalities, factor, linear, results, stated
from symdp.present.parts.words import Words, rounding
from symdp.present.working.derivation import Derivation, Options, Step, derivation_of, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ZERO, add, minus, times
from symdp.typeset.formula.compound import Relation, equation, matrix_equation
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Call, Index, Letters, Mark, Scripted, applied, conditional, name
from symdp.typeset.formula.nodes import Atom, Brackets, Node, Number, Operator, Power, Product

V_HAT = Letters("v", accent="hat")
VALUE_ERROR = Letters("VE", "upright", "bar")
BELLMAN_ERROR = Letters("BE", "upright", "bar")
_ERROR = name("e")
_SHARE = Index((name("mu"), Scripted(name("e"), above=Number("2"))))
_OVER_STATES = Operator("sum", name("s"))
_T = Mark("⊤")
_MU, _X, _LAMBDA = name("mu"), name("x"), name("lambda")


_FITS = {
    "td": "The TD fixed point",
    "least_squares": "The least-squares fit",
    "bellman_error": "The fit of least Bellman error",
}


def _fit_words(result: Approximation) -> Words:
    words: Words = [_FITS[result.method], *circumstances(result.mdp, result.policy, result.at)]
    if result.lam != 0:
        words += [", for TD(", _LAMBDA, ")"]
        if str(result.lam) != "lambda":
            words += [" with ", equation(_LAMBDA, formula(result.lam))]
    if result.behaviour is not None:
        visiting = circumstances(result.mdp, result.behaviour, {}, discounted=False)
        words += [". The states are visited", *(visiting or [" in the same way"])]
    return words


def _stability(result: Approximation) -> list[Block]:
    """Say where expected TD converges, unless that goes without saying."""
    if result._surely_stable:
        return []
    stable = decided(lambda: result.stable)
    if stable is None:
        return [paragraph("Under this weighting TD need not converge; there are too many features to decide it.")]
    if stable in (sympy.true, sympy.false):
        verdict = "converges, for small enough steps" if stable is sympy.true else "is unstable: it need not converge"
        return [paragraph(f"Under this weighting expected TD {verdict}.")]
    words = "Under this weighting expected TD is stable, and so converges for small enough steps, exactly where"
    return [paragraph(words), Equations((formula(stable, result.mdp.gamma),))]


def _bellman(result: Approximation) -> Relation:
    error = result.bellman_error
    return equation(replace(BELLMAN_ERROR, meaning=error), formula(error, result.mdp.gamma))


@report.register
def _report(result: Approximation, style: Style) -> Report:
    mdp, exact = result.mdp, value_function(result.mdp, "v")
    weights = (equation(name(f"w_{k}"), formula(w, mdp.gamma)) for k, w in enumerate(result.weights, 1))
    columns = {
        "weighting": result.weighting,
        "exact": result.exact,
        "v": result.v,
        "error": result.error,
        "weighted error": result.weighted_error,
    }
    heads = (name("mu"), exact, V_HAT, _ERROR, _SHARE)
    legend: Words = ["Each state's share ", name("mu"), ", its value, the approximation, and the error ", _ERROR]
    residual: list[Block] = []
    if result.method == "bellman_error":
        residual = [paragraph("The mean square Bellman error is"), results(style, _bellman(result))]
    blocks = (
        paragraph(*_fit_words(result), ":"),
        *displayed(weights, len(result.weights), "weight", style),
        paragraph(*legend, rounding(style), ":"),
        *value_tables(mdp, list(zip(heads, columns.values(), strict=True)), style),
        paragraph("The mean square value error is"),
        results(style, equation(VALUE_ERROR, formula(result.value_error, mdp.gamma))),
        *residual,
        *_stability(result),
        *caveats_of(result),
    )
    return Report(blocks, partial(by_state, mdp.states, columns, mdp.gamma, style))


@data.register
def _data(result: Approximation, style: Style) -> JsonObject:
    content: JsonObject = {"method": result.method, **list_data("weights", result.weights, style)}
    content["features"] = keyed((state, source_list(row)) for state, row in result.features.items())
    for key in ("v", "exact", "weighting", "error", "weighted_error"):
        content |= values_data(key, getattr(result, key), style)
    content["A"] = [source_list(row) for row in result.A.tolist()]
    content["b"] = source_list(result.b)
    stable = decided(lambda: result.stable)
    content |= {"lam": formula_source(result.lam), "stable": None if stable is None else formula_source(stable)}
    content["behaviour"] = choices_data(result.behaviour)
    if result.method == "bellman_error":
        content |= value_data("bellman_error", result.bellman_error, style)
    return result_data(result, **content, **value_data("value_error", result.value_error, style))


def _definitions(result: Approximation) -> Equations:
    """Sutton & Barto, eq. 9.11, with traces if there is a λ; or else the normal equations."""
    x, trace = Call(_X, S), Call(name("e"), S)
    ahead = Product((GAMMA, OVER_NEXT, NEXT_CHANCE, Call(_X, NEXT)))
    row: Node = Brackets(minus(x, ahead), "[]")
    target, lines = Call(name("r"), S), []
    left: tuple[Node, ...] = Call(_MU, S), row if result.method == "bellman_error" else x
    if result.method == "least_squares":
        row, target = x, Call(value_function(result.mdp, "v"), S)
    if result.lam != 0:
        past = GAMMA, _LAMBDA, OVER_NEXT, conditional(name("p"), S, NEXT), Call(name("e"), NEXT)
        lines, left = [equation(trace, add([Product(left), Product(past)]))], (trace,)
    lines.append(equation(name("A"), Product((_OVER_STATES, *left, Power(row, _T)))))
    return Equations((*lines, equation(name("b"), Product((_OVER_STATES, *left, target)))))


def _stability_steps(result: Approximation) -> list[Step]:
    """Return the characteristic polynomial, and what Routh's test asks of its factors."""
    if result._surely_stable or decided(lambda: result.stable) is None:
        return []
    z, parts = result.characteristic
    gamma, null = result.mdp.gamma, len(result.weights) - result.rank
    monic = [(sympy.Poly(factor, z).monic().as_expr(), power) for factor, power in parts]

    def by_powers(polynomial: sympy.Expr) -> Node:
        terms = ((normal(c), formula(z**k)) for (k,), c in sympy.Poly(polynomial, z).terms())
        return linear(sympy.S.Zero, terms, gamma)

    bases = [(formula(z), null), *((Brackets(by_powers(f)), power) for f, power in monic)]
    product = times(*(base if power == 1 else Power(base, Number.of(power)) for base, power in bases if power))
    matrix = minus(times(formula(z), name("I")), name("A"))
    update = times(name("alpha"), Brackets(minus(name("b"), times(name("A"), name("w")))))
    words: Words = ["An expected update adds ", update, " to the weights. "]
    words.append("That is stable if the eigenvalues have positive real parts")
    words.append(", bar the zeros that come of dependent features:" if null else ":")
    steps = [Step(paragraph(*words), (equation(Call(Letters("det", "function"), matrix), product),), general=True)]
    column = dict.fromkeys(entry for f, _ in parts for entry in routh_column(f, z) if entry.free_symbols)
    tests = tuple(Relation((formula(entry, gamma), ZERO), (">",)) for entry in column)
    if tests:
        why = paragraph("By the Routh–Hurwitz test of each factor, that needs:")
        steps.append(Step(why, tests, where=result.stable))
    return steps


@worked.register
def _derivation(result: Approximation, options: Options) -> Derivation:
    mdp, gamma, exact = result.mdp, result.mdp.gamma, value_function(result.mdp, "v")
    states = acting(mdp)
    w = [name(f"w_{k}", value) for k, value in enumerate(result.weights, 1)]

    def table(head: Atom, column: Values) -> tuple[Relation, ...]:
        return tuple(stated(applied(head, s, meaning=column[s]), column[s], gamma) for s in states)

    def combination(coefficients: Iterable[sympy.Expr]) -> Node:
        return linear(sympy.S.Zero, zip(coefficients, w, strict=True), gamma)

    steps = [Step(paragraph("The states count with these shares:"), table(_MU, result.weighting), final=True)]
    truth = Step(paragraph("The true values are:"), table(exact, result.exact), final=True)
    if result.method == "least_squares":
        steps.append(truth)
    rows, right = result.A.tolist(), [formula(x, gamma) for x in result.b]
    if 1 < len(w) <= MOST_UNKNOWNS_IN_A_MATRIX:
        system = [matrix_equation(([formula(x, gamma) for x in row] for row in rows), w, name("w"), right)]
    else:
        system = list(map(equation, map(combination, rows), right))
    steps.append(Step(paragraph("Add up over the states:"), tuple(system)))
    solve = "Solve:" if result.rank == len(w) else "Of the many solutions, take that of least norm:"
    steps.append(Step(paragraph(solve), tuple(equation(x, formula(x.value, gamma)) for x in w), final=True))
    fitted = (
        equalities(applied(V_HAT, s, meaning=result.v[s]), combination(result.features[s]), formula(result.v[s], gamma))
        for s in states
    )
    steps.append(Step(paragraph("The approximate values are:"), tuple(fitted), final=True))
    if result.method != "least_squares":
        steps.append(truth)
    squares = (
        Product((factor(result.weighting[s], gamma), Power(Brackets(factor(result.error[s], gamma)), Number.of(2))))
        for s in states
        if result.weighting[s] != 0
    )
    total = equalities(
        replace(VALUE_ERROR, meaning=result.value_error), add(squares), formula(result.value_error, gamma)
    )
    steps.append(Step(paragraph("Weigh the squares of the errors:"), (total,), final=True))
    if result.method == "bellman_error":
        steps.append(Step(paragraph("The mean square Bellman error that is left:"), (_bellman(result),), final=True))
    steps += _stability_steps(result)
    words: Words = [". With the features ", Call(_X, S), ", which are 0 in terminal states, the weights solve "]
    opening = paragraph(*_fit_words(result), *words, equation(times(name("A"), name("w")), name("b")), ", where")
    closing = *_stability(result), *caveats_of(result)
    return derivation_of("Linear approximation", result.conditions, (opening, _definitions(result)), steps, closing)
