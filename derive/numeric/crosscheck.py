"""The second, independent check of a proved claim: mpmath on points that satisfy its hypotheses."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from derive.numeric.arithmetic import NO_VALUE, Approximate, Exhausted, Meter
from derive.numeric.certify import exactly
from derive.numeric.instances import Instance, Point, Status, status_at
from derive.numeric.kinds import CONTINUOUS
from derive.numeric.newton import all_atoms, gaps, polish
from derive.numeric.plan import Plan
from derive.numeric.wide import Wide
from derive.terms.counterexample import Counterexample

_BEYOND_BALLS = frozenset(("integral", "sum"))


class CrossCheck(NamedTuple):
    count: int = 0  # type: ignore[assignment]
    """The instances that satisfy the hypotheses and on which the statement held. Few feasible points will repeat."""
    counterexample: Counterexample | None = None
    """A certified point at which it fails or is undefined."""
    disagreements: int = 0
    """The instances on which it failed, at three times the digits too, though that could not be certified."""


def cross_check(
    plan: Plan,
    meter: Meter,
    points: Iterator[Point],
    instances: int,
    digits: int,
    certify: Callable[[Point, Status], Counterexample | None],
) -> CrossCheck:
    from derive.numeric.precise import Precise

    agreeing = digits * 4 // 5
    usual = Precise(meter, digits, agreeing)
    finer = None
    # A hypothesis about all values is only tried at some, so a failure may be the point's fault.
    sampled = any(term.op == "forall" and len(term.args) == 1 for part in plan.conditions for term in part.walk())

    def judge(ar: Approximate, point: Point) -> Status | None:
        if plan.loose:
            try:
                gaps(probe := Instance(ar, plan, point), equations := all_atoms(probe, plan.loose))
            except NO_VALUE:
                return None
            keys = sorted((key for key in probe.seen if key[0] in CONTINUOUS), key=lambda key: point[key] == 0)
            point = point.moved(polish(ar, plan, point, equations, keys, 8) or {})
        return status_at(ar, plan, point)[0]

    count = disagreements = 0
    try:
        for point in points:
            status = judge(usual, point)
            if status is not Status.HOLDS:
                status = judge(usual, point := exactly(point, 13))
            if status in (Status.FAILS, Status.UNDEFINED):
                finer = finer or Precise(meter, 3 * digits, agreeing)
                status = judge(finer, point)
            if status in (Status.FAILS, Status.UNDEFINED) and (found := certify(point, status)) is not None:
                return CrossCheck(count, found, disagreements)
            if status is Status.FAILS and not sampled:
                # Cancellation can outlast any number of digits, but shows in the radius of a ball.
                with (wide := Wide(meter, 10 * digits)).active():
                    second = judge(wide, point)
                disagreements += second is Status.FAILS or (second is None and bool(plan.operators & _BEYOND_BALLS))
            count += status is Status.HOLDS
            if count >= instances:
                break
    except Exhausted:
        pass
    return CrossCheck(count, None, disagreements)
