"""Order, absolute values, extremes and integers."""

from derive.kernel.logic import both, either, eq, integer, ne
from derive.kernel.rules.rule import Theorem, given, require, rule
from derive.terms import Term, make


@rule
def antisymmetry(a: Term, b: Term) -> Theorem:
    """Each side is at most the other."""
    return given(a <= b, a >= b, eq(a, b))


@rule
def trichotomy(x: Term) -> Theorem:
    """A number is positive, zero or negative."""
    return given(either(x > 0, eq(x, 0), x < 0))


@rule
def either_side(a: Term, b: Term) -> Theorem:
    """Of two numbers that differ, one is the larger."""
    return given(ne(a, b), either(a > b, a < b))


@rule
def zero_product(a: Term, b: Term) -> Theorem:
    """A product is zero only if a factor is."""
    return given(eq(a * b, 0), either(eq(a, 0), eq(b, 0)))


@rule
def abs_bounds(x: Term) -> Theorem:
    """A number and its negative are at most its absolute value."""
    return given(both(x <= make("abs", x), -x <= make("abs", x)))


@rule
def abs_triangle(x: Term, y: Term) -> Theorem:
    """The triangle inequality."""
    return given(make("abs", x + y) <= make("abs", x) + make("abs", y))


@rule
def extreme_bounds(extreme: Term) -> Theorem:
    """A maximum is at least, and a minimum at most, each of its arguments."""
    require(extreme.op in ("min", "max"), "it is no minimum or maximum")
    return given(both(*(arg <= extreme if extreme.op == "max" else extreme <= arg for arg in extreme.args)))


@rule
def floor_bounds(x: Term) -> Theorem:
    """The floor is within 1 below its argument."""
    return given(both(make("floor", x) <= x, x < make("floor", x) + 1))


@rule
def no_integer_between(n: Term, k: Term) -> Theorem:
    """No integer lies strictly between two consecutive ones."""
    return given(integer(n), integer(k), either(n <= k, n >= k + 1))


@rule
def remainders(n: Term, q: Term) -> Theorem:
    """Division with remainder."""
    require(q.op == "num" and q.value.denominator == 1 and q.value > 0, "the divisor is no positive integer")
    return given(integer(n), either(*(eq(n, q * make("floor", n / q) + r) for r in range(q.value.numerator))))


@rule
def factorial_step(n: Term) -> Theorem:
    """The recursion of the factorial."""
    return given(integer(n), n >= 1, eq(make("factorial", n), n * make("factorial", n - 1)))


@rule
def factorial_monotone(m: Term, n: Term) -> Theorem:
    """The factorial increases."""
    return given(integer(m), integer(n), m >= 0, m <= n, make("factorial", m) <= make("factorial", n))


@rule
def falling_factorial(n: Term, k: Term) -> Theorem:
    """Each of the k factors of n!/(n - k)! lies between n - k + 1 and n."""
    whole, rest = make("factorial", n), make("factorial", n - k)
    return given(integer(n), integer(k), k >= 0, k <= n, both(whole <= n**k * rest, whole >= (n - k + 1) ** k * rest))


@rule
def indicator_bound(event: Term) -> Theorem:
    """An indicator is at most 1."""
    return given(make("indicator", event) <= 1)
