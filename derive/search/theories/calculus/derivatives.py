"""A derivative by the rules of differentiation, and at a kink by its definition."""

from derive.kernel.certificate import Lemma
from derive.kernel.logic import conjuncts, exists, is_comparison, negate
from derive.kernel.rule import NotApplicable
from derive.kernel.rules import notation, rules
from derive.search.general.cases import whether
from derive.search.goal import ProofGoal
from derive.search.theories.calculus import limits
from derive.search.theories.calculus.steps import Split, conclude, value_in
from derive.terms import Term


def evaluate(goal: ProofGoal, diff: Term) -> Lemma | None:
    try:
        premises = conjuncts(rules.differentiate(diff).premises[0])
    except NotApplicable:
        return None
    lacking = next((premise for premise in premises if goal.prove(premise, 0.4) is None), None)
    if lacking is None:
        return goal.apply(rules.differentiate, diff)
    if (is_comparison(lacking) or lacking.op == "or") and not goal.context.evident(negate(lacking)):
        raise Split(whether(lacking))
    if diff.dims:
        return None
    if exists(diff) in goal.context.facts:
        return goal.apply(rules.derivative_is_limit, diff)
    sides = [
        side
        for limit in (notation.from_right(diff), notation.from_left(diff))
        if (side := limits.expand(goal, limit)) is not None
    ]
    return conclude(goal, rules.derivative_as_limit, diff, value_in(sides[0]), known=sides) if len(sides) == 2 else None
