"""The English that an answer may use, and what the grammar must know of the model."""

from collections.abc import Collection, Sequence
from typing import Literal, Protocol

from symdp.syntax.spans import Span
from symdp.syntax.tokens import Token
from symdp.syntax.tree import Reference

Shape = Literal["value", "table", "actions", "list"]
Phrases = dict[tuple[str, ...], str]  # the meaning of each

_LONGEST_PHRASE = 6  # words


class Vocabulary(Protocol):
    """The names that mean something in a claim about one model."""

    @property
    def symbols(self) -> Collection[str]: ...

    @property
    def phrases(self) -> Sequence[str]:
        """The labels that have several words."""

    def stem(self, word: str) -> str | None:
        """Return the name of the quantity that a word spells."""

    def shape(self, reference: Reference) -> Shape:
        """Return the kind of answer that a quantity has."""

    def is_state(self, span: Span) -> bool: ...

    def is_choice(self, span: Span) -> bool:
        """Say whether a text names an action or a policy."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _phrases(table: dict[str, str]) -> Phrases:
    return {tuple(phrase.split()): meaning for meaning, phrases in table.items() for phrase in phrases.split(",")}


def phrase_at(tokens: Sequence[Token], place: int, phrases: Phrases) -> tuple[str, int] | None:
    """Return the meaning and the length of the longest of some phrases that starts at a token, if one does."""
    words = tuple(token.value.lower() for token in tokens[place : place + _LONGEST_PHRASE])
    return next(((phrases[words[:k]], k) for k in range(len(words), 0, -1) if words[:k] in phrases), None)


KEYWORDS = _phrases(
    {
        "iff": "iff, if and only if, when and only when, exactly if, exactly when, exactly for, only if, only when, "
        "only for, precisely if, precisely when, precisely for",
        "if": "if, for, when, whenever, provided, as long as",
        "where": "where",
        "else": "else, otherwise",
        "and": "and",
        "implies": "implies, which implies",
    }
)
RELATION_WORDS = _phrases(
    {
        "=": "is, equals, is equal to, is exactly, is worth, is given by, is simply, is just, is therefore, is then, "
        "becomes, will be, must be, comes to, of",
        "≈": "is about, is approximately, is roughly, is around, is approximately equal to, rounds to, is worth about",
        "!=": "is not, is not equal to, does not equal",
        ">": "is greater than, is larger than, is more than, is higher than, is bigger than, is above, exceeds",
        "<": "is less than, is smaller than, is lower than, is below",
        ">=": "is at least, is greater than or equal to",
        "<=": "is at most, is less than or equal to",
    }
)
PREFERENCES = _phrases(
    {
        ">": "better than, beats, dominates, preferable to, superior to, better, wins",
        "<": "worse than, inferior to, worse",
        ">=": "at least as good as, no worse than, better than or equal to",
        "=": "as good as, equally good, tied with, tied, tie, equivalent",
    }
)
DENIALS = _phrases({"that": "not true that, not the case that, false that, untrue that, wrong that, incorrect that"})
REJECTIONS = _phrases({"is": "is false, is wrong, is incorrect, is untrue, is not true, is not correct, does not hold"})

ROUNDING = _phrases({"about": "rounds to, rounds off to"})

ABOUT = _words("about approximately approx roughly around")
# What may follow maths with only a space between. Any other word might be a mistyped factor.
JOINING = _words(
    "so thus hence therefore then since because as which that to by from using with at is are was will holds hold "
    "gives give giving yields leads means we it this the a an on of under after before while whereas but also i.e. "
    "e.g. rounded correct exactly approximately approx roughly here again too respectively follows given assuming "
    "forever onwards onward thereafter followed satisfy satisfies "
    "both all each every and or in into s.t. wherever regardless such qed"
)
CONCLUDING = _words("so thus hence therefore then consequently")
REASONS = _words("since because as")
ASIDE = REASONS | _words("by using with from where")
SUPPOSING = _words("suppose supposing assume assuming solving equating setting set need require")
OPENING_A_CONDITION = _words("at with given let using taking take case") | SUPPOSING
QUANTIFIERS = _words("all every any each")
# These change what the maths beside them says
ARITHMETIC = _words(
    "twice half double minus plus times negative squared cubed million billion thousand hundred percent over "
    "less more than divided multiplied"
)
DOUBTING = _words("not no never neither nor cannot unless except maybe perhaps either doubt deny unlikely impossible")
DOUBTING |= _words("might guess naively tempting")
# A value that is given in such words cannot be checked
AMOUNTS = _words(
    "same zero one two three four five ten half third quarter negative positive larger smaller higher lower"
)
REJECTING = _words("false wrong incorrect untrue mistaken nonsense")
ENDLESS = _words("followed later subsequent other remaining rest infinite infinitely")
FOR_EVER = _words("forever ever onwards onward thereafter")
COUNTS = {
    word: k for k, name in enumerate(["one", "two", "three", "four", "five", "six"], 1) for word in (name, str(k))
}
BEST = _words("optimal best")
VERBS = _words("is are be will would becomes remains must")
ADVERBS = _words("the an a also both still then therefore thus clearly indeed equally strictly now again")
CHOICE_NOUNS = _words("policy policies action actions choice move one strategy")
BEFORE_A_CHOICE = CHOICE_NOUNS | _words("the both always to go going move moving take taking choose choosing pick")
RESULTS = _words("answer result value values return which this that it get gives giving obtain so i.e. thus hence")
