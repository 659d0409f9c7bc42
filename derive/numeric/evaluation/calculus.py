"""Sums, products, integrals, limits and derivatives."""

from functools import reduce

from derive.numeric.arithmetics.base import Inconclusive, Number, NumberSystem, Quantity, Undefined
from derive.numeric.evaluation import linear
from derive.numeric.evaluation.compiler import (
    BoundLambda,
    Closure,
    Compiler,
    as_function,
    inconclusive,
    infinity,
    sizes,
    span,
    value_of,
)
from derive.numeric.evaluation.valuation import Valuation
from derive.terms import OO, Term, having

LIMITS = ("limit", "two_sided")


def extended(ar: NumberSystem, term: Term, scope: Valuation) -> tuple[int, Number]:
    """A side that may be infinite: the sign of its infinity, or 0 and its value."""
    if term.op == "limit":
        from derive.numeric.evaluation.limits import limit

        return limit(ar, term, scope)
    if term.op == "two_sided":
        try:
            right, left = (extended(ar, side, scope) for side in term.args)
        except Undefined:
            raise Inconclusive from None  # The language does not say whether one side will do at an edge.
        if right[0] != left[0] or ar.compare(right[1], left[1], True):
            raise Undefined
        return right
    return (sign, ar.zero) if (sign := infinity(term)) else (0, value_of(ar, term)(scope))


def _accumulate(ar: NumberSystem, term: Term) -> Closure:
    function, low, high = term.args

    def total(scope: Valuation) -> Quantity:
        if high is OO and term.op == "sum" and not term.dims:
            return ar.series(BoundLambda(function, scope), ar.count(value_of(ar, low)(scope)))
        if term.op == "sum" and not term.dims and not ar.bounded(last := value_of(ar, high)(scope)):
            from derive.numeric.evaluation.limits import growing_sum

            return growing_sum(ar, function, scope, ar.count(value_of(ar, low)(scope)), last)
        f, places = as_function(ar, function, scope), span(ar, low, high, scope)
        if term.dims:
            start = linear.filled(ar.zero, sizes(ar, term, scope))
            return reduce(linear.add, (f(ar.lift(i)) for i in places), start)
        if (
            term.op == "sum"
            and len(places) > 100
            and (fast := ar.long_sum(BoundLambda(function, scope), places)) is not None
        ):
            return fast
        result = ar.zero if term.op == "sum" else ar.one
        for i in places:
            result = ar.tame(result + f(ar.lift(i)) if term.op == "sum" else result * f(ar.lift(i)))
        return result

    return total


def _integral(ar: NumberSystem, term: Term) -> Closure:
    function, low, high = term.args
    if infinity(low) > 0 or infinity(high) < 0:
        return inconclusive
    ends = [None if infinity(end) else value_of(ar, end) for end in (low, high)]
    return lambda scope: ar.integral(BoundLambda(function, scope), *[end(scope) if end else None for end in ends])


def _limit(ar: NumberSystem, term: Term) -> Closure:
    def finite(scope: Valuation) -> Number:
        infinite, value = extended(ar, term, scope)
        if infinite:
            raise Inconclusive
        return value

    return finite


def _diff(ar: NumberSystem, term: Term) -> Closure:
    from derive.numeric.evaluation.limits import gradient

    point = value_of(ar, term.args[1])
    return lambda scope: gradient(ar, term.args[0], scope, point(scope))


VALUES: dict[str, Compiler] = {
    **dict.fromkeys(("sum", "product"), _accumulate),
    "integral": _integral,
    **dict.fromkeys(LIMITS, _limit),
    **dict.fromkeys(("diff", "gradient"), _diff),
}
COSTLY = having("ranged", "calculus", "local")
