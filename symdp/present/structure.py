"""What the state graph says, in words."""

import sympy

from symdp.analysis.structure import Structure
from symdp.present.parts.abridging import omitted, shown
from symdp.present.parts.conditions import caveats
from symdp.present.parts.data import choices_data, keyed, label_list, point_data, source_list
from symdp.present.parts.policies import choosing, circumstances
from symdp.present.parts.words import Words, counted, labels
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.from_sympy import formula_source
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Number

_SETS = ("reachable", "absorbing", "recurrent", "transient", "trapped")
_ENDINGS = ("ends", "some_policy_ends", "every_policy_ends", "kind", "episodic")
_KINDS = {
    "episodic": "The task is episodic",
    "continuing": "The task is continuing: no end is in reach",
    "mixed": "The task is neither episodic nor continuing: an end is in reach, but no policy is sure to get there",
}
_MOST_STATES_WITH_REACH = 1000  # the lists of who reaches whom grow with the square


@report.register
def _report(found: Structure, style: Style) -> Report:
    mdp = found.mdp
    choices = bool(choosing(mdp))
    scope = [" over all actions"] if found.policy is None and choices else []
    opening = [f"The graph of {counted(len(mdp.states), 'state')}", *scope, *circumstances(mdp, found.policy, found.at)]
    blocks: list[Block] = [paragraph(*opening, "."), paragraph(_endings(found, choices))]
    facts: dict[str, Words] = {}
    if mdp.start is not None:
        reachable = set(found.reachable)
        facts["Reachable from the start"] = labels(found.reachable, style)
        facts["Not reachable"] = labels((state for state in mdp.states if state not in reachable), style)
    facts |= {title: labels(getattr(found, title.lower()), style) for title in ("Absorbing", "Recurrent", "Transient")}
    facts["Trapped, with no way to an end"] = labels(found.trapped, style)
    classes = shown(found.classes, style)
    facts["Communicating classes"] = [w for members in classes for w in (", ", "{", *labels(members, style), "}")][1:]
    blocks += [paragraph(f"{title}: ", *words, ".") for title, words in facts.items()]
    blocks += omitted(len(found.classes), len(classes), "class")
    blocks += caveats(found.conditions if found.exceptions else sympy.true, found.notes, mdp.gamma)
    return Report(tuple(blocks), _table(found, style))


def _endings(found: Structure, choices: bool) -> str:
    words = _KINDS[found.kind]
    if found.kind == "episodic":
        some = "some policies end their episodes with probability 1, and some do not"
        every = "every policy ends its episodes with probability 1" if choices else "episodes end with probability 1"
        words += f": {every if found.every_policy_ends else some}"
        if found.policy is not None and not found.every_policy_ends:
            words += ". This policy does" if found.ends else ". This policy does not"
    return words + "."


def _table(found: Structure, style: Style) -> Table:
    numbers = {state: Number.of(n) for n, members in enumerate(found.classes, 1) for state in members}
    sets = [set(getattr(found, name)) for name in _SETS]
    rows = tuple(
        (Label.of(state), numbers[state], *(Label("yes" if state in members else "no") for members in sets))
        for state in shown(found.mdp.states, style)
    )
    return Table.of(("state", "class", *_SETS), rows)


@data.register
def _data(found: Structure, style: Style) -> JsonObject:
    states = found.mdp.states
    reach = None
    if len(states) <= _MOST_STATES_WITH_REACH:
        reach = keyed((state, label_list(found.reachable_from[state])) for state in states)
    return {
        "states": list(keyed((state, None) for state in states)),
        "at": point_data(found.at),
        "policy": choices_data(found.policy),
        **{name: label_list(getattr(found, name)) for name in _SETS},
        "reachable_from": reach,
        "classes": [label_list(members) for members in found.classes],
        **{name: getattr(found, name) for name in _ENDINGS},
        "conditions": formula_source(found.conditions),
        "exceptions": source_list(found.exceptions),
        "notes": list(found.notes),
    }
