"""Arb used as fast floats of many bits: for gaps too fine and numbers too large for machine floats.

The radius of a ball tells rounding noise from a real gap, so that a search is not drawn to cancellation. A ball around
zero counts as zero here, which is why this arithmetic only proposes points.
"""

from contextlib import AbstractContextManager
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq

from derive.numeric.arithmetics.base import Approximate, Inconclusive, Meter, Number
from derive.numeric.arithmetics.elementary import ELEMENTARY
from derive.numeric.arithmetics.reals import fraction_of

_LARGEST_BITS = 20_000


class ArbFloats(Approximate):
    cost = 2

    def __init__(self, meter: Meter, bits: int) -> None:
        self.bits = bits
        self.cost = 2 + bits // 512
        self.epsilon = arb(2) ** (16 - bits)
        self.tolerance = arb(2) ** (-bits * 3 // 4)
        super().__init__(meter)

    def active(self) -> AbstractContextManager[Any]:
        return ctx.workprec(self.bits)

    def lift(self, value: Any) -> Number:
        return arb(fmpq(value.numerator, value.denominator) if type(value) is Fraction else value)

    def fraction(self, x: Number) -> Fraction:
        if not x.is_finite() or abs(x.mid().man_exp()[1]) > _LARGEST_BITS:
            raise Inconclusive
        return fraction_of(x.mid().fmpq())

    def rounded(self, x: Number) -> Number:
        return x.mid()

    def pi(self) -> Number:
        return arb.pi()

    def sign(self, x: Number) -> int:
        if x > 0:
            return 1
        if x < 0:
            return -1
        if x.is_finite():
            return 0
        raise Inconclusive

    def compare(self, left: Number, right: Number, lenient: bool = False) -> float:
        gap = right - left
        sign = self.sign(gap)
        return sign and (float(gap / (abs(left) + abs(right)).upper()) or sign * 1e-299)

    def weight(self, x: Number) -> float:
        return abs(float(x)) if self.sign(x) else 0.0

    def integer(self, x: Number) -> int | None:
        return None if self.sign(x - (nearest := round(self.fraction(x)))) else nearest

    def floor(self, x: Number) -> Number:
        nearest = arb(round(self.fraction(x)))
        return nearest if self.sign(x - nearest) >= 0 else nearest - 1

    def elementary(self, name: str, x: Number) -> Number:
        self.meter.work += 4 * self.cost
        return getattr(x, name)() if ELEMENTARY[name].library else super().elementary(name, x)
