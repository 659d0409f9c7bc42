"""The verdict of one step. A flag needs evidence, and what is merely not understood is `open`."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, product

from derive.paper.check.attempt import Attempts, StepGoal, StepProof, decide_or_raise
from derive.paper.check.differences import pieces, without_shared
from derive.paper.check.facts import Fact, averages_a_constant, is_kind_fact, is_range, kind_fact, name_of
from derive.paper.check.goals import Goals
from derive.paper.check.instances import written_out
from derive.paper.check.missing import missing_facts
from derive.paper.check.notation import constants, natures
from derive.paper.check.notation.functions import usual_functions
from derive.paper.check.notation.indices import within_their_ranges
from derive.paper.check.notation.misreadings import changed_to_numbers, is_unaccounted, misfits, misreading
from derive.paper.check.notation.orders import Restatement, asymptotic
from derive.paper.check.notation.sizes import TrueSizes
from derive.paper.check.premises import unrelated_symbols
from derive.paper.check.probability.densities import Densities, Weighting, weightings
from derive.paper.check.probability.normals import usual_normals
from derive.paper.check.provisos import not_granted, taken_to_be
from derive.paper.check.ranges import of_kind, usual_facts, usually_symmetric
from derive.paper.check.reading import ReadContext, read_context
from derive.paper.check.rereading import narrower_contexts
from derive.paper.check.steps import USUAL, InternalError, Outcome, Task
from derive.paper.check.trials import has_opaque
from derive.paper.model.language.phrases import Quality
from derive.paper.model.premises.context import Origin
from derive.paper.model.roles import CLAIMS, GRANTED, Role
from derive.paper.slips.flags import Flagger
from derive.printing.latex import to_latex
from derive.readers.latex import Node, Reading, Scope, usual_first, usual_reading
from derive.readers.latex.vocabulary import BARE_NORM, EXPECTATION
from derive.runtime.journal import Journal
from derive.terms import FALSE, RELATIONS, Claim, InputError, ShapeError, Term, having, substitute, variable
from derive.terms.kinds import MEMBER_OF, widest_kind
from derive.terms.randomness import is_random
from derive.verdicts.verdict import Options, Verdict
from derive.verdicts.wording import Line

_READINGS = 6
_USUAL_MATRICES = {Quality.SYMMETRIC: ("inner", "trace"), Quality.PD: ("det", "weighted_norm")}
_HARDER = 2
"""How many searches with more than the least effort may fail on a step that looks true."""
_OF_CHANCE = (*having("average"), "distributed", "independent", "iid", "measurable")
_OF_POINTS = ("in", "subgradient", "minimises", "maximises")


def judge(task: Task, options: Options, journal: Journal | None = None) -> Outcome:
    step = _StepJudge(task, options, journal)
    try:
        outcome = step.outcome()
    except InternalError as error:
        outcome = Outcome("error", str(error))
    consulted = frozenset(each.source for fact in step.consulted for each in (fact, *fact.support) if each.source >= 0)
    return outcome._replace(consulted=consulted, warnings=step.context.warnings)


@lru_cache(maxsize=32)
def _conflict(assumptions: tuple[Term, ...], options: Options) -> Verdict | None:
    if not assumptions:
        return None
    result = decide_or_raise(Claim(FALSE, assumptions), options._replace(effort=0, instances=0, explain=True))
    return result._replace(explanation=()) if result.verdict == "vacuous" else None


class _StepJudge:
    def __init__(self, task: Task, options: Options, journal: Journal | None) -> None:
        self.task, self.options = task, options
        self.context, notation = read_context(task.context), task.context.notation
        self.node = task.tree.node
        self.declared = dict(notation.declared)
        self.said = {name: said for name, said in notation.symbols if name not in self.declared}
        self.attempts = Attempts(options, TrueSizes(self.said), task.thorough, journal)
        self.facts: list[Fact] = []
        self.comments: list[Fact] = []
        self.given = task.role in (*GRANTED, Role.TERM)
        self.outright = task.outright
        self.found: list[Reading] = []
        self.provisos: list[Line] = []
        self.written_in: list[Fact] = []
        self.consulted: list[Fact] = []

    def outcome(self) -> Outcome:
        try:
            self.read()
        except ShapeError as error:
            malformed = self.outright and self.task.tree.names & self.declared.keys() and not self.context.worded
            return (
                Outcome("suspect", f"it is malformed: {error.cause}") if malformed else Outcome("unread", error.cause)
            )
        except InputError as error:
            return Outcome("unread", error.cause)
        if conflict := _conflict(tuple(fact.term for fact in self.comments), self.options):
            used = [fact for fact in self.comments if fact.term in conflict.used]
            return self.reported("vacuous", 0, used)._replace(result=conflict._replace(used=()))
        self.facts += usual_functions(self.found[0].term, self.facts)
        self.facts += list(usual_normals(self.found[0].term, self.facts, self.weightings))
        if doubt := misreading(self.node, self.found[0], self.task.context.notation.customs):
            return self.definition() if self.given else self.reported("open")._replace(message=doubt)
        if not self.given and (outcome := self.proved_restated()):
            return outcome
        if obstacle := self.obstacle():
            return self.definition() if self.given else self.reported("open")._replace(message=obstacle)
        if self.repeats_a_definition():
            return Outcome("definition", "repeated", self.found[0].term)
        self.facts = [fact for fact in self.facts if self.may_use(fact)]
        ways = Goals(self.attempts, self.comments if self.given else self.facts, self.usual, self.densities)
        goals: list[list[StepGoal]] = [[] for _ in self.found]
        for place, reading in enumerate(self.found):
            for goal in ways.of(reading.term):
                goals[place].append(goal)
                self.consulted += [*goal.facts, *goal.unfolded]
                if outcome := self.proved(place, self.attempts.prove(goal, 0)):
                    return outcome
        if self.given:
            return self.definition()
        longest, proof = self.attempts.search_long()
        if outcome := self.proved(next((place for place, each in enumerate(goals) if longest in each), 0), proof):
            return outcome
        if self.outright and (conditions := self.attempts.never_met.get(self.found[0].term)):
            needs = ", ".join(map(to_latex, conditions))
            return self.reported("suspect")._replace(message=f"it is defined nowhere: it would need {needs}")
        if outcome := self.proved_if_symmetric(goals[0]):
            return outcome
        if self.found[0].term.op in _OF_POINTS:
            return self.tried_harder(goals) or self.reported("open")
        flagger = Flagger(self.task, self.context, ways, goals, self.variant, self.reported, self.consulted)
        if self.outright and not any(map(self.guessed, self.found)) and (outcome := flagger.refuted()):
            return outcome
        # A step that is sure under none of its facts is looked at for a slip before long searches use up its time.
        is_doubtful = self.outright and not flagger.search.seems_right
        if is_doubtful and (flag := flagger.suspected()):
            return flag
        if (outcome := self.tried_harder(goals)) and outcome.verdict != "unknown":
            return outcome
        if self.outright and not is_doubtful and (flag := flagger.suspected()):
            return flag
        return (outcome or flagger.held_in_runs() or self.opened(goals[0], ways.unmet))._replace(suspicion=flagger.held)

    def variant(self, node: Node, widen: bool) -> Term | None:
        """Another relation, read as the step was."""
        try:
            return usual_reading(node, self.scope, widen).term
        except InputError:
            return None

    def readings(self, scope: Scope) -> list[Reading]:
        self.scope = scope
        return [reading for (reading,) in usual_first([self.node], scope)[:_READINGS]]

    def fitting_context(self) -> ReadContext:
        """The widest one whose kinds suit the step as well as any do."""
        fits: list[tuple[int, ReadContext]] = []
        for context in chain([self.context], narrower_contexts(self.task.context, self.task.tree, self.context.scope)):
            try:
                fits.append((misfits(self.node, self.readings(context.scope)[0]), context))
            except InputError as error:
                failure = error
            if fits and not fits[-1][0]:
                break
        if not fits:
            raise failure
        return min(fits, key=lambda fit: fit[0])[1]

    def read(self) -> None:
        whole, self.context = self.context, self.fitting_context()
        self.found = self.readings(scope := self.context.scope)
        self.facts = [fact for fact in self.context.facts if not is_kind_fact(fact.term)]
        self.comments = [fact for fact in self.facts if fact.origin is Origin.COMMENT]
        self.outright &= self.context is whole
        if changed := changed_to_numbers(self.found[0], self.said):
            self.provisos.append((f"reading {', '.join(changed)} as a number, which an earlier section does not",))
        notation = self.task.context.notation
        if notation.any_norm_elsewhere and not scope.declares(BARE_NORM) and self.found[0].term.has("norm"):
            self.provisos.append(("that the norm is Euclidean, though an earlier section allows any norm",))
        if notation.complex_space and self.found[0].term.has("inner"):
            self.provisos.append(("that the inner product is real, though the text speaks of a complex space",))
        varying = self.varying()
        if values := {name_of(symbol): value for symbol, value in varying.items() if value is not None}:
            self.written_in = [fact for fact in self.equations if varying.get(fact.term.args[0]) is fact.term.args[1]]
            self.found = self.readings(scope.standing_for(values))

    @property
    def equations(self) -> list[Fact]:
        granted = (fact for fact in self.facts if fact.origin is not Origin.CLAIM and not fact.needs)
        return [fact for fact in granted if fact.term.op == "eq"]

    def varying(self) -> dict[Term, Term | None]:
        definitions = [fact.term for fact in self.equations]
        return natures.hidden_dependence(self.found[0].term, self.said, self.task.context.sources, definitions)

    def obstacle(self) -> str:
        """Why the prover has nothing to say of this step."""
        statement = self.found[0].term
        if statement.op not in (*RELATIONS, *_OF_POINTS, "and"):
            return f"there is no theory of {self.node.text}"
        if natures.cross_product(self.node, self.said):
            return "there is no theory of the cross product"
        if natures.asks_finiteness(statement, [fact.term for fact in self.equations]):
            return "symbols and means are taken to be finite, so their finiteness is not checked"
        if found := natures.needs_reals(statement, self.said):
            return f"there is no theory of complex numbers, such as {to_latex(found[0])}"
        if varying := self.varying():
            return f"{to_latex(next(iter(varying)))} may vary with a variable that is bound here, and does not show it"
        if self.guessed(self.found[0]) and averages_a_constant(statement):
            return "it is not clear what is random in it"
        return ""

    def repeats_a_definition(self) -> bool:
        """Whether it only says again, outside a calculation, what a name was defined to be."""
        definitions = (fact for fact in self.facts if fact.origin is Origin.DEFINITION and not fact.needs)
        is_alone = self.task.role is Role.CLAIM and not self.task.chained
        return is_alone and any(fact.term is self.found[0].term for fact in definitions)

    def may_use(self, fact: Fact) -> bool:
        """A flagged step may only be substituted or rearranged, so all of it must be there again."""
        return fact.source not in self.task.flagged or (
            not fact.general and pieces(fact.term) <= pieces(self.found[0].term)
        )

    def usual(self, terms: Sequence[Term]) -> Iterator[Fact]:
        """A step that only gives a symbol's range cannot rest on its usual one, or on that of a name defined by it."""
        statement = self.found[0].term
        ranged = set(statement.free if is_range(statement) else ())
        ranged |= {fact.term.args[0] for fact in self.facts if fact.defines and ranged & {*fact.term.args[1].free}}
        found = () if self.given else usual_facts(terms, self.facts, self.said, self.declared)
        return (fact for fact in found if ranged.isdisjoint(fact.term.free))

    def densities(self, statement: Term) -> Densities:
        is_normal = any(fact.origin is Origin.CUSTOM and fact.term.op == "distributed" for fact in self.facts)
        return Densities(statement, self.said, self.weightings, is_normal)

    @cached_property
    def weightings(self) -> list[Weighting]:
        guesses = self.context.scope.guesses
        below = (part.args[0] for part in self.node.walk() if (part.kind, part.text) == ("operator", EXPECTATION))
        shared = next((label.args[0] for label in below if label.args and guesses and guesses.expectation), None)
        sources = (each for each in self.task.context.sources if each.origin is not Origin.CLAIM)
        stated = (each.tree.node for each in sources if not each.conditions)
        return weightings(shared, stated, lambda node: self.variant(node, False))

    def guessed(self, reading: Reading, used: Sequence[Fact] = ()) -> dict[str, str]:
        """The kinds that no comment gave."""
        names = {free.name for term in (reading.term, *(fact.term for fact in used)) for free in term.free}
        worded = {name: kind for name, kind in self.context.worded.items() if name in names}
        found = {name: kind for fact in used for name, kind in fact.inferred if name in names} | reading.inferred
        if not any(term.has(*_OF_CHANCE) for term in (reading.term, *(fact.term for fact in used))):
            # What holds for every outcome holds for a constant, so it is of no account which are random.
            found = {name: kind.replace("random ", "").replace("random", "real") for name, kind in found.items()}
        return found | worded

    def reported(self, verdict: str, place: int = 0, used: Sequence[Fact] = ()) -> Outcome:
        reading = self.found[place]
        used = list(dict.fromkeys([*self.written_in, *used]))
        commented = [fact for fact in used if fact.origin is Origin.COMMENT]
        said = {fact.term for fact in commented}
        return Outcome(
            verdict,
            statement=reading.term,
            reading=reading.choices if len(self.found) > 1 else (),
            inferred=tuple(self.guessed(reading, used).items()),
            premises=tuple(
                dict.fromkeys((fact.source, fact.term) for fact in used if fact in commented or fact.term not in said)
            ),
            cites=self.task.context.cites if verdict == "open" else (),
        )

    def proved(self, place: int, proof: StepProof | None) -> Outcome | None:
        if proof is None:
            return None
        proof = self.attempts.with_less_granted(proof)
        if proof.result.verdict == "conditional":
            proof = self.attempts.completed(proof, self.facts)
        used = [
            each for fact in proof.used for each in (fact, *(one for one in fact.support if one.source != fact.source))
        ]
        is_as_printed = self.guessed(self.found[place]) and not self.provisos
        if is_as_printed and is_unaccounted(self.found[place].term, [*self.written_in, *used]):
            return None
        used += self.kinds_used(proof)
        self.consulted += used
        provisos = [
            *self.provisos,
            *taken_to_be(self.found[place].term, used, self.task.context, self.context.scope),
            *self.attempts.provisos(proof),
            *([("a reading that is not the usual one",)] if place else []),
            *not_granted(used),
        ]
        verdict = "conditional" if provisos else proof.result.verdict
        is_averaged = not is_random(self.found[place].term)
        return self.reported(verdict, place, used)._replace(
            result=proof.result,
            provisos=tuple(dict.fromkeys(provisos)),
            averaged=frozenset(fact.source for fact in used if is_averaged and is_random(fact.term)),
        )

    def restatements(self, facts: Sequence[Fact]) -> Iterator[tuple[Restatement, list[Fact]]]:
        """Each with the definitions that were written into it."""
        statement = self.found[0].term
        plain = (*asymptotic(statement, facts), *constants.antiderivative(statement), *within_their_ranges(statement))
        yield from ((each, []) for each in plain)
        if constants.is_up_to_a_constant(statement):
            notation = self.task.context.notation
            earlier = [tree.node for tree in notation.around if tree.node.text == r"\propto"]
            heads = [node.args[0] for node in (self.node, *(tree.node for tree in notation.own), *earlier) if node.args]
            terms = (term for head in heads if (term := self.variant(head, False)) is not None)
            variables = next(filter(None, map(constants.variables_of, terms)), [])
            for definitions in (constants.hiding(statement, variables, facts), facts):
                longer, unfolded = written_out(statement, definitions, True)
                yield from ((each, unfolded) for each in constants.at_two_points(longer, variables, facts))

    def proved_restated(self) -> Outcome | None:
        """A step that holds only in a limit or up to a constant. What it means is a guess, so it is never flagged."""
        facts = [fact for fact in self.facts if self.may_use(fact)]
        for restatement, unfolded in self.restatements(facts):
            self.attempts.failures = 0
            for goal in Goals(self.attempts, facts, self.usual, self.densities).restated(restatement):
                self.consulted += [*goal.facts, *goal.unfolded]
                if proof := self.attempts.prove(goal, 0) or self.attempts.search_long()[1]:
                    used = [fact for fact in (*unfolded, *proof.used) if fact.term not in restatement.hypotheses]
                    self.provisos.append(restatement.proviso)
                    return self.proved(0, proof._replace(used=used))
        return None

    def proved_if_symmetric(self, goals: Sequence[StepGoal]) -> Outcome | None:
        """Or if positive definite, where the step takes a determinant or a norm that needs it."""
        for goal, (quality, operators) in product(goals[:3], _USUAL_MATRICES.items()):
            matrices = usually_symmetric(goal.statement, self.facts, self.said, self.declared)
            is_covariance = quality is not Quality.PD or goal.statement.has("log", "weighted_norm")
            if not (matrices and goal.statement.has(*operators) and is_covariance):
                continue
            narrowed = {each: of_kind(each, quality.value) for each in matrices}
            facts = [fact._replace(term=substitute(fact.term, narrowed)) for fact in goal.facts]
            usual = [Fact(kind_fact(each, quality), USUAL, Origin.USUAL) for each in matrices]
            statement, trial = substitute(goal.statement, narrowed), self.attempts.trial(goal.statement, goal.facts)
            is_needed = trial.failed or (quality is Quality.PD and self.attempts.failures)
            if is_needed and self.attempts.trial(statement, facts).looks_true:
                self.attempts.failures = 0
                if proof := self.attempts.prove(StepGoal(statement, facts, (*goal.unfolded, *usual)), 1):
                    return self.proved(0, proof)
        return None

    def kinds_used(self, proof: StepProof) -> list[Fact]:
        """The words that gave a variable a kind which the proof needs."""
        claim = proof.result.claim
        assert claim
        found: dict[Term, Fact] = {}
        worded = [
            fact for fact in self.context.facts if is_kind_fact(fact.term) and fact.term.args[0] in claim.variables
        ]
        for fact in sorted(worded, key=lambda fact: fact.origin in (Origin.CLAIM, Origin.ELSEWHERE)):
            symbol = fact.term.args[0]
            is_its_kind = fact.term.name.endswith(f" {MEMBER_OF.get(symbol.kind.name, symbol.kind.name)}}}")
            if symbol not in found and is_its_kind and not self.holds_for_any(symbol, claim, proof.result.verdict):
                found[symbol] = fact
        return list(found.values())

    def holds_for_any(self, symbol: Term, claim: Claim, verdict: str) -> bool:
        """Whether the claim gets this verdict with the widest kind for the symbol."""
        plain = {symbol: variable(symbol.name, widest_kind(symbol))}
        try:
            *hypotheses, statement = (substitute(each, plain) for each in claim.formulas)
        except InputError:  # Only a convex set can be projected on.
            return False
        if self.attempts.trials.one(hypotheses, statement).failed:
            return False
        return self.attempts.decide(statement, hypotheses).verdict == verdict

    def definition(self) -> Outcome:
        supposed = self.task.role is Role.SUPPOSITION
        return Outcome("definition", "assumed by the text" * supposed, self.found[0].term)

    def opened(self, goals: Sequence[StepGoal], unmet: Sequence[Term]) -> Outcome:
        statement = self.found[0].term
        missing = [need for need in unmet if set(need.free) <= set(statement.free)][:1] or missing_facts(
            self.attempts, goals[0], self.facts
        )
        unknown = [] if missing else unrelated_symbols(statement, self.facts)[:3]
        message = f"nothing that was read relates {', '.join(map(to_latex, unknown))} to the rest" if unknown else ""
        if self.task.role not in CLAIMS:
            message = "the text does not claim it here"
        return self.reported("open")._replace(missing=tuple(missing), message=message)

    def tried_harder(self, goals: list[list[StepGoal]]) -> Outcome | None:
        """Spend more on a step that looks true. One that its author has annotated gets all that there is."""

        def is_doubtful(goal: StepGoal) -> bool:
            return not self.attempts.trial(without_shared(goal.statement), goal.facts).looks_sure

        unknown, tries = None, 0
        ordered = [sorted(ways, key=is_doubtful) for ways in goals]
        for place, goal in ((place, goal) for place, ways in enumerate(ordered) for goal in ways):
            trial = self.attempts.trial(goal.statement, goal.facts, 24)
            if trial.failed or (has_opaque(goal.statement) and unrelated_symbols(goal.statement, goal.facts)):
                continue
            annotated = self.task.thorough or not self.guessed(self.found[place])
            bare = all(is_range(fact.term) for fact in goal.facts)
            slow = goal.statement.has("integral", "chance", *having("restricted"))
            slow = slow or (bare and goal.statement.has("sum", "product", "opaque") and not goal.statement.has("prob"))
            slow = slow and not self.attempts.trials.sizes.entries([goal.statement])
            if annotated or (not slow and trial.held):
                self.attempts.failures = 0
                if outcome := self.proved(place, self.attempts.prove(goal, 2 if annotated else 1)):
                    return outcome
                tries += self.attempts.failures
            is_open = self.attempts.last.verdict != "refuted" and (trial.held or annotated) and not unknown
            if is_open and not self.attempts.contested(goal.statement, goal.facts).failed:
                message = trial.summary(self.attempts.last.message, has_opaque(goal.statement))
                unknown = self.reported("unknown", place)._replace(message=message)
            if unknown and (tries >= _HARDER or self.attempts.expired):
                break
        return unknown
