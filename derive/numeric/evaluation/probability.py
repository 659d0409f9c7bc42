"""Random variables, each a list of its values at finitely many outcomes."""

from functools import reduce

from derive.numeric.arithmetics.base import Number, NumberSystem, Quantity
from derive.numeric.evaluation import linear
from derive.numeric.evaluation.compiler import (
    Closure,
    Compiler,
    Margin,
    RelationCompiler,
    margin_of,
    outcomes,
    value_of,
)
from derive.numeric.evaluation.valuation import WEIGHTS, Valuation
from derive.terms import Term, having


def _mean(ar: NumberSystem, scope: Valuation, values: list[Quantity]) -> Quantity:
    ar.meter.spend(len(values) * 20 * ar.cost)
    return reduce(linear.add, map(linear.scale, scope[WEIGHTS], values))


def _expect(ar: NumberSystem, term: Term) -> Closure:
    a = value_of(ar, term.args[0])
    return lambda scope: _mean(ar, scope, [a(outcome) for outcome in outcomes(scope)])


def _covariance(ar: NumberSystem, term: Term) -> Closure:
    parts = [value_of(ar, arg) for arg in term.args]

    def covariance(scope: Valuation) -> Number:
        centred = []
        for part in parts:
            values = [part(outcome) for outcome in outcomes(scope)]
            mean = _mean(ar, scope, values)
            centred.append([value - mean for value in values])
        return _mean(ar, scope, [x * y for x, y in zip(centred[0], centred[-1], strict=True)])

    return covariance


def _probability(ar: NumberSystem, term: Term) -> Closure:
    event = margin_of(ar, term.args[0], False, True)
    return lambda scope: _mean(ar, scope, [ar.one if event(outcome) > 0 else ar.zero for outcome in outcomes(scope)])


def _independence(ar: NumberSystem, scope: Valuation, first: Closure, second: Closure) -> float:
    """By the definition: each pair of values has the product of their probabilities."""
    weights = scope[WEIGHTS]
    ar.meter.spend(len(weights) ** 2 * 8 * ar.cost)

    def events(closure: Closure) -> list[set[int]]:
        groups: list[tuple[Quantity, set[int]]] = []
        for place, outcome in enumerate(outcomes(scope)):
            value = closure(outcome)
            group = next((places for seen, places in groups if not linear.distance(ar, seen, value)), None)
            if group is None:
                groups.append((value, group := set()))
            group.add(place)
        return [places for _, places in groups]

    def chance(event: set[int]) -> Number:
        return sum([weights[place] for place in sorted(event)], ar.zero)

    rows, columns = events(first), events(second)
    apart = any(ar.compare(chance(p & q), chance(p) * chance(q)) for p in rows[1:] for q in columns[1:])
    return -1.0 if apart else 1.0


def _independent(ar: NumberSystem, term: Term, lenient: bool) -> Margin:
    first, second = (value_of(ar, arg) for arg in term.args)
    return lambda scope: _independence(ar, scope, first, second)


VALUES: dict[str, Compiler] = {
    "expect": _expect,
    **dict.fromkeys(("variance", "cov"), _covariance),
    "prob": _probability,
}
RELATIONS: dict[str, RelationCompiler] = {"independent": _independent}
COSTLY = having("average")
