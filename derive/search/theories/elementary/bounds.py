"""Rule instances for the elementary atoms: what bounds each, and the tangents that compare two of a kind."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations

import flint

from derive.kernel.analysis.enclosure import enclose
from derive.kernel.certificate import Lemma
from derive.kernel.logic import ne
from derive.kernel.normal.value import Value
from derive.kernel.rules import rules
from derive.search.general import operators
from derive.search.goal import ProofGoal
from derive.search.loop import EVIDENT
from derive.search.theories.elementary import ranges
from derive.terms import PI, Term, having, make, number, substitute


def factorials(goal: ProofGoal) -> Iterator[Lemma]:
    counts = [term.args[0] for term in goal.atom_terms("factorial")][:4]
    for n in counts:
        yield from goal.instances(rules.factorial_monotone, number(0), n)
    for m, n in permutations(counts, 2):
        if goal.context.value(n - m).rational == 1:
            yield from goal.instances(rules.factorial_step, n)
        yield from goal.instances(rules.factorial_monotone, m, n)
        yield from goal.instances(rules.falling_factorial, n, n - m)


def constants(goal: ProofGoal) -> Iterator[Lemma]:
    """Rational bounds on the atoms that are numbers."""
    for atom in goal.atoms:
        term = goal.context.atoms[atom]
        if not term.free:
            with flint.ctx.workprec(64):
                ball = enclose(term, {})
            if ball.is_finite() and 1e-6 < abs(float(ball)) < 1e6:
                low = Fraction(int(float(ball) * 10**7 // 1), 10**7)
                bounds = (term > number(low), term < number(low + Fraction(1, 10**7)))
                yield from (Lemma(bound, EVIDENT) for bound in bounds if goal.context.evident(bound))


def exponents(goal: ProofGoal) -> list[Term]:
    """The u for which exp(u) is written, or is the exponential part of a monomial."""
    context, present = goal.context, set(goal.atoms)
    found = [t.args[0] for t in goal.written("exp") if present.intersection(context.value(t).atoms)]
    for value in [goal.gap, *map(context.gap, goal.comparisons)]:
        for monomial, _ in value.terms:
            part = Value.monomial(power for power in monomial if is_exponential(goal, power[0]))
            found += [make("log", context.term(part))] if part.atoms else []
    values = {
        value.primitive()[1].key + str(abs(value.leading)): value for value in map(context.value, found) if value.atoms
    }
    return [context.term(value) for value in values.values()]


def is_exponential(goal: ProofGoal, atom: int) -> bool:
    context = goal.context
    return (context.term(context.roots[atom][0]) if atom in context.roots else context.atoms[atom]).op == "exp"


def tangents(goal: ProofGoal) -> Iterator[Lemma]:
    """exp(u) >= 1 + u at differences of exponents, and log(u) <= u - 1 at quotients of arguments."""
    context, present = goal.context, set(goal.atoms)
    powers = exponents(goal)[:5] if goal.atom_terms("exp") else []
    for u in [*powers, *(a - b for a, b in combinations(powers, 2))]:
        strictly = goal.strict and context.evident(ne(u, 0))
        rule = rules.exp_strictly_above_tangent if strictly else rules.exp_above_tangent
        yield from (*goal.instances(rule, u), *goal.instances(rule, -u))
    logs = [*goal.written("log"), *goal.atom_terms("log")] if goal.atom_terms("log") else []
    inside = (context.canonical(term.args[0]) for term in logs if present.issuperset(context.value(term).atoms))
    arguments = list(dict.fromkeys(inside))[:5]
    quotients = [a / b for a, b in combinations(arguments, 2)]
    halved = [u * k for u in quotients[:3] for k in (2, Fraction(1, 2))] if goal.search.left > 300 else []
    for u in (u for u in (*arguments, *quotients, *halved) if u.free):
        strictly = goal.strict and context.evident(ne(u, 1))
        rule = rules.log_strictly_below_tangent if strictly else rules.log_below_tangent
        yield from (*goal.instances(rule, u), *goal.instances(rule, 1 / u))


def at_each_value(goal: ProofGoal) -> Iterator[Lemma]:
    return operators.instances_at_values(goal, elementary=True)


def circular(goal: ProofGoal) -> Iterator[Lemma]:
    atoms = goal.atom_terms(*having("sinusoid"))
    angles = [term.args[0] for term in atoms + goal.written(*having("sinusoid"))] if atoms else []
    for angle in list(dict.fromkeys(angles))[:5]:
        yield from goal.instances(rules.circle_bounds, angle)
        yield from goal.instances(rules.sine_below_angle, angle)
        for turned in (angle, -angle, angle + PI / 2, angle - PI / 2):
            yield from goal.instances(rules.sine_positive, turned) or goal.instances(rules.sine_nonnegative, turned)
    slopes = [term.args[0] for term in goal.atom_terms("atan")][:4]
    for x, y in combinations_with_replacement(slopes, 2) if len(slopes) > 1 else ():
        yield from (*goal.instances(rules.atan_addition, x, y), *goal.instances(rules.atan_addition, x, -y))


def monotonicity(goal: ProofGoal) -> Iterator[Lemma]:
    """Compare a value of an increasing function with those at the ends of its argument's range, and with others."""
    curved = [term for term in goal.atom_terms(*having("increasing")) if term.free][:6]
    if not curved:
        return
    for term in curved:
        x, *others = term.free
        for end in filter(None, ranges.constant_range(goal, x)) if not others and x.sort == "number" else ():
            there, rule = substitute(term, {x: end}), rules.increasing_function
            yield from goal.instances(rule, there, term) or goal.instances(rule, term, there)
    present = set(goal.atoms)
    ops = [op for op in having("increasing") if op != "log"]  # `tangents` compares logarithms
    written = [t for t in goal.written(*ops) if t.free and present.issuperset(goal.context.value(t).atoms)]
    for a, b in permutations(written[:3], 2):
        yield from goal.instances(rules.increasing_function, a, b, most=25)
