"""Notation that stands for another number each time it is written: O(n) - O(n) is not 0."""

import re
from itertools import count

from derive.terms.building import opaque, rebuild
from derive.terms.claim import Claim
from derive.terms.kinds import ANY_OUTCOME, RANDOM_KINDS
from derive.terms.tree import Term, number

ORDERS_OF_GROWTH = re.compile(r"(\\tilde\{)?(O|o|\\mathcal\{O\}|\\Omega|\\omega|\\Theta)\}?(_\{.*\})?")


def is_order_of_growth(term: Term) -> bool:
    return term.op == "opaque" and term.name.endswith("(#1)") and bool(ORDERS_OF_GROWTH.fullmatch(term.name[:-4]))


def orders_apart(claim: Claim) -> Claim:
    """The claim with hidden arguments in each O(...), so that it has a value of its own at each place where it is
    written, at each value of the variables that are bound around it, and at each outcome."""
    serial = count()
    is_random = any(formula.has("expect", "variance", "cov", "prob", *RANDOM_KINDS) for formula in claim.formulas)

    def apart(term: Term, varying: tuple[Term, ...]) -> Term:
        args = [apart(arg, (*varying, term.args[0]) if term.op == "lambda" else varying) for arg in term.args]
        if is_order_of_growth(term):
            return opaque(term.name, [*args, number(next(serial)), *varying], term.sort, term.dims)
        return rebuild(term, args)

    *hypotheses, statement = (apart(formula, (ANY_OUTCOME,) * is_random) for formula in claim.formulas)
    return Claim(statement, tuple(hypotheses))
