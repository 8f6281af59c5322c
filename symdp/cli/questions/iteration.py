"""Planning step by step: sweeps, rounds, finite horizons and greedy policies."""

from typing import Annotated, Any

from typer import Option

import symdp
from symdp.analysis.iteration.value_iteration import Iteration
from symdp.cli.plumbing.inputs import Minimize, Model, ModelAndPolicy, read_policy
from symdp.cli.plumbing.lists import TABLE_HELP, items_of, read_table, state_of
from symdp.cli.plumbing.working import WorkedOutput
from symdp.cli.questions.average_reward import Criterion, Reference
from symdp.errors import SymdpError
from symdp.formats.names import state_names

_USUAL_SWEEPS = 3


def _sweeps(text: str | None) -> int | list[int]:
    items = [str(_USUAL_SWEEPS)] if text is None else items_of(text.removesuffix(","), "--sweeps")
    if not items or not all(item.isdecimal() and len(item) < 100 for item in items):
        raise SymdpError(f"--sweeps: expected a whole number of 0 or more, or a list such as 0,1,10, not {text!r:.80}")
    return list(map(int, items)) if "," in (text or "") else int(items[0])


def _asked(model: ModelAndPolicy, criterion: str, reference: str | None) -> dict[str, Any]:
    return {**model.given, "criterion": criterion, "reference": state_of(model.mdp, reference)}


def iterate(
    model: ModelAndPolicy,
    output: WorkedOutput,
    sweeps: Annotated[
        str | None, Option(metavar="N|K,K,...", help="Show sweeps 0 to N, or those listed. Default: 3.")
    ] = None,
    initial: Annotated[str | None, Option(metavar="TABLE", help=f"The first table: {TABLE_HELP}")] = None,
    in_place: Annotated[bool, Option("--in-place", help="Use each new value at once.")] = False,
    order: Annotated[str | None, Option(metavar="STATE,...", help="Sweep in place, in this order.")] = None,
    errors: Annotated[bool, Option("--errors", help="Show the errors, and the bound for stopping.")] = False,
    greedy: Annotated[bool, Option("--greedy", help="Show the greedy actions.")] = False,
    settling: Annotated[
        bool, Option("--settling", help="Find the first sweep from which the greedy policy stays optimal.")
    ] = False,
    minimize: Minimize = None,
    criterion: Criterion = "discounted",
    reference: Reference = None,
) -> None:
    """Give the sweeps of value iteration or policy evaluation.

    With --policy they evaluate that policy.

    \b
    Examples:
      symdp iterate gridworld_4x4 --policy uniform --gamma 1 --sweeps 0,1,2,3,10 --greedy --digits 1
      symdp iterate racing_car --gamma 1 --sweeps 2 --derive
      symdp iterate toymaker --gamma 0.9 --sweeps 5 --derive --rounded 2
      symdp iterate left_right --gamma 0.9 --settling
      symdp iterate toymaker --criterion average --sweeps 4 --digits 3
    """
    if settling and (errors or greedy or output.working):
        raise SymdpError("--settling gives a report of its own, so it cannot go with --errors, --greedy or --derive")
    wanted, mdp = _sweeps(sweeps), model.mdp
    first = read_table(mdp, initial, "--initial")
    manner = in_place if order is None else state_names(mdp).find_all([order])
    run = symdp.iterate(
        mdp, model.policy, initial=first, in_place=manner, minimize=minimize, **_asked(model, criterion, reference)
    )
    if not isinstance(run, Iteration):
        if errors or settling:
            raise SymdpError(
                "--criterion average shows bounds on the gain, so it cannot go with --errors or --settling"
            )
        output.emit(run.table(wanted))
    elif not settling:
        output.emit(run.table(wanted, errors=errors, greedy=greedy))
    elif sweeps is None:
        output.emit(run.settling())
    else:
        output.emit(run.settling(wanted if isinstance(wanted, int) else max(wanted)))


def policy_iteration(
    model: ModelAndPolicy,
    output: WorkedOutput,
    minimize: Minimize = None,
    criterion: Criterion = "discounted",
    reference: Reference = None,
) -> None:
    """Give the rounds of policy iteration.

    It starts from --policy, or else from the uniform one.

    \b
    Examples:
      symdp policy-iteration racing_car --policy slow --gamma 0.5 --derive
      symdp policy-iteration toymaker --policy idle --criterion average --derive
    """
    output.emit(
        symdp.policy_iteration(model.mdp, model.policy, minimize=minimize, **_asked(model, criterion, reference))
    )


def horizon(
    model: Model,
    output: WorkedOutput,
    steps: Annotated[int, Option("--horizon", metavar="N", help="How many steps there are.")],
    policy: Annotated[
        list[str] | None,
        Option("--policy", metavar="POLICY", help="A policy to follow, or repeated, one for each time."),
    ] = None,
    final: Annotated[str | None, Option(metavar="TABLE", help=f"The values at the end: {TABLE_HELP}")] = None,
    minimize: Minimize = None,
) -> None:
    """Give the values and the best actions over N steps.

    \b
    Examples:
      symdp horizon toymaker --horizon 4 --gamma 1
      symdp horizon racing_car --horizon 2 --policy slow --final 'cool=10' --derive
    """
    policies = [read_policy(model.mdp, text) for text in policy or ()] or [None]
    followed, last = policies if policies[1:] else policies[0], read_table(model.mdp, final, "--final")
    output.emit(symdp.finite_horizon(model.mdp, followed, horizon=steps, final=last, minimize=minimize, **model.given))


def greedy_loss(
    model: Model,
    output: WorkedOutput,
    values: Annotated[str, Option(metavar="TABLE", help=f"The values to act on: {TABLE_HELP}")],
    minimize: Minimize = None,
) -> None:
    """Give what is lost by acting greedily on given values.

    \b
    Example:
      symdp greedy-loss left_right --gamma 0.9 --values 'top=9, l=10, r=9'
    """
    table = read_table(model.mdp, values, "--values") or {}
    output.emit(symdp.greedy_loss(model.mdp, table, minimize=minimize, **model.given))
