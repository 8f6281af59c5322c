"""The Markov chain that a policy makes."""

from typing import Annotated

from typer import Option

import symdp
from symdp.cli.plumbing.inputs import ModelAndPolicy
from symdp.cli.plumbing.lists import Start, start_of, state_of
from symdp.cli.plumbing.working import WorkedOutput
from symdp.errors import SymdpError


def chain(
    model: ModelAndPolicy,
    output: WorkedOutput,
    start: Start = None,
    steps: Annotated[int | None, Option(metavar="N", help="Give the N-step probabilities instead.")] = None,
    hit: Annotated[
        list[str] | None, Option(metavar="STATE", help="Give hitting probabilities and times. Repeatable.")
    ] = None,
    successor: Annotated[bool, Option("--successor", help="Give (I - gamma P)^-1 instead.")] = False,
) -> None:
    """Analyse the Markov chain that a policy makes.

    It gives closed classes and periods, stationary and limiting distributions, absorption probabilities, the
    episode's length, the fundamental matrix and visit counts.

    \b
    Examples:
      symdp chain random_walk --gamma 1
      symdp chain recycling_robot --policy careful --steps 2
      symdp chain student_mrp --hit pass --derive
      symdp chain toymaker --policy idle --successor
    """
    if successor and (hit or steps is not None):
        raise SymdpError("--successor gives a table of its own, so it cannot go with --hit or --steps")
    if steps is not None and (hit or output.working):
        raise SymdpError(f"--steps gives a table of its own, so it cannot go with {'--hit' if hit else '--derive'}")
    whole = symdp.chain(model.mdp, model.policy, start=start_of(model.mdp, start), **model.given)
    if successor:
        output.emit(whole.successor_table)
    elif steps is not None:
        output.emit(whole.after(steps))
    else:
        output.emit(whole.hitting([state_of(model.mdp, text) for text in hit]) if hit else whole)


def on_policy(
    model: ModelAndPolicy,
    output: WorkedOutput,
    start: Start = None,
    discounted: Annotated[bool, Option("--discounted", help="Count a visit at time t as gamma^t.")] = False,
) -> None:
    """Give the share of time spent in each state.

    \b
    Example:
      symdp on-policy student_mrp --start c1 --digits 3
    """
    first = start_of(model.mdp, start)
    output.emit(
        symdp.on_policy_distribution(model.mdp, model.policy, start=first, discounted=discounted, **model.given)
    )
