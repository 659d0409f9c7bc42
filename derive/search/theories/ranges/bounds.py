"""That a supremum exists: a point of its range, and a bound on its values.

The bound is guessed part by part, from what the facts say of each part and from the size of the range. The whole
prover then checks it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from derive.kernel.certificate import Have, Lemma, Proof
from derive.kernel.logic import both, exists, is_reserved
from derive.kernel.normal.sums import linear_parts
from derive.kernel.normal.value import UNIT
from derive.kernel.rule import NotApplicable
from derive.kernel.rules import notation, rules
from derive.kernel.signs import NONNEGATIVE, NONPOSITIVE, POSITIVE, within
from derive.search.goal import ProofGoal
from derive.search.theories.functions.points import describe
from derive.search.theories.ranges import points
from derive.search.theories.ranges.existence import known_to_exist
from derive.search.theories.ranges.points import TrialPoint
from derive.search.theories.sets.members import at_members, consequences
from derive.terms import ONE, ZERO, InputError, Term, at, having, join, literal, make, substitute, zero
from derive.terms.kinds import OUTCOME
from derive.terms.operators.sets import is_finite_set
from derive.terms.ranges import finite_range, limits_of


@dataclass
class Bounds:
    """The upper bounds that were proved of each supremum, given that it exists. They are tried to show that it does."""

    found: dict[Term, list[Term]] = field(default_factory=dict)


def finite_ends(goal: ProofGoal, supremum: Term) -> tuple[Term, Term, list[Lemma]] | None:
    """Two numbers between which a range of integers lies, with the lemma that says so of a finite set."""
    if (ends := finite_range(supremum)) is not None:
        return *ends, []
    z, _, condition = points.opened(goal, supremum)
    regions = [part.args[1] for part in condition.walk() if part.op == "in" and part.args[0] is z]
    regions = [region for region in dict.fromkeys(regions) if is_finite_set(region)]
    if not regions or z.kind.name != "integer":
        return None
    region = join("union", regions)
    return -notation.extent(region), notation.extent(region), goal.instances(rules.finite_extent, region)


class _Estimate:
    """Bounds on the terms in the variable of a supremum, over its range. None where none is seen."""

    def __init__(self, goal: ProofGoal, supremum: Term, inside: Term) -> None:
        self.goal, self.inside = goal, inside
        self.z, self.body, condition = points.opened(goal, supremum)
        self.context = goal.context.assume(points=(self.z,))
        self.known: list[tuple[Term, Term]] = []
        """Terms, each with an upper bound."""
        for other in known_to_exist(goal, "sup"):
            if other.args[0].args[0].kind == self.z.kind:
                self._note(at(other.args[0], self.z) <= other)
        for fact in (fact for fact in goal.context.facts if fact.op == "forall"):
            if (bound := fact.args[0].args[0]).dims == self.z.dims and bound.kind != OUTCOME:
                self._note(at(fact.args[0], self.z))
        self._note(condition)

    def _note(self, formula: Term) -> None:
        for part in formula.flattened("and", "or", "forall", "lambda"):
            if part.op in (*having("inequality"), "eq") and not part.args[0].dims:
                small, large = part.args[:: -1 if part.op in ("ge", "gt") else 1]
                if self.z in small.free and self.z not in large.free:
                    sides = [small.args[0], -small.args[0]] if small.op == "abs" else []
                    self.known += [(side, large) for side in (small, *sides)]
                    self.known += [(small.args[0], large + 1)] if small.op == "pow" else []
                elif self.z in large.free and self.z not in small.free:
                    self.known.append((-large, -small))

    def stated(self, term: Term) -> Term | None:
        """From a term with a bound that differs from it by a constant, and by a nonnegative factor."""
        context, value = self.context, self.context.value(term)
        moving = [m for m, _ in value.terms if any(self.z in context.atoms[atom].free for atom, _ in m)]
        for other, bound in self.known if moving else ():
            theirs = context.value(other)
            ratios = [UNIT, UNIT * dict(value.terms)[moving[0]] / dict(theirs.terms).get(moving[0], 1)]
            ratios += [] if theirs.is_zero else [value / theirs]
            for ratio in [context.term(ratio) for ratio in ratios if context.sign(ratio) in (POSITIVE, NONNEGATIVE)]:
                if self.z in ratio.free:
                    continue
                if self.z not in (shift := context.canonical(term - ratio * other)).free:
                    return bound if ratio is ONE and shift is ZERO else ratio * bound + shift
        return None

    def above(self, term: Term) -> Term | None:
        if self.z not in term.free or not self.goal.search.spend(1):
            return None if self.z in term.free else term
        if (known := self.stated(term)) is not None:
            return known
        parts = linear_parts(term, lambda part: self.z in part.free)
        moving = [(weight, part) for weight, part in parts if self.z in part.free]
        fixed = [weight * part for weight, part in parts if self.z not in part.free]
        if len(moving) == 1:
            found = self._multiple(*moving[0])
            return found and join("add", [found, *fixed])
        bounds = {pair: self._multiple(*pair) for pair in moving}
        for place in range(1, len(moving)):  # a stated bound may be on several parts together
            halves = [join("add", [w * part for w, part in half]) for half in (moving[:place], moving[place:])]
            if None in bounds.values() and any(map(self.stated, halves)) and all(both := [*map(self.above, halves)]):
                return join("add", [*filter(None, both), *fixed])
        return None if None in bounds.values() else join("add", [*filter(None, map(bounds.get, moving)), *fixed])

    def _multiple(self, weight: Term, part: Term) -> Term | None:
        sign = self.context.sign(self.context.value(weight))
        if within(sign, NONNEGATIVE) or within(sign, NONPOSITIVE):
            side = 1 if within(sign, NONNEGATIVE) else -1
            found = self.stated(part if side > 0 else -part) or self._by_form(part, side)
            return found and (found if weight is ONE else side * weight * found)
        size = self.size(part)
        return size and make("abs", weight) * size

    def _by_form(self, term: Term, side: int) -> Term | None:
        """A bound on the term, or on its negative."""
        if within(self.context.sign(self.context.value(side * term)), NONPOSITIVE):
            return ZERO
        if term.op == "sum" and self.z not in (term.args[1] + term.args[2]).free:
            bound, body = term.args[0].args
            each = self.above(side * body)
            return each and make("sum", make("lambda", bound, each), *term.args[1:])
        if term.op in having("extreme"):
            bounds = [self.above(side * arg) for arg in term.args]
            is_any_enough = (term.op == "min") == (side > 0)
            return (
                next(filter(None, bounds), None)
                if is_any_enough
                else None
                if None in bounds
                else make("max", *filter(None, bounds))
            )
        if term.op in ("sqrt", *having("increasing")) and (inner := self.above(side * term.args[0])) is not None:
            return side * make(term.op, side * inner)
        if term.op == "sup":  # it lies between the bounds on its own values
            return self.above(side * term.args[0].args[1]) if term.args[0].args[0] not in term.free else None
        return self._size_by_form(term)

    def size(self, term: Term) -> Term | None:
        """A bound on the absolute value of a number, or on the length of a vector."""
        if term.dims:
            return self._length(term)
        upper = self.above(term)
        lower = upper and self.above(-term)
        return upper and lower and (upper if lower in (upper, ZERO) else make("max", upper, lower))

    def _size_by_form(self, term: Term) -> Term | None:
        if term.op in ("abs", "norm", "norminf"):
            return self.size(term.args[0])
        if term.op in (*having("bounded"), "indicator"):
            return 2 * ONE
        if term.op in ("mul", "inner") or (term.op == "pow" and (literal(term.args[1]) or 0) > 0):
            sizes = [self.size(arg) for arg in term.args[: 1 if term.op == "pow" else None]]
            product = None if None in sizes else join("mul", [*filter(None, sizes)])
            return product and (product ** term.args[1] if term.op == "pow" else product)
        if term.op == "call":
            for fact in describe(self.goal, term.args[0]).statements:
                if fact.op == "lipschitz" and (reach := self.size(term.args[1])) is not None:
                    return make("abs", make("call", term.args[0], zero(term.args[1].dims))) + fact.args[1] * reach
        return None

    def _length(self, vector: Term) -> Term | None:
        if vector.sort != "vector" or self.z not in vector.free:
            return make("norm" if vector.sort == "vector" else "fronorm", vector) if self.z not in vector.free else None
        for other, bound in self.known:
            for side in (1, -1) if other.op in ("norm", "norm1") and other.args[0].dims == vector.dims else ():
                if self.z not in (shift := self.context.canonical(vector - side * other.args[0])).free:
                    return bound + make("norm", shift)
        if vector.op == "matmul" and self.z not in vector.args[0].free:
            length = self._length(vector.args[1])
            return length and make("opnorm", vector.args[0]) * length
        parts = linear_parts(vector, lambda part: self.z in part.free)
        lengths = [self._length(part) if part is not vector else None for _, part in parts]
        scaled = [length and make("abs", weight) * length for (weight, _), length in zip(parts, lengths, strict=True)]
        return None if None in scaled else join("add", [*filter(None, scaled)])

    def with_tangents(self) -> Term:
        """The body, with each convex function that is subtracted as its tangent at a point, and what else is
        subtracted and is no square left out."""
        parts = []
        for weight, part in linear_parts(self.body, lambda part: self.z in part.free):
            is_lowering = self.z in part.free and within(self.context.sign(self.context.value(weight)), NONPOSITIVE)
            if is_lowering and part.op == "call" and (reasons := describe(self.goal, part.args[0]).reasons):
                best = min(reasons, key=lambda reason: not reason.op.startswith("strongly"))
                start = substitute(part.args[1], {self.z: self.inside})
                part = rules.first_order(best, start, part.args[1]).conclusion.flattened("and")[0].args[1]
            elif is_lowering and part.op in ("abs", *having("norm", "chosen_norm")):
                continue
            parts.append(weight * part)
        return join("add", parts)


def stated_bound(goal: ProofGoal, supremum: Term) -> Term | None:
    """A bound on its values that a universal fact suggests."""
    estimate = _Estimate(goal, supremum, ZERO)
    return estimate.stated(estimate.body)


def _guesses(goal: ProofGoal, supremum: Term, inside: Term) -> Iterator[tuple[Term | None, tuple[Lemma, ...]]]:
    """The estimate by parts, those that the claim gave it, and the values where it may be greatest."""
    estimate = _Estimate(goal, supremum, inside)
    z, body = estimate.z, estimate.body
    yield estimate.above(body), ()
    yield from ((bound, ()) for bound in goal.search.state(Bounds).found.get(supremum, ()))
    for point, lemmas in points.best_points(goal, supremum)[:2] if not body.has("call") else ():
        yield at(supremum.args[0], point), lemmas
    if z.kind.name in ("real", "vector") and (model := estimate.with_tangents()) is not body:
        yield estimate.above(model), ()
        yield from ((substitute(model, {z: point}), lemmas) for point, lemmas in points.vertices(goal, z, model, None))
    ends = [end for each in limits_of(supremum)[:2] for end in each]
    yield from ((bound, ()) for bound in (*(at(supremum.args[0], x) for x in [*ends, inside]), ZERO))
    yield from ((bound, ()) for _, bound in estimate.known[:3])


def _point_inside(goal: ProofGoal, supremum: Term) -> TrialPoint | None:
    def candidates() -> Iterator[TrialPoint]:
        yield from map(TrialPoint, points.points_in_sight(goal, supremum))
        yield from points.any_points(goal, supremum)
        yield from map(TrialPoint, points.plain_points(goal, supremum))
        yield from points.best_points(goal, supremum)

    for point, lemmas in candidates():
        context = goal.context.assume(*(lemma.formula for lemma in lemmas)) if lemmas else goal.context
        try:
            wanted = both(notation.takes(supremum.args[0], point), at(supremum.args[1], point))
        except (NotApplicable, InputError):
            continue
        if goal.search.prove(context, wanted, 0.1, 60) is not None:
            return TrialPoint(point, lemmas)
    return None


def _from_point(goal: ProofGoal, supremum: Term, inside: TrialPoint) -> Proof | None:
    """The bound is proved without the witness for the range, which would only be one more point to try."""
    if (found := finite_ends(goal, supremum)) is not None:
        ends = (supremum, inside.point, *found[:2])
        return goal.with_lemmas([*inside.lemmas, *found[2]], lambda inner: inner.by_rule(rules.finite_supremum, *ends))
    tried = set()
    for bound, known in _guesses(goal, supremum, inside.point):
        if bound is None or bound in tried or not set(bound.free) <= {*goal.context.variables, *supremum.free}:
            continue
        tried.add(bound)
        premise = rules.bounded_above(supremum, inside.point, bound).premises[-1]
        context = goal.context.assume(*(lemma.formula for lemma in known)) if known else goal.context
        if (proof := goal.search.prove(context, premise, 0.5)) is not None:
            lemmas = [*inside.lemmas, Lemma(premise, Have(known, proof) if known else proof)]
            rule, args = rules.bounded_above, (supremum, inside.point, bound)
            return goal.with_lemmas(lemmas, lambda inner: inner.by_rule(rule, *args))  # noqa: B023
    return None


def of_finitely_many(goal: ProofGoal) -> Proof | None:
    """A maximum that a rule has brought in exists, though no condition of the claim says so."""
    if not goal.is_numeric or not any(part.has("sup") for part in (goal.formula, *goal.comparisons)):
        return None
    if goal.search.is_running(of_finitely_many) or goal.is_repeat(of_finitely_many):
        return None
    known = {atom for term in known_to_exist(goal, "sup") for atom in goal.context.canonical(term).walk()}
    found = [term for term in goal.atom_terms("sup") if finite_range(term) and term not in known]
    with goal.search.running(of_finitely_many):
        lemmas = [goal.lemma(exists(term), 0.2, 150) for term in found[:4]]
    return goal.rewriting(of_finitely_many, filter(None, lemmas))


def existence(goal: ProofGoal) -> Proof | None:
    if not is_reserved(goal.formula, "exists") or (supremum := goal.formula.args[0]).op != "sup":
        return None
    if consequences(goal):
        return at_members(goal)
    goal.closed = True
    if (inside := _point_inside(goal, supremum)) is not None:
        return _from_point(goal, supremum, inside)
    kind = supremum.args[0].args[0].kind
    others = [other for other in known_to_exist(goal, "sup") if other.args[0].args[0].kind == kind]
    if not others or goal.search.is_running(existence):
        return None
    with goal.search.running(existence):
        return goal.by_rule(rules.point_of_range, others[0], goal.formula)
