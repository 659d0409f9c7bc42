"""Extrema and sums under a condition.

They are computed where the range is finite, and an extremum also for a quadratic on an interval. Elsewhere no number
of samples would settle them, so they are inconclusive.
"""

from collections.abc import Iterator
from functools import reduce

from derive.numeric.arithmetics.base import Inconclusive, Number, NumberSystem, Quantity, Undefined
from derive.numeric.evaluation import linear
from derive.numeric.evaluation.compiler import (
    Closure,
    Compiler,
    as_function,
    inconclusive,
    margin_of,
    sizes,
    span,
    value_of,
)
from derive.numeric.evaluation.degrees import is_at_most_quadratic
from derive.numeric.evaluation.valuation import Valuation
from derive.terms import ZERO, Term, having, make
from derive.terms.ranges import finite_range, limits_of, range_parts

_UNEVALUATED = ("opaque", *having("unevaluated"))


def lacks_value(term: Term) -> bool:
    """Whether the outermost operator is one that cannot be computed."""
    if term.op in _UNEVALUATED or term.op not in VALUES or finite_range(term):
        return term.op in _UNEVALUATED
    bound, body, _ = range_parts(term)
    is_interval = bound.kind.name in ("real", "positive", "nonnegative") and not limits_of(term)[2]
    return term.op == "sum_over" or not (is_interval and is_at_most_quadratic(body, bound))


def _values(ar: NumberSystem, term: Term, ends: tuple[Term, Term], scope: Valuation) -> Iterator[Quantity]:
    (bound, condition), f = term.args[1].args, as_function(ar, term.args[0], scope)
    holds = margin_of(ar, condition, False, True)
    for place in span(ar, make("ceiling", ends[0]), make("floor", ends[1]), scope):
        ar.meter.spend(10 * ar.cost)
        if (place >= 0 or bound.kind.name == "integer") and holds(scope.bind(bound, ar.lift(place))) > 0:
            yield f(ar.lift(place))


def _sum(ar: NumberSystem, term: Term) -> Closure:
    if (ends := finite_range(term)) is None:
        return inconclusive

    def total(scope: Valuation) -> Quantity:
        start = linear.filled(ar.zero, sizes(ar, term, scope)) if term.dims else ar.zero
        return reduce(linear.add, _values(ar, term, ends, scope), start)

    return total


def _extremum(ar: NumberSystem, term: Term) -> Closure:
    if lacks_value(term):
        return inconclusive
    ends = finite_range(term)

    def extreme(scope: Valuation) -> Number:
        if not (values := list(_values(ar, term, ends, scope)) if ends else _of_parabola(ar, term, scope)):
            raise Undefined
        return reduce(ar.max if term.op == "sup" else ar.min, values)

    return extreme


def _of_parabola(ar: NumberSystem, term: Term, scope: Valuation) -> list[Number]:
    """The values at the ends of the interval and at the vertex. None if it is empty, or the values are unbounded."""
    (bound, condition), (lows, highs, _) = term.args[1].args, limits_of(term)
    lows += [ZERO] * (bound.kind.name != "real")
    low, high = (
        reduce(pick, [value_of(ar, end)(scope) for end in ends]) if ends else None
        for pick, ends in ((ar.max, lows), (ar.min, highs))
    )
    if low is not None and high is not None and (room := ar.compare(low, high)) <= 0:
        is_of_kind = bound.kind.name != "positive" or ar.sign(low) > 0
        if room < 0 or not is_of_kind or margin_of(ar, condition, False, True)(scope.bind(bound, low)) < 0:
            return []
    try:
        before, c, after = map(as_function(ar, term.args[0], scope), (-ar.one, ar.zero, ar.one))
    except Undefined:  # That point may be outside the range.
        raise Inconclusive from None
    a, b = (before + after) / ar.lift(2) - c, (after - before) / ar.lift(2)
    way = 1 if term.op == "sup" else -1
    bend, slope = way * _sign(ar, c + c, before + after), way * _sign(ar, before, after)
    if any(end is None and (bend or side * slope) > 0 for side, end in ((-1, low), (1, high))):
        return []
    points = [end for end in (low, high) if end is not None]
    if bend < 0:
        vertex = -b / (a + a)
        vertex = vertex if low is None else ar.max(vertex, low)
        points.append(vertex if high is None else ar.min(vertex, high))
    return [(a * x + b) * x + c for x in points or [ar.zero]]


def _sign(ar: NumberSystem, left: Number, right: Number) -> int:
    gap = ar.compare(left, right)
    return (gap > 0) - (gap < 0)


VALUES: dict[str, Compiler] = {**dict.fromkeys(having("extremum"), _extremum), "sum_over": _sum}
COSTLY = tuple(VALUES)
