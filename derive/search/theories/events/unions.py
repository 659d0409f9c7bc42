"""The union bound over a family of events, and probabilities that are conditional on an event."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from derive.kernel.certificate import Have, Lemma, Proof
from derive.kernel.logic import is_comparison, negate, total_of
from derive.kernel.normal.binders import opened
from derive.kernel.rules import notation, rules
from derive.search.goal import ProofGoal
from derive.search.theories.calculus.series import partial_sum
from derive.search.theories.sums import totals
from derive.search.theories.sums.termwise import excess
from derive.terms import Term, having, make, substitute
from derive.terms.operators.sets import is_finite_set
from derive.terms.ranges import integer_ends, range_parts


def _probability(point: Term, event: Term) -> Term:
    return total_of(point, make("indicator", event))


def _is_probability(term: Term) -> bool:
    return term.op == "mean" and term.args[0].args[1].op == "indicator"


def _adds_probabilities(total: Term) -> bool:
    return _is_probability(total.args[0].args[1])


def _event(probability: Term) -> tuple[Term, Term]:
    point, indicator = probability.args[0].args
    return point, indicator.args[0]


def _bounded(relation: Term) -> tuple[Term, Term] | None:
    """The probability of a bad event, and the bound that a relation puts on it."""
    if relation.op not in having("inequality"):
        return None
    small, large = relation.args[:: 1 if relation.op in ("le", "lt") else -1]
    if _is_probability(large) and not _is_probability(small):
        point, event = _event(large)
        return _probability(point, negate(event)), 1 - small
    return (small, large) if _is_probability(small) else None


def _families(goal: ProofGoal) -> Iterator[tuple[Term, Term]]:
    """Sums of probabilities, each with a bound on it: those whose terms a fact bounds, and those that are written."""
    for fact in [fact for fact in goal.context.facts if fact.op == "forall"]:
        function, *ends = fact.args
        place, parts = function.args[0], function.args[1].flattened("or")
        regions = [part.args[0].args[1] for part in parts if part.op == "not" and part.args[0].op == "in"]
        if (found := _bounded(parts[-1])) and ends and len(parts) == 1:
            yield total_of(place, found[0], *ends), total_of(place, found[1], *ends)
        elif found and place.kind.name == "integer" and regions and is_finite_set(regions[0]):
            chance, bound = (notation.sum_on(make("lambda", place, side), regions[0]) for side in found)
            yield chance, bound
    yield from ((total, total) for total in goal.written("sum") if _adds_probabilities(total))


def _union(goal: ProofGoal, chance: Term, family: Term) -> Lemma | None:
    place, each = family.args[0].args
    if family.args[2].op != "card" or (member := make("member", family.args[2].args[0], place)) not in each.walk():
        return goal.apply(rules.union_bound, chance, family, share=0.4)
    point, event = _event(each)
    events = make("lambda", place, make("lambda", point, substitute(event, {member: place})))
    return goal.apply(rules.union_bound_on_set, chance, events, member.args[0], share=0.4)


def _own_family(point: Term, event: Term) -> Iterator[Term]:
    """The sum of the probabilities of the events of which this one is the union, by its form."""
    if event.op == "not" and (universal := event.args[0]).op == "forall" and universal.args[1:]:
        place, body = opened(universal.args[0], point)
        yield total_of(place, _probability(point, negate(body)), *universal.args[1:])
    for extreme in (term for term in event.walk() if term.op == "sup" and event.op in having("inequality")):
        if ends := integer_ends(extreme):
            place, body, _ = range_parts(extreme)
            if place not in event.free:
                yield total_of(place, _probability(point, substitute(event, {extreme: body})), *ends)


def union_bound(goal: ProofGoal) -> Proof | None:
    """Bound the probability of an event, or of its complement, by a sum. Then prove the goal with that in its place."""
    if not goal.is_inequality or goal.search.is_running(union_bound):
        return None
    for chance in [term for term in totals.written(goal) if _is_probability(term) and term in goal.formula.walk()][:2]:
        point, event = _event(chance)
        gain = substitute(excess(goal.formula), {chance: chance + 1}) - excess(goal.formula)
        is_good = goal.context.evident(gain > 0)
        bad = negate(event) if is_good else event
        families = dict.fromkeys([*_families(goal), *((total, total) for total in _own_family(point, bad))])
        for family, bound in list(families)[:3]:
            with goal.search.running(union_bound):
                with totals.opening(goal):
                    union = _union(goal, _probability(point, bad), family)
                rest = union and goal.lemma(substitute(goal.formula, {chance: 1 - bound if is_good else bound}), 0.6)
                if rest and (proof := goal.having(union, rest, goal.lemma(family <= bound, 0.5))) is not None:
                    return proof
    return None


def countable_union(goal: ProofGoal) -> Proof | None:
    """Bound a probability by a series of probabilities that is written."""
    if not goal.is_inequality or not goal.formula.has("limit") or goal.is_repeat(countable_union):
        return None
    series = [term for term in goal.written("limit") if (total := partial_sum(term)) and _adds_probabilities(total)]
    chances = [term for term in goal.written("mean") if _is_probability(term) and term in goal.formula.walk()]
    bounds = (goal.apply(rules.countable_union, *pair, share=0.6) for pair in product(chances[:2], series[:2]))
    return goal.rewriting(countable_union, [next(filter(None, bounds), None)])


def _cleared(goal: ProofGoal, relation: Term) -> Term | None:
    """The relation times the probability of the event that one of its sides is conditional on."""
    for side, other in (relation.args, relation.args[::-1]):
        if side.op == "div" and _is_probability(given := side.args[1]) and goal.context.evident(given > 0):
            sides = side.args[0], other * given
            return make(relation.op, *(sides if side is relation.args[0] else sides[::-1]))
    return None


def clear_conditions(goal: ProofGoal) -> Proof | None:
    """A bound on a mean given an event is linear in the means once it is multiplied out."""
    if not is_comparison(goal.formula) or goal.search.is_running(clear_conditions):
        return None
    facts = [cleared for fact in goal.comparisons if fact.op != "ne" and (cleared := _cleared(goal, fact)) is not None]
    own = _cleared(goal, goal.formula)
    if not facts and own is None:
        return None
    with goal.search.running(clear_conditions):
        known = tuple(filter(None, (goal.lemma(fact, 0.1, 60) for fact in facts)))
        formula = goal.formula if own is None else own
        proof = goal.search.prove(goal.context.assume(*(lemma.formula for lemma in known)), formula)
        return proof and goal.having(Lemma(formula, Have(known, proof)))
