from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from trials import argument, try_rule

from derive.kernel.algorithms.monomials import alternatives
from derive.kernel.normal.context import Context
from derive.kernel.rule import NotApplicable
from derive.kernel.rules import rules
from derive.terms import declare, number, opaque, substitute

SCOPE = declare(dict.fromkeys("xyz", "real"))


def terms(*texts):
    return [argument(text, SCOPE) for text in texts]


def test_a_logarithm_is_below_any_root():
    try_rule(rules.log_below_power, "x", "y", "3", x="real", y="real")


def test_a_square_outgrows():
    try_rule(rules.square_outgrows, "x", "exp(x)", "y", "exp(y)", "z", "2", x="real", y="real", z="real")


def test_a_power_is_below_the_factorial():
    try_rule(rules.power_below_factorial, "x", "n", x="real", n="integer")


def test_a_bound_is_raised():
    try_rule(rules.raise_bound, "x <= y + 1", "z", x="real", y="real", z="real")


def test_a_constant_grows():
    try_rule(rules.larger_constant, "x", "1", "y", "z", x="real", y="real", z="real")


@pytest.mark.parametrize(("function", "order"), [("exp(t) - 1 - t", "2"), ("t - sin(t)", "3"), ("t**2*(t - 1/2)", "2")])
def test_a_taylor_remainder(function, order):
    ends = [number(end) for end in (-1, 1)]
    try_rule(rules.taylor_remainder, f"t -> {function}", "x", "0", order, *ends, x="real", examples=6)


def test_a_taylor_remainder_needs_a_bounded_derivative():
    with pytest.raises(NotApplicable):
        rules.taylor_remainder(argument("t -> log(1 + t)", {}), SCOPE["x"], *map(number, (0, 1, -1, 1)))


MONOMIALS = st.sampled_from(["x", "y", "1", "x*z", "y*z", "z/z", "x/y", "sqrt(x*y)", "x**2", "2*y"])
WEIGHTS = st.sampled_from([number(Fraction(w)) for w in ("0", "1/2", "1", "2")])
POINTS = [
    dict(zip(SCOPE.values(), map(number, (x, y, z)), strict=True))
    for x in (-1, 0, 1, 4)
    for y in (0, 1, 4)
    for z in (0, 4)
]


@settings(max_examples=60, deadline=None)
@given(st.tuples(*[MONOMIALS] * 5), WEIGHTS, st.booleans())
def test_dominant_terms_hold_wherever_their_premises_do(texts, weight, split):
    small, large, a, b, c = terms(*texts)
    argued = opaque("product", [weight, a <= b])
    if split:
        cases = [opaque("product", [weight, case]) for case in alternatives(a <= b + c)]
        argued = opaque("cases", [a <= b + c, *cases])
    premises, conclusion = rules.dominant_terms(small, number(2), large, argued)
    context = Context()
    for point in POINTS:
        if all(context.evident(substitute(premise, point)) for premise in premises):
            assert context.evident(substitute(conclusion, point))


def test_a_factor_that_may_vanish_is_not_cancelled():
    small, large, bound, needed = terms("x", "y", "x*z <= y*z", "z > 0")
    assert needed in rules.dominant_terms(small, number(1), large, opaque("product", [number(1), bound])).premises


def test_no_case_may_be_left_out():
    x, bound = terms("x", "x <= y + z")
    with pytest.raises(NotApplicable):
        rules.dominant_terms(x, number(2), x, opaque("cases", [bound, opaque("product", [])]))
