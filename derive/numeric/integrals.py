"""Rigorous integrals, by Arb's adaptive Gauss-Legendre rule.

Arb bounds the error by evaluating the integrand on complex boxes, where it has to be analytic. A sign is that of the
real part, and is known only if it is the same on the whole box, so each formula that is used there is the continuation
of the one on the real line. A finite result also shows that the integrand is defined all along the interval.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import acb, arb, fmpq

from derive.numeric.arithmetic import NO_VALUE, Arithmetic, Exhausted, Number, Undecided
from derive.numeric.evaluate import as_function
from derive.numeric.reals import ball_of
from derive.numeric.scope import Scope
from derive.terms import Term

_GOAL_BITS = 48
_MOST_EVALUATIONS = 6_000


class Boxes(Arithmetic):
    rigorous = True

    def __init__(self, ar: Arithmetic) -> None:
        self.analytic = True
        super().__init__(ar.meter)

    def lift(self, value: Any) -> Number:
        return acb(fmpq(value.numerator, value.denominator) if type(value) is Fraction else value)

    def pi(self) -> Number:
        return acb.pi()

    def sign(self, x: Number) -> int:
        if x.real > 0 or x.real < 0 or x.is_zero():
            return bool(x.real > 0) - bool(x.real < 0)
        raise Undecided

    def integer(self, x: Number) -> int | None:
        if not x.is_exact() or (value := x.unique_fmpz()) is None:
            raise Undecided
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
        if name == "atan" and not abs(x.imag) < 1:
            self.sign(x)
        return getattr(self.finite(x), name)()

    def finite(self, x: Number) -> Number:
        """Arb gives a finite value to some functions of an undefined one."""
        if not x.is_finite():
            raise Undecided
        return x


def _on_boxes(ar: Arithmetic, function: Term, scope: Scope) -> tuple[Boxes, Callable[[acb], acb]]:
    boxes = ar.extensions.setdefault("boxes", Boxes(ar))
    return boxes, as_function(boxes, function, scope.converted(lambda x: acb(ball_of(x))))


def enclose_sum(ar: Arithmetic, function: Term, scope: Scope, places: range) -> arb:
    boxes, f = _on_boxes(ar, function, scope)
    boxes.analytic = False
    return boxes.finite(sum(map(f, map(acb, places)), acb(0))).real  # type: ignore[no-any-return]


def enclose_integral(ar: Arithmetic, function: Term, scope: Scope, low: arb | None, high: arb | None) -> arb:
    if low is None or high is None:
        raise Undecided
    boxes, f = _on_boxes(ar, function, scope)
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

    goal = arb(2) ** -_GOAL_BITS
    value = acb.integral(integrand, low, high, rel_tol=goal, abs_tol=goal, eval_limit=_MOST_EVALUATIONS)
    if stopped:
        raise stopped[0]
    if not value.is_finite():
        raise Undecided
    return value.real


def enclose_series(ar: Arithmetic, function: Term, scope: Scope, first: int) -> arb:
    raise Undecided
