"""The bounds that the facts put on one quantity."""

from dataclasses import dataclass, field
from typing import NamedTuple

from derive.kernel.analysis.enclosure import enclose
from derive.kernel.normal.context import Context
from derive.kernel.normal.value import NOUGHT, Value
from derive.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, within
from derive.search.general import facts
from derive.search.goal import ProofGoal
from derive.terms import Term, make


class ConstantRange(NamedTuple):
    """The tightest bounds that are numbers; None where there is none."""

    low: Term | None
    high: Term | None

    @property
    def floats(self) -> tuple[float, float]:
        return -float("inf") if self.low is None else size(self.low), float("inf") if self.high is None else size(
            self.high
        )


@dataclass
class _ConstantRanges:
    """The results of `constant_range`."""

    found: dict[tuple[Context, Term, int], ConstantRange] = field(default_factory=dict)


def size(constant: Term) -> float:
    return float(enclose(constant, {}))


def solved(goal: ProofGoal, zero: Value, x: Term) -> tuple[Term, Value] | None:
    """If `zero` is linear in the root or the power that stands for x: the x at which it vanishes, and its slope."""
    context, value = goal.context, goal.context.value(x)
    if len(value.atoms) != 1 or len(value) > 1 or not (step := zero.degree(atom := value.atoms[0])):
        return None
    low, slope = zero.coefficients(atom, step)
    if low.degree(atom) or (value.degree(atom) % step and not within(context.sign(value), NONNEGATIVE)):
        return None
    root = context.term(-low / slope)
    if x in root.walk():
        return None
    if value.degree(atom) != step:
        if not within(context.sign(-low / slope), NONNEGATIVE):
            return None
        root = root ** (context.term(NOUGHT + value.degree(atom)) / step)
    return root, slope


def bounds(goal: ProofGoal, x: Term) -> tuple[list[Term], list[Term]]:
    """The lower and the upper bounds that single facts give."""
    context = goal.context
    lows: list[Term] = []
    highs: list[Term] = []
    for fact in facts.known(goal):
        if (found := solved(goal, fact.value, x)) is not None and context.sign(found[1]) in (POSITIVE, NEGATIVE):
            (lows if context.sign(found[1]) == POSITIVE else highs).append(found[0])
    sign = context.sign(context.value(x))
    zero = [context.term(NOUGHT)]
    return lows + zero * within(sign, NONNEGATIVE), highs + zero * within(sign, NONPOSITIVE)


def constant_range(goal: ProofGoal, x: Term, depth: int = 4) -> ConstantRange:
    """Bounds that are numbers, through chains like t < x < 2."""
    key, cache = (goal.context, x, depth), goal.search.state(_ConstantRanges).found
    if key not in cache:
        ends = []
        for side, found in enumerate(bounds(goal, x)):
            chained = [
                constant_range(goal, t, depth - 1)[side] if t.op in ("var", "abs") and depth else t for t in found
            ]
            numbers = [t for t in chained if t is not None and not t.free and abs(size(t)) < 1e300]
            ends.append((min if side else max)(numbers, key=size, default=None))
        if (size_bound := _through_size(goal, x)) is not None:
            ends = [ends[0] or -size_bound, ends[1] or size_bound]
        cache[key] = ConstantRange(*ends)
    return cache[key]


def _through_size(goal: ProofGoal, x: Term) -> Term | None:
    """A number that bounds |x|, from the facts as they were stated: |x| itself is gone once the sign of x is known."""
    size = make("abs", x)
    bounded = (fact.args[1] for fact in goal.comparisons if fact.op in ("le", "lt") and fact.args[0] is size)
    highs = bounds(goal, size)[1] if size in goal.atom_terms("abs") else []
    return next((high for high in (*bounded, *highs) if not high.free), None)
