"""Write the goal as one total, and compare term by term with the whole prover.

The constant terms are spread over the range, or left outside. Facts about totals are first subtracted from the goal:
all of them as they stand, or one in the multiple that cancels the constant terms. Markov's inequality, Chebyshev's,
Chernoff's and the union bound are all of this form.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import inf
from typing import NamedTuple

from derive.kernel.analysis.derivative import derivative
from derive.kernel.certificate import Proof
from derive.kernel.checker import at_point
from derive.kernel.logic import eq, for_all, is_comparison, is_reserved, total_of
from derive.kernel.normal.binders import opened
from derive.kernel.normal.sums import linear_parts
from derive.kernel.normal.value import NOUGHT, UNIT, Value, total
from derive.kernel.rule import NotApplicable
from derive.kernel.rules import rules
from derive.kernel.signs import NEGATIVE, NONNEGATIVE, NULL, POSITIVE, within
from derive.search.goal import ProofGoal
from derive.search.theories.elementary import logarithms
from derive.search.theories.sums import totals
from derive.search.theories.sums.totals import Ends
from derive.terms import ONE, Term, at, fresh, having, join, make, substitute, zero
from derive.terms.tree import VALUES

_INDEXED = having("indexed")
_GLANCE = 250


class Form(NamedTuple):
    """Multiples of totals, plus a rest."""

    parts: tuple[tuple[Value, Term], ...]
    rest: Value

    def minus(self, scale: Value, other: Form) -> Form:
        return Form(self.parts + tuple((-scale * c, t) for c, t in other.parts), self.rest - scale * other.rest)


def excess(relation: Term) -> Term:
    left, right = relation.args
    return right - left if relation.op in ("le", "lt", "loewner") else left - right


def as_written(goal: ProofGoal, relation: Term) -> Form:
    context, open_ones = goal.context, set(totals.written(goal))
    parts, rest = [], NOUGHT
    for scale, piece in linear_parts(excess(relation), lambda term: not open_ones.isdisjoint(term.walk())):
        if piece in open_ones:
            parts.append((context.value(scale), piece))
        else:
            rest += context.value(scale * piece)
    return Form(tuple(parts), rest)


def as_normalised(goal: ProofGoal, gap: Value) -> Form:
    """In a product of totals one is opened, and the others are its constant factor."""
    context, open_ones = goal.context, set(totals.present(goal))
    parts, rest = [], NOUGHT
    for monomial, number in gap.terms:
        value = Value.monomial(monomial) * number / gap.denominator
        for atom, _ in monomial:
            term = context.atoms[atom]
            if not open_ones.isdisjoint(term.walk()) and (found := totals.as_total(term)) is not None:
                parts.append((value / Value.atom(atom), found))
                break
        else:
            rest += value
    return Form(tuple(parts), rest)


def _forms(goal: ProofGoal) -> Iterator[Form]:
    context = goal.context
    own = as_written(goal, goal.formula)
    known = [(as_written(goal, fact), fact.op) for fact in goal.comparisons if fact.op != "ne"]
    known = [(form, op) for form, op in known if form.parts][:4]
    if any(is_reserved(fact, "in_coordinates") for fact in context.facts):
        own = as_normalised(goal, goal.gap)  # What is written lacks the sums that inner products have become.
    masses = totals.masses(total for _, total in own.parts)
    # Beside a distribution, a constant is spread by its weights, or by the mean of those of two.
    for share in ([masses[0]], *([masses[1:2], masses[:2]] if masses[1:] else [])) if masses and len(own.rest) else ():
        yield Form((*own.parts, *((own.rest / len(share), mass) for mass in share)), NOUGHT)
    yield own
    for form, op in known if own.parts else ():
        if not form.rest.is_zero and not context.sign((own.rest / form.rest).denominator) & NULL:
            scale = own.rest / form.rest
            if op == "eq" or (goal.is_inequality and within(context.sign(scale), NONNEGATIVE)):
                yield own.minus(scale, form)
    yield from [_without_parameters(goal, own, known)] if own.parts and known else []
    for sides in product(*((UNIT, -UNIT) if op == "eq" else (UNIT,) for _, op in known[:3])):
        combined = own
        for side, (form, _) in zip(sides, known, strict=False):
            combined = combined.minus(side, form)
        yield combined
    if len(known) == 2 and known[0][1] == known[1][1] == "eq":
        yield from (own.minus(UNIT / k, known[0][0]).minus(UNIT / k, known[1][0]) for k in (2, -2))
    yield as_normalised(goal, goal.gap)
    yield from [as_normalised(goal, _without_bounded_totals(goal))] if known else []
    yield from _tangents(goal, own)
    if any(term.op in totals.TOTALS and term.dims for term in context.term(own.rest).walk()):
        yield Form(tuple((scale, _reflected(goal, binder)) for scale, binder in own.parts), own.rest)


def _monomials(value: Value) -> list[Value]:
    return [Value.monomial(monomial) * number / value.denominator for monomial, number in value.terms]


def _may_subtract(goal: ProofGoal, scale: Value, op: str) -> bool:
    """Whether the goal follows from what is left of it without this multiple of a fact."""
    is_signed = goal.is_inequality and within(goal.context.sign(scale), NONNEGATIVE)
    return (op == "eq" or is_signed) and not goal.context.sign(scale.denominator) & NULL


def _without_parameters(goal: ProofGoal, form: Form, known: list[tuple[Form, str]]) -> Form:
    """Less the multiple of each fact that cancels one constant term, as a bound of delta on a probability does."""
    for other, op in known:
        pairs = product(_monomials(form.rest), [term for term in _monomials(other.rest) if term.atoms])
        scales = [own / term for own, term in pairs if not set(own.atoms).isdisjoint(term.atoms)]
        scales = [scale for scale in scales if _may_subtract(goal, scale, op)]
        scales.sort(key=lambda scale: (scale.bottom is not None, len(scale.atoms)))
        form = form.minus(scales[0], other) if scales else form.minus(UNIT, other) if op != "eq" else form
    return form


def _without_bounded_totals(goal: ProofGoal) -> Value:
    """The gap, less the multiple of each fact that cancels a total which the two share."""
    context, gap = goal.context, goal.gap
    for fact in (fact for fact in goal.comparisons if fact.op not in ("eq", "ne")):
        known = context.value(excess(fact))
        shared = [atom for atom in known.atoms if context.atoms[atom].op in totals.TOTALS]
        for atom in [atom for atom in shared if gap.degree(atom) == 1 == known.degree(atom)][:1]:
            scale = gap.coefficients(atom)[1] / gap.denominator * known.denominator / known.coefficients(atom)[1]
            gap = context.reduce(gap - scale * known) if _may_subtract(goal, scale, fact.op) else gap
    return gap


def _reflected(goal: ProofGoal, binder: Term) -> Term:
    """The total averaged with its reflection about the mean, if the two are equal, as for a quadratic."""
    context, ends = goal.context, binder.args[1:]
    point, body = opened(binder.args[0], goal.formula)
    entries = [term for term in body.walk() if term.op in _INDEXED and term.args[1] is point and term.sort in VALUES]
    if not entries or not context.evident(totals.count(ends) > 0):
        return binder
    goal.search.spend(15)
    images = {entry: 2 * total_of(point, entry, *ends) / totals.count(ends) - entry for entry in entries}
    even = total_of(point, (body + substitute(body, images)) / 2, *ends)
    return even if context.evident(eq(even, binder)) else binder


def _tangents(goal: ProofGoal, form: Form) -> Iterator[Form]:
    """Where the terms are a function of one entry, subtract its tangent at the mean. That changes no total."""
    context = goal.context
    ranges = {totals.ends_of(context, binder) for _, binder in form.parts}
    if len(ranges) != 1 or not goal.is_inequality:
        return
    (ends,) = ranges
    point, z = totals.new_point(goal, ends), fresh("z", "real", [*context.variables])
    body = join("add", [context.term(scale) * at(binder.args[0], point) for scale, binder in form.parts])
    entries = [term for term in body.walk() if term.op in _INDEXED and point in term.free and term.sort == "number"]
    weights = [entry for entry in entries[:2] if context.value(total_of(point, entry, *ends)).rational == 1]
    weight = weights[0] if len(entries) == 2 and weights else ONE  # The mean may be under a distribution.
    entries = [entry for entry in entries if entry is not weight]
    if len(entries) != 1 or point in (function := substitute(body, {entries[0]: z, weight: ONE})).free:
        return
    mean = total_of(point, entries[0], *ends) / totals.count(ends)
    mean = mean if weight is ONE else total_of(point, weight * entries[0], *ends)
    if set(goal.own_atoms).issuperset(context.value(mean).atoms) and not context.evident(totals.count(ends) <= 0):
        try:
            slope = context.value(substitute(derivative(function, z), {z: mean}))
        except NotApplicable:
            return
        if weight is ONE:
            yield form.minus(slope, Form(((UNIT, total_of(point, entries[0] - mean, *ends)),), NOUGHT))
        else:
            form = form.minus(-form.rest, Form(((UNIT, total_of(point, weight, *ends)),), -UNIT))
            yield form.minus(slope, Form(((UNIT, total_of(point, weight * (entries[0] - mean), *ends)),), NOUGHT))


def _candidates(goal: ProofGoal, form: Form) -> Iterator[list[Term]]:
    """Statements about all terms, one for each range, that would bring the goal nearer."""
    context = goal.context
    bodies: dict[Ends, list[Term]] = {}
    for scale, binder in form.parts:
        ends = totals.ends_of(context, binder)
        body = at(binder.args[0], totals.new_point(goal, ends))
        bodies.setdefault(ends, []).append(body if scale.rational == 1 else context.term(scale) * body)

    def every(ends: Ends, spread: Value, op: str) -> Term:
        body = join("add", bodies[ends] + ([] if spread.is_zero else [context.term(spread)]))
        return for_all(totals.new_point(goal, ends), make(op, body, 0), *ends)

    op = "eq" if goal.formula.op == "eq" else "ge"
    if len(bodies) == 1:
        (ends,) = bodies
        length = context.value(totals.count(ends))
        if context.sign(length) == POSITIVE:
            yield [every(ends, form.rest / length, "gt" if goal.strict else op)]
        if length.atoms:
            terms = _monomials(form.rest.numerator)
            for part in (form.rest.numerator, total(t for t in terms if (t / length).bottom is None)):
                if (part / length).bottom is None:
                    yield [every(ends, part / length / form.rest.denominator, op)]
    if bodies and (form.rest.is_zero or (op == "ge" and context.sign(form.rest) & POSITIVE)):
        yield [every(ends, NOUGHT, op) for ends in bodies]


def _of_vectors(goal: ProofGoal) -> Iterator[list[Term]]:
    """For an equation or a Loewner bound between totals of vectors or matrices."""
    open_ones, gap = set(totals.written(goal)), excess(goal.formula)
    parts = linear_parts(gap, lambda term: not open_ones.isdisjoint(term.walk()))
    for ends in dict.fromkeys(totals.ends_of(goal.context, piece) for _, piece in parts if piece in open_ones):
        point = totals.new_point(goal, ends)
        bodies = [
            scale * at((_reflected(goal, piece) if goal.formula.op == "loewner" else piece).args[0], point)
            if piece in open_ones and totals.ends_of(goal.context, piece) == ends
            else scale * piece / totals.count(ends)
            for scale, piece in parts
        ]
        yield [for_all(point, make(goal.formula.op, zero(gap.dims), join("add", bodies)), *ends)]


def _is_sampled(goal: ProofGoal) -> bool:
    """Whether samples soon dismiss a false candidate. Otherwise it spends all the work that it is given."""
    context = goal.context
    return (
        not any(variable.sort in ("function", "matrix") for variable in context.variables)
        and all(
            fact.args[0].args[0].kind.name in ("integer", "natural", "outcome")
            for fact in context.facts
            if fact.op == "forall"
        )
        and not totals.are_nested(goal)
        and any(total.has(*_INDEXED) for total in totals.present(goal))
    )


def candidates(goal: ProofGoal) -> list[tuple[Term, ...]]:
    """Each gives, for each range, a statement about all terms."""
    found = (c for form in _forms(goal) for c in _candidates(goal, form))
    return list(dict.fromkeys(map(tuple, found if is_comparison(goal.formula) else _of_vectors(goal))))


def compare(goal: ProofGoal) -> Proof | None:
    if not (goal.is_inequality or goal.formula.op in ("eq", "loewner")):
        return None
    if not totals.present(goal) or goal.is_repeat(compare):
        return None
    goal.search.spend(6)
    found, seen, is_sampled = candidates(goal), set(), _is_sampled(goal)
    # The right one is often soon proved, so where samples do not dismiss the others, each first gets a little work.
    limits = [_GLANCE] * (not is_sampled and len(found) > 1 and goal.search.left > _GLANCE * len(found)) + [inf]
    for most, (place, universals) in product(limits, enumerate(found)):
        with goal.search.allowing(0.8 if is_sampled or most < inf else 0.5 / (len(found) - place), most):
            with totals.opening(goal):
                key = (most, *(_canonical_body(goal, universal) for universal in universals))
                if key in seen:
                    continue
                seen.add(key)
                lemmas = [goal.apply(rules.termwise, universal) for universal in universals]
            is_news = not all(lemma is None or goal.context.evident(lemma.formula) for lemma in lemmas)
            if is_news and (proof := goal.rewriting(compare, lemmas, 0.5)) is not None:
                return proof
    return None


def alike_totals(goal: ProofGoal) -> Proof | None:
    """Where the goal compares totals over one range that have suprema inside, go inside before any is estimated."""
    if goal.formula.op not in ("eq", "le", "ge") or not is_comparison(goal.formula) or goal.is_repeat(alike_totals):
        return None
    if not all(side.has("sup") and side.has(*totals.TOTALS) for side in goal.formula.args):
        return None
    form = as_written(goal, goal.formula)
    if not form.rest.is_zero or len({totals.ends_of(goal.context, total) for _, total in form.parts}) != 1:
        return None
    with totals.opening(goal):
        lemma = goal.apply(rules.termwise, *next(_candidates(goal, form)), share=0.8)
    return goal.rewriting(alike_totals, [lemma])


def under_logarithm(goal: ProofGoal) -> Proof | None:
    """Solve the goal for the logarithm of a total, and bound the total itself."""
    context = goal.context
    if not goal.is_inequality or not (present := set(totals.present(goal))):
        return None
    for atom in goal.gap.atoms:
        term = context.atoms[atom]
        if term.op == "exp" and term.args[0].op == "div" and not present.isdisjoint(term.walk()):
            return logarithms.of_goal(goal)  # a geometric mean
        if term.op == "log" and not present.isdisjoint(term.walk()):
            rest, *slopes = goal.gap.coefficients(atom)
            if len(slopes) == 1:
                sign = context.sign(slopes[0] / goal.gap.denominator)
                limit = make("exp", context.term(-rest / slopes[0]))
                if sign in (NEGATIVE, POSITIVE):
                    op = {"le": "ge", "lt": "gt"}.get(goal.formula.op, goal.formula.op)
                    sides = (term.args[0], limit) if sign == POSITIVE else (limit, term.args[0])
                    return goal.by_rule(rules.take_logs, make(op, *sides))
    return None


def _canonical_body(goal: ProofGoal, universal: Term) -> Term:
    """The normal form of the body, by which to recognise a statement that was tried already."""
    point, body = universal.args[0].args
    return at_point(goal.context, universal, point).canonical(body)
