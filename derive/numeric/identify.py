"""Guessing the closed form of a number from its digits. A guess is only ever used after an exact check."""

from fractions import Fraction

from flint import arb, ctx, fmpq, fmpz_mat, fmpz_poly

from derive.numeric.arithmetic import Meter
from derive.numeric.certain import Root
from derive.numeric.instances import Coordinate
from derive.numeric.rationals import rounded
from derive.numeric.reals import ball_of, fraction_of, real_roots
from derive.terms import PI, make, number

_BITS = 180
"""How many of the bits of a number are taken to be right."""


def identify(x: Fraction, meter: Meter) -> Coordinate | None:
    if abs(x) * 2**_BITS < 1:
        return 0
    with ctx.workprec(4 * _BITS):
        ball = arb(fmpq(x.numerator, x.denominator))
        if (value := _rational(ball)) is not None:
            return value
        if (value := _rational(ball / arb.pi())) is not None:
            return number(value) * PI
        if abs(x) < 100 and (value := _rational(ball.exp())) is not None:
            return make("log", value)
        if x > 0 and (value := _rational(ball.log())) is not None:
            return make("exp", value)
        for degree in (2, 3, 4, 6, 8):
            meter.spend(500 * degree)
            if (found := _algebraic(ball, degree)) is not None:
                return found
    return None


def _rational(ball: arb) -> int | Fraction | None:
    guess = rounded(fraction_of(ball.mid().fmpq()), _BITS // 4)
    return guess if abs(ball - fmpq(guess.numerator, guess.denominator)) < abs(ball) / 2**_BITS else None


def _algebraic(ball: arb, degree: int) -> Root | None:
    """A short vector of the lattice of 1, x, x**2, ... gives a polynomial with small coefficients."""
    places = range(degree + 1)
    rows = [[int(i == j) for j in places] + [(ball**i * 2**_BITS).mid().fmpq().floor()] for i in places]
    coefficients = fmpz_mat(rows).lll().tolist()[0][:-1]
    if sum(c.bit_length() for c in coefficients) > _BITS * 3 // 4:
        return None
    for factor, _ in fmpz_poly(coefficients).factor()[1]:
        for place, root in enumerate(real_roots(factor)):
            if abs(ball_of(root) - ball) < abs(ball) / 2 ** (_BITS * 3 // 4):
                return Root(tuple(map(int, factor.coeffs())), place)
    return None
