"""Learning from episodes, and with features."""

from collections.abc import Hashable
from typing import Annotated, cast

from typer import Argument, Option

import symdp
from symdp.analysis.learning.experience import Method
from symdp.cli.plumbing.inputs import ModelAndPolicy, Values, read_policy
from symdp.cli.plumbing.lists import TABLE_HELP, Start, items_of, read_table, settings_of, start_of
from symdp.cli.plumbing.output import Save
from symdp.cli.plumbing.working import WorkedOutput
from symdp.errors import SymdpError
from symdp.formats.disk import as_path
from symdp.formats.files.observations import read_by_state, read_episodes
from symdp.formats.names import state_names
from symdp.model.dynamics import ONLY_ACTION
from symdp.syntax.commas import outer_items

Episodes = Annotated[
    list[str], Argument(metavar="EPISODES...", help="Files of episodes, or episodes as 'S0, A0, R1, S1'.")
]
NoActions = Annotated[bool, Option("--no-actions", help="Episodes are S0, R1, S1, R2, ...")]
Offered = Annotated[
    str | None,
    Option("--actions", metavar="ACTION,...", help="What could have been tried. Default: all that were seen."),
]

_END = "end"


def approximate(
    model: ModelAndPolicy,
    output: WorkedOutput,
    features: Annotated[
        str | None, Option(metavar="TABLE", help="Each state's features: a file, or 'a=[1, 0], b=[1, 2]'.")
    ] = None,
    group: Annotated[
        list[str] | None, Option(metavar="STATE,...", help="States that share one weight. Repeatable.")
    ] = None,
    method: Annotated[str, Option(metavar="td|least-squares|bellman-error", help="Which weights to give.")] = "td",
    weighting: Annotated[
        str, Option("--weighting", metavar="WEIGHTING", help=f"on-policy, discounted, uniform, {TABLE_HELP}")
    ] = "on-policy",
    behaviour: Annotated[
        str | None, Option("--behaviour", "--behavior", metavar="POLICY", help="The policy that visits the states.")
    ] = None,
    lam: Annotated[str, Option("--lambda", "--lam", metavar="VALUE", help="The lambda of TD(lambda).")] = "0",
    start: Start = None,
    greedy: Annotated[bool, Option("--loss", help="Give the loss of acting greedily on the result.")] = False,
) -> None:
    """Fit a policy's values with features, or groups of states.

    \b
    Examples:
      symdp approximate random_walk --gamma 1 --group A,B --group C,D,E
      symdp approximate racing_car --policy best --gamma 0.5 --features 'cool=2, warm=1' --derive
      symdp approximate toymaker --policy invest --behaviour idle --features 'good=2, bad=1' --lambda 1/2
    """
    mdp = model.mdp
    states, is_table = state_names(mdp), "=" in weighting or as_path(weighting)
    fit = symdp.approximate(
        mdp,
        model.policy,
        None if features is None else read_by_state(mdp, features, "--features"),
        method=method.replace("-", "_"),
        groups=[states.find_all([text]) for text in group] if group else None,
        weighting=read_table(mdp, weighting, "--weighting") or {} if is_table else weighting.replace("-", "_"),
        behaviour=read_policy(mdp, behaviour),
        lam=lam,
        start=start_of(mdp, start),
        **model.given,
    )
    output.emit(fit.greedy_loss() if greedy else fit)


def _with_actions(episodes: list[list[str]]) -> list[list[str]]:
    """Turn S0, R1, S1, R2, ... into steps of one action. An episode that ends with a reward gets an end."""
    if any(len(items) % 2 == 0 for items in episodes) and any(_END in items[:-1:2] for items in episodes):
        raise SymdpError(f"a state is called {_END!r}, so name the last state of each episode")
    whole = (items if len(items) % 2 else [*items, _END] for items in episodes)
    return [[x for k, item in enumerate(items) for x in ([ONLY_ACTION, item] if k % 2 else [item])] for items in whole]


def _episodes(texts: list[str], no_actions: bool, last_action: bool = False) -> list[list[str]]:
    read = [episode for text in texts for episode in read_episodes(text)]
    for k, items in enumerate(read, 1):
        if not no_actions and len(items) % 3 not in ((1, 2) if last_action else (1,)):
            cause = f"expected S0, A0, R1, S1, ... with a state last, not {len(items)} items"
            raise SymdpError(f"episode {k}: {cause}; if there are no actions, say --no-actions")
    return _with_actions(read) if no_actions else read


def estimate(
    episodes: Episodes,
    values: Values,
    output: WorkedOutput,
    no_actions: NoActions = False,
    actions: Offered = None,
    save: Save = None,
) -> None:
    """Give the likeliest model of episodes, and their values.

    The model is that of maximum likelihood, and the Monte Carlo values stand beside it.

    A text file has one episode on each line. JSON and CSV are read as `symdp sample` writes them.

    \b
    Examples:
      symdp estimate 'a, left, 0, b, left, 1, end' 'b, right, 2, end'
      symdp estimate --no-actions --gamma 1 A,0,B,0 B,1 B,1 B,1 B,1 B,1 B,1 B,0
    """
    offered = None if actions is None else items_of(actions, "--actions")
    model = symdp.estimate(_episodes(episodes, no_actions), actions=offered, **values.given)
    if save:
        symdp.save(model, save)
    output.emit(model)


def _entries(settings: list[str] | None, flag: str) -> dict[Hashable, str]:
    def entry(text: str) -> Hashable:
        labels = tuple(outer_items(text))
        return labels if labels[1:] else text

    return settings_of(settings, flag, "STATE=VALUE or STATE,ACTION=VALUE", entry)


def learn(
    episodes: Episodes,
    method: Annotated[
        str,
        Option("--method", metavar="METHOD", help="td, monte-carlo, first-visit, sarsa, expected-sarsa or q-learning."),
    ],
    alpha: Annotated[str, Option(metavar="VALUE", help="The step size: a number, a symbol, or 1/n.")],
    values: Values,
    output: WorkedOutput,
    initial: Annotated[
        list[str] | None, Option(metavar="[STATE[,ACTION]=]VALUE", help="The first table. Repeatable.")
    ] = None,
    policy: Annotated[
        list[str] | None,
        Option(metavar="0.1-greedy|uniform|STATE,ACTION=P", help="What expected SARSA averages over. Repeatable."),
    ] = None,
    n: Annotated[int | None, Option("--n", help="Use n-step returns.")] = None,
    lam: Annotated[str | None, Option("--lambda", "--lam", metavar="VALUE", help="Use eligibility traces.")] = None,
    no_actions: NoActions = False,
    actions: Offered = None,
) -> None:
    """Replay episodes through TD, SARSA, Q-learning and more.

    \b
    Examples:
      symdp learn 'a, left, 0, b, left, 1, end' 'b, right, 2, end' --method q-learning --alpha 0.5 --gamma 0.9
      symdp learn --no-actions C,0,B,0,A,0 --method td --alpha 0.1 --gamma 1 --initial 0.5 --derive
    """
    choices: dict[Hashable, dict[Hashable, str]] = {}
    for pair, p in _entries(policy, "--policy").items() if policy and "=" in "".join(policy) else ():
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise SymdpError(f"--policy: expected STATE,ACTION=PROBABILITY, not {pair}={p}")
        choices.setdefault(pair[0], {})[pair[1]] = p
    one_value = initial and len(initial) == 1 and "=" not in initial[0]
    result = symdp.learn(
        _episodes(episodes, no_actions, last_action=True),
        cast("Method", method.lower().replace("-", "_")),
        alpha=alpha,
        initial=initial[0] if initial and one_value else _entries(initial, "--initial"),
        actions=None if actions is None else items_of(actions, "--actions"),
        policy=choices or (policy[-1] if policy else None),
        n=n,
        lam=lam,
        **values.given,
    )
    output.emit(result)
