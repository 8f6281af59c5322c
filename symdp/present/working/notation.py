"""The symbols of a derivation, and the shape of its Bellman equations."""

import re
from dataclasses import dataclass, fields, replace
from typing import Self

from symdp.errors import SymdpError, suggestion
from symdp.typeset.formula import glyphs
from symdp.typeset.formula.names import Letters, Scripted
from symdp.typeset.formula.nodes import Atom
from symdp.typeset.formula.printers import ASCII, LATEX, UNICODE

_LETTERS = rf"\\?[A-Za-z]{{1,12}}|[{''.join(glyphs.GREEK_NAMES)}]"
_SCRIPT = rf"{_LETTERS}|[*0-9]"
_SYMBOL = re.compile(
    rf"(?:\\(?P<font>mathcal|mathbf)\{{(?P<capital>[A-Z])\}}|(?P<stem>{_LETTERS}))(?P<prime>'?)"
    rf"(?P<scripts>(?:[_^](?:\{{(?:{_SCRIPT})\}}|{_SCRIPT})){{0,2}})"
)
_SCRIPTS = re.compile(r"([_^])\{?([^_^{}]+)")

_FORMS = ("joint", "transition", "expected", "indexed", "state")
_SCRIPTED = ("v", "q", "v_star", "q_star", "matrix", "rewards")


@dataclass(frozen=True)
class Chosen(Scripted):
    """A symbol that is already in the reader's notation."""


@dataclass(frozen=True, kw_only=True)
class Notation:
    r"""How a derivation is written. The defaults are Sutton and Barto's, and ``preset`` gives other authors'.

    A symbol is a letter or a Greek name. The first six may have scripts, in which ``pi`` and ``gamma`` stand for
    this notation's policy and discount.

    Parameters
    ----------
    v, q : str
        The state values and the action values of a policy.
    v_star, q_star : str
        The optimal ones.
    matrix, rewards : str
        A policy's transition matrix and its vector of expected rewards.
    discount, policy, probability, reward, returns : str
        The letters for γ, π, p, r and G.
    state, next_state, action, next_action : str
        The variables of the general equations.
    defines : bool
        Whether a definition has ≐ in place of =.
    form : {"joint", "transition", "expected", "indexed", "state"}
        The shape of a backup:

        - "joint": Σ p(s', r | s, a)[r + γ v(s')]
        - "transition": Σ p(s' | s, a)[r(s, a, s') + γ v(s')]
        - "expected": r(s, a) + γ Σ p(s' | s, a) v(s')
        - "indexed": the same, with the states and the action as indices
        - "state": r(s) + γ Σ p(s' | s, a) v(s'), for rewards that depend on the state alone

    Examples
    --------
    >>> Notation.preset("silver", v="V^pi").form
    'indexed'
    """

    v: str = "v_pi"
    q: str = "q_pi"
    v_star: str = "v_*"
    q_star: str = "q_*"
    matrix: str = "P_pi"
    rewards: str = "r_pi"
    discount: str = "gamma"
    policy: str = "pi"
    probability: str = "p"
    reward: str = "r"
    returns: str = "G"
    state: str = "s"
    next_state: str = "s'"
    action: str = "a"
    next_action: str = "a'"
    defines: bool = True
    form: str = "joint"

    def __post_init__(self) -> None:
        if self.form not in _FORMS:
            raise SymdpError(f"notation: form is one of {', '.join(_FORMS)}, not {self.form!r}")
        if not isinstance(self.defines, bool):
            raise SymdpError(f"notation: defines is True or False, not {self.defines!r}")
        for role in _ROLES:
            text = getattr(self, role)
            match = _SYMBOL.fullmatch(text) if isinstance(text, str) else None
            scripts = _SCRIPTS.findall(match["scripts"]) if match else []
            words = [(match["stem"] or "") if match else "", *(word for _, word in scripts)]
            commands = any(word[:1] == "\\" and word[1:] not in glyphs.GREEK for word in words)
            if not match or commands or len(dict(scripts)) < len(scripts) or (scripts and role not in _SCRIPTED):
                example = "V^pi or v_*" if role in _SCRIPTED else r"x, x', beta or \mathcal{P}"
                raise SymdpError(f"notation: expected a symbol such as {example} for {role}, not {text!r:.60}")
        letters: dict[str, str] = {}
        for role in _ROLES:
            if (other := letters.setdefault(LATEX.write(self._atom(role)), role)) != role:
                raise SymdpError(f"notation: {other} and {role} would both be {UNICODE.write(self._atom(role))}")

    @classmethod
    def preset(cls, name: str, /, **symbols: str | bool) -> Self:
        """Return an author's notation, with any of its fields overridden."""
        if not isinstance(name, str) or name not in PRESETS:
            hint = suggestion(name, PRESETS) or f" (the choices are {', '.join(PRESETS)})"
            raise SymdpError(f"unknown notation {name!r:.60}{hint}")
        known = [field.name for field in fields(cls)]
        for role in symbols.keys() - set(known):
            raise SymdpError(f"notation: there is no symbol {role!r}; the choices are {', '.join(known)}")
        return cls(**(PRESETS[name] | symbols))  # type: ignore[arg-type]

    def _for_costs(self) -> Self:
        """Return the notation with c for r, or C for R, unless that letter is taken."""
        letters = str.maketrans("rR", "cC")
        renamed = {
            role: re.sub(r"\b[rR](?![a-zA-Z])", lambda r: r[0].translate(letters), getattr(self, role))
            for role in ("reward", "rewards")
        }
        try:
            return replace(self, reward=renamed["reward"], rewards=renamed["rewards"])
        except SymdpError:
            return self

    def _atom(self, role: str, *, policy: bool = True) -> Atom:
        """Return a symbol's node. Without ``policy``, a script that names the policy is left out."""
        match = _SYMBOL.fullmatch(getattr(self, role))
        assert match
        atom = _letters(match["capital"] or match["stem"])
        if match["font"]:
            atom = replace(atom, font="calligraphic" if match["font"] == "mathcal" else "bold")
        atom = replace(atom, primes=len(match["prime"]))
        scripts = {}
        for place, word in _SCRIPTS.findall(match["scripts"]):
            meant = {"pi": "policy", "gamma": "discount"}.get(ASCII.write(_letters(word)))
            if policy or meant != "policy":
                scripts[place] = self._atom(meant) if meant else _letters(word)
        return Chosen(atom, scripts.get("_"), scripts.get("^"))


_ROLES = tuple(field.name for field in fields(Notation) if field.name not in ("defines", "form"))

_RUSSELL_NORVIG: dict[str, str | bool] = {
    "v": "U^pi", "q": "Q^pi", "v_star": "U", "q_star": "Q", "rewards": "R_pi",
    "probability": "P", "reward": "R", "defines": False,
}  # fmt: skip
PRESETS: dict[str, dict[str, str | bool]] = {
    "sutton_barto": {},
    "silver": {
        "matrix": r"\mathcal{P}^pi", "rewards": r"\mathcal{R}^pi", "probability": r"\mathcal{P}",
        "reward": r"\mathcal{R}", "defines": False, "form": "indexed",
    },
    "puterman": {
        "v": "v_gamma^pi", "q": "q_gamma^pi", "v_star": "v_gamma^*", "q_star": "q_gamma^*",
        "discount": "lambda", "policy": "d", "next_state": "j", "defines": False, "form": "expected",
    },
    "russell_norvig": _RUSSELL_NORVIG | {"form": "transition"},
    "russell_norvig_3e": _RUSSELL_NORVIG | {"form": "state"},
}  # fmt: skip


def _letters(word: str) -> Letters:
    word = word.removeprefix("\\")
    return Letters(glyphs.GREEK.get(word, word))


def notation_of(notation: "Notation | str | None") -> Notation:
    if isinstance(notation, Notation):
        return notation
    return Notation.preset("sutton_barto" if notation is None else notation)
