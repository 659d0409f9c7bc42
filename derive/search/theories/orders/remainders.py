"""Near a zero of order n, a smooth function of one quantity is of the order of the n-th power of the distance."""

from fractions import Fraction
from typing import NamedTuple

from derive.kernel.analysis.derivative import derivative
from derive.kernel.certificate import Lemma
from derive.kernel.definedness import conditions
from derive.kernel.logic import conjuncts
from derive.kernel.normal.context import Context
from derive.kernel.rule import NotApplicable
from derive.kernel.rules import rules
from derive.search.goal import ProofGoal
from derive.terms import ONE, ZERO, Term, fresh, having, literal, make, number, substitute

_CURVED = (*having("elementary"), "sqrt")
_HIGHEST_ORDER = 5
_RADII = (0, Fraction(1, 2), 1, 2, 4)


class Zero(NamedTuple):
    """The function vanishes to this order at the centre, and is taken at the point."""

    function: Term
    point: Term
    centre: Term
    order: Term


def zero_of(context: Context, term: Term) -> Zero | None:
    parts = [part for part in term.walk() if part.free and part.sort == "number"]
    if not any(
        p.op in _CURVED or (p.op == "pow" and (literal(p.args[1]) or Fraction(1)).denominator > 1) for p in parts
    ):
        return None
    t = fresh("t", "real", term.free)
    for point in sorted(parts[1:], key=lambda part: part.depth):
        if (body := substitute(term, {point: t})).free != (t,):
            continue
        for centre in (ZERO, ONE):
            slope, order = body, 0
            try:
                while order <= _HIGHEST_ORDER and _vanishes(context, substitute(slope, {t: centre})):
                    slope, order = derivative(slope, t), order + 1
            except NotApplicable:
                return None
            if 0 < order <= _HIGHEST_ORDER and context.evident(conditions(substitute(slope, {t: centre}))):
                return Zero(make("lambda", t, body), point, centre, number(order))
    return None


def _vanishes(context: Context, term: Term) -> bool:
    return context.evident(conditions(term)) and context.value(term).is_zero


def bounds(goal: ProofGoal, zero: Zero, wanted: list[Term]) -> list[Lemma]:
    """Where the point is not known to be near the centre, `wanted` gets a comparison that would bring it nearer."""
    ends = []
    for side, op, beyond in ((-1, "ge", "lt"), (1, "le", "gt")):
        edges = [number(zero.centre.value + side * radius) for radius in _RADII]
        if goal.context.evident(make(beyond, zero.point, edges[1])):
            return []
        known = [edge for edge in edges if goal.context.evident(make(op, zero.point, edge))]
        known = known or [edge for edge in edges[1:] if goal.prove(make(op, zero.point, edge), 0.1, 200)]
        ends += known[:1]
        if not known or known[0] not in edges[:2]:
            wanted.append(make(op, zero.point, edges[1]))
    goal.search.spend(10)
    lemma = goal.apply(rules.taylor_remainder, *zero, *ends, share=0.4) if len(ends) == 2 else None
    return [] if lemma is None else [Lemma(part, lemma.proof) for part in conjuncts(lemma.formula)]
