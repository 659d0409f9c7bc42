"""Rational functions of one variable on an open interval. A sign is known if the function has no root inside."""

from __future__ import annotations

from typing import Any

from flint import fmpq, fmpq_poly

from derive.numeric.arithmetics.base import Inconclusive, Number, NumberSystem
from derive.numeric.arithmetics.reals import Real, real_roots

_HIGHEST_DEGREE = 40


class RootInside(Exception):
    """Its argument is a root inside the interval."""


class RationalFunction:
    __slots__ = ("bottom", "top")

    def __init__(self, top: fmpq_poly, bottom: fmpq_poly) -> None:
        if top.degree() + bottom.degree() > _HIGHEST_DEGREE:
            raise Inconclusive
        common = top.gcd(bottom)
        self.top, self.bottom = top // common, bottom // common

    def __neg__(self) -> RationalFunction:
        return RationalFunction(-self.top, self.bottom)

    def __add__(self, other: RationalFunction) -> RationalFunction:
        return RationalFunction(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __sub__(self, other: RationalFunction) -> RationalFunction:
        return self + -other

    def __mul__(self, other: RationalFunction) -> RationalFunction:
        return RationalFunction(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: RationalFunction) -> RationalFunction:
        return RationalFunction(self.top * other.bottom, self.bottom * other.top)


def constant_function(x: Number) -> RationalFunction:
    if type(x) is Real:
        raise Inconclusive
    return RationalFunction(fmpq_poly([x]), fmpq_poly([1]))


class Pieces(NumberSystem):
    """Rational functions on the interval from `low` to `high`; None is an infinite end."""

    rigorous = True
    cost = 10

    def __init__(self, base: NumberSystem) -> None:
        self.base = base
        self.low = self.high = None
        super().__init__(base.meter)

    def lift(self, value: Any) -> RationalFunction:
        return constant_function(self.base.lift(value))

    def _value(self, x: RationalFunction) -> Number:
        if x.top.degree() > 0 or x.bottom.degree() > 0:
            raise Inconclusive
        return x.top[0] / x.bottom[0]

    def integer(self, x: RationalFunction) -> int | None:
        return self.base.integer(self._value(x))

    def elementary(self, name: str, x: RationalFunction) -> RationalFunction:
        return constant_function(self.base.elementary(name, self._value(x)))

    def sign(self, x: RationalFunction) -> int:
        base, low, high, polynomial = self.base, self.low, self.high, x.top * x.bottom
        self.meter.spend(50)
        for factor, _ in polynomial.numer().factor()[1] if polynomial.degree() > 0 else ():
            for root in real_roots(factor):
                if (low is None or base.sign(root - low) > 0) and (high is None or base.sign(high - root) > 0):
                    raise RootInside(root)
        if low is None:
            middle = base.zero if high is None else high - base.one
        else:
            middle = low + base.one if high is None else (low + high) * fmpq(1, 2)
        value = base.zero
        for coefficient in reversed(polynomial.coeffs()):
            value = value * middle + coefficient
        return base.sign(value)
