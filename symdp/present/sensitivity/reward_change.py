"""What a change of the rewards does to values and to optimal actions."""

import sympy

from symdp.analysis.optimality.optimal_values import Optimum
from symdp.analysis.result import Values, payoff
from symdp.analysis.sensitivity.reward_change import RewardChange
from symdp.errors import SymdpError
from symdp.present.parts.abridging import omitted, shown, with_rest
from symdp.present.parts.conditions import caveats, decided
from symdp.present.parts.data import actions_data, result_data, values_data
from symdp.present.parts.policies import choosing, circumstances
from symdp.present.parts.symbols import GAMMA, V_PI, V_STAR, S
from symdp.present.parts.tables import by_state
from symdp.present.parts.values import factor, stated
from symdp.present.parts.words import Words, labels
from symdp.present.working.derivation import Derivation, Options, Step, derivation_of, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import add, negative, times
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Call, Label, Letters, Mark, Scripted, applied, maths, name
from symdp.typeset.formula.nodes import Atom, Node, Operator, Power, Product

_PHI = name("Phi")
_STEPS = Product((Operator("sum", maths("k=0"), maths("T-t-1")), Power(GAMMA, name("k"))))
_FOR_EVER = Product((Operator("sum", maths("k=0"), Mark("∞")), Power(GAMMA, name("k"))))


def _primed(letter: str, index: str = "") -> Atom:
    return Scripted(Letters(letter, primes=1), maths(index) if index else None)


def _is_shaped(change: RewardChange) -> bool:
    return any(value != 0 for value in change.potential.values())


def _rule(change: RewardChange) -> Relation:
    """Return r' = k r + c + γ Φ(s') - Φ(s), without the parts that do nothing."""
    gamma, letter = change.mdp.gamma, "C" if change.minimize else "R"
    terms: list[Node] = [times(factor(change.scale, gamma), name(letter))]
    if change.add != 0:
        terms.append(formula(change.add, gamma))
    if _is_shaped(change):
        terms += [times(factor(gamma, gamma), Call(_PHI, _primed("s"))), negative(Call(_PHI, S))]
    return equation(_primed(letter), add(terms))


def _verdict_blocks(change: RewardChange) -> list[Block]:
    if not choosing(change.mdp):
        return []
    kept = decided(lambda: change.keeps_optimal_actions)
    if kept is None:
        return [paragraph("Whether the optimal actions stay the same was not decided in the time allowed.")]
    if kept in (sympy.true, sympy.false):
        return [paragraph("Every state keeps its optimal actions." if kept else "The optimal actions change.")]
    return [paragraph("Every state keeps its optimal actions exactly where ", formula(kept, change.mdp.gamma), ".")]


def _has_values(change: RewardChange) -> bool:
    """Say whether there are values to compare: with symbols left, optimal ones need not have one formula."""
    if change.policy is not None or not (change.mdp.symbols or change.changed.symbols):
        return True
    if change.offset is not None:
        return False  # the law for every policy says more
    try:
        return bool(change.before and change.after)
    except SymdpError:
        return False


def _columns(change: RewardChange) -> dict[str, Values]:
    columns: dict[str, Values] = {"potential": change.potential} if _is_shaped(change) else {}
    if _has_values(change):
        return columns | {"before": change.before.v, "after": change.after.v, "difference": change.difference}
    return columns if change.offset is None else columns | {"offset": change.offset}


def _law(change: RewardChange) -> Relation:
    """Return v'_π(s) = k v_π(s) + c/(1 - γ) - Φ(s)."""
    gamma = change.mdp.gamma
    terms = [times(factor(change.scale, gamma), Call(V_PI, S))]
    terms += [formula(change.add / (1 - gamma), gamma)] if change.add != 0 else []
    if _is_shaped(change):
        terms.append(negative(Call(_PHI, S)))
    return equation(Call(_primed("v", "pi"), S), add(terms))


def _changed_actions(change: RewardChange, style: Style) -> list[Block]:
    if not (_has_values(change) and isinstance(change.before, Optimum) and isinstance(change.after, Optimum)):
        return []
    old, new = change.before.actions, change.after.actions
    states = [state for state in old if old[state] != new[state]]
    lines: list[Words] = [
        ["In ", Label.of(s), ": ", *labels(old[s], style), " before, and ", *labels(new[s], style), " after."]
        for s in shown(states, style)
    ]
    return [*(paragraph(*words) for words in lines), *omitted(len(states), len(lines), "state")]


def _statement(change: RewardChange) -> list[Block]:
    words = paragraph(f"Each {payoff(change.minimize)} is changed", *circumstances(change.mdp, None, change.at), ":")
    return [words, Equations((_rule(change),))]


@report.register
def _report(change: RewardChange, style: Style) -> Report:
    mdp, columns = change.mdp, _columns(change)
    blocks = _statement(change)
    if change.offset is not None:
        blocks += [paragraph("For every policy and state,"), Equations((_law(change),))]
    table = by_state(mdp.states, columns, mdp.gamma, style)
    if "before" in columns:
        whose: Words = ["The optimal values"]
        if change.policy is not None:
            whose = ["The values", *circumstances(mdp, change.policy, {}, discounted=False)]
        blocks += [paragraph(*whose, ":"), *with_rest(table, len(mdp.states))]
    elif "potential" in columns:
        blocks += with_rest(table, len(mdp.states))
    if "before" not in columns and change.offset is None:
        blocks.append(paragraph("How much a value changes depends on the policy; name one to see it."))
    blocks += [*_verdict_blocks(change), *_changed_actions(change, style)]
    return Report((*blocks, *caveats(change.conditions, (), mdp.gamma)), table)


@data.register
def _data(change: RewardChange, style: Style) -> JsonObject:
    content: JsonObject = {"add": formula_source(change.add), "scale": formula_source(change.scale)}
    content |= dict.fromkeys(("potential", "offset", "before", "after", "difference"))
    columns = _columns(change) | {"potential": change.potential} | ({"offset": change.offset} if change.offset else {})
    for key, values in columns.items():
        content |= values_data(key, values, style)
    for key, result in (("before", change.before), ("after", change.after)) if "before" in columns else ():
        if isinstance(result, Optimum):
            content[f"actions_{key}"] = actions_data(result.actions)
    kept = decided(lambda: change.keeps_optimal_actions)
    return result_data(change, **content, keeps_optimal_actions=None if kept is None else formula_source(kept))


@worked.register
def _derivation(change: RewardChange, options: Options) -> Derivation:
    mdp, gamma = change.mdp, change.mdp.gamma
    terms = [times(factor(change.scale, gamma), name("G_t"))]
    if change.add != 0:
        terms.append(times(factor(change.add, gamma), _STEPS if mdp.terminal else _FOR_EVER))
    if _is_shaped(change):
        terms.append(negative(Call(_PHI, name("S_t"))))
    summing = f"Discount the new {payoff(change.minimize)}s and add them up"
    if _is_shaped(change):
        summing += "; the potentials cancel in pairs"
    if gamma == 1:
        summing += " along an episode that ends"
    opening = [*_statement(change), paragraph(summing, ":"), Equations((equation(_primed("G", "t"), add(terms)),))]
    if change.offset is not None:
        opening += [paragraph("Take expectations. For every policy and state,"), Equations((_law(change),))]
    elif change.add != 0 and mdp.terminal:
        opening.append(paragraph("The episode ends at time ", name("T"), ", which depends on the policy."))
    steps = []
    if _has_values(change):
        old, new = change.before.v, change.after.v
        heads = (V_STAR, _primed("v", "*")) if change.policy is None else (name("v"), _primed("v"))
        whose = "The optimal values" if change.policy is None else "The policy's values"
        for words, head, values in ((f"{whose} were:", heads[0], old), ("They become:", heads[1], new)):
            lines = (stated(applied(head, s, meaning=values[s]), values[s], gamma) for s in values if mdp.actions[s])
            steps.append(Step(paragraph(words), tuple(lines), final=True))
    closing = (*_verdict_blocks(change), *caveats(change.conditions, (), gamma))
    kept = tuple(step for step in steps if step.lines)
    return derivation_of(f"Changing the {payoff(change.minimize)}s", change.conditions, opening, kept, closing)
