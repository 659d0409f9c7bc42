import pytest
from trials import try_rule

from derive.kernel.rules import analysis, arithmetic, elementary, quantifiers, vectors
from derive.kernel.rules.rule import NotApplicable, Rule, given
from derive.readers.text import read_text
from derive.terms import declare, make, number

TRIALS = [
    (arithmetic.antisymmetry, "x", "x + 0*y"),
    (arithmetic.trichotomy, "x"),
    (arithmetic.either_side, "x", "y"),
    (arithmetic.zero_product, "x", "y"),
    (arithmetic.abs_bounds, "x"),
    (arithmetic.abs_triangle, "x", "y"),
    (arithmetic.extreme_bounds, "Max(x, y, 1)"),
    (arithmetic.extreme_bounds, "Min(x, y)"),
    (arithmetic.floor_bounds, "x"),
    (arithmetic.no_integer_between, "n", "k/2"),
    (arithmetic.remainders, "n/2", "3"),
    (arithmetic.factorial_step, "n"),
    (arithmetic.factorial_monotone, "k", "n"),
    (arithmetic.falling_factorial, "n", "k"),
    (elementary.exp_above_tangent, "x"),
    (elementary.exp_strictly_above_tangent, "x"),
    (elementary.log_below_tangent, "x"),
    (elementary.log_strictly_below_tangent, "x"),
    (elementary.take_logs, "x < y"),
    (elementary.take_logs, "x >= y"),
    (elementary.exponentiate, "x <= y"),
    (elementary.circle_bounds, "x"),
    (elementary.sine_below_angle, "x"),
    (elementary.sine_positive, "x"),
    (elementary.sine_nonnegative, "x"),
    (elementary.atan_bounds, "x"),
    (elementary.atan_addition, "x", "y"),
    (elementary.increasing_function, "log(x)", "log(y)"),
    (elementary.increasing_function, "atan(x)", "atan(y)"),
    (quantifiers.specialise, "ForAll(a[i] >= x, (i, 1, n))", "k/2"),
    (vectors.squared_length, "x*u"),
    (vectors.cauchy_schwarz, "x*u", "u + y*v"),
    (vectors.no_distance, "x*u", "y*u"),
]
KINDS = {"x": "real", "y": "real", "n": "integer", "k": "integer", "a": "sequence", "u": "vector", "v": "vector"}


@pytest.mark.parametrize("trial", TRIALS, ids=lambda trial: trial[0].name)
def test_rule_holds_on_numbers(trial):
    try_rule(*trial, **KINDS)


@pytest.mark.parametrize(
    "wrong",
    [lambda x: given(make("exp", x) > 1 + x), lambda x: given(x >= 0, make("log", x) <= x - 1)],
    ids=["false only at 0", "undefined only at 0"],
)
def test_a_trial_catches_a_rule_that_fails_on_an_edge(wrong):
    with pytest.raises(AssertionError):
        try_rule(Rule(wrong), "x", x="real")


@pytest.mark.parametrize(
    ("text", "low", "high", "positive"),
    [
        ("exp(x) - 2*x", -3, 3, True),
        ("exp(x) - 1 - x", -1, 1, False),
        ("exp(x) - E*x - 1e-30", 0, 2, False),
        ("1/x", -1, 1, False),
        ("sqrt(x) + x**2 - x + 1/100", 0, 1, True),
        ("Abs(x - 1/3) - 1e-9", 0, 1, False),
        ("2 + floor(x)", 0, 1, False),
    ],
)
def test_a_box_is_accepted_only_where_the_term_is_positive(text, low, high, positive):
    scope = declare({"x": "real"})
    try:
        analysis.positive_on_box(read_text(text, scope), scope["x"], number(low), number(high))
    except NotApplicable:
        assert not positive
    else:
        assert positive
