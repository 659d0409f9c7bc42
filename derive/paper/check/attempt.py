"""Calls the prover on a step: only where it looks true on numbers, and with as few hypotheses as keep it looking so."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from derive.paper.check.differences import without_shared
from derive.paper.check.facts import Fact, is_range
from derive.paper.check.notation.sizes import TrueSizes
from derive.paper.check.premises import fitting, leads_up, ranges_of, unrelated_symbols
from derive.paper.check.steps import InternalError
from derive.paper.check.trials import Trial, Trials, has_opaque, is_opaque
from derive.paper.model.premises.context import Origin
from derive.readers.latex.kinds.sizes import with_one_size
from derive.runtime.journal import Journal
from derive.terms import FALSE, TRUE, Claim, InputError, Term, features, having, join
from derive.terms.building import summands
from derive.verdicts.limited import is_internal
from derive.verdicts.stored import decide_with_store
from derive.verdicts.verdict import Options, Verdict
from derive.verdicts.wording import Line

_PATIENCE = 3
"""A proof takes milliseconds and a failed search a hundred, so a step with no comments is given up after this many."""
_LARGE = 100
"""Past this many distinct subterms, a claim is proved at the least effort or hardly ever, and each search is slow."""


class StepProof(NamedTuple):
    result: Verdict
    """Proved or conditional."""
    used: list[Fact]


class StepGoal(NamedTuple):
    statement: Term
    facts: list[Fact]
    unfolded: tuple[Fact, ...] = ()
    """The definitions that were written into the statement."""
    hard: bool = False
    """Whether its hypotheses are seldom met at random, and its proof needs more than the least effort."""
    untried: bool = False
    """Whether the stand-ins of a trial do not keep to its hypotheses, so that a failure there says nothing."""


def decide_or_raise(claim: Claim, options: Options) -> Verdict:
    """A fault in one attempt must not pass for a mere failure to prove."""
    result = decide_with_store(claim, options)
    if is_internal(result):
        raise InternalError(result.message)
    return result


class Attempts:
    """All the work on one step, under one deadline."""

    def __init__(
        self, options: Options, sizes: TrueSizes, patient: bool = False, journal: Journal | None = None
    ) -> None:
        self.options, self.patient = options, patient
        self.deadline = time.monotonic() + options.timeout
        self.trials = Trials(options.seed, sizes, journal)
        self._decided: dict[tuple[Claim, int, bool], Verdict] = {}
        self.failures = self.blind_tries = 0
        self._searched_long = False
        self._postponed: list[StepGoal] = []
        """The goals on which a brief search has failed."""
        self.last = Verdict("unknown")
        """What the prover said of the last goal that it did not prove."""
        self.never_met: dict[Term, tuple[Term, ...]] = {}
        """For each goal that is defined nowhere, whatever the words say, the conditions that it would need."""

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self.deadline

    def decide(
        self, statement: Term, hypotheses: Sequence[Term], effort: int = 0, thorough: bool = False, brief: bool = False
    ) -> Verdict:
        """`thorough` adds the cross-check, and finds which hypotheses were needed."""
        options = self.options._replace(
            timeout=max(0.0, self.deadline - time.monotonic()) * 0.7,
            effort=effort,
            instances=self.options.instances * thorough,
            explain=thorough and (bool(hypotheses) or self.options.explain),
            existence=True,
            conflicts=False,  # A goal whose hypotheses conflict is of no more use than one that is unknown.
            brief=brief and effort == 1,
        )
        claim = Claim(statement, tuple(dict.fromkeys(hypotheses)))
        if (key := (claim, effort, options.brief)) not in self._decided:
            self._decided[key] = result = self._at_true_sizes(claim, options)._replace(claim=claim)
            self.failures += result.verdict == "unknown" and not result.conditions
            self._searched_long |= result.verdict == "unknown" and effort > 0 and not brief
        result = self._decided[key]
        result = result if self.options.explain else result._replace(explanation=())
        if result.verdict == "unknown" and result.conditions and claim.features & features("opaque"):
            return result._replace(verdict="conditional", message="")  # No point can be named in an opaque term.
        return result

    def _needs_entries(self, claim: Claim) -> bool:
        """Whether it has both a vector and its entries, and looks false if they are taken to be unrelated."""
        if not self.trials.sizes.entries(claim.formulas):
            return False
        return not self.trials.run(claim.hypotheses, [claim.statement], entries=False)[0].looks_true

    def provisos(self, proof: StepProof) -> list[Line]:
        claim = proof.result.claim
        assert claim
        sizes = self.trials.sizes
        return [*sizes.usual(claim.formulas), *(sizes.provisos(claim.formulas) if self._needs_entries(claim) else ())]

    def _at_true_sizes(self, claim: Claim, options: Options) -> Verdict:
        """The verdict, with the hypotheses that it used and its conditions in the terms of the claim."""
        if (sized := self.trials.sizes.of(claim.formulas, self._needs_entries(claim))) is None:
            return Verdict("unknown", "the sizes that the text gives do not fit it")
        result = decide_or_raise(Claim(sized[-1], tuple(sized[:-1])), options)
        if sized == list(claim.formulas):
            return result
        return result._replace(
            used=tuple(old for old, new in zip(claim.hypotheses, sized, strict=False) if new in result.used),
            conditions=tuple(with_one_size(condition, claim.formulas) for condition in result.conditions),
        )

    def trial(self, statement: Term, facts: Sequence[Fact], points: int = 8) -> Trial:
        return self.trials.one(to_try(facts), statement, points)

    def contested(self, statement: Term, facts: Sequence[Fact]) -> Trial:
        return self.trials.contested(to_try(facts), statement)

    def consistent(self, statement: Term, facts: Sequence[Fact]) -> list[Fact]:
        """The facts, without those that no point was found to satisfy along with the comments and the nearer ones.

        The text may be in another case by now, or be arguing by contradiction.
        """
        facts = [fact for fact in facts if fits(statement, fact)]
        kept = [fact for fact in facts if fact.origin is Origin.COMMENT]
        if len(kept) == len(facts) or any(self.trial(statement, facts, 2)) or any(self.trial(TRUE, facts, 2)):
            return list(facts)
        signs = [fact for fact in facts if is_range(fact.term) and fact not in kept]
        kept += signs if any(self.trial(TRUE, [*kept, *signs], 1)) else []
        for fact in facts:
            if fact not in kept and any(self.trial(TRUE, [*kept, fact], 1)):
                kept.append(fact)
        # Few points solve an equation. One that the step is plainly under stays, and the prover looks for a conflict.
        return kept + [
            fact for fact in facts if fact not in kept and fact.origin is Origin.HYPOTHESIS and fact.term.op == "eq"
        ]

    def prove(self, goal: StepGoal, effort: int) -> StepProof | None:
        statement, facts = goal.statement, goal.facts
        commented = any(fact.origin is Origin.COMMENT for fact in facts)
        cited = goal.hard or any(fact.cited for fact in facts)
        if self.expired:
            return None
        rest = without_shared(statement)
        trial = self.trial(rest, facts)
        # Goals that were tried blindly do not use up the turns of those that plainly look true.
        failures = self.failures - self.blind_tries * trial.looks_sure
        if failures >= _PATIENCE + 2 * cited + trial.looks_sure and not (commented or self.patient or effort == 2):
            return None
        plain = all(is_range(fact.term) for fact in facts)
        untried = goal.untried or any(_is_endless(fact.term) and not is_range(fact.term) for fact in facts)
        untried |= any(fact.term.op == "or" or (goal.hard and fact.term.has("distributed")) for fact in facts)
        if trial.failed and (effort == 2 or not (untried or _is_hard_to_try(rest, plain))):
            return None
        if not trial.looks_true and not (commented or self.patient or goal.hard or effort == 2):
            # With nothing to go by, one try is all that is worth its time, and none if a symbol has nothing to meet it.
            is_closed = not has_opaque(rest) and rest.has("integral", "limit") or self.trials.sizes.entries([rest])
            if self.blind_tries >= 1 + 2 * cited or (unrelated_symbols(rest, facts) and not is_closed):
                return None
            self.blind_tries += 1
        if effort < 2 and trial.looks_true and not goal.hard:
            facts = self._needed(statement, facts)
        given = [fact.term for fact in facts]
        is_deep = trial.looks_true and trial.held > 2 and not self.failures and _is_deep(rest)
        # A long search in vain takes a second. A step gets one, once all its goals have had a brief one.
        brief = not (commented or self.patient) and (self._searched_long or not effort)
        may_wait = brief and not self._searched_long and (untried or not trial.failed)
        effort = max(effort, int(is_deep or goal.hard))
        if effort == 1 and not (commented or self.patient) and _is_large([statement, *given]):
            effort = 0
        result = self.decide(statement, given, effort, thorough=True, brief=brief)
        if may_wait and effort == 1 and result.verdict == "unknown":
            self._postponed.append(goal)
        if result.verdict == "refuted" and len(facts) < len(goal.facts):
            # The trials missed the rare points at which a fact that was left out is needed.
            facts, given = goal.facts, [fact.term for fact in goal.facts]
            result = self.decide(statement, given, effort, thorough=True)
        is_plausible = trial.looks_true or (goal.hard and not trial.failed)
        is_last = effort == 2 or not (commented or self.patient)
        if result.verdict == "unknown" and result.conditions and is_plausible and is_last:
            result = result._replace(verdict="conditional", message="")  # It is true wherever it is defined.
        # A maximum of p log p over [0, 1] is undefined at one end of its range, which no reader minds.
        is_harmless = statement.has(*having("extremum")) and any(each.has("forall") for each in result.conditions)
        if result.is_defined_nowhere and not is_harmless and all(fact.origin is Origin.COMMENT for fact in facts):
            self.never_met[statement] = result.conditions
        if result.verdict != "proved" and not (result.verdict == "conditional" and self._can_be_met(result, given)):
            self.last = self.last if result.verdict == "conditional" else result
            return None
        used = [fact for fact in facts if fact.term in result.used]
        return None if self._rests_on_a_falsehood(statement, used) else StepProof(result, [*goal.unfolded, *used])

    def _rests_on_a_falsehood(self, statement: Term, used: Sequence[Fact]) -> bool:
        """Whether the step, and an earlier inequality that proves it, both fail at every point that meets the rest."""
        claims = [fact for fact in used if fact.origin is Origin.CLAIM and fact.term.op in having("inequality")]
        rest = [fact.term for fact in used if fact not in claims]
        if not claims or has_opaque(statement) or any(self.trial(TRUE, used, 2)):
            return False
        (trial,) = self.trials.run(rest, [statement], 24)
        return trial.looks_false

    def search_long(self) -> tuple[StepGoal | None, StepProof | None]:
        """On the likeliest goal that is waiting for it. What only leads up to a step seldom proves it."""

        def promise(goal: StepGoal) -> tuple[bool, bool, bool]:
            goes_on = not any(leads_up(fact, goal.statement) for fact in goal.facts)
            is_customary = any(fact.origin is Origin.CUSTOM for fact in goal.facts)
            return goes_on, is_customary, self.trial(without_shared(goal.statement), goal.facts).looks_sure

        best, self._postponed = max(self._postponed, key=promise, default=None), []
        if best is None or not (any(promise(best)[1:]) or self.trial(best.statement, best.facts).looks_true):
            return None, None
        self.failures = self.blind_tries = 0
        return best, self.prove(best, 1)

    def _can_be_met(self, result: Verdict, given: list[Term]) -> bool:
        """Whether the conditions of a step were not seen to fail everywhere. If they do, it is true of nothing."""
        if result.is_defined_nowhere:
            return False
        wanted = join("and", result.conditions or [TRUE])
        (trial,) = self.trials.run(given, [wanted])
        if trial.held or (trial.failed and not wanted.free):
            return trial.held > 0
        quantified = (condition for condition in result.conditions if condition.has("forall"))
        return all(self.decide(FALSE, [*given, each]).verdict != "vacuous" for each in (wanted, *quantified))

    def _needed(self, statement: Term, facts: list[Fact]) -> list[Fact]:
        """Signs are kept, since a step may need them only to be defined."""
        for fact in reversed(facts):
            if not is_range(fact.term):
                fewer = [other for other in facts if other is not fact]
                facts = fewer if self.trial(without_shared(statement), fewer, 16).looks_true else facts
        others = [fact for fact in facts if not is_range(fact.term)]
        signs = ranges_of([statement, *(fact.term for fact in others)], facts)
        return [fact for fact in facts if fact in others or fact in signs]

    def with_less_granted(self, proof: StepProof) -> StepProof:
        """A proof without the ranges and assumptions that the text does not state here, if there is one as good."""
        claim = proof.result.claim
        assert claim
        unstated = {fact.term for fact in proof.used if fact.origin in (Origin.USUAL, Origin.ELSEWHERE)}
        given = [term for term in claim.hypotheses if term not in unstated]
        if len(given) == len(claim.hypotheses) or self.trials.one(given, claim.statement).failed:
            return proof
        result = self.decide(claim.statement, given, thorough=True)
        if result.verdict != proof.result.verdict or not set(result.used) <= set(proof.result.used):
            return proof
        dropped = unstated & set(claim.hypotheses)
        return StepProof(result, [fact for fact in proof.used if fact.term not in dropped])

    def completed(self, proof: StepProof, facts: Sequence[Fact]) -> StepProof:
        """A conditional proof, without the conditions that follow from hypotheses which its truth did not need."""
        wanted = join("and", proof.result.conditions)
        granted = [
            fact
            for fact in facts
            if fact.origin not in (Origin.USUAL, Origin.ELSEWHERE, Origin.CLAIM) and not fact.needs
        ]
        more = [fact for fact in fitting(wanted, granted, 3) if fact not in proof.used]
        if not more or has_opaque(wanted):
            return proof
        given = self.consistent(wanted, [*more, *ranges_of([wanted, *(fact.term for fact in more)], granted)])
        effort = int(any(fact.origin is Origin.COMMENT for fact in more))
        used, missing = list(proof.used), []
        for condition in proof.result.conditions:
            hopeless = self.trial(condition, given).failed
            result = None if hopeless else self.decide(condition, [fact.term for fact in given], effort, thorough=True)
            if result and result.verdict == "proved":
                used += [fact for fact in given if fact.term in result.used and fact not in used]
            else:
                missing.append(condition)
        # The point that was found need not meet the further hypotheses.
        verdict = "conditional" if missing else "proved"
        return StepProof(proof.result._replace(verdict=verdict, conditions=tuple(missing), counterexample=None), used)


def to_try(facts: Sequence[Fact]) -> list[Term]:
    """Those that a point can be seen to meet."""
    return [fact.term for fact in facts if fact.origin is Origin.COMMENT or not _is_endless(fact.term)]


def fits(statement: Term, fact: Fact) -> bool:
    """The text may have used the name of a function for one of another sort."""
    try:
        Claim(statement, (fact.term,)).prepared()
    except InputError:
        return False
    return True


def _is_hard_to_try(statement: Term, plain: bool) -> bool:
    """Whether a true statement may fail its trial. `plain` says that its hypotheses only give ranges."""
    sides = statement.args[:2]
    is_closed = statement.has("integral", "limit") and not has_opaque(statement)
    is_closed &= statement.has("grad", "diff") or not statement.has("call")
    if statement.op == "eq" and plain and (is_closed or all(side.has("integral") for side in sides)):
        return True  # Floats integrate too roughly.
    names = [{part.name for part in summands(side) if part.op == "opaque"} for side in sides]
    if statement.op == "eq" and not plain and names[0] & names[1]:
        return True  # The stand-in for an operator at a bare symbol does not follow what is said of the symbol.
    # No stand-in keeps to a condition, or grows with an event.
    conditioned = any(part.op in having("restricted") and is_opaque(part) for part in statement.walk())
    return conditioned or (statement.has("chance") and all(side.has("chance") or not side.free for side in sides))


def _is_deep(statement: Term) -> bool:
    """Whether its proof would go under several binders. Each takes a share of the work, so the least is too little."""
    starts = [
        {part.args[1] for part in side.walk() if part.op == "sum" and part.args[2].has("oo")} for side in statement.args
    ]
    return statement.has(*having("restricted")) or (len(starts) == 2 and bool(starts[0] & starts[1]))


def _is_large(formulas: Sequence[Term]) -> bool:
    return len({part for formula in formulas for part in formula.walk()}) > _LARGE


def _is_endless(fact: Term) -> bool:
    return fact.op == "forall" and len(fact.args) == 1
