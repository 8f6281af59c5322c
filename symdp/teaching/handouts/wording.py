"""What a student reads, on paper or in a quiz: a model, a question and the choices that it offers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

import sympy

from symdp.analysis.result import payoff
from symdp.checking.rounding import is_number
from symdp.checking.setting import Setting
from symdp.checking.terms import GIVEN, OPTIMAL, Term
from symdp.errors import LimitError, ReadError
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.model.notes import note
from symdp.model.policy import Policy
from symdp.model.processes import MarkovChain
from symdp.model.question import minimizes
from symdp.model.validation import name_of
from symdp.present.figures.draw import draw
from symdp.present.parts.policies import choosing
from symdp.present.parts.symbols import GAMMA, PI
from symdp.present.parts.words import Words, counted, listed
from symdp.present.working.decimals import Decimals
from symdp.present.working.notation import notation_of
from symdp.present.working.restyle import Restyler
from symdp.teaching.exams.plan import Item, Subject, discount_name
from symdp.teaching.exams.story import number
from symdp.teaching.exams.variant import UNFINISHED, Posed, Slip, Variant
from symdp.typeset.display import report
from symdp.typeset.document.blocks import Block, Paragraph, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import decimal_or_formula, formula
from symdp.typeset.formula.names import Call, Label, conditional, name, subscripted
from symdp.typeset.formula.nodes import Node

_B = TypeVar("_B", bound=Block)

MOST_ROWS = 30  # of a table that is shown unasked

_MOST_ROWS_UNTOLD = 120  # where there is no story
_MOST_ARROWS = 20


def points(amount: sympy.Expr) -> str:
    return f"{amount if amount.is_Integer else format(float(amount), '.4g')} point{'' if amount == 1 else 's'}"


def styled(variant: Variant, block: _B, *, decimals: bool = True) -> _B:
    """Return a block of our own in the exam's notation, and in decimals if its numbers were typed so."""
    plan = variant._plan
    if decimals and plan.in_decimals:
        block = Decimals(None).block(block)  # type: ignore[assignment]
    return Restyler(notation_of(plan.working["notation"])).block(block) if "notation" in plan.working else block


def dynamics(mdp: MDP) -> Table:
    table = report(mdp, Style()).table
    assert table is not None
    return table


def figure(mdp: MDP) -> Iterator[Block]:
    """Yield the model's graph or grid, if it is small enough to read."""
    if mdp.cells or len(mdp.transitions) <= _MOST_ARROWS:
        with suppress(LimitError):
            yield draw(mdp).block


def endings(mdp: MDP) -> Words:
    if not 0 < len(mdp.terminal) <= MOST_ROWS // 2:
        return []
    return [" An episode ends in ", *listed(list(map(Label.of, mdp.terminal)), " or "), ", where the value is 0."]


def policy_words(mdp: MDP, policy: Policy, states: Sequence[State], called: Node | None = None) -> Words:
    """Say what a policy does in some states."""

    def lines(state: State) -> Iterator[Node]:
        for action, p in policy[state].items():
            if len(policy[state]) == 1:
                yield equation(Call(PI, Label.of(state)), Label.of(action))
            else:
                yield equation(conditional(PI, Label.of(action), Label.of(state)), formula(p))

    if all(len(policy[s]) == len(mdp.actions[s]) and len(set(policy[s].values())) == 1 for s in states):
        return ["The policy ", called or PI, " takes each action with the same probability."]
    opening: Words = ["The policy ", called, " has "] if called else ["The policy has "]
    return [*opening, *listed([line for state in states for line in lines(state)]), "."]


def model_blocks(variant: Variant, subject: Subject) -> list[Block]:
    """Return the story, and what it may have left out: the discount, the figure and the table."""
    setting = variant._setting(subject.setting)
    mdp, blocks = setting.mdp, variant._told(subject.story, subject)
    mdp = mdp._changed(objective="minimize" if setting.minimize else "maximize", _numbers=mdp._numbers)
    drawn = list(figure(mdp)) if subject.show is None else [draw(mdp).block] if "figure" in subject.show else []
    most = MOST_ROWS if blocks else _MOST_ROWS_UNTOLD
    tabled = len(mdp.transitions) <= most if subject.show is None else "table" in subject.show
    words: Words = []
    if not blocks:
        kind = "chain" if isinstance(mdp, MarkovChain) else f"{'decision' if setting.has_choices else 'reward'} process"
        has = "the dynamics below" if tabled else counted(len(mdp.states), "state")
        words += [f"A Markov {kind} has {has}.", *endings(mdp)]
        if not tabled and subject.show is None and variant.number == 1:
            note(f"{subject.place}: this model is too large for a table, so tell it in a story, or add show: table")
    told = "".join(subject.story.split())
    if not isinstance(mdp, MarkovChain) and not any(
        f"{{{word}" in told for word in ("gamma", "γ", discount_name(subject.mdp))
    ):
        plain = mdp.gamma.is_Symbol and name_of(mdp.gamma) == "gamma"
        words += [" The discount is ", GAMMA if plain else equation(GAMMA, formula(mdp.gamma)), "."]
    if setting.minimize:
        words.append(f" The {payoff(minimizes(mdp))}s are to be minimized.")
    if words:
        blocks.append(styled(variant, paragraph(str(words[0]).lstrip(), *words[1:])))
    return [*blocks, *drawn, *([styled(variant, dynamics(mdp))] if tabled else [])]


def asked(variant: Variant, item: Item, *, in_floats: bool = False) -> list[Block]:
    """Return a question: what it changes of the model, the lecturer's text or our own, and how exact to be.

    With ``in_floats`` the answer goes into a course system, which takes no fractions.
    """
    posed = variant._pose(item)
    before = styled(variant, paragraph(*_changes(variant, posed), *_policy(posed), *_cell(posed)))
    text = variant._told(item.text, item) or [styled(variant, paragraph(*_task(posed)))]
    after = _precision(posed, in_floats)
    if len(text) == 1 and isinstance(only := text[0], Paragraph) and only.role == "text":
        return [paragraph(*before.parts, *only.parts, *([" ", *after] if after else []))]
    return [*([before] if before.parts else []), *text, *([paragraph(*after)] if after else [])]


def _changes(variant: Variant, posed: Posed) -> Words:
    """Say how a question's own options differ from the story."""
    if posed.item.setting is None:
        own = [
            equation(name(name_of(k)), formula(posed.setting.values[name_of(k)]))
            for k in posed.item.options["at"] or ()
        ]
        return ["Take ", *listed(own), ". "] if own else []
    usual, own_setting = variant._setting(posed.item.subject.setting), posed.setting
    there, here = (_values(setting, discount_name(posed.item.subject.mdp)) for setting in (usual, own_setting))
    changed = [equation(name(key), formula(x)) for key, x in here.items() if there.get(key) != x]
    words: Words = ["Here take ", *listed(changed), ". "] if changed else []
    for key in (key for key in there if key not in here):
        words += ["Here let ", name(key), " vary"]
        words += [". "] if key == "gamma" else [", where the model above has ", formula(there[key]), " for it. "]
    if own_setting.minimize != usual.minimize:
        words.append(f"Here {'minimize' if own_setting.minimize else 'maximize'} the return. ")
    return words


def _values(setting: Setting, discount: str) -> dict[str, sympy.Expr]:
    values = {key: x for key, x in setting.values.items() if key not in (discount, "gamma")}
    return values if setting.mdp.gamma.is_Symbol else {"gamma": setting.mdp.gamma} | values


def _policy(posed: Posed) -> Words:
    term, setting = posed.question.term, posed.setting
    if term is None or term.whose in (None, OPTIMAL) or not setting.has_choices:
        return []
    states = choosing(setting.mdp)
    called = None if term.whose == GIVEN else Label(str(term.whose))
    return [*policy_words(setting.mdp, setting.policy_of(term.whose), states, called), " "]


def _cell(posed: Posed) -> Words:
    """Say where a question's state is, as a grid's figure need not name its cells."""
    term, cells = posed.question.term, posed.setting.model and posed.setting.model.cells
    if not (cells and term and term.labels and "s" in term.quantity.letters and term["s"] in cells):
        return []
    row, column = (cells[term["s"]][k] - min(cell[k] for cell in cells.values()) + 1 for k in (0, 1))
    return ["The state ", Label.of(term["s"]), f" is in row {row} from the top and column {column} from the left. "]


def _task(posed: Posed) -> Words:
    term = posed.question.term
    if posed.kind == "range":
        sentence = posed.item.options["ask"].strip(" ?=")
        return ["Complete, with the values of ", *listed(_left(posed)), f": {sentence} …"]
    if term is None:
        return ["Give the answer."]
    if posed.kind == "equation":
        return [f"Write the Bellman {'optimality ' if term.whose == OPTIMAL else ''}equation for ", term.node, "."]
    if posed.kind == "breakpoints":
        return [
            f"Find {'a' if posed.question.is_number else 'every'} value of ",
            *_left(posed),
            " at which the optimal actions change.",
        ]
    if posed.kind == "choice":
        where: Words = ["each state"] if posed.question.is_table else [Label.of(term["s"])]
        if term.quantity.key == "pi":
            return ["Which action is optimal in ", *where, "?"]
        values = subscripted("v", str(term.index) if term.index is not None else term.whose or "pi")
        return ["Which action is greedy for ", values, " in ", *where, "?"]
    words: Words = ["Find ", term.node, *([" in full"] if posed.question.is_table else [])]
    if term.index is not None and term.quantity.key in ("v", "q"):
        words.append(f", after {counted(term.index, 'sweep')} from 0")
    left = sorted({symbol for value in posed.entries for symbol in value.free_symbols}, key=name_of)
    return [*words, *([" in terms of ", *listed(list(map(formula, left)))] if left else []), "."]


def _left(posed: Posed) -> list[Node]:
    return list(map(formula, posed.setting.mdp.symbols))


def _precision(posed: Posed, in_floats: bool) -> Words:
    rules = posed.question.rules
    if posed.item.choices or posed.kind not in ("value", "breakpoints") or not all(map(is_number, posed.entries)):
        return []
    if rules.tolerance is not None:
        margin = number(rules.tolerance * (100 if rules.relative else 1), in_decimals=True)
        decimals = f"Give a decimal number with {counted(posed.places, 'decimal place')}. " if in_floats else ""
        return [f"{decimals}An answer within ", margin, "%" if rules.relative else "", " counts as right."]
    if in_floats:
        return [f"Give a decimal number, rounded to {counted(posed.places, 'decimal place')}."]
    if rules.digits is not None:
        return [f"Give the exact value, or round it to {counted(rules.digits, 'decimal place')}."]
    return ["Give the exact value."] if rules.exact else []


def label(posed: Posed, term: Term | None) -> Node | None:
    """Return what stands before the equals sign of an answer."""
    if posed.kind == "breakpoints":
        return _left(posed)[0]
    return None if term is None else term.node


def wrong_values(posed: Posed, term: Term, right: sympy.Expr, *, thorough: bool = False) -> Iterator[Slip]:
    """Yield the slips that can be told from the right answer and from each other."""
    seen = [right]
    for slip in posed.slips(term, frozenset() if thorough else UNFINISHED):
        if not any(posed.passes_for(slip.value, value) for value in seen):
            seen.append(slip.value)
            yield slip


class Option(NamedTuple):
    """One of the choices that a question offers, and why a student might take it."""

    shown: Node
    is_right: bool
    reason: Sequence[str | Node] = ()


def options(posed: Posed) -> list[Option]:
    """Return the right value among those of slips, which look as much like it as they can."""
    item, right = posed.item, posed.entries[0]
    if posed.kind != "value" or posed.question.is_table or not posed.terms:
        raise ReadError(f"{item.place}: choices: the wrong ones come from slips, so ask for one value, such as v_*(s)")
    wanted = (item.choices or 2) - 1
    slips = list(wrong_values(posed, posed.terms[0], right))
    if len(slips) < wanted:
        slips = list(wrong_values(posed, posed.terms[0], right, thorough=True))
    if not slips:
        raise ReadError(f"{item.place}: choices: no known slip gives a wrong value here")
    # The one whole or positive number among the choices would give itself away
    slips.sort(key=lambda slip: (slip.name == "sign", bool(right.is_Integer and not slip.value.is_Integer)))
    chosen = {right: (), **{slip.value: slip.words for slip in slips[:wanted]}}
    numeric = all(map(is_number, chosen))
    rounded = numeric and not posed.question.rules.exact and not all(value.is_Integer for value in chosen)

    places = posed.places if rounded else None
    order = sorted(chosen) if numeric else sorted(chosen, key=str)
    return [Option(decimal_or_formula(value, places), value == right, chosen[value]) for value in order]
