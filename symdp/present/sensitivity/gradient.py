"""The derivatives of the value from the start, and the policy gradient theorem that gives them."""

from collections.abc import Iterable
from functools import partial
from itertools import starmap

import sympy

from symdp.algebra.numbers.field import normal
from symdp.analysis.backup import expectation
from symdp.analysis.result import Values
from symdp.analysis.sensitivity.gradient import Gradient
from symdp.model.labels import Action, State
from symdp.present.parts.abridging import NAMING
from symdp.present.parts.conditions import bearing, caveats
from symdp.present.parts.data import pairs_data, result_data, value_data, values_data
from symdp.present.parts.policies import circumstances
from symdp.present.parts.symbols import GAMMA, NEXT, NEXT_CHANCE, PI, A, S, value_function
from symdp.present.parts.tables import cells, headings
from symdp.present.parts.values import displayed, equalities
from symdp.present.parts.words import Words, start_words
from symdp.present.working.derivation import Derivation, Options, Step, derivation_of, worked
from symdp.present.working.writing import q_of
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import add, minus, times
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Call, Index, Label, Listing, Mark, applied, conditional, name
from symdp.typeset.formula.nodes import Atom, Brackets, Node, Operator, Product, Sum

_J, _D, _U, _THETA = name("J"), name("d"), name("u"), name("theta")

_PARTIAL, _NABLA = Mark("∂"), Mark("∇")


def _slope(variable: Node, meaning: sympy.Expr | None = None) -> Atom:
    """Return ∂J/∂x."""
    return Index((_PARTIAL, _J, Mark("/"), _PARTIAL, variable), meaning=meaning)


def _opening(result: Gradient, style: Style) -> Words:
    where = start_words(result.mdp, style)
    return [_J, " ", *where, *circumstances(result.mdp, result.policy, result.at)]


def _choices(result: Gradient) -> list[tuple[State, Action]]:
    """Return the pairs at which a softmax has a slope: where the policy is sure, it is flat."""
    return [(state, action) for state, choice in result.policy.items() if len(choice) > 1 for action in choice]


def _caveats(result: Gradient) -> list[Block]:
    conditions = bearing(result.conditions, result.mdp, result.policy, result.start.values())
    return caveats(conditions, result.notes, result.mdp.gamma)


@report.register
def _report(result: Gradient, style: Style) -> Report:
    gamma, pairs = result.mdp.gamma, _choices(result)
    lines = [equation(_J, formula(result.value, gamma))]
    lines += (equation(_slope(name(symbol)), formula(slope, gamma)) for symbol, slope in result.by.items())
    blocks: list[Block] = [
        paragraph("The value ", *_opening(result, style), ", and its derivatives:" if result.by else ":"),
        *displayed(lines, len(lines), "derivative", style),
    ]
    if pairs:
        softmax = (equation(_slope(applied(_THETA, *pair)), formula(result.softmax[pair], gamma)) for pair in pairs)
        blocks.append(paragraph("The policy gradient, for a softmax with a preference ", _THETA, " for each action:"))
        blocks += displayed(softmax, len(pairs), "action", style)
    named = [
        *result.by.items(),
        *((f"theta({label_text(s)}, {label_text(a)})", result.softmax[s, a]) for s, a in pairs),
    ]
    rows = ((Label(text), *cells(slope, gamma, style)) for text, slope in named)
    header = "parameter", *headings(["derivative"], style)
    return Report((*blocks, *_caveats(result)), partial(Table.of, header, rows))


@data.register
def _data(result: Gradient, style: Style) -> JsonObject:
    content = value_data("value", result.value, style) | values_data("by", result.by, style)
    return result_data(result, **content, **pairs_data("softmax", result.mdp.actions, result.softmax, style))


def _theorem(result: Gradient) -> Step:
    v, q = (value_function(result.mdp, letter) for letter in "vq")

    def of(head: Atom, argument: Node = S) -> Node:
        return Product((_NABLA, Call(head, argument)))

    def total(index: Node, *factors: Node) -> Node:
        return Product((Operator("sum", index), *factors))

    ahead = times(GAMMA, total(NEXT, NEXT_CHANCE, of(v, NEXT)))
    lines = (
        equation(of(v), add([Call(_U, S), ahead])),
        equation(
            Product((_NABLA, _J)), add([total(S, of(name("mu")), Call(v, S)), total(S, Call(_D, S), Call(_U, S))])
        ),
        equation(Call(_U, S), total(A, of(PI, Listing((A, S), "|")), Call(q, Listing((S, A))))),
    )
    reasons = "differentiate the Bellman equation", "unroll it", "for a parameter of the policy alone"
    words: Words = ["The policy gradient theorem. Let ", name("mu"), " be the start, ", Call(_D, S)]
    words += [" the discounted visits, and ", Call(_U, S), " the derivative of one backup with ", v, " held still:"]
    return Step(paragraph(*words), lines, general=True, reasons=reasons)


@worked.register
def _derivation(result: Gradient, options: Options) -> Derivation:
    mdp, gamma, head = result.mdp, result.mdp.gamma, value_function(result.mdp, "v")
    v = {state: result.v.get(state, sympy.S.Zero) for state in mdp.states}

    def number(value: sympy.Expr) -> Node:
        node = formula(value, gamma)
        return Brackets(node) if isinstance(node, Sum) else node

    def table(letter: Atom, values: Values) -> tuple[Relation, ...]:
        return tuple(equation(applied(letter, s, meaning=x), formula(x, gamma)) for s, x in values.items())

    def products(terms: Iterable[tuple[sympy.Expr, sympy.Expr]]) -> list[Node]:
        return [times(number(a), number(b)) for a, b in terms if a != 0 and b != 0]

    start = equalities(
        name("J", result.value), add(products((p, v[s]) for s, p in result.start.items())), formula(result.value, gamma)
    )
    steps = [
        _theorem(result),
        Step(paragraph("One linear solve gives the values:"), (*table(head, result.v), start), final=True),
        Step(paragraph("Another, with the transposed matrix, gives the visits:"), table(_D, result.visits), final=True),
    ]
    for symbol, slope in result.by.items():
        local = {state: u for state, u in result._local[symbol].items() if u != 0}
        terms = [(result.visits[state], u) for state, u in local.items()]
        of_start = normal(slope - expectation(terms))
        total = add([*([formula(of_start, gamma)] if of_start != 0 else []), *products(terms)])
        lines = *table(_U, local), equalities(_slope(name(symbol), slope), total, formula(slope, gamma))
        steps.append(Step(paragraph("In ", name(symbol), ":"), lines, final=True))

    def preference(state: State, action: Action) -> Relation:
        q, slope = q_of(mdp, (state, action), v), result.softmax[state, action]
        advantage = Brackets(minus(formula(q, gamma), number(v[state])))
        product = times(number(result.visits[state]), number(result.policy[state][action]), advantage)
        return equalities(_slope(applied(_THETA, state, action), slope), product, formula(slope, gamma))

    if pairs := [(s, a) for s, a in _choices(result) if s in result.visits]:
        pair, q = Listing((S, A)), value_function(mdp, "q")
        advantage = Brackets(minus(Call(q, pair), Call(head, S)))
        rule = equation(_slope(Call(_THETA, pair)), times(Call(_D, S), conditional(PI, A, S), advantage))
        words = paragraph("For a softmax the theorem becomes ", rule, ":")
        steps.append(Step(words, tuple(starmap(preference, pairs)), final=True))
    opening = paragraph("We differentiate the value ", *_opening(result, NAMING), ".")
    return derivation_of("The gradient of the value", result.conditions, [opening], steps, _caveats(result))
