"""The summands of a relation's sides. They serve to filter steps and to find slips, and no verdict rests on them."""

from derive.terms import Term, join, make, zero


def summands(term: Term, negated: bool = False) -> list[Term]:
    if term.op == "add":
        return [part for arg in term.args for part in summands(arg, negated)]
    if term.op == "neg":
        return summands(term.args[0], not negated)
    return [-term if negated else term]


def _unshared(left: list[Term], right: list[Term]) -> tuple[list[Term], list[Term], list[Term]]:
    left, right, shared = list(left), list(right), []
    for term in list(left):
        if term in right:
            left.remove(term)
            right.remove(term)
            shared.append(term)
    return left, right, shared


def cancelled(relation: Term) -> Term:
    """The same relation without the summands that stand on both sides."""
    if relation.op not in ("eq", "le", "lt", "ge", "gt"):
        return relation
    left, right, shared = _unshared(summands(relation.args[0]), summands(relation.args[1]))
    if not shared:
        return relation
    nothing = zero(relation.args[0].dims)
    return make(relation.op, join("add", left or [nothing]), join("add", right or [nothing]))
