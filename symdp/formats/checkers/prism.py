"""A model in the language of the model checkers PRISM and Storm."""

import re
from collections.abc import Callable, Hashable, Iterable
from functools import cache, partial

import sympy

from symdp.algebra.numbers.printing import integer_text
from symdp.errors import SymdpError
from symdp.formats.checkers.prism_rewards import reward_structures
from symdp.formats.files.conventions import kind_of
from symdp.formats.names import all_actions
from symdp.model.dynamics import Outcome, only_rests
from symdp.model.mdp import MDP
from symdp.model.notes import note
from symdp.model.ranges import stated
from symdp.model.validation import name_of
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula_source

_LARGEST_INTEGER = 2**31 - 1  # PRISM's integers have 32 bits
_RESERVED = re.compile(
    r"""[ACEFGIPRSTUWX] | [PR](min|max)(min|max)? | bool | clock | const | ctmc | ctmdp | double | dtmc | endinit
    | endinvariant | endmodule | endobservables | endplayer | endrewards | endsystem | false | formula | filter | func
    | global | init | invariant | int | label | ma | max | mdp | min | module | nondeterministic | observables? | of
    | player | pomdp | popta | prob | probabilistic | pta | rate | rewards | smg | stochastic | system | true | ceil
    | floor | round | pow | mod | log | lts | LRA | multi | quantile | s | model""",
    re.VERBOSE,
)


def prism_text(mdp: MDP) -> str:
    """Return the model with its states numbered from 0, and its symbols as undefined constants.

    The language has no discount, so each step goes on with probability γ and otherwise ends. The value of a state is
    then the expected reward until the label "end".
    """
    kind = kind_of(mdp)
    discount = sympy.S.One if kind == "chain" else mdp.gamma
    start = mdp.start or {}
    symbols = {s for x in (discount, *mdp._numbers[0], *mdp._numbers[1], *start.values()) for s in x.free_symbols}
    taken: set[str] = set()
    constants = _identifiers(sorted(symbols, key=name_of), name_of, "p", taken)
    actions = _identifiers(all_actions(mdp), label_text, "a", taken) if kind == "mdp" else {}
    write = cache(partial(_source, constants))
    number = {state: k for k, state in enumerate(mdp.states)}
    ended = {state for state, row in mdp._dynamics.items() if only_rests(state, row)}
    ends = [k for state, k in number.items() if state in ended]
    names = [f"{k}: {label_text(state)!a}" for state, k in number.items()]
    stop = len(names)
    if discount != 1:
        ends.append(stop)
        names.append(f"{stop}: where a step leads with probability 1 - gamma, which is how the discount is expressed")

    def moves(outcomes: Iterable[Outcome], scale: sympy.Expr) -> str:
        chances: dict[int, sympy.Expr] = {}
        for p, state, _ in outcomes:
            chances[number[state]] = chances.get(number[state], sympy.S.Zero) + p
        scaled = [*((k, scale * p) for k, p in chances.items()), (stop, 1 - scale)]
        return " + ".join(f"{_operand(write, p)}:(s'={k})" for k, p in scaled if p != 0)

    pairs = [(state, action) for state, some in mdp.actions.items() if state not in ended for action in some]
    guards = {(s, a): f"[{actions.get(a, '')}] s={number[s]}" for s, a in pairs}
    commands = [f"{guard} -> {moves(mdp.outcomes(*pair), discount)};" for pair, guard in guards.items()]
    commands += [f"[] s={k} -> true;" for k in ends]
    first = number[next(iter(start))] if len(start) == 1 else len(names)
    if len(start) > 1:
        names.append(f"{first}: draws the first state")
        drawn = (Outcome(p, state, sympy.S.Zero) for state, p in start.items())
        commands.append(f"[] s={first} -> {moves(drawn, sympy.S.One)};")
    if discount == 1 and kind != "chain":
        note('at gamma = 1 a model checker gives an infinite reward wherever the label "end" can be missed')
    question, structures = ([], {}) if kind == "chain" else reward_structures(mdp, pairs)
    variable = f"s : [0..{max(1, len(names) - 1)}]" + (f" init {first}" if start else "")
    parts = [
        [f"// {line}" for line in question],
        ["// The states, by their number s:", *(f"//   {name}" for name in names)],
        ["mdp" if kind == "mdp" else "dtmc"],
        [*(f"const double {name};" for name in constants.values()), *_ranges(mdp, symbols)],
        _block("module model", [f"{variable};", *commands]),
        [] if start else [f"init s<{len(mdp.states)} endinit"],
        [f'label "end" = {_any_of(ends)};'],
    ]
    for name, paid in structures.items():
        lines = [f"{guards[pair]} : {write(reward)};" for pair, reward in paid.items() if reward != 0]
        parts.append(_block(f'rewards "{name}"', lines or ["true : 0;"]))
    return "\n\n".join("\n".join(part) for part in parts if part) + "\n"


def _block(opening: str, lines: list[str]) -> list[str]:
    return [opening, *(f"  {line}" for line in lines), f"end{opening.split()[0]}"]


def _any_of(numbers: list[int]) -> str:
    """Return a guard for ascending numbers, with each run of them as a range."""
    members = set(numbers)
    runs = zip((k for k in numbers if k - 1 not in members), (k for k in numbers if k + 1 not in members), strict=True)
    return " | ".join(f"s={low}" if low == high else f"(s>={low} & s<={high})" for low, high in runs) or "false"


def _ranges(mdp: MDP, symbols: set[sympy.Symbol]) -> list[str]:
    parts = (part for part in stated(mdp.parameters, mdp.assume) if part.free_symbols & symbols)
    return [f"// The model assumes {ascii(formula_source(part))[1:-1]}" for part in parts]


def _identifiers(
    labels: Iterable[Hashable], text_of: Callable[[Hashable], str], letter: str, taken: set[str]
) -> dict[Hashable, str]:
    """Return a name for each label that is valid, no keyword, and not yet taken."""
    names = {}
    for label in labels:
        name = re.sub(r"\W", "_", text_of(label), flags=re.ASCII)
        name = name if name[:1].isalpha() else letter + name
        name = f"{name}_" if _RESERVED.fullmatch(name) else name
        names[label] = name if name not in taken else f"{name}_{len(taken)}"
        while names[label] in taken:
            names[label] += "_"
        taken.add(names[label])
    return names


def _operand(write: Callable[[sympy.Expr], str], value: sympy.Expr) -> str:
    return f"({write(value)})" if value.is_Add or value.could_extract_minus_sign() else write(value)


def _source(constants: dict[Hashable, str], value: sympy.Expr) -> str:
    write = partial(_source, constants)
    if value.is_Symbol:
        return constants[value]
    if value.is_Integer:
        return integer_text(value.p) + (".0" if abs(value.p) > _LARGEST_INTEGER else "")
    if value.is_Rational:
        return f"{write(sympy.Integer(value.p))}/{write(sympy.Integer(value.q))}"
    if value.is_Add:
        terms = sorted(map(write, value.args), key=lambda term: term.startswith("-"))
        return terms[0] + "".join(term if term.startswith("-") else f"+{term}" for term in terms[1:])
    if value.is_Mul:
        coefficient, factors = value.as_coeff_mul()
        sized = [] if abs(coefficient) == 1 else [abs(coefficient)]
        return ("-" if coefficient < 0 else "") + "*".join(_operand(write, factor) for factor in (*sized, *factors))
    if value.is_Pow and value.exp.is_Integer:
        power = _operand(write, value.base) if value.exp == -1 else f"pow({write(value.base)}, {abs(value.exp)})"
        return f"1/{power}" if value.exp < 0 else power
    raise SymdpError(f"the PRISM language has no exact form for {formula_source(value):.80}")
