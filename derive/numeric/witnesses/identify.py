"""Guessing the closed form of a number from its digits. A guess is only ever used after an exact check."""

from fractions import Fraction

from flint import arb, ctx, fmpq, fmpz_mat, fmpz_poly

from derive.numeric.arithmetics.base import Meter
from derive.numeric.arithmetics.exact import AlgebraicRoot
from derive.numeric.arithmetics.reals import ball_of, fraction_of, real_roots
from derive.numeric.sampling.instances import Coordinate
from derive.numeric.sampling.rationals import Rational, convergents
from derive.terms import PI, make, number


def identify(x: Coordinate, bits: int, meter: Meter) -> Coordinate | None:
    """A rational, a simple transcendental or an algebraic number that is much shorter than the `bits` it matches."""
    if abs(x) < Fraction(1, 2**bits):
        return 0
    meter.spend(400)
    with ctx.workprec(4 * bits):
        ball = arb(fmpq(*x.as_integer_ratio()))
        if (value := _rational(ball, bits)) is not None:
            return value
        for power in (2, 3, 4, 6):
            if (value := _rational(ball**power, bits)) is not None:
                size = number(value if value > 0 else -value) ** Fraction(1, power)
                return size if x > 0 else -size
        if (value := _rational(ball / arb.pi(), bits)) is not None:
            return number(value) * PI
        if abs(x) < 100 and (value := _rational(ball.exp(), bits)) is not None:
            return make("log", value)
        if x > 0 and (value := _rational(ball.log(), bits)) is not None:
            return make("exp", value)
        for degree in (2, 3, 4, 6, 8):
            if 10 * degree <= bits:
                meter.spend(3 * bits * degree)
                if (found := _algebraic(ball, degree, bits)) is not None:
                    return found
    return None


def _rational(ball: arb, bits: int) -> Rational | None:
    for p, q in convergents(fraction_of(ball.mid().fmpq())):
        if p.bit_length() + q.bit_length() > bits * 3 // 5:
            break
        if abs(ball - fmpq(p, q)) < abs(ball) / 2**bits:
            return p if q == 1 else Fraction(p, q)
    return None


def _algebraic(ball: arb, degree: int, bits: int) -> AlgebraicRoot | None:
    """A short vector of the lattice of 1, x, x**2, ... gives a polynomial with small coefficients."""
    places = range(degree + 1)
    rows = [[int(i == j) for j in places] + [(ball**i * 2**bits).mid().fmpq().floor()] for i in places]
    coefficients = fmpz_mat(rows).lll().tolist()[0][:-1]
    if sum(c.bit_length() for c in coefficients) > bits * 3 // 4:
        return None
    for factor, _ in fmpz_poly(coefficients).factor()[1]:
        for place, root in enumerate(real_roots(factor)):
            if abs(ball_of(root) - ball) < abs(ball) / 2 ** (bits * 3 // 4):
                return AlgebraicRoot(tuple(map(int, factor.coeffs())), place)
    return None
