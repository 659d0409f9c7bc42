"""Tries to prove a step: whole, with definitions written out, and with what both sides share cancelled.

The prover is called only for what looks true on numbers, and with as few hypotheses as keep it looking so.
"""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.paper.check.facts import Fact
from derive.paper.check.functionals import EXISTENCE, as_finite_sums, truncated, with_constants_outside
from derive.paper.check.premises import (
    at_bound_points,
    for_every_index,
    instances,
    is_range,
    select,
    symbols,
    written_out,
)
from derive.paper.check.sides import cancelled, peelings
from derive.paper.check.steps import InternalError
from derive.paper.check.trials import Trial, Trials, is_opaque
from derive.terms import TRUE, Claim, InputError, Term, features, join, literal, make
from derive.verdicts.decide import decide
from derive.verdicts.limited import is_internal
from derive.verdicts.verdict import Options, Verdict

_PATIENCE = 2
"""A proof takes milliseconds and a failed search a hundred, so a step with no comments is given up after this many."""
_PARTIAL = ("div", "sqrt", "log", "pow", "inv", "msqrt", "tan", "factorial")


class Proof(NamedTuple):
    result: Verdict
    """Proved or conditional."""
    used: list[Fact]


class Goal(NamedTuple):
    statement: Term
    facts: list[Fact]
    unfolded: list[Fact]
    """The definitions that were written into the statement."""
    modelled: bool = False
    """Whether its opaque operators were rewritten, which serves to prove it and for nothing else."""
    conditions: tuple[Term, ...] = ()
    """What the rewriting takes for granted."""


def decide_or_raise(claim: Claim, options: Options) -> Verdict:
    """A fault in one attempt must not pass for a mere failure to prove."""
    result = decide(claim, options)
    if is_internal(result):
        raise InternalError(result.message)
    return result


class Attempts:
    """All the work on one step, under one deadline."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.deadline = time.monotonic() + options.timeout
        self.trials = Trials(options.seed)
        self._decided: dict[tuple[Claim, int], Verdict] = {}
        self.failures = 0
        self.last = Verdict("unknown")
        """What the prover said of the last whole step that it did not prove."""

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self.deadline

    def decide(self, statement: Term, hypotheses: Sequence[Term], effort: int = 0, thorough: bool = False) -> Verdict:
        """`thorough` adds the cross-check, and finds which hypotheses were needed."""
        options = self.options._replace(
            timeout=max(0.0, self.deadline - time.monotonic()) * 0.7,
            effort=effort,
            instances=self.options.instances * thorough,
            explain=thorough and (bool(hypotheses) or self.options.explain),
        )
        claim = Claim(statement, tuple(hypotheses))
        if (claim, effort) not in self._decided:
            self._decided[claim, effort] = result = decide_or_raise(claim, options)._replace(claim=claim)
            self.failures += result.verdict == "unknown" and not result.conditions
        result = self._decided[claim, effort]
        result = result if self.options.explain else result._replace(explanation=())
        if result.verdict == "unknown" and result.conditions and claim.features & features("opaque"):
            return result._replace(verdict="conditional", message="")  # No point can be named in an opaque term.
        return result

    def trial(self, statement: Term, facts: Sequence[Fact], points: int = 8, ranges: tuple[Term, ...] = ()) -> Trial:
        given = [fact.term for fact in facts if fact.origin == "assume" or not _is_endless(fact.term)]
        return self.trials.one([*given, *ranges], statement, points)

    def consistent(self, statement: Term, facts: Sequence[Fact]) -> list[Fact]:
        """The facts, without those that no point was found to satisfy along with the comments and the nearer ones.

        The text may be in another case by now, or be arguing by contradiction.
        """
        facts = [fact for fact in facts if _fits(statement, fact)]
        kept = [fact for fact in facts if fact.origin == "assume"]
        if len(kept) == len(facts) or any(self.trial(statement, facts, 2)) or any(self.trial(TRUE, facts, 2)):
            return list(facts)
        for fact in facts:
            if fact not in kept and any(self.trial(TRUE, [*kept, fact], 1)):
                kept.append(fact)
        return kept

    def goals(self, statement: Term, facts: Sequence[Fact]) -> Iterator[Goal]:
        """Ways to put the step, those with the fewest hypotheses first."""
        ranges = select(statement, [for_every_index(statement, fact) for fact in facts if is_range(fact.term)])
        yield (plain := self._goal(statement, ranges, []))
        comments = select(statement, [fact for fact in facts if fact.origin == "assume" or is_range(fact.term)])
        if len(comments) > len(ranges):
            yield self._goal(statement, comments, [])
        tidied = with_constants_outside(statement)
        if (summed := as_finite_sums(truncated(tidied))) is not statement:
            signs = [fact for fact in facts if is_range(fact.term)]
            limits = (EXISTENCE,) if summed is not tidied else ()
            yield self._goal(summed, select(statement, signs), [])._replace(modelled=True, conditions=limits)
        if self.trial(statement, plain.facts, 24).looks_true:
            return
        longer, unfolded = written_out(statement, facts)
        if unfolded:
            yield self._goal(longer, select(longer, [fact for fact in facts if fact not in unfolded]), unfolded)
        if len(chosen := select(statement, [*facts, *instances(statement, facts)])) > len(comments):
            yield self._goal(statement, chosen, [])

    def _goal(self, statement: Term, facts: list[Fact], unfolded: list[Fact]) -> Goal:
        return Goal(
            statement, self.consistent(statement, [for_every_index(statement, fact) for fact in facts]), unfolded
        )

    def prove(self, goal: Goal, effort: int) -> Proof | None:
        if self.expired:
            return None
        rest = cancelled(goal.statement)
        proof = None if effort else self._peeled(goal)
        partial = proof is not None or rest is not goal.statement
        proof = proof or self._whole(rest, goal.facts, effort)
        if proof is None and partial and effort == 2:
            proof, partial = self._whole(goal.statement, goal.facts, effort), False
        if proof and partial:
            proof = self._defined(goal, proof)
        if proof and goal.conditions:
            conditions = (*goal.conditions, *proof.result.conditions)
            proof = proof._replace(result=proof.result._replace(verdict="conditional", conditions=conditions))
        return proof and proof._replace(used=[*goal.unfolded, *proof.used])

    def completed(self, statement: Term, proof: Proof, facts: Sequence[Fact]) -> Proof:
        """A conditional proof, without the conditions that follow from hypotheses which its truth did not need."""
        wanted = join("and", [condition for condition in proof.result.conditions if condition is not EXISTENCE])
        known = self.consistent(wanted, select(wanted, facts))
        more = [fact for fact in known if fact not in proof.used and not is_range(fact.term)]
        if not any(fact.assumed or fact.origin == "assume" for fact in more):
            return proof
        given = [*proof.used, *(fact for fact in known if fact not in proof.used)]
        effort = int(any(fact.origin == "assume" for fact in more))
        used, missing = list(proof.used), []
        for condition in proof.result.conditions:
            hopeless = condition is EXISTENCE or self.trial(condition, given).failed
            result = None if hopeless else self.decide(condition, [fact.term for fact in given], effort, thorough=True)
            if result and result.verdict == "proved":
                used += [fact for fact in given if fact.term in result.used and fact not in used]
            else:
                missing.append(condition)
        # The point that was found need not meet the further hypotheses.
        verdict = "conditional" if missing else "proved"
        return Proof(proof.result._replace(verdict=verdict, conditions=tuple(missing), counterexample=None), used)

    def _defined(self, goal: Goal, proof: Proof) -> Proof:
        """Add the conditions for what was cancelled to be defined."""
        if not any(part.op in _PARTIAL and literal(part.args[-1]) is None for part in goal.statement.walk()):
            return proof
        facts = [fact for fact in goal.facts if is_range(fact.term) or fact in proof.used or fact.origin == "assume"]
        sides = join("and", [make("eq", side, side) for side in goal.statement.args[:2]])
        result = self.decide(sides, [fact.term for fact in facts], thorough=True)
        conditions = tuple(dict.fromkeys((*proof.result.conditions, *result.conditions)))
        used = [fact for fact in goal.facts if fact in proof.used or fact.term in result.used]
        return Proof(
            proof.result._replace(verdict="conditional" if conditions else "proved", conditions=conditions), used
        )

    def _whole(self, statement: Term, facts: list[Fact], effort: int, ranges: tuple[Term, ...] = ()) -> Proof | None:
        trial = self.trial(statement, facts, 8, ranges)
        commented = any(fact.origin == "assume" for fact in facts)
        plain = all(is_range(fact.term) for fact in facts)
        elementary = not statement.has("opaque", "integral")
        # Floats integrate too roughly to judge an equation between integrals.
        rough = not effort and plain and statement.op == "eq" and all(side.has("integral") for side in statement.args)
        if not (trial.looks_true or rough or (not trial.failed and (commented or (plain and elementary)))):
            return None
        series = any(part.op != "opaque" and is_opaque(part) for part in statement.walk())
        if (self.failures >= _PATIENCE or (series and not rough)) and not (commented or effort == 2):
            return None
        if effort < 2:
            facts = self._needed(statement, facts, ranges)
        result = self.decide(statement, [*(fact.term for fact in facts), *ranges], effort, thorough=True)
        if result.verdict in ("proved", "conditional"):
            return Proof(result, [fact for fact in facts if fact.term in result.used])
        self.last = self.last if ranges else result
        return None

    def _needed(self, statement: Term, facts: list[Fact], ranges: tuple[Term, ...]) -> list[Fact]:
        """Signs are kept, since a step may need them only to be defined."""
        for fact in reversed(facts):
            if not is_range(fact.term):
                fewer = [other for other in facts if other is not fact]
                facts = fewer if self.trial(statement, fewer, 12, ranges).looks_true else facts
        known = symbols(statement).union(
            statement.free, *(symbols(fact.term) for fact in facts if not is_range(fact.term))
        )
        return [
            fact for fact in facts if not is_range(fact.term) or symbols(fact.term) <= known or not symbols(fact.term)
        ]

    def _peeled(self, goal: Goal) -> Proof | None:
        if not goal.statement.has("opaque", "sum", "integral", "product"):
            return None
        taken = Claim(goal.statement, tuple(fact.term for fact in goal.facts)).variables
        known: dict[Claim, Proof | None] = {}
        tried = 0
        for claims in reversed(list(peelings(goal.statement, taken))):
            given = {claim: [at_bound_points(fact, claim, taken) for fact in goal.facts] for claim in claims}
            if any(self.trial(claim.statement, given[claim], 8, claim.hypotheses).failed for claim in claims):
                continue
            if (tried := tried + 1) > 2:
                break
            proofs = []
            for claim in claims:
                if claim not in known and not self.expired:
                    known[claim] = self._whole(claim.statement, given[claim], 0, claim.hypotheses)
                if not (proof := known.get(claim)):
                    break
                proofs.append(proof)
            else:
                return _joined(proofs)
        return None


def _fits(statement: Term, fact: Fact) -> bool:
    """The text may have used the name of a function for one of another sort."""
    try:
        Claim(statement, (fact.term,)).prepared()
    except InputError:
        return False
    return True


def _is_endless(fact: Term) -> bool:
    return fact.op == "forall" and len(fact.args) == 1 and fact.args[0].args[0].kind.name == "real"


def _joined(proofs: list[Proof]) -> Proof:
    results = [proof.result for proof in proofs]
    conditions = tuple(dict.fromkeys(condition for result in results for condition in result.conditions))
    result = Verdict(
        "conditional" if conditions else "proved",
        method=" and ".join(dict.fromkeys(["cancelling what the sides share", *(result.method for result in results)])),
        rests_on=tuple(dict.fromkeys(solver for result in results for solver in result.rests_on)),
        instances=min((result.instances for result in results), default=0),
        conditions=conditions,
    )
    return Proof(result, list(dict.fromkeys(fact for proof in proofs for fact in proof.used)))
