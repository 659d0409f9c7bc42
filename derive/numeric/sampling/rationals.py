"""Simple rationals near a number."""

from collections.abc import Iterator
from fractions import Fraction
from math import log10

Rational = int | Fraction


def convergents(x: float | Rational) -> Iterator[tuple[int, int]]:
    """The best approximations of x, as numerator and denominator."""
    top, bottom = x.as_integer_ratio()
    p, q, last_p, last_q = 1, 0, 0, 1
    while bottom:
        whole, rest = divmod(top, bottom)
        p, q, last_p, last_q, top, bottom = whole * p + last_p, whole * q + last_q, p, q, bottom, rest
        yield p, q


def magnitude(x: float | Rational) -> int:
    """The power of ten that is nearest to a number other than 0."""
    top, bottom = x.as_integer_ratio()
    return round(log10(abs(top)) - log10(bottom))


def rounded(x: float | Rational, digits: int) -> Rational:
    """A short rational that agrees with x to so many digits, or 0 if x is smaller than their last."""
    top, bottom = x.as_integer_ratio()
    if bottom == 1 and abs(top) < 1000:
        return top
    if not -5 < (power := magnitude(x)) < 5:
        unit = Fraction(10) ** (power - digits)
        short = round(Fraction(top, bottom) / unit) * unit
        return short.numerator if short.denominator == 1 else short
    p, q = next((p, q) for p, q in convergents(x) if abs(p * bottom - q * top) * 10**digits <= abs(top) * q)
    return p if q == 1 else Fraction(p, q)


def complexity(x: Rational) -> tuple[float, bool]:
    """Orders rationals from the simplest: by the digits it takes to write them, powers of ten being short."""
    total = 0.0
    for part in (abs(x.numerator), x.denominator):
        zeros = 0
        while part >= 1000 and part % 10 == 0 or zeros and part % 10 == 0:
            part, zeros = part // 10, zeros + 1
        total += log10(part + 1) + (2 + log10(zeros) if zeros else 0)
    return total + 0.1 * (x.denominator > 1), x < 0
