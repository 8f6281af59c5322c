"""All of a constructor's arguments, read in the order in which they depend on each other."""

from collections.abc import Iterator, Mapping

from symdp.algebra.signs.domain import Domain
from symdp.errors import Fault, ModelError
from symdp.model import ranges
from symdp.model.reading import labelling
from symdp.model.reading.endings import follow_done, read_terminal
from symdp.model.reading.matrices import refuse_transposed
from symdp.model.reading.outcomes import read_dynamics
from symdp.model.reading.rewards import entries_of, pay, read_rewards
from symdp.model.reading.rows import Columns
from symdp.model.reading.shapes import gather
from symdp.model.validation import Validator, listed, name_of, symbols_within


def read_definition(
    columns: Columns,
    transitions: object,
    rewards: object,
    terminal: object,
    gamma: object,
    parameters: ranges.Parameters | None,
    assume: ranges.Assumptions,
    start: object,
    policies: object,
    states: object,
    cells: object,
    objective: object,
    aliases: object,
) -> dict[str, object]:
    """Return the attributes that define a model, or raise a ModelError with every fault."""
    if rewards is not None:
        if "reward" not in columns:
            raise ModelError(Fault("rewards", "a MarkovChain has none: use MRP", ("rewards",)))
        columns = columns[:-1]
    # An iterator can be read only once
    order, assume = None if states is None else listed(states), listed(assume)
    terminal = list(terminal) if isinstance(terminal, Iterator) else terminal
    parameters = parameters if parameters is None or isinstance(parameters, Mapping) else listed(parameters)

    table = gather(transitions, columns, order, terminal, rewards)
    table.floats.survey(unread.probabilities for unread in table)
    apart = [] if rewards is None else list(entries_of(rewards, table, columns))
    mentioned = [listed(parameters), table.expressions(), [r for _, r in apart], assume, policies, start, gamma]
    validator = Validator(symbols_within(mentioned), table.floats)
    validator.faults = table.faults

    discount = validator.number(gamma, "gamma", "", ("gamma",))
    declared = ranges.read_parameters(validator, parameters)
    if validator.allowed is not None:
        validator.allowed |= {"gamma"} if discount is None else set(map(name_of, discount.free_symbols))
    assumed = ranges.read_assumptions(validator, assume)
    given = ranges.stated(declared, assumed)
    if discount is not None and Domain((), given).may():
        given += ranges.checked_discount(validator, discount, given)

    ends = read_terminal(validator, terminal, table)
    declared_ends = set(ends)
    if rewards is not None:
        ends = pay(validator, table, read_rewards(validator, table, apart, ends, columns, "rewards"), ends, columns)
    ends = follow_done(validator, table, ends)
    dynamics, distributions = read_dynamics(validator, table, ends, columns)
    if (first := table.order if order is None else order) is not None:
        dynamics = labelling.in_order(validator, dynamics, [*first, *(end for end in ends if end not in declared_ends)])

    actions = {state: tuple(row) for state, row in dynamics.items()}
    definition: dict[str, object] = {
        "_dynamics": dynamics,
        "gamma": discount,
        "parameters": declared,
        "assume": assumed,
        "terminal": tuple(state for state, row in dynamics.items() if not row),
        "start": labelling.read_start(validator, start, actions, distributions),
        "cells": labelling.read_cells(validator, cells, actions),
    }
    ranges.check_distributions(validator, distributions, given)
    if validator.faults and "action" not in columns:
        refuse_transposed(table)
    definition["policies"] = labelling.read_policies(validator, policies or {}, actions, given)
    definition["aliases"] = labelling.read_aliases(validator, aliases, actions)
    definition["objective"] = labelling.read_objective(validator, objective, table.has_costs)
    validator.finish()
    return definition
