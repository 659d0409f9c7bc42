"""Making a rational point small: the lowest dimensions first, then the simplest numbers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from math import gcd, lcm

from derive.numeric.arithmetics.base import NO_VALUE, Exhausted
from derive.numeric.arithmetics.exact import Between
from derive.numeric.arithmetics.reals import ball_of
from derive.numeric.sampling.draws import simplest
from derive.numeric.sampling.instances import ClaimInstance, Coordinate, Point
from derive.numeric.sampling.kinds import CONTINUOUS, LEAST, Key
from derive.numeric.sampling.rationals import Rational, complexity, magnitude, rounded

_POSITIVE: list[Rational] = [1, 2, Fraction(1, 2), 3]
_SIMPLE: dict[str, list[Rational]] = {
    "positive": _POSITIVE,
    "nonnegative": [0, *_POSITIVE],
    "real": [0, 1, -1, 2, -2, Fraction(1, 2), 3, -3],
}


def shrink(instance: ClaimInstance, test: Callable[[Point], ClaimInstance | None]) -> ClaimInstance:
    """`test` gives the instance of a point that will do. Stops early, with what it has, when the work is spent."""
    instance.point.draw = simplest
    with suppress(Exhausted):
        for _ in range(5):
            before = instance
            for moves in _moves(lambda: instance):  # noqa: B023
                for move in moves:
                    if (smaller := test(instance.point.moved(move))) is not None:
                        instance = smaller
                        break
            size, digits = bulk(instance)
            if instance is before or (size < 3 and digits < 0.4):
                break
    return instance


def _moves(current: Callable[[], ClaimInstance]) -> Iterator[Iterable[dict[Key, Rational]]]:
    """Groups of changes to the instance as it is by then. The first of each group that works is taken."""
    for key in sorted(current().seen, key=lambda key: key[0] in CONTINUOUS):
        if key in current().seen:
            yield ({key: value} for value in _simpler(key, current().point[key]))
    if bulk(current())[1] < 0.4:
        return
    # Equal numbers often have to stay equal, and a homogeneous claim lets whole vectors be scaled together.
    for value in dict.fromkeys(_numbers(current()).values()):
        if len(keys := [key for key, x in _numbers(current()).items() if x == value]) > 1:
            yield (dict.fromkeys(keys, simpler) for simpler in _simpler(("positive" if value > 0 else "real",), value))
    variables = dict.fromkeys(key[1] for key in _numbers(current()))
    shaped = [variable for variable in variables if variable.sort != "number"]
    for group in (variables, shaped, *([variable] for variable in shaped)):
        values = {key: x for key, x in _numbers(current()).items() if key[1] in group}
        if len(values) > 1:
            options = [
                {key: _plain(x * factor) for key, x in values.items()} for factor in _factors(list(values.values()))
            ]
            if any(abs(magnitude(x)) > 3 for x in values.values()):
                options += [{key: _towards_one(x, k) for key, x in values.items()} for k in (32, 8, 2)]
            yield sorted((move for move in options if _total(move) < _total(values) - 0.01), key=_total)[:6]


def _numbers(instance: ClaimInstance) -> dict[Key, Rational]:
    values = {key: instance.point[key] for key in instance.seen if key[0] in CONTINUOUS}
    return {key: x for key, x in values.items() if type(x) in (int, Fraction) and x}


def _total(values: dict[Key, Rational]) -> float:
    return sum(complexity(x)[0] for x in values.values())


def _plain(x: Rational) -> Rational:
    return x.numerator if x.denominator == 1 else x


def _factors(values: list[Rational]) -> list[Fraction]:
    whole = Fraction(lcm(*[x.denominator for x in values]), gcd(*[x.numerator for x in values]))
    return list(dict.fromkeys([whole, *(1 / abs(Fraction(x)) for x in values[:6]), Fraction(10), Fraction(1, 10)]))


def _towards_one(x: Rational, root: int) -> Rational:
    power = magnitude(x)
    return _plain(x * Fraction(10) ** (round(power / root) - power))


def bulk(instance: ClaimInstance) -> tuple[int, float]:
    """Its largest dimension or length, and about the number of digits in its worst coordinate."""
    values = [(key[0], instance.point[key]) for key in instance.seen]
    sizes = [x for domain, x in values if domain in ("dimension", "natural", "outcomes")]
    numbers = [x for domain, x in values if domain in CONTINUOUS and x not in (0, 1, -1, 2)]
    digits = [complexity(x)[0] if type(x) in (int, Fraction) else 5 for x in numbers]
    return max(sizes, default=0), max(digits, default=0) - 0.5


def approximately(instance: ClaimInstance) -> Point | None:
    """Its point in floats, if they can hold it."""
    try:
        with instance.ar.active():
            values = {key: instance.read(key) for key in list(instance.seen)}
            floats = {key: float(ball_of(x)) if key[0] in CONTINUOUS else int(x) for key, x in values.items()}
    except NO_VALUE:
        return None
    return Point(simplest, floats) if all(x == 0 or 1e-100 < abs(x) < 1e100 for x in floats.values()) else None


def _simpler(key: Key, value: Coordinate) -> Iterator[Rational]:
    domain = key[0]
    if domain not in CONTINUOUS:
        least = LEAST.get(domain, 0)
        size, sign = abs(value), 1 if value > 0 else -1
        steps = [size >> shift for shift in range(1, min(size.bit_length(), 12))]
        yield from (
            sign * x
            for x in dict.fromkeys([least, least + 1, *(size - s for s in steps), size - 1])
            if least <= x < size
        )
        return
    options = _SIMPLE[domain]
    if type(value) is Between:
        return
    if type(value) not in (int, Fraction):
        yield from options
    elif value in options:
        yield from options[: options.index(value)]
    else:
        yield from options
        power, sign, now = magnitude(value), 1 if value > 0 else -1, complexity(value)
        near = [round(value) or sign, *(rounded(value, digits) for digits in (0, 1, 2, 3, 4, 6, 9))]
        if (offset := value - round(value)) and round(value):
            near += [
                round(value) + (1 if offset > 0 else -1) * Fraction(10) ** (magnitude(offset) + k) for k in (2, 1, 0)
            ]
        if abs(power) > 1:
            step = 1 if power > 0 else -1
            near += [sign * Fraction(10) ** k for k in (step, power // 2, power * 3 // 4, power - step, power)]
        near = sorted({x for x in near if x * sign > 0 and x not in options}, key=complexity)
        yield from (x for x in near if complexity(x) < now)
