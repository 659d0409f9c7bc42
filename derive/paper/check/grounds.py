"""The facts in force at a step, and the proofs of their own hypotheses that make them usable."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from derive.paper.check.attempt import Attempts
from derive.paper.check.convex.points import NamedPoints, usual_member
from derive.paper.check.differences import COMPARISONS
from derive.paper.check.facts import Fact, is_range
from derive.paper.check.instances import Application, applications, is_whole_definition
from derive.paper.check.premises import (
    fitting,
    ranges_of,
)
from derive.paper.check.steps import USUAL
from derive.paper.check.trials import has_opaque
from derive.paper.model.premises.context import Origin
from derive.terms import INTEGER_KINDS, InputError, Term

_HYPOTHESES = 8
"""How many hypotheses of lemmas one step may send to the prover."""


def _bounds_on(need: Term, facts: Sequence[Fact]) -> list[Fact]:
    """A bound on a symbol of the need, with what fits that bound. An index is in too many facts to pick one by."""
    bounds = [fact for fact in facts if fact.term.op in COMPARISONS and not is_range(fact.term)]
    first = next((fact for fact in bounds if any(side in need.free for side in fact.term.args)), None)
    return [first, *fitting(first.term, [fact for fact in facts if fact is not first], 2)] if first else []


class Grounds:
    """`usual` gives the usual ranges for the symbols of some terms."""

    def __init__(
        self, attempts: Attempts, facts: list[Fact], usual: Callable[[Sequence[Term]], Iterator[Fact]]
    ) -> None:
        self.attempts, self.facts, self.usual = attempts, facts, usual
        self.unmet: list[Term] = []
        """The hypotheses of cited results that were not proved."""
        self._tried = 0
        self._discharged = cache(self._discharge)

    def _forms(self, statement: Term, fact: Fact) -> list[Application]:
        found = applications(statement, fact) if fact.general else []
        # What is said of x_t says nothing of the x_t in a sum over t, unless it is said for every t.
        bound = {part.args[0] for part in statement.walk() if part.op == "lambda"} - set(statement.free)
        return found if found and bound & set(fact.term.free) else [*found, Application(fact._replace(general=()), ())]

    def signs(self, terms: Sequence[Term]) -> list[Fact]:
        signs = [fact for fact in self.facts if is_range(fact.term)]
        found = ranges_of(terms, signs)
        for term in terms:
            for fact in (fact for fact in signs if fact.general and fact.term.has("index", "call", "opaque")):
                found += filter(None, map(self._discharged, applications(term, fact)))
        return list({fact.term: fact for fact in [*self.usual(terms), *reversed(found)]}.values())[::-1]

    def _discharge(self, application: Application) -> Fact | None:
        fact = application.fact
        if any(map(self._never_holds, application.limits_at_ends)):
            return None
        support = list(fact.support)
        for need in fact.needs:
            proof = self._proof_of(need, application, fact)
            if proof is None and (proof := self._within_its_domain(need, application)) is None:
                self.unmet += [need] * fact.cited
                return None
            support += proof
        # The mark of a support shows that the range of a bound variable may have been used.
        support = support or ([fact._replace(needs=())] if fact.needs else [])
        with suppress(InputError):
            return application.closed(fact._replace(needs=(), support=tuple(support)))
        return None

    def _never_holds(self, limit: Term) -> bool:
        counts = [free >= 1 for free in limit.free if free.sort == "number" and free.kind.name in INTEGER_KINDS]
        (trial,) = self.attempts.trials.run(counts, [limit], 16)
        return trial.looks_false

    def _within_its_domain(self, need: Term, application: Application) -> list[Fact] | None:
        """A step that writes f(m) takes m to be where f was defined, unless it is defined in pieces or recursively."""
        definition = application.fact
        if not is_whole_definition(definition, self.facts) or application.binders:
            return None
        given = [fact.term for fact in (*fitting(need, self.facts, 3), *self.signs([need])) if not fact.needs]
        is_possible = (
            not set(need.free).isdisjoint(definition.term.args[0].free)
            and self.attempts.trials.run(given, [need], 16)[0].held
        )
        return [Fact(need, USUAL, Origin.USUAL)] if is_possible else None

    def _membership(self, need: Term) -> list[Fact] | None:
        """Why a point is in a set: it is the best there, a projection, or else a point like any other."""
        placing = [fact for fact in NamedPoints(need, self.facts, lambda each: each.fact).facts if not fact.needs]
        given = [fact for fact in placing if fact.origin is not Origin.USUAL and need.args[1] in fact.term.free]
        if given and self.attempts.decide(need, [fact.term for fact in given]).verdict == "proved":
            return given
        return [usual] if (usual := usual_member(need, self.facts)) else None

    def _proof_of(self, need: Term, application: Application, owner: Fact) -> list[Fact] | None:
        bound = {binder.args[0].args[0] for binder in application.binders}
        others = [
            each.fact
            for fact in self.facts
            if fact.source != owner.source
            for each in self._forms(need, fact)
            if not each.fact.needs and not each.binders and (fact.general or not bound & set(fact.term.free))
            if each.fact.term is not fact.term or not (bound & set(fact.term.free)) - set(fact.general)
        ]
        if same := [fact for fact in others if fact.term is need]:
            return same[:1]
        if need.op == "in":
            return self._membership(need)
        self._tried += 1
        if self._tried > _HYPOTHESES or self.attempts.expired:
            return None
        given = fitting(need, others, 3) or _bounds_on(need, others)
        terms = [need, *(fact.term for fact in given)]
        given += [*ranges_of(terms, others), *(fact for fact in self.usual(terms) if not bound & set(fact.term.free))]
        hypotheses = [*(fact.term for fact in given), *application.ranges]
        trial = self.attempts.trials.one(hypotheses, need)
        if trial.failed:
            return None
        effort = int(trial.looks_true and not any(map(has_opaque, (need, *hypotheses))))
        failures, result = self.attempts.failures, self.attempts.decide(need, hypotheses, effort, thorough=True)
        self.attempts.failures = failures
        return [fact for fact in given if fact.term in result.used] if result.verdict == "proved" else None
