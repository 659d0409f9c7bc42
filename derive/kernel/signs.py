"""A sign is the set of possibilities among negative, zero and positive, as a bit mask. 0 is a contradiction."""

from flint import fmpq

Sign = int
NEGATIVE, NULL, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7

_MEMBERS = [[unit for bit, unit in ((1, -1), (2, 0), (4, 1)) if mask & bit] for mask in range(8)]


def sign_of(number: fmpq | int) -> Sign:
    return POSITIVE if number > 0 else NEGATIVE if number < 0 else NULL


_TIMES = [[sum({sign_of(a * b) for a in left for b in right}) for right in _MEMBERS] for left in _MEMBERS]
_SIZES = ((1, 1), (1, 2), (2, 1))
_PLUS = [
    [sum({sign_of(j * a + k * b) for a in left for b in right for j, k in _SIZES}) for right in _MEMBERS]
    for left in _MEMBERS
]


def times(a: Sign, b: Sign) -> Sign:
    return _TIMES[a][b]


def plus(a: Sign, b: Sign) -> Sign:
    return _PLUS[a][b]


def opposite(a: Sign) -> Sign:
    return _TIMES[a][NEGATIVE]


def raised(a: Sign, exponent: int) -> Sign:
    """The sign of a nonzero integer power."""
    return a if exponent % 2 else (a & NULL) | (POSITIVE if a & NONZERO else 0)


def within(a: Sign, b: Sign) -> bool:
    return not a & ~b
