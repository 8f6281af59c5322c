"""The best gain: at a point, piece by piece, and region by region."""

from collections.abc import Sequence
from itertools import pairwise

import sympy

from symdp.algebra.signs.conditions import has_sign, holds
from symdp.analysis.average_reward.best_gain import BestGain, GainPiece, GainRegion, GainRegions, PiecewiseGain
from symdp.model.mdp import MDP
from symdp.present.average_reward import working
from symdp.present.average_reward.working import H, best, gain_blocks, policy_data, setting, setting_data, taking
from symdp.present.optimality.optimal_values import actions_table
from symdp.present.parts.common import Words, approximated, labels, omitted, shown
from symdp.present.parts.numbers import list_data, point_data, values_data
from symdp.present.parts.policies import action_list
from symdp.present.parts.quantities import by_state
from symdp.present.parts.values import caveats, equations
from symdp.present.working.derivation import Derivation, Options, Step, staged, worked
from symdp.present.working.writing import Writer
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Label


@report.register
def _report(result: BestGain, style: Style) -> Report:
    mdp = result.mdp
    blocks = (
        paragraph(f"The {best(result.minimize)}", *setting(result), ":"),
        *gain_blocks(result.gain, style),
        *actions_table(mdp, result.actions, style),
        paragraph("The relative values, which are 0 in ", *labels(result.references, style), ":"),
        *equations(H, result.relative, None, style),
        *caveats(result.conditions, (), mdp.gamma),
    )
    values = by_state(mdp.states, {"gain": result.gain, "relative": result.relative}, mdp.gamma, style)
    rows = tuple((*row, action_list(result.actions[s])) for s, row in zip(mdp.states, values.rows, strict=False))
    return Report(blocks, Table.of((*values.header, "actions"), rows))


@data.register
def _data(result: BestGain, style: Style) -> JsonObject:
    values = policy_data(result, style) | values_data("bias", result.bias, style)
    return {**setting_data(result), **values, "conditions": formula_source(result.conditions)}


@worked.register
def _derivation(result: BestGain, options: Options) -> Derivation:
    mdp, writer = result.mdp, working.writer_for(result.mdp, options, result.minimize)
    steps = staged(
        "a policy to try", working.evaluation(writer, result, ["Take ", *taking(mdp, result), ". "], boxed=True)
    )
    verdict = "Policy iteration finds no policy of a better gain."
    if not mdp.symbols:
        steps += staged("the other actions", working.improvement(writer, result))
        verdict = "No action does better than the policy's own, so its gain is the best."
    closing = (paragraph(verdict), *caveats(result.conditions, (), mdp.gamma))
    return _worked_out(writer, result, steps, closing)


def _worked_out(
    writer: Writer, result: BestGain | PiecewiseGain | GainRegions, steps: list[Step], closing: Sequence[Block]
) -> Derivation:
    goal = paragraph(f"We look for the {best(result.minimize)}", *setting(result), ".")
    opening = goal, *working.general_equations(writer, result.mdp.actions)
    return Derivation(
        f"The {best(result.minimize)}", tuple(steps), result.conditions, opening=opening, closing=tuple(closing)
    )


def _where(part: GainPiece | GainRegion) -> Words:
    if part.condition is sympy.true:
        return ["Throughout"]
    return ["For " if isinstance(part, GainPiece) else "Where ", formula(part.condition)]


def _parts(mdp: MDP, parts: Sequence[GainPiece | GainRegion], noun: str, style: Style) -> tuple[list[Block], Table]:
    kept, blocks = shown(parts, style), list[Block]()
    for part in kept:
        blocks += [paragraph(*_where(part), ", ", *taking(mdp, part), " attains"), *gain_blocks(part.gain, style)]
    rows = tuple(
        (formula(part.condition), Label.of(s), formula(part.gain[s]), action_list(part.policy.get(s, ())))
        for part in kept
        for s in shown(mdp.states, style)
    )
    header = tuple(map(Label, ("condition", "state", "gain", "action")))
    return [*blocks, *omitted(len(parts), len(kept), noun)], Table(header, rows)


def _evaluations(writer: Writer, parts: Sequence[GainPiece | GainRegion]) -> list[Step]:
    steps: list[Step] = []
    for k, part in enumerate(parts, 1):
        lead = [*_where(part), ", take ", *taking(writer.mdp, part), ". "]
        stage = f"piece {k}" if isinstance(part, GainPiece) else f"region {k}"
        steps += staged(stage, working.evaluation(writer, part, lead, part.condition))
    return steps


@report.register
def _pieces_report(result: PiecewiseGain, style: Style) -> Report:
    parameter = formula(result.parameter)
    opening: Words = [f"The {best(result.minimize)} over ", parameter, *setting(result)]
    blocks: list[Block] = [paragraph(*opening, ". Its formula does not change inside the range.")]
    if result.breakpoints:
        points = tuple(approximated(equation(parameter, formula(point)), style) for point in result.breakpoints)
        blocks = [paragraph(*opening, ". Its formula changes at:"), Equations(points)]
    pieces, table = _parts(result.mdp, result.pieces, "piece", style)
    return Report((*blocks, *pieces), table)


@data.register
def _pieces_data(result: PiecewiseGain, style: Style) -> JsonObject:
    return {
        **setting_data(result),
        "parameter": formula_source(result.parameter),
        **list_data("breakpoints", result.breakpoints, style),
        "pieces": [{"condition": formula_source(p.condition), **policy_data(p, style)} for p in result.pieces],
        "conditions": formula_source(result.conditions),
    }


@worked.register
def _pieces_derivation(result: PiecewiseGain, options: Options) -> Derivation:
    writer = working.writer_for(result.mdp, options, result.minimize)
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
    return _worked_out(
        writer, result, steps, [paragraph("In each piece, policy iteration finds no policy of a better gain.")]
    )


def _coverage(result: GainRegions) -> str:
    if result.complete:
        return "The regions are proved to cover the whole range."
    return "Time ran out: what lies outside these regions is undecided. Allow more seconds, or fix some symbols."


@report.register
def _regions_report(result: GainRegions, style: Style) -> Report:
    title = paragraph(f"The {best(result.minimize)}", *setting(result), ", by region.")
    regions, table = _parts(result.mdp, result, "region", style)
    return Report((title, *regions, *caveats(result.conditions, (_coverage(result),), result.mdp.gamma)), table)


@data.register
def _regions_data(result: GainRegions, style: Style) -> JsonObject:
    return {
        **setting_data(result),
        "regions": [
            {"condition": formula_source(r.condition), "witness": point_data(r.witness), **policy_data(r, style)}
            for r in result
        ],
        "conditions": formula_source(result.conditions),
        "complete": result.complete,
        "undecided": formula_source(result.undecided),
    }


@worked.register
def _regions_derivation(result: GainRegions, options: Options) -> Derivation:
    notes = "In each region, policy iteration finds no policy of a better gain.", _coverage(result)
    writer = working.writer_for(result.mdp, options, result.minimize)
    return _worked_out(
        writer, result, _evaluations(writer, result), caveats(result.conditions, notes, result.mdp.gamma)
    )
