"""A lecturer's own words, in a little of Markdown: headings, paragraphs, lists, emphasis and maths."""

import re
from collections.abc import Iterator

from symdp.typeset.document.blocks import Block, Emphasis, Equations, Heading, Paragraph, plain_text
from symdp.typeset.formula import glyphs
from symdp.typeset.formula.names import Source
from symdp.typeset.formula.nodes import Node

_DISPLAY = re.compile(r"(?<!\\)\$\$(.+?)\$\$", re.DOTALL)
_BREAK = re.compile(r"\n\s*\n|\n(?=[ \t]*(?:#+|-|Caption:) )")
_HEADING = re.compile(r"\s*(#+) +(\S.*)")
# As in Pandoc, the maths touches its dollars and no digit follows them, so "$5 or $10" is money.
_INLINE = re.compile(
    r"\\(?P<escaped>[$*#-])|\$(?P<maths>(?!\s)(?:\\.|[^$\\])+)(?<!\s)\$(?!\d)"
    r"|(?<![\w*])(?P<stars>\*\*?)(?P<stressed>\w(?:[^*$]*[^\s*$_])?)(?P=stars)(?![\w*])"
)
_QUOTED = re.compile(r'(?<!\w)"([^"]+)"(?!\w)')
_WORD = re.compile(r"(?<![\w\\{])[^\W\d_]{2,}(?![\w(])")
_NOT_WORDS = {*glyphs.GREEK, "oo", "inf", "nan", "sqrt"}


def prose(text: str) -> Iterator[Block]:
    r"""Yield the blocks of a text.

    >>> [type(block).__name__ for block in prose("# Week one\nA reward *now* is worth $1$: $$G_t = 1$$")]
    ['Heading', 'Paragraph', 'Equations']
    """
    for k, stretch in enumerate(_DISPLAY.split(text)):
        if k % 2:
            yield Equations((_maths(stretch),))
            continue
        for chunk in _BREAK.split(stretch):
            if heading := _HEADING.match(chunk):
                parts = _parts(heading[2])
                yield Heading(plain_text(parts), section=heading[1] == "#", parts=parts)
                chunk = chunk[heading.end() :]
            chunk = " ".join(chunk.split())
            if chunk.startswith("Caption: "):
                yield Paragraph(_parts(chunk.removeprefix("Caption: ")), "caption")
            elif chunk.startswith("- "):
                yield Paragraph(_parts(chunk.removeprefix("- ")), "item")
            elif chunk:
                yield Paragraph(_parts(chunk))


def _parts(text: str) -> tuple[str | Node, ...]:
    text = _QUOTED.sub(r"“\1”", text.strip())
    parts: list[str | Node] = []
    start = 0
    for found in _INLINE.finditer(text):
        inner = _maths(found["maths"]) if found["maths"] else found["escaped"] or Emphasis(found["stressed"])
        parts += [text[start : found.start()], inner]
        start = found.end()
    return tuple(part for part in (*parts, text[start:]) if part != "")


def _maths(latex: str) -> Source:
    return Source("".join(c if c.isascii() else glyphs.AS_MATHS.get(c, c) for c in " ".join(latex.split())))


def has_words(text: str) -> bool:
    """Say whether text holds a word that is no Greek letter, no subscript and no function."""
    return any(word not in _NOT_WORDS and word[0] not in glyphs.GREEK_NAMES for word in _WORD.findall(text))


def reads_as_words(text: str) -> bool:
    """Say whether text that could be algebra is more likely words: a title, or names with only a space between.

    >>> list(map(reads_as_words, ["Week one", "Summary", "and so on", "3 fare - 1", "Revenue - cost", "gamma r"]))
    [True, True, True, False, False, False]
    """
    adjacent = any(has_words(pair) for pair in re.findall(r"(?=(?<!\S)([^\W\d_]{2,} [^\W\d_]{2,})\b(?!\())", text))
    title = text[:1].isupper() and has_words(text.split()[0]) and not re.search(r"[+*/^=]| - ", text)
    return adjacent or title
