"""An order between totals, from one between their terms."""

from derive.kernel.certificate import Lemma
from derive.kernel.logic import for_all
from derive.kernel.normal.sums import linear_parts
from derive.kernel.rules import rules
from derive.search.goal import ProofGoal
from derive.search.theories.calculus.steps import conclude
from derive.search.theories.orders.constants import as_term
from derive.search.theories.orders.template import OPEN, with_constant
from derive.search.theories.sums import totals
from derive.terms import Term, at, join, substitute


def termwise_bound(goal: ProofGoal, total: Term, target: Term) -> tuple[Term, Lemma] | None:
    """A constant, and that the total is at most that times the target, whose other terms are spread over the range."""
    context = goal.context
    ends = totals.ends_of(context, total)
    point = totals.new_point(goal, ends)

    def is_alike(term: Term) -> bool:
        return term.op == total.op and not term.dims and totals.ends_of(context, term) == ends

    shares = [
        scale * at(piece.args[0], point) if is_alike(piece) else context.canonical(scale * piece / totals.count(ends))
        for scale, piece in linear_parts(target, lambda term: any(map(is_alike, term.walk())))
    ]
    template = for_all(point, at(total.args[0], point) <= OPEN * join("add", shares), *ends)
    with totals.opening(goal), goal.search.allowing(0.4):
        if (found := with_constant(goal.search, context, template)) is None:
            return None
    constant = as_term(found[0])
    universal = Lemma(substitute(template, {OPEN: constant}), found[1])
    lemma = conclude(goal, rules.termwise, universal.formula, known=[universal])
    return None if lemma is None else (constant, lemma)
