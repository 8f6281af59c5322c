"""The working that leads to a result."""

from typing import Annotated

from typer import Argument, Option

import symdp
from symdp.analysis.solver.cover import SECONDS
from symdp.cli.plumbing.inputs import (
    MODEL_HELP,
    Between,
    Minimize,
    Over,
    PolicyOption,
    Reading,
    Seconds,
    Values,
    read_policy,
)
from symdp.cli.plumbing.lists import state_of, table_of
from symdp.cli.plumbing.output import ActionValues
from symdp.cli.plumbing.working import DerivationOutput
from symdp.cli.questions.optimality import optimum_of
from symdp.errors import SymdpError
from symdp.present.working.general import GENERAL


def _refuse(reason: str, **flags: object) -> None:
    for flag, value in flags.items():
        if value not in (None, False):
            raise SymdpError(f"--{flag} {reason}")


def derive(
    values: Values,
    reading: Reading,
    output: DerivationOutput,
    model: Annotated[str | None, Argument(metavar="[MODEL]", help=MODEL_HELP)] = None,
    policy: PolicyOption = None,
    optimal: Annotated[bool, Option("--optimal", help="Derive the optimal values instead.")] = False,
    general: Annotated[str | None, Option(metavar="NAME", help=f"With no model: one of {', '.join(GENERAL)}.")] = None,
    over: Over = None,
    between: Between = None,
    minimize: Minimize = None,
    seconds: Seconds = SECONDS,
    q: ActionValues = False,
    state: Annotated[str | None, Option("--state", metavar="STATE", help="Show this state's backup alone.")] = None,
    value: Annotated[
        list[str] | None, Option(metavar="STATE=VALUE", help="A value to back up from. Repeatable.")
    ] = None,
) -> None:
    """Derive values, or a general equation, step by step.

    \b
    Examples:
      symdp derive left_right --policy right --document -o notes.tex
      symdp derive left_right --optimal --notation silver
      symdp derive student_mdp --policy uniform --gamma 0.9 --rounded 2
      symdp derive gridworld_5x5 --policy uniform --gamma 0.9 --state r2c2 --decimals --digits 1
      symdp derive --general bellman_v --detail full
    """
    if not optimal:
        _refuse("needs --optimal", over=over, between=between, minimize=minimize, maximize=minimize is False)
    if model is None:
        if general is None:
            raise SymdpError(f"give a model, or --general with one of {', '.join(GENERAL)}")
        _refuse("needs a model", **vars(values), **vars(reading), policy=policy, optimal=optimal, state=state)
        _refuse("needs a model", q=q, value=value)
        output.emit_working(general)
        return
    _refuse("is about every model, so give none", general=general)
    mdp = values.watching(reading.open(model))
    label, backed_up = state_of(mdp, state), table_of(mdp, value, "--value")
    result: object
    if optimal:
        _refuse("cannot go with --optimal, which finds the policy", policy=policy)
        result = optimum_of(mdp, values.given, over, between, minimize, seconds)
    else:
        result = symdp.evaluate(mdp, read_policy(mdp, policy), **values.given)
    output.emit_working(result, q=q, state=label, values=backed_up)
