"""Checking answers."""

import os
import shlex
import sys
from dataclasses import dataclass
from typing import Annotated

from typer import Argument, Exit, Option

import symdp
from symdp.analysis.arguments import with_start
from symdp.checking.asking import Question
from symdp.checking.claims import judge_claim
from symdp.checking.rounding import Rules
from symdp.checking.subjects import setting_for
from symdp.checking.verdict import together
from symdp.cli.app import MODULES, application
from symdp.cli.plumbing.inputs import Minimize, PolicyOption, Reading, Values, read_policy
from symdp.cli.plumbing.lists import Start, items_of, start_of, steps_of
from symdp.cli.plumbing.output import CAUGHT, Output
from symdp.errors import SymdpError
from symdp.formats.disk import as_path, expanded, read_text

WRONG = 1

_WRITTEN = (".tex", ".md", ".txt")
_FOR_OUTPUT = {"-o", "--output", "--save", "--derive", "--help"}
_WITH_A_RESULT = {name for name, home in MODULES.items() if home.startswith(("questions", "models"))} - {"convert"}


@dataclass(frozen=True, kw_only=True)
class Strictness:
    """How close an answer must be, and what its writer is told."""

    exact: Annotated[bool, Option("--exact", help="Accept no rounding.")] = False
    digits: Annotated[int | None, Option(metavar="N", help="Ask for at least N decimals.")] = None
    tolerance: Annotated[str | None, Option(metavar="T", help="Accept numbers within T, such as 0.01 or 1%.")] = None
    hint: Annotated[bool, Option("--hint", help="Leave the right answer out.")] = False


@dataclass(frozen=True, kw_only=True)
class _Reading(Reading):
    rewards: Annotated[
        str | None, Option(metavar="FILE|R1,R2,...", help="The rewards of a model file. No MODEL: check G_t of these.")
    ] = None


def check(
    arguments: Annotated[
        list[str],
        Argument(metavar="[MODEL] CLAIM...", help="A model, then claims: as text, as a file, or - for stdin."),
    ],
    strictness: Strictness,
    values: Values,
    reading: _Reading,
    output: Output,
    policy: PolicyOption = None,
    minimize: Minimize = None,
    start: Start = None,
    ask: Annotated[
        str | None, Option(metavar="QUESTION", help="Take each claim as the whole answer to this, such as v_*(top).")
    ] = None,
    of: Annotated[
        str | None, Option(metavar="COMMAND", help='No MODEL: check the result of this, such as "iterate MODEL".')
    ] = None,
    trajectory: Annotated[
        str | None, Option(metavar="S0,A0,R1,...", help="Check G_t and probability of this trajectory.")
    ] = None,
    horizon: Annotated[int | None, Option(metavar="N", help="Check Pr(G = g), mean and variance over N steps.")] = None,
    repeat: Annotated[str | None, Option(metavar="R,...", help="No MODEL: rewards that then repeat.")] = None,
    against: Annotated[str | None, Option(metavar="VALUE", help="No MODEL: check bare answers.")] = None,
) -> None:
    """Check answers exactly, and find the first wrong line.

    Without a model, a claim is a general identity, or gives its own rewards.
    The exit status is 1 if any claim is wrong, and 2 if any cannot be read.

    \b
    Examples:
      symdp check left_right "v_*(top) = 9.47" "pi_*(top) = right" --gamma 0.9
      symdp check left_right "right is optimal for gamma > 1/2"
      symdp check recycling_robot "v(low) = gamma v(high)" --policy careful
      symdp check "v_*(s) = max_a q_*(s, a)"
      symdp check left_right 9.47 --ask "v_*(top)" --gamma 0.9
      symdp check --of "horizon racing_car --horizon 2 --gamma 1" "v(cool) = 3.5"
      symdp check --rewards 2 --repeat 7 --gamma 0.9 "G_0 = 65"
      symdp check --against 60/7 8.57
    """
    rules, given = Rules.of(strictness.exact, strictness.digits, strictness.tolerance), values.given
    model, *claims = arguments
    has_model = not _is_claim(model, is_alone=not claims)
    rewards = None if has_model and as_path(model) else reading.rewards
    subjects = {"--trajectory": trajectory, "--horizon": horizon, "--rewards": rewards or repeat, "--against": against}
    flags = [flag for flag, value in (subjects | {"--of": of}).items() if value is not None]
    if len(flags) > 1:
        raise SymdpError(f"{flags[0]} cannot go with {flags[1]}")
    if {"--rewards", "--against", "--of"} & set(flags) or not (has_model or flags):
        if policy or reading.terminal or start or (flags and minimize is not None):
            raise SymdpError("without a model there is no --policy, --terminal, --start or --minimize")
        claims = arguments
        if "--rewards" in flags:
            setting = setting_for(
                symdp.returns(items_of(rewards, "--rewards"), repeat=items_of(repeat, "--repeat"), **given)
            )
        else:
            setting = setting_for(
                against if of is None else _result_of(of), None, given["at"], given["gamma"], minimize
            )
    elif not claims:
        raise SymdpError('give a model and a claim, as in: symdp check left_right "v_left(top) = 1/(1 - gamma^2)"')
    else:
        mdp = values.watching(reading.open(model))
        mdp, followed = with_start(mdp, start_of(mdp, start)), read_policy(mdp, policy)
        if trajectory is not None:
            setting = setting_for(symdp.replay(mdp, steps_of(mdp, trajectory, "--trajectory"), followed, **given))
        elif horizon is not None:
            setting = setting_for(symdp.return_distribution(mdp, followed, horizon=horizon, **given))
        else:
            setting = setting_for(mdp, followed, given["at"], given["gamma"], minimize)
    question = None if ask is None and against is None else Question(setting, ask or "", rules, whole=against is None)
    verdicts = []
    for number, claim in enumerate(claims, 1):
        try:
            text = _text_of(claim)
            verdicts.append(question.judge(text) if question else judge_claim(setting, text, rules))
        except SymdpError as error:
            place = f"{claim}: " if _is_file(claim) else f"claim {number}: " if claims[1:] else ""
            raise SymdpError(f"{place}{error}") from error
    verdict = together(verdicts, "claims") if verdicts[1:] else verdicts[0]
    output.emit(verdict._as_hint() if strictness.hint else verdict)
    if not verdict:
        raise Exit(WRONG)


def _is_file(claim: str) -> bool:
    return claim.lower().endswith(_WRITTEN) and "=" not in claim


def _is_claim(first: str, *, is_alone: bool) -> bool:
    """Tell a claim from a model, in the first place."""
    has_relation = any(sign in first for sign in ("=", "≈", "≐", "<", ">", "≤", "≥", "\\doteq", "\\ge", "\\le"))
    return (has_relation and as_path(first) is None) or first == "-" or (is_alone and _is_file(first))


def _text_of(claim: str) -> str:
    if claim != "-":
        return read_text(expanded(claim)) if _is_file(claim) else claim
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SymdpError("standard input is not UTF-8 text") from None


def _result_of(command: str) -> object:
    """Run another command, and return what it would have shown."""
    try:
        words = shlex.split(command, posix=os.name != "nt")
    except ValueError as error:
        raise SymdpError(f"--of: {error}") from None
    words, caught = words[1:] if words[:1] == ["symdp"] else words, list[object]()
    if not words or words[0] not in _WITH_A_RESULT or _FOR_OUTPUT & set(words):
        raise SymdpError("--of: give a command that answers a question, and no options for its output")
    before = CAUGHT.set(caught)
    try:
        application(words[0])(words, prog_name="symdp", standalone_mode=False)
    finally:
        CAUGHT.reset(before)
    if not caught:
        raise SymdpError(f"--of: `symdp {words[0]}` gives no result to check")
    return caught[-1]
