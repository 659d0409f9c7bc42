"""One repair that holds where its step fails, and how strongly it speaks for a slip."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from fractions import Fraction
from functools import cached_property

from derive.paper.check.attempt import StepGoal, StepProof
from derive.paper.check.differences import size, without_shared
from derive.paper.check.facts import Fact, is_range
from derive.paper.check.trials import has_opaque
from derive.paper.model.premises.context import Origin
from derive.paper.slips.conditions import UnreadConditions
from derive.paper.slips.repairs import Change
from derive.paper.slips.search import Mended, RepairSearch
from derive.terms import ZERO, Term, join, make, substitute
from derive.terms.building import summands
from derive.verdicts.verdict import Verdict

_LONG, WIDE = 12, 24


class Strength(IntEnum):
    """How unlikely it is that a repair holds by chance, the least first."""

    SHARP = auto()
    """The relation is then proved and has no room: it is an equation, or needs the changed term at its size. And it is
    long and the change slight, or the chain goes on from the new side as well, and so needs no further fact."""
    TELLING = auto()
    """It is sharp, and brings back a phrase of the formulas nearby. Or the opposite inequality is proved outright, so
    that no further fact can save more than its equality."""
    CORROBORATED = auto()
    """Another display agrees: the link beside it is mended too, or its own proof arrives at the repair."""


@dataclass
class Case:
    """One repair, with all that speaks for or against it."""

    search: RepairSearch
    mended: Mended
    rivals: Sequence[Mended]
    """All the repairs that hold in the same worlds."""
    conditions: UnreadConditions
    readings: Sequence[StepGoal]
    """Each reading of the step, with all the facts that were found for it."""

    @property
    def old(self) -> Term:
        return self.search.statement

    @property
    def new(self) -> Term:
        return self.mended.statement

    @property
    def change(self) -> Change:
        return self.mended.repair.change

    @property
    def changed(self) -> tuple[Term, Term]:
        """The smallest part that holds all of the change, before and after it."""
        return [(self.old, self.new), *differing_parts(self.old, self.new)][-1]

    @property
    def length(self) -> int:
        return size(without_shared(self.old))

    def looks_true(self, statement: Term, facts: Sequence[Fact]) -> bool:
        return self.search.attempts.trial(statement, facts, 24).looks_true

    @cached_property
    def is_exact(self) -> bool:
        """Whether the two sides are then equal."""
        goal = self.mended.goal
        is_equal = self.mended.repair.side is not None and self.looks_true(make("eq", *goal.statement.args), goal.facts)
        return self.new.op == "eq" or is_equal

    @cached_property
    def withstands(self) -> bool:
        """Whether it holds even in worlds that are sought to break it."""
        return not self.search.attempts.contested(self.mended.goal.statement, self.mended.goal.facts).failed

    def _is_next(self, before: bool, after: bool) -> bool:
        """Whether the link that shares the changed side holds or fails so, as it stands and once changed."""
        side = self.mended.repair.side
        if side is None or not (link := self.search.neighbours.get(side)):
            return False
        return link.holds is before and link.holds_with(self.mended.node.args[side]) is after

    @property
    def mends_next(self) -> bool:
        return self._is_next(False, True)

    @property
    def keeps_next(self) -> bool:
        return self._is_next(True, True)

    @property
    def breaks_next(self) -> bool:
        return self._is_next(True, False)

    @cached_property
    def is_familiar(self) -> bool:
        return self.search.is_familiar(self.mended.repair, self.mended.node)

    @cached_property
    def needed(self) -> list[Fact]:
        """The facts, more than ranges, without which the repaired step fails."""
        goal = self.mended.goal
        kept = list(goal.facts)
        for fact in (fact for fact in reversed(goal.facts) if not is_range(fact.term)):
            fewer = [other for other in kept if other is not fact]
            kept = fewer if self.looks_true(goal.statement, fewer) else kept
        return [fact for fact in kept if not is_range(fact.term)]

    @cached_property
    def proof(self) -> StepProof | None:
        return self.search.proof(self.mended)

    @cached_property
    def is_tight(self) -> bool:
        """Whether the repaired inequality needs the changed summand at about its present size."""
        goal = self.mended.goal
        old = {part for side in self.mended.before.args for part in summands(side)}
        sides = [summands(side) for side in goal.statement.args]
        scaled = (
            make(self.new.op, *(join("add", [x if x in old else x * scale for x in side]) for side in sides))
            for scale in (Fraction(4, 5), Fraction(5, 4))
        )
        return any(self.search.attempts.contested(each, goal.facts).failed for each in scaled)

    def reaches(self, strength: Strength) -> bool:
        """The tests of the greater strengths come first, and cost least."""
        tests: dict[Strength, Callable[[], object]] = {
            Strength.CORROBORATED: lambda: (
                self.mends_next or (self.search.is_reached(self.mended) and self._has_no_room())
            ),
            Strength.TELLING: lambda: self._is_reversed_outright() or (self.is_familiar and self._is_sharp),
            Strength.SHARP: lambda: self._is_sharp,
        }
        return any(test() for level, test in tests.items() if level >= strength)

    def _is_reversed_outright(self) -> bool:
        """Worlds that are much alike may hide that a fact is needed, so the proof is asked too."""
        if self.change is not Change.DIRECTION or self.needed or not self.proof:
            return False
        return not any(fact.origin is Origin.CLAIM and not is_range(fact.term) for fact in self.proof.used)

    @property
    def _is_sharp(self) -> bool:
        is_last = self.mended.repair.side == 1 and 1 not in self.search.neighbours
        is_borne_out = self.is_slight or (self.is_familiar if is_last else self.keeps_next)
        return self.length >= _LONG and is_borne_out and self._has_no_room()

    @property
    def is_slight(self) -> bool:
        """Some new symbol makes nearly any inequality tight, and some factor on a whole side does a short one. Few
        signs, exponents and numerals do."""
        if self.change is Change.NUMBER and self.old.op != "eq":
            is_numeral = (self.mended.repair.correction.text or "").isdigit()
            return is_numeral or self.length >= WIDE or self.changed[0] not in self.old.args
        return self.old.op == "eq" or self.change in (Change.SIGN, Change.EXPONENT)

    def _has_no_room(self) -> bool:
        if self.old.op == "eq":
            return self.is_exact and bool(self.proof)
        if self.is_exact or self.change is Change.DIRECTION or not self.is_tight:
            return False
        goal, (_, changed) = self.mended.goal, self.changed
        is_turned = self.change is Change.SIGN and changed.sort == "number"
        # If it holds without that term, the new sign only throws the term away.
        is_idle = is_turned and self.looks_true(substitute(goal.statement, {changed: ZERO}), goal.facts)
        return not is_idle and bool(self.proof)

    @cached_property
    def counterexample(self) -> Verdict | None:
        """A point at which the step fails in exact or ball arithmetic. It meets all the facts, if one such is found."""
        goal = self.mended.goal
        used = [fact for fact in (self.proof.used if self.proof else goal.facts) if fact not in goal.unfolded]
        known = [fact for fact in self.readings[0].facts if fact not in used and not has_opaque(fact.term)]
        decide = self.search.attempts.decide
        results = (decide(self.mended.before, [fact.term for fact in (*used, *more)]) for more in (known, []))
        return next((result for result in results if result.verdict == "refuted"), None)


def differing_parts(old: Term, new: Term) -> Iterator[tuple[Term, Term]]:
    """The ever smaller parts that hold all of a change."""
    while (old.op, old.data, len(old.args)) == (new.op, new.data, len(new.args)):
        pairs = [(a, b) for a, b in zip(old.args, new.args, strict=True) if a is not b]
        if len(pairs) != 1:
            return
        [(old, new)] = pairs
        yield old, new
