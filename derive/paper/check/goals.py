"""The ways to put a step to the prover: alone, with its definitions written out, and with premises from the text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import combinations, islice, product

from derive.paper.check.attempt import Attempts, StepGoal, fits
from derive.paper.check.convex.points import NamedPoints
from derive.paper.check.differences import COMPARISONS, pieces, without_shared
from derive.paper.check.facts import Fact, is_choice, is_range
from derive.paper.check.grounds import Grounds
from derive.paper.check.instances import Application, applications, written_out
from derive.paper.check.notation.derivatives import Derivatives, within_sums
from derive.paper.check.notation.orders import Restatement
from derive.paper.check.notation.sets import by_members
from derive.paper.check.notation.subvectors import is_of_coordinates
from derive.paper.check.notation.values import below_norms
from derive.paper.check.premises import (
    PREMISES,
    connected,
    constants_of,
    everything,
    fitting,
    leads_up,
    likest,
    parameter_bounds,
    selections,
    unrelated_symbols,
)
from derive.paper.check.probability import chance
from derive.paper.check.probability.densities import Densities, is_divergence
from derive.paper.check.probability.differences import with_bounded_differences
from derive.paper.check.probability.events import of_named_events
from derive.paper.check.recurrences import increments, unrollings
from derive.paper.check.steps import USUAL
from derive.paper.model.premises.context import Origin
from derive.terms import Term, join, make
from derive.terms.kinds import family_of

_GRANTED = 5
_POOL, _SELECTIONS, _FEW = 8, 24, 3
"""Among how many facts a few are looked for, how many choices are tried on numbers, and how many may fail a proof."""
_BESIDE_POINTS = _BESIDE_CUSTOMS = 3
_DESCRIPTIONS = 8


def _with_stated_needs(facts: Sequence[Fact]) -> Iterator[Fact]:
    """Each fact, without its hypotheses if all of them stand among the others just as they are."""
    stated = {fact.term: fact for fact in reversed(facts) if not fact.needs}
    for fact in facts:
        is_met = all(need in stated and set(need.free).isdisjoint(fact.general) for need in fact.needs)
        yield (
            fact._replace(needs=(), support=tuple(map(stated.__getitem__, fact.needs)))
            if fact.needs and is_met
            else fact
        )


def _are_drawn_on(facts: Sequence[Fact], statement: Term) -> bool:
    is_more = not all(leads_up(fact, statement) for fact in facts)
    return is_more and all(fact.cited or fact.origin is Origin.CLAIM for fact in facts)


def _proved_ranges(fact: Fact, ready: Fact) -> list[Fact]:
    """Those among its hypotheses. A step that uses it is likely to need them too."""
    return [
        ready._replace(term=need, defines=False) for need in fact.needs if is_range(need) and ready.term is fact.term
    ]


class Goals(Grounds):
    def __init__(
        self,
        attempts: Attempts,
        facts: Sequence[Fact],
        usual: Callable[[Sequence[Term]], Iterator[Fact]],
        densities: Callable[[Term], Densities],
    ) -> None:
        self.densities = densities
        self._coordinates = list(filter(is_of_coordinates, facts))
        stated = [fact for fact in _with_stated_needs(facts) if fact not in self._coordinates]
        self._borrowed = [fact for fact in stated if fact.defines and fact.origin is Origin.ELSEWHERE]
        """Definitions that may be another section's. To write them into every goal could check a special case."""
        in_force = [fact._replace(defines=False) if fact in self._borrowed else fact for fact in stated]
        super().__init__(attempts, in_force, usual)
        self._offered = cache(self._offers)

    def of(self, statement: Term) -> Iterator[StepGoal]:
        """Those with the fewest hypotheses come first."""
        yield (plain := self._goal(statement, []))
        if comments := connected(statement, [fact for fact in self.facts if fact.origin is Origin.COMMENT]):
            yield self._goal(statement, comments)
        if statement.has("oo") and statement.has("for_some", "matrix_power"):  # No trial runs to the end of these.
            yield self._hard_goal(statement, comments)._replace(untried=True)
        # A bound on a symbol that stands alone may hold at every point that is drawn, and still needs a premise.
        lone = unrelated_symbols(statement, []) if statement.op in COMPARISONS else []
        is_loose = any(family_of(side) in lone for side in statement.args) or self.attempts.last.verdict == "refuted"
        if self.attempts.trial(statement, plain.facts, 24).looks_true and not is_loose:
            yield from self._of_densities(statement, comments, ())
            yield from self._of_events(statement, comments)
            yield from self._of_differences(statement, comments)
            yield from [plain._replace(hard=True)] * chance.has_averages(statement)
            yield from self._of_chance(statement, comments, *written_out(statement, self.facts, True))
            return
        forms = [statement]
        for wholly in (False, True):
            longer, unfolded = self.in_full(statement) if wholly else written_out(statement, self.facts, False)
            if longer not in forms:
                forms.append(longer)
                yield self._goal(longer, [*comments, *within_sums(longer)], unfolded)
        yield from self._of_subvectors(statement, comments)
        if (restated := by_members(statement)) is not statement:
            yield self._hard_goal(restated, comments)._replace(untried=True)
        yield from self._of_values(statement, comments)
        yield from self._of_events(statement, comments)
        yield from self._of_differences(statement, comments)
        started, customs = chance.with_fixed_start(statement)
        yield from [self._goal(started, comments, customs)] if customs else ()
        failures = self.attempts.failures
        yield from self._with_few(started, comments, customs)
        self.attempts.failures = failures  # They are small, and leave the wider goals their turn.
        yield from self._of_ranges(statement, comments)
        is_divergent = any(map(is_divergence, statement.walk()))
        yield from self._of_densities(*((statement, comments, ()) if is_divergent else (longer, comments, unfolded)))
        yield from self._of_chance(statement, comments, longer, unfolded)
        if granted := self._granted(longer):
            yield self._goal(longer, [*comments, *granted], unfolded)
        for hypotheses in islice(unrollings(statement, self.facts), 2):
            limits = parameter_bounds([statement, *(fact.term for fact in hypotheses)], self.facts)
            yield self._hard_goal(statement, [*hypotheses, *limits, *comments])
        given: list[list[Term]] = []
        defined = any(fact.defines for fact in self.facts)
        for form, written in ((statement, False), (longer, True))[: 1 + defined]:
            chosen = self.premises(form, written)
            for count in dict.fromkeys((min(2, len(chosen)), len(chosen))):
                if form.op == "eq" and unrelated_symbols(without_shared(form), chosen[:count]):
                    continue  # No equation holds with a symbol that nothing accounts for.
                if count and (terms := [form, *(fact.term for fact in chosen[:count])]) not in given:
                    given.append(terms)
                    yield self._goal(form, [*comments, *chosen[:count]], unfolded if written else ())
            if fewer := self._sufficient(form, comments, chosen):
                yield self._goal(form, [*comments, *fewer], unfolded if written else ())
        if self._borrowed:
            form, borrowed = written_out(longer, [*self.facts, *self._borrowed], False)
            yield from [self._goal(form, comments, [*unfolded, *borrowed])] if borrowed else ()
        yield from self._of_points(statement, comments)
        if cases := self._cases(statement):
            yield self._goal(statement, [*comments, *cases, *self.premises(statement, False)[:3]])

    def _with_few(self, statement: Term, comments: list[Fact], unfolded: Sequence[Fact]) -> Iterator[StepGoal]:
        """Most steps rest on one or two facts: those that they cite, or those that are most like them."""
        shorter, offered = without_shared(statement), self._offered(statement, False)
        usable = ((fact, ready) for fact in likest(statement, offered) if (ready := self._usable(offered, fact)))
        ranges = {ready: _proved_ranges(fact, ready) for fact, ready in islice(usable, _POOL)}
        pool, given = list(ranges), [*comments, *constants_of(statement, self.facts)]
        tried: list[set[Fact]] = []
        goals, limit = 0, self.attempts.failures + _FEW
        for rank, some in enumerate(selections(shorter, pool)[:_SELECTIONS]):
            if self.attempts.expired or self.attempts.failures >= limit or goals >= 2 * _FEW:
                return
            if statement.op == "eq" and unrelated_symbols(shorter, some):
                continue
            facts = [*given, *some, *(each for fact in some for each in ranges[fact])]
            trial = self.attempts.trial(shorter, [*facts, *self.signs([statement, *(x.term for x in facts)])], 24)
            if trial.looks_true and trial.held > 4 and not any(earlier <= {*some} for earlier in tried):
                goals += 1
                is_first = self.attempts.failures + _FEW == limit
                # Where laws are given, the long search is kept for the goal that has them all.
                is_apt = not any(chance.is_about_a_law(fact.term) for fact in self.facts if fact not in some)
                is_apt = is_apt or any(fact.origin is Origin.CLAIM for fact in some)
                yield self._hard_goal(statement, facts, unfolded)._replace(hard=is_first and is_apt)
                tried += [{*some}] * (self.attempts.last.verdict != "refuted")
            elif not any(trial) and (rank < 2 or some == (pool[0],)) and _are_drawn_on(some, statement):
                yield self._hard_goal(statement, facts, unfolded)

    def restated(self, restatement: Restatement) -> Iterator[StepGoal]:
        """An order holds at any point, so no trial can choose its premises."""
        statement, given = restatement.statement, [Fact(h, USUAL, Origin.CUSTOM) for h in restatement.hypotheses]
        if statement.op in ("lesssim", "asymp") or statement.has("limit"):
            longer, unfolded = self.in_full(statement)
            ways = [self._goal(longer, given, unfolded)] if longer is not statement else []
            if premises := self.premises(statement, False)[:3]:
                ways.append(self._goal(statement, [*given, *premises]))
            yield from (goal._replace(hard=True) for goal in (self._goal(statement, given), *ways))
        else:
            yield from (goal._replace(facts=[*goal.facts, *given]) for goal in self.of(statement))

    def in_full(self, term: Term) -> tuple[Term, list[Fact]]:
        """With all definitions written out, under derivatives too, and the facts that this took."""
        found = Derivatives(term, self.facts)
        longer, unfolded = written_out(found.statement, self.facts, True)
        return longer, [*found.used, *unfolded]

    def _of_densities(self, statement: Term, comments: list[Fact], unfolded: Sequence[Fact]) -> Iterator[StepGoal]:
        densities = self.densities(statement)
        if (customs := list(dict.fromkeys(densities.facts()))) or densities.written:
            signs = self.signs([densities.statement])
            hard = densities.statement.has("log") or any(fact.term.has("eq") for fact in customs)
            for form, more in dict([(densities.statement, []), self._with_values(densities)]).items():
                yield StepGoal(form, [*comments, *customs, *signs], (*unfolded, *densities.written, *more), hard)

    def _of_subvectors(self, statement: Term, comments: list[Fact]) -> Iterator[StepGoal]:
        """Only the 1-norm and the max norm can tell a projection on coordinates from any other."""
        customs = [fact for fact in self._coordinates if fact.term.args[0].args[0] in statement.free]
        if not customs or not statement.has("norm1", "norminf"):
            return
        own = {*statement.free, *(free for fact in customs for free in fact.term.free)}
        equations = [fact for fact in self.facts if fact.term.op == "eq" and not (fact.needs or fact.general)]
        own |= {
            free for fact in equations if fact.term.args[0] in own and fact.term.args[0].dims for free in fact.term.free
        }
        linear = [fact for fact in equations if own >= {*fact.term.free} and not fact.term.has("opaque", "norm1")]
        for count in (0, _BESIDE_CUSTOMS):
            goal = self._hard_goal(statement, [*comments, *customs, *linear, *self.premises(statement, False)[:count]])
            yield goal._replace(untried=True)

    def _of_values(self, statement: Term, comments: list[Fact]) -> Iterator[StepGoal]:
        if not statement.has("opaque", "call"):
            return
        offered = self._offered(statement, False)
        bounding = (fact for fact in offered if fact.term.op == "le" and fact.term.args[0].op == "norminf")
        wanted = [fact for fact in bounding if not statement.has("norminf") and any(below_norms(statement, [fact]))]
        bounds = [ready for fact in wanted[:_POOL] if (ready := self._usable(offered, fact))]
        if customs := list(below_norms(statement, bounds)):
            weights = self.densities(statement).facts()
            yield self._hard_goal(statement, [*comments, *customs, *weights, *bounds])._replace(untried=True)

    def _of_events(self, statement: Term, comments: list[Fact]) -> Iterator[StepGoal]:
        if named := list(of_named_events(statement, self.facts)):
            # What is shown on an event needs no more than its name.
            meanings = [fact for fact in named if fact.term.has("iff")]
            on_events = [fact for fact in named if fact not in meanings]
            described = self._descriptions(statement, [])
            for facts in filter(None, (on_events, meanings)):
                yield self._hard_goal(statement, [*comments, *facts, *described])._replace(untried=True)

    def _of_ranges(self, statement: Term, comments: list[Fact]) -> Iterator[StepGoal]:
        """Where the text says one thing of the terms on one range and another on the next. Few points meet both."""
        if len({part.args[1:] for part in statement.walk() if part.op == "sum"}) < 2:
            return
        offered = self._offered(statement, False)
        ranged = [fact for fact in likest(statement, offered) if fact.needs and offered[fact].binders]
        if len(ready := [each for fact in ranged[:_FEW] if (each := self._usable(offered, fact))]) > 1:
            ends = {free for part in statement.walk() if part.op == "sum" for end in part.args[1:] for free in end.free}
            orders = [fact for fact in self.facts if fact.term.op in COMPARISONS and {*fact.term.args} <= ends]
            facts = [*comments, *ready, *(fact for fact in orders if not fact.needs)]
            yield self._hard_goal(statement, facts)._replace(untried=True)

    def _of_differences(self, statement: Term, comments: list[Fact]) -> Iterator[StepGoal]:
        statement, unfolded = written_out(statement, self.facts, False) if statement.has("prob") else (statement, [])
        if stated := list(with_bounded_differences(statement, self.facts)):
            facts = [*comments, *stated, *self._descriptions(statement, [])]
            yield self._hard_goal(statement, facts, unfolded)._replace(untried=True)

    def _with_values(self, densities: Densities) -> tuple[Term, list[Fact]]:
        """Definitions may apply once a mean is an integral. Those that only relate densities have been used."""
        others = (fact for fact in self.facts if fact.origin is Origin.CUSTOM or not densities.has(fact.term))
        return written_out(densities.statement, [*others], True) if densities.written else (densities.statement, [])

    def _of_points(self, statement: Term, comments: list[Fact]) -> Iterator[StepGoal]:
        points = NamedPoints(statement, self.facts, self._discharged)
        if not points.facts:
            return
        known = {fact.term for fact in points.facts}
        others = [each for each in map(points.written_out, self.premises(statement, False)) if not each.defines]
        others = [each for each in others if each.term not in known][:_BESIDE_POINTS]
        for facts in ([*comments, *points.facts, *others[:count]] for count in dict.fromkeys((0, len(others)))):
            if points.are_hard_to_draw:
                yield self._hard_goal(points.statement, facts, points.unfolded)
            else:
                yield self._goal(points.statement, facts, points.unfolded)

    def _hard_goal(self, statement: Term, facts: Sequence[Fact], unfolded: Sequence[Fact] = ()) -> StepGoal:
        """No fact is left out for want of a point that meets it."""
        given = [*facts, *self.signs([statement, *(fact.term for fact in facts)])]
        distinct = {fact.term: fact for fact in given if fits(statement, fact)}
        return StepGoal(statement, list(distinct.values()), tuple(unfolded), hard=True)

    def _of_chance(
        self, statement: Term, comments: list[Fact], longer: Term, unfolded: Sequence[Fact]
    ) -> Iterator[StepGoal]:
        """With what the text says of the random symbols, then also with what goes without saying and what fits."""
        if not chance.has_averages(statement):
            return
        stepped, steps = written_out(statement, list(filter(self._follows, increments(statement, self.facts))), True)
        forms = {stepped: tuple(steps)} if steps else {longer: tuple(unfolded), statement: ()}
        seen: list[set[Term]] = []
        for wholly in (False, True):
            for form, written in forms.items():
                near = self.premises(form, bool(written))[:3] if wholly else []
                facts = [*self._descriptions(form, near), *near]
                facts += chance.customs(form, facts) if wholly else []
                signs = self.signs([form, *(fact.term for fact in facts)])
                signs = [fact for fact in signs if not chance.random_symbols(fact.term)]
                is_special = any(chance.is_hard_to_meet(fact.term) for fact in facts)
                is_new = (terms := {form, *(fact.term for fact in facts)}) not in seen
                if is_new and (is_special or (facts and not wholly)):
                    seen.append(terms)
                    distinct = {fact.term: fact for fact in (*signs, *facts, *comments)}
                    yield StepGoal(form, list(distinct.values()), written, hard=is_special)

    def _follows(self, fact: Fact) -> bool:
        """Whether the prover gets it from its support."""
        return self.attempts.decide(fact.term, [each.term for each in fact.support]).verdict == "proved"

    def _descriptions(self, statement: Term, near: Sequence[Fact]) -> list[Fact]:
        """What the text grants of the random symbols of a step and of its premises, at the indices that they have."""
        whole = join("and", [statement, *(fact.term for fact in near)])
        symbols, members = chance.random_symbols(whole), chance.members(whole)
        found: dict[Term, Fact] = {}
        for fact in self.facts:
            if chance.describes(fact) and chance.random_symbols(fact.term) & symbols:
                first, *others = self._forms(whole, fact)
                forms = [first, *(each for each in others[:-1] if chance.members(each.fact.term) <= members)]
                for each in filter(None, map(self._discharged, forms)):
                    if all(free in whole.free for free in each.term.free if free in fact.general):
                        found.setdefault(each.term, each)
        found.pop(statement, None)
        return sorted(found.values(), key=lambda fact: not chance.is_about_a_law(fact.term))[:_DESCRIPTIONS]

    def _granted(self, statement: Term) -> list[Fact]:
        """What the text supposes of the symbols of a step, if that is little, and enough to make it look true."""
        supposed = [
            fact._replace(term=term, support=(*fact.support, *used), general=())
            for fact in self.facts
            if fact.origin in (Origin.HYPOTHESIS, Origin.TEXT) and not (fact.needs or is_range(fact.term))
            for term, used in [self.in_full(fact.term)]
        ]
        bound = {part.args[0] for part in statement.walk() if part.op == "lambda"} - set(statement.free)
        found = connected(statement, [fact for fact in supposed if bound.isdisjoint(fact.term.free)])
        if not 0 < len(found) <= _GRANTED:
            return []
        signs = self.signs([statement, *(fact.term for fact in found)])
        if self.attempts.trial(without_shared(statement), [*found, *signs]).looks_true:
            return found
        return self._sufficient(statement, [], found)

    def _sufficient(self, statement: Term, comments: list[Fact], chosen: list[Fact]) -> list[Fact]:
        """Few points meet many equations, so where none was found, look for one or two that make the step true."""
        if len(chosen) < 3:
            return []
        trial = self.attempts.trial(without_shared(statement), [*comments, *chosen])
        if trial.failed or trial.held > 2:
            return []
        shorter, unmet = without_shared(statement), set[Fact]()
        for some in (*combinations(chosen, 1), *combinations(chosen[:5], 2)):
            if unmet.isdisjoint(some) and not unrelated_symbols(shorter, some):
                facts = [*comments, *some, *self.signs([statement, *(fact.term for fact in some)])]
                if not any(self.attempts.trial(shorter, facts, 2)):
                    unmet.update(some if len(some) == 1 else ())
                elif (trial := self.attempts.trial(shorter, facts)).looks_true and trial.held > 4:
                    return list(some)
        return []

    def _cases(self, statement: Term) -> list[Fact]:
        """What was shown in cases that are over, each as an implication from its case."""
        found: dict[tuple[Term, ...], list[Fact]] = {}
        for fact in self.facts:
            is_case = fact.needs and all(need.op in (*COMPARISONS, "ne") for need in fact.needs)
            if fact.origin is Origin.CLAIM and is_case and not fact.general and {*fact.term.args} & {*statement.args}:
                found.setdefault(fact.needs, []).append(fact)
        best = [fact for facts in found.values() for fact in fitting(statement, facts, 1) or facts[:1]]
        return [fact._replace(term=make("implies", join("and", fact.needs), fact.term), needs=()) for fact in best]

    def premises(self, statement: Term, written: bool) -> list[Fact]:
        """The facts and instances that fit, once their own hypotheses are proved.

        `written` says that the statement has its definitions written out, and then so have they.
        """
        offered = self._offered(statement, written)
        comments = connected(statement, [fact for fact in self.facts if fact.origin is Origin.COMMENT])
        return fitting(statement, list(offered), PREMISES, comments, partial(self._usable, offered))

    def _usable(self, offered: Mapping[Fact, Application], fact: Fact) -> Fact | None:
        """On each of the step's ranges where its hypotheses hold."""
        if not fact.cited and self._is_identity(fact):
            return None
        ready = list(filter(None, map(self._discharged, offered[fact].at_each_range)))
        if len(ready) < 2:
            return next(iter(ready), None)
        support = dict.fromkeys(each for one in ready for each in one.support)
        return ready[0]._replace(term=join("and", [one.term for one in ready]), support=tuple(support))

    def _offers(self, statement: Term, written: bool) -> dict[Fact, Application]:
        offered: dict[Fact, Application] = {}
        names = everything(statement)
        for fact in (fact for fact in self.facts if fact.origin is not Origin.COMMENT and not is_range(fact.term)):
            if any(map(is_choice, fact.term.args)) and not any(map(is_choice, statement.walk())):
                continue
            if written and fact.defines and not fact.needs and written_out(fact.term.args[0], [fact], True)[1]:
                continue
            if written and not fact.general:
                term, used = self.in_full(fact.term)
                fact = fact._replace(term=term, support=(*fact.support, *used))
            for each in (
                self._forms(statement, fact)
                if fact.general or everything(fact.term) & names
                else [Application(fact, ())]
            ):
                if written and fact.general and not (fact.defines or each.binders):
                    term, used = self.in_full(each.fact.term)
                    each = each._replace(fact=each.fact._replace(term=term, support=(*each.fact.support, *used)))
                offered.setdefault(each.fact, each)
        # A definition may bring in a name, such as r_T, of which something is known at every index.
        parts = pieces(statement)
        named = [fact.term.args[0] for fact in offered if fact.defines and fact.term.args[1] in parts and not written]
        laws = [fact for fact in self.facts if fact.general and not fact.defines]
        # Of two facts that are cited together, one may be meant at what the other has.
        cited = [fact.term for fact in self.facts if fact.cited and not (fact.general or written)][:2]
        for head, fact in (*product(named, laws), *product(cited, (fact for fact in laws if fact.cited))):
            for each in applications(head, fact):
                offered.setdefault(each.fact, each)
        return offered

    def _is_identity(self, fact: Fact) -> bool:
        """An equation that always holds adds nothing, unless it is one that the prover has no theory for."""
        plain = fact.term.op == "eq" and not fact.term.has("opaque", "sum", "integral", "det")
        return plain and self.attempts.trials.one([], fact.term).looks_true

    def _goal(self, statement: Term, facts: Sequence[Fact], unfolded: Sequence[Fact] = ()) -> StepGoal:
        signs = self.signs([statement, *(fact.term for fact in facts)])
        stated = [fact for fact in signs if fact.origin is not Origin.USUAL]
        given = list(dict.fromkeys([*stated, *facts, *signs]))
        return StepGoal(statement, self.attempts.consistent(statement, given), tuple(unfolded))
