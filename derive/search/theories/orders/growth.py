"""Cuts for logarithms, exponentials and factorials. Throughout, u = log(q) >= 0 and v = log(r) >= 0."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from derive.kernel.algorithms.monomials import exponents
from derive.kernel.certificate import Lemma
from derive.kernel.rules import rules
from derive.search.theories.calculus.steps import conclude
from derive.search.theories.orders.constants import as_term
from derive.search.theories.orders.monomials import Ray
from derive.search.theories.orders.order import Order
from derive.terms import ONE, join, literal, make, number

_DEGREES = (1, 2, 10, 100, 1000, 10**5)
_MOST_RAISED = 12


def factorials(order: Order, ray: Ray) -> Iterator[None]:
    """n! lies above every exponential and (n/e)**n, and below n**n."""
    goal = order.goal
    for n in (term.args[0] for term in order.plain.written("factorial") if order.is_new("factorial", term)):
        rates = [term.args[0] for term in order.plain.written("pow") if term.args[1] is n and not term.args[0].free]
        lemmas = [
            *goal.instances(rules.falling_factorial, n, n)[:1],
            *goal.instances(rules.power_below_factorial, n, n),
        ]
        lemmas += goal.instances(rules.power_below_factorial, 3 * join("mul", rates), n)
        order.known.assume(lemmas)
        if order.plain.written("log"):
            order.known.assume(filter(None, (conclude(goal, rules.take_logs, x.formula, known=[x]) for x in lemmas)))
    yield


def roots(order: Order, ray: Ray) -> Iterator[None]:
    """1 <= q, and u <= n*q**(1/n) for the least n that cuts the ray."""
    for _, q in order.logarithms:
        order.known.add(ONE, q)
    yield
    for n in _DEGREES:
        for u, q in order.logarithms:
            is_cut = ray.slope(u) * n > ray.slope(q) and order.is_new(u, n)
            if is_cut and (lemma := order.goal.apply(rules.log_below_power, u, q, number(n), share=0.3)) is not None:
                order.known.add(*lemma.formula.args, reason=lemma)
        yield


def tangents(order: Order, ray: Ray) -> Iterator[None]:
    """(q - 1)/q <= u <= q - 1."""
    for u, q in order.logarithms:
        if order.is_new("tangents", u):
            excess = order.known.size(order.context.value(q - 1), nonnegative=True)
            order.known.add(u, excess, reason=order.goal.apply(rules.log_below_tangent, q, share=0.2))
            order.known.add(excess / q, u, reason=order.goal.apply(rules.log_below_tangent, 1 / q, share=0.2))
    yield


def transfer(order: Order, ray: Ray) -> Iterator[None]:
    """A bounded u gives a bounded q, and a q below a power of r gives an order between u and v."""
    goal, known, pairs = order.goal, order.known, order.logarithms
    for u, q in pairs:
        is_cut = ray.slope(u) <= 0 < ray.slope(q) and order.is_new("bounded", u)
        if is_cut and (found := order.inner_bound(u, ONE)) is not None:
            lemma = conclude(goal, rules.exponentiate, found.lemma.formula, known=[found.lemma])
            known.add(q, make("exp", as_term(found.constant)), reason=lemma)
            yield
    for u, q in pairs:
        slower = [(v, r) for v, r in pairs if ray.breaks(u, v)]
        for power in (1, 6) if slower and order.is_new("logarithms", u, *slower) else ():
            if (found := order.inner_bound(q, join("mul", [r for _, r in slower]) ** power)) is not None:
                constant = as_term(found.constant)
                logs = conclude(goal, rules.take_logs, found.lemma.formula, known=[found.lemma])
                terms = [1 * constant, *(power * v for v, _ in slower)]
                formula = u <= join("add", terms)
                if proof := known.follows(formula, logs, goal.apply(rules.log_below_tangent, constant)):
                    known.add(u, *terms, reason=Lemma(formula, proof))
                    yield
                break


def squares(order: Order, ray: Ray) -> Iterator[None]:
    """If u**2 is of the order of v, then q is below any power of r."""
    for (u, q), (v, r) in permutations(order.logarithms, 2):
        if ray.slope(q) > 0 and not ray.breaks(u**2, v):
            n = next((n for n in _DEGREES if ray.slope(q) * n > ray.slope(r)), 0)
            if n and order.is_new("squares", u, v, n) and (found := order.inner_bound(u**2, v)) is not None:
                args = u, q, v, r, as_term(found.constant), number(n)
                if lemma := conclude(order.goal, rules.square_outgrows, *args, known=[found.lemma]):
                    order.known.add(*lemma.formula.args, reason=lemma)
                    yield


def powers(order: Order, ray: Ray) -> Iterator[None]:
    """Raise the bounds on a base to the exponent that it has, where the constant may depend on that."""
    goal, known, value = order.goal, order.known, order.context.value
    for term in order.plain.written("pow"):
        base, power = term.args
        if literal(power) is None and known.allowed.covers(power) and order.is_new("powers", term):
            power = -power if order.context.evident(power < 0) else power
            known.meet(size := known.size(value(base)))
            inside = {part for part in exponents(size) if not known.bases[part]}
            for bound, reason in [*known.bounds.items(), *known.splits.items()][:_MOST_RAISED]:
                if any(not inside.isdisjoint(exponents(side)) for side in bound.args) and bound.args[0].op != "min":
                    proof = known.follows(bound, reason)
                    ready = [] if proof is None else [Lemma(bound, proof)]
                    if ready and (lemma := conclude(goal, rules.raise_bound, bound, power, known=ready)) is not None:
                        small, large = lemma.formula.args
                        parts = large.args if large.op == "add" else (large,)
                        known.add(*(known.size(value(side)) for side in (small, *parts)), reason=lemma)
    yield
