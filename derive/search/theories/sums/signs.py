"""Signs of all the terms of a total: those that the normal form asked for, and that they vanish if the total does."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from derive.kernel.certificate import Proof
from derive.kernel.logic import for_all, is_comparison
from derive.kernel.normal.binders import enter
from derive.kernel.normal.context import Doubt
from derive.kernel.rules import rules
from derive.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Sign, within
from derive.search.general import universals
from derive.search.general.nesting import Nesting
from derive.search.general.structure import answers
from derive.search.goal import ProofGoal
from derive.search.theories.sums import totals


@dataclass
class _TermSigns:
    """The work that has failed on each doubt, by its value, the signs wanted and the number of universal facts."""

    failed: dict[tuple[str, tuple[Sign, ...], int], float] = field(default_factory=dict)


def _doubts(goal: ProofGoal) -> Iterator[Doubt]:
    context = goal.context
    if doubts := [doubt for doubt in context.doubts.values() if doubt.binders]:
        own = {*totals.present(goal), *totals.written(goal), *goal.written("product")}
        yield from (doubt for doubt in doubts if doubt.binders[0][0] in own)
    # A total that is divided by, or stands under a logarithm, gets its sign from its terms.
    asked = {doubt.value.key for doubt in context.doubts.values() if not doubt.binders}
    for total in [total for total in totals.present(goal) if total.op in totals.TOTALS and not total.dims]:
        inner, point, body = enter(context, total)
        if (value := context.value(total)).key in asked and context.sign(value) & NULL:
            yield Doubt(inner.value(body), (POSITIVE, NONNEGATIVE), ((total, inner, point),))
        for divisor, _ in inner.value(body).denominator.factors[1]:
            if inner.sign(divisor) == NONZERO:
                yield Doubt(divisor, (POSITIVE, NEGATIVE), ((total, inner, point),))


def of_terms(goal: ProofGoal) -> Proof | None:
    if goal.formula.op == "forall" or goal.search.is_running(of_terms):
        return None
    known = sum(fact.op == "forall" for fact in goal.context.facts)
    if not known and not goal.context.doubts:
        return None
    around, failed, lemmas = goal.search.state(Nesting).totals, goal.search.state(_TermSigns).failed, []
    for doubt in [doubt for doubt in _doubts(goal) if doubt.binders[0][0] not in around][:12]:
        most = 60 + goal.search.left / (40 if doubt.enough == (NONNEGATIVE, NONPOSITIVE) else 8)
        key = (doubt.value.key, doubt.enough, known)
        inner = doubt.binders[-1][1]
        if most <= 2 * failed.get(key, 0) or within(inner.sign(doubt.value), doubt.enough[0]):
            continue
        formulas = [formula for formula in answers(inner, doubt) if not inner.evident(formula)]
        for binder, _, point in reversed(doubt.binders):
            formulas = [for_all(point, formula, *binder.args[1:]) for formula in formulas]
        with goal.search.running(of_terms), totals.opening(goal):
            lemma = next(filter(None, (goal.lemma(formula, 0.5, most) for formula in formulas)), None)
        if lemma is None:
            failed[key] = most
        elif lemma.formula not in goal.context.facts:
            lemmas.append(lemma)
    goal.closed = bool(lemmas)
    return goal.having(*lemmas)


def of_entries(goal: ProofGoal) -> Proof | None:
    """For a goal with entries and no totals, replace the universal facts by their instances at those entries."""
    facts = [fact for fact in goal.context.facts if fact.op == "forall"]
    if not facts or not is_comparison(goal.formula) or totals.present(goal):
        return None
    if not all(universals.is_pointwise(goal, fact) for fact in facts) or goal.is_repeat(universals.assume_instances):
        return None
    lemmas = [lemma for lemma in universals.instances(goal) if not goal.context.evident(lemma.formula)]
    goal.closed = bool(lemmas)
    return goal.rewriting(universals.assume_instances, lemmas)


def vanishing(goal: ProofGoal) -> Proof | None:
    """If a total of nonnegative terms is known to be 0, so is each term."""
    context = goal.context
    if not any(atom.op in totals.TOTALS for atom in context.definitions) or goal.is_repeat(vanishing):
        return None
    zeros = [total for total in totals.written(goal) + totals.nested(goal) if not total.dims]
    zeros = [total for total in dict.fromkeys(zeros) if context.value(total).is_zero]
    found = [(total, *enter(context, total)) for total in zeros]
    signed = [total for total, inner, _, body in found if inner.sign(inner.value(body)) == NONNEGATIVE]
    with totals.opening(goal):
        lemmas = [lemma for total in signed for lemma in goal.instances(rules.vanishing_terms, total)]
    return goal.rewriting(vanishing, lemmas)
