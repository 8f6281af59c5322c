"""A whole table of answers: a mapping, a list, a matrix or a grid."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from symdp.checking.judges.amounts import judge_amount
from symdp.checking.judges.context import Context, Stated
from symdp.checking.judges.values import Answer
from symdp.checking.quantities.references import labels_of, with_arguments
from symdp.checking.setting import Setting
from symdp.checking.slips.diagnosis import common_slip, diagnosed, guarded
from symdp.checking.slips.mistakes import named
from symdp.checking.terms import Term
from symdp.checking.verdict import Echo, Verdict, together
from symdp.errors import SymdpError
from symdp.model.building.directions import BY_ARROW
from symdp.model.labels import State
from symdp.present.parts.words import counted
from symdp.syntax.claims import lists
from symdp.syntax.spans import Span
from symdp.syntax.tree import Argument, names_quantities

Key = tuple[Hashable, ...]
Entries = list[tuple[Term, Span]]

_NOTHING = ("", *"-#xXT.*·■□", "wall", "None")
_MOST_ENTRIES_DIAGNOSED = 5


def judge_table(context: Context, table: Term, span: Span, about: bool) -> Verdict:
    """Judge each entry of a table, and name a slip that gives them all if there is one."""
    setting = context.setting
    if table.quantity.key == "gain" and span.text[:1] not in "[{" and not lists.split(lists.inside(span)[1], ",")[1:]:
        found = [(replace(table, labels=key), span) for key in keys(setting, table)[-1]]
    else:
        found = entries(context, table, span)
    answers, parts = [], []
    for term, cell in found:
        node, approximate = context.read(cell)
        if names_quantities(node):
            raise cell.error("an entry of a table is a value, and this names other quantities")
        answers.append((term, answer := Answer.of(node, context.formulas().side(node), about or approximate)))
        echo = Echo((term.node, answer.echo), ("~" if about or approximate else "=",))
        parts.append(judge_amount(setting, term, answer, context.claimed, context.rules)._about(echo)._at(cell))
    wrong = [k for k, part in enumerate(parts) if not part and context.diagnoses]
    going = [pair for pair in answers if "s" not in table.quantity.letters or setting.available[pair[0]["s"]]]
    slip = guarded(lambda: common_slip(setting, going, context.scope), None) if wrong[1:] and going[1:] else None
    for k in wrong if slip is None and len(wrong) <= _MOST_ENTRIES_DIAGNOSED else ():
        parts[k] = diagnosed(parts[k], setting, *answers[k], context.claimed)
    for (term, answer), part in zip(answers, parts, strict=True):
        context.memory.stated[term] = Stated(answer, part)
        context.memory.believed |= {} if part else {term: answer.value}
    if context.rules.whole:
        parts += lacking(setting, table, [term for term, _ in found])
    verdict = together(parts, "entries", table.node)
    return verdict if slip is None else named(verdict, slip.slip, slip.table_words(going[0][0]))


def lacking(setting: Setting, table: Term, given: Sequence[Term]) -> list[Verdict]:
    """Return the verdict against a table that is not whole."""
    count = missing(setting, table, given)
    return [Verdict("wrong", (f"It lacks {counted(count, 'value')}.",))._about(table.node)] if count else []


def missing(setting: Setting, table: Term, given: Sequence[Term]) -> int:
    if not (ways := keys(setting, table)):
        raise SymdpError(f"{table.quantity.key} needs its arguments here")
    return len(set(ways[-1]) - {term.labels for term in given})


def entries(context: Context, table: Term, span: Span) -> Entries:
    """Return each term of a table, with the text of its answer."""
    read = lists.read_table(span, table.is_choice)
    if read.pairs:
        found = list(_keyed(context, table, read.pairs))
    else:
        found = [(replace(table, labels=key), cell) for key, cell in _placed(context.setting, table, read.rows, span)]
    seen: set[Term] = set()
    for entry, cell in found:
        if entry in seen:
            raise cell.error("this entry is given twice")
        seen.add(entry)
    if not found:
        raise span.error("this table is empty")
    return found


def _keyed(context: Context, table: Term, pairs: list[tuple[Span, Span]]) -> Iterator[tuple[Term, Span]]:
    def label(argument: Argument, letter: str, found: dict[str, Hashable]) -> Hashable:
        formula = [context.read(argument.span)[0]] if letter in "rk" else []
        return context.formulas().label(Argument(argument.span, formula), letter, found)

    letters = table.quantity.letters
    for key, cell in pairs:
        bracket, inner = lists.inside(cell)
        if len(letters) == 2 and bracket == "{" and lists.is_keyed(inner):
            for second, value in lists.pairs(inner):
                labels = labels_of(table.quantity, [Argument(key, ()), Argument(second, ())], label)
                yield replace(table, labels=labels), value
        else:
            groups = (
                [[key]]
                if len(letters) == 1
                else [lists.split(x, ",", ";") for x in lists.split(lists.inside(key)[1], "|")]
            )
            arguments = [[Argument(span, ()) for span in group] for group in groups]
            yield with_arguments(table.quantity.key, arguments, [table], label), cell


def _cells(setting: Setting) -> Mapping[State, tuple[int, int]]:
    return (setting.model and setting.model.cells) or {}


def keys(setting: Setting, term: Term) -> list[list[Key]]:
    """Return the ways to list all the keys of a table. The last leaves out those that go without saying."""
    quantity = term.quantity
    if quantity.counts:
        return [[(k,) for k in counts] for counts in quantity.counts(setting)]
    if quantity.signature not in ("s", "s,t", "s,a"):
        return []
    actions, cells = setting.available, _cells(setting)
    if quantity.signature == "s,a":
        return [[(state, action) for state in actions for action in actions[state]]]
    states = sorted(cells, key=cells.__getitem__) if len(cells) == len(actions) else list(actions)
    choices = [states, [state for state in states if actions[state]]]
    if quantity.truth is None:
        choices.append([state for state in states if len(actions[state]) > 1])
    return [list(product(chosen, repeat=len(quantity.letters))) for chosen in choices]


def _placed(setting: Setting, term: Term, rows: list[list[Span]], span: Span) -> list[tuple[Key, Span]]:
    flat = [cell for row in rows for cell in row]
    by_state = term.quantity.signature == "s"
    if by_state and _cells(setting) and len(rows) > 1 and len(flat) > len(rows):
        return list(_on_grid(setting, rows, span))
    if by_state and _cells(setting) and term.quantity.truth is None and len(rows) > 1:
        characters = [[c.part(k, k + 1) for k in range(c.start, c.stop)] for c in flat]
        if all(set(cell.text) <= {*BY_ARROW, *"#T."} for cell in flat):
            return list(_on_grid(setting, characters, span))
    ways = keys(setting, term)
    way = next((way for way in ways if len(way) == len(flat)), None)
    if way is None:
        sizes = " or ".join(map(str, dict.fromkeys(map(len, ways))))
        expected = f"{sizes} entries, not {len(flat)}" if ways else "keys"
        raise span.error(f"expected {expected}; name the entries, as in {{key: value, ...}}, or give one argument")
    if 1 < len(rows) < len(flat):
        first = iter(key[0] for key in way)
        starts = [{next(first) for _ in row} for row in rows]
        if any(len(start) > 1 for start in starts) or len(set().union(*starts)) < len(rows):
            raise span.error("expected one row for each state" if not by_state else "the model has no grid")
    return [(key, cell) for key, cell in zip(way, flat, strict=True) if not (by_state and _is_void(setting, key, cell))]


def _is_void(setting: Setting, key: Key, cell: Span) -> bool:
    return not setting.available[key[0]] and cell.text in _NOTHING


def _on_grid(setting: Setting, rows: Sequence[Sequence[Span]], span: Span) -> Iterator[tuple[Key, Span]]:
    mdp = setting.mdp
    state_in = {cell: state for state, cell in (mdp.cells or {}).items()}
    lines, columns = (range(min(axis), max(axis) + 1) for axis in zip(*state_in, strict=True))
    if len(rows) != len(lines):
        raise span.error(f"the model's grid has {counted(len(lines), 'row')}, not {len(rows)}")
    for line, row in zip(lines, rows, strict=True):
        held = [column for column in columns if (line, column) in state_in]
        going = [column for column in held if mdp.actions[state_in[line, column]]]
        places = next((places for places in (columns, held, going) if len(places) == len(row)), None)
        if places is None:
            raise row[0].error(f"this row has {counted(len(row), 'cell')}, and the model's has {len(columns)}")
        for column, cell in zip(places, row, strict=True):
            if (line, column) in state_in:
                if not _is_void(setting, key := (state_in[line, column],), cell):
                    yield key, cell
            elif cell.text not in (*_NOTHING, "nan") and cell.text.strip("0."):
                raise cell.error("the model has no state in this cell: write # for a wall")
