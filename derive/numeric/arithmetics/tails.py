"""Bounds that hold for every T beyond a given start: they enclose the tail of an infinite sum or integral.

An Envelope says that a function of T, divided by exp(rate*T) * T**power, stays in an interval. Unlike an expansion it
is true from the start on, and so shows too that the function is defined there.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import inf
from typing import Any

from flint import arb, fmpq

from derive.numeric.arithmetics.base import Inconclusive, Meter, Number, NumberSystem, Undefined
from derive.numeric.arithmetics.elementary import ELEMENTARY
from derive.numeric.arithmetics.reals import Real, fraction_of

Endpoint = Any
"""A Fraction, or an infinite float."""
_LOG_POWER = Fraction(1, 16)
"""log(T) is at most 6 times T to this power."""


def _ball(x: Fraction | int) -> arb:
    return arb(fmpq(x.numerator, x.denominator))


def _ends(ball: arb) -> tuple[Endpoint, Endpoint]:
    if not abs(ball) < arb(2) ** 4000:
        raise Inconclusive
    if abs(ball) < arb(2) ** -4000 and not ball.is_zero():
        return Fraction(0 if ball >= 0 else -1, 2**4000), Fraction(1, 2**4000)
    return fraction_of(ball.lower().fmpq()), fraction_of(ball.upper().fmpq())


def _times(a: Endpoint, b: Endpoint) -> Endpoint:
    """Python would round a tiny Fraction to 0.0 before it multiplies by infinity."""
    if not a or not b:
        return 0
    return (inf if (a > 0) == (b > 0) else -inf) if inf in (abs(a), abs(b)) else a * b


def _image(function: Callable[[arb], arb], low: Endpoint, high: Endpoint, least: Endpoint) -> tuple[Endpoint, Endpoint]:
    """The image of an interval under a function that increases from `least` to infinity."""
    return least if low == -inf else _ends(function(_ball(low)))[0], inf if high == inf else _ends(
        function(_ball(high))
    )[1]


class Envelope:
    def __init__(self, tails: Tails, low: Endpoint, high: Endpoint, scale: tuple[Endpoint, Endpoint] = (0, 0)) -> None:
        self.tails, self.low, self.high, self.scale = tails, low, high, scale
        self.whole = False
        """Whether it is known to be an integer."""

    def marked(self, whole: bool) -> Envelope:
        self.whole = whole
        return self

    def within(self, scale: tuple[Endpoint, Endpoint]) -> tuple[Endpoint, Endpoint]:
        """Its interval when it is measured against another scale."""
        rate, power = self.scale[0] - scale[0], self.scale[1] - scale[1]
        if self.scale == scale:
            return self.low, self.high
        ratios = (0, self.tails.peak(rate, power)) if self.scale < scale else (1 / self.tails.peak(-rate, -power), inf)
        product = self * Envelope(self.tails, *ratios)
        return product.low, product.high

    def __neg__(self) -> Envelope:
        return Envelope(self.tails, -self.high, -self.low, self.scale).marked(self.whole)

    def __add__(self, other: Envelope) -> Envelope:
        scale = max([x.scale for x in (self, other) if x.low or x.high], default=(0, 0))
        (a, b), (c, d) = self.within(scale), other.within(scale)
        return Envelope(self.tails, a + c, b + d, scale).marked(self.whole and other.whole)

    def __sub__(self, other: Envelope) -> Envelope:
        return self + -other

    def __mul__(self, other: Envelope) -> Envelope:
        self.tails.meter.spend(60)
        corners = [_times(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]
        scale = self.scale[0] + other.scale[0], self.scale[1] + other.scale[1]
        return Envelope(self.tails, min(corners), max(corners), scale).marked(self.whole and other.whole)

    def __truediv__(self, other: Envelope) -> Envelope:
        if not self.tails.sign(other):
            raise Inconclusive
        ends = [0 if abs(end) == inf else 1 / Fraction(end) for end in (other.high, other.low)]
        return self * Envelope(self.tails, ends[0], ends[1], (-other.scale[0], -other.scale[1]))


class Tails(NumberSystem):
    rigorous = True

    def __init__(self, meter: Meter, start: int, from_above: bool = False) -> None:
        """An exponential whose rate is not exact is bounded on one side only: from below, unless `from_above`."""
        self.start, self.from_above = start, from_above
        super().__init__(meter)

    def parameter(self, whole: bool) -> Envelope:
        return Envelope(self, 1, 1, (0, 1)).marked(whole)

    def lift(self, value: Any) -> Envelope:
        return Envelope(self, Fraction(value), Fraction(value)).marked(value == int(value))

    def constant(self, x: Number) -> Envelope:
        return Envelope(self, *_ends(x.ball)) if type(x) is Real else self.lift(fraction_of(x))

    def pi(self) -> Envelope:
        return Envelope(self, *_ends(arb.pi()))

    def peak(self, rate: Endpoint, power: Endpoint) -> Endpoint:
        """The maximum of exp(rate*T) * T**power from the start on. It must tend to zero."""
        place = _ball(max(Fraction(self.start), Fraction(power) / -rate if rate else Fraction(0)))
        return _ends((_ball(rate) * place + _ball(power) * place.log()).exp())[1]

    def sign(self, x: Envelope) -> int:
        if x.low > 0 or x.high < 0 or x.low == x.high:
            return int(x.low > 0) - int(x.high < 0)
        raise Inconclusive

    def integer(self, x: Envelope) -> int | None:
        if x.low != x.high or x.scale != (0, 0):
            raise Inconclusive
        return int(x.low) if x.low == int(x.low) else None

    def abs(self, x: Envelope) -> Envelope:
        return x if x.low >= 0 else -x if x.high <= 0 else Envelope(self, 0, max(-x.low, x.high), x.scale)

    def power(self, x: Envelope, y: Envelope) -> Number:
        if self.sign(x) < 0 and y.whole and y.scale != (0, 0):
            return Envelope(self, -1, 1) * self.positive_power(-x, y)
        return super().power(x, y)

    def positive_power(self, x: Envelope, y: Envelope) -> Number:
        if y.low != y.high or y.scale != (0, 0) or not y.low:
            return super().positive_power(x, y)
        p = Fraction(abs(y.low))
        raised = Envelope(self, *_image(lambda c: c ** _ball(p), x.low, x.high, 0), (x.scale[0] * p, x.scale[1] * p))
        return raised if y.low > 0 else self.one / raised

    def factorial(self, x: Envelope) -> Number:
        """n! >= (n/e)**n."""
        if not x.whole or x.scale == (0, 0):
            return super().factorial(x)
        least = x.within((0, 0))[0]
        if not least >= 8:
            raise Inconclusive
        rate = _ends(_ball(least).log() - 1)[0]
        slope = x.within((0, 1))[0]
        if not slope > 0:
            raise Inconclusive
        return Envelope(self, 1, inf, (slope * rate, 0))

    def elementary(self, name: str, x: Envelope) -> Number:
        if name == "sqrt":
            return x if x is self.zero else self.positive_power(x, self.lift(Fraction(1, 2)))
        if name == "log":
            log_t = Envelope(self, 0, 6, (0, _LOG_POWER))
            growth = self.lift(x.scale[0]) * self.parameter(False) + self.lift(x.scale[1]) * log_t
            return growth + Envelope(self, *_image(arb.log, x.low, x.high, -inf))
        if name == "exp":
            low, high = x.within((0, 1))
            if x.scale >= (0, 1) and (high < 0 or low > 0):
                if low == high:
                    return Envelope(self, 1, 1, (low, 0))
                above = high < 0 or (self.from_above and high < inf)
                return Envelope(self, 0, 1, (high, 0)) if above else Envelope(self, 1, inf, (low, 0))
            return Envelope(self, *_image(arb.exp, *x.within((0, 0)), 0))
        bound = ELEMENTARY[name].bound
        return super().elementary(name, x) if bound is None else Envelope(self, -bound, bound)

    def integral_of(self, x: Envelope) -> arb:
        """Encloses its integral from the start on, and also its sum over the integers after the start."""
        rate, power = x.scale
        if x.scale >= (0, -1) and (x.low or x.high):
            raise Undefined if x.low > 0 or x.high < 0 else Inconclusive
        excess = Fraction(-power - 1 if not rate and power < -1 else 1)
        low, high = x.within((0, -1 - excess))
        if inf in (high, -low):
            raise Inconclusive
        # A sum lies between the integrals from the start and from the next integer.
        share = (arb(self.start) / (self.start + 1)) ** _ball(excess)
        hull = _ball(low).union(_ball(high)) * share.union(arb(1))
        return hull * arb(self.start) ** -_ball(excess) / _ball(excess)
