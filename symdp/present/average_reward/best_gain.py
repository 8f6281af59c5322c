"""The best gain: at a point, piece by piece, and region by region."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import sympy

from symdp.algebra.signs.conditions import has_sign, holds
from symdp.analysis.average_reward.best_gain import BestGain, GainPiece, GainRegion, GainRegions, PiecewiseGain
from symdp.model.mdp import MDP
from symdp.present.average_reward.gain_equations import (
    H,
    criterion_data,
    gain_blocks,
    gain_data,
    gain_setting,
    gain_steps,
    gain_writer,
    general_equations,
    goal,
    improvement_steps,
    policy_phrase,
)
from symdp.present.parts.abridging import omitted, shown
from symdp.present.parts.conditions import caveats, caveats_of, coverage
from symdp.present.parts.data import list_data, point_data, values_data
from symdp.present.parts.policies import action_list
from symdp.present.parts.tables import actions_table, by_state, with_actions
from symdp.present.parts.values import equations, results
from symdp.present.parts.words import Words, labels
from symdp.present.working.derivation import Derivation, Options, Step, derivation_of, staged, worked
from symdp.present.working.writing import Writer
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Label


@report.register
def _report(result: BestGain, style: Style) -> Report:
    mdp = result.mdp
    blocks = (
        paragraph(f"The {goal(result.minimize)}", *gain_setting(result), ":"),
        *gain_blocks(result.gain, style),
        *actions_table(mdp, result.actions, style),
        paragraph("The relative values, which are 0 in ", *labels(result.references, style), ":"),
        *equations(H, result.relative, None, style),
        *caveats_of(result),
    )
    columns = {"gain": result.gain, "relative": result.relative}
    return Report(blocks, lambda: with_actions(by_state(mdp.states, columns, mdp.gamma, style), mdp, result.actions))


@data.register
def _data(result: BestGain, style: Style) -> JsonObject:
    values = gain_data(result, style) | values_data("bias", result.bias, style)
    return {**criterion_data(result), **values, "conditions": formula_source(result.conditions)}


@worked.register
def _derivation(result: BestGain, options: Options) -> Derivation:
    mdp, writer = result.mdp, gain_writer(result.mdp, options, result.minimize)
    lead: Words = ["Take ", *policy_phrase(mdp, result), ". "]
    steps = staged("a policy to try", gain_steps(writer, result, lead, boxed=True))
    verdict = "Policy iteration finds no policy of a better gain."
    if not mdp.symbols:
        steps += staged("the other actions", improvement_steps(writer, result))
        verdict = "No action does better than the policy's own, so its gain is the best."
    closing = (paragraph(verdict), *caveats_of(result))
    return _worked_out(writer, result, steps, closing)


def _worked_out(
    writer: Writer, result: BestGain | PiecewiseGain | GainRegions, steps: list[Step], closing: Sequence[Block]
) -> Derivation:
    aim = paragraph(f"We look for the {goal(result.minimize)}", *gain_setting(result), ".")
    opening = aim, *general_equations(writer, result.mdp.actions)
    return derivation_of(f"The {goal(result.minimize)}", result.conditions, opening, steps, closing)


def _where(part: GainPiece | GainRegion) -> Words:
    if part.condition is sympy.true:
        return ["Throughout"]
    return ["For " if isinstance(part, GainPiece) else "Where ", formula(part.condition)]


def _parts(
    mdp: MDP, parts: Sequence[GainPiece | GainRegion], noun: str, style: Style
) -> tuple[list[Block], Callable[[], Table]]:
    kept, blocks = shown(parts, style), list[Block]()
    for part in kept:
        blocks += [
            paragraph(*_where(part), ", ", *policy_phrase(mdp, part), " attains"),
            *gain_blocks(part.gain, style),
        ]
    rows = (
        (formula(part.condition), Label.of(s), formula(part.gain[s]), action_list(part.policy.get(s, ())))
        for part in kept
        for s in shown(mdp.states, style)
    )
    table = partial(Table.of, ("condition", "state", "gain", "action"), rows)
    return [*blocks, *omitted(len(parts), len(kept), noun)], table


def _evaluations(writer: Writer, parts: Sequence[GainPiece | GainRegion]) -> list[Step]:
    steps: list[Step] = []
    for k, part in enumerate(parts, 1):
        lead = [*_where(part), ", take ", *policy_phrase(writer.mdp, part), ". "]
        stage = f"piece {k}" if isinstance(part, GainPiece) else f"region {k}"
        steps += staged(stage, gain_steps(writer, part, lead, part.condition))
    return steps


@report.register
def _pieces_report(result: PiecewiseGain, style: Style) -> Report:
    parameter = formula(result.parameter)
    opening: Words = [f"The {goal(result.minimize)} over ", parameter, *gain_setting(result)]
    blocks: list[Block] = [paragraph(*opening, ". Its formula does not change inside the range.")]
    if result.breakpoints:
        points = (equation(parameter, formula(point)) for point in result.breakpoints)
        blocks = [paragraph(*opening, ". Its formula changes at:"), results(style, *points)]
    pieces, table = _parts(result.mdp, result.pieces, "piece", style)
    return Report((*blocks, *pieces), table)


@data.register
def _pieces_data(result: PiecewiseGain, style: Style) -> JsonObject:
    return {
        **criterion_data(result),
        "parameter": formula_source(result.parameter),
        **list_data("breakpoints", result.breakpoints, style),
        "pieces": [{"condition": formula_source(p.condition), **gain_data(p, style)} for p in result.pieces],
        "conditions": formula_source(result.conditions),
    }


@worked.register
def _pieces_derivation(result: PiecewiseGain, options: Options) -> Derivation:
    writer = gain_writer(result.mdp, options, result.minimize)
    steps, parameter = _evaluations(writer, result.pieces), result.parameter
    for below, above in pairwise(result.pieces):
        point = below._bounds.high
        differing = [(g, above.gain[s]) for s, g in below.gain.items() if g != above.gain[s]]
        wide = not below._bounds.is_point() and not above._bounds.is_point()
        if point in result.breakpoints and differing and wide:
            first, second = differing[0]
            if holds(has_sign(first - second, 0), {parameter: point}):
                at = has_sign(parameter - point, 0)
                words = paragraph("At ", equation(formula(parameter), formula(point)), " the gains meet:")
                steps.append(Step(words, (equation(formula(first), formula(second)),), where=at))
    verdict = paragraph("In each piece, policy iteration finds no policy of a better gain.")
    return _worked_out(writer, result, steps, [verdict])


@report.register
def _regions_report(result: GainRegions, style: Style) -> Report:
    title = paragraph(f"The {goal(result.minimize)}", *gain_setting(result), ", by region.")
    regions, table = _parts(result.mdp, result, "region", style)
    return Report((title, *regions, *caveats(result.conditions, (coverage(result.complete),), result.mdp.gamma)), table)


@data.register
def _regions_data(result: GainRegions, style: Style) -> JsonObject:
    return {
        **criterion_data(result),
        "regions": [
            {"condition": formula_source(r.condition), "witness": point_data(r.witness), **gain_data(r, style)}
            for r in result
        ],
        "conditions": formula_source(result.conditions),
        "complete": result.complete,
        "undecided": formula_source(result.undecided),
    }


@worked.register
def _regions_derivation(result: GainRegions, options: Options) -> Derivation:
    notes = "In each region, policy iteration finds no policy of a better gain.", coverage(result.complete)
    writer = gain_writer(result.mdp, options, result.minimize)
    return _worked_out(
        writer, result, _evaluations(writer, result), caveats(result.conditions, notes, result.mdp.gamma)
    )
