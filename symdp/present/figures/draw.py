"""`draw`: which figure goes with which thing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from symdp.algebra.signs.line import runs_where, span
from symdp.analysis.arguments import read_values
from symdp.analysis.evaluation.values import Evaluation
from symdp.analysis.iteration.greedy import greedy
from symdp.analysis.iteration.value_iteration import Iterate, Iteration, Sweeps
from symdp.analysis.optimality.optimal_values import Optimum
from symdp.analysis.optimality.over_parameter import PiecewiseOptimum, range_of
from symdp.analysis.optimality.regions import Regions
from symdp.errors import LabelError, SymdpError
from symdp.model.labels import Action, State, is_label, unknown
from symdp.model.mdp import MDP, Number, PolicyLike
from symdp.model.policy import Policy
from symdp.model.question import At, Question, instantiate, minimizes
from symdp.model.trajectory import Trajectory
from symdp.model.validation import name_of
from symdp.present.figures import backups, graph, grids, interaction
from symdp.present.figures.convergence import error_plot
from symdp.present.figures.curves import Stretch, value_plot
from symdp.present.figures.figure import Figure
from symdp.present.figures.scene import Scene
from symdp.present.figures.words import state_name, value_head
from symdp.present.parts.symbols import V_STAR, letter
from symdp.typeset.diagram.geometry import Drawing
from symdp.typeset.diagram.network import Network
from symdp.typeset.diagram.plot import Plot
from symdp.typeset.document.style import Style
from symdp.typeset.formula.from_sympy import formula_text

Drawn = MDP | Evaluation | Optimum | Iterate | PiecewiseOptimum | Regions

_BACKED_UP = {"v_pi": "state values", "q_pi": "action values", "v_*": "optimal values", "q_*": "optimal action values"}
GENERIC: dict[str, tuple[str, Callable[[], Drawing]]] = {
    "loop": ("The agent-environment loop", interaction.loop),
    "episode": ("An episode", interaction.generic_episode),
    **{
        kind: (f"The backup diagram for {values}", partial(backups.generic_backup, kind))
        for kind, values in _BACKED_UP.items()
    },
}
KINDS = {  # with the arguments that each has a use for
    "graph": ("state", "positions"),
    "grid": (),
    "arrows": (),
    "backup": ("state", "action"),
    "plot": ("state", "between"),
}


def draw(
    thing: Drawn | Sweeps | Iterable[object] | str,
    kind: str | None = None,
    *,
    policy: PolicyLike = None,
    values: Mapping[State, Number] | None = None,
    state: State | list[State] = None,
    action: Action = None,
    positions: Mapping[State, tuple[float, float]] | None = None,
    between: object = None,
    at: At = None,
    gamma: Number | None = None,
    digits: int | None = None,
) -> Figure:
    """Return a figure of a model, a result or an episode, or one of the textbook's general diagrams.

    Parameters
    ----------
    thing : MDP, result, episode or str
        A model; a result of `evaluate`, `solve`, `solve_over` or `regions`; one sweep of `iterate`, or a table of
        them for the plot of their error; an episode, as state, action, reward, state, ...; or one of "loop",
        "episode", "v_pi", "q_pi", "v_*" and "q_*".
    kind : {"graph", "grid", "arrows", "backup", "plot"}, optional
        By default values that depend on one symbol are plotted. Otherwise a model is a grid if it has cells, and a
        graph if not. "arrows" is a grid with the policy alone.
    policy : policy, optional
        A policy to highlight on a model.
    values : mapping, optional
        Any table of state values, to show on a model with its greedy actions.
    state : state or list of states, optional
        The root of a backup, the states to plot, or those to draw the graph around.
    action : action, optional
        With ``state``, makes a backup that of the action's value.
    positions : mapping, optional
        The (x, y) of states in a graph.
    between : pair, str or mapping, optional
        The range of a plot. For a map of two parameters, a mapping from their names to ranges.
    at : mapping, optional
        Values for some of the model's symbols.
    gamma : number or str, optional
        The discount, in place of the model's own.
    digits : int, optional
        The decimal places of the values shown.

    Returns
    -------
    Figure
        Shows in a notebook, and has ``svg``, ``dot`` and ``matplotlib()``. `latex` gives its TikZ.

    Examples
    --------
    >>> mdp = MDP([("s", "try", "done", "p", 1), ("s", "try", "s", "1 - p", 0)], terminal=["done"])
    >>> draw(mdp), draw(mdp, "backup", state="s"), draw("loop")
    (Figure(title='Transition graph'), Figure(title='The backup of s'), Figure(title='The agent-environment loop'))
    """
    Style(digits=digits)  # refuses a bad number of digits
    setting = {"policy": policy, "values": values, "at": at or None, "gamma": gamma}
    extras = {"state": state, "action": action, "positions": positions, "between": between}
    if kind is not None and kind not in list(KINDS):
        raise LabelError(unknown("kind of figure", kind, KINDS))
    if isinstance(thing, Sweeps):
        _refuse({"kind": None if kind == "plot" else kind, **setting, **extras}, "a table of sweeps")
        return _figure("The error of each sweep", partial(error_plot, thing))
    if not isinstance(thing, Drawn):
        figure = _without_model(thing, digits)
        _refuse({"kind": kind, **setting, **extras}, "this figure, which has no model")
        return figure
    if not isinstance(thing, MDP):
        _refuse(setting, "a result, which has its own; draw the model, or ask the question again")
    mdp = thing if isinstance(thing, MDP) else thing.mdp
    if isinstance(thing, Regions | PiecewiseOptimum):
        if kind not in (None, "plot"):
            cure = f"for a {kind}, set every symbol"
            raise SymdpError(f"the optimal policy varies here, so it can only be plotted; {cure}")
        kind = "plot"
    elif kind is None and positions is not None:
        kind = "graph"
    elif kind is None:
        varies = isinstance(thing, Evaluation | Optimum) and len(_question(thing).domain.symbols) == 1
        kind = "plot" if varies else "grid" if mdp.cells else "graph"
    _refuse({name: value for name, value in extras.items() if name not in KINDS[kind]}, f"a {kind}")

    states = _states(mdp, state)
    if kind == "plot":
        return _plot(thing, states, between, digits)
    assert not isinstance(thing, Regions | PiecewiseOptimum)  # these are only plotted
    scene = _scene(thing, policy, values, at, gamma)
    if kind == "backup":
        if len(states) != 1:
            raise SymdpError("a backup diagram needs one state")
        title = f"The backup of {state_name(scene.mdp, states[0])}"
        return _figure(title, partial(_backup, scene, states[0], action, digits))
    places = graph.read_positions(scene, positions)
    network = partial(graph.network, scene, places, digits)
    if kind == "grid":
        return _figure(scene.subject or "The gridworld", partial(grids.grid, scene, digits), network)
    if kind == "arrows":
        title = "The optimal policy" if scene.optimal else "A policy" if scene.policy else "The greedy policy"
        return _figure(title, partial(grids.grid, scene, digits, arrows_only=True), network)
    # The layout waits until it is needed, since DOT has no use for it and none of its limits.
    return Figure(scene.subject or "Transition graph", partial(graph.graph, scene, places, states, digits), network)


def generic_name(text: str) -> str | None:
    """Return the general diagram that the text names, if any. A shell makes "v_star" easier to type than "v_*"."""
    name = text.replace("π", "pi").replace("star", "*")
    return name if name in GENERIC else None


def _figure(title: str, layout: Callable[[], Drawing | Plot], network: Callable[[], Network] | None = None) -> Figure:
    figure = Figure(title, layout, network)
    _ = figure.geometry  # so that a fault is reported by draw, and not by whatever shows the figure
    return figure


def _refuse(arguments: Mapping[str, object], subject: str) -> None:
    if given := [name for name, value in arguments.items() if value is not None]:
        raise SymdpError(f"{given[0]} does not apply to {subject}")


def _without_model(thing: object, digits: int | None) -> Figure:
    if isinstance(thing, str):
        if (name := generic_name(thing)) is None:
            raise LabelError(unknown("figure", thing, GENERIC))
        return _figure(*GENERIC[name])
    if isinstance(thing, Mapping):
        raise SymdpError("a policy or a table of values is drawn on its model: draw(mdp, policy=...) or values=...")
    if isinstance(thing, Iteration):
        raise SymdpError("the sweeps never end; draw .table(n) for their error, or .after(k) for one of them")
    if not isinstance(thing, Iterable):
        raise SymdpError(
            "expected a model, an episode, or a result of evaluate, solve, solve_over or regions to draw, "
            f"not {type(thing).__name__}"
        )
    return _figure("An episode", partial(interaction.episode, Trajectory(thing), digits))


def _states(mdp: MDP, given: State | list[State]) -> list[State]:
    states = [] if given is None else given if isinstance(given, list) else [given]
    for state in states:
        if not is_label(state) or state not in mdp.actions:
            raise LabelError(unknown("state", state, mdp.states))
    return list(dict.fromkeys(states))


def _question(result: Evaluation | Optimum | PiecewiseOptimum) -> Question:
    if isinstance(result, Evaluation):
        return Question(result.mdp, (result.policy,), result.at)
    return Question(result.mdp, (), result.at, override=result.minimize)


def _support(policy: Policy) -> dict[State, tuple[Action, ...]]:
    return {state: tuple(choice) for state, choice in policy.items()}


def _scene(
    thing: MDP | Evaluation | Optimum | Iterate,
    policy: PolicyLike,
    values: Mapping[State, Number] | None,
    at: At,
    gamma: Number | None,
) -> Scene:
    if isinstance(thing, Optimum):
        return Scene(thing.mdp, thing.at, None, thing.actions, thing.v, V_STAR, True, thing.minimize, thing.q)
    if isinstance(thing, Evaluation):
        chosen, head = _support(thing.policy), value_head(thing.mdp, optimal=False)
        return Scene(thing.mdp, thing.at, thing.policy, chosen, thing.v, head, minimize=minimizes(thing.mdp), q=thing.q)
    if isinstance(thing, Iterate):
        head = letter("v", str(thing.k))
        return Scene(thing.mdp, thing.at, None, thing.actions, thing.v, head, minimize=thing.scheme.minimize)
    question = instantiate(thing, *([] if policy is None else [policy]), at=at, gamma=gamma)
    scene = Scene(question.mdp, question.at, minimize=question.minimize)
    if values is not None:
        scene = replace(scene, values=read_values(question, values), value_name=letter("v"))
    if policy is not None:
        return replace(scene, policy=question.policies[0], chosen=_support(question.policies[0]))
    return scene if values is None else replace(scene, chosen=_support(greedy(thing, values, at=at, gamma=gamma)))


def _backup(scene: Scene, state: State, action: Action, digits: int | None) -> Drawing:
    if action is not None:
        scene.mdp.outcomes(state, action)  # refuses an action that the state lacks
    return backups.backup(scene, state, [] if action is None else [action], digits)


def _plot(result: Drawn, states: Sequence[State], between: object, digits: int | None) -> Figure:
    if isinstance(result, MDP | Iterate):
        raise SymdpError(
            "a plot shows values: draw the result of evaluate, solve_over or regions, or a table of sweeps"
        )
    if isinstance(result, Regions):
        from symdp.present.figures.maps import region_map

        _refuse({"state": states or None}, "a map of policies")
        return _figure("Where each policy is optimal", partial(region_map, result, between))
    question = _question(result)
    if isinstance(result, PiecewiseOptimum):
        symbol = result.parameter
        view = range_of(question, symbol, between)
        stretches = [Stretch(piece._bounds.meet(view), piece.v) for piece in result.pieces]
        points = [point for point in result.breakpoints if view.contains(point)]
    else:
        if len(symbols := question.domain.symbols) != 1:
            left = ", ".join(map(name_of, symbols)) or "none"
            raise SymdpError(f"a plot needs exactly one symbol, and those left are {left}; set the others to numbers")
        symbol, points = symbols[0], []
        runs = runs_where([result.conditions], symbol, range_of(question, symbol, between))
        stretches = [Stretch(span(run[0], run[-1]), result.v) for run in runs]
    head = value_head(result.mdp, optimal=False) if isinstance(result, Evaluation) else V_STAR
    values = ("optimal " if head is V_STAR else "") + ("costs" if question.minimize else "values")
    title = f"{values.capitalize()} against {formula_text(symbol, unicode=True)}"
    return _figure(title, partial(value_plot, question, head, symbol, stretches, points, states, digits))
