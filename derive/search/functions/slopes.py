"""What bounds on the curvature or on the slope say of a function at each pair of the points that occur."""

from collections.abc import Iterator
from itertools import combinations, permutations

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import eq
from derive.kernel.rules import functions as rules
from derive.kernel.signs import NULL
from derive.search.cases import whether
from derive.search.functions.points import Function, functions
from derive.search.goal import Goal


def constants(goal: Goal) -> Proof | None:
    """Lipschitz constants are nonnegative, and the bounds on a curvature are in order."""
    lemmas = []
    for f in functions(goal):
        for statement in f.statements:
            lemmas += goal.instances(rules.lipschitz_constant, statement)
        if f.below is not None and f.above is not None:
            lemmas += goal.instances(rules.curvature_order, f.below, f.above)
    lemmas = [lemma for lemma in lemmas if not goal.context.evident(lemma.formula)]
    goal.closed = bool(lemmas)
    return goal.having(*lemmas)


def _curvature(goal: Goal, f: Function) -> Iterator[Lemma]:
    below, above = f.below, f.above
    for x in f.slopes:
        for y in f.points:
            # Two tangents can add up to a bound on the gradients alone, but between two curvatures there is a better one.
            if x is not y and (y in f.values or None in (below, above)):
                for reason in f.reasons:
                    yield from goal.instances(rules.first_order, reason, x, y)
    if below is not None and above is not None:
        for x, y in combinations(f.slopes, 2):
            yield from goal.instances(rules.cocoercivity, below, above, x, y)
        for x, y in permutations([x for x in f.slopes if x in f.values], 2):
            for reason in dict.fromkeys([*([f.name] if f.name.kind.name == "convex" else []), below]):
                yield from goal.instances(rules.interpolation, reason, above, x, y)


def slope_instances(goal: Goal) -> Iterator[Lemma]:
    for f in functions(goal):
        yield from _curvature(goal, f)
        for statement in f.statements:
            points = f.values if statement.op == "lipschitz" else f.slopes if statement.op == "smooth" else []
            for x, y in combinations(points, 2):
                distance = goal.context.value(rules.size(x - y))
                if statement.op == "lipschitz" or set(goal.atoms).issuperset(distance.atoms):
                    yield from goal.instances(rules.lipschitz_bound, statement, x, y)
            for x in f.slopes if statement.op == "lipschitz" else ():
                yield from goal.instances(rules.lipschitz_slope, statement, x)
        for x in f.slopes if f.name.kind.name == "increasing" else ():
            yield from goal.instances(rules.increasing_slope, f.name, x)


def equal_curvatures(goal: Goal) -> Proof | None:
    """The interpolation inequality loses the values where the two bounds meet, so set that case apart."""
    for f in functions(goal) if goal.is_numeric else ():
        if f.below is not None and f.above is not None and len(f.slopes) > 1:
            order = rules.curvature_order(f.below, f.above).conclusion
            if goal.context.sign(goal.context.gap(order)) & NULL and not goal.context.gap(order).is_zero:
                return goal.by_cases(whether(eq(*order.args)))
    return None
