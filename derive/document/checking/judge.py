"""The verdict of one step. A flag needs evidence, and what is merely not understood is `open`."""

import re
from collections.abc import Sequence
from functools import lru_cache

from derive.document.checking import slips
from derive.document.checking.attempt import Attempts, Proof
from derive.document.checking.cancel import cancelled
from derive.document.checking.facts import OWN, Context, Fact, defined_name, read_context, subjects
from derive.document.checking.premises import connected, current, for_every_index, is_range, select, written_out
from derive.document.checking.steps import Outcome, Task
from derive.document.checking.trials import has_opaque
from derive.readers.latex import Reading, readings
from derive.readers.latex.syntax import key
from derive.report.latex import to_latex
from derive.terms import FALSE, RELATIONS, Claim, InputError, ShapeError, Term
from derive.verdicts.decide import decide
from derive.verdicts.verdict import Options, Verdict

_READINGS = 6
_SIDE_CONDITIONS = ("if", "where", "for all")


def judge(task: Task, options: Options) -> Outcome:
    context = read_context(task.display)
    step = _Step(task, context, options)
    outcome = step.outcome()
    consulted = frozenset(fact.source for fact in step.consulted) - {OWN}
    return outcome._replace(consulted=consulted, warnings=context.warnings)


@lru_cache(maxsize=32)
def _conflict(assumptions: tuple[Term, ...], options: Options) -> Verdict | None:
    if not assumptions:
        return None
    result = decide(Claim(FALSE, assumptions), options._replace(effort=0, instances=0, explain=True))
    return result._replace(explanation=()) if result.verdict == "vacuous" else None


class _Step:
    def __init__(self, task: Task, context: Context, options: Options) -> None:
        self.display, self.context, self.options = task.display, context, options
        self.link = context.links[task.link]
        assert self.link.node
        self.node = self.link.node
        self.chain = [link for link in context.links if link.chain == self.link.chain]
        self.attempts = Attempts(options)
        self.facts = current(context.facts)
        self.consulted: list[Fact] = []

    def outcome(self) -> Outcome:
        if self.link.sign in (":=", "=:", r"\gets") or self.link.intro in _SIDE_CONDITIONS:
            return Outcome("definition", "a side condition" * (self.link.intro in _SIDE_CONDITIONS))
        try:
            found = self.readings()
        except ShapeError as error:
            malformed = not self.context.worded and self.is_asserted()
            return Outcome("suspect" if malformed else "unread", "it is malformed: " * malformed + error.cause)
        except InputError as error:
            return Outcome("unread", error.cause)
        comments = [fact for fact in self.facts if fact.origin == "assume"]
        if conflict := _conflict(tuple(fact.term for fact in comments), self.options):
            used = [fact for fact in comments if fact.term in conflict.used]
            return self.reported("vacuous", found, 0, used)._replace(result=conflict._replace(used=()))
        if found[0].term.op not in (*RELATIONS, "and"):
            return self.unproved(found, f"there is no theory of {self.link.sign}")
        chosen = [select(reading.term, self.facts) for reading in found]
        self.consulted = [fact for facts in chosen for fact in facts]
        for effort in range(2) if not self.is_given() else range(1):
            for place, (reading, facts) in enumerate(zip(found, chosen, strict=True)):
                if (
                    proof := self.attempts.prove(reading.term, facts, effort)
                    if self.is_worth(reading, facts, effort)
                    else None
                ):
                    return self.proved(found, place, proof)
        if self.is_given():
            return self.unproved(found)
        return self.diagnosed(found, chosen)

    def readings(self) -> list[Reading]:
        """Where the context suggests kinds that do not fit the step, the step's own use of its symbols decides."""
        try:
            return readings(self.node, self.context.scope)[:_READINGS]
        except InputError:
            self.facts = [fact for fact in self.facts if fact.origin == "assume"]
            self.context = self.context._replace(worded={})
            return readings(self.node, self.context.declared.infer([self.node]))[:_READINGS]

    def is_worth(self, reading: Reading, facts: list[Fact], effort: int) -> bool:
        return (
            not effort
            or self.attempts.trial(reading.term, [for_every_index(reading.term, fact) for fact in facts], 16).looks_true
        )

    def is_given(self) -> bool:
        """Whether the author sets this relation down, and does not derive it."""
        first = self.link is self.chain[0]
        if self.display.role == "assumed" and not any(link.intro == "implies" for link in self.context.links):
            return first or len(self.chain) == 2 and self.link.sign != "="
        head = defined_name(self.node.args[0]) if first and self.link.sign in ("=", r"\equiv") else None
        if head is None or self.link.intro in ("implies", "iff"):
            return first and self.display.role == "defined" and len(self.chain) == 1
        new = key(head) not in self.context.earlier and not self.display.in_statement
        return self.display.role == "defined" or self.display.named or new

    def is_asserted(self) -> bool:
        """Whether the author says outright that it is so."""
        logical = any(link.intro in ("implies", "iff", "or") for link in self.context.links)
        worded = any(re.search(r"\b(if|for|when|where|on|unless|otherwise)\b", remark) for remark in self.link.remarks)
        calculated = self.link is not self.chain[0] and self.display.role != "doubted"
        return (self.display.role == "asserted" or calculated) and not logical and not worded

    def reported(self, verdict: str, found: list[Reading], place: int, used: Sequence[Fact] = ()) -> Outcome:
        reading = found[place]
        inferred = dict(reading.inferred)
        inferred |= {name: kind for fact in used for name, kind in fact.inferred}
        variables = {free.name for term in (reading.term, *(fact.term for fact in used)) for free in term.free}
        inferred |= {name: kind for name, kind in self.context.worded.items() if name in variables}
        return Outcome(
            verdict,
            statement=reading.term,
            reading=reading.choices if len(found) > 1 else (),
            inferred=tuple(inferred.items()),
            premises=tuple((fact.source, fact.term) for fact in used),
        )

    def proved(self, found: list[Reading], place: int, proof: Proof) -> Outcome:
        if self.is_given() and proof.used:
            return self.unproved(found)
        return self.reported(proof.result.verdict, found, place, proof.used)._replace(result=proof.result)

    def unproved(self, found: list[Reading], message: str = "") -> Outcome:
        if self.is_given():
            return Outcome("definition", "assumed by the text" * (self.display.role == "assumed"), found[0].term)
        return self.reported("open", found, 0)._replace(message=message, advice=("cite (where it comes from)",))

    def diagnosed(self, found: list[Reading], chosen: list[list[Fact]]) -> Outcome:
        """The verdict of a step that was not proved."""
        cases = []
        for reading, facts in zip(found, chosen, strict=True):
            facts = self.attempts.consistent(reading.term, [for_every_index(reading.term, fact) for fact in facts])
            goal, unfolded = written_out(reading.term, select(reading.term, self.facts))
            trial = self.attempts.trial(reading.term, facts, 16)
            if trial.failed and unfolded:
                trial = self.attempts.trial(goal, [fact for fact in facts if fact not in unfolded], 16)
            cases.append((reading.term, facts, trial))
        if self.is_asserted() and (outcome := self.refuted(found)):
            return outcome
        for place, (statement, _, trial) in enumerate(cases):
            if trial.looks_true or (not trial.failed and not has_opaque(statement)):
                last = self.attempts.last
                if last.verdict != "refuted":
                    return self.reported("unknown", found, place)._replace(message=last.message)
        if self.is_asserted() and all(trial.failed for *_, trial in cases):
            for place, (statement, facts, _) in enumerate(cases):
                if outcome := self.suspected(found, place, statement, facts, [case[0] for case in cases]):
                    return outcome
        statement, facts, _ = cases[0]
        return self.reported("open", found, 0)._replace(advice=self.advice(statement, facts))

    def unread_conditions(self, binding_only: bool) -> bool:
        """Whether something is said of the step's symbols that is not among its hypotheses."""
        names = subjects(self.node)
        sources = self.display.sources
        restated = {
            name
            for fact in self.facts
            if fact.origin == "assume" and not is_range(fact.term)
            for free in fact.term.free
            for name in (free.name, re.split(r"[_^]", free.name)[0])
        }
        for unread in self.context.unread:
            on = unread.names & names
            if unread.source != OWN and sources[unread.source].origin != "assume":
                if sources[unread.source].restricted or not unread.binding:
                    on = frozenset(name for name in on if re.split(r"[_^]", name)[0] not in restated)
            if on and (unread.binding or not binding_only):
                return True
        return False

    def refuted(self, found: list[Reading]) -> Outcome | None:
        """Every reading is false at a point where all that is known of its symbols holds."""
        if self.context.worded or any(reading.inferred for reading in found) or self.unread_conditions(False):
            return None
        outcome = None
        for place, reading in reversed(list(enumerate(found))):
            facts = [for_every_index(reading.term, fact) for fact in connected(reading.term, self.facts)]
            self.consulted += facts
            left = reading.term.args[0]
            if reading.term.op == "eq" and left.op == "var" and self.link is self.chain[0]:
                if left not in reading.term.args[1].free and all(
                    is_range(f.term) or left not in f.term.free for f in facts
                ):
                    return Outcome("definition", statement=reading.term)
            result = self.attempts.decide(reading.term, [fact.term for fact in facts], 1)
            if result.verdict != "refuted":
                kept = self.attempts.consistent(reading.term, facts)
                lost = [fact for fact in facts if fact not in kept]
                if not lost or self.attempts.decide(FALSE, [fact.term for fact in facts]).verdict != "vacuous":
                    return None
                facts, result = kept, self.attempts.decide(reading.term, [fact.term for fact in kept], 1)
                if result.verdict != "refuted":
                    return None
            outcome = self.reported("refuted", found, place, facts)._replace(result=result)
        assert outcome and outcome.statement is not None
        repair = slips.find_repair(self.attempts, outcome.statement, select(outcome.statement, self.facts), True)
        return outcome._replace(repair=repair and (repair[0].old, repair[0].new))

    def suspected(
        self, found: list[Reading], place: int, statement: Term, facts: list[Fact], every: list[Term]
    ) -> Outcome | None:
        if self.unread_conditions(True):
            return None
        if all(map(slips.escaped_index, every)) and not self.link.conditions:
            index = slips.escaped_index(statement)
            if not any(free.name == index for fact in self.facts for free in fact.term.free):
                message = f"it is malformed: the index {index} is bound by a sum on the left, and free on the right"
                return self.reported("suspect", found, place)._replace(message=message)
        repaired = slips.find_repair(self.attempts, statement, facts, len(self.chain) > 1)
        if not repaired or any(slips.is_explained(self.attempts, reading, facts) for reading in every):
            return None
        repair, proof = repaired
        self.consulted += proof.used
        result = self.attempts.decide(statement, [fact.term for fact in proof.used])
        return self.reported("suspect", found, place, proof.used)._replace(
            repair=(repair.old, repair.new), result=result if result.verdict == "refuted" else None
        )

    def advice(self, statement: Term, facts: list[Fact]) -> tuple[str, ...]:
        """The comments that close the step: signs if they are enough, and otherwise what is left after cancelling."""
        given = [fact.term for fact in facts]
        numbers = [symbol for symbol in slips.scalars(statement) if symbol.sort == "number"]
        for bounds in (slips.NONNEGATIVE, slips.UNIT) if numbers else ():
            ranges = [bound for symbol in numbers for bound in slips.within(symbol, bounds)]
            if not self.attempts.trials.one([*given, *ranges], statement, 5).looks_true:
                continue
            result = self.attempts.decide(statement, [*given, *ranges], thorough=True)
            needed = [bound for bound in ranges if bound in result.used]
            if result.verdict in ("proved", "conditional") and needed:
                return tuple(f"assume {to_latex(bound)}" for bound in needed)
        rest = cancelled(statement)
        return (f"assume {to_latex(rest)}",) if rest is not statement else ("cite (where it comes from)",)
