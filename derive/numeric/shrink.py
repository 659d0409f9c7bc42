"""Making a certified point small: the lowest dimensions first, then the simplest numbers. Each step is certified."""

from collections.abc import Iterator
from fractions import Fraction

from derive.numeric.arithmetic import Exhausted
from derive.numeric.certain import Between, Certain
from derive.numeric.certify import Certifier
from derive.numeric.draws import simplest
from derive.numeric.instances import Coordinate, Instance, Point, Status
from derive.numeric.kinds import CONTINUOUS, LEAST, Key
from derive.numeric.rationals import Rational, complexity, magnitude, rounded

_SIMPLE = (0, 1, -1, 2, -2, Fraction(1, 2), 3)


def shrink(certifier: Certifier, instance: Instance, status: Status) -> Instance:
    """Stops early, with what it has, when the work allowed is spent."""
    assert isinstance(instance.ar, Certain)
    bits = instance.ar.bits
    if any(type(value) is Between for value in instance.point.values()):
        return instance
    point, tried = Point(simplest, instance.point), set()
    try:
        for _ in range(4):
            before = instance
            for key in sorted(instance.seen, key=lambda key: key[0] in CONTINUOUS):
                for value in _simpler(key, point[key]) if key in instance.seen else ():
                    if (key, value, id(instance)) in tried:
                        continue
                    tried.add((key, value, id(instance)))
                    found, smaller = certifier.status(point.moved({key: value}), bits)
                    if found is status and smaller is not None:
                        instance, point = smaller, smaller.point
                        break
            if instance is before:
                break
    except Exhausted:
        pass
    return instance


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
    options: list[Rational] = [x for x in _SIMPLE if domain == "real" or x > 0 or (x == 0 and domain != "positive")]
    if type(value) not in (int, Fraction):
        yield from options
    elif value in options:
        yield from options[: options.index(value)]
    else:
        power, sign, now = magnitude(value), 1 if value > 0 else -1, complexity(value)
        near = [round(value) or sign, *(rounded(value, digits) for digits in (0, 1, 2, 3, 4, 6, 9))]
        if abs(power) > 1:
            step = 1 if power > 0 else -1
            near += [sign * Fraction(10) ** k for k in (step, power // 2, power * 3 // 4, power - step, power)]
        near = sorted({x for x in near if x * sign > 0 and x not in options}, key=complexity)
        yield from (x for x in options + near if complexity(x) < now)
