r"""Look-ups such as \mdpvalue{high}, which keep the numbers in a lecturer's own LaTeX file in step with a model."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import product

import sympy

from symdp.algebra.numbers.field import Point
from symdp.analysis.evaluation.values import Evaluation
from symdp.analysis.optimality.optimal_values import Optimum
from symdp.analysis.optimality.over_parameter import PiecewiseOptimum
from symdp.errors import SymdpError
from symdp.model.mdp import MDP
from symdp.model.validation import name_of
from symdp.present.parts.policies import action_list, arrivals
from symdp.present.working.decimals import Decimals
from symdp.typeset.formula.abbreviate import where_clause
from symdp.typeset.formula.escape import label_text, visible
from symdp.typeset.formula.from_sympy import decimal, formula
from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers import LATEX

_Entry = tuple[str, tuple[Hashable, ...], Node]  # a look-up's name, its arguments, and what it prints

_ARGUMENTS = {
    "value": "{state}",
    "decimal": "{state}",
    "action": "{state}",
    "q": "{state}{action}",
    "qdecimal": "{state}{action}",
    "reward": "{state}{action}",
    "probability": "{state}{action}{next state}",
    "parameter": "{name}",
    "breakpoint": "{number}",
    "gamma": "",
    "conditions": "",
}
_PLUMBING = r"""\providecommand{\symdpdefine}[2]{\expandafter\gdef\csname symdp \detokenize{#1}\endcsname{#2}}
\providecommand{\symdplookup}[1]{\ifcsname symdp \detokenize{#1}\endcsname
  \ensuremath{\csname symdp \detokenize{#1}\endcsname}\else
  \PackageError{symdp}{There is no \detokenize{#1}}{Check the name, or run symdp macros again.}\fi}"""
_ESCAPES = str.maketrans({"\\": r"\textbackslash{}", "^": r"\^{}", **{c: "\\" + c for c in "%#{}"}})


def macros(
    result: Evaluation | Optimum | PiecewiseOptimum, *, prefix: str, digits: int, q: bool, decimals: bool
) -> str:
    r"""Return a file to \input. Each look-up works in text and in maths, and stops LaTeX at an unknown name."""
    if not re.fullmatch("[A-Za-z]+", prefix):
        raise SymdpError(f"prefix: the name of a LaTeX command has only the letters a to z, not {prefix!r:.40}")
    lines = ["% Written by symdp macros, so do not edit it. It needs amsmath.", _PLUMBING, ""]
    for name, arguments in _ARGUMENTS.items():
        count = arguments.count("{")
        key = prefix + name + "".join(f"{{#{k}}}" for k in range(1, count + 1))
        lines.append(
            rf"\providecommand{{\{prefix}{name}}}[{count}]{{\symdplookup{{{key}}}}} % {arguments}".rstrip("% ")
        )
    lines.append("")
    owners: dict[str, tuple[Hashable, ...]] = {}
    aliases = defaultdict(list)
    for alias, label in result.mdp.aliases.items():
        aliases[label].append(alias)
    for name, labels, node in (*_of_result(result, digits, q), *_of_model(result.mdp, result.at)):
        latex = LATEX.write(where_clause(Decimals(None).line(node) if decimals else node))
        for keys in product(*(_keys([label_text(label), *aliases[label]]) for label in labels)):
            key = prefix + name + "".join(f"{{{key}}}" for key in keys)
            if (other := owners.setdefault(key, labels)) != labels:
                raise SymdpError(f"{other!r} and {labels!r} would both be \\{key}; rename one of them")
            lines.append(rf"\symdpdefine{{{key}}}{{{latex}}}")
    return "\n".join([*lines, ""])


def _keys(names: list[str]) -> list[str]:
    r"""Return the ways to type some names in an argument, where _, & and $ may have a backslash or not."""
    typed = [" ".join(visible(name).split()).translate(_ESCAPES) for name in names]
    return list(dict.fromkeys([*typed, *(re.sub("[_&$]", r"\\\g<0>", name) for name in typed)]))


def _of_result(result: Evaluation | Optimum | PiecewiseOptimum, digits: int, q: bool) -> Iterator[_Entry]:
    gamma = result.mdp.gamma

    def number(exact: str, rounded: str, labels: tuple[Hashable, ...], value: sympy.Expr) -> Iterator[_Entry]:
        yield exact, labels, formula(value, gamma)
        if near := decimal(value, digits):
            yield rounded, labels, near.node

    yield "conditions", (), formula(result.conditions, gamma)
    for state, value in result.v.items():
        yield from number("value", "decimal", (state,), value)
    if isinstance(result, PiecewiseOptimum):
        if q:
            raise SymdpError(f"--q: the optimal policy depends on {name_of(result.parameter)}, so give that a value")
        yield from (("breakpoint", (k,), formula(point)) for k, point in enumerate(result.breakpoints, 1))
        return
    for state, actions in (result.actions if isinstance(result, Optimum) else result.policy).items():
        if actions:
            yield "action", (state,), action_list(actions)
    for pair in result.q if q else ():
        yield from number("q", "qdecimal", pair, result.q[pair])


def _of_model(mdp: MDP, at: Point) -> Iterator[_Entry]:
    yield "gamma", (), formula(mdp.gamma)
    for symbol, value in ({symbol: symbol for symbol in mdp.symbols} | dict(at)).items():
        yield "parameter", (name_of(symbol),), formula(value)
    for state in mdp.states:
        for action in mdp.actions[state]:
            yield "reward", (state, action), formula(mdp.r(state, action), mdp.gamma)
            for target, chance in arrivals(mdp, state, action).items():
                yield "probability", (state, action, target), formula(chance, mdp.gamma)
