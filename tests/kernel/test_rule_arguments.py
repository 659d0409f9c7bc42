"""A rule refuses arguments that it is not about."""

import pytest
from texts import KINDS, argument, kernel, mean

from derive.kernel.rule import NotApplicable
from derive.kernel.rules import rules
from derive.terms import declare


def total(body, ends="m, n"):
    return f"Sum({body}, (i, {ends}))"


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
        (rules.first_order, "f", "u", "v"),
        (rules.first_order, "g", "u", "x"),
        (rules.jensen, "g", "u", "x", "y"),
        (rules.interpolation, "g", "h", "u", "v"),
        (rules.interpolation, "g", "g", "u", "v"),
        (rules.increasing, "g", "x", "y"),
        (rules.operator_bound, "norm(u, 1)", "A", "u"),
        (rules.linear_integral, "Integral(t, (t, 0, 1))", "1", "Integral(t, (t, 0, 2))", "2"),
    ],
    ids=lambda misuse: misuse[0].name,
)
def test_rule_refuses_what_it_is_not_about(misuse):
    rule, *args = misuse
    with pytest.raises(NotApplicable):
        rule(*(argument(arg, declare(KINDS)) for arg in args))
