"""The verdict of one step. A flag needs evidence, and what is merely not understood is `open`."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from derive.document.checking import slips
from derive.document.checking.attempt import Attempts, Goal, Proof
from derive.document.checking.cancel import cancelled
from derive.document.checking.facts import AVERAGES, Context, Fact, defined_name, read_context, usual_means
from derive.document.checking.premises import connected, current, for_every_index, is_range, only_defines
from derive.document.checking.steps import OWN, Outcome, Task
from derive.document.checking.trials import has_opaque
from derive.readers.latex import Reading, readings
from derive.readers.latex.syntax import key
from derive.report.latex import to_latex
from derive.terms import FALSE, INTEGER_KINDS, RELATIONS, Claim, InputError, ShapeError, Term
from derive.verdicts.decide import decide
from derive.verdicts.verdict import Options, Verdict

_READINGS = 6
_SIDE_CONDITIONS = ("if", "where", "for all")


def judge(task: Task, options: Options) -> Outcome:
    context = read_context(task.display)
    step = _Step(task, context, options)
    outcome = step.outcome()
    consulted = frozenset(fact.source for fact in step.consulted)
    return outcome._replace(consulted=consulted, warnings=context.warnings)


def letter(name: str) -> str:
    """A name without its indices and arguments: a condition on x_i is on x_j too, and is not on x^*."""
    return re.sub(r"_(\{([^{}]|\{[^{}]*\})*\}|\\?\w+)|(?<!\^\{)\(.*|[{} ]", "", name)


def letters(terms: Iterable[Term]) -> set[str]:
    return {letter(part.name) for term in terms for part in term.walk() if part.op in ("var", "opaque")}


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
        above = [
            fact if link.chain != self.link.chain else fact._replace(term=cancelled(fact.term))
            for link, fact in context.own
            if link.offset < self.link.offset and not task.alone
            if link.chain != self.link.chain or fact.term.args[0].depth < 2 or cancelled(fact.term) is not fact.term
        ]
        self.facts = current(
            [*(fact for fact in context.facts if fact.origin == "assume"), *above[::-1], *context.facts]
        )
        self.facts += usual_means(self.node, self.facts, context.scope, self.display)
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
        goals: list[list[Goal]] = [[] for _ in found]
        facts = comments if self.is_given() else self.facts
        for place, reading in enumerate(found):
            for goal in self.attempts.goals(reading.term, facts):
                goals[place].append(goal)
                self.consulted += [*goal.facts, *goal.unfolded]
                if proof := self.attempts.prove(goal, 0):
                    return self.proved(found, place, proof)
        if self.is_given():
            return self.unproved(found)
        if self.is_asserted() and (outcome := self.refuted(found)):
            return outcome
        for place, ways in enumerate(goals):
            if outcome := self.harder(found, place, ways):
                return outcome
        return self.diagnosed(found, [[way for way in ways if not way.modelled][-1] for ways in goals])

    def readings(self) -> list[Reading]:
        """Where the context suggests kinds that do not fit the step, the step's own use of its symbols decides."""
        try:
            return readings(self.node, self.context.scope)[:_READINGS]
        except InputError:
            self.facts = [fact for fact in self.facts if fact.origin == "assume"]
            self.context = self.context._replace(worded={})
            return readings(self.node, self.context.declared.infer([self.node]))[:_READINGS]

    def harder(self, found: list[Reading], place: int, ways: list[Goal]) -> Outcome | None:
        """Spend more on a step that looks true. One that its author has annotated gets all that there is."""
        annotated = not found[place].inferred
        for goal in ways:
            trial = self.attempts.trial(goal.statement, goal.facts, 24)
            if trial.failed or (has_opaque(goal.statement) and slips.has_loner(goal.statement, goal.facts)):
                continue
            slow = any(part.op in ("sum", "integral", "product", "opaque") for part in goal.statement.walk())
            if (annotated or not slow) and (proof := self.attempts.prove(goal, 2 if annotated else 1)):
                return self.proved(found, place, proof)
            if self.attempts.last.verdict != "refuted":
                return self.reported("unknown", found, place)._replace(message=self.attempts.last.message)
        return None

    def is_given(self) -> bool:
        """Whether the author sets this relation down, and does not derive it."""
        first = self.link is self.chain[0]
        if self.display.role == "assumed" and not any(link.intro == "implies" for link in self.context.links):
            return first or len(self.chain) == 2 and self.link.sign != "="
        head = defined_name(self.node.args[0]) if first and self.link.sign in ("=", r"\equiv") else None
        if head is None or self.link.intro in ("implies", "iff"):
            return self.display.role == "defined" and len(self.chain) == 1 and self.link.sign != "="
        new = key(head) not in self.context.earlier and not self.display.in_statement
        return self.display.role == "defined" or self.display.named or new

    def is_asserted(self) -> bool:
        """Whether the author says outright that it is so."""
        logical = any(link.intro in ("implies", "iff", "or") for link in self.context.links)
        worded = any(re.search(r"\b(if|for|when|where|on|unless|otherwise)\b", remark) for remark in self.link.remarks)
        calculated = self.link is not self.chain[0] and self.display.role != "doubted"
        return (calculated or (self.display.role in ("asserted", "announced") and not logical)) and not worded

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
        return self.reported(proof.result.verdict, found, place, proof.used)._replace(result=proof.result)

    def unproved(self, found: list[Reading], message: str = "") -> Outcome:
        if self.is_given():
            return Outcome("definition", "assumed by the text" * (self.display.role == "assumed"), found[0].term)
        return self.reported("open", found, 0)._replace(message=message, advice=("cite (where it comes from)",))

    def diagnosed(self, found: list[Reading], goals: list[Goal]) -> Outcome:
        """The verdict of a step that is false as it stands, in every reading."""
        if self.is_asserted():
            for place in range(len(goals)):
                if outcome := self.suspected(found, place, goals):
                    return outcome
        return self.reported("open", found, 0)._replace(advice=self.advice(goals[0]))

    def conditioned(self, about: Term, binding_only: bool) -> set[str]:
        """The letters of a term of which something is said that is not among the hypotheses."""
        restated = letters(fact.term for fact in self.facts if fact.origin == "assume" and not is_range(fact.term))
        restated |= letters(
            fact.term.args[0] for fact in self.facts if fact.term.op == "eq" and fact.term.args[0].op == "var"
        )
        averaged = any(part.op in AVERAGES or part.op == "opaque" for part in about.walk())
        found: set[str] = set()
        for unread in self.context.unread:
            on = {letter(name) for name in unread.names}
            source = self.display.sources[unread.source] if unread.source >= 0 else None
            if source and source.origin != "assume" and (source.restricted or not unread.binding):
                on -= restated
            if not binding_only or (unread.binding and (averaged or not unread.distribution)):
                found |= on
        return found & letters([about])

    def may_be_excused(self, statement: Term, repaired: Term) -> bool:
        """Whether an unread condition could make a step right without its repair.

        In an equation it would have to make a factor of the difference vanish. A condition on x^* alone cannot do so
        to x_t - x^*, though it can to f'(x^*).
        """
        conditioned = self.conditioned(cancelled(statement), True) | self.conditioned(cancelled(repaired), True)
        if statement.op != "eq":
            return bool(conditioned)
        for factor in slips.discrepancy(statement, repaired):
            values = [free for free in factor.free if free.sort != "function" and free.kind.name not in INTEGER_KINDS]
            if letters([factor]) & conditioned and (factor.op != "add" or letters(values) <= conditioned):
                return True
        return False

    def refuted(self, found: list[Reading]) -> Outcome | None:
        """Every reading is false at a point where the comments and the enclosing statement hold."""
        if (
            self.context.worded
            or any(reading.inferred for reading in found)
            or self.conditioned(cancelled(found[0].term), False)
        ):
            return None
        outcomes = []
        for place, statement in enumerate(reading.term for reading in found):
            known = [for_every_index(statement, fact) for fact in connected(statement, self.facts)]
            self.consulted += known
            if self.link is self.chain[0] and only_defines(statement, known):
                return Outcome("definition", statement=statement)
            known = self.attempts.consistent(statement, known)
            # The rest of the text is only tried on numbers. Unless the step fails there too, it all goes in.
            doubtful = not self.attempts.trial(statement, known, 24).failed
            binding = [
                fact
                for fact in self.facts
                if fact.origin in ("assume", "statement") or fact.source == OWN and fact.assumed
            ]
            facts = connected(
                statement,
                [*binding, *(fact for fact in known if fact not in binding and (doubtful or is_range(fact.term)))],
            )
            result = self.attempts.decide(statement, [fact.term for fact in facts], 1)
            if result.verdict != "refuted":
                return None
            outcomes.append(self.reported("refuted", found, place, facts)._replace(result=result))
        repair = slips.find_repair(self.attempts, found[0].term, self.facts, True)
        return outcomes[0]._replace(repair=repair and (repair[0].old, repair[0].new))

    def suspected(self, found: list[Reading], place: int, goals: list[Goal]) -> Outcome | None:
        statement = found[place].term
        if all(slips.escaped_index(reading.term) for reading in found) and not self.link.conditions:
            index = slips.escaped_index(statement)
            known = any(free.name == index for fact in self.facts for free in fact.term.free)
            if not known and not self.conditioned(statement, True):
                message = f"it is malformed: the index {index} is bound by a sum on the left, and free on the right"
                return self.reported("suspect", found, place)._replace(message=message)
        repaired = slips.find_repair(self.attempts, statement, self.facts, len(self.chain) > 1)
        if not repaired:
            return None
        repair, proof = repaired
        if self.may_be_excused(statement, repair.statement):
            return None
        if any(slips.is_explained(self.attempts, goal.statement, goal.facts) for goal in goals):
            return None
        self.consulted += proof.used
        signs = [fact for fact in goals[place].facts if is_range(fact.term) and fact not in proof.used]
        result = self.attempts.decide(statement, [fact.term for fact in (*proof.used, *signs)])
        return self.reported("suspect", found, place, proof.used)._replace(
            repair=(repair.old, repair.new), result=result if result.verdict == "refuted" else None
        )

    def advice(self, goal: Goal) -> tuple[str, ...]:
        """The comments that close the step: signs if they are enough, and otherwise what is left after cancelling."""
        statement, given = goal.statement, [fact.term for fact in goal.facts]
        numbers = [symbol for symbol in slips.scalars(statement) if symbol.sort == "number"]
        for bounds in (slips.NONNEGATIVE, slips.UNIT) if numbers and not slips.has_loner(statement, goal.facts) else ():
            ranges = [bound for symbol in numbers for bound in slips.within(symbol, bounds)]
            if not self.attempts.trials.one([*given, *ranges], statement, 5).looks_true:
                continue
            for bound in list(ranges):
                fewer = [other for other in ranges if other is not bound]
                ranges = fewer if self.attempts.trials.one([*given, *fewer], statement, 12).looks_true else ranges
            added = [Fact(bound, OWN, "assume", True) for bound in ranges]
            if added and self.attempts.prove(goal._replace(facts=[*goal.facts, *added]), 0):
                return tuple(f"assume {to_latex(bound)}" for bound in ranges)
            break
        rest = cancelled(statement)
        return (f"assume {to_latex(rest)}",) if rest is not statement else ("cite (where it comes from)",)
