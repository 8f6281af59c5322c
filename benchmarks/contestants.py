"""One tool on one task, in a process of its own: ``python -m benchmarks.contestants TOOL TASK FAMILY SIZE``.

It prints READY when the model is read and the clock starts, then the seconds taken, then each state's value at one
point and modulo one prime, by which the tools' answers are compared.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from math import prod
from pathlib import Path
from time import perf_counter

import sympy
from sympy.polys.matrices import DomainMatrix

import symdp
from benchmarks.workloads import FAMILIES

PRIME = 2**61 - 1
POINT = {"gamma": sympy.Rational(7919, 10007), "p": sympy.Rational(1009, 4999)}
DISCOUNT = sympy.Rational(9, 10)

Residues = Callable[[], list[int]]
Run = Iterator[Residues | None]  # yields once when it is ready, and once when it has the answer


@cache
def residue(value: sympy.Expr) -> int:
    """Return a rational function's value at POINT, modulo PRIME."""
    if value.is_Symbol:
        return residue(POINT[value.name])
    if value.is_Rational:
        return value.p * pow(value.q, -1, PRIME) % PRIME
    if value.is_Piecewise:
        return residue(next(formula for formula, condition in value.args if condition.subs(POINT)))
    if value.is_Pow:
        return pow(residue(value.base), int(value.exp), PRIME)
    return (sum if value.is_Add else prod)(map(residue, value.args)) % PRIME


def _deciding(mdp: symdp.MDP) -> list[object]:
    return [state for state in mdp.states if mdp.actions[state]]


def _asked(task: str, mdp: symdp.MDP) -> list[object]:
    return _deciding(mdp)[:1] if task == "evaluate_one" else _deciding(mdp)


def by_symdp(task: str, mdp: symdp.MDP) -> Run:
    import symdp.algebra.linear.lifting  # no tool's time includes its imports

    evaluate, solve, solve_over = symdp.evaluate, symdp.solve, symdp.solve_over
    states = _asked(task, mdp)
    yield None
    if task.startswith("evaluate"):
        v = evaluate(mdp, "pi").v
    else:
        v = (solve(mdp, gamma=DISCOUNT) if task == "solve" else solve_over(mdp, "gamma")).v
    if task != "pieces":  # a value is built when it is first read
        list(map(v.__getitem__, states))
    yield lambda: [residue(v[state]) for state in states]


def by_point(task: str, mdp: symdp.MDP) -> Run:
    """The reference where no peer finishes: the same question asked of symdp in numbers, which is another solver."""
    yield None
    at = {symbol.name: POINT[symbol.name] for symbol in mdp.symbols}
    values = (symdp.evaluate(mdp, "pi", at=at) if task.startswith("evaluate") else symdp.solve(mdp, at=at)).v
    yield lambda: [residue(values[state]) for state in _asked(task, mdp)]


def _system(mdp: symdp.MDP) -> object:
    return symdp.evaluate(mdp, "pi").system


def by_linsolve(task: str, mdp: symdp.MDP) -> Run:
    system = _system(mdp)
    matrices = system.A, system.b
    yield None
    (solution,) = sympy.linsolve(matrices, system.unknowns)
    yield lambda: list(map(residue, solution))


def by_domain_matrix(task: str, mdp: symdp.MDP) -> Run:
    system = _system(mdp)
    matrix, right = DomainMatrix.from_Matrix(system.A).unify(DomainMatrix.from_Matrix(system.b))
    yield None
    numerators, denominator = matrix.solve_den(right)
    yield lambda: [residue(entry / matrix.domain.to_sympy(denominator)) for entry in numerators.to_Matrix()]


def by_pari(task: str, mdp: symdp.MDP) -> Run:
    def written(matrix: sympy.Matrix) -> str:
        rows = ";".join(",".join(map(str, row)) for row in matrix.tolist())
        return f"Mat([{rows}])".replace("**", "^").replace("gamma", "g")

    system = _system(mdp)
    command = ["gp", "--quiet", "--fast", "--default", "parisizemax=8G", "--default", "nbthreads=1"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, **pipes) as gp:

        def ask(statements: str) -> str:
            print(statements, file=gp.stdin, flush=True)
            return gp.stdout.readline()

        def residues() -> list[int]:
            values = f"substvec(x[,1]~, [g, p], [{POINT['gamma']}, {POINT['p']}])"
            answer = ask(f"print(lift({values} * Mod(1, {PRIME})))")
            gp.communicate()
            return [int(number) for number in answer.strip("[]\n").split(",")]

        ask(f"A = {written(system.A)}; b = {written(system.b)}; print(1)")
        yield None
        ask("x = matsolve(A, b); print(1)")
        yield residues


def _prism(mdp: symdp.MDP, discount: sympy.Expr) -> str:
    """Storm has no exact discounting, so each step goes to a sink with probability 1 - γ."""
    number = {state: k for k, state in enumerate(_deciding(mdp))}
    sink, commands, rewards = len(number), [], []
    for state, k in number.items():
        for a, action in enumerate(mdp.actions[state]):
            moves = [f"({discount})*({p}):(s'={number.get(s, sink)})" for p, s, _ in mdp.outcomes(state, action)]
            commands.append(f"[a{a}] s={k} -> {' + '.join(moves)} + (1-{discount}):(s'={sink});")
            rewards.append(f"[a{a}] s={k} : {mdp.r(state, action)};")
    constants = [f"const double {symbol};" for symbol in mdp.symbols if discount.is_Symbol]
    module = ["module m", f"s : [0..{sink}];", *commands, f"[] s={sink} -> true;", "endmodule", "init true endinit"]
    kind = "dtmc" if discount.is_Symbol else "mdp"
    return "\n".join([kind, *constants, *module, f'label "end" = s={sink};', "rewards", *rewards, "endrewards"])


def by_storm(task: str, mdp: symdp.MDP) -> Run:
    import stormpy

    symbolic = task == "evaluate"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.prism")
        path.write_text(_prism(symdp.MRP.from_policy(mdp, "pi"), mdp.gamma) if symbolic else _prism(mdp, DISCOUNT))
        program = stormpy.parse_prism_program(path)
    (question,) = stormpy.parse_properties(f'R{"" if symbolic else "max"}=? [F "end"]', program)
    options = stormpy.BuilderOptions([question.get_raw_formula()])
    options.set_build_state_valuations(True)
    model = stormpy.build_model[stormpy.RationalFunction if symbolic else stormpy.Rational](program, options=options)
    yield None
    result = stormpy.model_checking(model, question, environment=stormpy.environments.exact())

    def residues() -> list[int]:
        variable = program.modules[0].get_integer_variable("s").expression_variable
        found = {}
        for k in range(model.nr_states):
            value = result.get_value(k)
            if symbolic:
                point = {x: stormpy.RationalFunctionCoefficient(str(POINT[x.name])) for x in value.gather_variables()}
                value = value.evaluate(point)
            found[int(model.state_valuations.get_value(k, variable))] = residue(sympy.Rational(str(value)))
        return [found[k] for k in range(len(_deciding(mdp)))]

    yield residues


TOOLS = {
    "symdp": by_symdp,
    "point": by_point,
    "linsolve": by_linsolve,
    "DomainMatrix": by_domain_matrix,
    "PARI": by_pari,
    "Storm": by_storm,
}


def main(tool: str, task: str, family: str, size: str) -> None:
    run = TOOLS[tool](task, FAMILIES[family](int(size)))
    next(run)
    print("READY", flush=True)
    started = perf_counter()
    residues = next(run)
    print("SECONDS", perf_counter() - started, flush=True)
    print("MEGABYTES", _peak_megabytes(), flush=True)
    print("VALUES", *residues(), flush=True)


def _peak_megabytes() -> float:
    """Return the peak resident memory of this process or, if it started a tool, of that tool."""
    own = Path("/proc/self/task").iterdir()
    children = [pid for task in own for pid in (task / "children").read_text().split()]
    status = Path("/proc", children[0] if children else "self", "status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


if __name__ == "__main__":
    main(*sys.argv[1:])
