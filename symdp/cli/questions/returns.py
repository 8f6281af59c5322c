"""Episodes and their returns."""

from typing import Annotated

from typer import Argument, Option

import symdp
from symdp.cli.plumbing.inputs import ModelAndPolicy, Values
from symdp.cli.plumbing.lists import Start, items_of, start_of, steps_of
from symdp.cli.plumbing.output import NumericOutput, Output
from symdp.cli.plumbing.working import WorkedOutput
from symdp.errors import SymdpError


def returns(
    values: Values,
    output: WorkedOutput,
    rewards: Annotated[str | None, Option(metavar="R1,R2,...", help="The first rewards.")] = None,
    repeat: Annotated[str | None, Option(metavar="R,...", help="Rewards that then repeat for ever.")] = None,
) -> None:
    """Give every return G_t of a sequence of rewards.

    \b
    Examples:
      symdp returns --rewards -1,2,6,3,2 --gamma 0.5 --derive
      symdp returns --rewards 2 --repeat 7 --gamma 0.9
    """
    if rewards is None and repeat is None:
        raise SymdpError("give the rewards, as in --rewards 1,0,2 or --repeat 1")
    output.emit(symdp.returns(items_of(rewards, "--rewards"), repeat=items_of(repeat, "--repeat"), **values.given))


def replay(
    model: ModelAndPolicy,
    output: WorkedOutput,
    trajectory: Annotated[str, Argument(metavar="TRAJECTORY", help="S0, A0, R1, S1, ... with a state last.")],
) -> None:
    """Give a trajectory's probability and its returns.

    \b
    Example:
      symdp replay recycling_robot "high, search, r_search, low, recharge, 0, high" --policy careful
    """
    steps = steps_of(model.mdp, trajectory, "trajectory")
    output.emit(symdp.replay(model.mdp, steps, model.policy, **model.given))


def sample(
    model: ModelAndPolicy,
    output: Output,
    episodes: Annotated[int, Option(metavar="N", help="How many episodes to draw.")] = 1,
    steps: Annotated[int | None, Option(metavar="N", help="Stop each episode after N steps.")] = None,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same episodes.")] = 0,
    start: Start = None,
) -> None:
    """Draw episodes at random.

    \b
    Example:
      symdp sample random_walk --episodes 3 --seed 1
    """
    mdp, first = model.mdp, start_of(model.mdp, start)
    output.emit(symdp.sample(mdp, model.policy, episodes=episodes, steps=steps, seed=seed, start=first, **model.given))


def distribution(
    model: ModelAndPolicy,
    output: NumericOutput,
    horizon: Annotated[int, Option(metavar="N", help="How many rewards count.")],
    start: Start = None,
) -> None:
    """Give the distribution of the return over N steps.

    \b
    Example:
      symdp distribution random_walk --horizon 5
    """
    first = start_of(model.mdp, start)
    output.emit(symdp.return_distribution(model.mdp, model.policy, horizon=horizon, start=first, **model.given))


def variance(model: ModelAndPolicy, output: WorkedOutput) -> None:
    """Give the variance of the return in closed form.

    \b
    Example:
      symdp variance random_walk --gamma 1 --derive
    """
    output.emit(symdp.return_variance(model.mdp, model.policy, **model.given))
