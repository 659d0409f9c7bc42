"""`prove`, `check`, `diff` and the checker that pytest runs send a fully declared step to one prover.

They differ in one thing: `check` takes a supremum, mean, integral or series that the step writes to exist.
"""

import json

import pytest
import sympy

from derive import Derivation, Finite, Inf, Sup
from derive.cli import main
from derive.derivation import Checker
from derive.readers.latex import Scope, read_latex
from derive.readers.sympy.writer import write
from derive.terms import declare
from derive.verdicts.api import prove
from derive.verdicts.verdict import Options

KINDS = {"f": "function", "a": "sequence", "x": "real", "c": "real", "n": "natural", "P": "real", "w": "vector"}
LET = "% derive: let " + "; ".join(f"{name} : {kind}" for name, kind in KINDS.items())

# The two sides and their relation; the verdict of `prove`; that of `check`; whether `check` takes something to exist.
STEPS = [
    (r"(x + c)^2", "=", r"x^2 + 2xc + c^2", "proved", "proved", False),
    (r"(x + c)^2", "=", r"x^2 + c^2", "refuted", "refuted", False),
    (r"\frac{x^2}{x}", "=", r"x", "conditional", "conditional", False),
    (r"\frac{1}{c} + x^2", r"\ge", r"\frac{1}{c}", "conditional", "conditional", False),
    (r"\sup_x (x - x^2)", "=", r"\frac14", "proved", "proved", False),
    (r"\max_{1 \le i \le 3} (a_i + c)", "=", r"c + \max_{1 \le i \le 3} a_i", "proved", "proved", False),
    (r"\max_{1 \le i \le 3} (c a_i)", "=", r"c \max_{1 \le i \le 3} a_i", "refuted", "refuted", False),
    (r"\det(\sum_{i=1}^n a_i)", "=", r"\det(\sum_{i=0}^{n-1} a_{i+1})", "proved", "proved", False),
    (r"\Pr(x > 2)", r"\le", r"\Pr(x > 1)", "proved", "proved", False),
    (r"\nabla_w (\|w\|^2)", "=", r"2 w", "proved", "proved", False),
    (r"\sup_x 2 f(x)", "=", r"2 \sup_x f(x)", "conditional", "proved", True),
    (r"\mathbb{E}_{x \sim P}[2 f(x)]", "=", r"2 \mathbb{E}_{x \sim P}[f(x)]", "conditional", "proved", True),
    (r"\int_{x > 0} 2 f(x) \,dx", "=", r"2 \int_{x > 0} f(x) \,dx", "conditional", "proved", True),
    (r"\left|\sum_{i=1}^\infty a_i\right|", r"\le", r"\sum_{i=1}^\infty |a_i|", "unknown", "proved", True),
]
IDS = [" ".join(step[:3]) for step in STEPS]


def paper(folder, formula, name="paper.tex"):
    path = folder / name
    path.write_text(
        f"\\documentclass{{article}}\n\\begin{{document}}\n{LET}\nThen \\[ {formula} \\]\n\\end{{document}}\n"
    )
    return str(path)


def first_line(capsys, *arguments):
    main([*arguments, "--json"])
    return json.loads(capsys.readouterr().out.splitlines()[0])


@pytest.mark.parametrize(("left", "sign", "right", "proved", "checked", "takes"), STEPS, ids=IDS)
def test_prove_and_check_differ_only_in_existence(tmp_path, capsys, left, sign, right, proved, checked, takes):
    assert (
        prove(f"{left} {sign} {right}", KINDS, latex=True, timeout=2 if proved == "unknown" else 60).verdict == proved
    )
    step = first_line(capsys, "check", paper(tmp_path, f"{left} {sign} {right}"))
    assert (step["verdict"], "taken_to_exist" in step) == (checked, takes)
    assert takes or proved == checked


@pytest.mark.parametrize(
    ("left", "right", "checked"), [(step[0], step[2], step[4]) for step in STEPS if step[1] == "="]
)
def test_diff_calls_the_sides_of_an_equation_the_same_if_it_is_checked(tmp_path, capsys, left, right, checked):
    old, new = paper(tmp_path, left, "old.tex"), paper(tmp_path, right, "new.tex")
    assert (first_line(capsys, "diff", old, new)["verdict"] == "same") == (checked != "refuted")


@pytest.mark.parametrize(("formula", "proved"), [(text, step[3]) for text, step in zip(IDS, STEPS, strict=True)])
def test_a_proof_file_gets_the_verdict_of_prove(formula, proved):
    step = Derivation("").step("step", write(read_latex(formula, Scope(declare(KINDS)))[0], {}))
    assert Checker(Options(effort=1, timeout=60)).check(step).verdict.verdict == proved


def test_a_proof_file_has_words_for_suprema():
    x, i, a = sympy.Symbol("x", real=True), sympy.Symbol("i", integer=True), sympy.IndexedBase("a")
    proof = Derivation("")
    steps = [
        proof.step("parabola", sympy.Eq(Sup(x - x**2, x), sympy.Rational(1, 4))),
        proof.step("ray", Inf(x**2, x, x >= 1) >= 1),
        proof.step("least", Inf(a[i], (i, 1, 3)) <= a[2]),
        proof.step("outside", Inf(a[i], (i, 1, 3)) <= a[4]),
        proof.step("unbounded", Finite(Sup(x, x))),
    ]
    assert [Checker(Options()).check(step).status for step in steps] == ["proved"] * 3 + ["refuted"] * 2


def test_a_step_that_is_defined_nowhere_is_not_checked(tmp_path, capsys):
    step = r"\frac{1}{0} + c^2 \ge \frac{1}{0}"
    assert prove(step, KINDS).verdict == "conditional"
    assert first_line(capsys, "check", paper(tmp_path, step))["verdict"] not in ("proved", "conditional")
