"""Claims about every state and action: of every model, by exact tests on generic ones, or of the model in hand."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import sympy
from sympy import Expr

from symdp.algebra.numbers.field import LIMITS
from symdp.algebra.numbers.sizes import Arithmetic
from symdp.algebra.signs.conditions import negation
from symdp.analysis.returns.discounted import Returns
from symdp.checking.formulas.expectations import Formulas
from symdp.checking.formulas.functions import compared
from symdp.checking.formulas.matrices import entries, has_matrix
from symdp.checking.formulas.meaning import Unavailable, Unbound
from symdp.checking.formulas.series import MAX_TERMS
from symdp.checking.judges.context import Context
from symdp.checking.judges.equations import are_equal
from symdp.checking.judges.identities import generic
from symdp.checking.judges.identities.counterexample import Failure, counterexample
from symdp.checking.judges.sides import has_bare_rewards
from symdp.checking.quantities.references import implied_policy
from symdp.checking.rounding import Numeral
from symdp.checking.setting import Setting
from symdp.checking.slips.carried import FOLLOWS
from symdp.checking.slips.diagnosis import guarded
from symdp.checking.slips.mistakes import named
from symdp.checking.slips.repairs import SENTENCES, repairs
from symdp.checking.verdict import CARRIED, Verdict, Words, joined, value_words
from symdp.errors import SymdpError
from symdp.syntax.claims.formulas.references import variable_kind
from symdp.syntax.spans import Span
from symdp.syntax.tokens import GREEK_NAMES
from symdp.syntax.tree import (
    EQUALITIES,
    Chain,
    Expectation,
    Matrix,
    Name,
    Node,
    Number,
    Reduction,
    Reference,
    free_names,
    has,
    is_value,
    names_quantities,
    parts_of,
    uses,
)
from symdp.typeset.formula.names import Label


def is_identity(context: Context, formulas: Formulas, chain: Chain) -> bool:
    """Say whether a chain needs this judge, even if it has no free variable."""
    setting = context.setting
    if setting.is_general and (names_quantities(chain) or _constants(formulas, chain)):
        return True
    if setting.model and not isinstance(setting.result, Returns):
        has_subject = any(isinstance(side, Reference) for side in chain.operands)
        if sum(map(has_bare_rewards, chain.operands)) > 1 and not has_subject:
            return True
    chooses = (formulas.kind_of(side) == "a" for side in chain.operands if not isinstance(side, Name))
    return bool(context.pending) or any(chooses) or any(has_matrix(formulas, side) for side in chain.operands)


def _constants(formulas: Formulas, chain: Chain) -> list[str]:
    """Return the letters, such as the c added to every reward, that stand for any number."""
    names = [name for side in chain.operands for name in free_names(side)]
    known = {*formulas.symbols, *formulas.definitions, "P", "R", "I"}
    letters = (name for name in names if (len(name) == 1 or name in GREEK_NAMES) and names.count(name) > 1)
    return sorted({name for name in letters if name not in known and not variable_kind(name)})


def judge_identity(context: Context, chain: Chain) -> list[tuple[Span, Verdict]]:
    """Judge each step. With a model, what holds for every model needs no solving of this one."""
    if context.exactly is not None:
        raise context.written[-1].span.error("an identity is claimed 'for' a condition, not 'only if'")
    if context.setting.is_general:
        return _Identity(context, chain, is_general=True).steps()
    found = None
    with suppress(SymdpError):
        identity = _Identity(context, chain, is_general=True)
        if context.setting.model and not identity.kind.by_state and not has(chain, Matrix):
            found = identity.steps()
    if found and (all(verdict for _, verdict in found) or any(map(has_bare_rewards, chain.operands))):
        return found
    try:
        return _Identity(context, chain, is_general=False).steps()
    except SymdpError:
        if found is None:
            raise
        return found


class _Identity:
    def __init__(self, context: Context, chain: Chain, *, is_general: bool) -> None:
        self.context, self.chain, self.is_general = context, chain, is_general
        references = parts_of(chain, Reference)
        lone = [node for node in references if len(node.groups) == len(node.operands) == 1 and not node.marks]
        gamma = context.setting.symbols().get("gamma")
        self.kind = generic.Kind(
            gamma if context.setting.is_general and gamma is not None and gamma.is_Rational else None,
            context.setting.minimize,
            by_state=any(node.stem in ("r", "R") for node in lone),
            deterministic=any(node.stem == "pi" for node in lone),
        )
        self.count = generic.MODELS_FOR_A_CHOICE if uses(chain, "argmax", "argmin") else generic.MODELS
        whole = (int(x.digits) for x in parts_of(chain, Number) if x.digits.isdigit() and len(x.digits) < 10)
        self.largest = min(max(whole, default=0), MAX_TERMS)
        for node in lone:
            if is_general and node.stem in ("r", "R") and node.operands[0].span.text.endswith("'"):
                raise node.span.error("this may be paid on arriving or on leaving: write r(s, a, s')")

    def cases(self) -> Iterator[Formulas]:
        """Yield the meaning of formulas in each model that is tried."""
        context = self.context
        if not self.is_general:
            yield context.formulas()
            return
        whose = implied_policy(Setting(None), self.chain)
        for number, example in enumerate(generic.examples(self.kind, self.count)):
            formulas = Formulas(example.setting, whose, context.definitions)
            constants = _constants(context.formulas(), self.chain) if context.setting.is_general else []
            # The last episode outlasts any number in the claim, such as the last index of a sum
            rewards = example.rewards * (2 + self.largest // len(example.rewards) if number == self.count - 1 else 1)
            times = {"t": sympy.Integer(example.time), "T": sympy.Integer(len(rewards))}
            values = {name: sympy.Rational(3 + 4 * k + number, 1 + number % 4) for k, name in enumerate(constants)}
            formulas.symbols = {**formulas.symbols, **times, **values}
            formulas.looks_up, formulas.episode = True, (rewards, ())
            yield formulas

    def steps(self) -> list[tuple[Span, Verdict]]:
        """Hold each side to the first of its run of equal sides, and each inequality to the side before it."""
        steps, subject, went_wrong = [], self.chain.operands[0], False
        for relation, (before, side) in zip(self.chain.relations, pairwise(self.chain.operands), strict=True):
            is_equality = relation in EQUALITIES
            left = subject if is_equality else before
            verdict = self.step(left, relation, side)
            if not verdict and went_wrong and is_equality and self.failure(before, "=", side) is None:
                verdict = named(replace(verdict, _finding=("Not an identity.",)), CARRIED, FOLLOWS)
            sign = {"<=": "≤", ">=": "≥", "!=": "≠"}.get(relation, relation)
            steps.append((side.span, verdict._about(Label(f"{left.span.quoted(160)} {sign} {side.span.quoted(160)}"))))
            subject, went_wrong = subject if is_equality else side, not verdict
        return steps

    def step(self, left: Node, relation: str, right: Node) -> Verdict:
        failure, is_equality = self.failure(left, relation, right), relation in EQUALITIES
        is_particular = self.is_general and is_value(left) and not names_quantities(right)
        if failure is None:
            if is_particular and not is_equality:
                raise right.span.error("a bound on a value depends on the rewards: give the model")
            return Verdict("exact", self.tested())
        if is_particular and is_equality:
            raise right.span.error("this is a particular value: give the model, or the rewards as in R_1 = 2, R_2 = 7")
        if is_equality and is_value(left) and failure.bound and Numeral.of(right, True) and not self.context.written:
            raise left.span.error("say which state this is")
        if self.is_general:
            constants = _constants(self.context.formulas(), self.chain)
            verdict = Verdict("wrong", counterexample(failure, self.chain, (left, right), constants))
        else:
            verdict = Verdict("wrong", ("Not true of this model. ", *failure.words))
        if not self.context.diagnoses:
            return verdict
        return guarded(lambda: self.diagnosed(verdict, left, relation, right), verdict)

    def failure(self, left: Node, relation: str, right: Node) -> Failure | None:
        return next(filter(None, (self.search(formulas, left, relation, right) for formulas in self.cases())), None)

    def search(self, formulas: Formulas, left: Node, relation: str, right: Node) -> Failure | None:
        """Try every value of each free variable, as it is met."""
        try:
            if all(formulas.condition(condition) is sympy.true for condition in self.context.pending):
                sides = self.difference(formulas, left, relation, right)
                return sides and Failure(formulas, formulas.bound, sides)
        except Unavailable:
            pass
        except Unbound as free:
            if formulas.setting.model is None and free.kind != "k":
                raise free.node.span.error(f"{free.name} needs a model") from None
            for value in formulas.domain(free.kind):
                if free.kind != "s" or formulas.setting.mdp.actions[value]:
                    with formulas.binding({free.name: (free.kind, value)}):
                        if failure := self.search(formulas, left, relation, right):
                            return failure
        return None

    def difference(self, formulas: Formulas, left: Node, relation: str, right: Node) -> tuple[Words, Words] | None:
        """Return what each side comes to, if they do not stand in the relation."""
        formulas.arithmetic = Arithmetic()
        if "a" in (formulas.kind_of(side) for side in (left, right) if not isinstance(side, Name)):
            if is_number := [
                side for side in (left, right) if isinstance(side, Reduction | Reference) and not formulas.kind_of(side)
            ]:
                formulas.side(is_number[0])
                return (("a number",), ("an action",)) if is_number[0] is left else (("an action",), ("a number",))
            if formulas.condition(Chain(left.span, [left, right], [relation])) is sympy.true:
                return None
            mine, theirs = (
                joined(((Label.of(a),) for a in formulas.members(side, "a")), " or ") for side in (left, right)
            )
            return mine, theirs
        if not any(has_matrix(formulas, side) for side in self.chain.operands):
            pairs = [(formulas.side(left), formulas.side(right), right)]
        elif len(lefts := entries(formulas, left)) == len(rights := entries(formulas, right)):
            pairs = list(
                zip(lefts, rights, right.operands if isinstance(right, Matrix) else [right] * len(lefts), strict=True)
            )
        else:
            raise right.span.error("the two sides differ in size")
        for x, y, node in pairs:
            if not self.related(formulas, x, relation, y, node):
                return value_words(formulas.true(x).value), value_words(formulas.true(y).value)
        return None

    def related(self, formulas: Formulas, left: Expr, relation: str, right: Expr, node: Node) -> bool:
        scope = formulas.scope if self.is_general else formulas.scope.where(self.context.claimed)
        if relation not in EQUALITIES:
            where = compared(formulas.true(left).value, relation, formulas.true(right).value)
            return scope.where(negation(where)).point() is None
        if (left.is_Rational and right.is_Rational) or (left.has(*LIMITS) or right.has(*LIMITS)):
            is_equal = left == right
        else:
            is_equal = are_equal(formulas, left, right, scope)
        numeral = None if is_equal or self.is_general else Numeral.of(node, relation == "≈")
        number = formulas.true(left).number(scope) if numeral else None
        return is_equal or bool(numeral and number is not None and numeral.rounds(right, number))

    def tested(self) -> Words:
        if not self.is_general:
            where = "in every state of this model" if self.context.setting.model else "at every time"
            return (f"Correct, {where}.",)
        if not has(self.chain, Reference, Expectation):
            return (f"Correct on {self.count} exact examples, with different rewards, times and discounts.",)
        given = " where the reward depends on the state alone" if self.kind.by_state else ""
        models = f"{self.count} exact models with 2 or 3 states, 2 or 3 actions and 3 rewards"
        return (f"Correct{given}. It was tested in every state of {models}.",)

    def diagnosed(self, verdict: Verdict, left: Node, relation: str, right: Node) -> Verdict:
        """Name the slip whose repair makes the step hold, or else a variable that only one side has."""
        loose = sorted(name for name in free_names(right) - free_names(left) if variable_kind(name) in ("s", "a", "r"))
        loose = [name for name in loose if len(name.rstrip("'")) == 1 and name not in self.context.setting.symbols()]
        if loose:
            return named(verdict, "free_index", (f"Nothing says what {loose[0]} is: a sum or a maximum must bind it.",))
        for slip, text in repairs(right):
            with suppress(SymdpError):
                if self.failure(left, relation, self.context.read(Span.whole(text))[0]) is None:
                    return named(verdict, slip, (SENTENCES[slip],))
        if has_bare_rewards(right) and not has_bare_rewards(left):
            return named(verdict, "expectation_left_out", ("A value is a mean, and this side is random.",))
        return verdict
