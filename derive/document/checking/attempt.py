"""Tries to prove one reading of a step: whole, with definitions written out, and with what both sides share cancelled."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.document.checking.cancel import cancelled, peelings
from derive.document.checking.facts import Fact
from derive.document.checking.premises import for_every_index, is_range, written_out
from derive.document.checking.trials import Trial, Trials, has_opaque, is_opaque
from derive.terms import Claim, Term
from derive.verdicts.decide import decide
from derive.verdicts.verdict import Options, Verdict

_DROPS = 3


class Proof(NamedTuple):
    result: Verdict
    """Proved or conditional."""
    used: list[Fact]
    peeled: bool = False


class Attempts:
    """All the work on one step, under one deadline."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.deadline = time.monotonic() + options.timeout
        self.trials = Trials(options.seed)
        self.last = Verdict("unknown")
        """What the prover said of the last whole step that it did not prove."""

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self.deadline

    def decide(self, statement: Term, hypotheses: Sequence[Term], effort: int = 0, thorough: bool = False) -> Verdict:
        """`thorough` adds the cross-check, and finds which hypotheses were needed."""
        options = self.options._replace(
            timeout=max(0.0, self.deadline - time.monotonic()) / 2,
            effort=effort,
            instances=self.options.instances * thorough,
            explain=thorough and bool(hypotheses),
        )
        claim = Claim(statement, tuple(hypotheses))
        result = decide(claim, options)._replace(claim=claim, explanation=())
        if result.verdict == "unknown" and result.conditions:
            return result._replace(verdict="conditional", message="")  # No point can be named in an opaque term.
        return result

    def trial(self, statement: Term, facts: Sequence[Fact], points: int = 8) -> Trial:
        return self.trials.one([fact.term for fact in facts], statement, points)

    def consistent(self, statement: Term, facts: Sequence[Fact]) -> list[Fact]:
        """The facts, without those that no point was found to satisfy along with the comments and the nearer ones."""
        if sum(self.trial(statement, facts, 2)):
            return list(facts)
        kept = [fact for fact in facts if fact.origin == "assume"]
        for fact in facts:
            if fact not in kept and sum(self.trial(fact.term, [*kept, fact], 2)):
                kept.append(fact)
        return kept

    def prove(self, statement: Term, facts: Sequence[Fact], effort: int) -> Proof | None:
        for goal, unfolded, hypotheses in self._ways(statement, facts):
            if self.expired:
                break
            if proof := self._whole(goal, hypotheses, effort) or self._peeled(goal, hypotheses, effort):
                return proof._replace(used=[*unfolded, *proof.used])
        return None

    def _ways(self, statement: Term, facts: Sequence[Fact]) -> Iterator[tuple[Term, list[Fact], list[Fact]]]:
        """The fewest hypotheses first: each way is a goal, the definitions written into it, and its hypotheses."""
        plain = [fact for fact in facts if fact.origin == "assume" or is_range(fact.term)]
        yield statement, [], [for_every_index(statement, fact) for fact in plain]
        goal, unfolded = written_out(statement, facts)
        if unfolded:
            yield goal, unfolded, [for_every_index(goal, fact) for fact in facts if fact not in unfolded]
        if len(plain) < len(facts):
            yield statement, [], [for_every_index(statement, fact) for fact in facts]

    def _whole(self, goal: Term, facts: list[Fact], effort: int, ranges: tuple[Term, ...] = ()) -> Proof | None:
        for _ in range(_DROPS):
            hypotheses = [*(fact.term for fact in facts), *ranges]
            trial = self.trials.one(hypotheses, goal, 6)
            if trial.failed and (effort or not _may_merge(goal)):
                return None
            shown = cancelled(goal) if has_opaque(goal) else goal
            result = self.decide(shown, hypotheses, effort, thorough=True)
            if result.verdict in ("proved", "conditional"):
                return Proof(result, [fact for fact in facts if fact.term in result.used])
            self.last = self.last if ranges else result
            # The text may be in another case by now, or be arguing by contradiction: its farthest word goes.
            conflict = [fact for fact in facts if fact.term in result.used and fact.origin != "assume"]
            if result.verdict != "vacuous" or not conflict:
                break
            facts = [fact for fact in facts if fact is not conflict[-1]]
        return None

    def _peeled(self, goal: Term, facts: list[Fact], effort: int) -> Proof | None:
        if effort or not any(is_opaque(part) or part.op in ("sum", "integral", "product") for part in goal.walk()):
            return None
        taken = Claim(goal, tuple(fact.term for fact in facts)).variables
        known: dict[Claim, Proof | None] = {}
        for claims in peelings(goal, taken):
            proofs = []
            for claim in claims:
                if claim not in known and not self.expired:
                    known[claim] = self._whole(claim.statement, facts, 0, claim.hypotheses)
                if not (proof := known.get(claim)):
                    break
                proofs.append(proof)
            else:
                return _joined(proofs)
        return None


def _may_merge(goal: Term) -> bool:
    """Whether two opaque terms, which the trials took to be unrelated, might be one."""
    heads = [(part.op, part.data) for part in cancelled(goal).walk() if is_opaque(part) and part.args]
    return len(set(heads)) < len(heads)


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
    return Proof(result, list(dict.fromkeys(fact for proof in proofs for fact in proof.used)), peeled=True)
