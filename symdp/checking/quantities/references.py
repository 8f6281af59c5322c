r"""From a reference in the tree, such as v_pi(s), Q^*(s, a) or p(s' | s, a), to the term that it names."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise, product

from symdp.checking.quantities.table import CHOICE
from symdp.checking.quantities.vocabulary import SettingVocabulary
from symdp.checking.setting import Setting
from symdp.checking.terms import GIVEN, OPTIMAL, Quantity, Term
from symdp.errors import LabelError, SymdpError
from symdp.model.labels import State, unknown
from symdp.present.parts.policies import choosing
from symdp.syntax.spans import Span
from symdp.syntax.tokens import canonical_parts
from symdp.syntax.tree import (
    ACTION_VALUES,
    STATE_VALUES,
    Argument,
    Expectation,
    Node,
    Reduction,
    Reference,
    parts_of,
    uses,
)

_MOST_COMMAS = 12
_STARS = (("*",), ("star",), ("opt",), ("optimal",))

# Gives what an argument names, from the letter of its place and the arguments read so far
LabelReader = Callable[[Argument, str, dict[str, Hashable]], Hashable]


def read_marks(setting: Setting, marks: Sequence[tuple[str, ...]], span: Span) -> tuple[str | None, int | None]:
    """Return the policy and the count that subscripts and superscripts give."""
    names = [] if setting.model is None else list(map(str, setting.policies.labels))
    policies = {tuple(canonical_parts(name).lower().split("_")): name for name in reversed(names)}

    def named(words: tuple[str, ...]) -> str | None:
        words = tuple(word.lower() for word in words)
        rest = words[1:] if words[:1] in (("pi",), ("d",)) else words
        if found := policies.get(words) or policies.get(rest) or policies.get(("".join(words),)):
            return found
        if rest in _STARS:
            return OPTIMAL
        if rest in (("random",), ("equiprobable",)):
            return "uniform"
        initial = [name for name in setting.mdp.policies if (name[:1].lower(),) == rest != words] if names else []
        if len(initial) == 1 and rest[0].isalpha():  # π_R
            return initial[0]
        # π_0 is the policy that one starts from
        return GIVEN if words and (not rest or (rest != words and rest == ("0",))) else None

    kept = (tuple(word for word in words if word not in ("gamma", "lambda") or word in names) for words in marks)
    scripts = [words for words in kept if words not in ((), ("t",))]
    words = tuple(word for script in scripts for word in script)
    counts = [k for k, script in enumerate(scripts) if script[:1] and script[0].isdecimal() and len(script[0]) < 10]
    if not words or (named(words) and (not counts or named(words) in names)):
        return named(words), None
    if counts:
        others = tuple(word for k, script in enumerate(scripts) for word in script[k == counts[0] :])
        if not others or named(others):
            return named(others), int(scripts[counts[0]][0])
    raise span.error(unknown("policy", "_".join(words), ["*", "pi", *names]), kind=LabelError)


def implied_policy(setting: Setting, node: Node, earlier: str | None = None) -> str | None:
    """Return whose values the unmarked references of a claim are, if the claim or ``earlier`` ones show it."""
    references = [part for part in node.walk() if isinstance(part, Reference | Expectation)]
    values = [part for part in parts_of(node, Reference) if part.stem in (*STATE_VALUES, *ACTION_VALUES, "G")]
    marked = [read_marks(setting, part.marks, part.span)[0] for part in values[:1] or references[:1]]
    if any(marked) and not (setting.is_general and not values):
        return marked[0]
    starred = any("*" in words for part in references for words in part.marks)
    chooses = starred or uses(node, "max", "argmax", "min", "argmin")
    if setting.is_general:
        over_policies = any("pi" in part.variables.values() for part in parts_of(node, Reduction))
        return OPTIMAL if chooses or over_policies else GIVEN
    if setting.policy is not None or setting.is_optimum or not setting.has_choices:
        return None
    return OPTIMAL if chooses or any(part.stem == "U" for part in values) else earlier


def heads(setting: Setting, reference: Reference, implied: str | None, index: int | None = None) -> list[Term]:
    """Return the terms, without their arguments, that a reference's name and marks may mean."""
    stem, span = reference.stem, reference.span
    quantities = SettingVocabulary.of(setting).quantities(stem)
    if (kind := quantities[0].of) and not isinstance(setting.result, kind):
        raise span.error(f"{stem} is no quantity of a model: check the {kind.__name__} that has it")
    if not kind and setting.model is None:
        raise span.error(f"{stem} needs a model")
    whose, count = read_marks(setting, reference.marks, span)
    index = count if index is None else index
    fitting = [q for q in quantities if q.indexed == (index is not None) and _allows(q, whose)]
    if not fitting:
        if index is None and all(quantity.indexed for quantity in quantities):
            raise span.error(f"say which one, as in {stem}_1")
        raise span.error(f"{stem} does not take the mark {'_'.join(sum(reference.marks, ()))!r}")
    return [Term(quantity, whose or _whose(setting, quantity, implied), index) for quantity in fitting]


def _allows(quantity: Quantity, whose: str | None) -> bool:
    return whose is None or (whose if whose == OPTIMAL else GIVEN) in quantity.whose


def _whose(setting: Setting, quantity: Quantity, implied: str | None) -> str | None:
    """Return whose an unmarked quantity is, or None if it is nobody's or that must be said."""
    if not quantity.whose:
        return None
    if quantity.signature == "a|s" and setting.policy is not None and implied == OPTIMAL:
        return GIVEN
    if implied and _allows(quantity, implied):
        return implied
    if setting.is_optimum and OPTIMAL in quantity.whose:
        return OPTIMAL
    if (
        setting.policy is not None
        or (not setting.has_choices and quantity is not CHOICE)
        or OPTIMAL not in quantity.whose
    ):
        return GIVEN
    return OPTIMAL if quantity.indexed or quantity is CHOICE else None  # value iteration, as for iterate


def resolve(setting: Setting, reference: Reference, terms: list[Term], read: LabelReader) -> Term:
    """Return the one of a reference's ``terms`` that its arguments fit, with them."""
    if reference.groups:
        term = with_arguments(reference.stem, reference.groups, terms, read)
    else:
        term = min(terms, key=lambda term: (not term.quantity.of, len(term.quantity.signature)))
    if term.quantity.whose and term.whose is None:
        stem = reference.stem
        raise reference.span.error(f"say whose value this is: write {stem}_* or {stem}_POLICY, or give a policy")
    if term.whose == GIVEN and not term.quantity.of:
        try:
            setting.policy_of(GIVEN)
        except SymdpError as error:
            raise reference.span.error(str(error)) from None
    return term


def with_arguments(stem: str, groups: Sequence[Sequence[Argument]], terms: list[Term], read: LabelReader) -> Term:
    found: list[Term] = []
    errors: list[tuple[int, int, SymdpError]] = []
    for term in terms:
        if found and (
            bool(found[0].quantity.of) > bool(term.quantity.of)
            or found[0].quantity.signature == term.quantity.signature
        ):
            continue  # a result's own quantity comes before the model's of that name
        for arguments in _ways_to_cut(groups, term.quantity.signature):
            try:
                found.append(replace(term, labels=labels_of(term.quantity, arguments, read)))
            except SymdpError as error:
                errors.append((sum("," in each.span.text for each in arguments), len(errors), error))
    span = groups[0][0].span
    if len(found) > 1:
        raise span.error("these arguments can be read in two ways; put brackets around each state")
    if found:
        return found[0]
    if errors:
        raise min(errors)[-1]
    shown = (term.quantity.signature.replace("t", "s'").replace(",", ", ").replace("|", " | ") for term in terms)
    raise span.error("expected " + " or ".join(dict.fromkeys(f"{stem}({each})" if each else stem for each in shown)))


def _ways_to_cut(groups: Sequence[Sequence[Argument]], signature: str) -> Iterator[list[Argument]]:
    """Yield each way to give every letter an argument. A label may itself hold commas, as 0, 1 does."""

    def ways(group: Sequence[Argument], letters: str) -> Iterator[list[Argument]]:
        for cuts in combinations(range(1, min(len(group), _MOST_COMMAS + 1)), letters.count(",")):
            runs = (group[start:stop] for start, stop in pairwise((0, *cuts, len(group))))
            yield [Argument(run[0].span._replace(stop=run[-1].span.stop), ()) if run[1:] else run[0] for run in runs]

    if signature and len(parts := signature.split("|")) == len(groups):
        for chosen in product(*map(ways, groups, parts)):
            yield [argument for group in chosen for argument in group]


def labels_of(quantity: Quantity, arguments: Sequence[Argument], read: LabelReader) -> tuple[Hashable, ...]:
    """Read the arguments, the state before its action."""
    given, found = dict(zip(quantity.letters, arguments, strict=True)), dict[str, Hashable]()
    for letter in sorted(given, key="starkx".index):
        found[letter] = read(given[letter], letter, found)
    return tuple(found[letter] for letter in given)


def usual_state(setting: Setting) -> list[State]:
    """Return the state that goes without saying, if there is one: the start, or the only one with a choice."""
    mdp = setting.mdp
    states = list(mdp.start or choosing(mdp))
    return states if len(states) == 1 else []
