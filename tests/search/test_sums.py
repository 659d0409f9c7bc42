"""Each true claim is proved by the kernel alone, and its false twin is refuted."""

import math

import pytest
from twins import check_twins

from derive.readers.text import read_claim
from derive.search.prover import Prover
from derive.verdicts.decide import decide
from derive.verdicts.verdict import Options

NAMES = {
    "nonnegative sequence": "w D p",
    "natural": "n m T",
    "sequence": "a b h r",
    "real": "c q d lo hi lam",
    "vector sequence": "x g y",
    "function": "F",
    "nonnegative": "rho",
    "positive": "delta C R L eta G B eps sigma tau",
    "vector": "u",
    "convex": "f",
    "random vector": "U V",
    "psd": "P",
    "random": "X Y",
}
KINDS = {name: kind for kind, names in NAMES.items() for name in names.split()}


def claim(text):
    *hypotheses, statement = text.split(";")
    return read_claim(statement, KINDS, hypotheses)


def verdict(text):
    return decide(claim(text), Options(timeout=120, instances=2))


TERMWISE = [
    ("Sum(w[i]**2, (i, 1, n)) <= Sum(w[i], (i, 1, n))**2", "Sum(w[i]**2, (i, 1, n)) >= Sum(w[i], (i, 1, n))**2"),
    (
        "Sum(w[i], (i, 1, n)) == 1; ForAll(a[i] <= c, (i, 1, n)); Sum(w[i]*a[i], (i, 1, n)) <= c",
        "Sum(w[i], (i, 1, n)) <= 1; ForAll(a[i] <= c, (i, 1, n)); Sum(w[i]*a[i], (i, 1, n)) <= c",
    ),
    (
        "ForAll(a[i] <= b[i], (i, 1, n)); Sum(w[i]*a[i], (i, 1, n)) <= Sum(w[i]*b[i], (i, 1, n))",
        "ForAll(a[i] <= b[i], (i, 1, n)); Sum(w[i]*a[i], (i, 1, n)) <= Sum(b[i], (i, 1, n))",
    ),
    (
        "n >= 1; ForAll(a[i] < b[i], (i, 1, n)); Sum(a[i], (i, 1, n)) < Sum(b[i], (i, 1, n))",
        "n >= 0; ForAll(a[i] < b[i], (i, 1, n)); Sum(a[i], (i, 1, n)) < Sum(b[i], (i, 1, n))",
    ),
    ("Sum(a[i]**2, (i, 1, n)) == 0; n >= 1; a[1] == 0", "Sum(a[i], (i, 1, n)) == 0; n >= 1; a[1] == 0"),
    ("n >= 1; log(Sum(exp(a[i]), (i, 1, n))) >= a[1]", "n >= 1; log(Sum(exp(a[i]), (i, 1, n))) >= a[0]"),
    (
        "n >= 1; ForAll(a[i] <= c, (i, 1, n)); log(Sum(exp(a[i]), (i, 1, n))) <= c + log(n)",
        "n >= 1; ForAll(a[i] <= c, (i, 1, n)); log(Sum(exp(a[i]), (i, 1, n))) <= c",
    ),
    ("Loewner(0, Sum(outer(x[i], x[i]), (i, 1, n)))", "Loewner(Id, Sum(outer(x[i], x[i]), (i, 1, n)))"),
]
RANGES = [
    ("Sum(a[i], (i, 1, n)) == Sum(a[n + 1 - i], (i, 1, n))", "Sum(a[i], (i, 1, n)) == Sum(a[n - i], (i, 1, n))"),
    ("Sum(a[i], (i, 0, n - 1)) == Sum(a[i - 1], (i, 1, n))", "Sum(a[i], (i, 0, n - 1)) == Sum(a[i], (i, 1, n))"),
    ("m <= n; Sum(w[i], (i, 1, m)) <= Sum(w[i], (i, 1, n))", "m >= n; Sum(w[i], (i, 1, m)) <= Sum(w[i], (i, 1, n))"),
    (
        "Sum(Sum(F(a[i] + b[j]), (j, 1, m)), (i, 1, n)) == Sum(Sum(F(a[i] + b[j]), (i, 1, n)), (j, 1, m))",
        "Sum(Sum(F(a[j] + b[j]), (j, 1, m)), (i, 1, n)) == Sum(Sum(F(a[i] + b[j]), (i, 1, n)), (j, 1, m))",
    ),
    (
        "Sum(Sum(a[j], (j, 1, i)), (i, 1, n)) == Sum((n - i + 1)*a[i], (i, 1, n))",
        "Sum(Sum(a[j], (j, 1, i)), (i, 1, n)) == Sum((n - i)*a[i], (i, 1, n))",
    ),
    (
        "T >= 1; "
        "Sum(a[t]*(b[t + 1] - b[t]), (t, 1, T)) "
        "== a[T + 1]*b[T + 1] - a[1]*b[1] - Sum(b[t + 1]*(a[t + 1] - a[t]), (t, 1, T))",
        "T >= 1; "
        "Sum(a[t]*(b[t + 1] - b[t]), (t, 1, T)) "
        "== a[T + 1]*b[T + 1] - a[1]*b[1] + Sum(b[t + 1]*(a[t + 1] - a[t]), (t, 1, T))",
    ),
    (
        "Sum(a[i], (i, 1, 2*n)) == Sum(a[2*i], (i, 1, n)) + Sum(a[2*i - 1], (i, 1, n))",
        "Sum(a[i], (i, 1, 2*n)) == Sum(a[2*i], (i, 1, n)) + Sum(a[2*i + 1], (i, 1, n))",
    ),
]
CLOSED_FORMS = [
    ("Sum(i, (i, 1, n)) == n*(n + 1)/2", "Sum(i, (i, 1, n)) == n*(n - 1)/2"),
    ("rho < 1; Sum(rho**t, (t, 0, T - 1)) <= 1/(1 - rho)", "rho < 1; Sum(rho**t, (t, 0, T - 1)) <= rho/(1 - rho)"),
    ("Sum(1/(i*(i + 2)), (i, 1, n)) <= 3/4", "Sum(1/(i*(i + 2)), (i, 1, n)) <= 2/3"),
    ("Sum(1/sqrt(t), (t, 1, T)) <= 2*sqrt(T)", "Sum(1/sqrt(t), (t, 1, T)) <= 1.9*sqrt(T)"),
    ("Sum(6*delta/(pi**2*t**2), (t, 1, T)) <= delta", "Sum(7*delta/(pi**2*t**2), (t, 1, T)) <= delta"),
    ("Sum(binomial(n, i), (i, 0, n)) == 2**n", "Sum(binomial(n, i), (i, 0, n)) == 3**n"),
]
INDUCTION = [
    (
        "ForAll(a[t + 1] == q*a[t], (t, 0, T - 1)); a[T] == q**T*a[0]",
        "ForAll(a[t + 1] == q*a[t], (t, 0, T - 1)); a[T] == q**(T + 1)*a[0]",
    ),
    (
        "a[0] <= C; ForAll(a[t + 1] <= a[t]/2 + C/2, (t, 0, T - 1)); a[T] <= C",
        "a[0] <= C; ForAll(a[t + 1] <= a[t]/2 + C, (t, 0, T - 1)); a[T] <= C",
    ),
    (
        "Product(1 + w[i], (i, 1, n)) >= 1 + Sum(w[i], (i, 1, n))",
        "Product(1 + w[i], (i, 1, n)) >= 2 + Sum(w[i], (i, 1, n))",
    ),
    (
        "Product(a[i]*b[i], (i, 1, n)) == Product(a[i], (i, 1, n))*Product(b[i], (i, 1, n))",
        "Product(a[i]*b[i], (i, 1, n)) == Product(a[i], (i, 1, n)) + Product(b[i], (i, 1, n))",
    ),
    ("n >= 4; n**2 <= 2**n", "n >= 3; n**2 <= 2**n"),
    (
        "T >= 1; ForAll(a[t + 1] <= a[t], (t, 1, T)); T*a[T] <= Sum(a[t], (t, 1, T))",
        "T >= 1; ForAll(a[t + 1] >= a[t], (t, 1, T)); T*a[T] <= Sum(a[t], (t, 1, T))",
    ),
    (
        "eta <= L; ForAll(D[t + 1] <= (1 - eta/L)*D[t], (t, 1, T)); D[T + 1] <= exp(-T*eta/L)*D[1]",
        "eta <= L; ForAll(D[t + 1] <= (1 - eta/L)*D[t], (t, 1, T)); D[T + 1] <= exp(-(T + 1)*eta/L)*D[1]",
    ),
    (
        "ForAll(norm(x[t + 1] - u) <= norm(x[t] - u), (t, 0, T - 1)); norm(x[T] - u) <= norm(x[0] - u)",
        "ForAll(norm(x[t + 1] - u) >= norm(x[t] - u), (t, 0, T - 1)); norm(x[T] - u) <= norm(x[0] - u)",
    ),
    (
        "x[0] == 0; ForAll(x[t + 1] == x[t] + g[t], (t, 0, T - 1)); "
        "ForAll(inner(x[t], g[t]) <= 0, (t, 0, T - 1)); ForAll(norm(g[t]) <= R, (t, 0, T - 1)); "
        "norm(x[T])**2 <= T*R**2",
        "x[0] == 0; ForAll(x[t + 1] == x[t] + g[t], (t, 0, T - 1)); "
        "ForAll(inner(x[t], g[t]) <= 0, (t, 0, T - 1)); ForAll(norm(g[t]) <= R, (t, 0, T - 1)); "
        "norm(x[T])**2 <= R**2",
    ),
    (
        "T >= 1; ForAll(h[t + 1] <= h[t], (t, 0, T - 1)); "
        "ForAll(h[t + 1] <= L/2*(D[t] - D[t + 1]), (t, 0, T - 1)); h[T] <= L*D[0]/(2*T)",
        "T >= 1; ForAll(h[t + 1] <= h[t], (t, 0, T - 1)); "
        "ForAll(h[t + 1] <= L/2*(D[t] - D[t + 1]), (t, 0, T - 1)); h[T] <= L*D[0]/(3*T)",
    ),
    (
        "ForAll(a[t + 1] <= a[t] + 1/t**2, (t, 1, T)); a[T + 1] <= a[1] + 2",
        "ForAll(a[t + 1] <= a[t] + 1/t**2, (t, 1, T)); a[T + 1] <= a[1] + 1",
    ),
    (
        "ForAll(x[t + 1] == x[t] - eta*g[t], (t, 0, T - 1)); x[T] == x[0] - eta*Sum(g[t], (t, 0, T - 1))",
        "ForAll(x[t + 1] == x[t] - eta*g[t], (t, 0, T - 1)); x[T] == x[0] + eta*Sum(g[t], (t, 0, T - 1))",
    ),
    (
        "ForAll(D[t + 1] <= D[t] - 2*w[t]*r[t] + w[t]**2*G**2, (t, 1, T)); "
        "2*Sum(w[t]*r[t], (t, 1, T)) <= D[1] + G**2*Sum(w[t]**2, (t, 1, T))",
        "ForAll(D[t + 1] <= D[t] - 2*w[t]*r[t] + w[t]**2*G**2, (t, 1, T)); "
        "2*Sum(w[t]*r[t], (t, 1, T)) <= G**2*Sum(w[t]**2, (t, 1, T))",
    ),
]
HOELDER_AND_JENSEN = [
    (
        "ForAll(w[i] > 0, (i, 1, n)); Sum(w[i], (i, 1, n))*Sum(1/w[i], (i, 1, n)) >= n**2",
        "ForAll(w[i] > 0, (i, 1, n)); Sum(w[i], (i, 1, n))*Sum(1/w[i], (i, 1, n)) >= n**3",
    ),
    (
        "Sum(w[i], (i, 1, n)) == 1; Sum(w[i]*a[i], (i, 1, n))**2 <= Sum(w[i]*a[i]**2, (i, 1, n))",
        "Sum(w[i], (i, 1, n)) == 2; Sum(w[i]*a[i], (i, 1, n))**2 <= Sum(w[i]*a[i]**2, (i, 1, n))",
    ),
    (
        "norm(Sum(x[i], (i, 1, n))) <= Sum(norm(x[i]), (i, 1, n))",
        "norm(Sum(x[i], (i, 1, n))) >= Sum(norm(x[i]), (i, 1, n))",
    ),
    (
        "Sum(inner(x[i], y[i]), (i, 1, n)) <= sqrt(Sum(norm(x[i])**2, (i, 1, n)))*sqrt(Sum(norm(y[i])**2, (i, 1, n)))",
        "Sum(inner(x[i], y[i]), (i, 1, n)) <= (Sum(norm(x[i])**2, (i, 1, n)))*sqrt(Sum(norm(y[i])**2, (i, 1, n)))",
    ),
    ("Sum(w[i], (i, 1, n))**3 <= n**2*Sum(w[i]**3, (i, 1, n))", "Sum(w[i], (i, 1, n))**3 <= n*Sum(w[i]**3, (i, 1, n))"),
    (
        "ForAll(p[i] > 0, (i, 1, n)); ForAll(w[i] > 0, (i, 1, n)); Sum(p[i], (i, 1, n)) == 1; "
        "Sum(w[i], (i, 1, n)) == 1; Sum(p[i]*log(p[i]/w[i]), (i, 1, n)) >= 0",
        "ForAll(p[i] > 0, (i, 1, n)); ForAll(w[i] > 0, (i, 1, n)); Sum(p[i], (i, 1, n)) == 1; "
        "Sum(w[i], (i, 1, n)) == 1; Sum(p[i]*log(p[i]/w[i]), (i, 1, n)) > 0",
    ),
    (
        "n >= 1; exp(Sum(a[i], (i, 1, n))/n) <= Sum(exp(a[i]), (i, 1, n))/n",
        "n >= 1; exp(Sum(a[i], (i, 1, n))/n) >= Sum(exp(a[i]), (i, 1, n))/n",
    ),
    (
        "Sum(w[i], (i, 1, n)) == 1; f(Sum(w[i]*x[i], (i, 1, n))) <= Sum(w[i]*f(x[i]), (i, 1, n))",
        "Sum(w[i], (i, 1, n)) <= 1; f(Sum(w[i]*x[i], (i, 1, n))) <= Sum(w[i]*f(x[i]), (i, 1, n))",
    ),
    (
        "T >= 1; Sum(f(x[t]) - f(u), (t, 1, T)) <= R; f(Sum(x[t], (t, 1, T))/T) - f(u) <= R/T",
        "T >= 1; Sum(f(x[t]) - f(u), (t, 1, T)) <= R; f(Sum(x[t], (t, 1, T))/T) - f(u) <= R/T**2",
    ),
    (
        "Expect(inner(U, P@U)) >= inner(Expect(U), P@Expect(U))",
        "Expect(inner(U, P@U)) <= inner(Expect(U), P@Expect(U))",
    ),
]
PROBABILITY = [
    ("X >= 0; Expect(X) <= B; Prob(X >= B/delta) <= delta", "X >= 0; Expect(X) <= B; Prob(X >= B/delta) <= delta**2"),
    ("Prob(X >= c) <= Expect(exp(eta*X))*exp(-eta*c)", "Prob(X >= c) <= Expect(exp(eta*X))*exp(-2*eta*c)"),
    (
        "Prob(X <= c) >= 1 - delta; Prob(Y <= d) >= 1 - delta; Prob(X + Y <= c + d) >= 1 - 2*delta",
        "Prob(X <= c) >= 1 - delta; Prob(Y <= d) >= 1 - delta; Prob(X + Y <= c + d) >= 1 - delta",
    ),
    (
        "Independent(X, Y); Prob(And(X > c, Y > d)) == Prob(X > c)*Prob(Y > d)",
        "Independent(X, Y); Prob(And(X > c, Y > d)) == Prob(X > c) + Prob(Y > d)",
    ),
    ("lo <= X; X <= hi; Var(X) <= (hi - lo)**2/4", "lo <= X; X <= hi; Var(X) <= (hi - lo)**2/5"),
    ("Var(X + Y) <= 2*Var(X) + 2*Var(Y)", "Var(X + Y) <= Var(X) + 2*Var(Y)"),
    ("X >= eps; Expect(1/X) >= 1/Expect(X)", "X >= eps; Expect(1/X) <= 1/Expect(X)"),
    (
        "Independent(U, V); Expect(U) == 0; Expect(norm(U + V)**2) == Expect(norm(U)**2) + Expect(norm(V)**2)",
        "Independent(U, V); Expect(U) == u; Expect(norm(U + V)**2) == Expect(norm(U)**2) + Expect(norm(V)**2)",
    ),
    (
        "Abs(X) <= B; Expect(X) == 0; Expect(exp(lam*X)) <= exp(lam**2*B**2/2)",
        "Abs(X) <= B; Expect(X) == 0; Expect(exp(lam*X)) <= exp(lam**2*B**2/3)",
    ),
    (
        "Expect(outer(U, U)) == Id; Expect(inner(u, U)**2) == norm(u)**2",
        "Expect(outer(U, U)) == 2*Id; Expect(inner(u, U)**2) == norm(u)**2",
    ),
    (
        "Expect(X) == 0; Expect(X**2) <= sigma**2; Prob(X >= tau) <= sigma**2/(sigma**2 + tau**2)",
        "Expect(X) == 0; Expect(X**2) <= sigma**2; Prob(X >= tau) <= sigma**2/(sigma**2 + 2*tau**2)",
    ),
    (
        "Independent(X, Y); Prob(X > c) <= eps; Prob(Y > c) <= eps; Prob(Min(X, Y) > c) <= eps**2",
        "Independent(X, Y); Prob(X > c) <= eps; Prob(Y > c) <= eps; Prob(Max(X, Y) > c) <= eps**2",
    ),
]


@pytest.mark.parametrize(
    ("true", "false"), TERMWISE + RANGES + CLOSED_FORMS + INDUCTION + HOELDER_AND_JENSEN + PROBABILITY
)
def test_twins(true, false):
    check_twins(claim, true, false)


def test_a_bound_in_one_variable_applies_to_a_product():
    product = claim("Abs(c) <= 1; Abs(d) <= 1/2; log(1 + c*d) >= c*d - c**2*d**2")
    assert Prover(product).truth(12_000, math.inf) is not None


def test_a_geometric_sum_needs_a_ratio_other_than_one():
    found = verdict("Sum(q**i, (i, 0, n - 1)) == (1 - q**n)/(1 - q)")
    assert (found.verdict, list(map(str, found.conditions))) == ("conditional", ["q != 1"])


@pytest.mark.parametrize(("bound", "is_defined"), [("X >= eps", True), ("X > 0", False)])
def test_a_reciprocal_has_a_mean_only_away_from_zero(bound, is_defined):
    assert Prover(claim(f"{bound}; Expect(1/X) > 0")).definedness(1000, math.inf) == is_defined


def test_a_fact_about_a_mean_may_hold_at_every_outcome():
    assert verdict("X <= Expect(X) + c; Expect(X - c) <= Expect(X)").verdict == "proved"


@pytest.mark.parametrize(
    "hypotheses", ["X >= 1; Expect(X) == 0", "X > 1; X < 0", "Var(X) < 0", "Sum(w[i], (i, 1, n)) == -1"]
)
def test_facts_may_conflict_on_average(hypotheses):
    assert verdict(f"{hypotheses}; c == 7").verdict == "vacuous"


def test_a_variable_without_variance_is_constant():
    assert Prover(claim("Var(X) == 0; X == Expect(X)")).truth(400, math.inf) is not None


def test_a_sum_of_matrices_between_two_vectors_is_a_sum_of_numbers():
    summed = claim("inner(u, Sum(inv(P + i*Id), (i, 1, n)) @ u) == Sum(inner(u, inv(P + i*Id) @ u), (i, 1, n))")
    assert Prover(summed).truth(300, math.inf) is not None


def test_the_triangle_inequality_sets_a_sum_apart():
    head = "Abs(Sum(a[i], (i, 1, m)) + Sum(b[i], (i, 1, n)) - c) <= Abs(Sum(a[i], (i, 1, m)) - c)"
    check_twins(claim, f"{head} + Sum(Abs(b[i]), (i, 1, n))", f"{head} + Sum(b[i], (i, 1, n))")
