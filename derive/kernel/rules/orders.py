"""Bounds up to a constant, between monomials: products of rational powers of nonnegative terms, called their bases."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import factorial

from flint import arb, fmpq

from derive.kernel.derivative import derivative, regular
from derive.kernel.enclosure import enclose
from derive.kernel.logic import both, eq, for_all, implies, integer
from derive.kernel.rules.rule import Theorem, given, new_variable, require, rule
from derive.terms import ONE, Term, at, join, literal, make, number, substitute

Exponents = dict[Term, fmpq]
_PIECES = 12


def weighted_sum(*parts: tuple[Exponents, fmpq | int]) -> Exponents:
    total: Exponents = {}
    for part, weight in parts:
        for base, exponent in part.items():
            total[base] = total.get(base, 0) + exponent * weight
    return total


@lru_cache(maxsize=4096)
def exponents(monomial: Term) -> Exponents:
    """A base stays listed where its exponents cancel: if any is 0 then so is the monomial, since 1/0 is 0."""
    match monomial:
        case Term("mul", factors):
            return weighted_sum(*((exponents(factor), 1) for factor in factors))
        case Term("div", (top, bottom)):
            return weighted_sum((exponents(top), 1), (exponents(bottom), -1))
        case Term("sqrt", (base,)):
            return weighted_sum((exponents(base), fmpq(1, 2)))
        case Term("pow", (base, exponent)) if power := literal(exponent):
            return weighted_sum((exponents(base), fmpq(power.numerator, power.denominator)))
    return {} if monomial is ONE else {monomial: fmpq(1)}


def monomial(powers: Exponents) -> Term:
    factors = [base if e == 1 else base ** number(Fraction(int(e.p), int(e.q))) for base, e in powers.items() if e != 0]
    return join("mul", factors)


def alternatives(bound: Term) -> list[Term]:
    """Bounds one of which holds: a sum is at most its largest term times their number, and a minimum is attained."""
    small, large = bound.args
    if bound.op == "le" and small.op == "min":
        return [part <= large for part in small.args]
    require(bound.op == "le" and large.op == "add", "the bound has no alternatives")
    return [small <= len(large.args) * part for part in large.args]


def _premises(small: Term, constant: Term, large: Term, argument: Term) -> Iterator[Term]:
    if argument.op == "opaque" and argument.name == "cases":
        bound, *branches = argument.args
        require(len(alternatives(bound)) == len(branches), "a case is missing")
        yield bound
        for case, branch in zip(alternatives(bound), branches, strict=True):
            yield from (premise for premise in _premises(small, constant, large, branch) if premise is not case)
        return
    weights, bounds = argument.args[::2], argument.args[1::2]
    require(len(weights) == len(bounds) and all(bound.op == "le" for bound in bounds), "each bound needs a weight")
    require(all(weight.op == "num" and weight.value >= 0 for weight in weights), "a weight is no nonnegative literal")
    # Unless `small` is 0 its bases are positive, and so are those of whatever is at least a positive monomial.
    rest = exponents(small)
    for weight, bound in zip(weights, bounds, strict=True):
        below, above = map(exponents, bound.args)
        yield from (bound, *(base > 0 for base in below if base not in rest))
        rest = weighted_sum((rest, 1), (below, -fmpq(*weight.data)), (above, fmpq(*weight.data)))
    yield from (base > 0 for base in exponents(large) if base not in rest)
    rest = weighted_sum((rest, 1), (exponents(large), -1))
    yield from (*(base >= 0 for base in rest), monomial(rest) <= constant)


@rule
def dominant_terms(small: Term, constant: Term, large: Term, argument: Term) -> Theorem:
    """Whichever term of each sum is the largest, a product of powers of the known bounds gives this one.

    The argument is `cases(bound, *arguments)`, with one for each alternative, or else lists weights and bounds in turn.
    """
    return given(*dict.fromkeys(_premises(small, constant, large, argument)), constant >= 0, small <= constant * large)


@rule
def log_below_power(u: Term, q: Term, n: Term) -> Theorem:
    """A logarithm is below a multiple of any root."""
    require(n.op == "num" and n.value > 0, "the degree is no positive literal")
    return given(q > 0, u <= make("log", q), u <= n * q ** number(1 / n.value))


@rule
def square_outgrows(u: Term, q: Term, v: Term, r: Term, constant: Term, n: Term) -> Theorem:
    """An exponent whose square is of the order of another is below any fraction of it, up to a constant."""
    require(n.op == "num" and n.value > 0, "the degree is no positive literal")
    bound = q <= make("exp", n * constant / 4) * r ** number(1 / n.value)
    return given(constant > 0, u**2 <= constant * v, q <= make("exp", u), make("exp", v) <= r, bound)


@rule
def power_below_factorial(x: Term, n: Term) -> Theorem:
    """x**n/n! is one term of the series for exp(x)."""
    return given(x > 0, integer(n), n >= 0, x**n <= make("exp", x) * make("factorial", n))


@rule
def raise_bound(bound: Term, power: Term) -> Theorem:
    """A positive power keeps a bound, and a sum is at most its largest term times their number."""
    require(bound.op == "le", "it is no bound")
    small, large = bound.args
    parts = large.args if large.op == "add" else (large,)
    raised = join("add", [number(len(parts)) ** power * part**power for part in parts])
    return given(bound, power > 0, small >= 0, *(part >= 0 for part in parts), small**power <= raised)


@rule
def taylor_remainder(function: Term, point: Term, centre: Term, order: Term, low: Term, high: Term) -> Theorem:
    """Taylor's theorem, with ball arithmetic to bound the first derivative that does not vanish at the centre."""
    require(function.op == "lambda" and not function.free, "it is no function of one variable")
    require(all(term.op == "num" for term in (centre, order, low, high)), "the range is not literal")
    require(low.value <= centre.value <= high.value and order.value in range(1, 7), "the centre is outside")
    t, count = new_variable("t", "real", point), int(order.value)
    slopes = [at(function, t)]
    for _ in range(count):
        slopes.append(derivative(slopes[-1], t))
    ends = [arb(fmpq(*low.data) + (fmpq(*high.data) - fmpq(*low.data)) * k / _PIECES) for k in range(_PIECES + 1)]
    balls = [enclose(slopes[-1] / factorial(count), {t: a.union(b)}) for a, b in pairwise(ends)]
    require(all(ball.is_finite() and abs(ball) < 10**9 for ball in balls), "the derivative is not bounded")
    size, power = make("abs", at(function, point)), make("abs", point - centre) ** order
    bounds = [size <= (max(int(float(ball.abs_upper())) for ball in balls) + 2) * power]
    # The pieces overlap, so a derivative that is 0 on none of them keeps its sign.
    if all(ball.abs_lower() > 1e-9 for ball in balls):
        bounds.append(power <= (max(int(1 / float(ball.abs_lower())) for ball in balls) + 2) * size)
    smooth = for_all(t, implies(both(low <= t, t <= high), regular(slopes[0], t, True)))
    flat = [eq(substitute(slope, {t: centre}), 0) for slope in slopes[:-1]]
    return given(low <= point, point <= high, *flat, smooth, both(*bounds))


@rule
def larger_constant(small: Term, constant: Term, large: Term, larger: Term) -> Theorem:
    """A larger constant serves as well."""
    return given(small <= constant * large, large >= 0, constant <= larger, small <= larger * large)
