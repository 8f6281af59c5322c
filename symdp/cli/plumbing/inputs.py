"""The options that say which model is meant, and at which values."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, TypedDict

from typer import Argument, Option

from symdp import catalog
from symdp.cli.plumbing.lists import by_name
from symdp.cli.plumbing.progress import advise_if_slow
from symdp.errors import SymdpError, suggestion
from symdp.formats import load, registry
from symdp.formats.disk import as_path
from symdp.formats.files.policies import inline_policy, load_policy
from symdp.formats.names import state_names
from symdp.model.mdp import MDP, PolicyLike
from symdp.model.validation import name_of
from symdp.wording import names

MODEL_HELP = f"A built-in model's name, or a file: {registry.endings('load')}."

PolicyOption = Annotated[
    str | None,
    Option("--policy", metavar="POLICY", help="A policy's name, 'uniform', a file, or 'high=search, low=wait'."),
]
Minimize = Annotated[
    bool | None, Option("--minimize/--maximize", help="Take the rewards as costs, or not. Default: as the model says.")
]
Seconds = Annotated[float, Option("--seconds", help="The time allowed for proofs in several parameters.")]
Over = Annotated[str | None, Option("--over", metavar="NAME", help="The parameter that varies.")]
Between = Annotated[
    tuple[str, str] | None, Option("--between", metavar="LOW HIGH", help="Narrow the range of that parameter.")
]


class Given(TypedDict):
    """The arguments that every question takes."""

    at: dict[str, str]
    gamma: str | None


@dataclass(frozen=True, kw_only=True)
class Values:
    """The values of symbols."""

    gamma: Annotated[str | None, Option(metavar="VALUE", help="The discount, such as 0.9 or 9/10.")] = None
    at: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Set a parameter, as in alpha=1/2. Repeatable.")
    ] = None

    @property
    def given(self) -> Given:
        return {"at": by_name(self.at, "--at", "NAME=VALUE, such as alpha=1/2"), "gamma": self.gamma}

    def watching(self, mdp: MDP) -> MDP:
        """Return the model. If the work on it turns out long, a note says which symbols to fix."""
        fixed = set(map(name_of, self.given["at"])) | (set() if self.gamma is None else {name_of(mdp.gamma)})
        left = [name for name in map(name_of, mdp.symbols) if name not in fixed]
        if left:
            flags = " or ".join("--gamma VALUE" if name == "gamma" else f"--at {name}=VALUE" for name in left[:3])
            advise_if_slow(f"still working, in {names(left)}; {flags} makes this quicker")
        return mdp


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read a model, for a command that may go without one."""

    terminal: Annotated[
        list[str] | None, Option(metavar="STATE", help="A terminal state that the file does not declare. Repeatable.")
    ] = None
    rewards: Annotated[
        str | None,
        Option(metavar="FILE", help="The rewards, if they are in a second file. For DRN, a reward model's name."),
    ] = None

    def open(self, name: str) -> MDP:
        """Return the built-in model of that name, or else the model in that file."""
        if name not in catalog.names():
            if name.isidentifier() and not os.path.isfile(name):  # noqa: PTH113 (Path.is_file raises for a long name)
                hint = suggestion(name, catalog.names()) or "; `symdp models` lists the built-in ones"
                raise SymdpError(f"{name!r} is neither a file nor a built-in model{hint}")
            return load(name, terminal=self.terminal or (), rewards=self.rewards)
        if self.rewards is not None:
            raise SymdpError(f"--rewards: {name} has its own; `symdp rewrite` replaces them")
        mdp = catalog.load(name)
        if not set(state_names(mdp).find_all(self.terminal or ())) <= set(mdp.terminal):
            cure = "`symdp convert` gives a file to edit"
            raise SymdpError(f"--terminal: the terminal states of {name} are fixed; {cure}")
        return mdp


def _model_names(incomplete: str) -> list[str]:
    return [name for name in catalog.names() if name.startswith(incomplete)]


@dataclass(frozen=True, kw_only=True)
class Source(Reading):
    """A model as it stands."""

    model: Annotated[str, Argument(metavar="MODEL", help=MODEL_HELP, autocompletion=_model_names)]

    @cached_property
    def mdp(self) -> MDP:
        return self.open(self.model)


@dataclass(frozen=True, kw_only=True)
class Model(Source, Values):
    """A model, and the values of its symbols."""

    @cached_property
    def mdp(self) -> MDP:
        return self.watching(self.open(self.model))


@dataclass(frozen=True, kw_only=True)
class _PolicyText:
    policy_text: PolicyOption = None


@dataclass(frozen=True, kw_only=True)
class ModelAndPolicy(Model, _PolicyText):
    """A model, the values of its symbols, and perhaps a policy."""

    @cached_property
    def policy(self) -> PolicyLike:
        return read_policy(self.mdp, self.policy_text)


def read_policy(mdp: MDP, text: str | None) -> PolicyLike:
    """Return what --policy means: a policy's name, the policy in a file, or one that is spelt out."""
    if text is None or text in mdp.policies or text == "uniform":
        return text
    if path := as_path(text):
        return load_policy(mdp, path)
    if any(sign in text for sign in ("=", ":", "->", "→")):
        return inline_policy(mdp, text)
    return mdp.policy(text)
