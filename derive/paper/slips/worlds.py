"""What the worlds of a goal say of a relation, and of others that are put in its place.

A world is a point at which some of the hypotheses, definitions and earlier steps hold.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from derive.paper.check.attempt import StepGoal, to_try
from derive.paper.check.differences import COMPARISONS
from derive.paper.check.facts import is_range
from derive.paper.check.goals import Goals
from derive.terms import TRUE, InputError, Term, make, zero

_POINTS, _ADVERSE = 24, 6
_MAGNITUDES = ("norm", "norm1", "norminf", "abs", "index")
_PLAIN = ("eq", "var", "num", "add", "neg", "mul", "div", "pow", "log", "sqrt", "exp")


class Rival(NamedTuple):
    """A relation in place of that of a goal."""

    place: int
    """Among those that were offered."""
    form: Term
    """Rewritten as the goal's own was."""
    worlds: int = 0
    """In how many it held."""


class Worlds:
    def __init__(self, ways: Goals) -> None:
        self.attempts, self.trials = ways.attempts, ways.attempts.trials
        self.in_full = in_full = cache(lambda term: ways.in_full(term)[0])
        self._rewritings: list[Callable[[Term], Term]] = [
            lambda term: term,
            in_full,
            lambda term: ways.densities(term).statement,
            lambda term: ways.densities(in_full(term)).statement,
        ]

    def fails(self, goal: StepGoal) -> bool:
        """Whether it is false in some world, or is plain algebra and has a value in none."""
        trial, statement = self.attempts.contested(goal.statement, goal.facts), goal.statement
        is_plain = statement.has("log", "sqrt") and all(part.op in _PLAIN for part in statement.walk())
        return bool(trial.failed or (is_plain and not trial.held and self.attempts.trial(TRUE, goal.facts, 2).held))

    def is_sure(self, goal: StepGoal) -> bool:
        """Whether it holds in many worlds, even when they are sought to break it, and not for a dull reason.

        Facts that were misread, or are hard to meet, may leave only worlds in which a bound has no room, or in which a
        side, a member or a norm vanishes although the text does not say so.
        """
        statement, facts = goal.statement, goal.facts
        if statement.op not in COMPARISONS or not self.attempts.contested(statement, facts).looks_sure:
            return False
        left, right = statement.args
        if all(is_range(fact.term) for fact in facts) or not (left.free and right.free):
            return True
        given = {side for fact in facts if fact.term.op == "eq" for side in fact.term.args}
        parts = (part for part in statement.walk() if part.op in _MAGNITUDES and part.sort in ("number", "vector"))
        sizable = [left, *(part for part in parts if {*part.free} <= {*statement.free} and part not in given)]
        dull = [make("eq", part, zero(part.dims)) for part in dict.fromkeys(sizable)]
        dull += [make("eq", left, right)] * (statement.op != "eq")
        return all(trial.failed for trial in self.trials.run(to_try(facts), [statement, *dull], _POINTS)[1:])

    def rewriting(self, statement: Term, goal: StepGoal) -> Callable[[Term], Term] | None:
        """What gives a relation the form that it has in one of its goals, and so may give it to a rival."""
        return next((each for each in self._rewritings if each(statement) is goal.statement), None)

    def rivals(
        self, statement: Term, goal: StepGoal, others: Sequence[Term], sizes: Collection[str] = ()
    ) -> Iterator[Rival]:
        """Those of the others that bring in no symbol of which the goal knows nothing, `sizes` aside."""
        if not (rewritten := self.rewriting(statement, goal)):
            return
        terms = (goal.statement, *(fact.term for fact in goal.facts))
        known = {*sizes, *(free.name for term in terms for free in term.free)}
        for place, other in enumerate(others):
            with suppress(InputError):
                forms = (rewrite(other) for rewrite in (rewritten, lambda term: self.in_full(rewritten(term))))
                form = next((each for each in forms if all(free.name in known for free in each.free)), None)
                if form is not None:
                    yield Rival(place, form)

    def holding(self, goal: StepGoal, rivals: Sequence[Rival]) -> list[Rival]:
        """Those that never fail. One that ties families to the entries of arrays otherwise needs worlds of its own."""

        def ties(term: Term) -> list[object]:
            return [(each.whole, each.ends, each.parts) for each in self.trials.sizes.entries([term])]

        if not (own := ties(goal.statement)):
            return self._holding_together(goal, rivals)
        held = self._holding_together(goal, [each for each in rivals if ties(each.form) == own])
        for each in rivals:
            if len(other := ties(each.form)) >= len(own) and other != own:
                trial = self.attempts.trial(each.form, goal.facts, _POINTS)
                held += [each._replace(worlds=trial.held)] * trial.looks_true
        return held

    def _holding_together(self, goal: StepGoal, rivals: Sequence[Rival]) -> list[Rival]:
        """Those that never fail, and have a value in some world where the goal is false."""
        for points, adverse in ((2, False), (_ADVERSE, True), (_POINTS, False)):
            if not rivals:
                break
            terms = [goal.statement, *(each.form for each in rivals)]
            own, *tried = self.trials.run(to_try(goal.facts), terms, points, adverse=adverse)
            rivals = [
                each._replace(worlds=each.worlds + trial.held * (points > 2))
                for each, trial in zip(rivals, tried, strict=True)
                if not trial.failed and (trial.held or not (adverse and own.failed))
            ]
        return [each for each in rivals if each.worlds]
