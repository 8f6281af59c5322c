"""What the reports and derivations about gains share: a policy's equations, and Howard's test of each action."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import normal
from symdp.analysis.average_reward.equations import GainPolicy
from symdp.analysis.backup import action_value
from symdp.analysis.result import ControlResult, Values
from symdp.model.labels import Action, State
from symdp.model.mdp import MDP
from symdp.present.parts.abridging import NAMING
from symdp.present.parts.data import actions_data, choices_data, label_list, point_data, values_data
from symdp.present.parts.policies import choosing, circumstances, described
from symdp.present.parts.values import displayed, equalities, equations, stated
from symdp.present.parts.words import Words, labels
from symdp.present.working.derivation import Options, Step
from symdp.present.working.forms import Forms
from symdp.present.working.notation import Chosen
from symdp.present.working.writing import Writer, action_line, q_of
from symdp.typeset.display import JsonObject
from symdp.typeset.document.blocks import Block, Equations, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ZERO, add, times
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.names import Call, applied, name
from symdp.typeset.formula.nodes import Atom, Node

G, H = name("g"), name("h")
Q = Chosen(name("q"))  # in any notation, since it is no policy's discounted value


def goal(minimize: bool) -> str:
    return "least cost per step" if minimize else "best reward per step"


def gain_setting(result: ControlResult) -> Words:
    """Return ", with p = ...". The discount plays no part."""
    return circumstances(result.mdp, None, result.at, discounted=False)


def policy_phrase(mdp: MDP, found: GainPolicy) -> Words:
    """Return "the policy π(s) = a, ..."."""
    return described(mdp, found.policy) or ["the only policy"]


def is_level(gain: Values) -> bool:
    return len(set(gain.values())) == 1


def gain_blocks(gain: Values, style: Style) -> list[Block]:
    """Return g = ..., or g(s) = ... if that depends on the state."""
    if is_level(gain):
        return displayed([stated(G, next(iter(gain.values())), None)], 1, "state", style)
    return equations(G, gain, None, style)


def criterion_data(result: ControlResult) -> JsonObject:
    return {"criterion": "average", "at": point_data(result.at), "minimize": result.minimize}


def gain_data(found: GainPolicy, style: Style) -> JsonObject:
    return {
        **values_data("gain", found.gain, style),
        **values_data("relative", found.relative, style),
        "references": label_list(found.references),
        "policy": choices_data(found.policy),
        "actions": actions_data(found.actions),
    }


def gain_writer(mdp: MDP, options: Options, minimize: bool | None, head: Atom = H) -> Writer:
    """Return a writer with no discount. As in Howard's tables, it takes the expected reward out of the sum."""
    if options.notation.form == "joint":
        options = replace(options, notation=replace(options.notation, form="expected"))
    writer = Writer(mdp._changed(gamma=sympy.S.One), options, head, Q, minimize=minimize)
    writer.forms = Forms(writer.notation, discounted=False)
    return writer


def general_equations(writer: Writer, used: Mapping[State, Iterable[Action]]) -> list[Block]:
    """Return the equations for any policy, and the table of the transitions that are ``used``."""
    forms, head = Forms(writer.notation, actions=False, discounted=False), writer.head
    lines = (
        equation(Call(G, forms.s), forms.ahead(Call(G, forms.next_s))),
        equation(add([Call(G, forms.s), Call(head, forms.s)]), forms.backup(Call(head, forms.next_s))),
    )
    words: Words = ["A policy's gain ", G, f", its {writer.payoff} per step, and its relative values ", head, " solve"]
    return [paragraph(*words), Equations(lines), *writer.dynamics(used)]


def gain_steps(
    writer: Writer,
    found: GainPolicy,
    lead: Iterable[str | Node] = (),
    where: Boolean = sympy.true,
    *,
    boxed: bool = False,
) -> list[Step]:
    """Return the policy's equations, and their solution."""
    mdp, one_class, h = writer.mdp, len(found.references) == 1, writer.about(writer.head, found.relative).v

    def g(state: State) -> Node:
        return name("g", found.gain[state]) if one_class else applied(G, state, meaning=found.gain[state])

    def mean_gain(state: State) -> Node:
        return add(times(writer.number(w), writer.expected(state, a, g)) for a, w in found.policy[state].items())

    lines = [equation(g(state), ZERO) for state in mdp.terminal]
    if not one_class:
        lines += (equation(g(s), mean_gain(s)) for s in writer.acting if writer.successors(s, found.policy[s]) != [s])
    lines += (equation(add([g(s), h(s)]), writer.backup(s, found.policy[s], h)) for s in writer.acting)
    lines += (equation(h(state), ZERO) for state in found.references)
    pinned = labels(found.references, NAMING)
    words: Words = ["There is one closed class, so one gain. With ", *pinned, " as the reference state:"]
    if not one_class:
        words = ["Each closed class has a gain, and a reference state of its own (", *pinned, "):"]
    solved = [equation(g(s), writer.value(found.gain[s])) for s in (mdp.states[:1] if one_class else writer.acting)]
    solved += (equation(h(s), writer.value(found.relative[s])) for s in writer.acting if s not in found.references)
    return [
        writer.step([*lead, *words], lines, len(lines), where),
        writer.results(["The solution is"], solved, len(solved), where, boxed=boxed),
    ]


def gain_ahead(mdp: MDP, state: State, action: Action, gain: Values) -> sympy.Expr:
    return normal(action_value(mdp, state, action, gain, reward_factor=sympy.S.Zero))


def improvement_steps(writer: Writer, found: GainPolicy) -> list[Step]:
    """Return the test of each action, in the states that have a choice."""
    mdp, forms, steps = writer.mdp, writer.forms, []
    pairs = writer.pairs(choosing(mdp))
    ahead = partial(gain_ahead, mdp, gain=found.gain)

    def gain_line(pair: tuple[State, Action]) -> Relation:
        terms = writer.expected(*pair, lambda s: writer.operand(found.gain[s]))
        return equalities(applied(G, *pair, meaning=ahead(*pair)), terms, writer.value(ahead(*pair)))

    if pairs and not is_level(found.gain):
        most, rule = "least" if writer.minimize else "largest", forms.ahead(Call(G, forms.next_s))
        words: Words = [f"Only the actions with the {most} gain ahead, ", rule, ", count:"]
        steps.append(replace(writer.step(words, map(gain_line, pairs), len(pairs)), final=True))
        pairs = [(s, a) for s, a in pairs if ahead(s, a) == ahead(s, found.actions[s][0])]
    if pairs:
        q = {pair: q_of(mdp, pair, found.relative) for pair in pairs}
        table = writer.about(H, found.relative, Q, q)
        words = ["Test each action by ", equation(forms.pair(Q), forms.backup(Call(H, forms.next_s))), ":"]
        step = writer.step(words, (action_line(table, pair, found.relative, q[pair]) for pair in pairs), len(pairs))
        reasons = tuple("best" if a in found.actions[s] else "" for s, a in pairs[: len(step.lines)])
        steps.append(replace(step, final=True, reasons=reasons))
    return steps
