import pytest
from arrays import SCOPE, holds_on_arrays

from derive.kernel.rule import NotApplicable
from derive.kernel.rules import rules

REASONS = ["g", "h", "Smooth(f, p)", "StronglyConvex(f, c)"]
ENCLOSURES = [
    ("g", "Smooth(g, p)"),
    ("StronglyConvex(f, c)", "Smooth(f, p)"),
    ("Smooth(f, p)", "Smooth(f, p)"),
    ("Smooth(h, p)", "h"),
]
POINTS = [("u", "v"), ("a", "b")]


@pytest.mark.parametrize("points", POINTS)
@pytest.mark.parametrize("reason", REASONS)
def test_one_bound_on_the_curvature(reason, points):
    x, y = points
    holds_on_arrays(rules.first_order, reason, x, y)
    holds_on_arrays(rules.monotone_gradient, reason, x, y)
    holds_on_arrays(rules.jensen, reason, x, "q", f"{x} + b*{y}", "b", f"{x} - q*{y}")


@pytest.mark.parametrize("enclosure", ENCLOSURES)
def test_two_bounds_on_the_curvature(enclosure):
    holds_on_arrays(rules.curvature_order, *enclosure)
    holds_on_arrays(rules.interpolation, *enclosure, "u", "v")
    holds_on_arrays(rules.cocoercivity, *enclosure, "u", "v")


@pytest.mark.parametrize("points", POINTS)
def test_bounds_on_slopes(points):
    for statement in ("Lipschitz(f, c)", "Smooth(f, c)"):
        holds_on_arrays(rules.lipschitz_bound, statement, *points)
        holds_on_arrays(rules.lipschitz_constant, statement)
    holds_on_arrays(rules.lipschitz_slope, "Lipschitz(f, c)", points[0])
    holds_on_arrays(rules.expanding_gradient, "StronglyConvex(f, c)", *points)
    holds_on_arrays(rules.stationary, "f", points[0])


def test_increasing_functions():
    holds_on_arrays(rules.increasing, "r", "a", "b")
    holds_on_arrays(rules.increasing_slope, "r", "a")


def test_small_step():
    holds_on_arrays(rules.small_step, "a", "b")


@pytest.mark.parametrize(
    ("rule", "args"),
    [
        (rules.first_order, "f u v"),
        (rules.first_order, "g u a"),
        (rules.jensen, "g u a b"),
        (rules.interpolation, "g h u v"),
        (rules.interpolation, "g g u v"),
        (rules.increasing, "g a b"),
    ],
)
def test_a_rule_refuses_what_it_is_not_about(rule, args):
    with pytest.raises(NotApplicable):
        rule(*(SCOPE[name] for name in args.split()))
