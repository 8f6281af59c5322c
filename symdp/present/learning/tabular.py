"""The updates of a tabular learning method: the table after each, and the working of each."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import sympy

from symdp.analysis.envelope import Envelope
from symdp.analysis.learning.experience import CONTROL, MONTE_CARLO, Entry, Experience
from symdp.analysis.learning.tabular import Learning, Move, Update
from symdp.errors import SymdpError
from symdp.present.parts.abridging import shown, with_rest
from symdp.present.parts.columns import value_cell
from symdp.present.parts.conditions import caveats
from symdp.present.parts.data import pairs_data, point_data, value_data, values_data
from symdp.present.parts.symbols import BLANK, GAMMA, letter
from symdp.present.parts.tables import cells
from symdp.present.parts.values import equalities, factor, stated
from symdp.present.parts.words import Words, counted, listed
from symdp.present.working.decimals import Decimals
from symdp.present.working.derivation import Derivation, Options, Step, derivation_of, worked
from symdp.present.working.forms import Forms
from symdp.present.working.notation import Chosen, Notation
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ZERO, add, minus
from symdp.typeset.formula.compound import Extremum, Relation, equation
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula, formula_source, formula_text
from symdp.typeset.formula.names import Call, Label, Letters, Listing, Mark, Scripted, applied, conditional, name
from symdp.typeset.formula.nodes import Atom, Brackets, Fraction, Node, Number, Power, Product
from symdp.typeset.formula.printers import ASCII, UNICODE

_NAMES = {
    "td": "TD",
    "monte_carlo": "Every-visit Monte Carlo",
    "first_visit": "First-visit Monte Carlo",
    "sarsa": "SARSA",
    "expected_sarsa": "Expected SARSA",
    "q_learning": "Q-learning",
}
_MOST_COLUMNS = 6
_MOST_STEPS_LISTED = 12  # of an episode, above its updates
_BOOK = Notation()
_ALPHA, _TRACE = name("alpha"), name("z")


def _title(given: Experience) -> str:
    method = _NAMES[given.method]
    if given.lam is not None:
        return f"{method}(λ)"
    return f"{given.n}-step {method}" if given.n > 1 else "TD(0)" if given.method == "td" else method


def _setting(given: Experience) -> Words:
    values = {name(letter): rate for letter, rate in given.rates.items() if rate != sympy.Symbol(letter)}
    values |= {name(symbol.name): value for symbol, value in given.at.items()}
    lines = [equation(letter, formula(value)) for letter, value in values.items()]
    if given.alpha is None:
        lines.insert(0, equation(_ALPHA, Fraction(Number("1"), name("n"))))
    return [f"{_title(given)} on {counted(len(given.episodes), 'episode')}", ", with " if lines else "", *listed(lines)]


def _head(notation: Notation, *, of_actions: bool) -> Atom:
    """Return the letter of an estimate: the capital of the true value's."""
    initial = ASCII.write(notation._atom("q" if of_actions else "v", policy=False))[0]
    return Chosen(name(initial.upper()))


def _entry(entry: Entry, meaning: sympy.Expr | None = None, notation: Notation = _BOOK) -> Node:
    return applied(_head(notation, of_actions=bool(entry[1:])), *entry, meaning=meaning)


def _step_words(given: Experience, move: Move, reward_text: Callable[[sympy.Expr], str] = formula_text) -> str:
    state, action, reward, after = given.episodes[move.episode].steps[move.t]
    left = [state, action] if given.method in CONTROL else [state]
    return ", ".join([*map(label_text, left), reward_text(reward), label_text(after)])


def _cell(result: Learning, value: Envelope, style: Style) -> Node:
    return value_cell(result._learner.shown(value), result._experience.gamma, style)


def _history(result: Learning, style: Style) -> Table:
    """Return the table after each update. Where that would be too wide, a row has only what changes."""
    learner, given = result._learner, result._experience
    moves, touched = shown(learner.moves, style), {entry for move in learner.moves for entry in move.after}
    columns = [entry for entry in learner.first if entry in touched]
    header = "episode", "step", "target"

    def opening(move: Move) -> tuple[Node, ...]:
        return Number.of(move.episode + 1), Label(_step_words(given, move)), _cell(result, move.target, style)

    if len(columns) > _MOST_COLUMNS:
        changes = ((*opening(m), _entry(e), _cell(result, x, style)) for m in moves for e, x in m.after.items())
        return Table.of((*header, "entry", "new value"), changes)
    table: dict[Entry, Envelope] = dict(learner.first)
    rows = [(BLANK, Label("start"), BLANK, *(_cell(result, table[entry], style) for entry in columns))]
    for move in moves:
        table |= move.after
        rows.append((*opening(move), *(_cell(result, table[entry], style) for entry in columns)))
    return Table.of((*header, *map(_entry, columns)), rows)


def _final(result: Learning, style: Style) -> Table:
    learner, gamma = result._learner, result._experience.gamma
    titles = ["state", "action", "Q"] if result.q else ["state", "V"]
    entries = shown(list(learner.table), style)
    rows = ((*map(Label.of, entry), *cells(learner.shown(learner.table[entry]), gamma, style)) for entry in entries)
    return Table.of(titles if style.digits is None else [*titles, "decimal"], rows)


@report.register
def _report(result: Learning, style: Style) -> Report:
    given, learner, final = result._experience, result._learner, _final(result, style)
    left_out = len(learner.moves) - len(shown(learner.moves, style))
    history = _history(result, style)
    blocks: list[Block] = [
        paragraph(*_setting(given), ", update by update:"),
        *with_rest(history, len(history.rows) + left_out, "update"),
        paragraph("After the last update:"),
        *with_rest(final, len(learner.table), "value"),
        *caveats(result.conditions, result.notes, given.gamma),
    ]
    return Report(tuple(blocks), final)


@data.register
def _data(result: Learning, style: Style) -> JsonObject:
    given = result._experience

    def entry(update: Update) -> JsonObject:
        written: JsonObject = {"episode": update.episode, "t": update.t}
        written |= {"state": label_text(update.state), "action": label_text(update.action)}
        for key in ("old", "target", "new"):
            written |= value_data(key, getattr(update, key), style)
        return written

    return {
        "method": given.method,
        **{letter: formula_source(rate) for letter, rate in given.rates.items()},
        "at": point_data(given.at),
        **(pairs_data("q", given.actions, result.q, style) if result.q else values_data("v", result.v, style)),
        "updates": list(map(entry, result.updates)),
        "conditions": formula_source(result.conditions),
        "notes": list(result.notes),
    }


def _towards(old: Node, alpha: Node, target: Node) -> Node:
    return add([old, Product((alpha, Brackets(minus(target, old), "[]")))])


def _rule(given: Experience, notation: Notation) -> tuple[Relation, ...]:
    forms, control = Forms(notation), given.method in CONTROL

    def at(state: Node, action: Node, head: Atom | None = None) -> Node:
        return Call(head or _head(notation, of_actions=control), Listing((state, action)) if control else state)

    later = forms.S(given.n)
    old, ahead = at(forms.S(0), forms.A(0)), at(later, forms.A(given.n))
    if given.method == "q_learning":
        ahead = Product((forms.best(forms.a), at(later, forms.a)))
    elif given.method == "expected_sarsa":
        ahead = Product((forms.sum(forms.a), conditional(forms.pi, forms.a, later), at(later, forms.a)))
    terms = _discounted(GAMMA, [forms.R(k + 1) for k in range(min(given.n, 2))])
    if given.n > 2:
        final = Product((Power(GAMMA, Number.of(given.n - 1)), forms.R(given.n)))
        terms += [Mark("⋯"), final] if given.n > 3 else [final]
    target = add([*terms, Product((_power(GAMMA, given.n), ahead))])
    if given.lam is None:
        return (Relation((old, _towards(old, _ALPHA, forms.G(0) if given.method in MONTE_CARLO else target)), ("<-",)),)
    every, error = at(forms.s, forms.a), letter("δ", "t")
    moved = add([every, Product((_ALPHA, at(forms.s, forms.a, _TRACE), error))])
    return equation(error, minus(target, old)), Relation((every, moved), ("<-",))


def _power(discount: Node, k: int) -> Node:
    return discount if k == 1 else Power(discount, Number.of(k))


def _discounted(discount: Node, terms: Sequence[Node]) -> list[Node]:
    return [Product((_power(discount, k), term)) if k else term for k, term in enumerate(terms)]


def _working(result: Learning, move: Move, notation: Notation) -> Iterator[Relation]:
    learner, given = result._learner, result._experience

    def put(value: Envelope) -> Node:
        return factor(learner.shown(value), given.gamma)

    def assigned(entry: Entry, working: Node) -> Relation:
        new = learner.shown(move.after[entry])
        sides = equalities(working, formula(new, given.gamma))
        return Relation((_entry(entry, new, notation), *sides.sides), ("<-", *sides.operators))

    values = [put(move.before[entry]) for entry in move.ahead]
    ahead = values[0] if values else ZERO
    if values[1:] and given.method == "q_learning":
        ahead = Extremum("max", tuple(values))
    elif values[1:]:
        ahead = add([Product((put((p,)), value)) for p, value in zip(move.ahead.values(), values, strict=True)])
    terms = [factor(reward, given.gamma) for reward in move.rewards]
    terms = terms if given.method in MONTE_CARLO else [*terms, ahead]
    target = add(terms) if given.gamma == 1 else add(_discounted(factor(given.gamma, given.gamma), terms))
    old, alpha = put(move.before[move.entry]), put((move.alpha,))
    if given.method in MONTE_CARLO:
        exact = learner.shown(move.target)
        yield equalities(Scripted(Letters("G"), Number.of(move.t), meaning=exact), target, formula(exact, given.gamma))
        target = put(move.target)
    if given.lam is None:
        yield assigned(move.entry, _towards(old, alpha, target))
        return
    error = (move.target[0] - move.before[move.entry][0],)
    exact = learner.shown(error)
    yield equalities(Scripted(Letters("δ"), Number.of(move.t), meaning=exact), minus(target, old), put(error))
    for entry, z in move.traces.items():
        yield assigned(entry, add([put(move.before[entry]), Product((alpha, put((z,)), put(error)))]))


@worked.register
def _derivation(result: Learning, options: Options) -> Derivation:
    given, learner, notation = result._experience, result._learner, options.notation
    when = "After each episode, move each value" if given.method in MONTE_CARLO else "At each step, move the value"
    rule: Words = [f"{when} towards its target:"]
    if given.lam is not None:
        decay = Product((GAMMA, name("lambda")))
        rule = ["At each step, every trace ", _TRACE, " shrinks by ", decay, " and the current one grows by 1. Then:"]
        if UNICODE.write(Forms(notation).gamma) == "λ":
            raise SymdpError("notation: λ is the decay of the traces here, so choose another symbol for discount")

    def in_decimals(reward: sympy.Expr) -> str:
        if not options.decimals and options.rounded is None:
            return formula_text(reward)
        shown = Decimals(options.rounded, lambda: {abs(reward)}).line(formula(reward))
        return UNICODE.write(shown) if shown.value == reward else f"≈ {UNICODE.write(shown)}"

    steps = [Step(paragraph(*rule), _rule(given, notation), general=True)]
    for k, moves in groupby(learner.moves, lambda move: move.episode):
        lines, reasons = [], []
        for move in moves:
            for i, line in enumerate(_working(result, move, notation)):
                lines.append(line)
                reasons.append("" if i else _step_words(given, move, in_decimals))
        words = paragraph(f"Episode {k + 1}", *_told(given, k), ":", stage=f"episode {k + 1}")
        steps.append(Step(words, tuple(lines), reasons=tuple(reasons)))
    changed = {entry: learner.shown(x) for entry, x in learner.table.items() if x != learner.first[entry]}
    results = tuple(stated(_entry(entry, value, notation), value, given.gamma) for entry, value in changed.items())
    rest = "In the end, these values have changed:" if len(changed) < len(learner.table) else "In the end:"
    words = paragraph(rest if changed else "No value has changed.", stage="the result")
    steps.append(Step(words, results, final=True, boxed=True))
    closing = caveats(result.conditions, result.notes, given.gamma)
    return derivation_of(_title(given), result.conditions, _opening(given, notation), steps, closing)


def _told(given: Experience, k: int) -> Words:
    """Return " is A, right, 0, B, ...", or nothing if the episode is long."""
    steps = given.episodes[k].steps
    items: list[Node] = [Label.of(steps[0][0])]
    for _, action, reward, after in steps:
        items += [*([Label.of(action)] if given.method in CONTROL else []), formula(reward), Label.of(after)]
    return [" is ", *listed(items, ", ")] if len(steps) <= _MOST_STEPS_LISTED else []


def _opening(given: Experience, notation: Notation) -> tuple[Block, ...]:
    starts = set(given.initial.values())
    if len(starts) == 1:
        return (paragraph(*_setting(given), ". Every value starts at ", formula(starts.pop()), "."),)
    lines = tuple(stated(_entry(e, x, notation), x, given.gamma) for e, x in given.initial.items() if x != 0)
    return paragraph(*_setting(given), ". The values start at 0, but for:"), Equations(lines)
