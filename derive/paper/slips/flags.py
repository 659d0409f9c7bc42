"""The flags of a step that was not proved: `refuted` at a point, or `suspect` with its repair."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from derive.paper.check.attempt import StepGoal, to_try
from derive.paper.check.differences import COMPARISONS, without_shared
from derive.paper.check.facts import Fact, is_range
from derive.paper.check.goals import Goals
from derive.paper.check.instances import applications
from derive.paper.check.premises import connected, only_defines, symbols, unrelated_symbols
from derive.paper.check.reading import ReadContext
from derive.paper.check.steps import Outcome, Task
from derive.paper.model.premises.context import Origin
from derive.paper.model.roles import Role
from derive.paper.slips.cases import Case, Strength
from derive.paper.slips.conditions import UnreadConditions
from derive.paper.slips.records import Correction, Evidence, Suspicion
from derive.paper.slips.reservations import is_unfit, reason_to_hold, weakness
from derive.paper.slips.search import Mended, Read, RepairSearch
from derive.paper.slips.triviality import escaped_index, rounding_error
from derive.runtime.serve import fault
from derive.terms import Term, literal, make, number

Report = Callable[[str, int, Sequence[Fact]], Outcome]
_RUNS = 24
_WEIGHED, _IN_ALL = 6, 12
"""How many of the repairs that hold are looked at closely, under one goal and under all."""


class Flagger:
    """`goals` has, for each reading, the ways in which it was put to the prover. `report` words a verdict on one
    reading. The facts that a flag depends on are added to `consulted`."""

    def __init__(
        self,
        task: Task,
        context: ReadContext,
        ways: Goals,
        goals: Sequence[Sequence[StepGoal]],
        read: Read,
        report: Report,
        consulted: list[Fact],
    ) -> None:
        self.attempts, self.task, self.report, self.consulted = ways.attempts, task, report, consulted
        self.goals, self.statements = goals, [each[0].statement for each in goals]
        self.facts = [fact for fact in ways.facts if not fact.needs]
        self.unapplied = any(fact.cited and fact.needs for fact in ways.facts)
        self.conditions = UnreadConditions(context.unread, self.facts)
        self.search = RepairSearch(task, read, ways, goals)
        self._weighed: set[Term] = set()
        self.held: Suspicion | None = None
        """The evidence that was found and held back."""

    def known(self, statement: Term) -> list[Fact]:
        found = [each for fact in self.facts if fact.general for each in applications(statement, fact)]
        return [*(each.closed(each.fact) for each in found if not each.fact.needs), *self.facts]

    def refuted(self) -> Outcome | None:
        """Every reading is false at a point where all that is in force holds. Comments declare all its symbols."""
        first = self.statements[0]
        if self._is_rounded():
            return None
        unread = self.conditions.on(without_shared(first))
        cited = self.task.context.cites if self.task.context.cites_unread or self.unapplied else ()
        doubtful = bool(unread) or self.task.context.cites_unread or self.unapplied
        if doubtful and (
            self.conditions.has_unread_comment or not any(fact.origin is Origin.COMMENT for fact in self.facts)
        ):
            return None
        comments = [fact for fact in self.facts if fact.origin is Origin.COMMENT]
        outcomes = []
        for place, statement in enumerate(self.statements):
            known = connected(statement, self.known(statement))
            self.consulted += known
            if self.task.opens_chain and only_defines(statement, known):
                return None if self.task.role is Role.CONCLUSION else Outcome("definition", statement=statement)
            if statement.op != "eq" and any(side in unrelated_symbols(statement, known) for side in statement.args):
                return None  # It merely bounds a quantity of which nothing is known.
            known = self.attempts.consistent(statement, known)
            # The rest of the text is only tried on numbers. Unless the step fails there too, it all goes in.
            may_hold = not self.attempts.trial(statement, known, 24).failed
            binding = [
                fact for fact in self.facts if fact.origin in (Origin.COMMENT, Origin.HYPOTHESIS, Origin.DEFINITION)
            ]
            rest = [fact for fact in known if fact not in binding and (may_hold or is_range(fact.term))]
            facts = connected(statement, [*binding, *rest])
            result = self.attempts.decide(statement, [fact.term for fact in facts], 1)
            if result.verdict == "unknown" and self.attempts.trial(statement, comments, 24).failed:
                result = self.attempts.decide(statement, [fact.term for fact in facts], 2)
            if result.verdict != "refuted":
                return None
            outcomes.append(self.report("suspect" if doubtful else "refuted", place, facts)._replace(result=result))
        left = [*(f"what the text says of {name}" for name in sorted(unread)), *cited] or ["what the text cites"]
        message = f"it is false under all that was read; not read: {'; '.join(left)}" * doubtful
        cases = (case for found in self.search.mended() for case in self._cases(found) if not weakness(case))
        proved = next((case.mended for case in cases if self.search.proof(case.mended)), None)
        repair = proved and Suspicion(Evidence.COUNTEREXAMPLE, "it is proved once corrected", proved.repair.correction)
        return outcomes[0]._replace(suspicion=repair, message=message)

    def suspected(self) -> Outcome | None:
        first = self.statements[0]
        if all(map(escaped_index, self.statements)) and not self.conditions.binding_on(first):
            index, right = escaped_index(first), self.task.tree.node.args[1]
            if not any(free.name == index for fact in self.facts if not fact.general for free in fact.term.free):
                message = f"the index {index} is bound by a sum on the left, and free on the right"
                suspicion = Suspicion(Evidence.BINDING, message, Correction(right.start, right.end))
                return self.report("suspect", 0, ())._replace(suspicion=suspicion)
        if is_unfit(self.task.tree.node, first) or first.op not in COMPARISONS or self._is_rounded():
            return None
        try:
            return self._repaired() or self._failed_in_runs()
        except Exception as error:  # A fault on a formula that nobody wrote says nothing of the step. It is shown.
            self.held = Suspicion(Evidence.WORLDS, fault(error), Correction(0, 0), "failed")
            return None

    def _is_rounded(self) -> bool:
        """Whether one side is a numeral to which the other, which is no whole number, rounds."""
        first, trial = self.statements[0], self.attempts.trial
        for numeral, value in (first.args, first.args[::-1]) if first.op == "eq" else ():
            if (shown := literal(numeral)) is not None and (error := rounding_error(shown)):
                facts = connected(first, self.known(first))
                is_near = trial(make("abs", value - numeral) <= number(error), facts).looks_true
                return is_near and not trial(make("eq", make("floor", value), value), facts).held
        return False

    def held_in_runs(self) -> Outcome | None:
        """A step about a sequence that holds wherever the paper is run."""
        if not self._may_run() or not self.search.worlds.is_sure(goal := self.search.run.goal):
            return None
        self.consulted += [*goal.facts, *goal.unfolded]
        count = self.attempts.contested(goal.statement, goal.facts).held
        return self.report("unknown", 0, ())._replace(message=f"held in {count} runs of the definitions")

    def _may_run(self) -> bool:
        first = self.statements[0]
        rules = (fact.term for fact in self.facts if fact.defines and fact.general and fact.term.has("index"))
        return first.op in COMPARISONS and first.has("index") and any(symbols(first) & symbols(each) for each in rules)

    def _failed_in_runs(self) -> Outcome | None:
        """An equation for what a recursion computes is tested by running that, even if no small change mends it."""
        first = self.statements[0]
        if first.op != "eq" or self.held or self.conditions.binding_on(first) or not self._may_run():
            return None
        run, search = self.search.run, self.search
        if not (run.witnesses and run.is_faithful and run.determines(first)) or search.seems_right:
            return None
        trial = self.attempts.trials.run(to_try(run.goal.facts), [run.goal.statement], _RUNS)[0]
        if trial.failed < _RUNS // 2:
            return None
        self.consulted += [*run.goal.unfolded, *run.goal.facts]
        used = self._as_stated([*run.goal.unfolded, *(fact for fact in run.goal.facts if fact.defines)])
        others = f"{run.witnesses} earlier steps hold" if run.witnesses > 1 else "an earlier step holds"
        message = f"it fails in {trial.failed} of {sum(trial)} runs of the definitions, in all of which {others}"
        right = self.task.tree.node.args[1]
        suspicion = Suspicion(Evidence.WORLDS, message, Correction(right.start, right.end))
        return self.report("suspect", 0, used)._replace(suspicion=suspicion)

    def _repaired(self) -> Outcome | None:
        for found in self.search.mended():
            for case in self._cases(found):
                if not (reason := weakness(case) or reason_to_hold(case)):
                    return self._flag(case)
                message = f"it held in all {case.mended.worlds} worlds tried once corrected"
                self.held = self.held or Suspicion(Evidence.WORLDS, message, case.mended.repair.correction, reason)
            if self.held and (self.held.held == "trivial" or len(self._weighed) >= _IN_ALL):
                break
        return None

    def _cases(self, found: list[Mended]) -> Iterator[Case]:
        """The repairs to weigh. Those that another display bears out come first, and those that break one last."""
        last = [each[-1] for each in self.goals]
        cases = [Case(self.search, each, found, self.conditions, last) for each in found]
        cases.sort(key=lambda case: (not self.search.is_reached(case.mended), not case.is_familiar))
        cases = sorted(cases[: 3 * _WEIGHED], key=lambda case: not case.is_exact)
        apt = list(islice((case for case in cases if case.withstands and not weakness(case)), _WEIGHED))
        self._weighed |= {case.new for case in apt}
        yield from sorted(apt, key=lambda case: (not case.reaches(Strength.CORROBORATED), case.breaks_next))
        yield from [case for case in cases[:1] if not apt and case.withstands]

    def _as_stated(self, facts: Sequence[Fact]) -> list[Fact]:
        """What was spread over the indices of a run is shown as the text has it."""
        laws = {fact.source: fact._replace(general=()) for fact in self.facts if fact.general}
        return [laws.get(fact.source, fact) if fact.term.op == "forall" else fact for fact in facts]

    def _flag(self, case: Case) -> Outcome:
        mended, proof = case.mended, case.proof
        used = proof.used if proof else self._as_stated([*mended.goal.unfolded, *case.needed])
        self.consulted += [*used, *mended.goal.facts]
        worlds = "runs of the definitions" if mended.in_run else "worlds tried"
        found = "it is proved" if proof else f"it holds in all {mended.worlds} {worlds}"
        message = f"once corrected {found}" + ", and the link beside it holds too" * case.mends_next
        suspicion = Suspicion(Evidence.REPAIR if proof else Evidence.WORLDS, message, mended.repair.correction)
        return self.report("suspect", 0, used)._replace(suspicion=suspicion, result=case.counterexample)
