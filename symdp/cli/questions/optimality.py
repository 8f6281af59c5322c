"""Optimal policies, and how policies rank."""

from typing import Annotated, Any

from typer import Option

import symdp
from symdp.analysis.arguments import is_average
from symdp.analysis.average_reward.equations import without_discount
from symdp.analysis.optimality.optimal_values import Optimum
from symdp.analysis.solver.cover import SECONDS
from symdp.cli.plumbing.inputs import Between, Given, Minimize, Model, ModelAndPolicy, Over, Seconds, read_policy
from symdp.cli.plumbing.lists import Start, action_of, items_of, settings_of, start_of, state_of
from symdp.cli.plumbing.output import ActionValues, NumericOutput
from symdp.cli.plumbing.working import WorkedOutput
from symdp.cli.questions.average_reward import Criterion
from symdp.errors import SymdpError
from symdp.model.labels import Action, State
from symdp.model.mdp import MDP
from symdp.model.question import instantiate


def optimum_of(
    mdp: MDP,
    given: Given,
    over: Over = None,
    between: Between = None,
    minimize: Minimize = None,
    seconds: float = SECONDS,
    criterion: str = "discounted",
) -> object:
    """Choose among solve, solve_over and regions by the symbols that are left. For the gain, γ is not one of them."""
    question = instantiate(mdp, **given)
    symbols = (without_discount(question) if is_average(criterion) else question).domain.symbols
    asked: dict[str, Any] = {**given, "minimize": minimize, "criterion": criterion}
    if over or len(symbols) == 1:
        return symdp.solve_over(mdp, over or symbols[0], between=between, **asked)
    if between is not None:
        raise SymdpError("--between needs one parameter to vary; name it with --over, and set the others with --at")
    return symdp.regions(mdp, seconds=seconds, **asked) if symbols else symdp.solve(mdp, **asked)


def solve(
    model: Model,
    output: WorkedOutput,
    over: Over = None,
    between: Between = None,
    minimize: Minimize = None,
    seconds: Seconds = SECONDS,
    q: ActionValues = False,
    criterion: Criterion = "discounted",
) -> None:
    """Give the optimal values and actions.

    With one symbol left the answer comes in pieces, with exact breakpoints; with several, in regions.

    \b
    Examples:
      symdp solve gridworld_5x5 --gamma 0.9 --digits 1
      symdp solve russell_norvig_4x3 --gamma 1 --over r --between -3 0
      symdp solve recycling_robot
      symdp solve toymaker --criterion average --derive
    """
    if q and is_average(criterion):
        raise SymdpError("--q: the average criterion has no action values; --derive shows the test of each action")
    result = optimum_of(model.mdp, model.given, over, between, minimize, seconds, criterion)
    if q and not isinstance(result, Optimum):
        raise SymdpError("--q needs a value for every symbol; use --gamma and --at")
    output.emit(result, q=q)


def compare(
    model: ModelAndPolicy,
    output: NumericOutput,
    against: Annotated[str | None, Option(metavar="POLICY", help="The other policy. Default: an optimal one.")] = None,
    minimize: Minimize = None,
    seconds: Seconds = SECONDS,
) -> None:
    """Say where a policy beats another, or is optimal.

    \b
    Examples:
      symdp compare puterman_two_states --policy stay --against move
      symdp compare recycling_robot --policy careful
    """
    mdp, policy = model.mdp, model.policy
    if against is None:
        output.emit(symdp.is_optimal(mdp, policy, minimize=minimize, seconds=seconds, **model.given))
    else:
        other = read_policy(mdp, against)
        output.emit(symdp.compare(mdp, policy, other, minimize=minimize, seconds=seconds, **model.given))


def _limit(mdp: MDP, text: str) -> tuple[dict[tuple[State, Action], str], str]:
    listed, sign, bound = text.replace("≤", "<=").rpartition("<=")
    if not sign:
        raise SymdpError(f"--limit {text}: expected STATE:ACTION=COST, ... <= BOUND")

    def pair(written: str) -> tuple[State, Action]:
        first, colon, second = written.rpartition(":")
        if not colon:
            raise SymdpError(f"--limit: expected STATE:ACTION=COST, not {written}")
        state = state_of(mdp, first.strip())
        return state, action_of(mdp, state, second.strip())

    return settings_of(items_of(listed, "--limit"), "--limit", "STATE:ACTION=COST", pair), bound


def linear_program(
    model: Model,
    output: WorkedOutput,
    start: Start = None,
    limit: Annotated[
        list[str] | None,
        Option(metavar="'STATE:ACTION=COST, ... <= BOUND'", help="Bound a discounted cost. Repeatable."),
    ] = None,
    minimize: Minimize = None,
) -> None:
    """Give the linear program, its dual, and their solutions.

    With limits on other costs, the best policy may be random.

    \b
    Examples:
      symdp linear-program toymaker --gamma 0.9 --start good
      symdp linear-program toymaker --gamma 0.9 --start good --limit 'good:advertise=1, bad:research=2 <= 5'
    """
    first, limits = start_of(model.mdp, start), [_limit(model.mdp, text) for text in limit or ()]
    output.emit(symdp.linear_program(model.mdp, start=first, limits=limits, minimize=minimize, **model.given))
