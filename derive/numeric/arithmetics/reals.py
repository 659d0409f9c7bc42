"""Real numbers whose signs are certain: rationals as FLINT's `fmpq`, all others as `Real`.

A Real is known in three ways. An Arb ball encloses it, which settles its sign unless it is zero or very near. It is a
rational combination of closed terms, so that log(2) - log(2) cancels. And if it is algebraic, it is a quotient a/b of
algebraic integers whose conjugates are at most 2**u and 2**l in size, in a field of degree at most D. The norm of a
non-zero a is an integer, so then |a/b| >= 2**-(u*(D - 1) + l), and a ball that is smaller shows that it is zero
(Burnikel, Funke, Mehlhorn, Schirra and Schmitt's bound).
"""

from __future__ import annotations

import re
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple

from flint import arb, fmpq, fmpz, fmpz_poly

from derive.numeric.arithmetics.base import Inconclusive
from derive.terms import ONE, E, Term, join, literal, make, number, opaque

ExactNumber = Any
"""An fmpq or a Real."""
_WIDEST_FORM = 12
_DEEPEST_TERM = 24
_FACTORED_BITS = 48


class NeedsPrecision(Inconclusive):
    """More bits might decide."""


class Height(NamedTuple):
    top: int
    bottom: int
    radicals: frozenset[tuple[Term, int]] = frozenset()
    """The numbers that generate the field, each with a bound on its degree."""


class Real:
    __slots__ = ("ball", "form", "height")

    def __init__(self, ball: arb, form: dict[Term, fmpq], height: Height | None = None) -> None:
        self.ball, self.form, self.height = ball, form, height

    def sign(self) -> int:
        if self.ball > 0:
            return 1
        if self.ball < 0:
            return -1
        if self.height is not None:
            top, bottom, radicals = self.height
            bits = top * (prod(degree for _, degree in radicals) - 1) + bottom
            if bits < 1_000_000 and self.ball.abs_upper() < arb(2) ** -bits:
                return 0
        raise NeedsPrecision

    def __neg__(self) -> Real:
        return Real(-self.ball, {atom: -weight for atom, weight in self.form.items()}, self.height)

    def __add__(self, other: ExactNumber) -> ExactNumber:
        form = dict(self.form)
        for atom, weight in (other.form if type(other) is Real else {ONE: other}).items():
            form[atom] = form.get(atom, 0) + weight
            if not form[atom]:
                del form[atom]
        if len(form) <= (ONE in form):
            return form.get(ONE, fmpq(0))
        a, b, height = self.height, height_of(other), None
        if a and b:
            height = Height(max(a.top + b.bottom, b.top + a.bottom) + 1, a.bottom + b.bottom, a.radicals | b.radicals)
        return Real(self.ball + ball_of(other), form if len(form) <= _WIDEST_FORM else {nameless(): fmpq(1)}, height)

    def __mul__(self, other: ExactNumber) -> ExactNumber:
        a, b, height = self.height, height_of(other), None
        if a and b:
            height = Height(a.top + b.top, a.bottom + b.bottom, a.radicals | b.radicals)
        if type(other) is not Real:
            form = {atom: weight * other for atom, weight in self.form.items()}
            return Real(self.ball * other, form, height) if other else other
        if (x := self._surd()) and (y := other._surd()):
            return x[0] * y[0] * root(x[1] * y[1], 2)
        if (x := self._exponential()) and (y := other._exponential()):
            return x[0] * y[0] * exponential(x[1] + y[1])
        return atom(self.ball * other.ball, make("mul", term_of(self), term_of(other)), height)

    def inverse(self) -> ExactNumber:
        """1/self, which the caller knows not to be zero."""
        if surd := self._surd():
            return self * (1 / (surd[0] ** 2 * surd[1]))
        if power := self._exponential():
            return exponential(-power[1]) / power[0]
        height = self.height and Height(self.height.bottom, self.height.top, self.height.radicals)
        return atom(1 / self.ball, make("div", 1, term_of(self)), height)

    def _surd(self) -> tuple[fmpq, fmpq] | None:
        """c and r, if this is c*sqrt(r) with both rational."""
        (term, weight), *others = self.form.items()
        if others or term.op != "sqrt" or term.args[0].op != "num":
            return None
        return weight, fmpq(*term.args[0].data)

    def _exponential(self) -> tuple[fmpq, fmpq] | None:
        """c and r, if this is c*exp(r) with both rational."""
        (term, weight), *others = self.form.items()
        power = 1 if term is E else literal(term.args[0]) if term.op == "exp" else None
        return None if others or power is None else (weight, fmpq(*power.as_integer_ratio()))

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: ExactNumber) -> ExactNumber:
        return self + -other

    def __rsub__(self, other: ExactNumber) -> ExactNumber:
        return -self + other

    def __truediv__(self, other: ExactNumber) -> ExactNumber:
        if type(other) is not Real:
            return self * (1 / other)
        return fmpq(1) if self.form == other.form else self * other.inverse()

    def __rtruediv__(self, other: ExactNumber) -> ExactNumber:
        return self.inverse() * other


def ball_of(x: ExactNumber) -> arb:
    return x.ball if type(x) is Real else arb(x)


def height_of(x: ExactNumber) -> Height | None:
    return x.height if type(x) is Real else Height(x.p.bit_length(), x.q.bit_length())


def fraction_of(x: fmpq) -> Fraction:
    return Fraction(int(x.p), int(x.q))


def nameless() -> Term:
    """A term that is equal to no other, for a number that has no short description."""
    return Term("opaque", (), ("?", object()), "number", ())


def atom(ball: arb, term: Term, height: Height | None = None) -> Real:
    return Real(ball, {term if term.depth <= _DEEPEST_TERM else nameless(): fmpq(1)}, height)


def term_of(x: ExactNumber) -> Term:
    parts = []
    for term, weight in (x.form if type(x) is Real else {ONE: x}).items():
        size = abs(fraction_of(weight))
        if term is ONE:
            part = number(size)
        else:
            part = term if size.numerator == 1 else size.numerator * term
            part = part if size.denominator == 1 else part / size.denominator
        parts.append(-part if weight < 0 else part)
    return join("add", parts)


def exponential(x: fmpq) -> ExactNumber:
    return atom(arb(x).exp(), E if x == 1 else make("exp", fraction_of(x))) if x else fmpq(1)


def prime_powers(x: fmpq) -> list[tuple[fmpz, int]]:
    """A positive rational as a product of powers: of primes, if it is small enough to factor at once."""
    return [
        (base, sign * count)
        for part, sign in ((x.p, 1), (x.q, -1))
        for base, count in (part.factor() if part.bit_length() <= _FACTORED_BITS else [(part, 1)])
    ]


def root(x: ExactNumber, k: int) -> ExactNumber:
    """The k-th root of a positive number."""
    outside = fmpq(1)
    if type(x) is not Real:
        guess = fmpq(x.p.root(k), x.q.root(k))
        if guess**k == x:
            return guess
        if k == 2:
            powers = prime_powers(x)
            outside = prod([fmpq(base) ** (count // 2) for base, count in powers], start=outside)
            x = fmpq(prod([base for base, count in powers if count % 2]))
    term = make("sqrt", term_of(x)) if k == 2 else term_of(x) ** Fraction(1, k)
    term = term if term.depth <= _DEEPEST_TERM else nameless()
    if height := height_of(x):
        top = (height.top + (k - 1) * height.bottom) // k + 1
        height = Height(top, height.bottom, height.radicals | {(term, k)})
    return atom(ball_of(x).root(k), term, height) * outside


def real_roots(polynomial: fmpz_poly) -> list[ExactNumber]:
    """The real roots of an irreducible polynomial, in an order that does not depend on the precision."""
    coefficients = polynomial.coeffs()
    if len(coefficients) == 2:
        return [fmpq(-coefficients[0], coefficients[1])]
    if len(coefficients) == 3:
        c, b, a = map(fmpq, coefficients)
        square = b * b - 4 * a * c
        return [(side * root(square, 2) - b) / (2 * a) for side in (fmpq(-1), fmpq(1))] if square > 0 else []
    if not any(coefficients[1:-1]):
        degree, power = len(coefficients) - 1, fmpq(-coefficients[0], coefficients[-1])
        size = root(abs(power), degree)
        return [size if power > 0 else -size] if degree % 2 else [-size, size] if power > 0 else []
    found: list[Any] = polynomial.complex_roots()
    balls = [z.real for z, _ in found if z.imag.is_zero()]
    balls.sort(key=lambda ball: ball.mid())
    top, bottom = (2 * max(map(abs, coefficients))).bit_length(), coefficients[-1].bit_length()
    written = re.sub(r"\+ \(-(\d+)\)", r"- \1", str(polynomial)).replace("^", "**") if top < 2_000 else None
    roots = []
    for place, ball in enumerate(balls):
        term = opaque(f"RootOf({written}, {place})", ()) if written else nameless()
        roots.append(atom(ball, term, Height(top, bottom, frozenset([(term, polynomial.degree())]))))
    return roots
