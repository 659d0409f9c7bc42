"""What is known, as polynomials that are nonnegative, positive or zero, each with the cone that says so."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from derive.kernel.certificate import Cone, Lemma, Product, Signed, Sum
from derive.kernel.context import Context
from derive.kernel.logic import SIGN_OF_GAP, is_comparison
from derive.kernel.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Sign,
    opposite,
    plus,
    raised,
    sign_of,
    times,
    within,
)
from derive.kernel.value import UNIT, Monomial, Value, total
from derive.search.goal import Goal, atoms_within

_MOST_LEMMAS = 120


class Fact(NamedTuple):
    value: Value
    sign: Sign
    cone: Cone


def monomial_sign(context: Context, monomial: Monomial) -> Sign:
    sign = POSITIVE
    for atom, exponent in monomial:
        sign = times(sign, raised(context.sign(Value.atom(atom)), exponent))
    return sign


def termwise_sign(context: Context, polynomial: Value) -> Sign:
    sign = NULL
    for monomial, number in polynomial.terms:
        if (sign := plus(sign, times(sign_of(number), monomial_sign(context, monomial)))) == ANY:
            break
    return sign


def sides(context: Context, polynomial: Value) -> tuple[Value, Value]:
    """x and y with polynomial = x - y, where y collects the terms that are evidently at most 0."""
    losses = [
        Value.monomial(monomial) * -number
        for monomial, number in polynomial.terms
        if within(times(sign_of(number), monomial_sign(context, monomial)), NONPOSITIVE)
    ]
    return polynomial + total(losses), total(losses)


def cleared(context: Context, value: Value, sign: Sign, cone: Cone) -> Fact | None:
    """The same fact without its denominator and its strictly signed factors, or None if nothing is left to say."""
    if value.is_zero or sign == NONZERO:
        return None if within(NULL, sign) or sign == NONZERO else Fact(value, POSITIVE, cone)
    number, factors = value.factors
    divisor, rest = Value.constant(number), UNIT
    for factor, count in factors:
        if context.sign(factor) in (NEGATIVE, POSITIVE):
            divisor *= factor**count
        elif count < 0:
            divisor, rest = divisor * factor ** (count - count % 2), rest * factor ** (count % 2)
        else:
            rest *= factor**count
    sign = times(sign, context.sign(divisor) & NONZERO)
    if within(sign, NONPOSITIVE) and sign != NULL:
        sign, divisor, rest = opposite(sign), -divisor, -rest
    if sign == ANY or (rest.rational is not None and sign & sign_of(rest.rational)):
        return None
    return Fact(context.reduce(rest), sign, Product((cone, Signed(UNIT / divisor))))


def _evident(context: Context, value: Value) -> Iterator[Fact]:
    sign = context.sign(value)
    if len(value) > 1 and not within(termwise_sign(context, value), sign):
        if within(sign, NONNEGATIVE):
            yield Fact(value, sign, Signed(value))
        elif within(sign, NONPOSITIVE):
            yield Fact(-value, opposite(sign), Signed(-value))


def of_value(context: Context, value: Value, sign: Sign, cone: Cone) -> Iterator[Fact]:
    """A signed value as facts: its factors of evident sign, and the product of the rest."""
    if not value.is_zero:
        for factor, _ in value.factors[1]:
            yield from _evident(context, factor)
    if (fact := cleared(context, value, sign, cone)) is not None and not within(
        termwise_sign(context, fact.value), fact.sign
    ):
        yield fact


def _without_root(context: Context, fact: Fact) -> Iterator[Fact]:
    """From x >= y >= 0, that x**q >= y**q, where this removes a q-th root."""
    roots = [atom for atom in fact.value.atoms if atom in context.reductions]
    if not roots or len(fact.value) > 30:
        return
    degree = context.reductions[roots[0]][1]
    x, y = sides(context, fact.value)
    if fact.sign == NULL and degree == 2:
        low, high = fact.value.coefficients(roots[-1])[:2]
        conjugate = low - high * Value.atom(roots[-1])
        cone: Cone = Product((fact.cone, Signed(conjugate)))
        yield from of_value(context, context.reduce(fact.value * conjugate), NULL, cone)
    elif not y.is_zero and degree <= 4:
        larger = Sum((fact.cone, Signed(y)))
        cone = Product(
            (fact.cone, Sum(tuple(Product((*[larger] * k, Signed(y ** (degree - 1 - k)))) for k in range(degree))))
        )
        value = context.reduce(x**degree - y**degree)
        if sum(atom in context.reductions for atom in value.atoms) <= len(roots):
            yield from of_value(context, value, fact.sign, cone)


def distinct(facts: Iterable[Fact]) -> list[Fact]:
    best: dict[str, Fact] = {}
    for fact in facts:
        key = (fact.value / abs(fact.value.leading)).key if len(fact.value) else ""
        if key not in best or (best[key].sign == NONNEGATIVE and fact.sign != NONNEGATIVE):
            best[key] = fact
    return list(best.values())


def known(goal: Goal) -> list[Fact]:
    """The facts of the context."""
    context, memory = goal.context, goal.search.memory
    if ("known", context) not in memory:
        facts = []
        for comparison in goal.comparisons:
            gap = context.gap(comparison)
            if gap.rational is None:
                facts += of_value(context, gap, context.sign(gap), Signed(gap))
                for shifted in (
                    (gap - 1, gap + 1) if comparison.op in ("lt", "gt", "ne") and context.is_integer(gap) else ()
                ):
                    facts += _evident(context, shifted) if not context.sign(gap) & NULL else ()
        facts += [squared for fact in facts for squared in _without_root(context, fact)]
        memory["known", context] = distinct(facts)
    found: list[Fact] = memory["known", context]
    return found


def of_lemmas(context: Context, lemmas: Iterable[Lemma]) -> list[Fact]:
    facts = []
    for lemma in lemmas:
        if is_comparison(lemma.formula):
            gap = context.gap(lemma.formula)
            fact = cleared(context, gap, SIGN_OF_GAP[lemma.formula.op], lemma)
            if fact is not None and not within(termwise_sign(context, fact.value), fact.sign):
                facts.append(fact)
    return facts


def lemmas(goal: Goal) -> list[Lemma]:
    """The rule instances that the sources offer for this goal. Each source also sees the atoms of those before it."""
    search, key = goal.search, ("lemmas", goal)
    if key not in search.memory or search.left > 4 * search.memory[key][0]:
        found: dict[object, Lemma] = {}
        before, allowed = goal.atoms, search.left
        try:
            for source in search.sources:
                with search.allowing(0.5):
                    new = [lemma for _, lemma in zip(range(_MOST_LEMMAS), source(goal), strict=False)]
                if new:
                    search.spend(2 * len(new))
                    found |= {lemma.formula: lemma for lemma in new}
                    gaps = [goal.context.gap(lemma.formula) for lemma in new if is_comparison(lemma.formula)]
                    goal.atoms = list(dict.fromkeys(goal.atoms + atoms_within(goal.context, gaps)))
        finally:
            goal.atoms = before
        search.memory[key] = allowed, list(found.values())
    result: list[Lemma] = search.memory[key][1]
    return result


def connected(goal: Goal, facts: list[Fact]) -> list[Fact]:
    """The facts that share an atom with the goal, or with such a fact."""
    if not goal.gap.atoms:
        return facts
    reach, kept = set(goal.own_atoms), {}
    while new := {
        k: fact
        for k, fact in enumerate(facts)
        if k not in kept and (not fact.value.atoms or reach.intersection(atoms_within(goal.context, [fact.value])))
    }:
        kept |= new
        reach.update(atoms_within(goal.context, [fact.value for fact in new.values()]))
    return list(kept.values())


def with_lemmas(goal: Goal) -> list[Fact]:
    """All that bears on the goal: the facts of the context and the rule instances."""
    offered = lemmas(goal)
    key = ("with_lemmas", goal)
    if goal.search.memory.get(key, (None,))[0] is not offered:
        facts = connected(goal, distinct(known(goal) + of_lemmas(goal.context, offered)))
        goal.search.memory[key] = offered, facts
    found: list[Fact] = goal.search.memory[key][1]
    return found
