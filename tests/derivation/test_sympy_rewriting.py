"""SymPy's automatic rewriting never turns a false step into one that passes, and true steps still pass."""

import subprocess
import sys

import pytest
import sympy as sp

import derive
from derive.derivation import Checker, load
from derive.verdicts.verdict import Options

PRELUDE = """
from sympy import *
from derive import *
i, j, n, d = symbols("i j n d", integer=True, positive=True)
k, m = symbols("k m", integer=True)
x, y = symbols("x y", real=True)
t, p = symbols("t p", positive=True)
r, s, z = Symbol("r", nonnegative=True), Symbol("s", negative=True), Symbol("z", nonzero=True)
a, f, X = IndexedBase("a"), Function("f"), variables("X", "random")
(u, v), (A, B) = variables("u v", "vector", d), variables("A B", "symmetric", d)
b = variables("b", "vector sequence", d)
size, half, tiny = define("size", t, sqrt(t**2)), Rational(1, 2), Rational(1, 10**160)
true_part = x**2 + 1 > x
D = Derivation("D")
"""


def results(tmp_path, code):
    (tmp_path / "proof.py").write_text(PRELUDE + code)
    proofs, checker = load(tmp_path / "proof.py"), Checker(Options(instances=3, effort=1, timeout=30))
    assert proofs.errors == []
    return [checker.check(step) for step in proofs.steps if step.is_listed]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("calc('_', Sum(Abs(i), (i, -n, n))).eq(0)", "declare i without positive=True"),
        ("calc('_', Sum(Abs(i), (i, -n, n)) - Sum(i, (i, -n, n))).eq(0)", "the Sum gives i"),
        ("calc('_', Min(Sum(i, (i, -3, 1)), 0)).eq(0)", "the Sum gives i"),
        ("calc('_', Sum(Sum(Abs(j), (j, k, 1)), (k, -1, 1))).eq(2)", "the Sum gives j"),
        ("calc('_', Sum(Abs(i), (i, k, k))).eq(k)", r"or assume ForAll(i > 0, (i, k, k))"),
        ("calc('_', Sum(Abs(i), (i, -1, -1)), assume=i >= 2).eq(-1)", "the Sum gives i"),
        ("calc('_', Product(Abs(s), (s, 1, 1))).eq(-1)", "negative=True"),
        ("calc('_', Integral(Abs(t), (t, 1, -1))).eq(0)", "the Integral gives t"),
        ("calc('_', Integral(floor(k), (k, 0, 1))).eq(half)", "integer=True"),
        ("calc('_', Limit(Abs(t) / (1 + t), t, -oo)).eq(1)", "the Limit gives t"),
        ("calc('_', Limit(Abs(s) / s, s, 0)).eq(-1)", "the Limit gives s"),
        ("calc('_', Limit(floor(k), k, half)).eq(half)", "integer=True"),
        ("calc('_', Derivative(Abs(r), r)).eq(1)", "or assume r > 0"),
        ("calc('_', Subs(Derivative(Abs(t), t), t, -1)).eq(1)", "gives t"),
        ("calc('_', Subs(Abs(t), t, -1)).eq(-1)", "the Subs gives t"),
        ("calc('_', Derivative(Abs(t), t).subs(t, -1)).eq(1)", "gives t"),
        ("step('_', a[0] >= 1, assume=ForAll(Implies(i > 0, a[i] >= 1), (i, 0, n)))", "the ForAll gives i"),
        ("step('_', a[0] >= 1, assume=ForAll(Implies(Ne(z, 0), a[z] >= 1), (z, 0, n)))", "nonzero=True"),
        ("step('_', Eq(size(-3), -3))", "the call of size gives t"),
        ("step('_', 'size(-3) == -3')", "the call of size gives t"),
        ("step('_', 'Sum(size(k), (k, -1, 1)) == 0')", "the call of size gives t"),
        ("step('_', x >= 1, assume=size(x) >= 1)", "or assume x > 0"),
        ("step('_', Eq(define('g', x, size(x - 1))(0), -1))", "the call of size gives t"),
        ("step('_', Eq(define('g', k, Sum(Abs(i), (i, k, 1)))(-1), 0))", "the Sum gives i"),
        ("step('_', Eq(define('g', k, floor(k))(half), half))", "integer=True"),
        ("step('_', Eq(Derivative(define('g', r, Abs(r))(x), x), 1), assume=x >= 0)", "or assume x > 0"),
        ("step('_', Expect(X) <= 0, assume=define('P', x, Not(x > 0))(X))", "random value"),
        ("step('_', Expect(X) <= 0, assume=Not(x > 0).subs(x, X))", "random value"),
        ("calc('_', sqrt(t**2).subs(t, -3)).eq(-3)", "subs gives t"),
        ("calc('_', (Abs(t) / t).subs({t: x}) + 1).eq(2)", "or assume x > 0"),
        ("calc('_', Abs(t).subs([(t, r + 1), (r, -3)])).eq(-2)", "subs gives"),
        ("calc('_', Abs(t).xreplace({t: -3})).eq(-3)", "xreplace gives t"),
        ("calc('_', Abs(t).replace(t, -3)).eq(-3)", "replace gives t"),
        ("calc('_', Lambda(t, Abs(t))(-3)).eq(-3)", "the Lambda gives t"),
        ("calc('_', ((-1) ** Symbol('e', even=True)).subs(Symbol('e', even=True), 1)).eq(1)", "even=True"),
        ("calc('_', Sum(x, (k, 1, 2)).subs(x, k)).eq(3)", "k is bound"),
        ("calc('_', ((x * y) ** 2).subs({x: A, y: B})).eq(A**2 @ B**2)", "a matrix for the number"),
        ("step('_', And(x != y, true_part))", "Ne(a, b)"),
        ("step('_', (x != y) & true_part)", "Ne(a, b)"),
        ("step('_', x > 0, assume=Or(x == 0, x > 0))", "Eq(a, b)"),
    ],
)
def test_it_is_refused_with_what_to_write(tmp_path, call, cause):
    refused, other = results(tmp_path, f"D.{call}\nD.step('other', true_part)")
    assert (refused.status, other.status) == ("error", "proved")
    assert cause in refused.message


@pytest.mark.parametrize(
    "call",
    [
        "calc('_', (A**2) ** half).eq(A)",
        "calc('_', sqrt(A @ A) @ u).eq(A @ u)",
        "calc('_', (A**-2) ** -half + B).eq(A + B)",
        "calc('_', 2 * sqrt((u.T @ v) ** 2)).eq(2 * u.T @ v)",
        "calc('_', ZeroMatrix(d, d) ** r).eq(ZeroMatrix(d, d))",
        "calc('_', Trace((u.T @ v) * Identity(d))).eq(inner(u, v))",
        "calc('_', Sum(1, (k, 3, 1)) * u).eq(-u)",
        "calc('_', Sum(k, (k, 1, m)) * u + v).eq((m**2 + m) / 2 * u + v)",
        "calc('_', inv(Sum(outer(b[k], b[k]), (k, 1, n))) * A - A * inv(Sum(outer(b[k], b[k]), (k, 1, n)))).eq(0 * A)",
        "step('_', And(Ne(u, 0), true_part))",
        "step('_', x > 0, assume=Or(Eq(u.T @ v, 0), x > 0))",
        "step('_', And(define('S', Sum(1 / i, (i, 1, oo))) < oo, true_part))",
        "step('_', Expect(X) <= 0, assume=Not(X > 0))",
        "step('_', Expect(X) <= 0, assume=~(2 * X + 1 > 1))",
        "step('_', Eq(Prob(Eq(X, 0)), 0), assume=Not(Eq(X, 0)))",
        "step('_', And(Or(X > 0, X <= 0), true_part))",
        "step('_', X <= 0, assume=Implies(X > 0, X <= 0))",
        "step('_', X <= 0, assume=Implies(X > 0, p < 0))",
        "step('_', X <= 0, assume=Equivalent(X > 0, p < 0))",
        "step('_', x > 0, assume=Or(Equivalent(X > 0, X <= 0), x > 0))",
        "step('_', And(Xor(X > 0, X <= 0), true_part))",
        "step('_', X <= 0, assume=ITE(X > 0, p < 0, p > 0))",
        "step('_', X <= 0, assume=Not(define('Y', 2 * X) > 0))",
        "calc('_', floor(tanh(200))).eq(1)",
        "calc('_', ceiling(cosh(tiny))).eq(1)",
        "calc('_', Limit(f(x), x, oo), assume=Eq(Limit(f(n), n, oo), 0)).eq(0)",
    ],
)
def test_a_false_step_does_not_pass(tmp_path, call):
    [result] = results(tmp_path, f"D.{call}")
    assert not result.ok
    assert "internal error" not in str(result.verdict)


@pytest.mark.parametrize(
    "call",
    [
        "calc('_', Sum(i, (i, 1, n))).eq(n * (n + 1) / 2)",
        "calc('_', Sum(Sum(1, (j, i, n)), (i, 1, n))).eq(n * (n + 1) / 2)",
        "calc('_', Sum(Sum(1, (j, k, n)), (k, 1, n))).eq(n * (n + 1) / 2)",
        "calc('_', Sum(Abs(i), (i, k, k)), assume=k >= 1).eq(k)",
        "calc('_', Sum(half**i, (i, 1, oo))).eq(1)",
        "calc('_', Integral(exp(-t), (t, 0, oo))).eq(1)",
        "calc('_', Integral(t, (t, r, 0))).eq(-(r**2) / 2)",
        "calc('_', Integral(Abs(s), (s, -1, 0))).eq(half)",
        "calc('_', Limit(sin(t) / t, t, 0)).eq(1)",
        "calc('_', Limit(exp(s), s, -oo)).eq(0)",
        "calc('_', Limit((1 + 1 / n) ** n, n, oo)).eq(E)",
        "calc('_', Derivative(t**3, t, 2)).eq(6 * t)",
        "calc('_', Derivative(r**2, r), assume=r > 0).eq(2 * r)",
        "calc('_', Derivative(t**2, t).subs(t, 3)).eq(6)",
        "step('_', a[1] >= 1, assume=ForAll(a[i] >= 1, (i, 1, n)))",
        "step('_', Eq(size(x**2 + 1), x**2 + 1))",
        "step('_', x >= 1, assume=[size(x) >= 1, x > 0])",
        "step('_', Implies(x > 0, Eq(size(x), x)))",
        "step('_', 'Sum(size(k), (k, 1, 2)) == 3')",
        "step('_', Eq(size(-s), -s))",
        "calc('_', sqrt(r**2).subs(r, norm(u))).eq(norm(u))",
        "calc('_', sqrt(t**2).subs(t, x), assume=x > 1).eq(x)",
        "calc('_', (x * y).subs(zip([x, y], [2, 3]))).eq(6)",
        "calc('_', (A**2) ** 2).eq(A @ A @ A @ A)",
        "calc('_', ((A**2) ** half) ** 2).eq(A @ A)",
        "calc('_', Trace((u.T @ v) * Identity(d))).eq(d * inner(u, v))",
        "calc('_', Sum(k, (k, 1, n)) * u).eq(n * (n + 1) / 2 * u)",
        "step('_', Eq(u, 0), assume=Eq(norm(u), 0))",
        "step('_', Eq(Prob(Not(X > 0)), 1 - Prob(X > 0)))",
        "step('_', x <= 0, assume=Not(x > 0))",
        "calc('_', Abs(pi - 4) + floor(exp(2)) + Max(sqrt(2), 1)).eq(11 - pi + sqrt(2))",
    ],
)
def test_a_true_step_passes(tmp_path, call):
    assert [(result.status, result.message) for result in results(tmp_path, f"D.{call}")] == [("proved", "")]


def test_the_hypotheses_of_a_derivation_are_checked_too(tmp_path):
    [result] = results(tmp_path, "Derivation('E', assume=size(x) >= 1).step('_', x >= 1)")
    assert "the call of size" in result.message


def test_pythons_and_is_refused(tmp_path):
    (tmp_path / "proof.py").write_text(PRELUDE + "D.step('_', And(x > 0, y > 0) and true_part)")
    [error] = load(tmp_path / "proof.py").errors
    assert "write And, Or and Not" in error


def test_prove_checks_bound_symbols():
    i, k = sp.Symbol("i", integer=True, positive=True), sp.Symbol("k", integer=True)
    claim = sp.Eq(sp.Sum(sp.Abs(i), (i, k, k)), k)
    assert "the Sum gives i" in derive.prove(claim).message
    assert derive.prove(claim, assume=k >= 1)


def test_sympy_still_evaluates_what_it_is_asked_to():
    derive.variables("x")
    k, t, A = sp.Symbol("k"), sp.Symbol("t", positive=True), sp.MatrixSymbol("A", 2, 2)
    assert (sp.Sum(k, (k, 1, 3)) * A).doit() == 6 * A
    assert (t**2).subs(t, -3) == 9
    assert (sp.gamma(sp.Rational(1, 3)) - 2).is_positive
    assert sp.And(True, t > 1) == (t > 1)


@pytest.mark.parametrize(
    "imports",
    [
        "import sympy; from derive import prove",
        "from derive import prove; import sympy",
        "from derive import prove; import derive.readers.sympy.nodes, sympy",
    ],
)
def test_the_guards_are_in_place_whichever_is_imported_first(imports):
    code = f"{imports}; A = sympy.MatrixSymbol('A', 2, 2); assert (A**2) ** sympy.S.Half != A"
    subprocess.run([sys.executable, "-c", code], check=True)
