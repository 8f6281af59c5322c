"""How values follow a parameter, or a change of the rewards."""

from typing import Annotated

from typer import Option

import symdp
from symdp.analysis.sensitivity.reward_change import SECONDS
from symdp.cli.plumbing.inputs import Between, Minimize, ModelAndPolicy, Seconds
from symdp.cli.plumbing.lists import Start, start_of, state_of, table_of
from symdp.cli.plumbing.output import NumericOutput, Save
from symdp.cli.plumbing.working import WorkedOutput


def best_parameter(
    model: ModelAndPolicy,
    output: NumericOutput,
    over: Annotated[str, Option(metavar="NAME", help="The parameter that varies.")],
    state: Annotated[str | None, Option(help="The state to do best in. Default: the start.")] = None,
    between: Between = None,
    minimize: Minimize = None,
) -> None:
    """Give the best value of one parameter of a policy.

    \b
    Example:
      symdp best-parameter short_corridor --policy coin --over p --digits 3
    """
    mdp, label = model.mdp, state_of(model.mdp, state)
    best = symdp.best_parameter(mdp, model.policy, over, state=label, between=between, minimize=minimize, **model.given)
    output.emit(best)


def change_rewards(
    model: ModelAndPolicy,
    output: WorkedOutput,
    add: Annotated[str, Option(metavar="VALUE", help="Add this to every reward.")] = "0",
    scale: Annotated[str, Option(metavar="VALUE", help="Multiply every reward by this first.")] = "1",
    potential: Annotated[
        list[str] | None, Option(metavar="STATE=VALUE", help="Shape with this potential. Repeatable.")
    ] = None,
    assume: Annotated[
        list[str] | None, Option(metavar="CONDITION", help="Narrow a symbol, as in 'k > 0'. Repeatable.")
    ] = None,
    minimize: Minimize = None,
    seconds: Seconds = SECONDS,
    save: Save = None,
) -> None:
    """Shift, scale or shape the rewards, and compare.

    It compares a policy's values, or else the optimal ones, and says whether the optimal actions stay the same.

    \b
    Examples:
      symdp change-rewards gridworld_5x5 --add c
      symdp change-rewards racing_car --add c --gamma 1/2 --policy best
    """
    change = symdp.change_rewards(
        model.mdp,
        model.policy,
        add=add,
        scale=scale,
        potential=table_of(model.mdp, potential, "--potential"),
        assume=assume or (),
        minimize=minimize,
        seconds=seconds,
        **model.given,
    )
    if save:
        symdp.save(change.changed, save)
    output.emit(change)


def gradient(model: ModelAndPolicy, output: WorkedOutput, start: Start = None) -> None:
    """Give the derivatives of a policy's value from the start.

    There is one for each symbol, those set with --at too, and for each preference of a softmax policy.

    \b
    Examples:
      symdp gradient short_corridor --policy coin
      symdp gradient toymaker --policy uniform --start good --gamma 0.9 --derive
    """
    output.emit(symdp.gradient(model.mdp, model.policy, start=start_of(model.mdp, start), **model.given))
