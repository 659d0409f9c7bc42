"""What a document takes for granted: that the suprema, means, integrals and series which a step writes exist."""

from collections.abc import Iterator

from derive.terms import OO, RANDOM_KINDS, Term, having, literal, make

_MAY_DIVERGE = (*having("restricted"), "integral")


def taken_to_exist(formula: Term) -> Iterator[Term]:
    """Hypotheses `Finite(e)`. There is none for what the statement says to be finite, or compares with oo."""
    match formula:
        case Term("and", parts):
            yield from (found for part in parts for found in taken_to_exist(part))
        case Term("implies", (premise, conclusion)):
            yield from (make("implies", premise, found) for found in taken_to_exist(conclusion))
        case Term("forall", (Term("lambda", (bound, body)), *ends)):
            yield from (make("forall", make("lambda", bound, found), *ends) for found in taken_to_exist(body))
        case Term(op, sides) if op in having("relation") and OO not in sides and -OO not in sides:
            yield from (found for side in sides for found in _within(side))
            if all(side.has("limit") for side in sides):  # With a limit on one side alone, that it exists is the point.
                yield from (make("finite", limit) for side in sides for limit in side.outermost("limit", "two_sided"))


def _within(term: Term) -> Iterator[Term]:
    is_endless = term.op in ("sum", "product") and any(end.has("oo") for end in term.args[1:])
    if term.op in _MAY_DIVERGE or is_endless or (term.op in having("average") and _may_be_unbounded(term)):
        yield make("finite", term)
    elif term.op in ("sum", "product"):
        (bound, body), ends = term.args[0].args, term.args[1:]
        yield from (make("forall", make("lambda", bound, found), *ends) for found in _within(body))
    elif term.op != "lambda":
        yield from (found for arg in term.args for found in _within(arg))


def _may_be_unbounded(mean: Term) -> bool:
    """Random variables are bounded, and so is what is made of them with no pole and no endless range."""

    def is_pole(part: Term) -> bool:
        is_root = part.op == "pow" and (literal(part.args[1]) or -1) < 0
        place = part.args[part.op == "div"] if is_root or part.op in ("div", "log", "tan") else None
        return place is not None and place.has(*RANDOM_KINDS)

    unbounded = (*having("restricted"), "gradient")
    return mean.op != "prob" and mean.sort != "truth" and (mean.has(*unbounded) or any(map(is_pole, mean.walk())))
