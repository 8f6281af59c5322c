"""What a text claims: statements, and the kinds of claim that are no chain of formulas."""

from dataclasses import dataclass, field

from symdp.syntax.spans import Span
from symdp.syntax.tree import Node, Reference, free_names


@dataclass(slots=True, eq=False)
class Listed(Node):
    """A table, actions or thresholds, in ``cases`` that may each have a condition. No ``head`` is the one asked for."""

    head: Reference | None
    cases: list[tuple[Span, Node | None]]
    about: bool = False


@dataclass(slots=True, eq=False)
class Optimal(Node):
    """Policies or actions are optimal: plainly, or "always", "never", "not", "only" or "both".

    Without ``subjects``, it is the policy in hand.
    """

    subjects: list[Span]
    state: Span | None = None
    how: str = ""


@dataclass(slots=True, eq=False)
class Preference(Node):
    """One policy or action against another, or against the only other one."""

    subjects: list[Span]
    relation: str
    state: Span | None = None


@dataclass(eq=False)
class Statement:
    """A ``claim`` where its ``conditions`` hold. With ``exactly``, it is claimed for that condition and no further.

    A condition that nothing was claimed under is a statement with no claim. An ``aside`` is said in passing.
    """

    claim: Node | None
    conditions: list[Node] = field(default_factory=list)
    exactly: Node | None = None
    denied: bool = False
    aside: bool = False
    has_own_condition: bool = False

    @property
    def span(self) -> Span:
        return (self.claim or self.conditions[-1]).span

    def restrict(self, condition: Node) -> None:
        """Give the statement a condition of its own."""
        self.conditions, self.has_own_condition = with_condition(self.conditions, condition), True


def with_condition(conditions: list[Node], condition: Node) -> list[Node]:
    """Return some conditions with one more, which takes the place of any on the same names."""
    names = free_names(condition)
    return [*(each for each in conditions if not free_names(each) & names), condition]
