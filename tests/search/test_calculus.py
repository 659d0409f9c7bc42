from functools import partial

import pytest
from twins import Undefined, Unrefuted, check_twins, read

from derive.readers.text import read_claim
from derive.search.prover import Prover

KINDS = {"a": "real", "b": "nonnegative", "p": "positive", "q": "positive", "x": "real", "n": "natural"}
KINDS |= {"u": "vector", "v": "vector", "s": "sequence", "f": "function"}

# A true claim, and one beside it that is false or may be undefined.
TWINS = [
    ("Integral(sqrt(1 - t**2), (t, 0, 1)) == pi/4", "Integral(sqrt(4 - t**2), (t, 0, 1)) == pi/2"),
    ("Sum(a**k/factorial(k), (k, 2, oo)) == exp(a) - 1 - a", "Sum(a**k/factorial(k), (k, 2, oo)) == exp(a) - 1"),
    ("Sum(p/(k + 1)**2, (k, 1, oo)) == p*(pi**2/6 - 1)", "Sum(p/(k + 1)**2, (k, 1, oo)) == p*pi**2/6"),
    (
        "Integral(t**p*exp(-q*t), (t, 0, oo)) == p*GammaFunction(p)/q**(p + 1)",
        "GammaFunction(p + 1) == GammaFunction(p)",
    ),
    ("Integral(exp(-t**2), (t, 0, x)) == sqrt(pi)*erf(x)/2", "Integral(exp(-t**2), (t, 0, x)) == sqrt(pi)*erf(x)"),
    ("diff(f(p*x), x) == p*grad(f, p*x)", "diff(f(p*x), x) == grad(f, p*x)"),
    ("diff(f(x*u), x) == inner(grad(f, x*u), u)", "diff(f(x*u), x) == inner(grad(f, u), u)"),
    ("x*sign(x) == Abs(x)", "sign(x)**2 == 1"),
    ("limit((1 + a/t)**t, t, oo) == exp(a)", "limit((1 + a/t)**t, t, oo) == 1"),
    ("limit(t/(t + p), t, 0) == 0", "limit(t/(t + b), t, 0) == 0"),
    ("limit(log(t)/t**p, t, oo) == 0", "limit(log(t)/t**b, t, oo) == 0"),
    ("limit(t*sin(1/t), t, 0) == 0", Unrefuted("limit(sin(1/t), t, 0) <= 1", "undefined: it oscillates")),
    ("limit(log(t), t, 0) == -oo", "limit(log(t), t, 0) == oo"),
    ("limit(sqrt(t), t, 0) == 0", Undefined("limit(sqrt(-t), t, 0) == 0")),
    ("limit(0*log(t), t, oo) == 0", Undefined("limit(0*log(-t), t, oo) == 0")),
    ("limit(1/t + 1/p, t, oo) == 1/p", Undefined("limit(1/t + 1/b, t, oo) >= 0")),
    ("limit((p**t + q**t)**(1/t), t, oo) == Max(p, q)", "limit((p**t + q**t)**(1/t), t, oo) == p"),
    ("limit(floor(t), t, 1) == 1", "limit(floor(-t), t, 1) == -1"),
    ("limit(a**k/factorial(k), k, oo) == 0", Unrefuted("limit((-1)**k, k, oo) <= 1", "undefined: it oscillates")),
    ("Sum(1/2**i, (i, 1, oo)) == 1", Undefined("Sum(2**i, (i, 1, oo)) == -2")),
    ("Sum(1/i**2, (i, 1, oo)) <= 2", Undefined("Sum(1/i, (i, 1, oo)) <= 100")),
    ("diff(x*Abs(x), x) == 2*Abs(x)", Undefined("diff(Abs(x), x) <= 1")),
    ("diff(sqrt(p), p) > 0", Undefined("diff(sqrt(b), b) > 0")),
    ("diff(diff(exp(a*x), x), a) == (1 + a*x)*exp(a*x)", Undefined("diff(diff(x*Abs(a), x), a) <= 1")),
    ("diff(norm(u + x*v)**2, x) == 2*inner(u + x*v, v)", Undefined("diff(norm(u + x*v), x) <= norm(v)")),
    ("diff(Sum(x*s[i], (i, 1, n)), x) == Sum(s[i], (i, 1, n))", Undefined("diff(Sum(x/s[i], (i, 1, n)), x)**2 >= 0")),
    ("diff(Integral(exp(-t**2), (t, 0, x)), x) == exp(-x**2)", Undefined("diff(Integral(1/t, (t, 0, p)), p) == 1/p")),
    ("Integral(1/t, (t, 1, p)) == log(p)", Unrefuted("Integral(1/t**2, (t, -1, 1)) == -2", "undefined: a pole at 0")),
    ("Integral(1/sqrt(t), (t, 0, 1)) == 2", Unrefuted("Integral(1/t, (t, -1, 1)) == 0", "undefined: a pole at 0")),
    ("Integral(exp(-p*t), (t, 0, oo)) == 1/p", Unrefuted("Integral(exp(-b*t), (t, 0, oo)) >= 0", "undefined at b = 0")),
    ("Integral(1/(1 + t**2), (t, -oo, oo)) == pi", Undefined("Integral(t/(1 + t**2), (t, -oo, oo)) == 0")),
    ("Integral(Abs(t), (t, -1, 2)) == 5/2", "Integral(Abs(t), (t, -1, 2)) == 3/2"),
    ("Integral(t**2*exp(-t**2/2), (t, -oo, oo)) == sqrt(2*pi)", "Integral(exp(-t**2), (t, 0, oo)) == sqrt(pi)"),
    (
        "Integral(t**n*exp(-t), (t, 0, oo)) == factorial(n)",
        Unrefuted("Integral(t**a*exp(-t), (t, 0, oo)) > 0", "undefined for a <= -1"),
    ),
    ("Integral(Min(1, 2*exp(-t)), (t, 0, oo)) == 1 + log(2)", "Integral(Min(1, 2*exp(-t)), (t, 0, oo)) == 2"),
    ("limit(exp(t)*(exp(1/t - exp(-t)) - exp(1/t)), t, oo) == -1", Undefined("limit(t/(t - t), t, oo) == 0")),
    (
        "Integral(t*sin(t), (t, 0, pi)) == pi",
        Unrefuted("Integral(sin(t), (t, 0, oo)) <= 2", "undefined: it oscillates"),
    ),
    ("Integral(exp(-t**2), (t, 0, b)) <= b", "Integral(exp(-t**2), (t, 0, a)) <= a"),
    (
        "Integral(sqrt(t), (t, 0, b)) >= 0",
        Unrefuted("Integral(f(t)**2, (t, 0, 1)) >= 0", "undefined for f(t) = 1/sqrt(t)"),
    ),
]


def prover(claim, hypotheses=()):
    return Prover(read_claim(claim, KINDS, hypotheses).prepared())


def is_proved(found, work):
    return bool(found.truth(work, float("inf")) and found.definedness(work, float("inf")))


@pytest.mark.parametrize(("true", "twin"), TWINS)
def test_the_claim_is_proved_and_its_twin_is_not(true, twin):
    check_twins(lambda text: read_claim(text, KINDS), true, twin)


@pytest.mark.parametrize(
    "claim",
    [
        "diff(Abs(x), x)**2 == 1",
        "Integral(1/t**2, (t, -1, 1)) == -2",
        "Integral(exp(-a*t), (t, 0, oo)) == 1/a",
        "Integral(f(t), (t, 0, 2)) == Integral(f(t), (t, 0, 1)) + Integral(f(t), (t, 1, 2))",
        "Integral(2*f(t), (t, a, x)) == 2*Integral(f(r), (r, a, x))",
    ],
)
def test_true_only_where_it_exists(claim):
    found = prover(claim)
    assert found.truth(3000, float("inf"))
    assert not found.definedness(700, float("inf"))


def test_integration_by_parts():
    start = "Differentiable(f) |- Integral(t*diff(f(t), t), (t, a, x)) == x*f(x) - a*f(a)"
    check_twins(partial(read, "f:function a,x,t:real"), f"{start} - Integral(f(t), (t, a, x))", start)


def test_a_gradient_under_a_mean():
    start = "|- diff(Expect(inner(w, X)**2), w) =="
    check_twins(partial(read, "X:random-vector w:vector"), f"{start} 2*Expect(inner(w, X)*X)", f"{start} 2*w")


def test_a_derivative_in_a_hypothesis_is_evaluated():
    assert is_proved(prover("p == 2", ["diff(p + 4/p, p) == 0"]), 3000)


def test_an_integrand_with_no_derivative_is_left_alone():
    claim = "Integral(exp(t*x)*Integral(f(y)*exp(-t*y), (y, -oo, oo)), (t, -oo, oo)) == 1"
    assert prover(claim).truth(700, float("inf")) is None
