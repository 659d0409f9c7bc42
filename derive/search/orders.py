"""The constant of a claimed order."""

from derive.kernel.certificate import Proof
from derive.kernel.context import Context
from derive.kernel.meaning import Meaning
from derive.search.loop import Search
from derive.terms import ONE, Term


def prove(search: Search, context: Context, meaning: Meaning) -> tuple[Term, Proof] | None:
    """A constant, and a proof of `meaning.statement(constant)`."""
    proof = search.prove(context, meaning.statement(ONE))
    return None if proof is None else (ONE, proof)
