"""Events with a quantifier, a supremum or a sum inside are compared as statements, so that those need not be opened."""

from __future__ import annotations

from itertools import product

from derive.kernel.certificate import Proof
from derive.kernel.logic import is_comparison
from derive.kernel.normal.sums import linear_parts
from derive.kernel.rules import rules
from derive.kernel.signs import NONNEGATIVE, NONPOSITIVE, Sign, within
from derive.search.goal import ProofGoal
from derive.search.theories.sums.termwise import excess
from derive.terms import Term

_BINDERS = ("forall", "sup", "sum")
_MOST_PAIRS = 4


def _measures_events(term: Term) -> bool:
    """Whether it is an indicator, a probability or a count."""
    return (term.args[0].args[1] if term.op in ("mean", "sum") else term).op == "indicator"


def _has_binder(term: Term) -> bool:
    return any(part.op == "indicator" and part.has(*_BINDERS) for part in term.walk())


def by_implication(goal: ProofGoal) -> Proof | None:
    """Show that an event on the smaller side implies one on the larger. For an equation, the converse too."""
    formula, context = goal.formula, goal.context
    is_apt = is_comparison(formula) and formula.has("indicator") and _has_binder(formula)
    if not is_apt or goal.is_repeat(by_implication):
        return None
    parts = linear_parts(excess(formula), lambda term: term.has("indicator"))

    def side(sign: Sign) -> list[Term]:
        return [t for weight, t in parts if _measures_events(t) and within(context.sign(context.value(weight)), sign)]

    pairs = [pair for pair in product(side(NONPOSITIVE), side(NONNEGATIVE)) if any(map(_has_binder, pair))]
    pairs += [pair[::-1] for pair in pairs if formula.op == "eq"]
    lemmas = [goal.apply(rules.implied_event, *pair, share=0.6) for pair in pairs[:_MOST_PAIRS]]
    return goal.rewriting(by_implication, filter(None, lemmas))
