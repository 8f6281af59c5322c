"""The values of a policy."""

from typing import Annotated

from typer import Argument, Option

import symdp
from symdp.cli.plumbing.inputs import Model, ModelAndPolicy, read_policy
from symdp.cli.plumbing.output import ActionValues, Compact, NumericOutput
from symdp.cli.plumbing.working import WorkedOutput


def evaluate(model: ModelAndPolicy, output: NumericOutput, q: ActionValues = False, compact: Compact = False) -> None:
    """Give a policy's values in closed form.

    \b
    Examples:
      symdp evaluate recycling_robot --policy careful --at alpha=1/2
      symdp evaluate gridworld_5x5 --policy uniform --gamma 0.9 --digits 1
      symdp evaluate table.csv --terminal done --policy 'high=search, low=wait'
    """
    output.emit(symdp.evaluate(model.mdp, model.policy, **model.given), q=q, compact=compact)


def mix(
    model: Model,
    output: WorkedOutput,
    first: Annotated[str, Argument(metavar="POLICY", help="A policy, as --policy takes it elsewhere.")],
    second: Annotated[
        str | None, Argument(metavar="[OTHER]", help="The policy to mix in. Default: any action, equally.")
    ] = None,
    weight: Annotated[str, Option(metavar="VALUE", help="The probability of following OTHER.")] = "epsilon",
    q: ActionValues = False,
) -> None:
    """Evaluate an epsilon-greedy or a mixed policy.

    \b
    Examples:
      symdp mix left_right right
      symdp mix left_right left right --weight w
    """
    mdp = model.mdp
    main, other = read_policy(mdp, first), read_policy(mdp, second)
    mixed = symdp.epsilon_greedy(mdp, main, weight) if other is None else symdp.mix(mdp, main, other, weight)
    output.emit(symdp.evaluate(mdp, mixed, **model.given), q=q)
