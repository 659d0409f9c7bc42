"""The verdict of one step. A flag needs evidence, and what is merely not understood is `open`."""

from collections.abc import Sequence
from functools import lru_cache

from derive.paper.check import roles
from derive.paper.check.attempt import Attempts, Goal, Proof, decide_or_raise
from derive.paper.check.facts import Fact
from derive.paper.check.premises import connected, current, for_every_index, has_loner, is_range, only_defines
from derive.paper.check.reading import ReadContext, read_context
from derive.paper.check.sides import cancelled
from derive.paper.check.steps import InternalError, Outcome, Task
from derive.paper.check.trials import has_opaque
from derive.paper.check.worded import usual_means
from derive.paper.slips.reservations import Conditions, closing_hypotheses, is_explained
from derive.paper.slips.search import escaped_index, find_repair
from derive.printing.latex import to_latex
from derive.readers.latex import Reading, readings
from derive.terms import FALSE, RELATIONS, Claim, InputError, ShapeError, Term
from derive.verdicts.verdict import Options, Verdict

_READINGS = 6
_CITE = ("cite (where it comes from)",)


def judge(task: Task, options: Options) -> Outcome:
    context = read_context(task.display)
    step = _StepJudge(task, context, options)
    try:
        outcome = step.outcome()
    except InternalError as error:
        outcome = Outcome("error", str(error))
    return outcome._replace(consulted=frozenset(fact.source for fact in step.consulted), warnings=context.warnings)


@lru_cache(maxsize=32)
def _conflict(assumptions: tuple[Term, ...], options: Options) -> Verdict | None:
    if not assumptions:
        return None
    result = decide_or_raise(Claim(FALSE, assumptions), options._replace(effort=0, instances=0, explain=True))
    return result._replace(explanation=()) if result.verdict == "vacuous" else None


class _StepJudge:
    def __init__(self, task: Task, context: ReadContext, options: Options) -> None:
        self.context, self.options, self.attempts = context, options, Attempts(options)
        self.link = link = context.links[task.link]
        assert link.node
        self.node = link.node
        self.chain = roles.chain_of(link, context.links)
        self.role = task.display.role
        self.given = roles.is_given(link, context.links, task.display, context.earlier)
        self.asserted = roles.is_asserted(link, context.links, task.display)
        self.comments = [fact for fact in context.facts if fact.origin == "assume"]
        self.facts = current([*self.comments, *self.own_facts(task.alone), *context.facts])
        self.facts[:0] = usual_means(self.node, self.facts, context.scope, task.display)
        self.conditions = Conditions(context.unread, self.facts, task.display.sources)
        self.found: list[Reading] = []
        self.consulted: list[Fact] = []

    def own_facts(self, alone: bool) -> list[Fact]:
        """The step's side conditions, and what the links above it add to what the chain itself says."""
        asides = roles.conditions_of(self.link, self.context.links)
        facts = [fact for link, fact in self.context.own if link in asides]
        for link, fact in reversed(self.context.own) if not alone else ():
            if link.offset < self.link.offset and not fact.assumed and fact.term.args:
                rest = cancelled(fact.term)
                if link.chain != self.link.chain or fact.term.args[0].depth < 2 or rest is not fact.term:
                    facts.append(fact._replace(term=rest))
        return facts

    def outcome(self) -> Outcome:
        if self.link.sign in (":=", "=:", r"\gets"):
            return Outcome("definition")
        if roles.is_side_condition(self.link, self.context.links):
            return Outcome("definition", "a side condition")
        try:
            self.read()
        except ShapeError as error:
            return (
                Outcome("suspect", f"it is malformed: {error.cause}")
                if self.asserted
                else Outcome("unread", error.cause)
            )
        except InputError as error:
            return Outcome("unread", error.cause)
        if conflict := _conflict(tuple(fact.term for fact in self.comments), self.options):
            used = [fact for fact in self.comments if fact.term in conflict.used]
            return self.reported("vacuous", 0, used)._replace(result=conflict._replace(used=()))
        if self.found[0].term.op not in (*RELATIONS, "and"):
            no_theory = self.reported("open")._replace(message=f"there is no theory of {self.link.sign}", advice=_CITE)
            return self.definition() if self.given else no_theory
        goals: list[list[Goal]] = [[] for _ in self.found]
        for place, reading in enumerate(self.found):
            for goal in self.attempts.goals(reading.term, self.comments if self.given else self.facts):
                goals[place].append(goal)
                self.consulted += [*goal.facts, *goal.unfolded]
                if proof := self.attempts.prove(goal, 0):
                    return self.proved(place, proof)
        if self.given:
            return self.definition()
        fullest = [ways[-1] for ways in goals]
        return self.refuted() or self.tried_harder(goals) or self.suspected(fullest) or self.opened(fullest[0])

    def read(self) -> None:
        """Where the context suggests kinds that do not fit the step, the step's own use of its symbols decides."""
        try:
            self.found = readings(self.node, self.context.scope)[:_READINGS]
        except InputError:
            self.context = self.context._replace(worded={})
            self.found = readings(self.node, self.context.declared.infer([self.node]))[:_READINGS]
            self.facts, self.asserted = self.comments, False

    def guessed(self, reading: Reading, used: Sequence[Fact] = ()) -> dict[str, str]:
        """The kinds that no comment gave."""
        names = {free.name for term in (reading.term, *(fact.term for fact in used)) for free in term.free}
        worded = {name: kind for name, kind in self.context.worded.items() if name in names}
        return reading.inferred | {name: kind for fact in used for name, kind in fact.inferred} | worded

    def reported(self, verdict: str, place: int = 0, used: Sequence[Fact] = ()) -> Outcome:
        reading = self.found[place]
        return Outcome(
            verdict,
            statement=reading.term,
            reading=reading.choices if len(self.found) > 1 else (),
            inferred=tuple(self.guessed(reading, used).items()),
            premises=tuple((fact.source, fact.term) for fact in used),
        )

    def proved(self, place: int, proof: Proof) -> Outcome:
        if proof.result.verdict == "conditional":
            proof = self.attempts.completed(self.found[place].term, proof, self.facts)
            self.consulted += proof.used
        return self.reported(proof.result.verdict, place, proof.used)._replace(result=proof.result)

    def definition(self) -> Outcome:
        return Outcome("definition", "assumed by the text" * (self.role == "assumed"), self.found[0].term)

    def opened(self, goal: Goal) -> Outcome:
        advice = tuple(f"assume {to_latex(term)}" for term in closing_hypotheses(self.attempts, goal))
        return self.reported("open")._replace(advice=advice or _CITE)

    def tried_harder(self, goals: list[list[Goal]]) -> Outcome | None:
        """Spend more on a step that looks true. One that its author has annotated gets all that there is."""
        for place, goal in ((place, goal) for place, ways in enumerate(goals) for goal in ways):
            trial = self.attempts.trial(goal.statement, goal.facts, 24)
            if trial.failed or (has_opaque(goal.statement) and has_loner(goal.statement, goal.facts)):
                continue
            annotated = not self.guessed(self.found[place])
            slow = goal.statement.has("sum", "integral", "product", "opaque")
            if (annotated or not slow) and (proof := self.attempts.prove(goal, 2 if annotated else 1)):
                return self.proved(place, proof)
            if self.attempts.last.verdict != "refuted":
                return self.reported("unknown", place)._replace(message=self.attempts.last.message)
        return None

    def refuted(self) -> Outcome | None:
        """Every reading is false at a point where the comments and the enclosing statement hold."""
        first = self.found[0].term
        if not self.asserted or any(map(self.guessed, self.found)) or self.conditions.any_on(cancelled(first)):
            return None
        outcomes = []
        for place, statement in enumerate(reading.term for reading in self.found):
            known = [for_every_index(statement, fact) for fact in connected(statement, self.facts)]
            self.consulted += known
            if self.link is self.chain[0] and only_defines(statement, known):
                return self.definition()
            known = self.attempts.consistent(statement, known)
            # The rest of the text is only tried on numbers. Unless the step fails there too, it all goes in.
            doubtful = not self.attempts.trial(statement, known, 24).failed
            binding = [fact for fact in self.facts if fact.origin in ("assume", "statement")]
            rest = [fact for fact in known if fact not in binding and (doubtful or is_range(fact.term))]
            facts = connected(statement, [*binding, *rest])
            result = self.attempts.decide(statement, [fact.term for fact in facts], 1)
            if result.verdict != "refuted":
                return None
            outcomes.append(self.reported("refuted", place, facts)._replace(result=result))
        repaired = find_repair(self.attempts, first, self.facts, True)
        return outcomes[0]._replace(repair=repaired and (repaired[0].old, repaired[0].new))

    def suspected(self, goals: list[Goal]) -> Outcome | None:
        """`goals` has each reading with all the hypotheses that were found for it. It is false in every one."""
        if not self.asserted:
            return None
        first = self.found[0].term
        if all(escaped_index(reading.term) for reading in self.found) and not self.conditions.binding_on(first):
            index = escaped_index(first)
            if not any(free.name == index for fact in self.facts for free in fact.term.free):
                message = f"it is malformed: the index {index} is bound by a sum on the left, and free on the right"
                return self.reported("suspect")._replace(message=message)
        # Only the likeliest reading is repaired: among all of them, some change would mend one by chance.
        if not (repaired := find_repair(self.attempts, first, self.facts, len(self.chain) > 1)):
            return None
        repair, proof = repaired
        if self.conditions.may_excuse(first, repair.statement):
            return None
        if any(not self.attempts.trial(reading.term, proof.used, 24).failed for reading in self.found):
            return None
        # Points that meet all the text's hypotheses may be too rare, so the usual ranges are also tried without them.
        bare = is_explained(self.attempts, first, proof.used, usual_only=True)
        if bare or any(is_explained(self.attempts, goal.statement, goal.facts) for goal in goals):
            return None
        self.consulted += proof.used
        known = [fact for fact in goals[0].facts if fact not in proof.used and not has_opaque(fact.term)]
        results = (self.attempts.decide(first, [fact.term for fact in (*proof.used, *more)]) for more in (known, []))
        shown = next((result for result in results if result.verdict == "refuted"), None)
        return self.reported("suspect", 0, proof.used)._replace(repair=(repair.old, repair.new), result=shown)
