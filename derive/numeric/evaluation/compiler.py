"""The one evaluator: it compiles a term, as stated, to a closure over the numbers of any arithmetic.

A statement evaluates to a margin, a float that is positive where it holds and negative where it fails. Its size guides
the searches, and is `TIE` where the two sides of a relation are equal. A closure raises Undefined where the term has no
value, and Inconclusive where the arithmetic cannot tell.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from math import prod
from typing import Any

from derive.numeric.arithmetics.base import LONGEST_LOOP, Inconclusive, Number, NumberSystem, Quantity, Undefined
from derive.numeric.evaluation import linear
from derive.numeric.evaluation.valuation import OUTCOME, WEIGHTS, Valuation, entries
from derive.terms import OO, RANDOM_KINDS, Term, literal

Closure = Callable[[Valuation], Quantity]
Margin = Callable[[Valuation], float]

TIE = 1e-300
COMPARISONS = ("le", "lt", "ge", "gt", "eq", "ne")
_AVERAGES = ("expect", "variance", "cov", "prob", "independent")
_LIMITS = ("limit", "two_sided")
_COSTLY = frozenset(
    (*_AVERAGES, "sum", "product", "integral", "limit", "diff", "matmul", "inv", "msqrt", "opnorm", "norm", "sqrt",
     "lambda_min", "lambda_max", "call", "grad")
)  # fmt: skip


def value_of(ar: NumberSystem, term: Term) -> Closure:
    closure = ar.closures.get(term)
    if closure is None:
        closure = _VALUES.get(term.op, _unknown)(ar, term)
        # Remembering every fourth level keeps a formula with shared subterms from costing as much as its tree.
        if term.op in _COSTLY or term.depth & 3 == 0 < term.depth:
            closure = _remembered(term, closure)
        ar.closures[term] = closure
    return closure


def margin_of(ar: NumberSystem, term: Term, lenient: bool = False, event: bool = False) -> Margin:
    """`lenient` is as in `NumberSystem.compare`. An `event` is judged at the present outcome, and not almost surely."""
    closure = ar.closures.get(key := (term, lenient, event))
    if closure is None:
        if term.op in ("and", "or", "not", "implies", "iff"):
            closure = _connective(term.op, [margin_of(ar, arg, lenient, event) for arg in term.args])
        elif term.op == "forall":
            closure = _forall(ar, term, margin_of(ar, term.args[0].args[1], lenient, event))
        elif not event and is_random(term):
            closure = _almost_surely(margin_of(ar, term, lenient, True))
        else:
            closure = _relation(ar, term, lenient)
            closure = _remembered(term, closure) if ar.rigorous else closure
        ar.closures[key] = closure
    return closure


def as_function(ar: NumberSystem, function: Term, scope: Valuation) -> Callable[[Quantity], Quantity]:
    """A lambda as a Python function."""
    bound, body = function.args
    closure, work = value_of(ar, body), cost_of(ar, body) // 2

    def call(x: Quantity) -> Quantity:
        ar.meter.spend(work)
        return closure(scope.bind(bound, x))

    return call


def cost_of(ar: NumberSystem, term: Term) -> int:
    """About the work of one evaluation, loops and matrices aside."""
    return (8 + 6 * term.depth) * ar.cost


def is_random(term: Term) -> bool:
    """Whether the value of a term varies with the outcome."""
    if term.op in _AVERAGES or not any(variable.data[1].name in RANDOM_KINDS for variable in term.free):
        return False
    return term.op == "var" or any(map(is_random, term.args))


def span(ar: NumberSystem, low: Term, high: Term, scope: Valuation) -> range:
    first, last = ar.count(value_of(ar, low)(scope)), ar.count(value_of(ar, high)(scope))
    if last - first > LONGEST_LOOP or (last - first > 100 and 10 * (last - first) > ar.meter.limit - ar.meter.work):
        raise Inconclusive
    return range(first, last + 1)


def outcomes(scope: Valuation) -> list[Valuation]:
    return [scope.bind(OUTCOME, place) for place in range(len(scope[WEIGHTS]))]


def sizes(ar: NumberSystem, term: Term, scope: Valuation) -> list[int]:
    found = [ar.count(value_of(ar, size)(scope)) for size in term.dims]
    if prod(found) > LONGEST_LOOP:
        raise Inconclusive
    return found


def infinity(term: Term) -> int:
    """1 for `oo`, -1 for `-oo` and 0 for any other term."""
    return -infinity(term.args[0]) if term.op == "neg" else int(term is OO)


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


def _remembered(term: Term, closure: Closure) -> Closure:
    def recall(scope: Valuation) -> Quantity:
        value = scope.get(term)
        if value is None:
            value = scope[term] = closure(scope)
        return value

    return recall


def _undecided(scope: Valuation) -> Any:
    raise Inconclusive


def _unknown(ar: NumberSystem, term: Term) -> Closure:
    return _undecided


def _number(ar: NumberSystem, term: Term) -> Closure:
    try:
        value = ar.lift(term.data[0] if term.data[1] == 1 else term.value)
    except OverflowError:
        return _undecided
    return lambda scope: value


def _variable(ar: NumberSystem, term: Term) -> Closure:
    if term.data[1].name in RANDOM_KINDS:
        return lambda scope: scope[term][scope[OUTCOME]]
    return lambda scope: scope[term]


def _add(ar: NumberSystem, term: Term) -> Closure:
    if len(term.args) > 8:
        parts = [value_of(ar, arg) for arg in term.args]
        return lambda scope: reduce(linear.add, [part(scope) for part in parts])
    total = value_of(ar, term.args[0])
    for arg in term.args[1:]:
        minus = arg.op == "neg"
        total = _plus(total, value_of(ar, arg.args[0] if minus else arg), minus, bool(term.dims))
    return total


def _plus(a: Closure, b: Closure, minus: bool, shaped: bool) -> Closure:
    if shaped:
        combine = linear.subtract if minus else linear.add
        return lambda scope: combine(a(scope), b(scope))
    return (lambda scope: a(scope) - b(scope)) if minus else (lambda scope: a(scope) + b(scope))


def _mul(ar: NumberSystem, term: Term) -> Closure:
    if term.dims or len(term.args) > 3:
        last, *factors = [value_of(ar, arg) for arg in sorted(term.args, key=lambda arg: not arg.dims)]

        def product(scope: Valuation) -> Quantity:
            total = factors[0](scope)
            for factor in factors[1:]:
                total = total * factor(scope)
            return linear.scale(total, last(scope))

        return product
    a, b = value_of(ar, term.args[0]), value_of(ar, term.args[1])
    if len(term.args) == 2:
        return lambda scope: a(scope) * b(scope)
    c = value_of(ar, term.args[2])
    return lambda scope: a(scope) * b(scope) * c(scope)


def _neg(ar: NumberSystem, term: Term) -> Closure:
    a = value_of(ar, term.args[0])
    return (lambda scope: linear.scale(-ar.one, a(scope))) if term.dims else (lambda scope: -a(scope))


def _div(ar: NumberSystem, term: Term) -> Closure:
    a, b, div = value_of(ar, term.args[0]), value_of(ar, term.args[1]), ar.div
    if term.dims:
        return lambda scope: linear.scale(div(ar.one, b(scope)), a(scope))
    return lambda scope: div(a(scope), b(scope))


def _pow(ar: NumberSystem, term: Term) -> Closure:
    base, exponent = term.args
    if exponent.op == "num" and exponent.data == (2, 1):
        if base.op in ("norm", "fronorm"):
            u = value_of(ar, base.args[0])
            return lambda scope: ar.dot(numbers := entries(u(scope)), numbers)
        a, tame = value_of(ar, base), ar.tame
        return lambda scope: tame((x := a(scope)) * x)
    a, power = value_of(ar, base), literal(exponent)
    if power is not None and power.denominator == 1:
        n = power.numerator
        return lambda scope: ar.whole_power(a(scope), n)
    b = value_of(ar, exponent)
    return lambda scope: ar.power(a(scope), b(scope))


def _applying(operation: Callable[..., Quantity]) -> Callable[[NumberSystem, Term], Closure]:
    """The compiler of an operator that is a function of the arithmetic and the values of one or two arguments."""

    def build(ar: NumberSystem, term: Term) -> Closure:
        a = value_of(ar, term.args[0])
        if len(term.args) == 1:
            return lambda scope: operation(ar, a(scope))
        b = value_of(ar, term.args[1])
        return lambda scope: operation(ar, a(scope), b(scope))

    return build


def _method(ar: NumberSystem, term: Term) -> Closure:
    a, method = value_of(ar, term.args[0]), getattr(ar, term.op)
    return lambda scope: method(a(scope))


def _elementary(ar: NumberSystem, term: Term) -> Closure:
    a, name = value_of(ar, term.args[0]), term.op
    return lambda scope: ar.elementary(name, a(scope))


def _extreme(ar: NumberSystem, term: Term) -> Closure:
    parts, pick = [value_of(ar, arg) for arg in term.args], getattr(ar, term.op)
    return lambda scope: reduce(pick, [part(scope) for part in parts])


def _accumulate(ar: NumberSystem, term: Term) -> Closure:
    function, low, high = term.args

    def total(scope: Valuation) -> Quantity:
        if high is OO and term.op == "sum" and not term.dims:
            return ar.series(function, scope, ar.count(value_of(ar, low)(scope)))
        if term.op == "sum" and not term.dims and not ar.bounded(last := value_of(ar, high)(scope)):
            from derive.numeric.evaluation.limits import growing_sum

            return growing_sum(ar, function, scope, ar.count(value_of(ar, low)(scope)), last)
        f, places = as_function(ar, function, scope), span(ar, low, high, scope)
        if term.dims:
            start = linear.filled(ar.zero, sizes(ar, term, scope))
            return reduce(linear.add, (f(ar.lift(i)) for i in places), start)
        if term.op == "sum" and len(places) > 100 and (fast := ar.long_sum(function, scope, places)) is not None:
            return fast
        result = ar.zero if term.op == "sum" else ar.one
        for i in places:
            result = ar.tame(result + f(ar.lift(i)) if term.op == "sum" else result * f(ar.lift(i)))
        return result

    return total


def _integral(ar: NumberSystem, term: Term) -> Closure:
    function, low, high = term.args
    if infinity(low) > 0 or infinity(high) < 0:
        return _undecided
    ends = [None if infinity(end) else value_of(ar, end) for end in (low, high)]
    return lambda scope: ar.integral(function, scope, *[end(scope) if end else None for end in ends])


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


def _msqrt(ar: NumberSystem, term: Term) -> Closure:
    a = value_of(ar, term.args[0])

    def root(scope: Valuation) -> Quantity:
        matrix = a(scope)  # An instance may have built it from its root.
        return scope.get(term) or linear.msqrt(ar, matrix)

    return root


def _best_constant(ar: NumberSystem, term: Term) -> Closure:
    """An operator of the numeric side alone, with which a search makes Lipschitz(f, G) and its like tight."""
    function = value_of(ar, term.args[0])

    def best(scope: Valuation) -> Number:
        if (constant := function(scope).best_constant(ar, term.name)) is None:
            raise Inconclusive
        return constant

    return best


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


_VALUES: dict[str, Callable[[NumberSystem, Term], Closure]] = {
    "num": _number,
    "var": _variable,
    "pi": lambda ar, term: lambda scope: ar.pi(),
    "e": lambda ar, term: lambda scope: ar.elementary("exp", ar.one),
    "zero": lambda ar, term: lambda scope: linear.filled(ar.zero, sizes(ar, term, scope)),
    "identity": lambda ar, term: lambda scope: linear.identity(ar, sizes(ar, term, scope)[0]),
    "add": _add,
    "mul": _mul,
    "neg": _neg,
    "div": _div,
    "pow": _pow,
    **dict.fromkeys(("sqrt", "log", "tan", "abs", "floor", "ceiling", "factorial"), _method),
    **dict.fromkeys(("exp", "sin", "cos", "atan", "sinh", "cosh", "tanh"), _elementary),
    **dict.fromkeys(("min", "max"), _extreme),
    "binomial": _applying(lambda ar, x, y: ar.binomial(x, y)),
    "inner": _applying(linear.inner),
    **dict.fromkeys(("norm", "fronorm"), _applying(linear.norm)),
    "norm1": _applying(lambda ar, u: sum(map(ar.abs, u), ar.zero)),
    "norminf": _applying(lambda ar, u: reduce(ar.max, map(ar.abs, u))),
    "outer": _applying(lambda ar, u, v: [linear.scale(x, v) for x in u]),
    "matmul": _applying(linear.matmul),
    "transpose": _applying(lambda ar, a: linear.transpose(a)),
    "inv": _applying(linear.inverse),
    "msqrt": _msqrt,
    "trace": _applying(lambda ar, a: sum([row[i] for i, row in enumerate(a)], ar.zero)),
    "opnorm": _applying(linear.opnorm),
    "lambda_min": _applying(lambda ar, a: linear.eigenvalues(ar, a)[0]),
    "lambda_max": _applying(lambda ar, a: linear.eigenvalues(ar, a)[-1]),
    "best_constant": _best_constant,
    "call": _applying(lambda ar, f, x: f.value(ar, x)),
    "grad": _applying(lambda ar, f, x: f.gradient(ar, x)),
    "index": _applying(lambda ar, a, i: a.at(ar.count(i))),
    **dict.fromkeys(("sum", "product"), _accumulate),
    "integral": _integral,
    **dict.fromkeys(_LIMITS, _limit),
    "diff": _diff,
    "expect": _expect,
    **dict.fromkeys(("variance", "cov"), _covariance),
    "prob": _probability,
}


def _connective(op: str, parts: list[Margin]) -> Margin:
    first, last = parts[0], parts[-1]
    if op == "not":
        return lambda scope: -first(scope)
    if op == "implies":
        return _connective("or", [_connective("not", [first]), last])
    if op == "iff":

        def agree(scope: Valuation) -> float:
            a, b = first(scope), last(scope)
            return min(abs(a), abs(b)) * (1 if (a > 0) == (b > 0) else -1)

        return agree
    sign = 1 if op == "and" else -1

    def chain(scope: Valuation) -> float:
        least = 1.0
        for part in parts:
            if (least := min(least, sign * part(scope))) < 0:
                break
        return sign * least

    return chain


def _almost_surely(event: Margin) -> Margin:
    return lambda scope: min([event(outcome) for outcome in outcomes(scope)])


def _forall(ar: NumberSystem, term: Term, body: Margin) -> Margin:
    function, *ends = term.args
    bound, work = function.args[0], cost_of(ar, function)

    def least(scope: Valuation) -> float:
        points = map(ar.lift, span(ar, ends[0], ends[1], scope)) if ends else _trials(ar, function, scope)
        margin = 1.0
        for point in points:
            ar.meter.spend(work)
            margin = min(margin, body(scope.bind(bound, point)))
            if margin < 0 and not ends:
                return margin
        return margin if ends or ar.everywhere(function, scope) else -1.0

    return least


def _trials(ar: NumberSystem, function: Term, scope: Valuation) -> Iterator[Quantity]:
    """Where a statement about all values is tried: at the value that the searches move, and along the axes."""
    bound = function.args[0]
    yield scope[bound]
    yield from (scope[other] for other in function.free if other.kind == bound.kind)
    kind = bound.kind.name
    if kind in ("natural", "integer"):
        yield from map(ar.lift, range(0 if kind == "natural" else -3, 7))
    for length in (1 / 64, 64, -1 / 64, -64):
        if kind == "real" or (kind in ("positive", "nonnegative") and length > 0):
            yield ar.lift(length)
        elif kind == "vector":
            yield from linear.scale(ar.lift(length), linear.identity(ar, len(scope[bound])))


def at_tie(op: str) -> float:
    """The margin of a comparison whose sides are equal."""
    return TIE if op in ("le", "ge", "eq") else -TIE


def _relation(ar: NumberSystem, term: Term, lenient: bool) -> Margin:
    op = term.op
    if op in ("true", "false"):
        return lambda scope: 1.0 if op == "true" else -1.0
    if op == "differentiable":  # The functions that are drawn have a Lipschitz gradient if they have one at all.
        function = value_of(ar, term.args[0])
        return lambda scope: -1.0 if function(scope).best_constant(ar, "smooth") is None else 1.0
    if op not in (*COMPARISONS, "loewner", "lesssim", "asymp", "lipschitz", "smooth", "strongly_convex", "independent"):
        return _undecided
    left, right = term.args[1::-1] if op in ("ge", "gt") else term.args[:2]
    a, b, compare, tie = value_of(ar, left), value_of(ar, right), ar.compare, at_tie(op)
    if op in COMPARISONS:
        gap: Margin
        if left.dims:
            gap = lambda scope: linear.distance(ar, a(scope), b(scope))  # noqa: E731
        elif left.op in _LIMITS or right.op in _LIMITS or infinity(left) or infinity(right):
            gap = lambda scope: _compare_extended(ar, left, right, scope)  # noqa: E731
        elif op in ("eq", "ne"):
            gap = lambda scope: compare(a(scope), b(scope), lenient or op == "eq")  # noqa: E731
        else:
            return lambda scope: compare(a(scope), b(scope), lenient) or tie
        sign = {"eq": -1, "ne": 1}.get(op)
        return (lambda scope: sign * abs(gap(scope)) or tie) if sign else (lambda scope: gap(scope) or tie)
    if op == "loewner":
        return lambda scope: linear.loewner(ar, a(scope), b(scope)) or TIE
    if op == "lesssim":
        return lambda scope: _within_constant(ar, a(scope), b(scope))
    if op == "asymp":
        return lambda scope: min(_within_constant(ar, x := a(scope), y := b(scope)), _within_constant(ar, y, x))
    if op == "independent":
        return lambda scope: _independence(ar, scope, a, b)
    return lambda scope: a(scope).margin(ar, op, b(scope)) or TIE


def _compare_extended(ar: NumberSystem, left: Term, right: Term, scope: Valuation) -> float:
    (low, a), (high, b) = extended(ar, left, scope), extended(ar, right, scope)
    return (high > low) - (high < low) if low or high else ar.compare(a, b, True)


def _within_constant(ar: NumberSystem, a: Number, b: Number) -> float:
    """Whether a <= C*b for some C > 0: at a point, or all along a family if the numbers are functions of T."""
    signs = ar.compare(ar.zero, a, True), ar.compare(ar.zero, b)
    if signs[0] * signs[1] <= 0:
        return 1.0 if signs[0] <= 0 <= signs[1] else -1.0
    return 1.0 if ar.bounded(a / b if signs[0] > 0 else b / a) else -1.0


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
