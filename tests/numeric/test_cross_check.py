"""Instances are built for every kind of hypothesis, and the cross-check can fail."""

from itertools import islice

import pytest
from formulas import claim

from derive.numeric import Explorer, screen
from derive.numeric.sampling.feasible import varied
from derive.numeric.sampling.instances import Point
from derive.numeric.witnesses.slices import along
from derive.readers.text import read_claim

TRUE = {
    "normal equations": "X:matrix[n,d] y:vector[n] b,w:vector[d] | X.T @ X @ b == X.T @ y "
    "| norm(y - X @ w)**2 == norm(y - X @ b)**2 + norm(X @ (w - b))**2",
    "orthonormal vectors": "x,u,v:vector | norm(u) == 1; norm(v) == 1; inner(u, v) == 0 "
    "| inner(x, u)**2 + inner(x, v)**2 <= norm(x)**2",
    "a transcendental equation": "x,y:real | exp(x) + x == y*sin(y) | exp(x) - y*sin(y) == -x",
    "an implied equation": "u,v,w:vector | u + v == 2*w; norm(u + v) == 2*norm(w) | inner(u + v, w) >= 0",
    "a point pinned by an inequality": "g,m,s,N:positive p:real | g > 1; N**2 == m**2/g + s**2/(g - 1); "
    "(p - m/g)**2 <= ((g - 1)*(g*N**2 - m**2) - g*s**2)/g**2 | p == m/g",
    "complementary supports": "P:projection A,B:psd | B @ P == B; A @ P == 0 | msqrt(A + B) @ P == msqrt(B)",
    "the Loewner order": "A,B:pd | Loewner(A, B) | Loewner(inv(B), inv(A))",
    "a minimiser": "f:function x,w,z:vector L:positive | Smooth(f, L); ForAll(f(w) <= f(z), z) "
    "| norm(grad(f, x))**2 <= 2*L*(f(x) - f(w))",
    "a recursion": "x,g:vector_sequence K:natural | ForAll(x[k + 1] == x[k] - g[k], (k, 0, K - 1)) "
    "| x[K] == x[0] - Sum(g[k], (k, 0, K - 1))",
    "independence": "X,Y:random_vector | Independent(X, Y); Expect(Y) == 0 | Expect(inner(X, Y)) == 0",
    "no variance": "X:random | Var(X) == 0 | X == Expect(X)",
    "unit variance": "X,Y:random | Independent(X, Y); Expect(X) == 0; Var(X) == 1 | Expect(X**2*Y) == Expect(Y)",
    "a limit": "y:real | | limit((1 + y/x)**x, x, oo) == exp(y)",
    "a second derivative": "r:real | | diff(diff(sqrt(1 + r**2), r), r) == (1 + r**2)**(-3/2)",
    "an integral": "x:positive | | Integral(1/t, (t, 1, x)) == log(x)",
    "a kink under an integral": " | | Integral(Abs(x), (x, -1, 2)) == 5/2",
    "a limit along the integers": " | | limit(factorial(n)/n**n, n, oo) == 0",
    "tiny sides": "x:positive | x <= 1e-45 | cosh(x) - 1 > x**2/3",
    "a series": "q:positive | q < 1/2 | Sum(q**k, (k, 0, oo)) == 1/(1 - q)",
    "cancellation": "x:real | 150 <= x <= 160 | cosh(x)**2 - sinh(x)**2 == 1",
}


@pytest.mark.parametrize("kind", TRUE)
def test_true_claim_gets_its_instances(kind):
    assert Explorer(claim(TRUE[kind])).cross_check(12) == (12, None, 0)


@pytest.mark.parametrize(
    "line",
    ["x:real | | (x + 1)**2 == x**2 + 2*x + 1 + 1e-30", "A,B:matrix | | A @ B == B @ A", "x:real | | sqrt(x) >= 0"],
)
def test_a_claim_that_fails_or_is_undefined_is_caught(line):
    assert Explorer(claim(line)).cross_check(50).counterexample is not None


def test_a_failure_that_cannot_be_certified_is_a_disagreement():
    agreement = Explorer(claim(" | | Sum((-1)**k/k, (k, 1, oo)) == 0")).cross_check(1, digits=15)
    assert agreement.disagreements and not agreement.count


@pytest.mark.parametrize(
    "hypotheses",
    ["x + 1 <= x; x >= 1e60", "x == 0; x == 1e-80", "exp(x) < 1 + x", "exp(-x) == 0", "cosh(x)**2 - sinh(x)**2 > 2"],
)
def test_rounding_does_not_satisfy_contradictory_hypotheses(hypotheses):
    assert not Explorer(claim(f"x:real | {hypotheses} | x == x")).satisfiable(1)


@pytest.mark.parametrize("hypotheses", ["x**3 == 2", "cos(x) == x", "0.999 < x < 0.9991", "sin(x)**2 + cos(x)**2 == 1"])
def test_satisfiable_hypotheses(hypotheses):
    assert Explorer(claim(f"x:real | {hypotheses} | x == x")).satisfiable(1)


def test_no_repair_leaves_a_kind():
    explorer = Explorer(claim("m,n:natural p:positive q:nonnegative | 3*m + 2 <= n; p + q <= 1/(n + 1) | m < n"))
    for instance in islice(varied(explorer.search), 300):
        m, n, p, q = (instance[variable] for variable in sorted(instance.plan.claim.variables, key=str))
        assert m == int(m) >= 0 and n == int(n) >= 0 and p > 0 and q >= 0


def test_evidence_counts_points():
    explorer = Explorer(claim("x:positive | | x + 1/x >= 1.9"))
    assert explorer.counterexample(1) is None
    assert explorer.evidence().startswith(f"held at {explorer.search.held} random points; the smallest margin was 0.0")


def test_screen_separates_statements():
    true, false = (claim(f"x,y:positive | x <= y | {statement}") for statement in ("x**2 <= x*y", "y**2 < x*y"))
    assert screen(true.hypotheses, [true.statement, false.statement]) == [(8, 0), (0, 8)]


def test_a_slice_passes_through_the_counterexample():
    stated = claim("x:real | x >= 0 | x <= x**2")
    line = along(stated, Explorer(stated).counterexample(1))
    assert line.left == line.xs and line.right == tuple(x * x for x in line.xs)
    assert line.allowed == tuple(x >= 0 for x in line.xs)
    assert line.at in line.xs and line.at > line.at**2


@pytest.mark.parametrize(("bound", "is_inside"), [("1", False), ("1/2", True)])
def test_an_equation_lends_no_tolerance_to_another_hypothesis(bound, is_inside):
    found = read_claim("x == x", {"x": "real"}, ["sin(1)**2 + cos(1)**2 == 1", f"tanh(x) >= {bound}"])
    assert Explorer(found).confirmer.certifier.is_inside(Point(lambda _: 8487)) == is_inside
