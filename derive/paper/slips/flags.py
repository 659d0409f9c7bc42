"""The flags of a step that was not proved: `refuted` at a point, or `suspect` with its repair."""

from collections.abc import Callable, Sequence

from derive.paper.check.attempt import Attempts, StepGoal
from derive.paper.check.differences import without_shared
from derive.paper.check.facts import Fact, is_range
from derive.paper.check.instances import applications
from derive.paper.check.premises import connected, only_defines, unrelated_symbols
from derive.paper.check.reading import ReadContext
from derive.paper.check.steps import Outcome, Task
from derive.paper.check.trials import has_opaque
from derive.paper.model.premises.context import Origin
from derive.paper.model.roles import Role
from derive.paper.slips.reservations import UnreadConditions, has_differentials, is_explained
from derive.paper.slips.search import escaped_index, find_repair
from derive.terms import Term

Report = Callable[[str, int, Sequence[Fact]], Outcome]


class Flagger:
    """`report` words a verdict on one reading. The facts that a flag depends on are added to `consulted`."""

    def __init__(
        self,
        attempts: Attempts,
        task: Task,
        context: ReadContext,
        facts: Sequence[Fact],
        report: Report,
        consulted: list[Fact],
    ) -> None:
        self.attempts, self.task, self.report, self.consulted = attempts, task, report, consulted
        self.facts = [fact for fact in facts if not fact.needs]
        self.unapplied = any(fact.cited and fact.needs for fact in facts)
        self.conditions = UnreadConditions(context.unread, self.facts)

    def known(self, statement: Term) -> list[Fact]:
        found = [each for fact in self.facts if fact.general for each in applications(statement, fact)]
        return [*(each.closed(each.fact) for each in found if not each.fact.needs), *self.facts]

    def refuted(self, statements: Sequence[Term]) -> Outcome | None:
        """Every reading is false at a point where all that is in force holds. Comments declare all its symbols."""
        first = statements[0]
        unread = self.conditions.on(without_shared(first))
        cited = self.task.context.cites if self.task.context.cites_unread or self.unapplied else ()
        doubtful = bool(unread) or self.task.context.cites_unread or self.unapplied
        if doubtful and (
            self.conditions.has_unread_comment or not any(fact.origin is Origin.COMMENT for fact in self.facts)
        ):
            return None
        comments = [fact for fact in self.facts if fact.origin is Origin.COMMENT]
        outcomes = []
        for place, statement in enumerate(statements):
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
        repaired = find_repair(self.attempts, first, self.known(first), True)
        left = [*(f"what the text says of {name}" for name in sorted(unread)), *cited] or ["what the text cites"]
        message = f"it is false under all that was read; not read: {'; '.join(left)}" * doubtful
        return outcomes[0]._replace(repair=repaired and (repaired[0].old, repaired[0].new), message=message)

    def suspected(self, statements: Sequence[Term], goals: Sequence[StepGoal]) -> Outcome | None:
        """`goals` has each reading with all the hypotheses that were found for it. It is false in every one."""
        first = statements[0]
        if has_differentials(self.task.tree.node):
            return None
        if all(map(escaped_index, statements)) and not self.conditions.binding_on(first):
            index = escaped_index(first)
            if not any(free.name == index for fact in self.facts if not fact.general for free in fact.term.free):
                message = f"it is malformed: the index {index} is bound by a sum on the left, and free on the right"
                return self.report("suspect", 0, ())._replace(message=message)
        # An inequality that cites something may rest on it, however it looks without.
        if first.op != "eq" and not self.task.chained and any(not name.isalpha() for name in self.task.context.cites):
            return None
        # Only the likeliest reading is repaired: among all of them, some change would mend one by chance.
        if not (repaired := find_repair(self.attempts, first, self.known(first), self.task.chained)):
            return None
        repair, proof = repaired
        if self.conditions.may_account_for(first, repair.statement):
            return None
        if any(not self.attempts.trial(statement, proof.used, 24).failed for statement in statements):
            return None
        # Points that meet all the text's hypotheses may be too rare, so the usual ranges are also tried without them.
        bare = is_explained(self.attempts, first, proof.used, usual_only=True)
        if bare or any(is_explained(self.attempts, goal.statement, goal.facts) for goal in goals):
            return None
        self.consulted += proof.used
        known = [fact for fact in goals[0].facts if fact not in proof.used and not has_opaque(fact.term)]
        results = (self.attempts.decide(first, [fact.term for fact in (*proof.used, *more)]) for more in (known, []))
        shown = next((result for result in results if result.verdict == "refuted"), None)
        return self.report("suspect", 0, proof.used)._replace(repair=(repair.old, repair.new), result=shown)
