"""Time symdp beside sympy, PARI/GP and Storm on the same models, and confirm that their answers agree."""

import argparse
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from statistics import median
from time import perf_counter
from typing import NamedTuple

PEERS = ("linsolve", "DomainMatrix", "PARI", "Storm")
TITLES = {
    "evaluate": "v_π",
    "evaluate_one": "v_π of one state",
    "solve": "v_* at 9/10",
    "pieces": "v_* over γ, the pieces",
    "solve_over": "v_* over γ, every Piecewise",
}
STAND_INS = {"pieces": "evaluate", "solve_over": "evaluate"}  # no peer does these, so it evaluates one policy

RACES = [
    ("evaluate", "gridworld", 6, PEERS),
    ("evaluate", "gridworld", 10, PEERS),
    ("evaluate", "sparse", 100, PEERS),
    ("evaluate", "slippery", 4, PEERS),
    ("evaluate", "slippery", 6, PEERS),
    ("solve", "sparse", 200, ("Storm",)),
    ("solve", "maze", 30, ("Storm",)),
    ("pieces", "sparse", 100, ("PARI",)),
    ("solve_over", "sparse", 100, ("PARI",)),
]
ALONE = [
    ("evaluate", "gridworld", 20),
    ("evaluate", "sparse", 40),
    ("evaluate", "sparse", 400),
    ("evaluate", "slippery", 10),
    ("evaluate", "rooms", 1000),
    ("evaluate", "rooms", 10000),
    ("evaluate_one", "sparse", 1000),
    ("evaluate_one", "rooms", 10000),
    ("solve", "sparse", 2000),
    ("solve", "line", 1000),
    ("solve", "line", 10000),
    ("solve", "rooms", 1000),
    ("solve", "rooms", 10000),
    ("solve_over", "gridworld", 5),
    ("solve_over", "sparse", 10),
    ("solve_over", "line", 1000),
]


class Timing(NamedTuple):
    seconds: float
    megabytes: float = 0
    values: str | None = None  # None if the time ran out

    def __str__(self) -> str:
        return f"over {self.seconds:g} s" if self.values is None else f"{self.seconds:.3g} s, {self.megabytes:.0f} MB"


def installed(tool: str) -> bool:
    return {"PARI": shutil.which("gp"), "Storm": importlib.util.find_spec("stormpy")}.get(tool, True) is not None


def measure(tool: str, task: str, family: str, size: int, limit: float) -> Timing:
    command = [sys.executable, "-m", "benchmarks.contestants", tool, task, family, str(size)]
    said = {}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        stopper = threading.Timer(limit, os.killpg, (process.pid, signal.SIGKILL))
        try:
            for line in process.stdout:
                word, _, rest = line.strip().partition(" ")
                said[word] = rest
                if word == "READY":
                    stopper.start()
                elif word == "SECONDS":
                    stopper.cancel()
        except KeyboardInterrupt:
            stopper.function(*stopper.args)
            raise
        finally:
            ran_out = stopper.finished.wait(0.1) and "SECONDS" not in said
            stopper.cancel()
    if ran_out:
        return Timing(limit)
    if "VALUES" not in said:
        sys.exit(f"{tool} failed on {family} {size}")
    return Timing(float(said["SECONDS"]), float(said["MEGABYTES"]), said["VALUES"])


def ours(task: str, family: str, size: int, options: argparse.Namespace) -> Timing:
    """Return the median of several fresh processes, checked against the same question asked in numbers."""
    runs = sorted(measure("symdp", task, family, size, 600) for _ in range(options.repeat))
    if task != "solve" and runs[0].values != measure("point", task, family, size, 600).values:
        sys.exit(f"symdp's closed form for {family} {size} is wrong at the check point")
    return runs[len(runs) // 2]


def races(options: argparse.Namespace) -> Iterator[list[object]]:
    yield ["Task", "Model", "symdp", *PEERS, "Ratio to the fastest peer"]
    for task, family, size, peers in RACES:
        if options.model in (None, f"{family} {size}"):
            own = ours(task, family, size, options)
            chosen = [peer for peer in peers if peer in options.peers and installed(peer)]
            theirs = {peer: measure(peer, STAND_INS.get(task, task), family, size, options.limit) for peer in chosen}
            wrong = [peer for peer, timing in theirs.items() if timing.values not in (None, own.values)]
            if wrong and task not in STAND_INS:
                sys.exit(f"symdp and {wrong[0]} disagree on {family} {size}")
            best = min(theirs.values(), key=lambda timing: timing.seconds, default=None)
            ratio = "" if best is None else f"{'' if best.values else 'over '}{best.seconds / own.seconds:.0f}x"
            yield [TITLES[task], f"{family} {size}", own, *(theirs.get(peer, "not run") for peer in PEERS), ratio]


def growth(options: argparse.Namespace) -> Iterator[list[object]]:
    yield ["Task", "Model", "symdp"]
    for task, family, size in ALONE:
        if options.model in (None, f"{family} {size}"):
            yield [TITLES[task], f"{family} {size}", ours(task, family, size, options)]


def everyday(options: argparse.Namespace) -> Iterator[list[object]]:
    from benchmarks import grading, loading

    def process_seconds(*arguments: str) -> float:
        started = perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
        return perf_counter() - started

    yield ["Task", "Time"]
    robot = ("-m", "symdp", "evaluate", "recycling_robot", "--policy", "careful")
    pairs = [(process_seconds(*robot), process_seconds("-c", "import sympy")) for _ in range(15)]
    whole, bare = map(median, zip(*pairs, strict=True))
    yield ["`symdp evaluate` on the robot, whole process", f"{whole:.2f} s, {whole / bare:.2f}x `import sympy`"]
    yield ["Grading 500 students x 10 questions", f"{grading.measure():.3g} s"]
    for format in ("yaml", "json", "csv"):
        for count in (10_000, 100_000):
            yield [f"Loading {count:,} transitions, {format}", Timing(*loading.measure(count, format), "")]


TABLES = {table.__name__: table for table in (races, growth, everyday)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--model", help='run only this model, such as "gridworld 10"')
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--limit", type=float, default=60, help="seconds after which a peer is stopped")
    parser.add_argument("--repeat", type=int, default=5, help="runs of symdp, of which the median counts")
    options = parser.parse_args()
    for name in options.tables:
        for k, row in enumerate(TABLES[name](options)):
            print("|", " | ".join(map(str, row)), "|", flush=True)
            if k == 0:
                print("|---" * len(row) + "|")
        print()


if __name__ == "__main__":
    main()
