"""Compare high powers of sums by their bases and exponents, since their expansions have thousands of terms."""

from math import comb

from derive.kernel.certificate import Combine, Cone, Product, Proof, Signed, Sum
from derive.kernel.normal.sums import linear_parts
from derive.kernel.normal.value import UNIT
from derive.kernel.rules import rules
from derive.search.goal import ProofGoal
from derive.terms import Term, features, join, literal, make

_MANY_TERMS = 50
_POWERS = features("pow")


def _is_high(term: Term) -> bool:
    if term.op != "pow" or term.args[0].op != "add" or (exponent := literal(term.args[1]) or 0) < 3:
        return False
    return exponent > 12 or comb(int(exponent) + len(term.args[0].flattened("add")) - 1, int(exponent)) > _MANY_TERMS


def _has_high(term: Term) -> bool:
    return bool(term.features & _POWERS) and any(map(_is_high, term.walk()))


def _split(side: Term) -> tuple[Term, Term, Term] | None:
    """c, p and r, where the side is c*p + r, and p is the only high power in it."""
    parts = linear_parts(side, _has_high)
    high = [(scale, piece) for scale, piece in parts if _has_high(piece)]
    rest = join("add", [scale * piece for scale, piece in parts if not _has_high(piece)])
    return (*high[0], rest) if len(high) == 1 and _is_high(high[0][1]) else None


def high_powers(goal: ProofGoal) -> Proof | None:
    if not goal.is_inequality or not _has_high(goal.formula):
        return None
    rising = goal.formula.op in ("le", "lt")
    small, large = map(_split, goal.formula.args[:: 1 if rising else -1])
    if small is None or large is None:
        return None
    (a, p, r), (b, q, s) = small, large
    goal.closed = len(goal.gap) > max(_MANY_TERMS**2, goal.allowed)  # the later methods would go through every term
    # The larger side less the smaller is a*(q - p) + (b - a)*q + (s - r).
    for first, last in (("lt", "ge"), ("le", "gt")) if goal.strict else (("le", "ge"),):
        order = goal.apply(rules.monotone_power, make(first, p, q), share=0.5)
        if order is not None and order.formula is goal.formula:
            return order.proof
        scale = order and goal.lemma(make("gt" if first == "lt" else "ge", a, 0), 0.3)
        rest = scale and goal.lemma(make(last, s, r), 0.5)
        if order and scale and rest:
            parts: list[Cone] = [Product((Signed(-UNIT), scale, order)), rest]
            if not goal.context.value(b - a).is_zero:
                more, base = goal.lemma(b >= a, 0.3), goal.lemma(q.args[0] >= 0, 0.3)
                if more is None or base is None or (count := literal(q.args[1]) or 0) != int(count):
                    return None
                parts.append(Product((more, *[base] * int(count))))
            return Combine(Product((Signed(-UNIT if rising else UNIT), Sum(tuple(parts)))))
    return None
