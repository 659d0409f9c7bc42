"""Suprema, integrals against a measure, gradients, and steps that hold by their arguments: each beside a near miss."""

from math import inf

import pytest
from twins import Undefined, Unrefuted, check_twins, read

from derive.readers.latex import Scope, read_latex
from derive.search.prover import Prover
from derive.terms import Claim, declare
from derive.verdicts.decide import decide
from derive.verdicts.verdict import Options

KINDS = "f,g:function a,b:sequence x,y,c,P,Q:real p:positive q:nonnegative n:natural k:integer u,w:vector X:random"
F, G = "Finite(Sup(f(x), x))", "Finite(Sup(g(x), x))"
MEANS = "; ".join(f"Finite(ExpectUnder({e}, x, P))" for e in ("f(x)", "f(x)**2", "f(x) + c"))
AREAS = "; ".join(f"Finite(IntegralOver({e}, x, x > 0))" for e in ("f(x)", "f(x)**2", "Abs(f(x))", "f(x) + c"))
SERIES = "; ".join(f"Finite(Sum({e}, (i, 0, oo)))" for e in ("a[i]", "Abs(a[i])"))
PRODUCT = "Sup(Sup(Abs(f(x)*g(y)), y), x)"
SIZES = "; ".join(f"Finite({e})" for e in (PRODUCT, "Sup(Abs(f(x)), x)", "Sup(Abs(g(y)), y)"))

TWINS = [
    ("Sup(f(x), x) > c |- Exists(f(x) > c, x)", Unrefuted("Sup(f(x), x) >= c |- Exists(f(x) > c, x)", "f = c")),
    (
        f"{SIZES} |- {PRODUCT} == Sup(Abs(f(x)), x)*Sup(Abs(g(y)), y)",
        Unrefuted(f"{SIZES} |- {PRODUCT} == Sup(Abs(f(x)), x) + Sup(Abs(g(y)), y)", "false at f = g = 1"),
    ),
    ("|- Sup(x - x**2, x) == 1/4", "|- Sup(x - x**2, x) == 1/5"),
    ("|- Inf(x**2 - 2*c*x, x) == -c**2", Undefined("|- Inf(q*x**2 - 2*x, x) <= 0")),
    ("|- Inf(x**2, x, x >= 1) == 1", "|- Inf(x**2, x, x >= -1) == 1"),
    ("|- Sup(x, x, x < 1) <= 1", "|- Sup(x, x, x < 1) < 1"),
    ("|- Sup(x, x, 0 <= x <= q) == q", Undefined("|- Sup(x, x, 0 <= x < q) <= q")),
    ("|- Inf(p/q + q*p, q, q > 0) == 2*p", Unrefuted("|- Inf(p/q + q*p, q, q > 0) == p", "false everywhere")),
    (f"{F} |- f(y) <= Sup(f(x), x)", Unrefuted("|- f(y) <= Sup(f(x), x)", "undefined for f(x) = x")),
    (
        "Finite(Sup(f(x), x, x > 0)) |- f(p) <= Sup(f(x), x, x > 0)",
        Unrefuted("Finite(Sup(f(x), x, x > 0)) |- f(q) <= Sup(f(x), x, x > 0)", "false if f jumps at 0"),
    ),
    (
        "Finite(Sup(f(p), p)) |- f(1) <= Sup(f(p), p)",
        Unrefuted("Finite(Sup(f(p), p)) |- f(0) <= Sup(f(p), p)", "false if f jumps at 0"),
    ),
    (
        "Finite(Sup(inner(w, u), w, f(w) <= 1)) |- Finite(Sup(inner(q*w, u), w, f(w) <= 1))",
        Unrefuted(
            "Finite(Sup(inner(w, u), w, f(w) <= 1)) |- Finite(Sup(inner(c*w, u), w, f(w) <= 1))",
            "false for c = -1 and f(w) = inner(w, u)",
        ),
    ),
    (
        f"{F} |- Sup(q*f(x) + c, x) == q*Sup(f(x), x) + c",
        Unrefuted(f"{F} |- Sup(c*f(x), x) == c*Sup(f(x), x)", "false for c = -1 and f = sin"),
    ),
    (
        f"{F}; {G} |- Sup(f(x) + g(x), x) <= Sup(f(x), x) + Sup(g(y), y)",
        Unrefuted(f"{F}; {G} |- Sup(f(x) + g(x), x) >= Sup(f(x), x) + Sup(g(y), y)", "false for f = -g = sin"),
    ),
    (
        "n >= 1 |- Sum(a[i], (i, 1, n)) <= n*Sup(a[i], (i, 1, n))",
        "n >= 1 |- Sum(a[i], (i, 1, n)) <= Sup(a[i], (i, 1, n))",
    ),
    (
        "n >= 1 |- Sup(a[i]**2, (i, 1, n)) <= Sum(a[i]**2, (i, 1, n))",
        "n >= 1 |- Sup(a[i], (i, 1, n)) <= Sum(a[i], (i, 1, n))",
    ),
    ("n >= 1 |- Inf(a[i], (i, 1, n)) <= a[n]", "n >= 1 |- Inf(a[i], (i, 1, n)) <= a[0]"),
    ("n >= 1 |- Finite(Sup(a[i], (i, 1, n)))", "|- Finite(Sup(a[i], (i, 1, n)))"),
    (
        "n >= 1 |- Abs(Sup(a[i], (i, 1, n)) - Sup(b[i], (i, 1, n))) <= Sup(Abs(a[i] - b[i]), (i, 1, n))",
        "n >= 1 |- Abs(Sup(a[i], (i, 1, n)) - Sup(b[i], (i, 1, n))) <= Sup(a[i] - b[i], (i, 1, n))",
    ),
    (
        "|- Sup(Expect(a[i]*X), (i, 1, 3)) <= Expect(Sup(a[i]*X, (i, 1, 3)))",
        "|- Sup(Expect(a[i]*X), (i, 1, 3)) >= Expect(Sup(a[i]*X, (i, 1, 3)))",
    ),
    (
        "|- Finite(Expect(Sup(X*a[i], (i, 1, 3))))",
        Unrefuted("X > 0 |- Finite(Expect(Sup(x - X*x**2, x)))", "false for X uniform on (0, 1)"),
    ),
    (
        "|- SumOver(a[k]**2, k, And(1 <= k <= n, k != 2)) <= Sum(a[i]**2, (i, 1, n))",
        "|- SumOver(a[k], k, And(1 <= k <= n, k != 2)) <= Sum(a[i], (i, 1, n))",
    ),
    (
        f"{MEANS} |- ExpectUnder(f(x), x, P)**2 <= ExpectUnder(f(x)**2, x, P)",
        Unrefuted(f"{AREAS} |- IntegralOver(f(x), x, x > 0)**2 <= IntegralOver(f(x)**2, x, x > 0)", "false: no mass 1"),
    ),
    (
        f"{MEANS} |- ExpectUnder(f(x) + c, x, P) == ExpectUnder(f(x), x, P) + c",
        Unrefuted(f"{MEANS} |- ExpectUnder(f(x) + c, x, P) == ExpectUnder(f(x), x, Q) + c", "false for another law"),
    ),
    (
        f"{MEANS} |- ExpectUnder(2*f(x), x, P) == 2*ExpectUnder(f(x), x, P)",
        Unrefuted(f"{MEANS} |- ExpectUnder(f(x)/c, x, P) == ExpectUnder(f(x), x, P)/c", "undefined at c = 0"),
    ),
    (
        f"{AREAS} |- Abs(IntegralOver(f(x), x, x > 0)) <= IntegralOver(Abs(f(x)), x, x > 0)",
        Unrefuted(f"{AREAS} |- IntegralOver(Abs(f(x)), x, x > 0) > 0", "false for f = 0"),
    ),
    (
        "Finite(IntegralOver(x*exp(-x**2), x, x > 0)) |- IntegralOver(x*exp(-x**2), x, x > 0) >= 0",
        Unrefuted("|- IntegralOver(x*exp(-x**2), x, x < 1) >= 0", "false: it is -1/(2e)"),
    ),
    (
        f"{SERIES} |- Abs(Sum(a[i], (i, 0, oo))) <= Sum(Abs(a[i]), (i, 0, oo))",
        Unrefuted("|- Abs(Sum(a[i], (i, 0, oo))) <= Sum(Abs(a[i]), (i, 0, oo))", "undefined for a = 1"),
    ),
    ("|- diff(norm(w - u)**2, w) == 2*(w - u)", "|- diff(norm(w - u)**2, w) == w - u"),
    ("norm(w) > 0 |- Finite(diff(norm(w), w))", Unrefuted("|- Finite(diff(norm(w), w))", "false at w = 0")),
]


@pytest.mark.parametrize(("true", "false"), TWINS)
def test_twins(true, false):
    check_twins(lambda text: read(KINDS, text), true, false)


def in_latex(text):
    scope = Scope(declare({"x": "real", "y": "real", "c": "real", "a": "sequence", "n": "natural", "f": "function"}))
    *hypotheses, statement = (read_latex(part, scope)[0] for part in text.split(";"))
    return Claim(statement, tuple(hypotheses))


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (r"\Pr(x > 2) \le \Pr(x > 1)", r"\Pr(x > 1) \le \Pr(x > 2)"),
        (r"c > 0; \Pr(x \ge y) \le \Pr(e^{c x} \ge e^{c y})", r"\Pr(x \ge y) \le \Pr(e^{c x} \ge e^{c y})"),
        # What is supposed on the way holds at some outcomes only.
        (r"x > 1; \Pr(y > x) \le \Pr(y > 1)", r"x > 1 \implies \Pr(y > x) \le \Pr(y > 1)"),
        (r"\Pr(x > 1) \le 1", r"\Pr(x > 1, y > 1) = \Pr(x > 1) \Pr(y > 1)"),
        (
            r"\det(\sum_{i=1}^n a_i) = \det(\sum_{i=0}^{n-1} a_{i+1})",
            r"\det(\sum_{i=1}^n a_i) \le \det(\sum_{i=1}^n |a_i|)",
        ),
    ],
)
def test_twins_with_no_numeric_value(true, false):
    check_twins(in_latex, true, Unrefuted(false, "false for some meaning of the operator"))


@pytest.mark.parametrize(
    "claim",
    [
        "|- 1/0 + c**2 >= 1/0",
        "|- Sup(x, x) <= Sup(x, x) + 1",
        "|- Sup(x, x, And(x > 1, x < 0)) == 3",
        "|- Sup(f(x)/x, x) <= Sup(f(x)/x + 1, x)",
        "|- Sup(norm(w), w, norm(w) < 0) == 3",
        "|- Finite(Sup(f(x), x))",
        "|- Sup(f(x), x) < oo",
        "Sup(f(x), x) >= 3 |- Sup(f(x), x) < oo",
    ],
)
def test_what_cannot_exist_or_is_claimed_to_is_not_taken_to(claim):
    assert decide(read(KINDS, claim), Options(effort=0, existence=True)).verdict in ("conditional", "unknown")


def test_only_what_was_not_shown_to_exist_is_said_to_be_taken():
    claim = read(KINDS, "|- Sup(x - x**2, x) + f(y) <= Sup(f(x), x) + 1")
    assert repr(decide(claim, Options(existence=True))).endswith("\n  taken to exist: Sup(f(x), x)")


def test_a_supremum_that_equals_a_reciprocal_is_no_fault():
    least = "Inf(2*exp(-q*y + q**2*p/2), q, q >= 0)"
    claim = read(KINDS, f"{least} == 2*exp(-y**2/(2*p)) |- {least} >= 4*exp(-y**2/(2*p))")
    assert Prover(claim.prepared()).truth(250, inf) is None
