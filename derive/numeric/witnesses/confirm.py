"""From a candidate to a Counterexample: certify it, make it small, and describe it."""

from __future__ import annotations

from contextlib import suppress
from math import inf

from derive.numeric.arithmetics.base import UNSURE, Exhausted
from derive.numeric.arithmetics.exact import ExactReals
from derive.numeric.sampling.goals import Way
from derive.numeric.sampling.instances import ClaimInstance, Point, Status
from derive.numeric.sampling.search import Candidate, PointSearch
from derive.numeric.witnesses.certify import Certifier, exactly
from derive.numeric.witnesses.describe import describe
from derive.numeric.witnesses.shrink import approximately, bulk, shrink
from derive.terms import Term
from derive.terms.counterexample import Counterexample

CERTIFYING = (30_000, 100_000, 2_000_000)
"""The work allowed for one candidate, at each effort."""
_SHRINKING = 60_000


class Confirmer:
    def __init__(self, search: PointSearch) -> None:
        self.search, self.plan, self.meter = search, search.plan, search.meter
        self.certifier = Certifier(self.plan, self.meter)
        self.inside = not self.plan.hypotheses
        """Whether some point is known to satisfy the hypotheses."""
        self.unconfirmed = 0
        """How many points seemed to fail, and could be certified neither way."""

    def confirm(self, candidate: Candidate, wanted: Status, effort: int) -> Counterexample | None:
        """A likely candidate gets its own allowance of work. What it uses is then charged to the search."""
        meter, limit = self.meter, self.meter.limit
        meter.allow(CERTIFYING[effort if candidate.likely else 0], meter.deadline)
        try:
            instance = self._shrunk_in_floats(candidate.point, wanted) if candidate.likely else None
            if instance is None:
                if (instance := self._exact(candidate, wanted, effort)) is None:
                    return None
                instance = self._shrunk(instance, wanted, effort)
            self.inside = True
            instance = self._small(instance, candidate.way, wanted, effort)
            meter.allow(inf, inf)
            return describe(instance, wanted is Status.FAILS)
        except Exhausted:
            return None
        finally:
            meter.limit, meter.next_look = limit, meter.work

    def _shrunk_in_floats(self, point: Point, wanted: Status) -> ClaimInstance | None:
        """The quick way, for a claim that is plainly false: only the last point is certified."""

        def test(point: Point) -> ClaimInstance | None:
            with suppress(*UNSURE):
                if (instance := ClaimInstance(self.search.floats, self.plan, point)).status()[0] is wanted:
                    return instance
            return None

        before = self.meter.work
        if any(type(x) is Term for x in point.values()) or (rough := test(exactly(point, 2))) is None:
            return None
        if self.meter.work - before > _SHRINKING // 100:
            return None
        status, instance = self.certifier.status(shrink(rough, test).point, 512)
        return instance if status is wanted else None

    def _shrunk(self, instance: ClaimInstance, wanted: Status, effort: int) -> ClaimInstance:
        ar = instance.ar
        assert isinstance(ar, ExactReals)

        def test(point: Point) -> ClaimInstance | None:
            status, smaller = self.certifier.status(point, ar.bits)
            return smaller if status is wanted else None

        self.meter.allow(_SHRINKING * (1 + 4 * effort), self.meter.deadline)
        return shrink(instance, test)

    def _small(self, best: ClaimInstance, way: Way, wanted: Status, effort: int) -> ClaimInstance:
        """If shrinking has left a point large, look near it for a smaller one that shrinking cannot reach."""
        work, deadline = _SHRINKING * (1 + 4 * effort), self.meter.deadline
        for method, place, enough in ((self.search.smaller, 0, 2), (self.search.plainer, 1, 1.2)):
            if way and bulk(best)[place] > enough and (start := approximately(best)) is not None:
                self.meter.allow(work // (1 if effort else 8), deadline)
                with suppress(Exhausted):
                    others = (self._exact(other, wanted, 0) for other in method(start, way))
                    if (other := next((other for other in others if other is not None), None)) is not None:
                        best = min(best, self._shrunk(other, wanted, effort), key=bulk)
        return best

    def _exact(self, candidate: Candidate, wanted: Status, effort: int) -> ClaimInstance | None:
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
        self.unconfirmed += likely and not refused and wanted is Status.FAILS
        return None
