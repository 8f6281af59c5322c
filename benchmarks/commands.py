"""Every command on every built-in model, with its symbols left in and set: python -m benchmarks.commands [WORD ...].

It lists the runs that take over 5 s of CPU or crash. It fails unless each has said which symbols to fix with --at.
Words pick some of the runs.
"""

import contextlib
import importlib
import io
import os
import pkgutil
import resource
import shlex
import sys
from collections import Counter
from collections.abc import Iterator

import symdp
from symdp.cli.app import run
from symdp.model.question import instantiate

MOST_SECONDS = 5

OF_A_POLICY = [
    "evaluate",
    "evaluate --q",
    "evaluate --gamma 1",
    "derive",
    "draw",
    "compare",
    "long-run",
    "chain",
    "variance",
    "gradient --start {state}",
    "on-policy --start {state}",
    "sample --steps 5 --start {state}",
    "distribution --horizon 3 --start {state}",
    "change-rewards --add c",
    "best-parameter --over gamma --state {state}",
    "approximate --weighting uniform --features {table}",
    "iterate --sweeps 3",
    "check {own_claim}",
    "macros",
]
OF_A_MODEL = [
    "models",
    "inspect",
    "solve",
    "solve --gamma 0.9",
    "solve --criterion average",
    "derive --optimal",
    "draw",
    "draw --optimal",
    "explore",
    "worksheet",
    "blackwell",
    "linear-program --gamma 0.9",
    "iterate --sweeps 3",
    "iterate --sweeps 2 --in-place --derive",
    "policy-iteration",
    "horizon --horizon 3",
    "greedy-loss --values {table}",
    "mix {policy} uniform",
    "rewrite --continuing",
    "check {optimal_claim}",
]


def settings(mdp: symdp.MDP, arguments: list[str]) -> list[str]:
    """Return the flags that give a value to each symbol that a command leaves free."""
    point = instantiate(mdp).domain.point() or {}
    flags = [f"--at={symbol}={value}" for symbol, value in point.items() if symbol != mdp.gamma]
    is_free = mdp.gamma.free_symbols and not {"--gamma", "--over"} & set(arguments)
    return [*flags, "--gamma=0.9"] if is_free else flags


def command_lines() -> Iterator[list[str]]:
    for name in symdp.catalog.names():
        mdp = symdp.catalog.load(name)
        states, policy = [state for state in mdp.states if mdp.actions[state]], next(iter(mdp.policies), "uniform")
        fields = {"state": str(states[0]), "policy": policy}
        fields["table"] = ", ".join(f"{state}={k % 3 + 1}" for k, state in enumerate(states))
        fields |= {"own_claim": f"v_pi({states[0]}) = 1", "optimal_claim": f"v_*({states[0]}) = 1"}
        for line in (*(f"{line} --policy {policy}" for line in OF_A_POLICY), *OF_A_MODEL):
            command, *arguments = (word.format(**fields) for word in line.split())
            yield [command, name, *arguments]
            if command not in ("models", "macros") and (values := settings(mdp, arguments)):
                yield [command, name, *arguments, *values]


def measure(arguments: list[str]) -> tuple[float, int, str]:
    """Return the CPU time of one run without start-up, its status (negative if it was stopped), and its notes."""
    reading, writing = os.pipe()
    if os.fork() == 0:
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS + 1, MOST_SECONDS + 1))
        status = 3
        try:
            with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(os.fdopen(writing, "w", 1)):
                run(arguments)
        except SystemExit as stop:
            status = int(stop.code or 0)
        finally:
            os._exit(status)
    os.close(writing)
    with os.fdopen(reading) as said:
        notes = said.read()
    _, status, usage = os.wait4(-1, 0)
    return usage.ru_utime + usage.ru_stime, os.waitstatus_to_exitcode(status), notes


def main() -> None:
    for module in pkgutil.walk_packages(symdp.__path__, "symdp."):
        if module.name != "symdp.__main__":
            importlib.import_module(module.name)
    lines = [line for line in command_lines() if set(sys.argv[1:]) <= set(line)]
    counts = Counter[str]()
    for line in lines:
        seconds, status, notes = measure(line)
        if status == 3:
            outcome = "crashed"
        elif seconds > MOST_SECONDS or status < 0:
            outcome = "slow, with advice" if "still working" in notes else "slow, in silence"
        else:
            outcome = "refused" if status == 2 else "answered"
        counts[outcome] += 1
        if outcome not in ("answered", "refused"):
            print(f"{outcome}: symdp {shlex.join(line):.110}", flush=True)
    print(f"{len(lines)} runs:", "; ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    sys.exit(bool(counts["crashed"] or counts["slow, in silence"]))


if __name__ == "__main__":
    main()
