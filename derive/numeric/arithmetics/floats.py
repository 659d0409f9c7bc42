"""Machine floats, which screen points and steer the searches. Nothing rests on what they say."""

import math
from collections.abc import Sequence
from fractions import Fraction
from operator import mul

from derive.numeric.arithmetics.base import Approximate, Inconclusive, Integrand, Number, Undefined
from derive.numeric.arithmetics.elementary import ELEMENTARY


class Floats(Approximate):
    steers = True
    tolerance = 1e-10
    epsilon = 1e-16

    lift = staticmethod(float)  # type: ignore[assignment]

    def fraction(self, x: Number) -> Fraction:
        return Fraction(x)

    def pi(self) -> Number:
        return math.pi

    def compare(self, left: Number, right: Number, lenient: bool = False) -> float:
        gap, size = right - left, abs(left) + abs(right)
        if abs(gap) > 1e-10 * (size + lenient):
            return float(gap / size)
        if size < math.inf:
            return 0.0
        raise Inconclusive

    def integer(self, x: Number) -> int | None:
        if not abs(x) < math.inf:
            raise Inconclusive
        nearest: int = round(x)
        return nearest if abs(x - nearest) <= 1e-14 * abs(x) else None

    def apply(self, name: str, x: Number) -> Number:
        row = ELEMENTARY[name]
        if row.low < x < row.high and not row.poles:  # The usual case, without the cost of a sign test.
            return self.elementary(name, x)
        return super().apply(name, x)

    def elementary(self, name: str, x: Number) -> Number:
        try:
            return getattr(math, name)(x) if ELEMENTARY[name].library else super().elementary(name, x)
        except ValueError:
            raise Inconclusive from None

    def floor(self, x: Number) -> Number:
        nearest = self.integer(x)
        return float(math.floor(x) if nearest is None else nearest)

    def dot(self, u: Sequence[Number], v: Sequence[Number]) -> Number:
        return sum(map(mul, u, v))

    def count(self, x: Number) -> int:
        return int(x) if type(x) is float and x.is_integer() else super().count(x)

    def div(self, top: Number, bottom: Number) -> Number:
        if not bottom:
            raise Undefined
        return top / bottom

    def whole_power(self, x: Number, n: int) -> Number:
        if n < 0 and not x:
            raise Undefined
        return x**n

    def positive_power(self, x: Number, y: Number) -> Number:
        return x**y

    def integral(self, function: Integrand, low: Number | None, high: Number | None) -> Number:
        """The double exponential rule with a fixed step, which bears singular ends."""
        f = function.on(self)
        total = 0.0
        for step in range(-24, 25):
            stretch = math.exp(math.pi * math.sinh(step / 8))
            share, width = stretch / (1 + stretch), math.pi * math.cosh(step / 8) / 8
            if low is not None and high is not None:
                x, width = low + (high - low) * share, width * (high - low) * share / (1 + stretch)
            elif low is not None:
                x, width = low + stretch, width * stretch
            elif high is not None:
                x, width = high - stretch, width * stretch
            else:
                x = math.log(stretch)
            if x != low and x != high:
                total += f(x) * width
        return total

    def series(self, function: Integrand, first: int) -> Number:
        """Partial sums, with the tail of a power law extrapolated by Aitken's rule."""
        f = function.on(self)
        terms: list[float] = []
        while len(terms) < 256:
            terms += [f(float(first + len(terms) + i)) for i in range(8)]
            if sum(map(abs, terms[-8:])) < self.epsilon * abs(sum(terms)):
                return sum(terms)
        early, middle, late = sum(terms[:64]), sum(terms[:128]), sum(terms)
        if abs(late - middle) <= self.epsilon * abs(late):
            return late
        ratio = self.div(late - middle, middle - early)
        if not abs(ratio) < 0.9:
            raise Inconclusive
        return late + (late - middle) * ratio / (1 - ratio)
