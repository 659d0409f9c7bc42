"""Bounds by the sign of a derivative.

To show f(x) >= 0, take an anchor c with f(c) >= 0 and show that f rises away from it; or show that f is concave and
nonnegative at both ends of its range. Dividing f by the coefficient of a logarithm first makes the derivative free of
that logarithm, so repeating this ends in algebra. Random points say which form and which anchor can work.
"""

from collections.abc import Iterator
from itertools import product

from derive.kernel.certificate import Proof
from derive.kernel.rules import rules
from derive.kernel.signs import NONNEGATIVE, POSITIVE, within
from derive.search.general import screen
from derive.search.general.cases import whether
from derive.search.goal import ProofGoal
from derive.search.theories.elementary import curves, ranges
from derive.terms import ZERO, Term, at, fresh, make

_MOST_DERIVATIVES = 5


def _applies(goal: ProofGoal) -> bool:
    nested = sum(above.formula.op == "forall" for above in goal.search.stack) if goal.is_inequality else 0
    return goal.is_inequality and nested <= _MOST_DERIVATIVES and bool(curves.curved(goal))


def _from_anchor(goal: ProofGoal, function: Term, x: Term, anchor: Term) -> Proof | None:
    start = at(function, anchor)
    base = goal.lemma(start > 0, 0.2) if goal.strict and not goal.context.value(start).is_zero else None
    rule = rules.strictly_rising if goal.strict and base is None else rules.rising
    if (base := base or goal.lemma(start >= 0, 0.4)) is None:
        return None
    if goal.prove(x >= anchor, 0.1, 40):
        return goal.having(goal.apply(rule, function, anchor, x, share=0.95), base)
    if goal.prove(x <= anchor, 0.1, 40):
        falling = make("lambda", function.args[0], -function.args[1])
        return goal.having(goal.apply(rule, falling, x, anchor, share=0.95), base)
    return goal.by_cases(whether(x >= anchor))


def _views(goal: ProofGoal, x: Term) -> list[tuple[Term, Term]]:
    """The forms, each with the point at which it is taken: x, or 1/x to reach an anchor at infinity."""
    context, forms = goal.context, curves.forms(goal, x)
    views = [(form, x) for form in forms]
    if x.op == "var" and context.sign(context.value(x)) == POSITIVE and ranges.constant_range(goal, x).high is None:
        u = fresh("u", "positive", list(context.variables))
        views += [(curves.function_of(goal, context.canonical(at(form, 1 / u)), u), 1 / x) for form in forms[:2]]
    return views


def _candidates(goal: ProofGoal) -> Iterator[tuple[int, Term, Term, Term]]:
    """Functions, points and anchors at which the samples do not forbid the argument, with a rank."""
    context, points = goal.context, screen.samples(goal)
    for x in curves.arguments(curves.curved(goal))[:4]:
        for function, point in _views(goal, x):
            if not goal.search.spend(6) or (slope := curves.slope(goal, function, point)) is None:
                continue
            slopes = points.signs(slope)
            for anchor in curves.anchors(goal, x, slope) if point is x else [ZERO]:
                away = slopes * points.signs(context.value(point - anchor))
                if away.min() < 0 or curves.singular(goal, function, anchor):
                    continue
                start = context.value(at(function, anchor))
                goal.search.spend(3)
                if not points.refute(start) and context.sign(start) & NONNEGATIVE:
                    left = sum(context.atoms[atom].op in curves.TRANSCENDENTAL for atom in slope.atoms)
                    left += 2 * bool(left and set(slope.atoms) & set(context.value(x).atoms))
                    yield 10 * (not within(context.sign(start), NONNEGATIVE)) + left, function, point, anchor


def by_derivative(goal: ProofGoal) -> Proof | None:
    if not _applies(goal):
        return None
    for _, function, x, anchor in sorted(_candidates(goal), key=lambda candidate: candidate[0])[:5]:
        with goal.search.allowing(0.8):
            if (proof := _from_anchor(goal, function, x, anchor)) is not None:
                return proof
    return None


def by_concavity(goal: ProofGoal) -> Proof | None:
    if not _applies(goal):
        return None
    context = goal.context
    for x in curves.arguments(curves.curved(goal))[:3]:
        lows, highs = ranges.bounds(goal, x)
        low, high = ranges.constant_range(goal, x)
        ends = list(
            product(dict.fromkeys([*lows, *filter(None, [low])]), dict.fromkeys([*filter(None, [high]), *highs]))
        )
        for function in curves.forms(goal, x)[:2] if ends else ():
            bend, points = curves.slope(goal, function, x, 2), screen.samples(goal)
            if not goal.search.spend(8) or bend is None or points.refute(-bend):
                continue
            for a, b in ends[:3]:
                if any(
                    curves.singular(goal, function, end) or points.refute(context.value(at(function, end)))
                    for end in (a, b)
                ):
                    continue
                at_ends = [goal.lemma(at(function, end) >= 0, 0.2) for end in (a, b)]
                if all(at_ends) and (
                    proof := goal.having(goal.apply(rules.above_chord, function, a, x, b, share=0.7), *at_ends)
                ):
                    return proof
    return None
