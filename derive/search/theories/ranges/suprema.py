"""A supremum is bounded above at an arbitrary point of its range, and below by its values at chosen points."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel.certificate import Have, Lemma, Proof
from derive.kernel.logic import is_comparison, negate
from derive.kernel.normal.sums import linear_parts
from derive.kernel.normal.value import Value
from derive.kernel.rules import rules
from derive.kernel.signs import NONNEGATIVE, NULL, POSITIVE, within
from derive.search.general.nesting import Nesting
from derive.search.goal import ProofGoal
from derive.search.theories.ranges import points
from derive.search.theories.ranges.bounds import Bounds, finite_ends
from derive.search.theories.ranges.existence import known_to_exist
from derive.search.theories.ranges.points import TrialPoint
from derive.search.theories.sums.termwise import excess
from derive.terms import FALSE, ONE, ZERO, Term, at, having, join, substitute

_MOST_POINTS = 6


def _values(goal: ProofGoal, supremum: Term) -> Iterator[Lemma]:
    """At the points in sight, and where the body may be greatest. At others only if those are few."""
    spoken, count = {*goal.formula.walk(), *goal.context.variables}, 0
    found = [*map(TrialPoint, points.points_in_sight(goal, supremum)[:_MOST_POINTS])]
    found += points.best_points(goal, supremum) if not _from_above(goal, supremum) else ()
    plain = [*map(TrialPoint, points.plain_points(goal, supremum)[:_MOST_POINTS])]
    is_formula = not supremum.has(*having("applied"), "opaque")
    for candidate in dict.fromkeys([*found, *plain, *points.any_points(goal, supremum)]):
        point, lemmas = candidate
        is_telling = candidate in found or (candidate in plain and count < 3 and (point in spoken or is_formula))
        if count < 1 or (count < _MOST_POINTS and is_telling):
            context = goal.context.assume(*(lemma.formula for lemma in lemmas)) if lemmas else goal.context
            for value in goal.search.instances(context, rules.below_supremum, supremum, point):
                count += 1
                yield from lemmas
                yield Lemma(value.formula, Have(lemmas, value.proof)) if lemmas else value


def _from_above(goal: ProofGoal, supremum: Term) -> tuple[Value, Value] | None:
    """w and b, if the goal says that w*supremum <= b and w is not negative."""
    context, gap = goal.context, goal.gap
    value = context.value(supremum)
    if len(value.atoms) != 1 or len(value) != 1 or context.sign(gap.denominator) & NULL:
        return None
    (atom,) = value.atoms
    degree = value.degree(atom)  # It is the square of an atom if its root occurs.
    if not degree or gap.degree(atom) != degree or atom in gap.denominator.atoms:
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


def _over_one_range(goal: ProofGoal, suprema: list[Term], alike: set[Term]) -> list[Term] | None:
    """The arguments of `supremum_of_sum`, if the goal bounds one of these by multiples of the others."""
    context, weights, rest = goal.context, dict[Term, Term](), [ZERO]
    for weight, part in linear_parts(excess(goal.formula), lambda term: not alike.isdisjoint(term.outermost("sup"))):
        if part in alike:
            weights[part] = weights[part] + weight if part in weights else weight
        else:
            rest.append(weight * part)
    # A supremum in a weight is taken to be positive here. The rule asks for the proof.
    signs = {
        part: context.sign(context.value(substitute(w, dict.fromkeys(suprema, ONE)))) for part, w in weights.items()
    }
    lower = [part for part, sign in signs.items() if not sign & POSITIVE and sign != NULL]
    upper = [part for part, sign in signs.items() if sign & POSITIVE]
    if len(lower) != 1 or not upper:
        return None
    args = [lower[0], -weights[lower[0]], join("add", rest), *(x for part in upper for x in (weights[part], part))]
    return [arg if arg.has("sup") else context.canonical(arg) for arg in args]  # A supremum keeps its variable's name.


def point_by_point(goal: ProofGoal) -> Proof | None:
    """Take all the suprema that are written with one variable and one range at the same point."""
    if goal.formula.op not in ("le", "ge") or not goal.formula.has("sup") or goal.is_repeat(point_by_point):
        return None
    suprema = list(dict.fromkeys(goal.formula.outermost("sup")))
    for allowed in dict.fromkeys(each.args[1] for each in suprema):
        if args := _over_one_range(goal, suprema, {each for each in suprema if each.args[1] is allowed}):
            return goal.rewriting(point_by_point, [goal.apply(rules.supremum_of_sum, *args, share=0.95)])
    return None


def against_a_fact(goal: ProofGoal) -> Proof | None:
    """A contradiction from a fact that a supremum is large, by bounding it at every point."""
    if goal.formula is not FALSE or goal.search.is_running(against_a_fact):
        return None
    facts = [fact for fact in goal.context.facts if fact.op in ("lt", "gt") and fact.has("sup")]
    with goal.search.running(against_a_fact):
        denials = (goal.search.lemma(goal.context, negate(fact), 0.5) for fact in facts[:3])
        return goal.having(denial) if (denial := next(filter(None, denials), None)) else None


def where_attained(goal: ProofGoal) -> Proof | None:
    """A supremum is the value at a point that a fact says to be the best."""
    if not goal.is_numeric or not goal.formula.has("sup") or goal.search.is_running(where_attained):
        return None
    lemmas = []
    with goal.search.running(where_attained):
        for supremum in [each for each in known_to_exist(goal, "sup") if each in goal.formula.walk()][:3]:
            for point in points.stated_best(goal, supremum)[:1]:
                value = at(supremum.args[0], point)
                above = goal.instances(rules.below_supremum, supremum, point)
                below = goal.apply(rules.least_upper_bound, supremum, ONE, value, share=0.3) if above else None
                lemmas += [*above, below] if below else []
        return goal.having(*lemmas) if lemmas else None


def at_chosen_points(goal: ProofGoal) -> Proof | None:
    if not goal.is_numeric or goal.is_repeat(at_chosen_points) or goal.search.is_running(_values):
        return None
    with goal.search.running(_values):
        lemmas = [lemma for supremum in known_to_exist(goal, "sup")[:4] for lemma in _values(goal, supremum)]
    return goal.rewriting(at_chosen_points, lemmas)


def max_norms(goal: ProofGoal) -> Proof | None:
    """A max norm is below a supremum if each entry is."""
    if goal.formula.op != "le" or [side.op for side in goal.formula.args] != ["norminf", "sup"]:
        return None
    return goal.by_rule(rules.bounded_entries, goal.formula.args[0].args[0], goal.formula.args[1])


def at_one_term(goal: ProofGoal) -> Iterator[Lemma]:
    """Inside a sum, each term bounds the suprema around it. Added up, that compares an extremum with a mean."""
    if goal.search.state(Nesting).at_one_term and not goal.search.is_running(_values):
        for supremum in known_to_exist(goal, "sup")[:2]:
            with goal.search.running(_values):
                places = points.points_in_sight(goal, supremum)[:2]
                found = [x for place in places for x in goal.instances(rules.below_supremum, supremum, place)]
            yield from found


def at_the_largest(goal: ProofGoal) -> Proof | None:
    """Name the place where a supremum of finitely many values is attained. Failing that, any point of its range."""
    if not goal.is_numeric or goal.search.is_running(at_the_largest):
        return None
    suprema = [each for each in known_to_exist(goal, "sup") if goal.formula is FALSE or each in goal.formula.walk()]
    with goal.search.running(at_the_largest):
        for supremum in suprema[:2]:
            if (proof := _at_a_point(goal, supremum)) is not None:
                return proof
    return None


def _at_a_point(goal: ProofGoal, supremum: Term) -> Proof | None:
    if (found := finite_ends(goal, supremum)) is None:
        return goal.by_rule(rules.point_of_range, supremum, goal.formula, share=0.6)
    low, high, lemmas = found
    args = supremum, low, high, goal.formula
    return goal.with_lemmas(lemmas, lambda inner: inner.by_rule(rules.largest_value, *args, share=0.6))
