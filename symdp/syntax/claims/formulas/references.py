"""The grammar of the model's quantities, and of the random variables.

reference = stem {script} ["(" argument {"," argument} ["|" argument {"," argument}] ")"]
timed = ("S" | "A" | "R" | "G") subscript
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from symdp.syntax.arithmetic import STARTS_ATOM
from symdp.syntax.claims.formulas.notation import NotationParser, backtracking, lookahead
from symdp.syntax.claims.text.classifying import OPERATORS, SIGNS, touch
from symdp.syntax.spans import Span
from symdp.syntax.tokens import CLOSING, Token, canonical_parts
from symdp.syntax.tree import STATE_VALUES, Argument, Name, Node, Number, Operation, Reduction, Reference, Timed

_KINDS = {"s": "s x y i j", "a": "a b u", "r": "r", "k": "k t n m T", "pi": "pi d"}
_KIND_OF = {letter: kind for kind, letters in _KINDS.items() for letter in letters.split()}
_TIME = re.compile(r"(?:[0-9]+|[0-9]*[tkniT])(?:[-+](?:[0-9]+|[0-9]*[tkniT]))*")
_INDEX = re.compile(r"([sija])\s*('*)[\s,]*")
_STARS = re.compile(r"[*∗⋆★]|\\(?:ast|star)(?![a-z])")
_ALSO_PLAIN_NAMES = ("p", "P", "r", "R", "T", "N", "d", "w")


def variable_kind(name: str) -> str | None:
    """Return what a variable ranges over, by its letter: "s" for s', "a" for a, and so on."""
    return _KIND_OF.get(name.rstrip("'").partition("_")[0])


@lru_cache(maxsize=1)
def _is_first_edition(text: str) -> bool:
    """Say whether a text has r_{t+1} for a reward. The book's first edition does, and has R_t for the return."""
    return bool(re.search(r"(?<![A-Za-z])r_\{t\s*\+", text))


def mark_words(span: Span) -> tuple[str, ...]:
    r"""Return the words of a script: pi and left for \pi_{\text{left}}."""
    text = re.sub(r"π|\\pi(?![a-z])", "_pi_", _STARS.sub("_*_", span.text))
    return tuple(word for word in re.split(r"[_^()]", canonical_parts(text)) if word)


class ReferenceParser(NotationParser):
    """Adds v_π(s), p(s', r | s, a), R_{t+1} and the like."""

    def name(self, token: Token) -> Node:
        after, value = self.position, token.value
        while self.take("sub"):
            value += "_" + canonical_parts(self.tokens[self.position - 1].value)
        is_symbol = value in self.symbols or re.sub(r"_(?=[0-9]+$)", "", value) in self.symbols
        listed = self.next.kind in CLOSING and self.bracket_holds(",", "|", within=1)
        self.position = after
        if token.value == "a" and not is_symbol and self.star():  # a_* is the best action in s
            state = Argument(self.since(token), [Name(self.since(token), (), "s")])
            return Reference(self.since(token), [state], "pi", [("*",)], [[state]])
        if token.kind == "name" and (listed or not is_symbol) and (found := self.special(token)):
            return found
        self.position = after
        name = super().name(token)
        assert isinstance(name, Name)
        while self.take("'"):
            name.span, name.name = self.since(token), name.name + "'"
        return name

    def special(self, token: Token) -> Node | None:
        """Read a name that is no plain symbol."""
        return self.function(token) or self.timed(token) or self.reference(token)

    @backtracking
    def star(self) -> bool:
        return [mark_words(span) for _, span in self.scripts()] == [("*",)] and self.next.kind in ("=", "in")

    def scripts(self) -> list[tuple[str, Span]]:
        """Read subscripts and superscripts, each with "_" or "^". A star or a π may go without either."""
        found: list[tuple[str, Span]] = []
        while True:
            before, token, after = self.tokens[self.position - 1], self.next, self.ahead(1)
            if self.take("sub"):
                span = self.script_of(token)
                while self.next.kind == "'" and self.next.start == span.stop:
                    span = span._replace(stop=self.expect("a prime", "'").end)
                found.append(("_", span))
            elif token.kind == "^" and after.kind != "end":
                self.position += 1
                closing = self.closing()
                last = self.tokens[closing or self.position]
                self.position = (closing or self.position) + 1
                found.append(("^", self.span.part(after.end, last.start) if closing else self.since(after)))
            elif touch(self.span, before, token) and (
                token.kind in ("raised", "'")
                or token.value in ("pi", "⋆", "★")
                or (token.kind == "*" and after.kind not in STARTS_ATOM - {"(", "["})
            ):
                self.position += 1
                found.append(("^", self.since(token)))
            else:
                return found

    def timed(self, token: Token) -> Node | None:
        if token.value not in tuple("SARGsar") or self.next.kind != "sub" or self.ahead(1).kind == "sub":
            return None
        time = canonical_parts(self.next.value).replace("−", "-")
        if not _TIME.fullmatch(time) or (token.value in "sa" and time.isdigit()):
            return None
        if token.value == "G" and self.ahead(1).kind == "^" and self.ahead(2).kind != "number":
            return None  # the return under a named policy
        subscript = self.expect("a time", "sub")
        span = self.script_of(subscript)
        if not span.text.isascii():  # G₅
            span = span._replace(plain=span.plain[: span.start] + time.ljust(span.stop - span.start))
        letter = "G" if token.value == "R" and _is_first_edition(self.span.plain) else token.value.upper()
        return Timed(self.since(token), [self.read(span)], letter)

    def reference(self, token: Token) -> Node | None:
        stem = self.vocabulary.stem(f"{token.value}_{self.next.value}") if self.next.kind == "sub" else None
        self.position += stem is not None
        if (stem := stem or self.vocabulary.stem(token.value)) is None:
            return None
        plain, scripts = stem in _ALSO_PLAIN_NAMES, self.scripts()
        called = self.next.kind in ("(", "[") and (
            not plain or self.bracket_holds(",", "|", within=1) or not self.bracket_holds(*OPERATORS, "frac")
        )
        if plain and not called and not self._is_quantity(stem, scripts):
            return None
        groups = self.arguments() if called else []
        if groups[1:] and [variable_kind(each.span.text) for each in groups[1]] == ["a", "s"]:
            groups[1].reverse()  # p(s' | a, s)
        if stem == "pi" and len(groups) == 1 and groups[0][1:]:  # the first edition's π(s, a)
            *state, action = groups[0]
            if variable_kind(action.span.text) == "a" or (
                self.vocabulary.is_choice(action.span) and not action.span.text.isdigit()
            ):
                groups = [[action], state]
        if stem in ("p", "P", "r", "R", "T") or (not called and stem in STATE_VALUES):
            scripts, groups = self._with_indices(scripts, groups, stem)
        marks, index = list[tuple[str, ...]](), None
        for k, (place, span) in enumerate(scripts):
            words = mark_words(span)
            if stem != "G" and len(words) == 1 and _TIME.fullmatch(words[0]) and not words[0].isdigit():
                index = self.read(span)
            elif marks and place == "_" and (scripts[k - 1][0] == "_" or span.start == scripts[k - 1][1].stop + 1):
                numbers_sweep = scripts[k - 1][0] == "^" and words[:1] and words[0].isdigit()
                marks[-1:] = [marks[-1], words] if numbers_sweep else [marks[-1] + words]
            else:
                marks.append(words)
        if defined := self._as_the_book_defines(token, stem, marks, groups):
            return defined
        operands: list[Node] = [argument for group in groups for argument in group]
        return Reference(self.since(token), [*operands, index] if index else operands, stem, marks, groups, index)

    def _as_the_book_defines(
        self, token: Token, stem: str, marks: list[tuple[str, ...]], groups: list[list[Argument]]
    ) -> Node | None:
        """Return the meaning of v_c, what a constant reward c is worth, and of π'(s), which is greedy for π."""
        span = self.since(token)
        if stem == "v" and marks == [("c",)] and not groups:
            powers = Operation(span, [Name(span, (), "gamma"), Name(span, (), "k")], "^")
            limits = [Number(span, (), "0"), Operation(span, (), "oo")]
            return Reduction(span, [Operation(span, [powers, Name(span, (), "c")], "*"), *limits], "sum", {"k": "k"})
        if stem == "pi" and marks == [("'",)] and [len(group) for group in groups] == [1]:
            arguments = [*groups[0], Argument(span, [Name(span, (), "b")])]
            return Reduction(span, [Reference(span, arguments, "q", [("pi",)], [arguments])], "argmax", {"b": "a"})
        return None

    @lookahead
    def _is_quantity(self, stem: str, scripts: list[tuple[str, Span]]) -> bool:
        """Tell P^π, R_s^a or the N of N = [[1, 2], [3, 4]] from a name that the writer has made up."""
        marked = any(place == "_" or mark_words(span)[:1] in (("pi",), ("d",)) for place, span in scripts)
        if stem in "pPrRw" and (marked or self._indices(scripts)):
            return True
        if self.next.kind not in SIGNS or self.depth or stem == "T":
            return False
        self.position += 1
        return self.next.kind in ("begin", "[") or self.bracket_holds(",", "row", ":")

    def _indices(self, scripts: list[tuple[str, Span]]) -> list[list[tuple[str, Span]]]:
        """Return the states and actions that each script lists, as the ss' and the a of Silver's P^a_{ss'} do."""
        found = []
        for _, span in scripts:
            letters = list(_INDEX.finditer(span.plain, span.start, span.stop))
            if sum(len(letter[0]) for letter in letters) == span.stop - span.start:
                found.append([(_KIND_OF[m[1]], span.part(m.start(), m.end(2))) for m in letters])
                continue
            pieces = [
                span.part(*piece.span()) for piece in re.compile("[^,]+").finditer(span.plain, span.start, span.stop)
            ]
            kinds = list(map(self._kind_of_index, pieces))
            found.append(list(zip(kinds, pieces, strict=True)) if all(kinds) and not span.text.isdigit() else [])
        return found if any(found) else []

    def _kind_of_index(self, span: Span) -> str:
        if letter := _INDEX.fullmatch(span.text):
            return _KIND_OF[letter[1]]
        return "s" if self.vocabulary.is_state(span) else "a" if self.vocabulary.is_choice(span) else ""

    def _with_indices(
        self, scripts: list[tuple[str, Span]], groups: list[list[Argument]], stem: str
    ) -> tuple[list[tuple[str, Span]], list[list[Argument]]]:
        """Turn scripts that name states and actions into arguments, in the order s, a, s'."""
        indices = self._indices(scripts) if len(groups) < 2 else []
        if stem in STATE_VALUES:
            indices = [each if [kind for kind, _ in each] == ["s"] else [] for each in indices]
        states, actions = (
            [self.argument_of(span) for each in indices for kind, span in each if kind == wanted] for wanted in "sa"
        )
        if not states and not (actions and groups and variable_kind(actions[0].span.text)):
            return scripts, groups  # it may name a policy
        first, *later = states + (groups[0] if groups else [])
        return [s for s, each in zip(scripts, indices, strict=True) if not each], [[first, *actions, *later]]

    def arguments(self) -> list[list[Argument]]:
        closing = self.closing()
        if closing is None:
            raise self.error(self.next, "this bracket is never closed")
        groups: list[list[Argument]] = [[]]
        self.position = first = self.position + 1
        while self.position <= closing:
            if self.position == closing or self.next.kind in (",", "|"):
                tokens = self.tokens[first : self.position]
                span = self.span.part(self.tokens[first - 1].end, self.next.start)
                groups[-1].append(
                    self.argument_of(span.cut(tokens[0].start, tokens[-1].end) if tokens else span, tokens)
                )
                groups += [[]] if self.next.kind == "|" else []
                first = self.position + 1
            self.step_over()
        return groups

    def argument_of(self, span: Span, tokens: Sequence[Token] | None = None) -> Argument:
        parser = self.within(span, tokens)
        if parser.next.value in ("G", "R", "r", "S", "A"):  # Pr(G = 1), v(S_t = s)
            parser.position = next((k + 1 for k in (1, 2) if parser.ahead(k).kind == "="), 0)
        formula = parser.attempt(lambda: parser.finished(parser.nested(parser.sum)))
        return Argument(span, [formula] if formula else [])
