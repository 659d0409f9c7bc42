"""Rigorous sums and integrals, the latter by Arb's adaptive Gauss-Legendre rule.

Arb bounds the error by evaluating the integrand on complex boxes, where it has to be analytic. A sign is that of the
real part, and is known only if it is the same on the whole box, so each formula that is used there is the continuation
of the one on the real line. A finite result also shows that the integrand is defined all along the interval.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import acb, arb, fmpq

from derive.numeric.arithmetics.base import (
    LONGEST_LOOP,
    NO_VALUE,
    Exhausted,
    Inconclusive,
    Integrand,
    Number,
    NumberSystem,
)
from derive.numeric.arithmetics.elementary import ELEMENTARY
from derive.numeric.arithmetics.reals import ball_of
from derive.numeric.arithmetics.tails import Envelope, Tails

_GOAL_BITS = 48
_FAR = 2**40
_MOST_EVALUATIONS = 12_000


class Boxes(NumberSystem):
    rigorous = True

    def __init__(self, ar: NumberSystem) -> None:
        self.analytic = True
        super().__init__(ar.meter)

    def lift(self, value: Any) -> Number:
        return acb(fmpq(value.numerator, value.denominator) if type(value) is Fraction else value)

    def pi(self) -> Number:
        return acb.pi()

    def sign(self, x: Number) -> int:
        if x.real > 0 or x.real < 0 or x.is_zero():
            return bool(x.real > 0) - bool(x.real < 0)
        raise Inconclusive

    def integer(self, x: Number) -> int | None:
        if not x.is_exact() or (value := x.unique_fmpz()) is None:
            raise Inconclusive
        return int(value)

    def floor(self, x: Number) -> Number:
        return x.real_floor(analytic=self.analytic)

    def abs(self, x: Number) -> Number:
        return x.real_abs(analytic=self.analytic)

    def max(self, x: Number, y: Number) -> Number:
        return x.real_max(y, analytic=self.analytic)

    def min(self, x: Number, y: Number) -> Number:
        return x.real_min(y, analytic=self.analytic)

    def whole_power(self, x: Number, n: int) -> Number:
        return super().whole_power(self.finite(x), n)

    def elementary(self, name: str, x: Number) -> Number:
        row = ELEMENTARY[name]
        if row.formula is not None and not (row.library and row.meromorphic):
            return row.formula(self, x)  # The primitives in it keep clear of their branch cuts.
        if name == "atan" and not abs(x.imag) < 1:
            self.sign(x)  # Its cuts are on the imaginary axis, so this raises if the box may meet them.
        return getattr(self.finite(x), name)()

    def finite(self, x: Number) -> Number:
        """Arb gives a finite value to some functions of an undefined one."""
        if not x.is_finite():
            raise Inconclusive
        return x


def _on_boxes(ar: NumberSystem, function: Integrand) -> tuple[Boxes, Callable[[acb], acb]]:
    boxes = ar.extensions.setdefault("boxes", Boxes(ar))
    return boxes, function.converted(lambda x: acb(ball_of(x))).on(boxes)


def enclose_sum(ar: NumberSystem, function: Integrand, places: range) -> arb:
    boxes, f = _on_boxes(ar, function)
    boxes.analytic = False
    return boxes.finite(sum(map(f, map(acb, places)), acb(0))).real  # type: ignore[no-any-return]


def enclose_integral(ar: NumberSystem, function: Integrand, low: arb | None, high: arb | None) -> arb:
    """An infinite end, or a singular one at 0, is cut off, and what lies beyond it bounded as a tail."""
    boxes, f = _on_boxes(ar, function)
    stopped: list[Exhausted] = []

    def integrand(x: acb, analytic: bool) -> acb:
        boxes.analytic = analytic
        try:
            return acb(0) if stopped else f(x)
        except NO_VALUE:
            return acb(arb.nan())
        except Exhausted as error:  # It cannot pass through Arb.
            stopped.append(error)
            return acb(0)

    if any(end is not None and not (end.is_zero() or 1 / _FAR < abs(end) < _FAR) for end in (low, high)):
        raise Inconclusive
    total, ends = arb(0), []
    for end, other, outwards in ((low, high, -1), (high, low, 1)):
        if end is None:
            end = arb(outwards * _FAR)
            total += _tail(ar, function, _FAR, lambda tails, t, f, sign=outwards: f(tails.lift(sign) * t))
        elif end.is_zero() and not integrand(acb(arb(0, 1 / _FAR)), False).is_finite():
            sign = -outwards if other is None else boxes.sign(acb(other))
            end = arb(sign) / _FAR
            sliver = _tail(ar, function, _FAR, lambda tails, t, f, sign=sign: f(tails.lift(sign) / t) / (t * t))
            total -= sliver * sign * outwards
        ends.append(end)
    goal = arb(2) ** -_GOAL_BITS
    value = acb.integral(integrand, ends[0], ends[1], rel_tol=goal, abs_tol=goal, eval_limit=_MOST_EVALUATIONS)
    if stopped:
        raise stopped[0]
    return total + boxes.finite(value).real  # type: ignore[no-any-return]


def enclose_series(ar: NumberSystem, function: Integrand, first: int) -> arb:
    for length in (40, 400, 4_000):
        last = max(first, 0) + length
        try:
            tail = _tail(ar, function, last, lambda tails, t, f: f(t.marked(True)))
        except Inconclusive:
            tail = arb.nan()
        if tail.rad() < 1e-12:
            break
    if not tail.is_finite() or last - first > LONGEST_LOOP:
        raise Inconclusive
    return enclose_sum(ar, function, range(first, last + 1)) + tail


def define_from(ar: NumberSystem, function: Integrand, first: int) -> None:
    """Evaluating the first terms, and bounding all the others, shows that each is defined."""
    tails = Tails(ar.meter, max(first, 0) + 40)
    function.converted(tails.constant).on(tails)(tails.parameter(whole=True))
    enclose_sum(ar, function, range(first, tails.start))


def _tail(ar: NumberSystem, function: Integrand, start: int, term: Callable[..., Envelope]) -> arb:
    """`term` is given the arithmetic, T and the lambda as a function."""

    def bound(tails: Tails) -> arb:
        f = function.converted(tails.constant).on(tails)
        return tails.integral_of(term(tails, tails.parameter(False), f))

    try:
        return bound(Tails(ar.meter, start))
    except Inconclusive:
        return bound(Tails(ar.meter, start, from_above=True))
