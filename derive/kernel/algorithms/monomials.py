"""Bounds up to a constant, between monomials: products of rational powers of nonnegative terms, called their bases."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from flint import fmpq

from derive.kernel.rule import Theorem, given, require, rule
from derive.terms import ONE, Term, join, literal, number

Exponents = dict[Term, fmpq]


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
