"""Claims that are set out in columns: a table with a row for each state, or matrices drawn in plain text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from symdp.syntax.claims import lists
from symdp.syntax.claims.formulas.sums import FormulaParser
from symdp.syntax.claims.nodes import Listed
from symdp.syntax.claims.parts import read_value
from symdp.syntax.claims.text.layout import laid_out
from symdp.syntax.claims.words import Vocabulary
from symdp.syntax.spans import Span
from symdp.syntax.tree import Argument, Chain, Matrix, Node, Operation, Reference

_LINE = re.compile(r"^.*$", re.MULTILINE)
_HEADER = re.compile(r"[|\s]*(?:[Ss]tate|s)\b")
_MATRIX_ROW = re.compile(r"\[ ([^][]*) \]")


def tabled_claims(span: Span, vocabulary: Vocabulary) -> Iterator[tuple[Span, list[Node]]]:
    """Yield the text of each table, with what it claims."""
    lines = [span.part(*line.span()) for line in _LINE.finditer(span.plain)] if "\n" in span.plain else []
    taken = 0
    for k, line in enumerate(lines):
        if k >= taken and _HEADER.match(line.text) and (heads := _heads(_columns(line), vocabulary)) is not None:
            rows, taken = list[list[Span]](), k + 1
            for later in lines[taken:]:
                is_rule = lists.RULE.fullmatch(later.text) or later.whole_lines().quoted().endswith("rule")
                if not is_rule and len(_columns(later)) != len(_columns(line)):
                    break
                rows, taken = rows if is_rule else [*rows, _columns(later)], taken + 1
            first = next((x for x in lines[max(0, k - 2) : k] if x.text.startswith(r"\begin{tabular}")), line)
            last = next((x for x in lines[taken : taken + 1] if x.text.startswith(r"\end{tabular}")), lines[taken - 1])
            yield span.cut(first.start, last.stop), [claim for row in rows for claim in _claims(heads, row, vocabulary)]
    for is_drawn, run in groupby(lines, lambda line: len(_MATRIX_ROW.findall(line.text)) > 1):
        if is_drawn and (block := list(run))[1:] and (claim := _matrices(block, vocabulary)):
            yield claim.span, [claim]


def _columns(line: Span) -> list[Span]:
    line = line.part(stop=line.stop - 2) if line.text.endswith("\\\\") else line
    return next((found for mark in ("&", "|", "\t", "  ") if len(found := lists.items(line, mark)) > 1), [line])


def _heads(header: list[Span], vocabulary: Vocabulary) -> list[Reference] | None:
    """Return the quantity of each column after the first. A table of the model's own transitions has none."""
    titles = [" ".join(cell.text.lower().split()) for cell in header]
    if "probability" in titles:
        return []
    heads = []
    for cell, title in zip(header[1:], titles[1:], strict=True):
        parser = FormulaParser(cell, laid_out(cell, vocabulary), vocabulary)
        head = parser.attempt(parser.atom)
        if title.endswith(("value", "action", "actions")) and title.split()[0] in ("optimal", "best", title):
            marks = [("*",)] if title.startswith(("optimal", "best")) else []
            head, parser.position = Reference(cell, (), "v" if title.endswith("value") else "pi", marks), -1
        if not isinstance(head, Reference) or parser.next.kind != "end" or head.operands[1:]:
            return None
        heads.append(head)
    return heads or None


def _claims(heads: list[Reference], row: list[Span], vocabulary: Vocabulary) -> Iterator[Node]:
    state, *cells = row
    for head, cell in zip(heads, cells, strict=False):
        entry = replace(head, span=state, operands=(), groups=[[Argument(state, ())]])
        if vocabulary.shape(entry) != "value":
            yield Listed(cell, (), entry, [(cell, None)])
        else:
            value, about = read_value(cell, vocabulary)
            yield Chain(state._replace(stop=cell.stop), [entry, value], ["≈" if about else "="])


def _matrices(lines: list[Span], vocabulary: Vocabulary) -> Chain | None:
    """Read A x = b, drawn with a pair of brackets around each row of each matrix."""
    rows = [list(_MATRIX_ROW.finditer(line.plain, line.start, line.stop)) for line in lines]
    between = ["".join(_MATRIX_ROW.sub("]", line.text).split()) for line in lines]
    shape = max(between, key=len)
    if {len(row) for row in rows} != {shape.count("]")} or not re.fullmatch(r"\]+[=≈]\]", shape):
        return None
    span, matrices = lines[0]._replace(stop=lines[-1].stop), []
    for column in zip(*rows, strict=True):
        cells = [lists.items(span.part(*match.span(1)), "  ") for match in column]
        if len(set(map(len, cells))) > 1:
            raise span.error("the rows of this matrix differ in length")
        matrices.append(Matrix(span, [read_value(cell, vocabulary)[0] for row in cells for cell in row], len(cells[0])))
    return Chain(span, [Operation(span, matrices[:-1], "*"), matrices[-1]], [shape[-2]])
