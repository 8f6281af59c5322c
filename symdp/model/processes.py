"""Processes without choices. Each is an MDP with one action, "go", so every question applies to it."""

from __future__ import annotations

from typing import ClassVar

from symdp.algebra.numbers.field import normal
from symdp.algebra.signs.bounds import Bounds
from symdp.algebra.signs.conditions import negation
from symdp.algebra.signs.domain import Domain
from symdp.model.dynamics import ONLY_ACTION, Dynamics, Outcome, merged
from symdp.model.labels import LabelMap
from symdp.model.mdp import MDP, PolicyLike


class MRP(MDP):
    """A Markov reward process.

    Parameters
    ----------
    transitions : iterable or mapping
        Rows (state, next state, probability, reward), ``{state: [(probability, next state, reward), ...]}``, or with
        ``rewards`` anything that :class:`MarkovChain` takes.
    rewards : mapping, vector or matrix, optional
        R[s], which is paid on leaving s, or R[s, s'].
    terminal, gamma, parameters, assume, start, policies, states, cells, objective, aliases
        As for :class:`MDP`.

    Examples
    --------
    >>> MRP([("a", "b", 1, 2), ("b", "a", 1, 0)]).R().T
    Matrix([[2, 0]])
    >>> MRP([[0.9, 0.1], [0.5, 0.5]], [4, 0], states=["sun", "rain"]).r("sun")
    4
    """

    _columns: ClassVar[tuple[str, ...]] = ("state", "next state", "probability", "reward")

    @staticmethod
    def from_policy(mdp: MDP, policy: PolicyLike) -> MRP:
        """Return the reward process that results from following a policy.

        Parameters
        ----------
        mdp : MDP
        policy : str, mapping, function or Policy

        Returns
        -------
        MRP

        Examples
        --------
        >>> from symdp.catalog import toymaker
        >>> MRP.from_policy(toymaker(), "idle").R().T
        Matrix([[6, -3]])
        """
        followed = mdp.policy(policy)
        dynamics: Dynamics = {state: {} for state in mdp.states}
        for state, choice in followed.items():
            outcomes = (Outcome(w * p, s, r) for a, w in choice.items() for p, s, r in mdp.outcomes(state, a))
            dynamics[state][ONLY_ACTION] = tuple(
                o._replace(probability=normal(o.probability)) for o in merged(outcomes)
            )
        domain = [part for part in (*followed._conditions, *mdp._conditions) if part.free_symbols]
        parameters = mdp.parameters and LabelMap(
            {**dict.fromkeys(sorted(followed.symbols, key=str), Bounds().to_sympy()), **mdp.parameters}, "parameter"
        )
        process = object.__new__(MRP)._fill(**mdp.__getstate__())
        process = process._changed(_dynamics=dynamics, policies=LabelMap({}, "policy"), parameters=parameters)
        # Mixing actions can hide what kept their probabilities in [0, 1]; the process must range no further.
        kept = Domain((), process._conditions)
        lost = sorted((part for part in set(domain) if kept.may(negation(part))), key=str)
        return process._changed(assume=(*mdp.assume, *lost))


class MarkovChain(MRP):
    """A Markov chain.

    Parameters
    ----------
    transitions : iterable or mapping
        Rows (state, next state, probability), ``{state: {next state: probability}}``, or a square matrix whose rows
        are the state left: numpy's, scipy's, sympy's, a list of lists, or a DataFrame with its labels. The states of
        a matrix are 0, 1, ... unless ``states`` names them. A list that is valid as rows is read as rows.
    rewards : None
        A chain has none.
    terminal, gamma, parameters, assume, start, policies, states, cells, objective, aliases
        As for :class:`MDP`.

    Examples
    --------
    >>> MarkovChain({"sun": {"sun": "0.9", "rain": "0.1"}, "rain": {"sun": 1}}).P()
    Matrix([
    [9/10, 1/10],
    [   1,    0]])
    """

    _columns: ClassVar[tuple[str, ...]] = ("state", "next state", "probability")


def kind_with(*, actions: bool, rewards: bool) -> type[MDP]:
    """Return the class for a source that has, or lacks, actions and rewards."""
    return MDP if actions else MRP if rewards else MarkovChain
