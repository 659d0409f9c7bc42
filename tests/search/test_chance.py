"""Events, conditioning, laws and estimates of means: each claim beside a near miss."""

from functools import partial
from math import inf

import pytest
from twins import Undefined, Unrefuted, check_twins, read

from derive.search.prover import Prover
from derive.verdicts.decide import decide

KINDS = (
    "X,Y:random x,g:random-vector Z:random-vector[d] M:random-matrix V,D:random-sequence A,B:event F,G:field "
    "H:field-sequence u,w:vector e:vector[d] K:convex-set c,s:positive n,t:natural a:sequence"
)
MARTINGALE = "Expect(V[t + 1], H[t]) == V[t]; Expect(V[t + 2], H[t + 1]) == V[t + 1]"
STANDARD = "Distributed(Z, Normal(0, Id))"
CHANCES = "Sum(Prob(V[j] > c), (j, 1, oo))"
TAIL = "Distributed(X, Gamma(s, 1)) |- Prob(Abs(X - s) >= c)"

EVENTS = [
    ("Implies(A, B) |- Prob(A) <= Prob(B)", "Implies(A, B) |- Prob(B) <= Prob(A)"),
    ("Not(A) |- Prob(A) == 0", "Prob(A) <= 1/2 |- Not(A)"),
    ("A; X <= 0 |- Implies(A, X <= 0)", "Prob(A) <= 1/2 |- Implies(A, X <= 0)"),
    ("|- Or(A, Not(A))", "|- Or(A, Not(B))"),
    (
        "n >= 1 |- Prob(Sum(V[j], (j, 1, n)) <= 0) <= Prob(Exists(V[j] <= 0, (j, 1, n)))",
        "|- Prob(Sum(V[j], (j, 1, n)) <= 0) <= Prob(Exists(V[j] <= 0, (j, 1, n)))",
    ),
    (
        "n >= 1 |- Prob(Exists(V[j] > c, (j, 1, n))) == Prob(Sup(V[j], (j, 1, n)) > c)",
        "n >= 1 |- Prob(ForAll(V[j] > 0, (j, 1, n))) == Prob(Sup(V[j], (j, 1, n)) > 0)",
    ),
    (
        "|- Indicator(Exists(a[j] > 0, (j, 1, n))) <= Sum(Indicator(a[j] > 0), (j, 1, n))",
        "|- Indicator(Exists(a[j] > 0, (j, 0, n))) <= Sum(Indicator(a[j] > 0), (j, 1, n))",
    ),
    (
        f"Finite({CHANCES}) |- Prob(Exists(V[j] > c, (j, 1, oo))) <= {CHANCES}",
        Unrefuted(f"Finite({CHANCES}) |- Prob(Exists(V[j] > c, (j, 0, oo))) <= {CHANCES}", "false if only V[0] > c"),
    ),
    ("Prob(B) > 0 |- Prob(A, B) <= 1", Undefined("|- Prob(A, B) <= 1")),
]
CONDITIONING = [
    (
        "Expect(X, F) + Y <= c |- Expect(X) + Expect(Y) <= c",
        "Expect(X) + Expect(Y) <= c |- Expect(X, F) + Y <= c",
    ),
    (f"{MARTINGALE} |- Expect(V[t + 2], H[t]) == V[t]", f"{MARTINGALE} |- Expect(V[t + 2], H[t]) == V[t + 1]"),
    ("Subset(F, G) |- Expect(Var(X, G)) <= Expect(Var(X, F))", "|- Expect(Var(X, G)) <= Expect(Var(X, F))"),
    ("Independent(X, F) |- Expect(X, F) == Expect(X)", "Independent(X, Y) |- Expect(X, F) == Expect(X)"),
    (
        "Measurable(Expect(X*Y, Y), Y) |- Expect(Expect(X*Y, Y)) == Expect(X*Y)",
        "Measurable(Expect(X*Y, Y), Y) |- Expect(X*Y, Y) == X*Y",
    ),
]
LAWS = [
    (
        "IID(V); Distributed(V[1], Normal(0, s)) |- SubGaussian(V[2] + V[3], 2*s)",
        "IID(V); Distributed(V[1], Normal(0, s)) |- SubGaussian(V[2] + V[3], s)",
    ),
    (
        "Distributed(X, Normal(0, s)) |- Prob(Abs(X) > c) == 2*Prob(X > c)",
        "Distributed(X, Normal(1, s)) |- Prob(Abs(X) > c) == 2*Prob(X > c)",
    ),
    ("|- Expect(Abs(X)**s) >= 0", Undefined("|- Expect(Abs(X)**(-s)) >= 0")),
    (f"{TAIL} <= s/c**2", "Distributed(X, Gamma(s, 1)) |- Var(X) <= s/2"),
    (f"{STANDARD} |- Expect(norm(Z, oo)) <= sqrt(2*log(2*d))", f"{STANDARD} |- Expect(norm(Z, oo)) <= sqrt(2*log(d))"),
    (
        "Distributed(X, Exponential(2)) |- Expect(exp(X)) >= 1",
        Undefined("Distributed(X, Exponential(1)) |- Expect(exp(X)) >= 1"),
    ),
]
ESTIMATES = [
    (
        "In(u, K); Expect(g) == 0 |- Expect(norm(Proj(K, w - g) - u)**2) <= norm(w - u)**2 + Expect(norm(g)**2)",
        "Expect(g) == 0 |- Expect(norm(Proj(K, w - g) - u)**2) <= norm(w - u)**2 + Expect(norm(g)**2)",
    ),
    (
        f"{STANDARD} |- Expect(Sup(inner(e, Z), e, norm(e) <= c)) <= c*sqrt(d)",
        f"{STANDARD} |- Expect(Sup(inner(e, Z), e, norm(e) <= c)) <= c/2",
    ),
    (
        "n >= 1; ForAll(Expect(V[j]) == 0, (j, 1, n)) |- Expect(Sup(V[j], (j, 1, n))) >= 0",
        "n >= 1; ForAll(Expect(V[j]) == 0, (j, 1, n)) |- Expect(Sup(V[j], (j, 1, n))) <= 0",
    ),
    ("|- Expect(norm(M@u)**2) >= norm(Expect(M)@u)**2", "|- Expect(norm(M@u)**2) <= norm(Expect(M)@u)**2"),
]


@pytest.mark.parametrize(("true", "false"), EVENTS + CONDITIONING + LAWS + ESTIMATES)
def test_the_claim_is_proved_and_its_twin_is_not(true, false):
    check_twins(partial(read, KINDS), true, false)


def test_a_conditional_mean_may_be_said_to_be_independent():
    text = "Var(Y) >= 0; Independent(Var(X, F), F) |- Expect(X*Y) == 0"
    assert Prover(read(KINDS, text).prepared()).conflict(40, inf) is None


def test_errors_add_up_to_their_bound_and_no_less():
    errors = "n >= 1; ForAll(a[j] == O(1/sqrt(j)), (j, 1, n)) |- Sum(a[j], (j, 1, n))"
    assert decide(read(KINDS, f"{errors} == O(sqrt(n))")).verdict == "proved"
    verdict = decide(read(KINDS, f"{errors} == O(1)"))
    assert verdict.verdict == "refuted"
    assert verdict.counterexample.values[0][1] == "j -> 1/sqrt(j)"


def concentrates(function, count, hypothesis="Independent(V)", divisor=2):
    text = f"{hypothesis}; n >= 1; ForAll(Abs(V[j]) <= 1, (j, 1, {count})) |- "
    text += f"Prob({function} - Expect({function}) >= c) <= exp(-c**2/({divisor}*{count}))"
    return Prover(read(KINDS, text).prepared()).truth(8000, inf) is not None


@pytest.mark.parametrize("function", ["Abs(Sum(V[j], (j, 1, n)))", "Sup(Sum(V[j]/k, (j, 1, n)), (k, 1, 2))"])
def test_mcdiarmid_for_a_sum(function):
    assert concentrates(function, "n")


def test_mcdiarmid_needs_independence_and_its_constant():
    assert concentrates("Max(V[1], V[2])", 2)
    assert not concentrates("Max(V[1], V[2])", 2, divisor=1)
    assert not concentrates("Max(V[1], V[2])", 2, hypothesis="")


def test_a_fact_with_nested_conditional_means_is_not_read_at_its_own_outcome():
    nested = "Expect(Expect(V[n], F), H[n - 1]) <= Var(V[1], F); ForAll(SubGaussian(V[t], 1), (t, 1, n))"
    claim = read(KINDS, f"{nested} |- Expect(Abs((Indicator(A) - X)*(V[n] - Indicator(A)))) >= 0")
    assert decide(claim).verdict in ("proved", "conditional", "unknown")
