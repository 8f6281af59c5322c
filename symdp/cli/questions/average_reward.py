"""The reward per step, and discounts near 1."""

from typing import Annotated

from typer import Option

import symdp
from symdp.cli.plumbing.inputs import Minimize, Model, ModelAndPolicy
from symdp.cli.plumbing.lists import state_of
from symdp.cli.plumbing.output import NumericOutput
from symdp.cli.plumbing.working import WorkedOutput

Criterion = Annotated[
    str, Option("--criterion", metavar="discounted|average", help="With average, the reward per step counts.")
]
Reference = Annotated[
    str | None, Option("--reference", metavar="STATE", help="Where the relative values are 0. Default: the last state.")
]


def long_run(model: ModelAndPolicy, output: WorkedOutput, reference: Reference = None) -> None:
    """Give a policy's reward per step (gain) and its bias.

    \b
    Examples:
      symdp long-run toymaker --policy idle
      symdp long-run toymaker --policy idle --reference bad --derive
    """
    state = state_of(model.mdp, reference)
    output.emit(symdp.long_run(model.mdp, model.policy, reference=state, **model.given))


def blackwell(model: Model, output: NumericOutput, minimize: Minimize = None) -> None:
    """Give the policy that is optimal for every γ near 1.

    It says from which γ that holds.

    \b
    Example:
      symdp blackwell puterman_two_states
    """
    output.emit(symdp.blackwell(model.mdp, minimize=minimize, **model.given))
