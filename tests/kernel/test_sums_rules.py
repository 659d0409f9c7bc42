from fractions import Fraction

import pytest
from trials import argument, try_rule

from derive.kernel.logic import predicate
from derive.kernel.meaning import Meaning
from derive.kernel.rules import probability, sums
from derive.kernel.rules.rule import NotApplicable
from derive.numeric import Explorer
from derive.readers.text import read_claim
from derive.terms import Claim, declare, number
from derive.verdicts.explanation import readable

KINDS = dict.fromkeys("xy", "real") | dict.fromkeys("nmk", "integer") | dict.fromkeys("ab", "sequence")
KINDS |= {"w": "nonnegative sequence", "g": "vector sequence", "X": "random", "Y": "random", "U": "random vector"}


def kernel(text):
    """A statement in the kernel's language, where an expectation is a mean over outcomes."""
    return Meaning(read_claim("0 <= 1", KINDS, [text])).hypotheses[0]


def mean(body):
    return next(term for term in kernel(f"Expect({body}) == 0").walk() if term.op == "mean")


def total(body, ends="m, n"):
    return f"Sum({body}, (i, {ends}))"


TRIALS = [
    (sums.termwise, "ForAll(a[i] <= x, (i, m, n))"),
    (sums.termwise, "ForAll(w[i] + 1 > x, (i, m, n))"),
    (sums.termwise, kernel("X + x >= Y")),
    (sums.one_term, total("w[i] + x"), "k"),
    (sums.vanishing_terms, total("x**2*w[i]")),
    (sums.norm_of_total, f"norm({total('x*g[i]')}, 1)"),
    (sums.cauchy_schwarz_for_totals, total("x*w[i]*g[i]"), total("w[i]"), total("w[i]*norm(g[i])**2")),
    (sums.cauchy_schwarz_for_totals, mean("x*X*Y"), mean("X**2"), mean("Y**2")),
    (sums.hoelder_for_totals, total("x*a[i]"), total("Abs(a[i])**3"), total("1"), number(Fraction(1, 3))),
    (sums.exchange, total("Sum(Abs(a[i] - b[j]), (j, 1, k))")),
    (sums.exchange_in_triangle, total("Sum(a[i]*b[j], (j, 1, i - k))"), "k"),
    (sums.split_range, total("a[i]"), "k"),
    (sums.split_range, "Product(a[i], (i, m, n))", "k"),
    (sums.shift_index, total("i*a[i]"), "k"),
    (sums.reverse_index, "Product(i + a[i], (i, m, n))", "k"),
    (sums.telescope, total("a[i + 1] - a[i] + x"), "i: integer -> a[i] + i*x"),
    (sums.integral_test, total("x/i"), "t -> x*log(t)"),
    (sums.inverse_squares, "n"),
    (sums.binomial_theorem, "x", "y", "n"),
    (sums.factorial_above_power, "n"),
    (sums.induction, "k: integer -> k*x <= y", "m", "n"),
    (probability.hoeffding, mean("X"), "x", "-1", "y"),
]


@pytest.mark.parametrize("trial", TRIALS, ids=lambda trial: trial[0].name)
def test_rule_holds_on_numbers(trial):
    try_rule(*trial, examples=6, **KINDS)


def test_independent_variables_are_averaged_one_after_the_other():
    premises, conclusion = probability.independence(kernel("Independent(X, Y)"), mean("X*exp(Y)"))
    inner = conclusion.args[1].args[0].args[1]
    x, y = (term for term in inner.walk() if term.op == "index")
    assert premises == (kernel("Independent(X, Y)"),)
    assert (x.args[1], y.args[1]) == (conclusion.args[1].args[0].args[0], inner.args[0].args[0])


def test_a_mean_exists_only_with_a_margin_at_each_pole():
    premises, conclusion = probability.bounded_mean(mean("1/X"), number(1))
    assert conclusion is predicate("exists", mean("1/X"))
    assert list(map(str, map(readable, premises))) == ["And(1 > 0, Abs(X) >= 1)"]
    assert Explorer(Claim(readable(mean("1/X") <= 1), tuple(map(readable, premises)))).counterexample(0) is None


@pytest.mark.parametrize(
    "misuse",
    [
        (sums.termwise, "ForAll(a[i] != x, (i, m, n))"),
        (sums.termwise, "ForAll(a[k] <= x, k)"),
        (sums.one_term, mean("X**2"), "k"),
        (sums.cauchy_schwarz_for_totals, total("a[i]"), total("1", "1, n"), total("a[i]**2")),
        (sums.hoelder_for_totals, total("a[i]"), total("1"), total("a[i]**2"), "2"),
        (sums.exchange, total("Sum(b[j], (j, 1, i))")),
        (sums.exchange_in_triangle, total("Sum(b[j], (j, i, i + 1))"), "-1"),
        (sums.norm_of_total, f"exp({total('a[i]')})"),
        (probability.independence, kernel("Independent(X, Y)"), mean("X*Y*norm(U)")),
        (probability.independence, kernel("Independent(X**2, Y)"), mean("X*Y")),
        (probability.bounded_mean, mean("log(X)/Y"), "1"),
        (probability.bounded_mean, mean(total("1/(X - i)")), "1"),
    ],
    ids=lambda misuse: misuse[0].name,
)
def test_rule_refuses_what_it_is_not_about(misuse):
    rule, *args = misuse
    with pytest.raises(NotApplicable):
        rule(*(argument(arg, declare(KINDS)) for arg in args))
