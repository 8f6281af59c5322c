"""Claims that an action, a set of actions or a policy is optimal or greedy, or better than another."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.signs.conditions import negation
from symdp.analysis.optimality.comparison import is_optimal
from symdp.checking.judges import tables
from symdp.checking.judges.choices import Choice, at_least_as_good, best_where, judge_choice
from symdp.checking.judges.context import Context
from symdp.checking.quantities.labels import Labels
from symdp.checking.quantities.optimal import gain_optimal_where, greedy_where, optimal_where
from symdp.checking.quantities.references import read_marks
from symdp.checking.quantities.table import CHOICE, Q, V
from symdp.checking.setting import Setting
from symdp.checking.terms import GIVEN, OPTIMAL, Term
from symdp.checking.verdict import Verdict, Words, joined, together
from symdp.errors import LabelError
from symdp.model.building.directions import BY_ARROW
from symdp.model.labels import Action, State
from symdp.present.parts.policies import choosing
from symdp.present.parts.words import counted, listed
from symdp.syntax.claims import lists
from symdp.syntax.claims.nodes import Listed, Optimal, Preference
from symdp.syntax.claims.words import BEFORE_A_CHOICE
from symdp.syntax.spans import Span
from symdp.syntax.tokens import tokenize
from symdp.syntax.tree import Reference
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Label

_PREFERENCES = {
    ">": "better than",
    "<": "worse than",
    ">=": "at least as good as",
    "<=": "no better than",
    "=": "as good as",
}


def judge_listed(context: Context, term: Term, claim: Listed) -> tuple[Verdict, list[Choice]]:
    """Judge pi_*(s) = ... or pi_* = ..., case by case. Also return what it says without a condition of its own."""
    verdicts, covered, whole = [], sympy.false, context.rules.whole
    for body, condition in claim.cases:
        there = context.narrowed([condition], sets=False) if condition else context
        claimed, covered = there.claimed & negation(covered), covered | there.claimed
        there = replace(there, claimed=claimed, rules=replace(context.rules, whole=False))
        choice = _read_actions(there, term, body) if term.labels else _read_policy(there, term, body, whole)
        verdict = judge_choice(there, choice)._at(body)
        verdicts.append(verdict._under(there.under))
    if whole and context.setting.scope(term.whose).is_wide(gap := negation(covered)):
        finding = ("No action is given for ", formula(context.setting.scope(term.whose).shortened(gap)), ".")
        verdicts.append(Verdict("wrong", finding)._about(term.node))
    if verdicts[1:]:
        return together(verdicts, "cases", term.node), []
    return verdicts[0], [choice]


def _read_actions(context: Context, term: Term, span: Span) -> Choice:
    """Read an action, some joined by "or", which must each be the best, or the set of all the best ones."""
    labels, (bracket, body) = _actions_in(context.setting, term["s"], span), lists.inside(span)
    if labels.matches(span) and bracket not in ("{", "["):
        spans, is_set = [span], False
    else:
        spans = [body] if labels.matches(body) else _separate(labels, body)
        is_set = bool(bracket) or (len(spans) > 1 and not lists.split(body, "or")[1:])
    return _of_actions(context.setting, term, tuple(dict.fromkeys(map(labels.read, spans))), is_set)._replace(span=span)


def _actions_in(setting: Setting, state: State, span: Span) -> Labels:
    if not setting.mdp.actions[state]:
        raise span.error(f"{state!r} is terminal, and has no actions", kind=LabelError)
    return setting.actions(state)


def _of_actions(setting: Setting, term: Term, actions: tuple[Action, ...], is_set: bool) -> Choice:
    def all_of(wheres: dict[Action, Boolean]) -> Boolean:
        return sympy.And(*(where if action in actions else negation(where) for action, where in wheres.items()))

    rivals = setting.mdp.actions[term["s"]] if is_set else actions
    where = all_of({a: best_where(setting, term, a) for a in rivals})
    is_optimum = term.quantity is CHOICE and term.whose == OPTIMAL
    if is_set and setting.mdp.gamma == 1 and is_optimum:
        # The greedy actions may then be more than those of optimal policies; either set is right
        where |= all_of({action: greedy_where(setting, term["s"], action) for action in rivals})
    names = [Label.of(action) for action in actions]
    said = ("{", *listed(names, ", "), "}") if is_set else listed(names, " or ")
    adjective = "optimal" if is_optimum else "chosen" if term.quantity is CHOICE else "greedy"
    return Choice((term.node, " = ", *said), where, term, actions, term.whose, is_set, adjective=adjective)


def _separate(labels: Labels, span: Span) -> list[Span]:
    """Return each action of a list such as "up, left", "up or left", "go up" or "↑←"."""
    found = []
    for part in lists.items(span, ",", ";"):
        for piece in [part] if labels.matches(part) else lists.items(part, " ", "\n", "/", "and", "or"):
            arrows = [piece.cut(token.start, token.end) for token in tokenize(piece)]
            if set(piece.text) <= set(BY_ARROW):
                arrows = [piece.cut(k, k + 1) for k in range(piece.start, piece.stop)]
            if labels.matches(piece) or piece.text.lower() not in BEFORE_A_CHOICE:
                is_run = not labels.matches(piece) and all(
                    x.text in BY_ARROW or x.text.endswith("arrow") for x in arrows
                )
                found += arrows if is_run else [piece]
    if not found:
        raise span.error("expected an action")
    return found


def policy_named(context: Context, span: Span) -> str | None:
    """Return the policy that "left" or "π_left" names."""
    setting = context.setting
    if setting.policies.matches(span):
        return str(setting.policies.read(span))
    tokens = tokenize(span)
    if tokens and tokens[0].value == "pi" and isinstance(node := context.read(span)[0], Reference) and not node.groups:
        marks = [("pi", "0")] if node.marks[:1] == [("0",)] else [("pi",), *node.marks]
        return read_marks(setting, marks, span)[0]
    return None


def _of_policy(setting: Setting, whose: str) -> Choice:
    def where() -> Boolean:
        if setting.is_average:
            return gain_optimal_where(setting, setting.policy_of(whose))
        return is_optimal(setting.mdp, setting.policy_of(whose), minimize=setting.minimize).condition

    words = ("The policy is optimal",) if whose == GIVEN else ("The policy ", Label(whose), " is optimal")
    return Choice(words, sympy.true if whose == OPTIMAL else setting.once(("is optimal", whose), where), whose=whose)


def _read_policy(context: Context, table: Term, span: Span, whole: bool) -> Choice:
    """Read a policy's name, or a table of actions. With ``whole``, every state with a choice must be in it."""
    setting = context.setting
    if table == Term(CHOICE, OPTIMAL) and (whose := policy_named(context, span)):
        if whose == OPTIMAL:
            raise span.error("name the policy, or give its actions")
        return _of_policy(setting, whose)
    found = tables.entries(context, table, span)
    parts = [_read_actions(context, term, cell) for term, cell in found]
    if count := tables.missing(setting, table, [term for term, _ in found]) if whole else 0:
        parts.append(Choice((f"The {counted(count, 'state')} left out",), sympy.false))
    parts += jointly(setting, parts)
    words = (table.node, f" in {counted(len(found), 'state')}", f", with {count} left out" if count else "")
    return Choice(words, sympy.And(*(part.where for part in parts)), whose=table.whose, parts=tuple(parts))


def jointly(setting: Setting, choices: Iterable[Choice]) -> list[Choice]:
    """Return the claim that one policy takes all these actions, if it says more: at γ = 1 they may form a loop."""
    single = [c for c in choices if c.term and c.adjective == "optimal" and len(c.actions) == 1 and not c.is_set]
    pairs = {choice.term["s"]: choice.actions[0] for choice in single if choice.term}
    if len(pairs) < max(2, len(single)) or setting.mdp.gamma != 1:
        return []
    where = optimal_where(setting, *pairs.items())
    apart = setting.scope().where(negation(where), *(choice.where for choice in single))
    return [] if apart.point() is None else [Choice(("These actions together",), where)]


def state_of(context: Context, subjects: Sequence[Span], given: Span | None) -> list[State]:
    """Return the state in which some actions are meant, or nothing if the subjects are policies."""
    setting, mdp, asked = context.setting, context.setting.mdp, context.asked
    if given is not None:
        return [setting.states.read(given)]
    if asked and asked.is_choice and asked.labels and all(setting.actions(asked["s"]).matches(x) for x in subjects):
        return [asked["s"]]
    if not subjects or all(policy_named(context, span) or lists.inside(span)[0] for span in subjects):
        return []
    owners = [s for s in mdp.states if mdp.actions[s][1:] and setting.actions(s).matches(subjects[0])]
    if len(owners) != 1:
        state = owners[0] if owners else mdp.states[0]
        raise subjects[0].error(f"say in which state, as in: {subjects[0].text} is optimal in {state}")
    return owners


def _action(context: Context, state: State, span: Span) -> Action:
    """Return the action that a text names in a state, or that the policy of that name takes there."""
    labels = _actions_in(context.setting, state, span)
    whose = None if labels.matches(span) else policy_named(context, span)
    taken = list(context.setting.policy_of(whose)[state]) if whose not in (None, OPTIMAL) else []
    return taken[0] if len(taken) == 1 else labels.read(span)


def read_optimal(context: Context, claim: Optimal) -> Choice:
    """Read "left is optimal in top". Each subject must be optimal, and with "only" nothing else."""
    setting, subjects = context.setting, claim.subjects
    states = state_of(context, subjects, claim.state)
    if not states and (claim.how == "only" or (claim.how == "both" and not subjects)):
        choosers = choosing(setting.mdp)
        states = choosers if len(choosers) == 1 else []
        if not states:
            raise claim.span.error("say of which actions this is meant, and in which state")
    if states:
        actions = tuple(_action(context, states[0], span) for span in subjects) or setting.mdp.actions[states[0]]
        if not subjects and claim.how != "both":
            raise claim.span.error("say which action is optimal")
        term = Term(CHOICE, OPTIMAL, None, tuple(states))
        choice = _of_actions(setting, term, actions, claim.how == "only")
        each = [_of_actions(setting, term, (action,), False) for action in actions]
    else:
        table, named = Term(CHOICE, OPTIMAL), ((span, policy_named(context, span)) for span in subjects)
        each = [_of_policy(setting, whose) if whose else _read_policy(context, table, x, False) for x, whose in named]
        each = each or [_of_policy(setting, GIVEN)]
        words = joined((one.words for one in each), " and ")
        choice = (
            each[0] if len(each) == 1 else Choice(words, sympy.And(*(one.where for one in each)), whose=each[0].whose)
        )
    if claim.how not in ("never", "not"):
        return choice
    if claim.how == "not" and not context.written and setting.scope(choice.whose).domain.symbols:
        place = claim.span.plain.rfind("not", claim.span.start, claim.span.stop)
        raise claim.span.error("say what is optimal, or that this is never optimal", max(place, claim.span.start))
    where = negation(sympy.Or(*(one.where for one in each)))
    opening = "Nowhere: " if claim.how == "never" else "Not so: "
    return Choice((opening, *choice.words), where, whose=choice.whose, adjective="true")


def read_preference(context: Context, claim: Preference) -> Choice:
    """Read "right is better than left": of two actions by q_*, or of two policies in every state (eq. 3.15)."""
    setting, subjects = context.setting, claim.subjects
    policies = [policy_named(context, span) for span in subjects]
    states = state_of(context, subjects, claim.state)
    if all(policies):
        rivals: list[Action] = [*policies, *(x for x in setting.mdp.policies if x not in policies and not policies[1:])]
        keys = [(state,) for state in states or setting.mdp.states]
        terms = [[Term(V, str(whose), None, key) for key in keys] for whose in rivals]
    elif states:
        rivals = [_action(context, states[0], span) for span in subjects]
        rivals += [action for action in setting.mdp.actions[states[0]] if action not in rivals and not subjects[1:]]
        terms = [[Term(Q, GIVEN if setting.policy else OPTIMAL, None, (states[0], action))] for action in rivals]
    if not (all(policies) or states) or len(rivals) != 2:
        raise claim.span.error("compare two named policies, or two actions of one state")
    mine, theirs = ([setting.truth(term).value for term in each] for each in terms)
    ahead, behind = (
        sympy.And(*(at_least_as_good(setting, x, y) for x, y in zip(*pair, strict=True)))
        for pair in ((mine, theirs), (theirs, mine))
    )
    wheres = {
        ">=": ahead,
        "<=": behind,
        "=": ahead & behind,
        ">": ahead & negation(behind),
        "<": behind & negation(ahead),
    }
    words: Words = (Label.of(rivals[0]), f" is {_PREFERENCES[claim.relation]} ", Label.of(rivals[1]))
    whose = setting.with_most_symbols(each[0].whose for each in terms)
    return Choice(words, wheres[claim.relation], whose=whose, adjective="true")
