"""Find where one statement ends and the next begins.

This adds three kinds of token: "break", and "aside" and "resume" around a remark.
"""

from collections.abc import Iterator

from symdp.errors import LimitError, suggestion
from symdp.syntax.claims.text.classifying import CALLED, ENDS_OPERAND, OPERATORS, SIGNS, classified, gap, touch
from symdp.syntax.claims.text.markup import DISPLAY, END, INLINE, TEXT
from symdp.syntax.claims.words import VERBS, Vocabulary
from symdp.syntax.spans import Span
from symdp.syntax.tokens import CLOSERS, OPENERS, Token, partners

MAX_WORDS = 10_000


_LONGEST_HEAD = 60  # tokens


def laid_out(span: Span, vocabulary: Vocabulary) -> list[Token]:
    """Return the tokens of a whole answer."""
    tokens = classified(span, vocabulary)
    if (words := [token for token in tokens if token.kind == "word"])[MAX_WORDS:]:
        raise span.error(f"more than the limit of {MAX_WORDS:,} words", words[MAX_WORDS].start, LimitError)
    return list(_Lines(span, tokens, vocabulary).tokens())


class _Lines:
    """Puts a break wherever a line, a row or a display ends a statement, and leaves it out where one goes on."""

    def __init__(self, span: Span, tokens: list[Token], vocabulary: Vocabulary) -> None:
        self.span, self.vocabulary, self.partners = span, vocabulary, partners(tokens)
        self.all = [*tokens, *[Token("end", "", span.stop, span.stop)] * 3]
        self.last = Token("break", "", span.start, span.start)
        self.in_display = self.in_column = self.in_bullet = False
        self.indent = 0

    def tokens(self) -> Iterator[Token]:
        k, remarks = 0, set[int]()
        while (token := self.all[k]).kind != "end":
            first = k
            while self.all[k].kind in ("row", "&"):
                k += 1
            token, found = self.all[k], self._between(first, k)
            closing = self.partners.get(k)
            if token.kind == "end":
                break
            if found and found[-1].kind == "bullet":
                found, closing = [found[-1]._replace(kind="break")], None
            elif closing is not None and self._is_tag(k, closing):
                self.last = self.last._replace(end=self.all[closing].end)
                k = closing + 1
                continue
            elif k in remarks:
                found.append(token._replace(kind="resume" if token.kind != "endcases" else "break"))
            elif (
                closing and token.kind == "cases" and (found[-1] if found else self.last).kind in ("break", ":", "word")
            ):
                is_system = self._holds_sign(k) and self._starts_equation(k + 1)  # not the cases of an answer
                found += [token._replace(kind="break")] if is_system else self._bracket(k, closing)
                remarks, closing = (remarks | {closing}, None) if is_system else (remarks, closing)
            elif closing is not None and self._is_remark(k, closing, found[-1] if found else self.last):
                found.append(token._replace(kind="aside"))
                remarks.add(closing)
                closing = None
            else:
                found += [token] if closing is None else self._bracket(k, closing)
            yield from found
            self.last, k = found[-1], (k if closing is None else closing) + 1

    def _between(self, first: int, k: int) -> list[Token]:
        """Return the tokens that stand for the space, the rows and the column marks before a token."""
        last, token = self.last, self.all[k]
        space, marks = gap(self.span, last, token), [each.kind for each in self.all[first:k]]
        fenced = DISPLAY in space or END in space
        if fenced:
            self.in_display = space.rfind(DISPLAY) > space.rfind(END)
        mark = Token("break", "", last.end, last.end)
        if fenced or "row" in marks or "\n" in space or "\r" in space or not first:
            closed, self.in_column = self.in_column, False
            if self._is_bullet(k, space):
                self.in_bullet = True
                return [token._replace(kind="bullet")]
            if closed or not self._goes_on(k, fenced, marks):
                self.indent, self.in_bullet = len(space.rpartition("\n")[2]), False
                return [mark._replace(kind="resume"), mark] if closed else [mark] if first else []
        elif marks and (token.kind == "word" or (marks[1:] or self.all[first].value == "&&")) and self.in_display:
            if token.kind not in SIGNS and not self.in_column:
                self.in_column = True
                return [mark._replace(kind="aside")]
        elif last.kind in ENDS_OPERAND and token.kind not in SIGNS | OPERATORS:
            if marks:
                return [self.all[first]._replace(kind="and")]
            wide = "quad" in space or "  " in space or "\t" in space
            if (space.count(INLINE) > 1 and token.kind in ("name", "number")) or (wide and self._starts_equation(k)):
                return [mark]
        return []

    def _goes_on(self, k: int, fenced: bool, marks: list[str]) -> bool:
        """Say whether a new line belongs to the formula before it."""
        last, token = self.last, self.all[k]
        if last.kind == token.kind == "word" and not fenced and not marks:  # "left is" and "optimal", on two lines
            return last.value in VERBS or token.value in VERBS
        if last.kind in SIGNS | OPERATORS:
            return not self._starts_equation(k) or last.kind in SIGNS
        if last.kind not in ENDS_OPERAND or token.kind in ("word", "if", "where", "and", "iff", "implies"):
            return False
        if token.kind in SIGNS or (token.kind in OPERATORS and not fenced):
            return True
        if not self.in_display or fenced:
            return False
        return "&" in marks and not self._line_has_sign(k) if "row" in marks else not self._starts_equation(k)

    def _is_bullet(self, k: int, space: str) -> bool:
        token, after = self.all[k : k + 2]
        before = space.rpartition("\n")[2]
        if token.kind not in ("+", "-") or self.in_display or before.strip(" \t") or touch(self.span, token, after):
            return False
        if self.last.kind in SIGNS | OPERATORS and not self._starts_equation(k + 1):
            return False
        if after.kind in ("word", "if") or INLINE in gap(self.span, token, after) or self._starts_equation(k + 1):
            return True
        wrapped = self.last.kind in ENDS_OPERAND and len(before) > self.indent
        return not wrapped and self._line_has_sign(k) and (self.in_bullet or after.kind == "name" or k > 0)

    def _line_has_sign(self, k: int) -> bool:
        while (token := self.all[k]).kind not in ("row", "end"):
            if token.kind in SIGNS:
                return True
            k = self.partners.get(k, k) + 1
            if "\n" in gap(self.span, self.all[k - 1], self.all[k]):
                break
        return False

    def _starts_equation(self, k: int) -> bool:
        """Say whether one name stands here, with its marks and arguments, and then a relation."""
        if self.all[k].kind != "name":
            return False
        for _ in range(_LONGEST_HEAD):
            k = self.partners.get(k, k) + 1
            kind = self.all[k].kind
            if kind == "end" or (kind not in ("sub", "^", "*", "'", "&", "(", "{") and self.all[k - 1].kind != "^"):
                break
        return self.all[k].kind in SIGNS

    def _is_tag(self, k: int, closing: int) -> bool:
        """Say whether a bracket holds an equation's number, set apart at the end of its line."""
        space, after = gap(self.span, self.last, self.all[k]), self.all[closing + 1]
        if closing != k + 2 or self.all[k + 1].kind != "number" or self.last.kind not in ENDS_OPERAND:
            return False
        ends_line = after.kind in ("row", "end") or bool({"\n", END} & set(gap(self.span, self.all[closing], after)))
        return ends_line and "\n" not in space and any(wide in space for wide in ("quad", "  ", "\t", "&"))

    def _is_remark(self, k: int, closing: int, before: Token) -> bool:
        if self.all[k].kind not in ("(", "[") or before.kind in SIGNS | OPERATORS | {"frac", "sqrt", "in", "sub"}:
            return False
        space = gap(self.span, before, self.all[k])
        if before.kind == "name" and (before.value in CALLED or self.vocabulary.stem(before.value) or not space):
            return False
        first, second = self.all[k + 1 : k + 3]
        inner = self.span.cut(first.start, first.end)
        if self.all[k - 2].kind == "^" and (self.all[k - 3].kind in ("name", "sub")) and first.kind == "word":
            return not (self.vocabulary.is_state(inner) or second.kind == ",")
        if first.kind in ("word", "if", "where", "and", "or", "not", "in"):
            hyphenated = second.kind == "-" and first.end == second.start and self.all[k + 3].kind == "word"
            mistyped = closing == k + 2 and suggestion(first.value, self.vocabulary.symbols)
            named = before.kind in ("break", "}") and self.vocabulary.is_choice(inner)
            argument = before.kind == "}" and not space.replace("\\left", "")
            return hyphenated or not (second.kind in OPERATORS or mistyped or named or argument)
        if first.kind == "number" and second.kind == "word":
            return True
        spaced = " " in space or TEXT in space or "quad" in space
        return self.all[k].kind == "(" and spaced and before.kind in ENDS_OPERAND | {"word"} and self._holds_sign(k)

    def _holds_sign(self, k: int) -> bool:
        closing, k = self.partners[k], k + 1
        while k < closing and self.all[k].kind not in SIGNS:
            k = self.partners.get(k, k) + 1
        return k < closing

    def _bracket(self, first: int, closing: int) -> list[Token]:
        """Return a bracket's tokens. Rows part cases, entries and the options of a maximum, and mean nothing else."""
        kept: list[Token] = []
        within: list[str] = []
        for k in range(first, closing + 1):
            token, before = self.all[k], self.all[k - 1]
            if token.kind in OPENERS:
                options = before.value in ("max", "min") or (before.kind == "sub" and self.all[k - 2].value == "max")
                within.append("options" if options else token.kind)
            elif token.kind in CLOSERS:
                within.pop()
            elif token.kind == "." and before.end == token.start and before.kind == "number" and within[-1] != "cases":
                continue
            elif token.kind in ("row", "&") and within[-1] not in ("cases", "begin", "options"):
                if token.kind == "&" and before.kind == ")" and self.all[k + 1].kind == "(":
                    kept.append(token._replace(kind="and"))
                continue
            elif (
                within[-1] == "options"
                and before.kind in ENDS_OPERAND
                and token.kind not in {*OPERATORS, ",", "row", "&"}
            ):
                kept += [Token("row", "", before.end, before.end)] if "\n" in gap(self.span, before, token) else []
            kept.append(token)
        return kept
