"""A model's other arguments: the order of its states, its start, cells, aliases, policies and objective."""

from collections.abc import Mapping

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.signs.domain import Domain
from symdp.model.dynamics import Dynamics
from symdp.model.labels import Action, LabelMap, State, is_label, squeezed, unknown
from symdp.model.policy import Policy, completed, read_choices, tabulated, uniform
from symdp.model.ranges import Distribution
from symdp.model.validation import Validator, fields_of

_Actions = Mapping[State, tuple[Action, ...]]


def in_order(validator: Validator, dynamics: Dynamics, order: list[State]) -> Dynamics:
    for k, state in enumerate(order):
        if not is_label(state) or state not in dynamics:
            validator.fault("states", f"{state!r} has no rows, and is not declared terminal", ("states", k))
    ordered = {state: dynamics[state] for state in order if is_label(state) and state in dynamics}
    for state in dynamics:
        if state not in ordered:
            validator.fault("states", f"{state!r} is missing from the list", ("states",))
    return ordered | dynamics


def read_start(
    validator: Validator, start: object, actions: _Actions, unchecked: list[Distribution]
) -> Mapping[State, sympy.Expr] | None:
    """Return the probability of starting in each state, and add it to the distributions that are yet to be checked."""
    if start is None:
        return None
    if hasattr(start, "iloc"):
        start = start.to_dict()  # type: ignore[attr-defined]
    elif not is_label(start) and (vector := fields_of(start, len(actions))) and not _lists_states(start, actions):
        start = dict(zip(actions, vector, strict=True))
    if not isinstance(start, Mapping) and not is_label(start):
        validator.fault("start", f"expected a state or a mapping from states to probabilities: {start!r}", ("start",))
        return None
    read = validator.probabilities(start if isinstance(start, Mapping) else {start: 1}, "start", ("start",))
    for state in read:
        if state not in actions:
            validator.fault("start", unknown("state", state, actions), ("start",))
    unchecked.append(Distribution("start", [(p, ("start",)) for p in read.values()]))
    return LabelMap((state, p) for state in actions if (p := read.get(state)) is not None and p != 0)


def _lists_states(start: object, actions: _Actions) -> bool:
    """Return whether it may name the states to start in, as [0, 1] may, and not give a probability for each."""
    return isinstance(start, list) and (not all(map(is_label, start)) or set(start) == set(actions))


def read_cells(validator: Validator, cells: object, actions: _Actions) -> Mapping[State, tuple[int, int]] | None:
    if cells is None:
        return None
    if not isinstance(cells, Mapping):
        validator.fault("cells", "expected a mapping from states to (row, column)", ("cells",))
        return None
    placed: dict[tuple[int, int], State] = {}
    for state, cell in cells.items():
        digits = [str(field).strip() for field in fields_of(cell, 2) or ()]
        if state not in actions:
            validator.fault("cells", unknown("state", state, actions), ("cells", state))
        elif not digits or not all(text.isdecimal() and len(text) < 5 for text in digits):
            cause = f"expected a row and a column from 0 to 9999, not {cell!r}"
            validator.fault(f"cells, state {state!r}", cause, ("cells", state))
        elif (other := placed.setdefault((int(digits[0]), int(digits[1])), state)) != state:
            validator.fault(f"cells, state {state!r}", f"{other!r} is in the same cell", ("cells", state))
    return LabelMap((state, cell) for cell, state in placed.items())


def read_aliases(validator: Validator, aliases: object, actions: _Actions) -> Mapping[str, State | Action]:
    """Return each alias as text. It may not be the name of another state, if it names one, or of another action."""
    if not isinstance(aliases, Mapping | None):
        validator.fault("aliases", "expected a mapping from other names to states or actions", ("aliases",))
    if not isinstance(aliases, Mapping) or not aliases:
        return LabelMap({}, "alias")
    kinds = [dict.fromkeys(actions), {action: None for some in actions.values() for action in some}]
    by_text = [{squeezed(str(label)): label for label in labels} for labels in kinds]
    for alias, label in aliases.items():
        place, path = f"alias {alias!r}", ("aliases", alias)
        alike = [names for names, labels in zip(by_text, kinds, strict=True) if is_label(label) and label in labels]
        if not alike:
            cause = unknown("state or action", label, kinds[0] | kinds[1])
            validator.fault(place, cause + "; the alias is the key, and what it names is the value", path)
        for names in alike:
            if (other := names.setdefault(squeezed(str(alias)), label)) != label:
                validator.fault(place, f"it already names {other!r}, so it cannot name {label!r}", path)
    return LabelMap(((str(alias), label) for alias, label in aliases.items()), "alias")


def read_policies(
    validator: Validator, policies: object, actions: _Actions, given: list[Boolean]
) -> Mapping[str, Policy]:
    if not isinstance(policies, Mapping):
        validator.fault("policies", "expected a mapping from names to policies", ("policies",))
        return {}
    read = {}
    for name, policy in policies.items():
        title, path = f"policy {name!r}", ("policies", name)
        if isinstance(policy, Policy) and (policy.parameters or policy.assume):
            validator.fault(title, "give its parameters and assumptions to the model", path)
        is_uniform = isinstance(policy, str) and policy == "uniform"
        table = uniform(actions) if is_uniform else tabulated(policy, actions, title)
        choices = read_choices(validator, table, title, path, given if Domain((), given).may() else [])
        read[str(name)] = Policy._trusted(completed(validator, choices, actions, title, path))
    return LabelMap(read, "policy")


def read_objective(validator: Validator, objective: object, has_costs: bool) -> str:
    word = str(objective or ("min" if has_costs else "max")).strip().lower()
    if word not in ("maximize", "maximise", "max", "minimize", "minimise", "min"):
        validator.fault("objective", f"expected 'maximize' or 'minimize', not {objective!r:.60}", ("objective",))
    return word[:3] + "imize"
