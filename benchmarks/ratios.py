"""Measure start-up, scaling, memory and two workers, each as a ratio beside its target. It needs Linux or macOS.

python benchmarks/ratios.py
python benchmarks/ratios.py --diff OLD NEW    (also times `derive diff OLD NEW --proofs proofs`)
"""

import argparse
import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
DERIVE = [sys.executable, "-m", "derive"]
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
IMPORT_SYMPY = [sys.executable, "-c", "import sympy"]
CACHE = tempfile.TemporaryDirectory()
FAILED: list[str] = []


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak resident size of the command or of any one of its workers."""


def run(command: list, statuses: tuple[int, ...] = (0,)) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        FAILED.append(f"{' '.join(map(str, command))} exited with status {process.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def row(measure: str, figures: str, value: float, sign: str, target: float, unit: str = "x") -> None:
    met = value <= target if sign == "<=" else value >= target
    print(
        f"| {measure} | {figures} | {value:.3g}{unit} | {sign} {target:g}{unit} | {'yes' if met else 'no'} |",
        flush=True,
    )


def against_sympy(
    measure: str, command: list, target: float, repeats: int, statuses: tuple[int, ...] = (0,), cached: bool = False
) -> None:
    """The two alternate, so that a change in the load falls on both."""
    pairs = []
    for _ in range(repeats):
        if not cached:
            shutil.rmtree(Path(CACHE.name) / "derive", ignore_errors=True)
        pairs.append((run(command, statuses).seconds, run(IMPORT_SYMPY).seconds))
    ours, base = map(statistics.median, zip(*pairs, strict=True))
    row(f"{measure}, against `import sympy`", f"{ours:.3f} s, {base:.3f} s", ours / base, "<=", target)


def claims(folder: Path, count: int, jobs: int = 1) -> list:
    """All true and all different, so that no cache can answer."""
    forms = (
        "(x + {k})**2 == x**2 + 2*{k}*x + {k}**2",
        "2*{k}*x*y <= x**2 + {k}**2*y**2",
        "inner(u, {k}*v) <= {k}*norm(u)*norm(v)",
        "log({k} + x**2) <= {k} + x**2 - 1",
    )
    kinds = {"x": "real", "y": "real", "u": "vector", "v": "vector"}
    lines = [json.dumps({"id": k, "vars": kinds, "claim": forms[k % 4].format(k=k + 2)}) for k in range(count)]
    (folder / "claims.jsonl").write_text("\n".join(lines))
    return [*DERIVE, "prove", "--json", "--file", folder / "claims.jsonl", "--jobs", str(jobs)]


def steps(folder: Path, count: int) -> list:
    lines = ["from sympy import symbols", "from derive import Derivation", "x, y = symbols('x y', real=True)"]
    lines += ["many = Derivation('Many steps')"]
    lines += [f"many.step('step {k}', {2 * k}*x*y <= x**2 + {k * k}*y**2)" for k in range(1, count + 1)]
    (folder / "many.py").write_text("\n".join(lines))
    return [*PYTEST, folder / "many.py"]


def pages(folder: Path, count: int) -> list:
    """A page is 400 words and a chain of three steps."""
    page = "Some words about $x$ and $y$. " * 65 + (
        r"\begin{align} (x + Ky)^2 &= x^2 + 2 \cdot K xy + K^2 y^2 \\ &\le 2x^2 + 2 \cdot K^2 y^2 \\"
        r" &\le 3x^2 + 3 \cdot K^2 y^2. \end{align}"
    )
    body = [page.replace("K", str(k + 2)) for k in range(count)]
    (folder / "pages.tex").write_text("\n\n".join(["% derive: let x, y : real", *body]))
    return [*DERIVE, "check", "--strict", folder / "pages.tex"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--diff", nargs=2, type=Path, metavar=("OLD", "NEW"), help="two versions of a document")
    parser.add_argument("--repeats", type=int, default=9, metavar="N", help="runs of each quick command")
    parser.add_argument("--size", type=int, default=500, metavar="N", help="claims in the smaller file")
    args = parser.parse_args()
    os.environ["XDG_CACHE_HOME"] = CACHE.name
    # An installed package, like SymPy here, has its bytecode. Give it to a checkout too.
    compileall.compile_dir(ROOT / "derive", quiet=1)
    few = max(1, args.repeats // 3)
    print("| measure | figures | result | target | met |\n|---|---|---|---|---|")
    against_sympy("`derive --help`", [*DERIVE, "--help"], 0.5, args.repeats)
    easy = [*DERIVE, "prove", "2*x*y <= x**2 + y**2", "--let", "x, y: real"]
    against_sympy("`derive prove` of one easy claim", easy, 1, args.repeats)
    against_sympy("`pytest proofs/`", [*PYTEST, "proofs"], 25, few)
    if args.diff:
        command = [*DERIVE, "diff", *(path.resolve() for path in args.diff), "--proofs", "proofs"]
        against_sympy("`derive diff --proofs`, first run", command, 5, few, statuses=(0, 1))
        against_sympy("`derive diff --proofs`, later runs", command, 5, few, statuses=(0, 1), cached=True)
    with tempfile.TemporaryDirectory() as name:
        costs = {}
        for make, size in ((steps, args.size // 10), (pages, args.size // 25), (claims, args.size)):
            small, large = costs[make] = [run(make(Path(name), count)) for count in (size, 10 * size)]
            figures = f"{large.seconds:.2f} s, {small.seconds:.2f} s"
            row(f"{10 * size} {make.__name__} against {size}", figures, large.seconds / small.seconds, "<=", 12)
        figures = f"{large.megabytes:.0f} MB, {small.megabytes:.0f} MB"
        row("memory, on those claims", figures, large.megabytes / small.megabytes, "<=", 1.2)
        peak = max(cost.megabytes for pair in costs.values() for cost in pair)
        row("the largest process in those runs", "", peak, "<=", 500, " MB")
        two = run(claims(Path(name), 10 * args.size, jobs=2))
        figures = f"{large.seconds:.2f} s, {two.seconds:.2f} s"
        row(f"one worker against two, on {10 * args.size} claims", figures, large.seconds / two.seconds, ">=", 1.7)
    if FAILED:
        sys.exit("\n".join(["These runs failed, so their rows are void:", *dict.fromkeys(FAILED)]))


if __name__ == "__main__":
    main()
