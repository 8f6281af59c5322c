"""Where one policy is at least as good as another, or optimal."""

import sympy

from symdp.analysis.optimality.comparison import Comparison, Counterexample
from symdp.analysis.optimality.reward_polytope import RewardPolytope
from symdp.analysis.result import payoff
from symdp.present.parts.abridging import shown, with_rest
from symdp.present.parts.columns import value_cell
from symdp.present.parts.conditions import caveats_of
from symdp.present.parts.data import choices_data, control_data, point_data, source_list
from symdp.present.parts.policies import circumstances
from symdp.present.parts.words import Words, counted, point_words
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Label

_MOST_INEQUALITIES_SOLVED = 4  # more are easier to read as a matrix alone


def _condition(result: Comparison, style: Style) -> list[Block]:
    """Return the inequalities, and their matrix. With decimals, each row is scaled to a largest entry of 1 or -1."""
    found = result.polytope
    solved = Equations((formula(result.condition, result.mdp.gamma),))
    if found is None or len(found.rewards) < 2 or not found.matrix.rows:
        return [solved]
    rows = found.matrix.row_join(found.bound).tolist()
    scaled = style.digits is not None and all(entry.is_Rational for row in rows for entry in row)
    if scaled:
        rows = [[entry / (max(map(abs, row[:-1])) or 1) for entry in row] for row in rows]
    cells = ([value_cell(entry, result.mdp.gamma, style) for entry in row] for row in shown(rows, style))
    few = len(rows) <= _MOST_INEQUALITIES_SOLVED
    words = f"{'That is, ' if few else ''}each row times the {payoff(result.minimize)}s is at least its bound"
    words += ", and no row is redundant" if found.minimal else ""
    words += f" (rows are scaled, and rounded to {counted(style.digits or 0, 'decimal')})" if scaled else ""
    table = Table.of((*map(formula, found.rewards), "bound"), cells)
    return [*([solved] if few else []), paragraph(words, ":"), *with_rest(table, len(rows), "row")]


def _polytope_data(found: RewardPolytope) -> JsonObject:
    return {
        "rewards": source_list(found.rewards),
        "matrix": [source_list(row) for row in found.matrix.tolist()],
        "bound": source_list(found.bound),
        "minimal": found.minimal,
    }


def _example_data(example: Counterexample) -> JsonObject:
    return {
        "state": label_text(example.state),
        "point": point_data(example.point),
        "values": source_list(example.values),
    }


@report.register
def _report(result: Comparison, style: Style) -> Report:
    subject, rival = ("The policy", "the optimum") if result.second is None else ("The first policy", "the second")
    quality = "optimal" if result.second is None else "at least as good as the second in every state"
    settings = circumstances(result.mdp, None, result.at)
    how = {"always": "always ", "never": "never " if result.conditions is not sympy.true else "not "}
    if result.verdict == "sometimes":
        opening = paragraph(f"{subject} is {quality}", *settings, *([","] if settings else []), " exactly where")
        blocks = [opening, *_condition(result, style)]
    else:
        word = "" if result.verdict == "always" and result.conditions is sympy.true else how[result.verdict]
        blocks = [paragraph(f"{subject} is {word}{quality}", *settings, ".")]
    if example := result.counterexample:
        point: Words = [" at ", *point_words(example.point)] if example.point else []
        mine, theirs = map(formula, example.values)
        words = ["In ", Label.of(example.state), *point, ", it gives ", mine, f" and {rival} gives ", theirs, "."]
        blocks.append(paragraph(*words))
    return Report((*blocks, *caveats_of(result)))


@data.register
def _data(result: Comparison, style: Style) -> JsonObject:
    return {
        **control_data(result),
        "first": choices_data(result.first),
        "second": choices_data(result.second),
        "verdict": result.verdict,
        "condition": formula_source(result.condition),
        "polytope": None if result.polytope is None else _polytope_data(result.polytope),
        "counterexample": None if result.counterexample is None else _example_data(result.counterexample),
        "conditions": formula_source(result.conditions),
    }
