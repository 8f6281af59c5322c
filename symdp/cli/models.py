"""Showing, converting and rewriting a model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import symdp
from symdp import catalog
from symdp.cli.plumbing.inputs import ModelAndPolicy, Reading, Source
from symdp.cli.plumbing.lists import action_of, items_of, settings_of, state_of, table_of
from symdp.cli.plumbing.output import Compact, Output, Save
from symdp.errors import SymdpError
from symdp.formats.registry import endings
from symdp.model.labels import Action, State
from symdp.model.mdp import MDP
from symdp.model.processes import MRP
from symdp.model.question import instantiate


def models(
    reading: Reading,
    output: Output,
    model: Annotated[str | None, Argument(metavar="[MODEL]", help="Show this model's table instead.")] = None,
    compact: Compact = False,
) -> None:
    """List the built-in models, or show one model.

    \b
    Examples:
      symdp models
      symdp models recycling_robot --format latex
    """
    if model is not None:
        output.emit(reading.open(model), compact=compact)
    elif output.chosen != "text":
        raise SymdpError("the list of models is plain text; name a model to have it in another format")
    else:
        width = max(map(len, catalog.names()))
        output.write("".join(f"{name:{width}}  {catalog.describe(name)}\n" for name in catalog.names()))


def inspect(model: ModelAndPolicy, output: Output) -> None:
    """Show the classes of states, and whether episodes end.

    \b
    Example:
      symdp inspect racing_car --policy slow
    """
    output.emit(symdp.structure(model.mdp, model.policy, **model.given))


def convert(
    model: ModelAndPolicy,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help=f"A {endings('save')} file.")],
) -> None:
    """Save a model in another format.

    With --policy, save the reward process that the policy makes of it.

    \b
    Examples:
      symdp convert recycling_robot -o robot.yaml
      symdp convert table.csv --terminal done --gamma 0.9 -o model.json
      symdp convert recycling_robot --policy careful -o robot.prism
      symdp convert storm.drn --terminal goal --rewards time -o model.yaml
    """
    policies = [] if model.policy is None else [model.policy]
    question = instantiate(model.mdp, *policies, **model.given)
    symdp.save(MRP.from_policy(question.mdp, *question.policies) if policies else question.mdp, output)


def _pair(mdp: MDP, text: str) -> tuple[State, Action]:
    texts = items_of(text, "--on-action")
    if len(texts) != 2:
        raise SymdpError(f"--on-action {text}: expected STATE,ACTION=VALUE")
    state = state_of(mdp, texts[0])
    return state, action_of(mdp, state, texts[1])


def rewrite(
    source: Source,
    output: Output,
    continuing: Annotated[bool, Option("--continuing", help="Make terminal states absorbing.")] = False,
    episodic: Annotated[bool, Option("--episodic", help="Make absorbing states terminal.")] = False,
    on_leaving: Annotated[
        list[str] | None, Option(metavar="STATE=VALUE", help="Pay R(s) on leaving s. Repeatable.")
    ] = None,
    on_entering: Annotated[
        list[str] | None, Option(metavar="STATE=VALUE", help="Pay R(s) on entering s. Repeatable.")
    ] = None,
    on_action: Annotated[
        list[str] | None, Option(metavar="STATE,ACTION=VALUE", help="Pay r(s, a). Repeatable.")
    ] = None,
    save: Save = None,
) -> None:
    """Rewrite a model's ends, or its rewards.

    Rewards given by state or by action replace all of the model's own.

    \b
    Examples:
      symdp rewrite random_walk --continuing
      symdp rewrite random_walk --on-leaving right_end=1 --save walk.yaml
    """
    paid = bool(on_leaving or on_entering or on_action)
    if continuing and episodic:
        raise SymdpError("--continuing and --episodic undo each other; give one")
    if not (continuing or episodic or paid):
        raise SymdpError("say what to rewrite: --continuing, --episodic, --on-leaving, --on-entering or --on-action")
    mdp = symdp.as_episodic(source.mdp) if episodic else source.mdp
    if paid:
        leaving, entering = table_of(mdp, on_leaving, "--on-leaving"), table_of(mdp, on_entering, "--on-entering")
        by_pair = settings_of(on_action, "--on-action", "STATE,ACTION=VALUE", lambda text: _pair(mdp, text))
        mdp = symdp.with_rewards(mdp, on_leaving=leaving, on_entering=entering, on_action=by_pair or None)
    if continuing:
        mdp = symdp.as_continuing(mdp)
    if save:
        symdp.save(mdp, save)
    output.emit(mdp)
