import pytest
from trials import argument, try_rule

from derive.kernel.logic import predicate
from derive.kernel.meaning import Meaning
from derive.kernel.rule import NotApplicable
from derive.kernel.rules import rules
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
    (rules.termwise, "ForAll(a[i] <= x, (i, m, n))"),
    (rules.termwise, "ForAll(w[i] + 1 > x, (i, m, n))"),
    (rules.termwise, kernel("X + x >= Y")),
    (rules.one_term, total("w[i] + x"), "k"),
    (rules.vanishing_terms, total("x**2*w[i]")),
    (rules.norm_of_total, f"norm({total('x*g[i]')}, 1)"),
    (rules.cauchy_schwarz_for_totals, total("x*w[i]*g[i]"), total("w[i]"), total("w[i]*norm(g[i])**2")),
    (rules.cauchy_schwarz_for_totals, mean("x*X*Y"), mean("X**2"), mean("Y**2")),
    (rules.hoelder_for_totals, total("x*a[i]"), total("Abs(a[i])**3"), total("1"), "1", "2"),
    (rules.exchange, total("Sum(Abs(a[i] - b[j]), (j, 1, k))")),
    (rules.exchange_in_triangle, total("Sum(a[i]*b[j], (j, 1, i - k))"), "k"),
    (rules.split_range, total("a[i]"), "k"),
    (rules.split_range, "Product(a[i], (i, m, n))", "k"),
    (rules.shift_index, total("i*a[i]"), "k"),
    (rules.reverse_index, "Product(i + a[i], (i, m, n))", "k"),
    (rules.telescope, total("a[i + 1] - a[i] + x"), "i: integer -> a[i] + i*x"),
    (rules.integral_test, total("x/i"), "t -> x*log(t)"),
    (rules.inverse_squares, "n"),
    (rules.binomial_theorem, "x", "y", "n"),
    (rules.factorial_above_power, "n"),
    (rules.induction, "k: integer -> k*x <= y", "m", "n"),
    (rules.hoeffding, mean("X"), "x", "-1", "y"),
]


@pytest.mark.parametrize("trial", TRIALS, ids=lambda trial: trial[0].name)
def test_rule_holds_on_numbers(trial):
    try_rule(*trial, examples=6, **KINDS)


def test_independent_variables_are_averaged_one_after_the_other():
    premises, conclusion = rules.independence(kernel("Independent(X, Y)"), mean("X*exp(Y)"))
    inner = conclusion.args[1].args[0].args[1]
    x, y = (term for term in inner.walk() if term.op == "index")
    assert premises == (kernel("Independent(X, Y)"),)
    assert (x.args[1], y.args[1]) == (conclusion.args[1].args[0].args[0], inner.args[0].args[0])


def test_a_mean_exists_only_with_a_margin_at_each_pole():
    premises, conclusion = rules.bounded_mean(mean("1/X"), number(1))
    assert conclusion is predicate("exists", mean("1/X"))
    assert list(map(str, map(readable, premises))) == ["And(1 > 0, Abs(X) >= 1)"]
    assert Explorer(Claim(readable(mean("1/X") <= 1), tuple(map(readable, premises)))).counterexample(0) is None


@pytest.mark.parametrize(
    "misuse",
    [
        (rules.termwise, "ForAll(a[i] != x, (i, m, n))"),
        (rules.termwise, "ForAll(a[k] <= x, k)"),
        (rules.one_term, mean("X**2"), "k"),
        (rules.cauchy_schwarz_for_totals, total("a[i]"), total("1", "1, n"), total("a[i]**2")),
        (rules.hoelder_for_totals, total("a[i]"), total("1"), total("a[i]**2"), "x", "1"),
        (rules.exchange, total("Sum(b[j], (j, 1, i))")),
        (rules.exchange_in_triangle, total("Sum(b[j], (j, i, i + 1))"), "-1"),
        (rules.norm_of_total, f"exp({total('a[i]')})"),
        (rules.independence, kernel("Independent(X, Y)"), mean("X*Y*norm(U)")),
        (rules.independence, kernel("Independent(X**2, Y)"), mean("X*Y")),
        (rules.bounded_mean, mean("log(X)/Y"), "1"),
        (rules.bounded_mean, mean(total("1/(X - i)")), "1"),
    ],
    ids=lambda misuse: misuse[0].name,
)
def test_rule_refuses_what_it_is_not_about(misuse):
    rule, *args = misuse
    with pytest.raises(NotApplicable):
        rule(*(argument(arg, declare(KINDS)) for arg in args))
