"""What is known, as polynomials that are nonnegative, positive or zero, each with the cone that says so."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from derive.kernel.certificate import Cone, Denial, Dominates, Lemma, Product, Signed, Sum
from derive.kernel.logic import SIGN_OF_GAP, is_comparison, negate
from derive.kernel.normal.context import Context
from derive.kernel.normal.value import UNIT, Value, total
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
    sign_of,
    times,
    within,
)
from derive.search.general import operators
from derive.search.goal import ProofGoal, atoms_within

_MOST_LEMMAS = 120
_HUGE = 300


class Constraint(NamedTuple):
    value: Value
    sign: Sign
    cone: Cone


@dataclass
class _Pools:
    """The results of the functions of the same names."""

    known: dict[Context, list[Constraint]] = field(default_factory=dict)
    lemmas: dict[ProofGoal, tuple[float, list[Lemma]]] = field(default_factory=dict)
    """With the work that was allowed for them. They are sought again once there is much more."""
    with_bounds: dict[ProofGoal, list[Constraint]] = field(default_factory=dict)
    with_lemmas: dict[ProofGoal, tuple[list[Lemma], list[Constraint]]] = field(default_factory=dict)


def is_huge(value: Value) -> bool:
    """Whether it is a long polynomial of high degree. One step on it would outlast any budget."""
    return len(value) > _HUGE and value.top.total_degree() > _HUGE


def sides(context: Context, polynomial: Value) -> tuple[Value, Value]:
    """x and y with polynomial = x - y, where y collects the terms that are evidently at most 0."""
    losses = [
        Value.monomial(monomial) * -number
        for monomial, number in polynomial.terms
        if within(context.term_sign(monomial, number), NONPOSITIVE)
    ]
    return polynomial + total(losses), total(losses)


def cleared(context: Context, value: Value, sign: Sign, cone: Cone) -> Constraint | None:
    """The same fact without its denominator and its strictly signed factors, or None if that is trivial."""
    if value.is_zero or sign == NONZERO:
        return None if within(NULL, sign) or sign == NONZERO else Constraint(value, POSITIVE, cone)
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
    return Constraint(context.reduce(rest), sign, Product((cone, Signed(UNIT / divisor))))


def core(goal: ProofGoal) -> Value:
    """The gap of an inequality without its strictly signed factors."""
    fact = cleared(goal.context, goal.gap, NONNEGATIVE, Signed(UNIT))
    return goal.gap.numerator if fact is None else fact.value


def _evident(context: Context, value: Value) -> Iterator[Constraint]:
    sign = context.sign(value)
    if len(value) > 1 and not within(context.termwise_sign(value), sign):
        if within(sign, NONNEGATIVE):
            yield Constraint(value, sign, Signed(value))
        elif within(sign, NONPOSITIVE):
            yield Constraint(-value, opposite(sign), Signed(-value))


def of_value(context: Context, value: Value, sign: Sign, cone: Cone) -> Iterator[Constraint]:
    """A signed value as facts: its factors of evident sign, and the product of the rest."""
    if not value.is_zero:
        for factor, _ in value.factors[1]:
            yield from _evident(context, factor)
    if (fact := cleared(context, value, sign, cone)) is not None and not within(
        context.termwise_sign(fact.value), fact.sign
    ):
        yield fact


def _without_root(context: Context, fact: Constraint) -> Iterator[Constraint]:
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


def _without_square(context: Context, fact: Constraint) -> Iterator[Constraint]:
    """From x**2 >= y**2 with x >= 0, that x >= y. The factor x + y may vanish, so it cannot be divided out."""
    factors = fact.value.factors[1] if fact.sign == NONNEGATIVE else []
    if [count for _, count in factors] != [1, 1]:
        return
    for (plus, _), _ in (factors, factors[::-1]):
        if len(plus) > 1 and within(context.termwise_sign(plus), NONNEGATIVE):
            minus, sizes = fact.value / plus, dict(plus.terms)
            scale = max((-number / sizes[m] for m, number in minus.terms if number < 0 and m in sizes), default=0)
            x = (minus + plus * scale) / 2
            if scale and within(context.sign(x), NONNEGATIVE):
                powers = Product((Signed(UNIT * scale), fact.cone))
                yield Constraint(minus, NONNEGATIVE, Dominates(Signed(x), x - minus, 2, powers))


def _with_consequences(context: Context, facts: list[Constraint]) -> list[Constraint]:
    squared = [other for fact in facts for other in _without_root(context, fact)] if context.reductions else []
    return [*facts, *squared, *(other for fact in facts for other in _without_square(context, fact))]


def denied(goal: ProofGoal) -> list[Constraint]:
    """The failure of the goal, as facts."""
    if not goal.is_inequality or is_huge(goal.gap):
        return []
    fact = cleared(goal.context, goal.context.gap(goal.formula), SIGN_OF_GAP[negate(goal.formula).op], Denial())
    return [] if fact is None else _with_consequences(goal.context, [fact])


def distinct(facts: Iterable[Constraint]) -> list[Constraint]:
    best: dict[str, Constraint] = {}
    for fact in facts:
        key = (fact.value / abs(fact.value.leading)).key if len(fact.value) else ""
        if key not in best or (best[key].sign == NONNEGATIVE and fact.sign != NONNEGATIVE):
            best[key] = fact
    return list(best.values())


def known(goal: ProofGoal) -> list[Constraint]:
    """The facts of the context."""
    context, cache = goal.context, goal.search.state(_Pools).known
    if context not in cache:
        facts: list[Constraint] = []
        for comparison in goal.comparisons:
            gap = context.gap(comparison)
            if gap.rational is None and not is_huge(gap):
                facts += of_value(context, gap, context.sign(gap), Signed(gap))
                if context.sign(gap) in (NEGATIVE, POSITIVE) and context.is_integer(gap):
                    facts += _evident(context, gap + (1 if context.sign(gap) == NEGATIVE else -1))
        cache[context] = distinct(_with_consequences(context, facts))
    return cache[context]


def of_lemmas(context: Context, lemmas: Iterable[Lemma]) -> list[Constraint]:
    facts = []
    for lemma in lemmas:
        if is_comparison(lemma.formula):
            gap = context.gap(lemma.formula)
            fact = None if is_huge(gap) else cleared(context, gap, SIGN_OF_GAP[lemma.formula.op], lemma)
            if fact is not None and not within(context.termwise_sign(fact.value), fact.sign):
                facts.append(fact)
    return facts


def lemmas(goal: ProofGoal) -> list[Lemma]:
    """The rule instances that the sources offer for this goal. Each source also sees the atoms of those before it."""
    search, cache = goal.search, goal.search.state(_Pools).lemmas
    if goal not in cache or search.left > 4 * cache[goal][0]:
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
        cache[goal] = allowed, list(found.values())
    return cache[goal][1]


def connected(goal: ProofGoal, facts: list[Constraint]) -> list[Constraint]:
    """The facts that share an atom with the goal, or with such a fact."""
    if not goal.gap.atoms:
        return facts
    reach = set(goal.own_atoms)
    kept: dict[int, Constraint] = {}
    atoms = [atoms_within(goal.context, [fact.value]) for fact in facts]
    while new := [k for k, own in enumerate(atoms) if k not in kept and (not own or not reach.isdisjoint(own))]:
        kept |= {k: facts[k] for k in new}
        reach.update(atom for k in new for atom in atoms[k])
    return list(kept.values())


def defining_bounds(goal: ProofGoal) -> Iterator[Lemma]:
    """What bounds each absolute value, extreme, floor, indicator or other function that is not elementary."""
    return operators.instances_at_values(goal, elementary=False)


def with_bounds(goal: ProofGoal) -> list[Constraint]:
    """The facts of the context that bear on the goal, and the bounds that define their atoms."""
    cache = goal.search.state(_Pools).with_bounds
    if goal not in cache:
        facts = known(goal) + of_lemmas(goal.context, defining_bounds(goal))
        cache[goal] = connected(goal, distinct(facts))
    return cache[goal]


def with_lemmas(goal: ProofGoal) -> list[Constraint]:
    """All that bears on the goal: the facts of the context and the rule instances."""
    offered, cache = lemmas(goal), goal.search.state(_Pools).with_lemmas
    if goal not in cache or cache[goal][0] is not offered:
        facts = connected(goal, distinct(known(goal) + of_lemmas(goal.context, offered)))
        cache[goal] = offered, facts
    return cache[goal][1]
