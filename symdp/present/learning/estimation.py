"""A model estimated from episodes, beside the mean returns that were observed."""

from collections import Counter
from dataclasses import replace

from symdp.algebra.numbers.field import normal
from symdp.analysis.evaluation.values import evaluate
from symdp.analysis.learning.estimation import OBSERVED, Estimate
from symdp.present.parts.abridging import shown, with_rest
from symdp.present.parts.conditions import caveats
from symdp.present.parts.data import keyed, label_list, values_data
from symdp.present.parts.policies import acting, circumstances
from symdp.present.parts.symbols import value_function
from symdp.present.parts.tables import by_state
from symdp.present.parts.values import equalities, stated
from symdp.present.parts.words import Words, counted, listed, settings
from symdp.present.working.derivation import Derivation, Options, Step, derivation_of, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Label, Listing, applied, conditional, name
from symdp.typeset.formula.nodes import Fraction, Number
from symdp.wording import abridged


def _untried_words(model: Estimate, style: Style) -> Words:
    kept, rest = abridged(model.untried, style.most_rows)
    pairs: Words = [word for s, a in kept for word in (", ", Label.of(a), " in ", Label.of(s))]
    return ["Never tried: ", *(pairs[1:] or ["none"]), f" and {rest}." if rest else "."]


@report.register
def _report(model: Estimate, style: Style) -> Report:
    steps, discount = sum(model.counts.values()), listed(settings(model, {}))
    rows = tuple(
        (*map(Label.of, (s, a, after)), formula(r), Number.of(int(p * model.counts[s, a])), formula(p))
        for s, a, after, p, r in shown(model.transitions, style)
    )
    header = "state", "action", "next state", "reward", "count", "probability"
    columns = {"model": model.v, "Monte Carlo": model.monte_carlo}
    table = by_state(model.states, columns | {"first visit": model.first_visit}, model.gamma, style)
    values = table if model.first_visit != model.monte_carlo else by_state(model.states, columns, model.gamma, style)
    size = f"{counted(len(model.episodes), 'episode')} with {counted(steps, 'step')}"
    comparison = "The model's values under the observed policy, and the mean returns that were observed"
    blocks: list[Block] = [
        paragraph(f"The maximum-likelihood model of {size}:"),
        *with_rest(Table.of(header, rows), len(model.transitions), "transition"),
        paragraph(comparison, *([", with "] if discount else []), *discount, ":"),
        *with_rest(values, len(model.states)),
        paragraph(*_untried_words(model, style)),
        *map(paragraph, model.notes),
    ]
    return Report(tuple(blocks), table)


@data.register
def _data(model: Estimate, style: Style) -> JsonObject:
    written = {"model": data(model._changed(), replace(style, digits=None)), "episodes": len(model.episodes)}
    counts = ((s, keyed((a, model.counts[s, a]) for a in actions)) for s, actions in model.actions.items() if actions)
    written["counts"] = keyed(counts)
    for key in ("v", "monte_carlo", "first_visit"):
        written |= values_data(key, getattr(model, key), style)
    return written | {"untried": [label_list(pair) for pair in model.untried], "notes": list(model.notes)}


@worked.register
def _derivation(model: Estimate, options: Options) -> Derivation:
    gamma, values = model.gamma, evaluate(model, OBSERVED)
    frequencies = []
    for state, action, after, p, r in model.transitions:
        tries = model.counts[state, action]
        outcome, given = Listing((Label.of(after), formula(r))), Listing((Label.of(state), Label.of(action)))
        share = Fraction(Number.of(int(p * tries)), Number.of(tries))
        frequencies.append(equalities(conditional(name("p"), outcome, given, meaning=p), share, formula(p)))
    head = value_function(model, "v")
    solved = (stated(applied(head, s, meaning=values.v[s]), values.v[s], gamma) for s in acting(model))
    steps = [
        Step(paragraph("Divide the count of each outcome by that of its state and action:"), tuple(frequencies)),
        Step(paragraph("Solve this model's Bellman equations under the observed policy:"), tuple(solved), final=True),
    ]
    visits = Counter(state for episode in model._ended for state in episode.states[:-1])
    means = []
    for state in (state for state in acting(model) if state in visits):
        mean = model.monte_carlo[state]
        ratio = Fraction(formula(normal(mean * visits[state]), gamma), Number.of(visits[state]))
        means.append(equalities(applied(name("V"), state, meaning=mean), ratio, formula(mean, gamma)))
    if means:
        words = "Monte Carlo divides the sum of the returns that followed a state by the number of its visits:"
        steps.append(Step(paragraph(words), tuple(means), final=True))
    opening = paragraph(f"Learn from {counted(len(model.episodes), 'episode')}", *circumstances(model, None, {}), ".")
    notes = model.notes + values.notes
    closing = paragraph(*_untried_words(model, Style())), *caveats(values.conditions, notes, gamma)
    return derivation_of("Learning from episodes", values.conditions, [opening], steps, closing)
