"""A formula is proved with `lesssim(a, b)` in the place of each `a <= C*b`, so that every part and every case finds a
constant of its own. One that is at least all of these is put in afterwards."""

from collections.abc import Iterator
from dataclasses import replace

from derive.kernel.certificate import Apply, Both, Cases, Combine, Evident, Fix, Have, Otherwise, Proof
from derive.kernel.checker import at_point, suppose_others
from derive.kernel.logic import instance
from derive.kernel.normal.context import Context
from derive.kernel.rules import rules
from derive.search.loop import Search
from derive.search.theories.orders.constants import Bound, Constant, as_term, largest, surplus
from derive.terms import Term, make, opaque, rebuild

OPEN = make("exp", opaque("C", []))
"""Stands for the constant: positive, and free of variables."""


def with_constant(search: Search, context: Context, template: Term) -> tuple[Constant, Proof] | None:
    """A constant, and a proof of the formula with it in the place of OPEN."""
    goal = _with_orders(template)
    if (proof := search.prove(context, goal)) is None:
        return None
    constant = largest(bound.constant for bound in _bounds(proof))
    try:
        return constant, _filled(search, context, goal, proof, constant)
    except _Lacking:
        return None


class _Lacking(Exception):
    """A bound may not hold with the larger constant."""


def _with_orders(formula: Term) -> Term:
    match formula:
        case Term("le", (small, Term("mul", (constant, large)))) if constant is OPEN:
            return make("lesssim", small, large)
        case Term("and" | "or" | "forall" | "lambda", parts):
            return rebuild(formula, [_with_orders(part) for part in parts])
    return formula


def _bounds(proof: Proof | Bound) -> Iterator[Bound]:
    match proof:
        case Bound():
            yield proof
        case Both() | Cases():
            for part in proof.proofs:
                yield from _bounds(part)
        case Otherwise() | Fix() | Have():
            yield from _bounds(proof.proof)


def _filled(search: Search, context: Context, goal: Term, proof: Proof | Bound, constant: Constant) -> Proof:
    def filled(context: Context, goal: Term, proof: Proof) -> Proof:
        return _filled(search, context, goal, proof, constant)

    match proof:
        case Evident() if goal is (OPEN > 0) and len(constant) > 1:
            return Combine(surplus(constant, {}))
        case Bound() if as_term(proof.constant) is as_term(constant):
            return proof.proof
        case Bound():
            if (nonnegative := search.prove(context, proof.large >= 0)) is None:
                raise _Lacking
            args = proof.small, as_term(proof.constant), proof.large, as_term(constant)
            larger = Combine(surplus(constant, proof.constant, -1))
            return Apply(rules.larger_constant, args, (proof.proof, nonnegative, larger))
        case Both(proofs):
            return Both(tuple(filled(context, *pair) for pair in zip(goal.args, proofs, strict=True)))
        case Cases(disjunction, proofs):
            pairs = zip(disjunction.formula.args, proofs, strict=True)
            return Cases(disjunction, tuple(filled(context.assume(case), goal, part) for case, part in pairs))
        case Otherwise(place, rest):
            return replace(proof, proof=filled(suppose_others(context, goal, place), goal.args[place], rest))
        case Fix(point, rest):
            return replace(proof, proof=filled(at_point(context, goal, point), instance(goal, point), rest))
        case Have(lemmas, rest):
            return replace(proof, proof=filled(context.assume(*(lemma.formula for lemma in lemmas)), goal, rest))
    return proof
