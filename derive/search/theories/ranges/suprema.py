"""A supremum is bounded above at an arbitrary point of its range, and below by its values at chosen points."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from derive.kernel.analysis.derivative import derivative
from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import is_comparison, is_reserved
from derive.kernel.normal.value import Value
from derive.kernel.rule import NotApplicable
from derive.kernel.rules import notation, rules
from derive.kernel.signs import NONNEGATIVE, NULL, POSITIVE, within
from derive.search.goal import ProofGoal
from derive.search.theories.ranges.existence import known_to_exist
from derive.terms import FALSE, ONE, ZERO, InputError, Term, at, fresh, having, make, substitute, zero
from derive.terms.ranges import finite_range, limits_of

_MOST_POINTS = 6


@dataclass
class Bounds:
    """The upper bounds that were proved of each supremum, given that it exists. They are tried to show that it does."""

    found: dict[Term, list[Term]] = field(default_factory=dict)


def _stationary(goal: ProofGoal, supremum: Term) -> Iterator[Term]:
    """Where a factor of the derivative vanishes."""
    context, function = goal.context, supremum.args[0]
    z = fresh("z", function.args[0].kind, [*context.variables, *supremum.free])
    body = at(function, z)
    if z.kind.name not in ("real", "positive", "nonnegative") or body.has("call", "opaque", "lambda"):
        return
    goal.search.spend(6)
    try:
        slope = context.value(derivative(body, z))
    except NotApplicable:
        return
    for factor, count in slope.factors[1]:
        moving = [atom for atom in factor.atoms if z in context.atoms[atom].free]
        if count > 0 and [context.atoms[atom] for atom in moving] == [z]:
            first, *middle, last = factor.coefficients(moving[0])
            root = context.term(-first / last)
            if not middle or (len(middle) == 1 and middle[0].is_zero):
                yield make("sqrt", root) if middle else root


def _points(goal: ProofGoal, supremum: Term) -> list[Term]:
    """The newest variables, the arguments of the body's functions, its stationary points, and the range's ends."""
    bound, body = supremum.args[0].args
    heads = {part.args[0] for part in body.walk() if part.op in having("applied") and bound in part.args[1].free}
    found = [term.args[1] for term in goal.written(*having("applied")) if term.args[0] in heads]
    variables = [variable for variable in reversed(goal.context.variables) if variable not in supremum.free]
    found = [*(v for v in variables[:3] if v.kind == bound.kind), *found, *_stationary(goal, supremum)]
    lows, highs, _ = limits_of(supremum)
    found += [*lows, *highs, *(v for v in (*variables, *supremum.free) if v.kind == bound.kind), zero(bound.dims)]
    found += [ONE, *((low + high) / 2 for low in lows for high in highs), *(low + 1 for low in lows)]
    found += [high - 1 for high in highs]
    return [point for point in dict.fromkeys(found) if (point.sort, point.dims) == (bound.sort, bound.dims)]


def _values(goal: ProofGoal, supremum: Term) -> Iterator[Lemma]:
    """At the points that the goal speaks of. Others only if there are none."""
    spoken = {*goal.formula.walk(), *goal.context.variables}
    count = 0
    for point in _points(goal, supremum)[:_MOST_POINTS]:
        if count < 1 or (count < 3 and (point in spoken or not supremum.has(*having("applied"), "opaque"))):
            found = goal.instances(rules.below_supremum, supremum, point)
            count += len(found)
            yield from found


def _from_above(goal: ProofGoal, supremum: Term) -> tuple[Value, Value] | None:
    """w and b, if the goal says that w*supremum <= b and w is not negative."""
    context, gap = goal.context, goal.gap
    value = context.value(supremum)
    if len(value.atoms) != 1 or len(value) != 1 or context.sign(gap.denominator) & NULL:
        return None
    (atom,) = value.atoms
    degree = value.degree(atom)  # It is the square of an atom if its root occurs.
    if gap.degree(atom) != degree or atom in gap.denominator.atoms:
        return None
    rest, *middle, slope = (part / gap.denominator for part in gap.coefficients(atom))
    is_linear = all(part.is_zero for part in middle)
    return (-slope, rest) if is_linear and within(context.sign(-slope), NONNEGATIVE) else None


def at_every_point(goal: ProofGoal) -> Proof | None:
    """Bound a supremum that is on the smaller side. The others are then bounded below at the same point."""
    context = goal.context
    if not is_comparison(goal.formula) or not goal.formula.has("sup"):
        return None
    if goal.formula.op == "eq":
        return goal.by_rule(rules.antisymmetry, *goal.formula.args)
    for supremum in known_to_exist(goal, "sup") if goal.is_inequality and not goal.strict else ():
        if split := _from_above(goal, supremum):
            weight, rest = split
            args = supremum, context.term(weight), context.term(rest)
            if (lemma := goal.apply(rules.least_upper_bound, *args, share=0.9)) is not None:
                if context.sign(weight) == POSITIVE:
                    goal.search.state(Bounds).found.setdefault(supremum, []).append(context.term(rest / weight))
                return goal.having(lemma)
    return None


def at_chosen_points(goal: ProofGoal) -> Proof | None:
    if not goal.is_numeric or goal.is_repeat(at_chosen_points) or goal.search.is_running(_values):
        return None
    with goal.search.running(_values):
        lemmas = [lemma for supremum in known_to_exist(goal, "sup")[:4] for lemma in _values(goal, supremum)]
    return goal.rewriting(at_chosen_points, lemmas)


def at_the_largest(goal: ProofGoal) -> Proof | None:
    """Name the place where a supremum of finitely many values is attained. Failing that, any point of its range."""
    if not goal.is_numeric or goal.search.is_running(at_the_largest):
        return None
    suprema = [each for each in known_to_exist(goal, "sup") if goal.formula is FALSE or each in goal.formula.walk()]
    with goal.search.running(at_the_largest):
        for supremum in suprema[:2]:
            ends = finite_range(supremum)
            rule = rules.largest_value if ends else rules.point_of_range
            if (proof := goal.by_rule(rule, supremum, *(ends or ()), goal.formula, share=0.6)) is not None:
                return proof
    return None


def _upper_bounds(goal: ProofGoal, supremum: Term, points: list[Term]) -> Iterator[Term]:
    """Those that the claim gave it; its stationary values; and its body with each part at a bound of its own."""
    yield from goal.search.state(Bounds).found.get(supremum, ())
    bound, body = supremum.args[0].args
    bounds = {at(other.args[0], bound): other for other in known_to_exist(goal, "sup") if _is_alike(other, supremum)}
    for fact in goal.context.facts:
        if fact.op == "forall" and fact.args[0].args[0].kind == bound.kind:
            for part in at(fact.args[0], bound).flattened("and", "or"):
                if part.op in having("inequality"):
                    small, large = part.args if part.op in ("le", "lt") else part.args[::-1]
                    bounds |= {small: large} if bound in small.free and bound not in large.free else {}
    guesses = [substitute(body, bounds), *bounds.values(), *(at(supremum.args[0], point) for point in points[:3]), ZERO]
    yield from (guess for guess in guesses if bound not in guess.free or bound in supremum.free)


def _is_alike(one: Term, other: Term) -> bool:
    return one.args[0].args[0].kind == other.args[0].args[0].kind


def existence(goal: ProofGoal) -> Proof | None:
    if not is_reserved(goal.formula, "exists") or (supremum := goal.formula.args[0]).op != "sup":
        return None
    goal.closed = True
    points = _points(goal, supremum)
    try:
        inside = (p for p in points if goal.prove(at(supremum.args[1], p), 0.1, 40) and _is_of_kind(goal, supremum, p))
        point = next(inside, None)
    except InputError:
        return None
    if point is None:
        others = [other for other in known_to_exist(goal, "sup") if _is_alike(other, supremum)]
        if not others or goal.search.is_running(existence):
            return None
        with goal.search.running(existence):
            return goal.by_rule(rules.point_of_range, others[0], goal.formula)
    if (ends := finite_range(supremum)) is not None:
        return goal.by_rule(rules.finite_supremum, supremum, point, *ends)
    for limit in dict.fromkeys(_upper_bounds(goal, supremum, points)):
        if (proof := goal.by_rule(rules.bounded_above, supremum, point, limit, share=0.5)) is not None:
            return proof
    return None


def _is_of_kind(goal: ProofGoal, supremum: Term, point: Term) -> bool:
    try:
        return goal.prove(notation.takes(supremum.args[0], point), 0.1, 40) is not None
    except NotApplicable:
        return False
