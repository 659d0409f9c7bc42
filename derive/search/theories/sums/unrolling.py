"""A recurrence F(k + 1) <= a*F(k) + c, unrolled at once.

Induction finds the same, but not where a is a formula that may be 0, as 1 - eta*mu is. A bound in terms of
exp comes from a**n <= exp(n*(a - 1)).
"""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.checker import at_point
from derive.kernel.logic import conjuncts
from derive.kernel.normal.binders import opened
from derive.kernel.normal.sums import separate
from derive.kernel.normal.value import total
from derive.kernel.rules import rules
from derive.search.general.universals import stepping
from derive.search.goal import ProofGoal
from derive.terms import Term, make, substitute


def _unrolled(goal: ProofGoal, fact: Term) -> Iterator[Lemma]:
    k, body = opened(fact.args[0], *goal.context.variables)
    relation = body.args[-1] if body.op == "or" else body
    if relation.op not in ("le", "ge"):
        return
    small, large = relation.args[:: 1 if relation.op == "le" else -1]
    context, before = at_point(goal.context, fact, k), substitute(small, {k: k - 1})
    old, new = (total(a * b for a, b in separate(context, context.value(x), k) if b.atoms) for x in (before, large))
    if old.is_zero or k in (rate := context.term(new / old)).free or not rate.free:
        return
    if k not in (rest := context.canonical(large - rate * before)).free:
        args = make("lambda", k, before), rate, rest, fact.args[1], context.canonical(fact.args[2] + 1)
        lemma = goal.apply(rules.unroll, *args, share=0.6)
        yield from (Lemma(part, lemma.proof) for part in conjuncts(lemma.formula)) if lemma else ()
        if lemma and goal.formula.has("exp"):
            yield from goal.instances(rules.power_below_exp, rate, args[4] - args[3])


def geometric(goal: ProofGoal) -> Proof | None:
    if not (goal.is_inequality and goal.formula.has("pow", "exp")) or goal.search.is_running(geometric):
        return None
    facts = [fact for fact in goal.context.facts if fact.op == "forall" and fact.args[1:] and stepping(fact)]
    with goal.search.running(geometric):
        lemmas = [lemma for fact in facts[:2] for lemma in _unrolled(goal, fact)]
        return goal.having(*lemmas) if lemmas else None
