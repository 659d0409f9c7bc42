"""Instances of a `forall`."""

from derive.kernel.logic import instance, integer, range_of
from derive.kernel.rules.rule import Theorem, given, require, rule
from derive.terms import Term
from derive.terms.kinds import OUTCOME


@rule
def specialise(universal: Term, point: Term) -> Theorem:
    """What holds for all holds for one."""
    require(universal.op == "forall", "it is no forall")
    bound, body = universal.args[0].args
    require((point.sort, point.dims) == (bound.sort, bound.dims), "the point has another shape")
    if any(term.op == "var" and term.kind == OUTCOME for term in body.walk()) and bound.kind != OUTCOME:
        # "For each z, almost surely" does not give "almost surely, at a random z".
        require(all(free.kind != OUTCOME for free in point.free), "the point is random")
    return given(universal, *_membership(bound, point), range_of(universal, point), instance(universal, point))


def _membership(bound: Term, point: Term) -> tuple[Term, ...]:
    match bound.kind.name:
        case "real" | "vector" | "matrix":
            return ()
        case "positive":
            return (point > 0,)
        case "nonnegative":
            return (point >= 0,)
        case "integer":
            return (integer(point),)
        case "natural":
            return integer(point), point >= 0
    require(point.op == "var" and point.kind == bound.kind, f"the point is not known to be {bound.kind.name}")
    return ()
