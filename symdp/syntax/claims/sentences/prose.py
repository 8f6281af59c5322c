"""The words around a claim. They are passed over, unless they could change what it says."""

from symdp.errors import LimitError, suggestion
from symdp.syntax.claims import words
from symdp.syntax.claims.nodes import Listed, Optimal, Preference, Statement
from symdp.syntax.claims.sentences.conditions import ConditionReader
from symdp.syntax.claims.words import Vocabulary
from symdp.syntax.spans import Span
from symdp.syntax.tokens import Token
from symdp.syntax.tree import Chain, Name, Node, Operation, Timed, free_names, is_reward

MAX_STATEMENTS = 2_000
_LONGEST_CLAUSE = 60  # words

_UNCLEAR = "'{}' leaves it unclear what is claimed: state the answer plainly"


class ProseReader(ConditionReader):
    """Keeps what earlier words have said of the statements to come."""

    def __init__(self, span: Span, vocabulary: Vocabulary) -> None:
        super().__init__(span, vocabulary)
        self.open: Statement | None = None  # the chain that a line starting with = goes on with
        self.state: Span | None = None  # where this sentence says that something is optimal
        self.in_brackets = 0
        self.denying = self.mentions_value = False

    def punctuation(self) -> None:
        token, before = self.next, self.tokens[self.position - 1]
        splits_number = before.kind == self.ahead(1).kind == "number" and token.end == self.ahead(1).start
        if token.kind == "," and splits_number and self.sentence:
            raise self.unexpected("an operator")
        self.position += 1
        self.in_brackets += (token.kind == "aside") - (token.kind == "resume")
        goes_on = token.kind == ":" or (
            token.kind == "break"
            and before.kind in ("word", ":", "not", "if", "iff")
            and bool(self.words or self.denying)
        )
        if not goes_on and token.kind != "and":
            self.words, self.mentions_value = [], False
        elif token.kind == ":":
            self.words = [word for word in self.words if word not in ("if", "were", "whether")]
        if token.kind == "." or token.value == ";" or (token.kind == "break" and not goes_on and before.kind != ","):
            self.sentence, self.state, self.denying = [], None, False

    @property
    def is_aside(self) -> bool:
        return self.in_brackets > 0 or self.said(words.ASIDE)

    def prose(self) -> None:
        """Take a word."""
        token, word = self.next, self.next.value.lower()
        is_contrast = token.kind == "not" and self.sentence[-1:] == [self.open] and not self.words
        if is_contrast and self.ahead(1).kind in ("number", "frac", "-"):
            self.position += 1
            self.answer("!=")  # v(C) = 1/2, not 1/3
            return
        if self.phrase(words.DENIALS):
            self.denying = True
            return
        if self.open and self.phrase(words.ROUNDING):
            word = "about"
        else:
            self.position += 1 + (self.ahead(1).kind == "-" and self.ahead(2).kind == "word")
        if cause := self._objection(token):
            raise self.error(token, cause)
        last = self.sentence[-1].claim if self.sentence and word in words.FOR_EVER else None
        if isinstance(last, Chain) and _gives_reward(last) and not free_names(last.operands[0]):
            dots = Operation(self.here(-1), (), "dots")  # R_2 = 7 for ever is R_2 = ... = 7
            last.operands, last.relations = [last.operands[0], dots, *last.operands[1:]], [*last.relations, "="]
        if word in words.CONCLUDING:
            self.words = []
        elif word == "general" and self.said(["in"], last=1):
            self.standing = []
        self.words = [*self.words[-_LONGEST_CLAUSE:], word]

    def _objection(self, token: Token) -> str:
        """Say why the word just taken cannot be passed over: it doubts a claim, or makes one that is not read."""
        word, is_reason = token.value.lower(), self.said(words.REASONS)
        hedges = word == "or" and self.next.value not in (*words.ABOUT, "equivalently")
        if word in words.REJECTING or (self.sentence and not is_reason and (hedges or _doubts(word))):
            return _UNCLEAR.format(token.value)
        is_predicate = self.said(words.VERBS, last=3) and not self.said(["to", "the"], last=1)
        if word in ("optimal", "better", "worse") and is_predicate and self.next.kind != "word":
            return "say which policy or action this is, by its name in the model"
        is_about_value = "value" in self.words or self.mentions_value
        if word in words.AMOUNTS and is_about_value and self.said(words.VERBS, last=2) and not is_reason:
            return "give this value as a number"
        is_about_best = self.said(words.BEST) and self.said(words.CHOICE_NOUNS)
        if is_about_best and self.said(words.VERBS, last=4) and self.is_choice(-1):
            return "say this plainly, as in: right is optimal in top"
        return ""

    def add(self, claim: Node) -> None:
        """Keep a claim, with all that the words before it say of it."""
        if len(self.found) >= MAX_STATEMENTS:
            raise claim.span.error(f"more than the limit of {MAX_STATEMENTS:,} statements", kind=LimitError)
        self.require_plain(claim)
        if isinstance(claim, Optimal | Preference):
            claim.state = claim.state or self.state
            if isinstance(claim, Optimal) and claim.how in ("always", "never") and not self.unused:
                self.standing = []
        denied = self.denying != bool(self.phrase(words.REJECTIONS))
        statement = Statement(claim, list(self.standing), denied=denied, aside=self.is_aside)
        if self.unused is not None and self.unused_is_exact:
            statement.conditions, statement.exactly = self.standing[:-1], self.unused
            self.standing = self.standing[:-1]
        if self.denying and self.sentence:
            raise claim.span.error("deny one claim at a time")
        self.found.append(statement)
        self.sentence.append(statement)
        self.unused, self.unused_is_exact, self.derived_from = None, False, None
        if isinstance(claim, Chain) and not (statement.aside and self.open):
            self.open = statement
        elif isinstance(claim, Listed) and claim.head and self.vocabulary.shape(claim.head) != "actions":
            self.open = None  # "which is 0.5" is then about the list
        self.words = [word for word in self.words if word in words.ASIDE]
        self.require_end()

    def require_plain(self, claim: Node) -> None:
        """Refuse a claim whose own clause doubts it, supposes it or does arithmetic on it."""
        supposed = () if _gives_reward(claim) else ("if", "unless", "whether", "were", "suppose", "supposing")
        last = self.words[-1] if self.words else ""
        changing = [word for word in self.words if _doubts(word) or word in supposed]
        may_be_factor = isinstance(claim, Chain) and len(last) > 3 and last not in words.JOINING
        is_mistyped = may_be_factor and suggestion(last, self.symbols)
        if last in words.ARITHMETIC or self.words[-2:] == ["half", "of"] or is_mistyped:
            changing.append(last)
        if changing:
            raise claim.span.error(_UNCLEAR.format(changing[0]))

    def answer(self, relation: str) -> None:
        """Read one more side of the open chain, or the value that the question asks for."""
        statement = self.open
        if statement is None:
            asked = Operation(self.here(), (), "asked")
            return self.add(self.extend(Chain(asked.span, [asked], []), relation))
        assert isinstance(statement.claim, Chain)
        self.extend(statement.claim, relation)
        self.require_plain(statement.claim.operands[-1])
        if self.denying or self.phrase(words.REJECTIONS):
            raise self.error(self.tokens[self.position - 1], "deny a whole claim, not one of its steps")
        if self.unused is not None:  # v = 1/(1 - γ), which for γ = 0.9 is 10
            *earlier, last = statement.claim.operands
            step = Chain(last.span, [earlier[0], last], statement.claim.relations[-1:])
            statement.claim.operands, statement.claim.relations = earlier, statement.claim.relations[:-1]
            return self.add(step)
        self.sentence += [] if statement in self.sentence else [statement]
        self.words = []
        return self.require_end()

    def rewards_go_on(self, tokens: list[Token]) -> bool:
        """Read the end of "R_1 = 2, R_2 = 7, R_3 = 7, ...", or of "R_1 = 2, and all later rewards are 7"."""
        last = next((each.claim for each in reversed(self.found) if _gives_reward(each.claim)), None)
        if not isinstance(last, Chain):
            return False
        if tokens[0].kind == "dots" and not tokens[1:]:
            last.append("=", self.atom())
            return True
        if not self.said(words.ENDLESS) or tokens[0].kind not in ("number", "-"):
            return False
        value, later = self.signed(), Timed(last.span, [Name(last.span, (), "k")], "R")
        self.position = self.formula_end() if self.next.kind in ("name", "'") else self.position  # the s of "7s"
        self.found.append(Statement(Chain(value.span, [later, value], ["="])))
        self.words = []
        return True


def _gives_reward(claim: Node | None) -> bool:
    return isinstance(claim, Chain) and is_reward(claim.operands[0])


def _doubts(word: str) -> bool:
    return word in words.DOUBTING or word.endswith(("n't", "n’t"))
