"""One claim, one verdict. The numeric side and the prover take turns, each turn longer than the last."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from derive.kernel.certificate import Certificate
from derive.kernel.checker import MALFORMED, Rejected
from derive.kernel.logic import Unsupported
from derive.kernel.verification import verify
from derive.numeric import Explorer, lacks_value
from derive.numeric.crosscheck import CrossCheck
from derive.search.export import standing_alone, with_terms
from derive.search.prover import Checked, Prover
from derive.terms import FALSE, Claim, InputError, Term, features, having
from derive.terms.counterexample import Counterexample
from derive.terms.inexact import orders_apart
from derive.verdicts import explanation
from derive.verdicts.conditions import may_well_fail, readable_conditions
from derive.verdicts.existence import taken_to_exist
from derive.verdicts.verdict import Options, Verdict
from derive.verdicts.wording import plain, point

# The effort of the numeric side, and the work that the prover gets after it. Each effort has two turns.
_TURNS = ((0, 150), (0, 700), (1, 3_000), (1, 12_000), (2, 45_000), (2, 150_000))
_OPAQUE = features("opaque")
_UNBOUNDED = having("restricted", "local")


_MOST_PAUSED = 3
_COSTLY = 25
"""The work past which checking a certificate is much quicker than finding it again."""


@dataclass
class Findings:
    """What decides a claim with no search. `decide` checks what it is given, as it does any proposal, and leaves here
    what took long to find."""

    certificate: Certificate | None = None
    point: tuple[tuple[Any, Any], ...] | None = None
    """The coordinates of a counterexample."""
    are_new: bool = False


def decide(claim: Claim, options: Options = Options(), findings: Findings | None = None) -> Verdict:  # noqa: B008
    """Decide a claim in this process. The searches watch the time limit; only a worker can enforce it."""
    start = time.perf_counter()
    try:
        verdict = _decided(claim, options, findings)
    except InputError as error:
        verdict = Verdict("error", str(error))
    except Rejected as error:
        verdict = Verdict("error", f"internal error: the kernel rejected a certificate: {error}")
    return verdict._replace(seconds=time.perf_counter() - start)


_paused: ContextVar[dict[tuple[Claim, Options], _Decision]] = ContextVar("paused")


@contextmanager
def resuming() -> Iterator[None]:
    """Meanwhile, a claim that is asked again with more effort does not repeat the turns that it has had in vain."""
    token = _paused.set({})
    try:
        yield
    finally:
        _paused.reset(token)


def _decided(claim: Claim, options: Options, findings: Findings | None) -> Verdict:
    paused, key = _paused.get({}), (claim, options._replace(timeout=0.0, effort=0, brief=False))
    decision = paused.pop(key, None)
    is_offered = findings and (findings.certificate or findings.point)
    if decision and decision.turn < len(_turns(options)) and not is_offered:
        decision.options, decision.findings, decision.deadline = options, findings, time.monotonic() + options.timeout
    else:
        decision = _Decision(claim, options, findings)
    verdict = decision.run()
    if verdict.verdict == "unknown" and decision.truth is None and decision.turn == len(_turns(options)):
        paused[key] = decision
        if len(paused) > _MOST_PAUSED:
            del paused[next(iter(paused))]
    return verdict


def _turns(options: Options) -> tuple[tuple[int, int], ...]:
    return _TURNS[: 2 * (options.effort + 1) - options.brief]


class _Decision:
    def __init__(self, claim: Claim, options: Options, findings: Findings | None) -> None:
        self.written, self.claim, self.options, self.findings = claim, claim.prepared(), options, findings
        if claim.features & _OPAQUE and not options.orders_alike:
            self.claim = orders_apart(self.claim)
        self.taken = tuple(dict.fromkeys(taken_to_exist(self.claim.statement))) if options.existence else ()
        """Further hypotheses of the prover's. The numeric side passes over the points where they fail."""
        self.deadline = time.monotonic() + options.timeout
        self.explorer = Explorer(self.claim, options.seed)
        self.truth: Checked | None = None
        self.unsupported = ""
        self.turn = 0
        """How many turns it has had."""

    @cached_property
    def prover(self) -> Prover:
        return Prover(self._with_taken(self.claim), self.findings.certificate if self.findings else None)

    def _with_taken(self, claim: Claim) -> Claim:
        return claim._replace(hypotheses=claim.hypotheses + self.taken) if self.taken else claim

    def run(self) -> Verdict:
        if found := self._offered_point():
            return self._refuted(found)
        for effort, work in _turns(self.options)[self.turn :]:
            if time.monotonic() > self.deadline:
                break
            explores = (effort == 0 or self.turn % 2 == 0) and self.truth is None
            self.turn += 1
            if explores and (found := self.explorer.counterexample(effort, self._share(0.4))):
                return self._refuted(found)
            try:
                if not self.unsupported and (verdict := self._prove(effort, work)) is not None:
                    return verdict
            except Unsupported as error:
                self.unsupported = str(error)
        return self._proved() if self.truth is not None and not self.prover.missing else self._unknown()

    def _offered_point(self) -> Counterexample | None:
        if self.findings and self.findings.point:
            with suppress(*MALFORMED):
                return self.explorer.failure_at(dict(self.findings.point), self._share(0.4))
        return None

    def _refuted(self, found: Counterexample) -> Verdict:
        if self.findings and "prover" in vars(self) and not found.parameter:
            self.findings.point, self.findings.certificate, self.findings.are_new = found.coordinates, None, True
        return Verdict("refuted", counterexample=found, conditions=self._lacking())

    def _share(self, part: float) -> float:
        now = time.monotonic()
        return now + part * (self.deadline - now)

    def _prove(self, effort: int, work: int) -> Verdict | None:
        prover, explorer, deadline = self.prover, self.explorer, self._share(0.9)
        self.truth = self.truth or prover.truth(work, deadline)
        while prover.search.proposals:
            if found := explorer.try_point(prover.search.proposals.pop()):
                return self._refuted(found)
        if self.taken and self.truth and not self._may_exist(max(work // 3, _TURNS[1][1])):
            return self._taking_nothing()
        if self.truth is None and effort and not self.options.conflicts:
            return None
        possible = not prover.context.absurd and self._possible(effort)
        # A supremum among the hypotheses says more than it shows: that its body is defined on all of its range.
        share = 1 if self.truth and any(each.has(*_UNBOUNDED) for each in self.claim.hypotheses) else 3
        absurd = self.truth if self.claim.statement is FALSE else None
        # A document asks only whether a proof rests on a conflict.
        is_asked = bool(self.truth) or not self.options.existence
        if self.truth and not (self.options.vacuity or self.options.conflicts):
            is_asked = prover.context.absurd or bool(absurd)
        if not possible and is_asked and (conflict := absurd or prover.conflict(work / share, self._share(0.5))):
            return self._taking_nothing() if self.taken else self._from_proof("vacuous", [conflict])
        if self.truth is None:
            return None
        if prover.definedness(work, deadline):
            is_settled = possible or effort == 2 or not self.options.vacuity or self.agreement.count
            return self._proved() if is_settled else None
        found = explorer.undefined_point(effort, self._share(0.4), prover.missing)
        is_last = effort >= min(1, self.options.effort) and work >= _TURNS[1][1]
        lacks_bound = is_last and any(may_well_fail(condition, self.claim.hypotheses) for condition in prover.missing)
        if found or lacks_bound or (possible and prover.never_defined(work, deadline)):
            impossible = prover.impossible(_TURNS[1][1], deadline)
            return self._from_proof("conditional", [self.truth])._replace(
                counterexample=found,
                conditions=readable_conditions(prover.context, impossible or prover.missing),
                is_defined_nowhere=bool(impossible),
            )
        return None

    @cached_property
    def _where_taken(self) -> Explorer:
        return Explorer(self._with_taken(self.claim), self.options.seed) if self.taken else self.explorer

    def _may_exist(self, work: int) -> bool:
        """Whether what was taken does exist at some point, or at least was not seen to fail."""
        if self._where_taken.satisfiable(0, self._share(0.2)):
            return True
        # Few of the functions that are drawn are bounded, so a supremum that fails for them may well exist for others.
        is_telling = not any(lacks_value(part) for taken in self.taken for part in taken.walk())
        is_undefined = is_telling and self.explorer.undefined_point(0, self._share(0.2))
        return not is_undefined and not self.prover.conflict(work, self._share(0.5))

    def _taking_nothing(self) -> Verdict:
        """What was taken to exist may be what cannot."""
        options = self.options._replace(existence=False, timeout=max(0.0, self.deadline - time.monotonic()))
        return _Decision(self.written, options, self.findings).run()

    def _not_shown(self) -> list[Term]:
        """What was taken to exist, but for what is soon shown to."""
        provers = {taken: Prover(self.claim._replace(statement=taken)) for taken in self.taken}
        return [taken for taken, prover in provers.items() if not prover.truth(_TURNS[1][1], self.deadline)]

    def _possible(self, effort: int) -> bool:
        """Whether the hypotheses are known to be satisfiable."""
        is_sought = self.options.vacuity or not self.truth
        return not self.claim.hypotheses or (is_sought and self.explorer.satisfiable(effort, self._share(0.2)))

    @cached_property
    def agreement(self) -> CrossCheck:
        if not self.options.instances or (self.taken and not self._where_taken.satisfiable(0, self._share(0.2))):
            return CrossCheck()
        return self._where_taken.cross_check(self.options.instances, self.options.digits, self._share(0.9))

    def _lacking(self) -> tuple[Term, ...]:
        """For a refuted claim, the conditions for it to be defined that fail somewhere, if asked to explain."""
        if not self.options.explain:
            return ()
        try:
            if self.prover.definedness(20, self.deadline) or not self.explorer.undefined_point(
                0, self.deadline, self.prover.missing
            ):
                return ()
            self.prover.definedness(300, self.deadline)
        except (Unsupported, InputError):
            return ()
        return readable_conditions(self.prover.context, self.prover.missing)

    def _from_proof(self, word: str, proofs: list[Checked]) -> Verdict:
        prover = self.prover
        certificate = prover.certificate(word, proofs[0].proof)
        verdict = Verdict(
            word,
            method=explanation.method(proofs[0].proof),
            rests_on=tuple(verify(prover.meaning, certificate, prover.context)),
            used=self._used(proofs),
        )
        if self.options.certify and not verdict.rests_on:
            verdict = verdict._replace(certificates=(self._exported(certificate),))
        if self.prover.meaning.fixed is not None and word != "vacuous":
            verdict = verdict._replace(message=explanation.order_constant(self.prover))
        if self.claim.features & _OPAQUE and word != "vacuous":
            note = "operators with no theory are taken to be defined wherever they are written"
            verdict = verdict._replace(message=f"{verdict.message}\n{note}".strip())
        if self.taken and (taken := self._not_shown()):
            verdict = verdict._replace(taken=tuple(taken))
        if self.options.explain:
            verdict = verdict._replace(explanation=explanation.lines(proofs))
        if self.findings and not verdict.rests_on and any(checked.work > _COSTLY for checked in proofs):
            # The quick form is nearly always enough. If one was offered, it was not.
            export = partial(standing_alone, prover.meaning) if self.findings.certificate else with_terms
            with suppress(Rejected):
                self.findings.certificate, self.findings.are_new = export(certificate, prover.context), True
        return verdict

    def _used(self, proofs: list[Checked]) -> tuple[Term, ...]:
        """All the hypotheses, unless asked to explain."""
        if not self.options.explain:
            return self.written.hypotheses
        needed = self.prover.needed_hypotheses(proofs, self._share(0.3))
        return tuple(self.written.hypotheses[place] for place in needed if place < len(self.claim.hypotheses))

    def _exported(self, certificate: Certificate) -> dict[str, Any]:
        from derive.verdicts.certificates import write_reading

        alone = standing_alone(self.prover.meaning, certificate, self.prover.context)
        return write_reading(self._with_taken(self.written.prepared()), alone)

    def _proved(self) -> Verdict:
        assert self.truth is not None
        verdict = self._from_proof("proved", [self.truth, *self.prover.conditions])
        agreement = self.agreement
        if agreement.counterexample or agreement.disagreements:
            where = map(plain, point(agreement.counterexample)) if agreement.counterexample else ()
            return Verdict("error", "\n".join(["internal error: the claim has a proof, and fails numerically", *where]))
        return verdict._replace(instances=agreement.count)

    def _unknown(self) -> Verdict:
        evidence = self.explorer.evidence()
        if self.unsupported or "prover" not in vars(self):
            return Verdict("unknown", f"{evidence}\n{self.unsupported}".strip())
        if self.truth is not None:
            message = f"{evidence}\nit is true wherever it is defined, but was not shown to be defined"
            conditions = readable_conditions(self.prover.context, self.prover.missing)
            return Verdict("unknown", message, conditions=conditions, used=self._used([self.truth]))
        stuck = self.prover.search.stuck
        return Verdict(
            "unknown", evidence + (f"\nthe proof stuck at {explanation.readable(stuck[1])}" if stuck else "")
        )
