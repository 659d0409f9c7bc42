"""Concrete functions whose constants are known exactly.

f(x) = level + the sum over the axes of a piecewise quadratic in that coordinate. The curvatures of the pieces give its
best smoothness and strong convexity, and the slopes at their ends its best Lipschitz constant. Claims about Euclidean
norms do not change under rotation, so little is lost by keeping to the axes.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from derive.numeric.arithmetics.base import Inconclusive, Number, NumberSystem, Quantity
from derive.numeric.evaluation import linear
from derive.numeric.evaluation.valuation import entries


class Knot(NamedTuple):
    """To the right of `place` the slope has jumped by `kink`, and the curvature by `bend`."""

    place: Number
    kink: Number
    bend: Number


class Profile(NamedTuple):
    """slope*x + curvature*x**2/2, changed at each of the knots. Their places strictly increase."""

    slope: Number
    curvature: Number
    knots: list[Knot]

    def curvatures(self) -> list[Number]:
        found = [self.curvature]
        for knot in self.knots:
            found.append(found[-1] + knot.bend)
        return found

    def derivative(self, ar: NumberSystem, x: Number) -> Number:
        """From the left."""
        total = self.slope + self.curvature * x
        for place, kink, bend in self.knots:
            if ar.sign(past := x - place) > 0:
                total = total + kink + bend * past
        return total


class PiecewiseQuadratic(NamedTuple):
    level: Number
    profiles: list[Profile]

    def converted(self, convert: Callable[[Number], Number]) -> PiecewiseQuadratic:
        return PiecewiseQuadratic(
            convert(self.level),
            [
                Profile(convert(slope), convert(curvature), [Knot(*map(convert, knot)) for knot in knots])
                for slope, curvature, knots in self.profiles
            ],
        )

    def _axes(self, point: Quantity) -> list[tuple[Profile, Number]]:
        """A function that was drawn for one statement has no value where another gives it more or fewer arguments."""
        if len(numbers := entries(point)) != len(self.profiles):
            raise Inconclusive
        return list(zip(self.profiles, numbers, strict=True))

    def value(self, ar: NumberSystem, point: Quantity) -> Number:
        ar.meter.spend(len(self.profiles) * 12 * ar.cost)
        total, half = self.level, ar.lift(0.5)
        for (slope, curvature, knots), x in self._axes(point):
            total = total + x * (slope + half * curvature * x)
            for place, kink, bend in knots:
                if ar.sign(past := x - place) > 0:
                    total = total + past * (kink + half * bend * past)
        return total

    def gradient(self, ar: NumberSystem, point: Quantity) -> Quantity:
        ar.meter.spend(len(self.profiles) * 8 * ar.cost)
        if any(ar.sign(knot.kink) for profile in self.profiles for knot in profile.knots):
            raise Inconclusive
        slopes = [profile.derivative(ar, x) for profile, x in self._axes(point)]
        return slopes if type(point) is list else slopes[0]

    def slopes(self, ar: NumberSystem, point: Quantity) -> list[tuple[Number, Number]]:
        """Along each axis, the slope from the left and that from the right."""
        ar.meter.spend(len(self.profiles) * 10 * ar.cost)
        found = []
        for profile, x in self._axes(point):
            left = profile.derivative(ar, x)
            found.append((left, sum([kink for place, kink, _ in profile.knots if not ar.sign(x - place)], left)))
        return found

    def best_constant(self, ar: NumberSystem, op: str) -> Number | None:
        """For `lipschitz`, `smooth` or `strongly_convex`; None if no constant will do."""
        if op == "lipschitz":
            return self._steepness(ar)
        kinks = [ar.sign(knot.kink) for profile in self.profiles for knot in profile.knots]
        curvatures = [q for profile in self.profiles for q in profile.curvatures()]
        if op == "smooth":
            return None if any(kinks) else reduce(ar.max, map(ar.abs, curvatures))
        return None if -1 in kinks else reduce(ar.min, curvatures)

    def margin(self, ar: NumberSystem, op: str, constant: Number) -> float:
        best = self.best_constant(ar, op)
        if best is None:
            return -1.0
        return ar.compare(constant, best) if op == "strongly_convex" else ar.compare(best, constant)

    def _steepness(self, ar: NumberSystem) -> Number | None:
        steepest = []
        for profile in self.profiles:
            curvatures = profile.curvatures()
            if ar.compare(curvatures[0], ar.zero, True) or ar.compare(curvatures[-1], ar.zero, True):
                return None
            slopes = [profile.slope]
            for knot in profile.knots:
                slopes += [before := profile.derivative(ar, knot.place), before + knot.kink]
            steepest.append(reduce(ar.max, map(ar.abs, slopes)))
        return linear.norm(ar, steepest)
