"""The four main derivations, by derive and by the obvious SymPy script: python benchmarks/headline.py

The script calls `simplify` on a step, then `subs` and `evalf` on 50 random instances. It can do a step if `simplify`
settles it without the hypotheses, once those of the form `symbol == value` are substituted. Both sides are warm, start
from the step as it was read, and are timed in CPU seconds. Only the steps that both can do are compared.
"""

import os
import random
import signal
import time
from importlib import import_module
from pathlib import Path

import sympy
from sympy.core.cache import clear_cache

from derive.derivation import Checker, load
from derive.readers.sympy.writer import write
from derive.terms import unfold
from derive.verdicts.verdict import Options

FILES = [Path(__file__).parents[1] / "proofs" / f"{name}.py" for name in ("ols", "path", "flat", "balancing")]
INSTANCES = 50
PATIENCE = 2  # CPU seconds for simplify
MATRIX_WORDS = {
    "add": lambda *parts: sum(parts[1:], parts[0]),
    "mul": lambda *parts: sympy.prod(parts),
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    "pow": lambda a, b: a**b,
    "sqrt": sympy.sqrt,
    "matmul": lambda a, b: a * b,
    "transpose": lambda a: a.T,
    "inner": lambda u, v: sympy.Trace(u.T * v),
    "norm": lambda u: sympy.sqrt(sympy.Trace(u.T * u)),
    "eq": lambda a, b: sympy.Eq(a, b, evaluate=False),
}


def plain(term):
    """The term in SymPy's own words. Raises KeyError if SymPy has none."""
    if term.op == "var" and term.sort in ("vector", "matrix"):
        return sympy.MatrixSymbol(term.name, *[*map(plain, term.dims), 1][:2])
    if term.op in MATRIX_WORDS:
        return MATRIX_WORDS[term.op](*map(plain, term.args))
    if term.op in ("le", "lt", "ge", "gt"):
        return sympy.Rel(*map(plain, term.args), term.op, evaluate=False)
    if term.op == "and":
        return sympy.And(*map(plain, term.args))
    if any(part.sort != "number" for part in term.walk()):
        raise KeyError(term.op)
    return write(term, {})


def settled(statement):
    if not isinstance(statement, sympy.Eq):
        return sympy.simplify(statement) is sympy.true
    gap = sympy.simplify((statement.lhs - statement.rhs).expand())
    return gap == 0 or bool(getattr(gap, "is_ZeroMatrix", False))


def instance(statement, rng):
    def draw():
        return sympy.Float(rng.uniform(0.05, 0.95), 50)

    matrices = statement.atoms(sympy.MatrixSymbol)
    sizes = {size: rng.randint(2, 4) for matrix in matrices for size in matrix.shape if size.is_Symbol}
    point = {m: sympy.ImmutableMatrix(*[size.subs(sizes) for size in m.shape], lambda i, j: draw()) for m in matrices}
    return point, {symbol: draw() for symbol in statement.atoms(sympy.Symbol)} | sizes


def by_sympy(step):
    try:
        statement = plain(unfold(step.statement))
        equations = [plain(unfold(h)) for h in step.hypotheses if h.op == "eq" and h.args[0].op == "var"]
    except KeyError:
        return False
    relations = sympy.And.make_args(statement)
    values = [equation.args for equation in equations]
    relations = [r.func(*[side.subs(values) for side in r.args], evaluate=False) for r in relations]
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    try:
        if not all(map(settled, relations)):
            return False
    except Exception:  # simplify runs out of time, or raises one of several errors on a trace.
        return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    rng = random.Random(0)
    for _ in range(INSTANCES):
        matrices, numbers = instance(sympy.Tuple(*relations), rng)
        for side in (side for relation in relations for side in relation.args):
            side.xreplace(matrices).subs(numbers).doit().evalf(50)
    return True


def by_derive(step):
    """As an edit of itself, so that the steps that it rests on are not checked again."""
    return Checker(Options(instances=INSTANCES), edits={step: step.statement}, trust=True).check(step).ok


def timed(method, step):
    start = time.process_time()
    return method(step), time.process_time() - start


def give_up(*_):
    raise TimeoutError


def main():
    os.environ["DERIVE_STORE"] = "off"  # The script keeps nothing between runs either.
    for library in ("clarabel", "highspy", "scipy.linalg", "scipy.sparse"):
        import_module(library)
    signal.signal(signal.SIGVTALRM, give_up)
    steps = [step for file in load(FILES).files for step in file.steps if step.role in ("step", "link")]
    for method in (by_derive, by_sympy):
        for step in steps[:4]:
            method(step)
    clear_cache()
    ours, theirs = ([timed(method, step) for step in steps] for method in (by_derive, by_sympy))
    shared = [(mine, other) for (proved, mine), (done, other) in zip(ours, theirs, strict=True) if proved and done]
    mine, other = map(sum, zip(*shared, strict=True))
    print(f"derive proves {sum(ok for ok, _ in ours)} of {len(steps)} steps in {sum(t for _, t in ours):.2f} s")
    print(f"the SymPy script can do {sum(ok for ok, _ in theirs)} of them")
    print(
        f"on the {len(shared)} that both do: derive {mine:.3f} s, SymPy {other:.3f} s, {other / mine:.1f} times as long"
    )


if __name__ == "__main__":
    main()
