"""The numeric side of one claim: searches propose points, and the certifier decides."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice
from math import inf
from typing import TypeVar

from derive.numeric import goals
from derive.numeric.arithmetic import Exhausted, Meter
from derive.numeric.certify import Certifier
from derive.numeric.crosscheck import CrossCheck, cross_check
from derive.numeric.describe import describe
from derive.numeric.equations import with_tight_recursions
from derive.numeric.feasible import planned, supplies
from derive.numeric.goals import Way
from derive.numeric.instances import Instance, Point, Status
from derive.numeric.search import Candidate, Search
from derive.numeric.shrink import approximately, bulk, shrink
from derive.terms import Claim, Term
from derive.terms.counterexample import Counterexample

Result = TypeVar("Result")

_WORK = (1_500, 150_000, 6_000_000)
"""For each effort. A million is about a fifth of a second."""
_WORK_FOR_A_HYPOTHESIS = 700
_CERTIFYING = (30_000, 100_000, 2_000_000)
_SHRINKING = 60_000
_WORK_FOR_AN_INSTANCE = 50_000


class Explorer:
    """Deadlines are values of time.monotonic(), and only a backstop: work is counted, so that runs repeat exactly."""

    def __init__(self, claim: Claim, seed: int = 0) -> None:
        self.plan, self.meter = planned(claim), Meter()
        self.search = Search(self.plan, self.meter, seed)
        self.certifier = Certifier(self.plan, self.meter)
        self.inside = not claim.hypotheses
        self.readable = _orders_are_readable(claim) if self.plan.operators & {"lesssim", "asymp"} else True

    def counterexample(self, effort: int, deadline: float = inf) -> Counterexample | None:
        """A certified and shrunk point that satisfies the hypotheses, where the statement is defined and false."""
        if not self.readable:
            return None
        found = self._first(self.search.failing(effort), Status.FAILS, effort, deadline)
        if found is None and effort and self._extremal is not None:
            found = self._extremal.counterexample(effort, deadline)
        if found is None and self._about_orders:
            from derive.numeric.families import diverging

            found = self._within(
                max(_WORK[effort] // (1 + effort), 6_000),
                deadline,
                lambda: diverging(self.plan, self.meter, self.search.rng),
            )
        self.inside |= found is not None
        return found

    def undefined_point(
        self, effort: int, deadline: float = inf, conditions: Sequence[Term] = ()
    ) -> Counterexample | None:
        """A certified point that satisfies the hypotheses, where the statement is undefined.

        `conditions` are for it to be defined, and only say where to look.
        """
        if not self.readable:
            return None
        ways = goals.hazards(self.plan.claim.statement)
        ways += [way for condition in conditions for way in goals.ways(condition, False) if way not in ways]
        return self._first(self.search.undefined(effort, ways), Status.UNDEFINED, effort, deadline)

    def satisfiable(self, effort: int, deadline: float = inf) -> bool:
        """Whether a point is known that is certain to satisfy the hypotheses."""

        def find() -> bool:
            search = self.search
            known = [] if search.inside is None else [Instance(search.floats, self.plan, search.inside)]
            for found in chain(known, chain.from_iterable(islice(supply, 6) for supply in supplies(search))):
                certifier = self.certifier if found.plan is self.plan else Certifier(found.plan, self.meter)
                self.meter.limit += _CERTIFYING[0] * (self.meter.work < _CERTIFYING[0])
                if any(map(certifier.is_inside, certifier.proposals(search.floats, found.point, (), effort > 0))):
                    return True
            return False

        if not self.inside and self.readable:
            work = (_WORK[0], 2 * _WORK[1], _WORK[2] // 3)[effort] + _WORK_FOR_A_HYPOTHESIS * len(
                self.plan.hypotheses
            ) ** 2
            self.inside = bool(self._within(work, deadline, find))
        return self.inside

    def try_point(self, values: Mapping[Term, Fraction], deadline: float = inf) -> Counterexample | None:
        """Certify, repair if need be, and shrink values proposed for some of the variables that are numbers."""
        return self._first(self.search.around(values), Status.FAILS, 1, deadline) if self.readable else None

    def cross_check(self, instances: int, digits: int = 50, deadline: float = inf) -> CrossCheck:
        if instances <= 0 or not self.readable or "opaque" in self.plan.operators:
            return CrossCheck()

        def certify(point: Point, status: Status) -> Counterexample | None:
            return self._certified(Candidate(self.search.floats, point, (), True), status, 1)

        self.meter.allow(_WORK_FOR_AN_INSTANCE * max(instances, 20) * max(1, digits // 50), deadline)
        return cross_check(supplies(self.search), self.meter, instances, digits, certify)

    def evidence(self) -> str:
        """What the searches have seen so far, in a sentence."""
        held, margin = self.search.held, self.search.least_margin
        if "opaque" in self.plan.operators and not held:
            return "it could not be tried on numbers, since it has an operator with no known meaning"
        if self.search.unconfirmed:
            return f"it seemed to fail at some random points, but none could be certified; it held at {held}"
        if not held:
            return "no point was found at which the hypotheses hold and the statement has a value"
        closest = "the sides were equal at some" if margin < 1e-200 else f"the smallest margin was {margin:.1g}"
        return f"held at {held} random point{'s' * (held > 1)}" + ("" if self._about_orders else f"; {closest}")

    @cached_property
    def _extremal(self) -> Explorer | None:
        """No repair keeps a long recursion tight at every step, but a plan can run it."""
        claim = with_tight_recursions(self.plan.claim)
        return claim and Explorer(claim, self.search.rng.getrandbits(32))

    @cached_property
    def _about_orders(self) -> bool:
        return any(term.op in ("lesssim", "asymp") for term in self.plan.claim.statement.walk())

    def _within(self, work: int, deadline: float, find: Callable[[], Result]) -> Result | None:
        self.meter.allow(work, deadline)
        try:
            return find()
        except Exhausted:
            return None

    def _first(
        self, candidates: Iterator[Candidate], status: Status, effort: int, deadline: float
    ) -> Counterexample | None:
        def find() -> Counterexample | None:
            return next(filter(None, (self._certified(candidate, status, effort) for candidate in candidates)), None)

        hard = effort and not self._about_orders and "opaque" not in self.plan.operators
        work = (
            _WORK[effort] // (2 if "forall" in self.plan.operators and effort else 1)
            if hard
            else min(_WORK[effort], _WORK[1] // 3)
        )
        return self._within(work + _WORK_FOR_A_HYPOTHESIS * len(self.plan.hypotheses), deadline, find)

    def _certified(self, candidate: Candidate, wanted: Status, effort: int) -> Counterexample | None:
        """A point that looks right has work of its own to be certified with, which is then charged to the search."""
        meter, limit = self.meter, self.meter.limit
        meter.allow(_CERTIFYING[effort if candidate.likely else 0], meter.deadline)
        try:
            instance = self._exact(candidate, wanted, effort)
            if instance is None:
                return None
            self.inside = True
            instance = self._small(instance, candidate.way, wanted, effort)
            meter.allow(inf, inf)
            return describe(instance, wanted is Status.FAILS)
        except Exhausted:
            return None
        finally:
            meter.limit, meter.next_look = limit, meter.work

    def _small(self, instance: Instance, way: Way, wanted: Status, effort: int) -> Instance:
        """Shrink; and if that leaves it large, look near it for a smaller one that shrinking alone cannot reach."""
        work, deadline = _SHRINKING * (1 + 4 * effort), self.meter.deadline
        self.meter.allow(work, deadline)
        best = shrink(self.certifier, instance, wanted)
        for method, place, enough in ((self.search.smaller, 0, 2), (self.search.plainer, 1, 1.2)):
            if way and bulk(best)[place] > enough and (start := approximately(best)) is not None:
                self.meter.allow(work // (1 if effort else 8), deadline)
                with suppress(Exhausted):
                    others = (self._exact(other, wanted, 0) for other in method(start, way))
                    if (other := next((other for other in others if other is not None), None)) is not None:
                        self.meter.allow(work, deadline)
                        best = min(best, shrink(self.certifier, other, wanted), key=bulk)
        return best

    def _exact(self, candidate: Candidate, wanted: Status, effort: int) -> Instance | None:
        ar, point, way, likely = candidate
        patience = self.certifier.refusals + 2
        refused, bits = False, (512, 2048, 16384)[0 if wanted is Status.UNDEFINED else effort if likely else effort > 0]
        for exact in self.certifier.proposals(ar, point, way, effort > 0):
            status, instance = self.certifier.status(exact, bits)
            if status is wanted:
                return instance
            self.inside |= status in (Status.HOLDS, Status.FAILS, Status.UNDEFINED)
            refused |= status is not None
            if self.certifier.refusals >= patience:
                break
        self.search.unconfirmed += likely and not refused and wanted is Status.FAILS
        return None


def _orders_are_readable(claim: Claim) -> bool:
    """An order speaks of all points at once. Judging it along one family is right only where it is asserted."""

    def asserted(term: Term, assumed: bool) -> bool:
        if term.op == "implies" and not assumed:
            return asserted(term.args[0], True) and asserted(term.args[1], False)
        plain = term.op in ("and", "or", "forall", "lambda")
        if term.op == "implies":
            return orderless(term.args[0]) and asserted(term.args[1], True)
        return all(asserted(arg, assumed) if plain else orderless(arg) for arg in term.args)

    def orderless(term: Term) -> bool:
        return not any(part.op in ("lesssim", "asymp") for part in term.walk())

    return asserted(claim.statement, False) and all(asserted(part, True) for part in claim.hypotheses)
