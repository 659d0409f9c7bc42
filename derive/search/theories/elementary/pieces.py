"""Ball arithmetic where an inequality is strict, and cuts of the range that leave the rest to the derivative.

In one variable, the range is cut so that each piece is either compact with f positive on it, or next to one zero of f,
pole or infinite end, with f monotone on it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil, floor, isfinite, log10
from typing import Any

from derive.kernel.certificate import Proof
from derive.kernel.normal.value import Value
from derive.kernel.rules import rules
from derive.search.general import facts
from derive.search.general.cases import whether
from derive.search.goal import ProofGoal
from derive.search.theories.elementary import curves, ranges
from derive.terms import Term, at, number


@dataclass
class _FailedBoxes:
    """The arguments for which `positive_on_box` has failed."""

    failed: set[tuple[Term, ...]] = field(default_factory=set)


def _rational(goal: ProofGoal, end: Term, outward: Callable[[float], int]) -> Term:
    if (exact := goal.context.value(end).rational) is not None:
        return number(Fraction(int(exact.p), int(exact.q)))
    return number(Fraction(outward(ranges.size(end) * 2**20 + outward(0.5) - 0.5), 2**20))


def by_boxes(goal: ProofGoal) -> Proof | None:
    if not goal.is_inequality or not goal.gap.atoms or goal.gap.top.total_degree() + len(goal.own_atoms) < 3:
        return None
    context, term = goal.context, goal.context.term(goal.gap)
    variables = curves.arguments([term])
    if not 0 < len(variables) <= (3 if curves.curved(goal) else 1) or any(x.op != "var" for x in variables):
        return None
    sides = []
    for x in variables:
        low, high = ranges.constant_range(goal, x)
        if low is None or high is None:
            return None
        sides += [x, _rational(goal, low, floor), _rational(goal, high, ceil)]
    failed = goal.search.state(_FailedBoxes).failed
    for form in dict.fromkeys((term, context.term(facts.core(goal)))):
        if (form, *sides) not in failed and goal.search.spend(10 * len(variables) ** 4):
            if (lemma := goal.apply(rules.positive_on_box, form, *sides)) is not None:
                return goal.having(lemma)
            failed.add((form, *sides))
    return None


def _between(a: float, b: float) -> Term:
    """A short decimal about halfway."""
    unit = Fraction(10) ** floor(log10(abs(b - a) / 3))
    return number(round(Fraction((a + b) / 2) / unit) * unit)


def _grid(low: float, high: float) -> Any:
    """Points of a range with at least one finite end, dense near its ends."""
    import numpy as np

    if isfinite(high - low):
        steps = (high - low) * np.geomspace(1e-3, 1, 200) / 2
        return np.unique(np.concatenate([low + steps, high - steps]))
    steps = np.concatenate([np.geomspace(1e-3, 1e3, 300), np.geomspace(2e3, 1e250, 300)])
    return low + steps if isfinite(low) else (high - steps)[::-1]


def _cut(
    goal: ProofGoal, x: Value, slopes: list[Value], ends: tuple[float, float], touches: dict[float, bool]
) -> Term | None:
    """A point up to which some form is monotone: rising from a zero, or falling from a pole or infinity."""
    from derive.search.general.samples import SamplePoints

    grid, atom = _grid(*ends), x.atoms[0]
    points = SamplePoints(goal.context, [], {atom: grid if x.degree(atom) == 1 else grid ** (1 / x.degree(atom))})
    goal.search.spend(30)
    for end, inward in zip(ends, (1, -1), strict=True):
        if isfinite(end) and end not in touches:
            continue
        path, wanted = grid[::inward], inward * (1 if touches.get(end) else -1)
        wrong = [points.signs(slope)[::inward] * wanted < 0 for slope in slopes]
        reach = max(int(row.argmax()) if row.any() else len(grid) for row in wrong)
        if 0 < reach < len(grid):
            edge = float(path[reach])
            return _between(end, edge) if isfinite(end) else _between(edge, edge - inward * (abs(edge) + 1))
        if not isfinite(end) and abs(other := float(path[-1])) < 16:
            return _between(other - inward * 2, other - inward * 4)
    return None


def by_pieces(goal: ProofGoal) -> Proof | None:
    if not goal.is_inequality or not curves.curved(goal):
        return None
    context = goal.context
    x, *others = curves.arguments([context.term(goal.gap)])
    if others or x.op != "var" or len(context.value(x).atoms) != 1:
        return None
    (low, high), forms = ranges.constant_range(goal, x).floats, curves.forms(goal, x)
    slopes = [slope for form in forms if (slope := curves.slope(goal, form, x)) is not None]
    if not slopes or not low < high:
        return None
    touches = {}
    for anchor in curves.anchors(goal, x, slopes[0]):
        if not anchor.free and low <= (place := ranges.size(anchor)) <= high:
            pole = curves.singular(goal, forms[0], anchor)
            if pole or context.value(at(forms[0], anchor)).is_zero:
                if low < place < high:
                    return goal.by_cases(whether(x >= anchor))
                touches[place] = not pole
    cut = _cut(goal, context.value(x), slopes, (low, high), touches) if isfinite(low) or isfinite(high) else number(0)
    return None if cut is None else goal.by_cases(whether(x <= cut))
