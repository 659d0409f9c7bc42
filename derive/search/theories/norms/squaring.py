"""A bound on one length by a product is a bound on its square, in which the inner products are linear."""

from derive.kernel.certificate import Combine, Dominates, Product, Proof, Signed
from derive.kernel.normal.value import UNIT
from derive.search.general import gram
from derive.search.goal import ProofGoal
from derive.terms import Term, having, make


def _lengths(term: Term) -> list[Term] | None:
    """The factors that are lengths or roots of forms; None if one is inside anything but a product."""
    if term.op in having("euclidean") or (term.op == "sqrt" and any(part.dims for part in term.walk())):
        return [term]
    if term.op in ("mul", "div"):
        parts = [_lengths(arg) for arg in term.args]
        return None if None in parts else [length for part in parts for length in part or ()]
    if term.op == "abs" and term.args[0].op == "inner":
        return []
    return None if term.has("norm", "inner", "call") else []


def squared(goal: ProofGoal) -> Proof | None:
    if not goal.is_inequality or not goal.context.letters.terms:
        return None
    rising = goal.formula.op in ("lt", "le")
    smaller, larger = goal.formula.args if rising else goal.formula.args[::-1]
    below, above = _lengths(smaller), _lengths(larger)
    if below is None or above is None or not any(gram.is_unsquared(goal, length) for length in below + above):
        return None
    if larger.has("opnorm", "fronorm"):
        return None  # the bounds on products are for the lengths themselves
    if (sign := goal.lemma(larger >= 0, 0.2)) is None:
        return None
    if (squares := goal.lemma(make("gt" if goal.strict else "ge", larger**2, smaller**2))) is None:
        return None
    cone = Dominates(sign, goal.context.value(smaller), 2, squares)
    return Combine(Product((Signed(-UNIT), cone)) if rising else cone)
