"""Families of random variables: the facts about their members, identical laws, and the variance of a sum."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import eq, for_all, predicate, total_of
from derive.kernel.normal.binders import opened
from derive.kernel.normal.sums import linear_parts
from derive.kernel.rules import rules
from derive.search.general import universals
from derive.search.goal import ProofGoal
from derive.search.theories.conditioning.restating import by_equations
from derive.search.theories.sums import totals
from derive.terms import INTEGER_KINDS, Kind, Term, at, fresh, make, substitute, zero
from derive.terms.kinds import OUTCOME
from derive.terms.randomness import outcomes_in


def members_in_sight(goal: ProofGoal) -> Proof | None:
    """Take the facts about all the members of a random family at those that the goal reads."""
    if goal.formula.op == "forall" or goal.search.is_running(members_in_sight):
        return None
    kinds = [*INTEGER_KINDS] if universals.averaged_members(goal) else []
    kinds += (OUTCOME.name,) * goal.formula.has("redraw", "sum")
    facts = [fact for fact in goal.context.facts if fact.op == "forall" and fact.has(OUTCOME.name)]
    if sum(above.formula is goal.formula for above in goal.search.stack if members_in_sight in above.marks) > 1:
        return None
    if not (facts := [fact for fact in facts if fact.args[0].args[0].kind.name in kinds]):
        return None
    with goal.search.running(members_in_sight):
        pairs = [(fact, point) for fact in facts for point in universals.points(goal, fact)]
        pairs = [(fact, point) for fact, point in pairs if not goal.context.evident(at(fact.args[0], point))]
        lemmas = [lemma for pair in pairs for lemma in goal.instances(rules.specialise, *pair)]
    goal.closed = bool(lemmas)
    return goal.rewriting(members_in_sight, lemmas)


def _of_one_member(goal: ProofGoal) -> Iterator[tuple[Term, Term, Term]]:
    for fact in goal.context.facts:
        if fact.op == "forall" and fact.args[0].args[0].kind == OUTCOME:
            point, body = opened(fact.args[0])
            for entry in [term for term in body.walk() if term.op == "index" and term.args[2:] == (point,)][:1]:
                family, place = entry.args[:2]
                value = fresh("z", Kind(("real", "vector", "matrix")[len(entry.dims)], entry.dims), body.free)
                statement = substitute(body, {entry: value})
                if predicate("identically_distributed", family) in goal.context.facts and not place.free:
                    yield from [(family, place, make("lambda", value, statement))] * (point not in statement.free)


def alike(goal: ProofGoal) -> Proof | None:
    """What is said of the first member of an i.i.d. family holds of all."""
    if any(alike in above.marks for above in goal.search.stack) or goal.search.is_running(alike):
        return None
    with goal.search.running(alike):
        found = [*_of_one_member(goal)]
        lemmas = [lemma for args in found for lemma in goal.instances(rules.alike_almost_surely, *args)]
    goal.closed = bool(lemmas)
    return goal.rewriting(alike, lemmas)


def _factors(body: Term) -> tuple[str, Term, Term] | None:
    match body:
        case Term("pow", (base, Term("num") as power)) if power.value == 2:
            return ("inner", base.args[0], base.args[0]) if base.op in ("norm", "fronorm") else ("mul", base, base)
        case Term("mul" | "inner" | "outer", (left, right)):
            return body.op, left, right
        case Term("trace", (Term("matmul", (left, right)),)):
            return "inner", make("transpose", left), right
    return None


def _as_sum(point: Term, term: Term) -> Term | None:
    """The sum of which a term is an affine function."""
    pieces = [piece for _, piece in linear_parts(term, lambda part: point in part.free) if point in piece.free]
    total = totals.as_total(pieces[0]) if len(pieces) == 1 and pieces[0].op in ("sum", "matmul") else None
    return total if total is not None and total.op == "sum" else None


def _variances(goal: ProofGoal) -> Iterator[Lemma]:
    """The normal form takes a product of sums of matrices apart, so those are read as they are written."""
    written = [mean for mean in totals.written(goal) if mean.has("fronorm") and mean in goal.formula.walk()]
    for mean in [*totals.present(goal), *written]:
        point, body = opened(mean.args[0]) if mean.op == "mean" else (mean, mean)
        if (factors := _factors(body)) is None:
            continue
        left, right = (_as_sum(point, factor) for factor in factors[1:])
        if left and right and left.args[1:] == right.args[1:] and not any(map(outcomes_in, left.args[1:])):
            product = total_of(point, make(factors[0], left, right))
            with totals.opening(goal):
                lemma = goal.apply(rules.uncorrelated_terms, product, share=0.3)
            yield from [lemma] if lemma and not goal.context.evident(lemma.formula) else ()
            for total in dict.fromkeys([left, right]) if lemma else ():
                place, term = opened(total.args[0], point)
                centred = for_all(place, eq(total_of(point, term), zero(term.dims)), *total.args[1:])
                with totals.opening(goal):
                    yield from filter(None, [goal.apply(rules.termwise, centred, share=0.1)])


def uncorrelated(goal: ProofGoal) -> Proof | None:
    """The mean of a product of two sums, where the products of different terms have no covariance."""
    if goal.formula.op == "forall" or goal.search.is_running(uncorrelated):
        return None
    with goal.search.running(uncorrelated):
        lemmas = list(_variances(goal))
        goal.closed = bool(lemmas)
        return by_equations(goal, lemmas)
