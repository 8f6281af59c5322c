"""From the text of a claim, or of a whole worked solution, to its verdict."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import sympy

from symdp.checking.formulas.meaning import Unavailable, Unbound
from symdp.checking.given_rewards import given_returns, gives_rewards
from symdp.checking.judges import actions
from symdp.checking.judges.chains import Worked, judge_chain
from symdp.checking.judges.choices import Choice, judge_choice
from symdp.checking.judges.context import Context
from symdp.checking.judges.tables import judge_table
from symdp.checking.judges.thresholds import judge_thresholds
from symdp.checking.quantities.references import implied_policy
from symdp.checking.quantities.vocabulary import SettingVocabulary
from symdp.checking.rounding import Rules
from symdp.checking.setting import Setting
from symdp.checking.subjects import setting_for
from symdp.checking.terms import GIVEN, Term
from symdp.checking.verdict import Verdict, together, worst
from symdp.errors import LimitError
from symdp.syntax.claims.nodes import Listed, Optimal, Preference, Statement
from symdp.syntax.claims.parts import no_claim
from symdp.syntax.claims.statements import read_statements
from symdp.syntax.spans import Span
from symdp.syntax.tree import EQUALITIES, Chain, Name, Node, Reference, free_names, parts_of, uses


def judge_claim(setting: Setting, text: str, rules: Rules, *, diagnoses: bool = True) -> Verdict:
    """Return the verdict on all that a text claims."""
    with pointing(text):
        statements = read_statements(text, SettingVocabulary.of(setting))
        if not statements:
            raise no_claim(Span.whole(text).stripped())
        return Solution(Context(setting, rules, diagnoses=diagnoses), statements).verdict()


@contextmanager
def pointing(text: str) -> Iterator[None]:
    """Turn whatever leaves a formula without a value into an error that points into the text."""
    try:
        yield
    except Unbound as free:
        raise free.node.span.error(f"nothing says what {free.node.span.quoted(20)} is") from None
    except Unavailable:
        raise Span.whole(text).error("this names an action that its state lacks, or what never happens") from None
    except RecursionError:
        raise Span.whole(text).error("the formulas are nested past the limit", kind=LimitError) from None


def holds(setting: Setting, text: str) -> bool:
    """Say whether a claim is right, without looking for its slip."""
    return bool(judge_claim(setting, text, Rules(), diagnoses=False))


class Solution:
    """The statements of one text. Those that define a name or give the rewards are not claims, and are set apart."""

    def __init__(self, context: Context, statements: Sequence[Statement]) -> None:
        self.context, self.definitions, self.statements = context, list[Statement](), list[Statement]()
        self._order = {statement: k for k, statement in enumerate(statements)}
        for statement in statements:
            self._set_apart(statement, statements)
        if context.setting.is_general and (given := list(filter(gives_rewards, self.statements))):
            returns = given_returns(context.setting, given, self.definitions_for(given[0]))
            self.context = replace(context, setting=setting_for(returns))
            self.statements = [each for each in self.statements if each not in given]
            chains = (chain for each in given for x in each.conditions for chain in parts_of(x, Chain))
            discount = list[Node](chain for chain in chains if free_names(chain) == {"gamma"})[:1]
            for each in self.statements:  # γ is given once for all, wherever that is
                each.conditions = [x for x in each.conditions if free_names(x) == {"gamma"}] or discount
        if not self.statements:
            raise no_claim(_trees(statements[0])[0].span)

    def _set_apart(self, statement: Statement, every: Sequence[Statement]) -> None:
        """Note a definition such as D = 1 - γ². Whatever else is said of that name is a claim."""
        claim, name = statement.claim, self._defined(statement)
        is_defined = any(self._defined(each) == name for each in self.definitions) and not statement.aside
        if not name or is_defined or not isinstance(claim, Chain):
            self.statements.append(statement)
            return
        others = (node for each in every if each is not statement for node in _trees(each))
        is_used = name == "T" or statement.aside or any(name in free_names(node) for node in others)
        is_label = self.context.rules.whole or self.context.setting.model is None  # as in "answer = 1/2"
        if not is_used and not (is_label and (claim.relations[1:] or self.context.rules.whole)):
            raise claim.span.error(f"unknown name {name[:40]!r}: expected a quantity such as v_pi(s) or q_*(s, a)")
        self.definitions += [statement] if is_used else []
        if claim.relations[1:] or not is_used:
            working = replace(statement, claim=Chain(claim.span, claim.operands[1:], claim.relations[1:]))
            self._order[working] = self._order[statement]
            self.statements.append(working)

    def _defined(self, statement: Statement) -> str:
        """Return the name that stands alone at the start of an equation, if it is none of the model's."""
        claim, setting = statement.claim, self.context.setting
        if not isinstance(claim, Chain) or statement.exactly or claim.relations[0] not in EQUALITIES:
            return ""
        first, second = claim.operands[:2]
        if not isinstance(first, Name) or first.name in (*SettingVocabulary.of(setting).symbols, "P", "I"):
            return ""
        return "" if uses(second, "argmax", "argmin") or first.name in free_names(second) else first.name

    def definitions_for(self, statement: Statement) -> dict[str, Node]:
        """Return each name's nearest definition: the next "where", or else the last one before."""
        place, found = self._order.get(statement, 0), {}

        def distance(other: Statement) -> tuple[bool, int]:
            return (self._order[other] > place) != other.aside, abs(self._order[other] - place)

        for each in sorted(self.definitions, key=distance, reverse=True):
            assert each.claim
            found[self._defined(each)] = each.claim.operands[1]
        return found

    def verdict(self, rules_for: Callable[[Statement], Rules] | None = None, more: Sequence[Verdict] = ()) -> Verdict:
        """Judge every statement in turn. ``more`` has verdicts on the text as a whole."""
        judged: list[Worked] = []
        chosen: dict[tuple[Node, ...], list[tuple[Context, Choice]]] = defaultdict(list)
        whose = None
        for statement in self.statements:
            if isinstance(statement.claim, Chain) and not statement.claim.relations:
                continue  # x = 1/2 was neither used nor taken for the answer
            context = self.context_for(statement, whose, rules_for(statement) if rules_for else self.context.rules)
            worked, choices = judge_statement(context, statement)
            judged.append(worked)
            whose = context.whose or whose
            chosen[tuple(statement.conditions)] += ((context, choice) for choice in choices)
        for each in filter(None, chosen.values()):
            context = replace(each[0][0], rules=Rules())
            joint = (judge_choice(context, x) for x in actions.jointly(context.setting, (choice for _, choice in each)))
            more = [*more, *(verdict._at(each[-1][1].span or Span.whole("")) for verdict in joint if not verdict)]
        lines = [*(line for worked in judged for line in worked.lines), *more]
        if len(lines) == 1:
            return lines[0]
        verdict = together(lines, "claims" if len(lines) == len(judged) else "steps")
        status = worst([*(Verdict(worked.status) for worked in judged), *more]).status
        return replace(verdict, status=status, right=None if judged[1:] else lines[-1].right)

    def context_for(self, statement: Statement, earlier: str | None, rules: Rules) -> Context:
        """Return what a statement is judged under: its policy, its definitions and its conditions."""
        context = replace(self.context, rules=rules, definitions=self.definitions_for(statement))
        claim, whose = statement.claim, _whose(context, statement.claim, earlier)
        return replace(context, whose=whose).narrowed(statement.conditions if claim else (), statement.exactly)


def _whose(context: Context, claim: Node | None, earlier: str | None) -> str | None:
    """Return the policy that a claim is about: the one it names, the one asked about, or the one in hand."""
    setting, given = context.setting, GIVEN if context.setting.policy else None
    if isinstance(claim, Optimal | Preference):
        named = [actions.policy_named(context, span) for span in claim.subjects] or [given]
        return setting.with_most_symbols(named)
    node = claim.head if isinstance(claim, Listed) else claim
    references = parts_of(node, Reference) if node else []
    if context.asked and not (references and references[0].marks):
        return context.asked.whose or given
    return (implied_policy(setting, node, earlier) if node and setting.expected is None else None) or given


def _trees(statement: Statement) -> list[Node]:
    return list(filter(None, [statement.claim, *statement.conditions, statement.exactly]))


def judge_statement(context: Context, statement: Statement) -> tuple[Worked, list[Choice]]:
    """Return the verdicts on one statement, and the actions that it says are optimal."""
    claim, choices = statement.claim or _bare_condition(context, statement), list[Choice]()
    if isinstance(claim, Chain):
        worked = judge_chain(context, claim)
    else:
        if isinstance(claim, Listed):
            verdict, choices = _judge_listed(context, claim)
        else:
            verdict = judge_choice(context, _choice(context, claim))._under(context.under)
        worked = Worked([verdict._at(claim.span)], verdict.status)
    if not statement.denied:
        return worked, choices
    is_so = worked.status != "wrong"
    denial = Verdict("wrong" if is_so else "exact", ("What this denies is true." if is_so else "Correct.",))
    verdict = denial._about("It is not true that ", *worked.lines[-1]._claim)._at(claim.span)
    return Worked([verdict], verdict.status), []


def _bare_condition(context: Context, statement: Statement) -> Node:
    """Return a condition that stands alone as a claim, if the values in hand decide it."""
    condition = statement.conditions[-1]
    if statement.aside or context.narrowed([condition], sets=False).claimed not in (sympy.true, sympy.false):
        raise condition.span.error("nothing is claimed under this condition: say what holds there")
    return condition


def _choice(context: Context, claim: Node) -> Choice:
    if isinstance(claim, Optimal | Preference) and context.setting.model is None:
        raise claim.span.error("this claim needs a model")
    if isinstance(claim, Optimal):
        return actions.read_optimal(context, claim)
    if isinstance(claim, Preference):
        return actions.read_preference(context, claim)
    return Choice((claim.span.quoted(),), context.narrowed([claim], sets=False).claimed, adjective="true")


def listed_term(context: Context, claim: Listed) -> Term:
    """Return the table, the choice or the threshold that a list is for."""
    head, asked = claim.head, context.asked
    if asked and (head is None or (head.stem in asked.quantity.names and not head.marks and not head.groups)):
        return asked
    assert head
    try:
        term = context.formulas().term(head)
    except Unbound as free:
        raise free.node.span.error("name a state of the model, or write an argmax") from None
    return asked if asked and term.is_choice and replace(asked, labels=()) == term else term


def _judge_listed(context: Context, claim: Listed) -> tuple[Verdict, list[Choice]]:
    head, setting = claim.head, context.setting
    if head and [x.span.text for x in head.operands] == ["s"] and not setting.states.matches(head.operands[0].span):
        table = context.formulas().term(replace(head, groups=()))  # π(s) = left, wherever there is a choice
        choosers = [state for state, own in setting.available.items() if own[1:]] if table.is_choice else []
        if each := [actions.judge_listed(context, replace(table, labels=(state,)), claim)[0] for state in choosers]:
            return together(each, "states", table.node), []
    term = listed_term(context, claim)
    if term.is_choice:
        return actions.judge_listed(context, term, claim)
    if context.exactly is not None:
        raise context.written[-1].span.error("a value is claimed 'for' or 'if' a condition, not 'only if'")
    if not term.is_table and term.quantity.truth is not None:
        node, about = context.read(claim.cases[0][0])
        worked = judge_chain(
            context, Chain(claim.span, [claim.head or node, node], ["≈" if about or claim.about else "="])
        )
        return worked.lines[0], []
    judge = judge_table if term.quantity.truth else judge_thresholds
    return judge(context, term, claim.cases[0][0], claim.about)._under(context.under), []
