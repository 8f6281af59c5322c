"""The grammar of sums, maxima and expectations, which completes that of a formula.

reduction = ("sum" | "max" | "min" | "argmax" | "argmin") subscript ["^" atom] product
expectation = "E" [subscript] "[" sum ["|" event {"," event}] "]"
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from symdp.syntax.claims.formulas.references import ReferenceParser, mark_words, variable_kind
from symdp.syntax.spans import Span
from symdp.syntax.tokens import CLOSING, OPENERS, Token
from symdp.syntax.tree import Argument, Expectation, Node, Operation, Reduction, free_names

_REDUCTIONS = {"sum": "sum", "Sigma": "sum"} | {name: name for name in ("max", "min", "argmax", "argmin")}
_KIND_OF_SET = {"S": "s", "X": "s", "A": "a", "R": "r", "Pi": "pi"}


class FormulaParser(ReferenceParser):
    """Reads one side of a claim."""

    def atom(self) -> Node:
        if self.next.kind in ("sum", "underset") or (self.next.kind == "name" and self.starts_reduction()):
            return self.nested(self.reduction)
        return super().atom()

    def special(self, token: Token) -> Node | None:
        return self.limit(token) or self.expectation(token) or super().special(token)

    def limit(self, token: Token) -> Node | None:
        if token.value != "lim" or not (subscript := self.take("sub")):
            return None
        parser = self.within(self.script_of(subscript))
        name, *_ = (parser.expect("a limit such as n → ∞", kind).value for kind in ("name", "implies", "oo"))
        body = self.nested(self.product)
        return Reduction(self.since(token), [body], "lim", {name: "k"})

    def sum(self) -> Node:
        terms = [self.product()]
        while self.next.kind in ("+", "-", "dots"):
            terms.append(self.product())
        # In max_a r(s, a) + γ Σ p(s' | s, a) v(s'), the maximum takes in the later terms that use its variable
        for k in reversed(range(len(terms) - 1)):
            last = terms[k]
            while last.applies("*") and last.span.stop == last.operands[-1].span.stop:
                last = last.operands[-1]
            if isinstance(last, Reduction) and last.operator != "sum" and last.span.stop == last.operands[0].span.stop:
                using = [j for j in range(k + 1, len(terms)) if free_names(terms[j]) & last.variables.keys()]
                if using:
                    body = [last.operands[0], *terms[k + 1 : using[-1] + 1]]
                    span = self.span.cut(body[0].span.start, body[-1].span.stop)
                    last.operands = [Operation(span, body, "+"), *last.operands[1:]]
                    del terms[k + 1 : using[-1] + 1]
        return self.joined("+", terms)

    def starts_reduction(self) -> bool:
        token, after = self.next, self.ahead(1)
        if token.value == "arg":
            return after.value in ("max", "min") or after.kind == "underset"
        is_quantity = self.vocabulary.stem(f"{token.value}_{after.value}")
        named = token.value in self.symbols or f"{token.value}_{after.value}" in self.symbols
        return token.value in _REDUCTIONS and after.kind in ("sub", "^") and not (is_quantity or named)

    def operator(self) -> tuple[str, list[tuple[str, Span]]]:
        """Read the name of a sum or a maximum, with what stands under and over it."""
        prefix = "arg" if self.word("arg") else ""
        if self.take("underset"):
            opening, closing = self.next, self.closing()
            if closing is None:
                raise self.unexpected("a brace")
            self.position = closing + 1
            below = self.span.part(opening.end, self.tokens[closing].start)
            operator, _ = self.bracketed(self.operator) if self.next.kind == "{" else self.nested(self.operator)
            return prefix + operator, [("_", below)]
        token = self.expect("a sum or a maximum", "sum", "name", "word")
        operator = prefix + _REDUCTIONS.get("sum" if token.kind == "sum" else token.value, "?")
        if operator not in _REDUCTIONS:
            raise self.error(token, "expected a sum or a maximum")
        scripts = []
        while self.next.kind in ("sub", "^"):
            if subscript := self.take("sub"):
                span = self.script_of(subscript)
                # Plain text has no braces: Σ_s',r
                while self.next.start == span.stop and (self.next.kind in ("'", ",") or span.text.endswith(",")):
                    span, self.position = span._replace(stop=self.next.end), self.position + 1
                scripts.append(("_", span))
            else:
                self.position += 1
                first = self.next
                self.position = (self.closing() or min(self.position, len(self.tokens) - 2)) + 1
                scripts.append(("^", self.since(first)))
        return operator, scripts

    def reduction(self) -> Node:
        first, (operator, scripts) = self.next, self.operator()
        below, above = (dict(scripts).get(place) for place in "_^")
        if below is None:
            raise self.error(first, "say what this ranges over, as in Σ_a, Σ_{s',r} or Σ_{k=0}^∞")
        variables, limits, among = self.within(below).variables()
        if above is not None and len(limits) == 1:
            limits.append(self.read(above))
        if len(limits) != (2 if "k" in variables.values() else 0) or (above is not None and not limits):
            raise below.error("give both limits, as in Σ_{k=0}^∞")
        if limits and len(variables) > 1:
            raise below.error("a count has a sum of its own, as in Σ_{k=0}^∞ Σ_a")
        if self.next.kind in OPENERS and operator in ("max", "min") and self.bracket_holds(",", "row", within=1):
            return self.applied(first, operator, *self.options())  # max_a {…, …} lists what each action is worth
        body = self.product()
        return Reduction(self.since(first), [body, *limits], operator, variables, among)

    def variables(self) -> tuple[dict[str, str], list[Node], dict[str, Sequence[Argument]]]:
        """Read "s', r", "a ∈ A(s)", "a ~ π" or "k = 0": each variable with its kind, and any limits."""
        found: dict[str, str] = {}
        limits: list[Node] = []
        among: dict[str, Sequence[Argument]] = {}
        while self.next.kind != "end" or not found:
            self.take("{")
            token = self.expect("a variable such as s', a or r", "name", "word")
            name = token.value
            while self.take("'"):
                name += "'"
            kind = variable_kind(name)
            if sign := self.take("=", ">="):
                kind, limits = "k", [self.sum()]
                limits += [self.applied(sign, "oo")] if sign.kind == ">=" else []
            elif self.next.kind == "in" and self.ahead(1).kind == "{" and kind in ("s", "a"):
                self.position += 1
                among[name] = self.arguments()[0]
            elif sign := self.take("in", "~"):
                if sign.kind == "in" and self.next.value not in _KIND_OF_SET:
                    raise self.unexpected("all states, actions or rewards: S, A(s) or R")
                kind = _KIND_OF_SET[self.next.value] if sign.kind == "in" else kind
                while self.next.kind not in (",", "row", "}", "end"):
                    self.step_over()
            if kind is None:
                raise self.error(token, "name a state s or s', an action a or a', or a reward r")
            found[name] = kind
            self.take(",", "row", "}")
        return found, limits, among

    def expectation(self, token: Token) -> Node | None:
        """Read E_π[... | ...], or a probability such as Pr{S_{t+1} = s' | S_t = s}, which is a mean of 0s and 1s."""
        if token.value not in ("E", "Pr", "P", "p"):
            return None
        before, scripts = self.position, self.scripts()
        variable, time, sign = map(self.ahead, (1, 2, 3))
        is_event = variable.value in tuple("SARsar") and time.kind == "sub" and sign.kind == "="
        if self.next.kind not in CLOSING or not (token.value == "E" or is_event):
            self.position = before
            return None

        def inside() -> list[Node]:
            if token.value == "E":
                mean = self.sum()
            else:
                mean = self.applied(variable, "indicator", self.joined("and", self.separated(self.comparison, ",")))
            return [mean, *(self.separated(event, ",") if self.take("|") else [])]

        def event() -> Node:
            return self.attempt(self.comparison) or self.sum()

        operands, drawn, marks = self.bracketed(inside), dict[str, str](), []
        for _, span in scripts:
            words = mark_words(span)
            if words and variable_kind(re.split(r"\W", words[0])[0]) in ("s", "a", "r"):
                drawn |= self.within(span).variables()[0]
            elif words not in (("p",), ("P",)):
                marks.append(words)
        return Expectation(self.since(token), operands, marks, drawn)
