"""Bounds on exp, log and the circular functions."""

from derive.kernel.logic import both, eq, ne
from derive.kernel.rules.rule import Theorem, given, require, rule
from derive.terms import PI, Term, make


@rule
def exp_above_tangent(x: Term) -> Theorem:
    """exp is convex, so it lies above its tangent."""
    return given(make("exp", x) >= 1 + x)


@rule
def exp_strictly_above_tangent(x: Term) -> Theorem:
    """exp is strictly convex, so it meets its tangent only once."""
    return given(ne(x, 0), make("exp", x) > 1 + x)


@rule
def log_below_tangent(x: Term) -> Theorem:
    """log is concave, so it lies under its tangent."""
    return given(x > 0, make("log", x) <= x - 1)


@rule
def log_strictly_below_tangent(x: Term) -> Theorem:
    """log is strictly concave, so it meets its tangent only once."""
    return given(x > 0, ne(x, 1), make("log", x) < x - 1)


def _ordered(comparison: Term) -> tuple[Term, ...]:
    require(comparison.op in ("eq", "ne", "lt", "le", "gt", "ge"), "it is no comparison")
    return comparison.args


@rule
def take_logs(comparison: Term) -> Theorem:
    """log is strictly increasing."""
    a, b = _ordered(comparison)
    return given(a > 0, b > 0, comparison, make(comparison.op, make("log", a), make("log", b)))


@rule
def exponentiate(comparison: Term) -> Theorem:
    """exp is strictly increasing."""
    a, b = _ordered(comparison)
    return given(comparison, make(comparison.op, make("exp", a), make("exp", b)))


@rule
def circle_bounds(x: Term) -> Theorem:
    """The sine and the cosine lie between -1 and 1."""
    sin, cos = make("sin", x), make("cos", x)
    return given(both(sin <= 1, sin >= -1, cos <= 1, cos >= -1))


@rule
def sine_below_angle(x: Term) -> Theorem:
    """A chord is no longer than its arc."""
    return given(both(make("sin", x) <= make("abs", x), make("sin", x) >= -make("abs", x)))


@rule
def sine_positive(x: Term) -> Theorem:
    """The sine is positive between 0 and pi."""
    return given(x > 0, x < PI, make("sin", x) > 0)


@rule
def sine_nonnegative(x: Term) -> Theorem:
    """The sine is nonnegative from 0 to pi."""
    return given(x >= 0, x <= PI, make("sin", x) >= 0)


@rule
def atan_bounds(x: Term) -> Theorem:
    """The arctangent lies strictly between -pi/2 and pi/2."""
    return given(both(make("atan", x) < PI / 2, make("atan", x) > -PI / 2))


@rule
def atan_addition(x: Term, y: Term) -> Theorem:
    """The addition formula of the arctangent."""
    return given(x * y < 1, eq(make("atan", x) + make("atan", y), make("atan", (x + y) / (1 - x * y))))


@rule
def increasing_function(smaller: Term, larger: Term) -> Theorem:
    """exp, log and atan increase."""
    require(
        smaller.op == larger.op and smaller.op in ("exp", "log", "atan"), "they are not values of one such function"
    )
    (a,), (b,) = smaller.args, larger.args
    return given(*([a > 0] if smaller.op == "log" else []), a <= b, smaller <= larger)
