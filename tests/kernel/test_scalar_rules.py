import pytest
from trials import try_rule

from derive.kernel.rule import NotApplicable, Rule, given
from derive.kernel.rules import rules
from derive.readers.text import read_text
from derive.terms import declare, make, number

TRIALS = [
    (rules.antisymmetry, "x", "x + 0*y"),
    (rules.trichotomy, "x"),
    (rules.either_side, "x", "y"),
    (rules.zero_product, "x", "y"),
    (rules.abs_bounds, "x"),
    (rules.abs_triangle, "x", "y"),
    (rules.extreme_bounds, "Max(x, y, 1)"),
    (rules.extreme_bounds, "Min(x, y)"),
    (rules.floor_bounds, "x"),
    (rules.no_integer_between, "n", "k/2"),
    (rules.remainders, "n/2", "3"),
    (rules.factorial_step, "n"),
    (rules.factorial_monotone, "k", "n"),
    (rules.falling_factorial, "n", "k"),
    (rules.exp_above_tangent, "x"),
    (rules.exp_strictly_above_tangent, "x"),
    (rules.log_below_tangent, "x"),
    (rules.log_strictly_below_tangent, "x"),
    (rules.take_logs, "x < y"),
    (rules.take_logs, "x >= y"),
    (rules.exponentiate, "x <= y"),
    (rules.circle_bounds, "x"),
    (rules.sine_below_angle, "x"),
    (rules.sine_positive, "x"),
    (rules.sine_nonnegative, "x"),
    (rules.atan_bounds, "x"),
    (rules.atan_addition, "x", "y"),
    (rules.increasing_function, "log(x)", "log(y)"),
    (rules.increasing_function, "atan(x)", "atan(y)"),
    (rules.specialise, "ForAll(a[i] >= x, (i, 1, n))", "k/2"),
    (rules.squared_length, "x*u"),
    (rules.cauchy_schwarz, "x*u", "u + y*v"),
    (rules.no_distance, "x*u", "y*u"),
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
        try_rule(Rule("wrong", "", wrong), "x", x="real")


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
        rules.positive_on_box(read_text(text, scope), scope["x"], number(low), number(high))
    except NotApplicable:
        assert not positive
    else:
        assert positive
