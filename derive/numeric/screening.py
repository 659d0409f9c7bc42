"""Many statements under the same hypotheses, tried in floats on one batch of points. A filter, never a verdict."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count, islice
from math import inf

from derive.numeric.arithmetics.base import NO_VALUE, Exhausted, Meter
from derive.numeric.arithmetics.floats import Floats
from derive.numeric.evaluation.compiler import margin_of
from derive.numeric.sampling import draws
from derive.numeric.sampling.feasible import planned, varied
from derive.numeric.sampling.goals import ways
from derive.numeric.sampling.instances import ClaimInstance
from derive.numeric.sampling.search import PointSearch
from derive.terms import Claim, Term, join

_WORK_FOR_A_POINT = 5_000
_WORK_FOR_A_FAILURE = 25_000
_STYLES = (draws.generic, draws.positive, draws.generic, draws.large)
_CLEAR = 1e-4
"""The least relative margin by which a statement is taken to fail at a point that was steered there."""
_planned = lru_cache(maxsize=16)(planned)


def screen(
    hypotheses: Sequence[Term],
    statements: Sequence[Term],
    seed: int = 0,
    points: int = 8,
    floats: Floats | None = None,
    adverse: bool = False,
) -> list[tuple[int, int]]:
    """For each statement, at how many points it held and at how many it failed. The terms must be unfolded.

    With `adverse`, the points are ones at which the first statement fails. Calls that share their `floats` compile each
    term once.
    """
    floats = floats or Floats(Meter())
    plan, meter = _planned(Claim(join("and", statements), tuple(hypotheses))), floats.meter
    search, instances = PointSearch(plan, meter, seed, floats), list[ClaimInstance]()
    meter.allow((_WORK_FOR_A_FAILURE if adverse else _WORK_FOR_A_POINT) * points, inf)
    with suppress(Exhausted):
        instances.extend(islice(_failing(search, statements[0]) if adverse else varied(search), points))
    counts = []
    for statement in statements:
        margin, seen = margin_of(search.floats, statement, True), []
        meter.allow(_WORK_FOR_A_POINT * points, inf)
        for instance in instances:
            try:
                seen.append(margin(instance) > 0)
            except (Exhausted, *NO_VALUE):
                continue
        counts.append((sum(seen), len(seen) - sum(seen)))
    return counts


def _failing(search: PointSearch, statement: Term) -> Iterator[ClaimInstance]:
    """Fresh points at which the statement fails. Under tight hypotheses those of `varied` lie close together."""
    margin, failures = margin_of(search.floats, statement, True), ways(statement, False)
    moves = 2 * len(search.plan.conditions) + 4
    for turn in count():
        search.meter.spend(100)
        style, size = _STYLES[turn % len(_STYLES)], (2, 3, 2, 1, 2)[turn % 5]
        point, way = draws.draw_point(search.rng, style, size, 2 + size), failures[turn % len(failures)]
        instance: ClaimInstance | None = None
        with suppress(*NO_VALUE):
            if turn % 3 == 2:
                # A bound fails first where its hypotheses have no room.
                if search.settle(point, (), 0, 0.9) is not None:
                    search.repair.tighten(point)
                instance = search.settle(point, way, 0, 0.9)
            elif margin(drawn := ClaimInstance(search.floats, search.plan, point)) < 0:
                instance = search.repair.settle(point, way, moves, 0.1, kept=set(drawn.seen))
            if instance is not None and margin(instance) < -_CLEAR:
                yield instance
