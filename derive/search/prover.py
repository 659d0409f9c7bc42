"""A claim as three goals: that it is true where defined, that it is defined, and that its hypotheses conflict."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from math import lcm
from typing import NamedTuple

from derive.kernel.certificate import Certificate, Lemma, Proof
from derive.kernel.checker import MALFORMED, Rejected, check
from derive.kernel.logic import Unsupported, conjuncts, is_reserved, negate
from derive.kernel.meaning import Meaning
from derive.kernel.normal.context import Context
from derive.kernel.normal.elementary import FINEST_GRAIN
from derive.kernel.verification import hypotheses_of
from derive.search.loop import OutOfTime
from derive.search.schedule import search_for
from derive.search.theories import orders
from derive.terms import FALSE, ONE, Claim, InputError, Term, features, literal

_ROOTS = features("sqrt", "pow")
_REFUSALS = (Rejected, Unsupported, InputError, *MALFORMED)


class Checked(NamedTuple):
    """A proof that the kernel has accepted."""

    context: Context
    goal: Term
    proof: Proof
    rests_on: list[str]
    work: float = 0.0
    """About what it took to find the proof. One that was offered took none."""


def _grain(claim: Claim) -> dict[Term, int]:
    """The degrees of the roots taken of each variable. Knowing them from the start saves reading the facts twice."""
    degrees: dict[Term, int] = {}
    stack = [(formula, 1) for formula in claim.formulas]
    while stack:
        term, degree = stack.pop()
        if term.op == "var" and degree > 1:
            degrees[term] = lcm(degrees.get(term, 1), degree)
        elif term.op == "sqrt":
            stack.append((term.args[0], 2 * degree))
        elif term.op == "pow" and (power := literal(term.args[1])) is not None:
            stack.append((term.args[0], (power / degree).denominator))
        elif term.op in ("mul", "div") or (term.features & _ROOTS and term.op != "lambda"):
            stack += [(arg, degree if term.op in ("mul", "div") else 1) for arg in term.args]
    return {x: degree for x, degree in degrees.items() if degree <= FINEST_GRAIN}


class Prover:
    """Each call may spend `work`, and takes up where the one before left off. The proofs in an `offered` certificate
    are tried before any search."""

    def __init__(self, claim: Claim, offered: Certificate | None = None) -> None:
        self.meaning = Meaning(claim)
        self.search = search_for(claim.features)()
        self.grain = tuple(_grain(claim).items())
        self.context = hypotheses_of(self.meaning, self.grain)
        self.statement = self.meaning.statement()
        self.constant = ONE
        """The constant of the claimed orders, once they are proved."""
        self.conditions: list[Checked] = []
        self.missing = list(conjuncts(self.meaning.defined))
        """The conditions for the statement to be defined that have not been proved."""
        self._in_vain = 0.0
        self._offers: dict[Term, Proof] = {}
        if offered:
            with suppress(*_REFUSALS):
                self._take(offered)

    def _take(self, offered: Certificate) -> None:
        self._offers = {lemma.formula: lemma.proof for lemma in offered.conditions}
        self.statement, self.constant = self.meaning.statement(offered.constant), offered.constant
        self._offers[FALSE if offered.verdict == "vacuous" else self.statement] = offered.proof

    def _offered(self, context: Context, goal: Term) -> Checked | None:
        if (proof := self._offers.pop(goal, None)) is not None:
            with suppress(*_REFUSALS):
                return Checked(context, goal, proof, check(context, goal, proof))
        return None

    def _checked(
        self, context: Context, find: Callable[[], Lemma | None], work: float, deadline: float
    ) -> Checked | None:
        self.search.limit, self.search.deadline = self.search.spent + work, deadline
        try:
            lemma = find()
        except OutOfTime:
            return None
        if lemma is None:
            self._in_vain += work
            return None
        rests_on = check(context, lemma.formula, lemma.proof)
        return Checked(context, lemma.formula, lemma.proof, rests_on, self._in_vain + self.search.spent)

    def _prove(self, context: Context, goal: Term, work: float, deadline: float) -> Checked | None:
        offered = self._offered(context, goal)
        return offered or self._checked(context, lambda: self.search.lemma(context, goal), work, deadline)

    def truth(self, work: float, deadline: float) -> Checked | None:
        if self.meaning.fixed is not None:
            offered = self._offered(self.context, self.statement)
            return offered or self._checked(self.context, self._with_constant, work, deadline)
        return self._prove(self.context, self.statement, work, deadline)

    def _with_constant(self) -> Lemma | None:
        found = orders.prove(self.search, self.context, self.meaning)
        if found is None:
            return None
        self.constant, proof = found
        return Lemma(self.meaning.statement(self.constant), proof)

    def conflict(self, work: float, deadline: float) -> Checked | None:
        return self._prove(self.context, FALSE, work, deadline)

    def definedness(self, work: float, deadline: float) -> bool:
        """Prove each condition from the hypotheses and the conditions before it. Returns whether none is missing."""
        context = self.context
        for place, condition in enumerate(self._not_evident):
            context = context.assume(self._not_evident[place - 1]) if place else context
            if condition in self.missing and (checked := self._prove(context, condition, work, deadline)) is not None:
                self.missing.remove(condition)
                self.conditions.append(checked)
        return not self.missing

    @cached_property
    def _not_evident(self) -> tuple[Term, ...]:
        self.missing = [condition for condition in self.missing if not self.context.evident(condition)]
        return tuple(self.missing)

    def certificate(self, verdict: str, proof: Proof) -> Certificate:
        conditions = tuple(Lemma(checked.goal, checked.proof) for checked in self.conditions if verdict != "vacuous")
        return Certificate(verdict, proof, conditions, self.constant, self.grain)

    def never_defined(self, work: float, deadline: float) -> Checked | None:
        """A proof that an integral or a derivative of the statement exists at no point."""
        needed = [
            part for part in self.missing if is_reserved(part, "exists") and part.args[0].op in ("integral", "diff")
        ]
        return next(filter(None, (self._prove(self.context, negate(part), work, deadline) for part in needed)), None)

    def impossible(self, work: float, deadline: float) -> list[Term]:
        """The missing conditions that fail everywhere, as `k != 0` for all k from 0 to n does."""

        def conflicts(condition: Term) -> bool:
            return condition.has("forall") and bool(self._prove(self.context.assume(condition), FALSE, work, deadline))

        return [part for part in self.missing if self.context.evident(negate(part)) or conflicts(part)]

    def needed_hypotheses(self, proofs: list[Checked], deadline: float) -> list[int]:
        """The places of the hypotheses without which the certificates no longer check."""
        hypotheses, root = self.meaning.hypotheses, self.context
        needed = list(range(len(hypotheses)))
        for place in reversed(range(len(hypotheses))):
            if time.monotonic() > deadline:
                break
            fewer = [k for k in needed if k != place]
            context = Context(root.atoms, root.letters, dict(self.grain)).assume(
                *self.meaning.implicit, *(hypotheses[k] for k in fewer), points=self.meaning.claim.variables
            )
            try:
                for checked in proofs:
                    if check(context, checked.goal, checked.proof):
                        return needed  # a solver does not say what it used
                    context = context if checked is proofs[0] else context.assume(checked.goal)
                if proofs[0].goal is FALSE or self.missing or context.evident(self.meaning.defined):
                    needed = fewer
            except Rejected:
                continue
        return needed
