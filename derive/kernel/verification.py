"""From a claim and its certificate to a verdict. This is the one place that says which goals a verdict needs."""

from collections.abc import Iterable

from derive.kernel.certificate import Certificate, Evident
from derive.kernel.checker import ProofChecker, Rejected
from derive.kernel.logic import conjuncts
from derive.kernel.meaning import Meaning
from derive.kernel.normal.context import Context
from derive.kernel.normal.elementary import FINEST_GRAIN
from derive.terms import FALSE, Term


def hypotheses_of(meaning: Meaning, grain: Iterable[tuple[Term, int]]) -> Context:
    """A fresh context in which the hypotheses of a claim hold."""
    context = Context(grain={x: degree for x, degree in grain if degree in range(1, FINEST_GRAIN + 1)})
    return context.assume(*meaning.implicit, *meaning.hypotheses, points=meaning.claim.variables)


def verify(
    meaning: Meaning, certificate: Certificate, root: Context | None = None, checker: ProofChecker | None = None
) -> list[str]:
    """Raise Rejected unless the certificate gives the claim its verdict. Returns the solvers that it rests on.

    `root` is a context from `hypotheses_of` that has the normal forms at hand already.
    """
    root = context = root or hypotheses_of(meaning, certificate.grain)
    if certificate.verdict not in ("proved", "conditional", "vacuous"):
        raise Rejected(f"no certificate shows that a claim is {certificate.verdict}")
    goal = FALSE if certificate.verdict == "vacuous" else meaning.statement(certificate.constant)
    checker = checker or ProofChecker()
    checker.check(root, goal, certificate.proof)
    if certificate.verdict == "proved":
        proofs = {lemma.formula: lemma.proof for lemma in certificate.conditions}
        for condition in conjuncts(meaning.defined):
            checker.check(context if condition in proofs else root, condition, proofs.get(condition, Evident()))
            if proofs.pop(condition, None) and proofs:
                context = context.assume(condition)
    return sorted(checker.trusted)
