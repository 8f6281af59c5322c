"""The optimal values over several parameters: each region's policy, and where nothing does better."""

import sympy

from symdp.analysis.optimality.regions import Region, Regions
from symdp.model.mdp import MDP
from symdp.present.optimality import derivation_parts as parts
from symdp.present.optimality.optimal_values import changes, title_of
from symdp.present.optimality.optimality_equations import opening, optimal_writer
from symdp.present.parts.abridging import omitted, shown
from symdp.present.parts.conditions import caveats, coverage
from symdp.present.parts.data import actions_data, choices_data, closing_data, control_data, point_data, values_data
from symdp.present.parts.policies import choosing, chosen, circumstances
from symdp.present.parts.symbols import PI, V_STAR
from symdp.present.parts.values import equations
from symdp.present.parts.words import Words, listed, point_words
from symdp.present.working.derivation import Derivation, Options, accepts, derivation_of, followed_by, staged, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Heading, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.from_sympy import formula, formula_source, formula_text
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Number
from symdp.typeset.formula.printers import LATEX


def _region_blocks(region: Region, mdp: MDP | None, style: Style) -> list[Block]:
    states = [s for s in region.policy if mdp is None or len(mdp.actions[s]) > 1]
    choices = chosen(PI, region.policy, shown(states, style))
    policy: Words = ["The policy ", *listed(choices, ", ")] if choices else ["The only policy"]
    blocks: list[Block] = [paragraph(*policy, " is optimal throughout.")]
    if region.condition is not sympy.true:
        blocks = [paragraph(*policy, " is optimal where"), Equations(tuple(map(formula, _conjuncts(region.condition))))]
    example: Words = ["For example at ", *point_words(region.witness), ". "] if region.witness else []
    ties = [state for state in states if len(region.actions[state]) > 1]
    if ties:
        tied = changes(dict.fromkeys(ties, ()), {s: region.actions[s] for s in ties}, style)
        example += ["Equally good are ", *tied, ". "]
    values = equations(V_STAR, region.v, mdp.gamma if mdp else None, style)
    return [*blocks, paragraph(*example, "Its values are"), *values]


def _conjuncts(condition: sympy.Basic) -> list[sympy.Basic]:
    return sorted(sympy.And.make_args(condition), key=lambda part: (sympy.count_ops(part), formula_text(part)))


@report.register
def _region_report(region: Region, style: Style) -> Report:
    return Report(tuple(_region_blocks(region, None, style)))


@report.register
def _report(result: Regions, style: Style) -> Report:
    mdp, regions = result.mdp, shown(result, style)
    blocks: list[Block] = [paragraph(title_of(result.minimize), *circumstances(mdp, None, result.at), ", by region.")]
    for k, region in enumerate(regions, 1):
        blocks += [Heading(f"Region {k}"), *_region_blocks(region, mdp, style)]
    blocks += omitted(len(result), len(regions), "region")

    def table() -> Table:
        rows = (
            (Label(str(k)), formula(r.condition), Label.of(s), Label.of(r.policy.action(s)), formula(r.v[s]))
            for k, r in enumerate(regions, 1)
            for s in shown(list(r.policy), style)
        )
        return Table.of(("region", "condition", "state", "action", "v"), rows)

    return Report((*blocks, *caveats(result.conditions, (coverage(result.complete), *result.notes), mdp.gamma)), table)


@data.register
def _region_data(region: Region, style: Style) -> JsonObject:
    return {
        "policy": choices_data(region.policy),
        "condition": formula_source(region.condition),
        "witness": point_data(region.witness),
        "actions": actions_data(region.actions),
        **values_data("v", region.v, style),
    }


@data.register
def _data(result: Regions, style: Style) -> JsonObject:
    return {
        **control_data(result),
        "regions": [data(region, style) for region in result],
        **closing_data(result),
        "complete": result.complete,
        "undecided": formula_source(result.undecided),
    }


@worked.register
@accepts("state")
def _derivation(result: Regions, options: Options) -> Derivation:
    writer = optimal_writer(result, options)
    states = parts.featured(writer, [region.actions for region in result])
    steps = parts.finite_equations(writer, [(region.v, region.condition) for region in result])
    kept = list(enumerate(result, 1))[: writer.room.pieces]
    for number, region in kept if writer.acting else ():
        policy, where = region.policy, region.condition
        place = "Throughout the range," if where is sympy.true else f"In region {number},"
        lead: Words = [place, *parts.taking(writer, policy, None)]
        steps += staged(f"region {number}", parts.solved(writer, states, policy, region.v, where, lead))
        if not writer.brief:
            steps += parts.never_better(writer, policy, region.v, where, "No other action may do better:")
        if where is not sympy.true:
            conditions = sorted(map(writer.value, sympy.And.make_args(where)), key=LATEX.width)
            words = paragraph("Within the range of the parameters, this policy is optimal where")
            steps = followed_by(steps, words, Equations(tuple(conditions), boxed=True))
    closing: list[Block] = []
    if kept and choosing(writer.mdp):
        rows = [([Number.of(number), writer.value(region.condition)], region.actions) for number, region in kept]
        closing += [
            paragraph("In summary, the optimal actions are:", stage="all the regions"),
            parts.summary_table(writer, ["region", "condition"], rows),
        ]
    closing += parts.left_out(len(result) - len(kept), "region")
    if not result.complete:
        closing.append(paragraph("What lies outside these regions has not been decided."))
    elif len(result) > 1:
        closing.append(paragraph("Together the regions cover the whole range, and they overlap where policies tie."))
    closing += writer.conditions(result.conditions)
    title = "The optimal values, region by region"
    return derivation_of(title, result.conditions, opening(writer, result), steps, closing)
