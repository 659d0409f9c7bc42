"""Probabilities are means of indicators, so relations between events are proved outcome by outcome."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import for_all, is_comparison, negate
from derive.kernel.rules import rules
from derive.search.general import screen
from derive.search.general.cases import whether
from derive.search.goal import ProofGoal
from derive.search.theories.sums import totals
from derive.search.theories.sums.totals import Inside
from derive.terms import Term, join, make


def either_way(goal: ProofGoal) -> Proof | None:
    """An indicator is 1 or 0."""
    if not is_comparison(goal.formula):
        return None
    events = [term.args[0] for term in map(goal.context.atoms.__getitem__, goal.gap.atoms) if term.op == "indicator"]
    if not events or not is_comparison(events[0]):
        return None
    screen.screen(goal)
    was_false, goal.closed = goal.closed, True
    return None if was_false else goal.by_cases(whether(events[0]))


def at_outcome(goal: ProofGoal) -> Iterator[Inside]:
    return (inside for inside in totals.insides(goal) if not inside.ends)


def events_in(inside: Inside) -> list[Term]:
    indicators = inside.probe(inside.bodies).atom_terms("indicator")
    return [term.args[0] for term in indicators if is_comparison(term.args[0]) and inside.point in term.free]


def averaged(inside: Inside, relation: Term) -> list[Lemma]:
    with totals.opening(inside.goal):
        lemma = inside.goal.apply(rules.termwise, for_all(inside.point, relation), share=0.3, most=1500)
    return [] if lemma is None else [lemma]


def _unseen(events: list[Term], signs: list[list[float]]) -> Iterator[list[Term]]:
    """The lists of these events and their complements of which one occurs at each sampled point, shortest first."""
    for size in range(2, 5):
        for places in combinations(range(len(events)), size):
            seen = set(zip(*(signs[place] for place in places), strict=True))
            for pattern in product((1, -1), repeat=size):
                if pattern not in seen:
                    yield [negate(events[k]) if s > 0 else events[k] for k, s in zip(places, pattern, strict=True)]


def _linked(events: list[Term]) -> bool:
    """Whether each event shares a random variable with another."""
    variables = [{term for term in event.walk() if term.op == "index"} for event in events]
    return all(any(mine & other for other in variables if other is not mine) for mine in variables)


def clauses(goal: ProofGoal) -> Iterator[Lemma]:
    """Where one of a few events must occur, their probabilities add up to at least 1."""
    for inside in at_outcome(goal):
        events, found = events_in(inside)[:6], list[set[Term]]()
        if len(events) > 1:
            points = screen.samples(inside.probe(inside.bodies))
            for clause in _unseen(events, [points.signs(inside.context.gap(event)).tolist() for event in events]):
                if _linked(clause) and not any(known <= set(clause) for known in found) and goal.search.left:
                    lemmas = averaged(inside, join("add", [make("indicator", part) for part in clause]) >= 1)
                    found += [set(clause)] if lemmas else []
                    yield from lemmas
