"""Points for claims about integers: all the small ones in order, ever larger ones, and best approximations."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import count, islice, permutations, product, takewhile
from math import pi
from typing import TYPE_CHECKING

from derive.numeric.arithmetics.base import NO_VALUE
from derive.numeric.sampling import draws
from derive.numeric.sampling.instances import Atom, ClaimInstance, Point
from derive.numeric.sampling.kinds import Key
from derive.numeric.sampling.rationals import convergents
from derive.terms import having

if TYPE_CHECKING:
    from derive.numeric.sampling.search import PointSearch

_FAR = 10**50


def integer_points(search: PointSearch, effort: int) -> Iterator[Point]:
    plan, rng = search.plan, search.rng
    variables = [v for v in plan.variables if v.kind.name in ("integer", "natural") and v not in plan.definitions]
    keys = [(variable.kind.name, variable) for variable in variables]
    looping = not plan.operators.isdisjoint(having("looping"))

    def drawn(values: dict[Key, int]) -> Point:
        style = rng.choice((draws.ones, draws.small, draws.generic, draws.alike))
        return draws.draw_point(rng, style, 1, 3).moved(values)

    if len(keys) > 1 and not looping:
        for ratio in _ratios(search, keys):
            yield drawn(ratio)
    if keys and not looping and not plan.operators.isdisjoint(having("periodic")):
        for turn in (pi, pi / 2):
            yield from (drawn(dict.fromkeys(keys, p)) for p, _ in islice(convergents(turn), 13))
    grid = _grid(keys)
    while not keys:
        yield drawn({})
    for attempt in count():
        # Lengths cost work, so they grow by a factor each time; other integers are free to be huge.
        if not looping:
            sizes = [int(10 ** (rng.choice((2, 3, 6, 40)) * rng.random())) for _ in keys]
        elif attempt < (5, 13)[effort - 1]:
            sizes = [int(5 * 2.3**attempt)] * len(keys)
        else:
            sizes = [int(100 ** rng.random()) for _ in keys]
        yield drawn({key: _signed(key, size, attempt) for key, size in zip(keys, sizes, strict=True)})
        for _ in range(8):
            yield drawn(next(grid))
        sizes = [abs(round(rng.choice(search.landmarks)) + rng.randint(-1, 1)) for _ in keys]
        yield drawn({key: _signed(key, size, attempt) for key, size in zip(keys, sizes, strict=True)})


def _signed(key: Key, size: int, attempt: int) -> int:
    return -size if key[0] == "integer" and (size + attempt) % 3 == 0 else size


def _grid(keys: list[Key]) -> Iterator[dict[Key, int]]:
    """Every tuple, in shells of growing size."""
    for size in count():
        for first, key in enumerate(keys):
            edge = dict.fromkeys((size, -size)) if key[0] == "integer" else (size,)
            ranges = [
                range(-reach if other[0] == "integer" else 0, reach + 1)
                for place, other in enumerate(keys)
                for reach in [size - (place < first)]
            ]
            for values in product(*ranges[:first], edge, *ranges[first + 1 :]):
                yield dict(zip(keys, values, strict=True))


def _ratios(search: PointSearch, keys: list[Key]) -> Iterator[dict[Key, int]]:
    """Two integers meet a curve, as in Pell's equation, only at the convergents of its slope far out."""
    ar, plan = search.arb_floats, search.plan
    relations = [term for term in (*plan.loose, *(way[-1] for way in search.failures)) if Atom(term).has_gaps()]
    for relation, (top, bottom), side in product(relations[:3], permutations(keys[:3], 2), (1, -1)):
        if side < 0 and top[0] != "integer":
            continue

        def sign(x: int) -> int:
            point = Point(lambda key: 1, {top: side * x, bottom: _FAR})  # noqa: B023
            with ar.active():
                return ar.sign(Atom(relation).gaps(ar, ClaimInstance(ar, plan, point))[0])  # noqa: B023

        low, high = _FAR // 2, 10**4 * _FAR
        try:
            if (below := sign(low)) == sign(high):
                continue
            while high - low > 1:
                search.meter.spend(60)
                low, high = ((low + high) // 2, high) if sign((low + high) // 2) == below else (low, (low + high) // 2)
        except NO_VALUE:
            continue
        for p, q in takewhile(lambda pair: pair[1] ** 2 < _FAR, convergents(Fraction(side * low, _FAR))):
            yield {top: p, bottom: q}
            if top[0] == bottom[0] == "integer":
                yield {top: -p, bottom: -q}
