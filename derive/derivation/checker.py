"""Deciding steps, each after those it rests on.

The kernel's rules in `lemmas` say which claims give a step from its premises. Here those claims are decided.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple

from derive.derivation.agenda import Agenda, Decide, Inquiry
from derive.derivation.loading import mentions
from derive.derivation.notation import Definition
from derive.derivation.steps import Premise, Step
from derive.kernel import lemmas
from derive.kernel.instantiation import LAWS, instantiate
from derive.kernel.union_bound import likely, union_bound, value_of
from derive.terms import TRUE, Claim, InputError, Term, having, join, make, rebuild
from derive.verdicts.limited import decide_here
from derive.verdicts.service import Service
from derive.verdicts.verdict import Options, Verdict

if TYPE_CHECKING:
    from derive.numeric.simulations import EvidenceResult


class Result(NamedTuple):
    step: Step
    status: str
    """A verdict's name, or cited, blocked (by a premise), unchecked (no instance) or contradicted (by evidence)."""
    verdict: Verdict | None = None
    claim: Claim | None = None
    message: str = ""
    blocked_by: Step | None = None
    printed: Term | None = None
    """A constant in paper form."""
    evidence: tuple[EvidenceResult, ...] = ()

    @property
    def ok(self) -> bool:
        return self.status == self.step.expected and not self.message


class Checker:
    """Checks each step once. `edits` replaces statements, and the bodies of definitions. With `trust`, a step that no
    edit reaches is taken to hold, and no evidence is run. `decide` runs in the workers of `service`, and without one
    in this process."""

    def __init__(
        self,
        options: Options = Options(),  # noqa: B008
        decide: Decide = decide_here,
        edits: Mapping[Any, Term] | None = None,
        trust: bool = False,
        service: Service | None = None,
    ) -> None:
        self.options, self._trust = options, trust
        self._aside = options._replace(instances=0, vacuity=False)
        """For the claims on the way to a step. The cross-check is left to the step itself."""
        self._edits = dict(edits or {})
        self._agenda = Agenda(service or Service(0), decide, self._inquiry)
        self._results: dict[Step, Result] = {}
        self._reached: set[Step] = set()

    def expect(self, steps: Iterable[Step]) -> None:
        """Say which steps will be checked, in order, so that the workers can decide their claims ahead of time."""
        ordered = list(self._unchecked(steps))
        self._agenda.expect(step for step in ordered if step.role != "citation" and not self._is_trusted(step))
        self._agenda.work_ahead()

    def check(self, step: Step) -> Result:
        for each in self._unchecked([step]):
            try:
                self._results[each] = self._result(each)
            except InputError as error:
                self._results[each] = Result(each, "error", message=str(error))
            if not self._results[each].ok:
                self._agenda.fail(each)
        return self._results[step]

    def _unchecked(self, steps: Iterable[Step]) -> Iterator[Step]:
        """The steps and all that they rest on, premises first. On the way it notes which ones an edit reaches."""
        for step in _premises_first(steps, self._results):
            redefined = any(isinstance(key, Definition) and mentions(step, key) for key in self._edits)
            if redefined or step in self._edits or any(premise.step in self._reached for premise in step.premises):
                self._reached.add(step)
            yield step

    def _is_trusted(self, step: Step) -> bool:
        return self._trust and step not in self._reached

    def _result(self, step: Step) -> Result:
        if step.error:
            raise InputError(step.error)
        for premise in step.premises:
            if not (before := self._results[premise.step]).ok:
                cause = before.blocked_by or premise.step
                return Result(step, "blocked", message=f"it rests on {cause.id}, which failed", blocked_by=cause)
        if self._is_trusted(step):
            return Result(step, step.expected)
        result = Result(step, "cited") if step.role == "citation" else self._agenda.result(step)
        return self._weighed(result) if result.ok else result

    def _inquiry(self, step: Step) -> Inquiry[Result]:
        """The result of a step whose premises hold."""
        try:
            if step.error:
                raise InputError(step.error)
            return (yield from self._decided(step))
        except InputError as error:
            return Result(step, "error", message=str(error))

    def _decided(self, step: Step) -> Inquiry[Result]:
        if step.role == "chain" and not any(link in self._edits for link in (step, *(p.step for p in step.premises))):
            return Result(step, "proved")
        own = self._claim(step)
        used = {premise: reduce(instantiate, premise.values, self._claim(premise.step)) for premise in step.premises}
        if step.role == "step" and likely(own.statement) and (added := (yield from self._added_up(step, own, used))):
            return added
        claim = yield from self._with_premises(step, own, used)
        if isinstance(claim, Result):
            return claim
        return (yield from (self._constant if step.role == "constant" else self._judged)(step, claim))

    def _added_up(self, step: Step, own: Claim, used: Mapping[Premise, Claim]) -> Inquiry[Result | None]:
        """A bound on a probability, by the union bound. The premises about the values of its random variables are used
        at each outcome. An event that another premise assumes has done its work, and is not counted again."""
        values = {value_of(each) for claim in (own, *used.values()) for each in claim.variables}
        pathwise = {premise: lemma for premise, lemma in used.items() if values.intersection(lemma.variables)}
        rest = {premise: lemma for premise, lemma in used.items() if premise not in pathwise}
        if not (pathwise or any(map(likely, (*own.hypotheses, *(lemma.statement for lemma in rest.values()))))):
            return None
        whole = yield from self._with_premises(step, own, rest)
        if isinstance(whole, Result):
            return whole
        if (parts := union_bound(whole, (need for lemma in rest.values() for need in lemma.hypotheses))) is None:
            return None
        for claim in parts.defined:
            if (verdict := (yield claim, self._aside)).verdict != "proved":
                return _lacking(step, claim, verdict, "its event must be defined at every outcome")
        if parts.at_each_outcome and (fault := (yield from self._pathwise(step, parts.at_each_outcome, pathwise))):
            return fault
        result = yield from self._judged(step, parts.total)
        if result.verdict and result.status not in ("proved", "unchecked"):
            return _lacking(step, parts.total, result.verdict, f"the union bound needs {parts.total.statement}")
        return result

    def _pathwise(self, step: Step, own: Claim, used: Mapping[Premise, Claim]) -> Inquiry[Result | None]:
        """The step's result, unless the claim about one outcome is proved and cross-checked."""
        claim = yield from self._with_premises(step, own, used)
        if isinstance(claim, Result):
            return claim
        verdict = yield claim, self._aside._replace(explain=bool(self.options.instances))
        if verdict.verdict != "proved":
            return _lacking(step, claim, verdict, "the events of its premises must give its own")
        if not self.options.instances:
            return None
        # Events are likely only in large dimensions, so the cross-check drops the hypotheses that were not used.
        crossed = yield from self._judged(step, Claim(claim.statement, verdict.used))
        return None if crossed.ok else crossed

    def _judged(self, step: Step, claim: Claim) -> Inquiry[Result]:
        names: dict[str, Term] = {}
        for variable in claim.variables:
            if names.setdefault(variable.name, variable) is not variable:
                raise InputError(f"two different symbols are named {variable.name}; relate them with .at({{...}})")
        verdict = yield claim, self.options
        if step.role == "finding" and verdict.verdict != step.expected:
            return Result(step, verdict.verdict, verdict, claim, f"this finding should be {step.expected}")
        if verdict.verdict == "proved" and self.options.instances and not verdict.instances:
            return Result(
                step, "unchecked", verdict, claim, "it has a proof, but no instance of its hypotheses was found"
            )
        return Result(step, verdict.verdict, verdict, claim)

    def _statement(self, step: Step) -> Term | None:
        statement = self._edits.get(step, step.statement)
        return None if statement is None else self._redefined(statement, step)

    def _redefined(self, term: Term, step: Step) -> Term:
        bodies = {key.name: key._replace(body=body) for key, body in self._edits.items() if isinstance(key, Definition)
                  and key in step.derivation.definitions}  # fmt: skip

        def visit(term: Term) -> Term:
            args = [visit(arg) for arg in term.args]
            changed = bodies.get(term.name) if term.op == "named" else None
            return (
                changed.at(*args[1:]) if changed and len(changed.parameters) == len(args) - 1 else rebuild(term, args)
            )

        return visit(term) if bodies else term

    def _claim(self, step: Step) -> Claim:
        """What the step says, after any edits. A citation in words says nothing that a proof can use."""
        statement = self._statement(step)
        hypotheses = tuple(self._redefined(hypothesis, step) for hypothesis in step.hypotheses)
        return Claim(TRUE if statement is None else statement, hypotheses)

    def _with_premises(self, step: Step, own: Claim, used: Mapping[Premise, Claim]) -> Inquiry[Claim | Result]:
        """The claim with the premises as hypotheses, or the step's result if it cannot use one of them."""
        *needs, (_, whole) = lemmas.use(own, list(used.values()))
        for place, need in needs:
            claim, verdict = yield from self._follows(need.statement, need.hypotheses)
            if verdict.verdict != "proved":
                name = list(used)[place or 0].step.name
                return _lacking(step, claim, verdict, f"it uses {name}, which needs {need.statement}")
        # What rests on a citation or on an edit need not follow from the hypotheses.
        sure = not step.citations and self._reached.isdisjoint(premise.step for premise in step.premises)
        return whole._replace(derived=tuple(part for part in whole.hypotheses if sure and part not in own.hypotheses))

    def _follows(self, need: Term, known: tuple[Term, ...]) -> Inquiry[tuple[Claim, Verdict]]:
        """Most needs are signs and ranges, so the hypotheses that have no other variables are tried alone first, and
        then those that say nothing of chance."""
        # A conflict among these hypotheses is one among the step's own, and is looked for there.
        options, of_chance = self._aside._replace(conflicts=False), need.has(*having("average"))
        if (parts := union_bound(Claim(need, known))) and not parts.at_each_outcome:
            return parts.total, (yield parts.total, options)
        # Without its law a variable would be taken to be bounded.
        near = tuple(each for each in known if set(each.free) <= set(need.free) or (of_chance and each.features & LAWS))
        sure = tuple(each for each in known if not each.has(*(("prob",) if of_chance else having("average"))))
        for fewer, effort in ((near, 0), (sure, options.effort)):
            if fewer != known and (fewer is near or not need.has("prob")):
                verdict = yield Claim(need, fewer), options._replace(effort=effort)
                if verdict.verdict == "proved":
                    return Claim(need, fewer), verdict
        return Claim(need, known), (yield Claim(need, known), options)

    def _weighed(self, result: Result) -> Result:
        """The result after the simulations of its step, if that has any."""
        step = result.step
        if self._trust or not (step.evidence or step.rejects):
            return result
        from derive.numeric.simulations import weigh

        self._agenda.work_ahead()
        claim = None if step.statement is None else Claim(step.statement, step.hypotheses)
        outcomes = weigh(step.evidence, step.rejects, self.options.seed, claim)
        for outcome in outcomes:
            if outcome.accepted != outcome.expected:
                fault = "its evidence rejects it" if outcome.expected else f"its evidence accepts {outcome.name}"
                return result._replace(status="contradicted", message=fault, evidence=outcomes)
        return result._replace(evidence=outcomes)

    def _constant(self, step: Step, claim: Claim) -> Inquiry[Result]:
        """Prove the printed form equal to the value, and the value equal to a part of the step that vouches for it."""
        from derive.solving.paper_form import paper_form

        source, value, context = step.premises[0], claim.statement, claim.hypotheses
        statement = self._statement(source.step)
        assert statement is not None
        printed = paper_form(value, context)
        parts = list(dict.fromkeys(_occurrences(source.of(statement), value)))
        result = yield from self._judged(step, claim._replace(statement=make("eq", printed, value)))
        if not result.ok or value in parts:
            return result._replace(printed=printed)
        quick = self._aside._replace(effort=min(self.options.effort, 1))
        for part in sorted(parts, key=lambda part: (len(set(part.free) ^ set(value.free)), -part.depth)):
            if (yield Claim(make("eq", value, part), context), quick).verdict == "proved":
                return result._replace(printed=printed)
        raise InputError(f"{value} does not occur in {source.step.name}, and is not shown to equal anything there")


def _lacking(step: Step, claim: Claim, verdict: Verdict, need: str) -> Result:
    """The result of a step whose argument needs a claim that is not proved. The step itself may be true."""
    if verdict.verdict in ("vacuous", "error"):
        return Result(step, verdict.verdict, verdict, claim)
    status = "unknown" if verdict.verdict == "unknown" else "conditional"
    return Result(step, status, verdict, claim, f"{need}; that is {verdict.verdict} here")


def _premises_first(steps: Iterable[Step], skipped: Container[Step]) -> Iterator[Step]:
    seen: set[Step] = set()
    pending = list(steps)[::-1]
    while pending:
        premises = [premise.step for premise in pending[-1].premises]
        if waiting := [premise for premise in premises if premise not in seen and premise not in skipped]:
            pending += reversed(waiting)
        elif (step := pending.pop()) not in seen and step not in skipped:
            seen.add(step)
            yield step


def _occurrences(statement: Term, value: Term) -> Iterator[Term]:
    """The subterms that the value might be. SymPy dissolves a product in a larger one, and a sum too, so the factors
    or the summands that have only the value's variables count as a subterm."""

    def own(parts: Iterable[Term]) -> list[Term]:
        return [part for part in parts if set(part.free) <= set(value.free)]

    for part in statement.walk():
        if (part.sort, part.dims) == (value.sort, value.dims) and set(part.free) <= set(statement.free):
            yield part
            if part.op in ("add", "mul") and not part.dims:
                yield join(part.op, own(part.args))
            elif part.op == "div" and not part.dims:
                top, bottom = (join("mul", own(side.args if side.op == "mul" else [side])) for side in part.args)
                yield top / bottom
