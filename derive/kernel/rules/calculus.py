"""When a limit, a derivative or an integral exists, and its value.

A limit at a finite point is from the right. An integral is Riemann's, improper at finitely many points, and its ends
may be infinite. Nothing exists unless its body is defined, as the user means it, on the points that matter.
"""

from derive.kernel import expansion
from derive.kernel.context import Context
from derive.kernel.derivative import derivative, regular
from derive.kernel.logic import both, conjuncts, diverges, either, eq, exists, for_all, implies, is_comparison, negate
from derive.kernel.meaning import INFINITIES, conditions, constants, existence, looks_integer
from derive.kernel.rules.rule import Theorem, given, new_variable, require, rule
from derive.terms import FALSE, OO, PI, TRUE, ZERO, Term, at, join, make


def is_defined(term: Term) -> Term:
    return both(conditions(term), existence(term))


def has_value(term: Term, value: Term) -> Term:
    if value in INFINITIES:
        return both(diverges(term, value), negate(exists(term)))
    return both(exists(term), eq(term, value))


def _opened(term: Term, op: str, *others: Term) -> tuple[Term, Term]:
    """A fresh real variable, and the body there."""
    require(term.op == op, f"it is no {op}")
    t = new_variable(term.args[0].args[0].name, "real", term, *others)
    return t, at(term.args[0], t)


def between(low: Term, t: Term, high: Term) -> Term:
    return both(TRUE if low is -OO else low < t, TRUE if high is OO else t < high)


@rule
def asymptotic_expansion(limit: Term, *signs: Term) -> Theorem:
    """Expand in powers, logarithms and exponentials, and read off the leading term.

    It raises `Undecided` if `signs` say too little about the constants.
    """
    x, body = _opened(limit, "limit")
    needed = conjuncts(both(*map(is_defined, constants(x, body)), *signs))
    context = Context().assume(*filter(is_comparison, needed))
    require(not context.absurd, "the signs conflict")
    return given(*needed, has_value(limit, expansion.evaluate(context, limit)))


@rule
def squeeze(limit: Term, lower: Term, upper: Term, edge: Term, value: Term) -> Theorem:
    """What ends up between two functions with one limit has that limit.

    The bounds are lambdas, and hold between `edge` and the point.
    """
    x, body = _opened(limit, "limit", lower, upper, edge)
    point = limit.args[1]
    low, high = (edge, point) if point is OO else (point, edge)
    require(edge not in INFINITIES, "the edge is infinite")
    ends = [has_value(make("limit", bound, point), value) for bound in (lower, upper)]
    inside = eq(body, at(lower, x)) if lower is upper else both(at(lower, x) <= body, body <= at(upper, x))
    near = for_all(x, implies(between(low, x, high), both(is_defined(body), inside)))
    return given(TRUE if point in INFINITIES else low < high, both(*ends), near, has_value(limit, value))


@rule
def bounded_series(limit: Term, bound: Term) -> Theorem:
    """A series of nonnegative terms converges if its partial sums are bounded."""
    x, body = _opened(limit, "limit", bound)
    require(body.op == "sum" and body.args[2] is make("floor", x) and limit.args[1] is OO, "it is no series")
    function, low, _ = body.args
    require(x not in (*function.free, *low.free) and looks_integer(low), "its terms move")
    n = new_variable("n", "integer", limit, bound)
    term, partial = at(function, n), make("sum", function, low, n)
    each = for_all(n, implies(n >= low, both(is_defined(term), term >= 0, partial <= bound)))
    return given(is_defined(low), each, both(exists(limit), limit >= 0, limit <= bound))


@rule
def differentiate(diff: Term) -> Theorem:
    """The rules of differentiation, at a point where each part is smooth."""
    x, body = _opened(diff, "diff")
    smooth, slope = (
        at(make("lambda", x, term), diff.args[1]) for term in (regular(body, x, True), derivative(body, x))
    )
    return given(*conjuncts(both(smooth, is_defined(at(*diff.args)))), has_value(diff, slope))


def difference_quotients(diff: Term) -> list[Term]:
    """Their limits from the right and from the left."""
    require(diff.op == "diff", "it is no derivative")
    h, (function, point) = new_variable("h", "real", diff), diff.args
    quotients = [(at(function, point + step) - at(function, point)) / step for step in (h, -h)]
    return [make("limit", make("lambda", h, quotient), ZERO) for quotient in quotients]


@rule
def derivative_as_limit(diff: Term, slope: Term) -> Theorem:
    """The difference quotients tend to one number from both sides."""
    require(slope not in INFINITIES, "a derivative is finite")
    return given(*(has_value(limit, slope) for limit in difference_quotients(diff)), has_value(diff, slope))


@rule
def differentiable(diff: Term) -> Theorem:
    """Where a derivative exists, the difference quotients tend to it."""
    return given(exists(diff), both(*(has_value(limit, diff) for limit in difference_quotients(diff))))


def _integrand(integral: Term, *others: Term) -> tuple[Term, Term, Term, Term]:
    t, body = _opened(integral, "integral", *others)
    _, low, high = integral.args
    require(low is not OO and high is not -OO, "the range is reversed")
    return t, body, low, high


def _ordered(low: Term, op: str, high: Term) -> Term:
    return TRUE if low is -OO or high is OO else make(op, low, high)


def _is_primitive(integral: Term, primitive: Term) -> Term:
    """Inside the range, the integrand is defined and is the derivative of the lambda `primitive`."""
    require(primitive.op == "lambda", "it is no function")
    t, body, low, high = _integrand(integral, primitive)
    curve = at(primitive, t)
    inside = both(is_defined(body), regular(curve, t, True), eq(derivative(curve, t), body))
    return for_all(t, implies(between(low, t, high), inside))


@rule
def fundamental_theorem(integral: Term, primitive: Term) -> Theorem:
    """The integral of a derivative is the change in the function."""
    inside = _is_primitive(integral, primitive)
    t, _, low, high = _integrand(integral, primitive)
    require(low is not -OO and high is not OO, "the range is infinite")
    continuous = for_all(t, implies(both(low <= t, t <= high), regular(at(primitive, t), t, False)))
    return given(low <= high, continuous, inside, has_value(integral, at(primitive, high) - at(primitive, low)))


def end_limits(integral: Term, primitive: Term) -> list[Term]:
    """The limits of a lambda at the ends of the range, from inside."""
    t, _, low, high = _integrand(integral, primitive)
    last = (primitive, OO) if high is OO else (make("lambda", t, at(primitive, high - t)), ZERO)
    return [make("limit", primitive, low), make("limit", *last)]


@rule
def improper_integral(integral: Term, primitive: Term, first: Term, last: Term) -> Theorem:
    """The integral of a derivative is the difference of the limits of the function at the ends."""
    inside = _is_primitive(integral, primitive)
    value = negate(exists(integral)) if {first, last} & {*INFINITIES} else has_value(integral, last - first)
    ends = map(has_value, end_limits(integral, primitive), (first, last))
    return given(_ordered(integral.args[1], "lt", integral.args[2]), *ends, inside, value)


@rule
def continuous_integrand(integral: Term) -> Theorem:
    """A continuous function has an integral over a bounded range."""
    t, body, low, high = _integrand(integral)
    require(low is not -OO and high is not OO, "the range is infinite")
    reached = either(both(low <= t, t <= high), both(high <= t, t <= low))
    return given(for_all(t, implies(reached, both(is_defined(body), regular(body, t, False)))), exists(integral))


@rule
def reverse_integral(integral: Term, value: Term) -> Theorem:
    """Swapping the ends of an integral changes its sign."""
    require(integral.op == "integral" and value not in INFINITIES, "it is no finite integral")
    function, low, high = integral.args
    return given(has_value(make("integral", function, high, low), value), has_value(integral, -value))


@rule
def split_integral(integral: Term, middle: Term, first: Term, second: Term) -> Theorem:
    """An integral is the sum of those over two parts of its range."""
    require(integral.op == "integral" and not {middle, first, second} & {*INFINITIES}, "it is no finite integral")
    function, low, high = integral.args
    parts = make("integral", function, low, middle), make("integral", function, middle, high)
    return given(*map(has_value, parts, (first, second)), has_value(integral, first + second))


@rule
def divergent_part(integral: Term, start: Term, end: Term) -> Theorem:
    """An integral does not exist if that over a part of its range does not."""
    _, _, low, high = _integrand(integral)
    require(start is not OO and end is not -OO, "the range is reversed")
    inside = [_ordered(a, "le", b) for a, b in ((low, start), (start, end), (end, high)) if a is not b]
    return given(*inside, negate(exists(make("integral", integral.args[0], start, end))), negate(exists(integral)))


def _combination(parts: tuple[Term, ...], *others: Term) -> tuple[Term, list[Term], Term, Term]:
    """For triples of a weight, an integral and its value: a variable, that they have these values, and the
    weighted sums of the integrands and of the values."""
    weights, integrals, values = parts[::3], parts[1::3], parts[2::3]
    require(len(weights) == len(values) > 0 and not {*values} & {*INFINITIES}, "each integral needs a finite value")
    t, _, low, high = _integrand(integrals[0], *parts, *others)
    require(all(part.op == "integral" and part.args[1:] == (low, high) for part in integrals), "the ranges differ")
    integrand = join("add", [weight * at(part.args[0], t) for weight, part in zip(weights, integrals, strict=True)])
    total = join("add", [weight * value for weight, value in zip(weights, values, strict=True)])
    return t, list(map(has_value, integrals, values)), integrand, total


@rule
def linear_integral(integral: Term, *parts: Term) -> Theorem:
    """Integration is linear."""
    t, known, integrand, total = _combination(parts, integral)
    require(integral.op == "integral" and integral.args[1:] == parts[1].args[1:], "the ranges differ")
    body, (_, low, high) = at(integral.args[0], t), integral.args
    inside = either(between(low, t, high), FALSE if low is -OO or high is OO else between(high, t, low))
    return given(
        *known, for_all(t, implies(inside, both(is_defined(body), eq(body, integrand)))), has_value(integral, total)
    )


@rule
def monotone_integral(*parts: Term) -> Theorem:
    """Integrate an inequality that holds at each point."""
    t, known, integrand, total = _combination(parts)
    _, low, high = parts[1].args
    pointwise = for_all(t, implies(between(low, t, high), integrand >= 0))
    return given(_ordered(low, "le", high), *known, pointwise, total >= 0)


@rule
def gaussian_integral(rate: Term, centre: Term, low: Term, high: Term) -> Theorem:
    """The Gaussian integral, half of which lies on each side of the centre."""
    require(low in (-OO, centre) and high in (centre, OO) and centre not in INFINITIES, "the range is another")
    t = new_variable("t", "real", rate, centre)
    integral = make("integral", make("lambda", t, make("exp", -rate * (t - centre) ** 2)), low, high)
    value = ((low is -OO) + (high is OO)) * make("sqrt", PI / rate) / 2
    return given(rate > 0, is_defined(rate), is_defined(centre), has_value(integral, value))


@rule
def gamma_integral(rate: Term, power: Term) -> Theorem:
    """Euler's integral for the factorial."""
    t, count = new_variable("t", "real", rate, power), make("factorial", power)
    integral = make("integral", make("lambda", t, t**power * make("exp", -rate * t)), ZERO, OO)
    return given(rate > 0, is_defined(rate), is_defined(count), has_value(integral, count / rate ** (power + 1)))
