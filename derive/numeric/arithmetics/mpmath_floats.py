"""mpmath at a chosen number of digits, in a context of its own: the arithmetic of the cross-check."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import inf, ldexp
from typing import Any

from mpmath import MPContext, libmp

from derive.numeric.arithmetics.base import Approximate, Inconclusive, Integrand, Meter, Number, Undefined
from derive.numeric.arithmetics.elementary import ELEMENTARY
from derive.terms import having

_EXTRAPOLATION = 30
_LARGEST_ARGUMENT_BITS = 1_000
_EXACT = 2**53
"""Floats and integers below this size are taken over bit for bit."""


@lru_cache(maxsize=8)
def _context(digits: int) -> Any:
    context = MPContext()
    context.dps = digits
    return context


@lru_cache(maxsize=16)
def _tolerance(digits: int, agreeing: int) -> Number:
    return _context(digits).mpf(10) ** -agreeing


def _rough(x: Number) -> float:
    """As `float`, without its care for the last bit."""
    sign, mantissa, exponent, bits = x._mpf_
    if not (mantissa and bits < 1000 and exponent + bits < 1000):
        return float(x)
    return ldexp(-mantissa if sign else mantissa, exponent)


class MpmathFloats(Approximate):
    cost = 5

    def __init__(self, meter: Meter, digits: int, agreeing: int) -> None:
        """Works with `digits` digits, and takes numbers for equal that share the first `agreeing`."""
        self.context = _context(digits)
        self._number = self.context.make_mpf
        self.tolerance = _tolerance(digits, agreeing)
        self.epsilon = +self.context.eps
        super().__init__(meter)

    def lift(self, value: Any) -> Number:
        if type(value) is int and -_EXACT < value < _EXACT:
            return self._number(libmp.from_int(value))
        if type(value) is float and -_EXACT < value < _EXACT:
            top, bottom = value.as_integer_ratio()
            if bottom == 1:
                return self._number(libmp.from_int(top))
            return self._number((int(top < 0), libmp.MPZ(abs(top)), 1 - bottom.bit_length(), top.bit_length()))
        if type(value) is Fraction:
            raw = libmp.from_rational(value.numerator, value.denominator, self.context.prec, "n")
            return self._number(raw)
        return self.context.mpf(value)

    def fraction(self, x: Number) -> Fraction:
        return Fraction(*libmp.to_rational(self._moderate(x)._mpf_))

    def pi(self) -> Number:
        return +self.context.pi

    def sign(self, x: Number) -> int:
        return int(libmp.mpf_sign(x._mpf_))

    def compare(self, left: Number, right: Number, lenient: bool = False) -> float:
        a, b = _rough(left), _rough(right)
        size = abs(a) + abs(b)
        if abs(b - a) > 1e-6 * size > 1e-12:
            return float((b - a) / size)
        if left._mpf_ == right._mpf_ and size < inf:
            return 0.0
        return super().compare(left, right, lenient)

    def _moderate(self, x: Number) -> Number:
        """mpmath would work for hours on exp or sin of a number with millions of digits."""
        _, _, exponent, bits = x._mpf_
        if exponent + bits > _LARGEST_ARGUMENT_BITS:
            raise Inconclusive
        return x

    def integer(self, x: Number) -> int | None:
        if x._mpf_[2] >= 0:
            return int(self._moderate(x))
        nearest = self.context.nint(x)
        return None if self.compare(x, nearest) else int(nearest)

    def count(self, x: Number) -> int:
        sign, mantissa, exponent, _ = x._mpf_
        return int(mantissa) << exponent if not sign and 0 <= exponent < 64 else super().count(x)

    def elementary(self, name: str, x: Number) -> Number:
        row = ELEMENTARY[name]
        if not row.library:
            return super().elementary(name, x)
        # Roots, logarithms and their like, which have branch cuts, are quick at any size.
        return getattr(self.context, name)(self._moderate(x) if row.meromorphic else x)

    def floor(self, x: Number) -> Number:
        nearest = self.context.nint(self._moderate(x))
        return self.context.floor(x) if self.compare(x, nearest) else nearest

    def dot(self, u: Sequence[Number], v: Sequence[Number]) -> Number:
        if len(u) == 1 == len(v):
            return u[0] * v[0]
        products = [libmp.mpf_mul(x._mpf_, y._mpf_) for x, y in zip(u, v, strict=True)]
        return self._number(libmp.mpf_sum(products, self.context.prec, "n"))

    def whole_power(self, x: Number, n: int) -> Number:
        if n < 0 and not x:
            raise Undefined
        if n.bit_length() > _LARGEST_ARGUMENT_BITS:
            raise Inconclusive
        return x**n

    def integral(self, function: Integrand, low: Number | None, high: Number | None) -> Number:
        """`quad` fails silently, so its own estimate of the error has to be small."""
        ends = [-self.context.inf if low is None else low, self.context.inf if high is None else high]
        ends[1:1] = sorted(self._kinks(function, *ends), reverse=ends[0] > ends[1])
        value, error = self.context.quad(function.on(self), ends, error=True, maxdegree=7)
        if not error <= self.tolerance * (abs(value) + 1):
            raise Inconclusive
        return value

    def _kinks(self, function: Integrand, start: Number, end: Number) -> Iterator[Number]:
        """Where Abs, Min or Max changes its formula, as far as a grid shows."""
        bound, body = function.term.args
        switches = [part for part in body.walk() if part.op in having("kinked") and len(part.args) < 3]
        first, last = map(self.context.atan, (start, end)) if switches else (0, 0)
        for switch in (part for part in switches if bound in part.free and set(part.free) <= set(body.free)):
            gap = switch.args[0] if len(switch.args) == 1 else switch.args[0] - switch.args[1]
            f = function.with_body(gap).on(self)
            grid = [self.context.tan(first + (last - first) * (i + 0.37) / 40) for i in range(40)]
            for (a, before), (b, after) in pairwise((x, self.sign(f(x))) for x in grid):
                if before != after:
                    yield self.context.findroot(f, (a, b), solver="anderson", verify=False)

    def series(self, function: Integrand, first: int) -> Number:
        f = function.on(self)

        def term(k: Number) -> Number:
            self.meter.spend(_EXTRAPOLATION * int(k - first))  # each term adds a row to the table of Shanks's method
            return f(k)

        try:
            return self.context.nsum(term, [first, self.context.inf], tol=self.tolerance, strict=True)
        except (libmp.NoConvergence, ZeroDivisionError):
            raise Inconclusive from None
