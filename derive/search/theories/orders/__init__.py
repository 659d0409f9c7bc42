"""Orders: bounds up to a constant, which the proof makes explicit."""

from derive.kernel.certificate import Proof
from derive.kernel.meaning import Meaning
from derive.kernel.normal.context import Context
from derive.search.loop import Search
from derive.search.theories.orders.constants import Allowed, as_term
from derive.search.theories.orders.template import OPEN, with_constant
from derive.terms import Term


def prove(search: Search, context: Context, meaning: Meaning) -> tuple[Term, Proof] | None:
    """A constant, and a proof of `meaning.statement(constant)`."""
    allowed = search.state(Allowed)
    allowed.context, allowed.assumed, allowed.fixed = context, meaning.usable_constants, meaning.fixed or ()
    found = with_constant(search, context, meaning.statement(OPEN))
    return found and (as_term(found[0]), found[1])
