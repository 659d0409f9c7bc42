"""Integrals against a measure are written as finite sums, so that all that is known of sums applies to them."""

from derive.kernel.certificate import Proof
from derive.kernel.logic import is_reserved
from derive.kernel.normal.sums import linear_parts
from derive.kernel.rules import rules
from derive.search.goal import ProofGoal
from derive.search.theories.ranges.existence import known_to_exist
from derive.terms import Term, at, having, substitute
from derive.terms.ranges import finite_range


def _share_measure(one: Term, other: Term) -> bool:
    bound = one.args[1].args[0]
    is_alike = one.op == other.op and bound.kind == other.args[1].args[0].kind and bound not in other.args[1].free
    return is_alike and at(other.args[1], bound) is one.args[1].args[1]


def _alike(goal: ProofGoal, integral: Term) -> list[Term]:
    return [other for other in known_to_exist(goal, integral.op) if _share_measure(integral, other)]


def as_sums(goal: ProofGoal) -> Proof | None:
    """One measure at a time: that of the first integral in the goal that is not yet a sum."""
    formula, facts = goal.formula, goal.context.facts
    if formula.op not in (*having("comparison"), "loewner") or not formula.has(*having("measure")):
        return None
    sums = (fact.args for fact in facts if fact.op == "eq" and fact.args[1].op == "sum")
    done = {integral: total for integral, total in sums if integral.op in having("measure")}
    integrals = [each for each in known_to_exist(goal, *having("measure")) if each not in done]
    if not integrals or integrals[0] not in formula.walk():
        restated = substitute(formula, done)
        return None if restated is formula else goal.having(goal.lemma(restated))
    first = integrals[0]
    ends = finite_range(first) if first.op == "sum_over" else None
    proof = goal.by_rule(rules.finite_support, formula, *_alike(goal, first), share=0.6 if ends else 1)
    return proof or (goal.by_rule(rules.finite_sum, first, *ends) if ends else None)


def existence(goal: ProofGoal) -> Proof | None:
    """A sum of finitely many terms, or a multiple of an integral that exists."""
    if not is_reserved(goal.formula, "exists") or (integral := goal.formula.args[0]).op not in having("measure"):
        return None
    if integral.op == "sum_over" and (ends := finite_range(integral)):
        return goal.by_rule(rules.finite_sum, integral, *ends)
    others = [other for other in _alike(goal, integral) if other.dims == integral.dims]
    rule = rules.integrable_multiple
    proofs = (goal.by_rule(rule, integral, other, _factor(integral) / _factor(other), share=0.5) for other in others)
    return next(filter(None, proofs), None)


def _factor(integral: Term) -> Term:
    bound, body = integral.args[0].args
    return linear_parts(body, lambda term: bound in term.free)[0][0]
