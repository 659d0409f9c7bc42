"""Notation that stands for another number each time it is written: O(n) - O(n) is not 0."""

import re
from itertools import count

from derive.terms.claim import Claim
from derive.terms.operators import opaque, rebuild
from derive.terms.tree import Term, number

ORDERS_OF_GROWTH = re.compile(r"(\\tilde\{)?(O|o|\\mathcal\{O\}|\\Omega|\\omega|\\Theta)\}?(_\{.*\})?")


def orders_apart(claim: Claim) -> Claim:
    """The claim with a hidden argument of its own in each O(...), so that no two are taken to be equal."""
    serial = count()

    def apart(term: Term) -> Term:
        args = [apart(arg) for arg in term.args]
        if term.op == "opaque" and term.name.endswith("(#1)") and ORDERS_OF_GROWTH.fullmatch(term.name[:-4]):
            return opaque(term.name, [*args, number(next(serial))], term.sort, term.dims)
        return rebuild(term, args)

    return Claim(apart(claim.statement), tuple(map(apart, claim.hypotheses)))
