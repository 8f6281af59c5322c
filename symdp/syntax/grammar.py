"""The grammar of expressions: arithmetic, with conditions and cases.

text = (value | condition) ["," "where" name ("is" | "=") sum {"and" name ("is" | "=") sum}]
value = sum | cases | "{" cases "}" | "Piecewise" "(" "(" value "," condition ")" {"," ...} ")"
cases = sum ("if" condition | "otherwise") {";" ...}
condition = conjunction {"or" conjunction}
conjunction = comparison {"and" comparison}
comparison = "not" comparison | "(" condition ")" | sum "in" interval | sum relation sum {relation sum}
"""

from collections.abc import Callable

from symdp.errors import LimitError
from symdp.syntax.arithmetic import ArithmeticParser
from symdp.syntax.tokens import CLOSING
from symdp.syntax.tree import Chain, Interval, Node, Operation

MAX_DEFINITIONS = 100

RELATIONS = ("<", "<=", ">", ">=", "=", "!=")

_NAMED_RELATIONS = {"Eq": "=", "Ne": "!="}
_TRUTHS = {"True": "true", "always": "true", "False": "false", "never": "false"}


class Parser(ArithmeticParser):
    """Adds conditions, intervals, values by cases, and names that are defined afterwards."""

    def whole(self, rule: Callable[[], Node]) -> Node:
        """Read all of the text, and the definitions of a closing "where" clause."""
        operands = [rule()]
        self.position += self.next.kind == "," and self.ahead(1).kind == "where"
        while (joint := self.next).kind in (("and", ",") if operands[1:] else ("where",)):
            self.position += 1 + (self.ahead(1).kind == "and")
            name = self.name(self.expect("a name", "name")) if self.next.kind == "name" else None
            if name is None or not (self.take("=") or self.word("is")):
                raise self.error(joint, "expected a definition after this, such as: where D = 1 - gamma")
            operands += name, self.sum()
            if len(operands) > 2 * MAX_DEFINITIONS + 1:
                raise self.span.error(f"more than the limit of {MAX_DEFINITIONS} definitions", joint.start, LimitError)
        return self.finished(self.joined("where", operands))

    def value(self) -> Node:
        first = self.next
        if self.word("Piecewise"):
            pairs = self.bracketed(lambda: self.separated(lambda: self.bracketed(self.pair), ","))
            return Operation(self.since(first), [node for pair in pairs for node in pair], "cases")
        if self.take("cases"):
            cases = self.cases(self.sum())
            self.expect(r"\\ or \end{cases}", "endcases")
            cases.span = self.since(first)
            return cases
        if first.kind == "{" and self.bracket_holds("if", "else"):
            return self.bracketed(self.value)
        value = self.sum()
        return self.cases(value) if self.starts_cases() else value

    def starts_cases(self) -> bool:
        return self.ahead(self.next.kind == ",").kind in ("if", "else")

    def pair(self) -> tuple[Node, Node]:
        value = self.value()
        self.expect("a comma and a condition", ",")
        return value, self.condition()

    def cases(self, value: Node) -> Node:
        operands = [value]
        while True:
            self.take(",")
            column = self.take("and", "&")
            if self.take("else"):
                break
            if not self.take("if") and not column:
                raise self.unexpected("'if' and a condition, or 'otherwise'")
            operands.append(self.condition())
            before = self.position
            marks = [self.take(kind) for kind in (",", "and", "row", "break", "else")]
            if not any(marks) or not (marks[-1] or self.another_case()):
                self.position = self.position if self.next.kind in ("endcases", "}") else before
                return self.applied(value, "cases", *operands)
            operands.append(self.sum())
            if marks[-1] and self.next.kind != "if":
                break
        always = self.applied(value, "true")
        closing = next(k for k in range(4) if k == 3 or self.ahead(k).kind not in (",", ".", "row"))
        self.position += closing if self.ahead(closing).kind in ("endcases", "}", "end") else 0
        return Operation(always.span, [*operands, always], "cases")

    def another_case(self) -> bool:
        return self.next.kind not in ("endcases", "}", "end", "where")

    def condition(self) -> Node:
        return self.joined("or", self.separated(self.conjunction, "or", "|"))

    def conjunction(self) -> Node:
        parts = [self.comparison()]
        while self.next.kind == "and" and self.condition_goes_on():
            self.position += 1
            parts.append(self.comparison())
        return self.joined("and", parts)

    def condition_goes_on(self) -> bool:
        return True

    def comparison(self) -> Node:
        first = self.next
        if self.take("not"):
            denied = self.nested(self.comparison)
            return self.applied(first, "not", denied)
        if self.word(*_TRUTHS):
            return self.applied(first, _TRUTHS[first.value])
        if self.word(*_NAMED_RELATIONS):
            sides = self.bracketed(self.two_sides)
            return Chain(self.since(first), sides, [_NAMED_RELATIONS[first.value]])
        if first.kind in CLOSING and self.bracket_holds("in", *RELATIONS, *_NAMED_RELATIONS, *_TRUTHS):
            return self.bracketed(self.condition)
        sides = [self.sum()]
        if self.take("in"):
            return self.joined("in", [*sides, self.interval()])
        relations: list[str] = []
        # A verb after a relation is the sentence's: "which for γ = 0.9 is 10"
        while not (relations and self.next.kind == "word") and (relation := self.relation()):
            relations.append(relation)
            sides.append(self.sum())
        if not relations:
            raise self.unexpected("a comparison such as <, <= or =")
        return Chain(self.since(first), sides, relations)

    def relation(self) -> str:
        """Take the relation ahead, if there is one."""
        return mark.kind if (mark := self.take(*RELATIONS)) else ""

    def two_sides(self) -> list[Node]:
        left = self.sum()
        self.expect("a comma between the two sides", ",")
        return [left, self.sum()]

    def interval(self) -> Node:
        opening = self.expect("an interval such as [0, 1] or (0, oo)", *CLOSING)
        start = end = self.sum()
        if opening.kind == "{":
            closing = self.expect("'}'", "}")
        else:
            self.expect("a comma between the two ends", ",")
            end = self.sum()
            closing = self.expect("')' or ']'", ")", "]")
        return Interval(self.since(opening), [start, end], opening.kind == "(", closing.kind == ")")
