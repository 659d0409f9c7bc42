"""The arithmetic that certifies: exact on rationals and algebraic numbers, and Arb balls beyond them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq, fmpq_mat, fmpz_poly

from derive.numeric.arithmetics.base import NO_VALUE, Inconclusive, Integrand, Meter, Number, NumberSystem
from derive.numeric.arithmetics.elementary import ELEMENTARY
from derive.numeric.arithmetics.reals import (
    NeedsPrecision,
    Real,
    atom,
    ball_of,
    exponential,
    height_of,
    nameless,
    prime_powers,
    real_roots,
    root,
    term_of,
)
from derive.terms import PI, E, Term, literal, make

_TALLEST_RATIONAL = 40_000
_HIGHEST_ROOT = 128
_SQUARED_SINES = {fmpq(0): 0, fmpq(1, 6): 1, fmpq(1, 4): 2, fmpq(1, 3): 3, fmpq(1, 2): 4}


class AlgebraicRoot(NamedTuple):
    """One of the `real_roots` of an irreducible polynomial."""

    coefficients: tuple[int, ...]
    place: int


class Between(NamedTuple):
    """Any number of an interval."""

    low: Fraction
    high: Fraction


class ExactReals(NumberSystem):
    rigorous = True
    cost = 3

    def __init__(self, meter: Meter, bits: int) -> None:
        self.bits = bits
        self.arguments: dict[Term, Number] = {}
        super().__init__(meter)

    def active(self) -> AbstractContextManager[Any]:
        return ctx.workprec(self.bits)

    def lift(self, value: Any) -> Number:
        if type(value) is int:
            return fmpq(value)
        if type(value) is AlgebraicRoot:
            return real_roots(fmpz_poly(list(value.coefficients)))[value.place]
        if type(value) is Between:
            return atom(arb(self.lift(value.low)).union(arb(self.lift(value.high))), nameless())
        return fmpq(*value.as_integer_ratio())

    def pi(self) -> Number:
        return atom(arb.pi(), PI)

    def sign(self, x: Number) -> int:
        if type(x) is Real:
            self.meter.spend(100 + self.bits // 8)
            return x.sign()
        return 1 if x > 0 else -1 if x else 0

    def integer(self, x: Number) -> int | None:
        if type(x) is not Real:
            return int(x.p) if x.q == 1 else None
        below = self.floor(x)
        return None if self.sign(x - below) else int(below.p)

    def floor(self, x: Number) -> Number:
        if type(x) is not Real:
            return fmpq(x.floor())
        if not x.ball.rad() < 0.25 or not abs(x.ball) < arb(2) ** self.bits:
            raise NeedsPrecision
        nearest = fmpq((x.ball.mid().fmpq() + fmpq(1, 2)).floor())
        return nearest if self.sign(x - nearest) >= 0 else nearest - 1

    def abs(self, x: Number) -> Number:
        try:
            return super().abs(x)
        except NeedsPrecision:
            return atom(abs(x.ball), make("abs", term_of(x)), x.height)

    def max(self, x: Number, y: Number) -> Number:
        return (x + y + self.abs(x - y)) * fmpq(1, 2)

    def min(self, x: Number, y: Number) -> Number:
        return (x + y - self.abs(x - y)) * fmpq(1, 2)

    def tame(self, x: Number) -> Number:
        if type(x) is Real:
            self.meter.spend(100)
            if all(weight.height_bits() <= _TALLEST_RATIONAL for weight in x.form.values()):
                return x
        elif (bits := x.height_bits()) <= _TALLEST_RATIONAL:
            self.meter.work += bits >> 6
            return x
        return atom(ball_of(x), nameless(), height_of(x))

    def whole_power(self, x: Number, n: int) -> Number:
        if type(x) is not Real and 0 <= n * x.height_bits() <= _TALLEST_RATIONAL and 0 <= n <= _TALLEST_RATIONAL:
            return x**n
        return super().whole_power(x, n)

    def positive_power(self, x: Number, y: Number) -> Number:
        if type(y) is not Real and y.q <= _HIGHEST_ROOT and y.height_bits() < 64:
            return self.whole_power(x if y.q == 1 else root(x, int(y.q)), int(y.p))
        return super().positive_power(x, y)

    def elementary(self, name: str, x: Number) -> Number:
        if not ELEMENTARY[name].library:
            return super().elementary(name, x)
        if name == "sqrt" and x is self.zero:
            return x
        self.meter.spend(100 + self.bits // 4)
        if name == "sqrt":
            return root(x, 2)
        known = self._known(name, x)
        return self._atom(name, x) if known is None else known

    def _atom(self, name: str, x: Number) -> Number:
        ball = getattr(ball_of(x), name)()
        if not ball.is_finite():
            raise NeedsPrecision
        if ball.is_exact() and (ball == 0 or ball == 1):  # Arb knows values such as cos(0) exactly.
            return self.one if ball == 1 else self.zero
        result = atom(ball, make(name, term_of(x)))
        self.arguments[next(iter(result.form))] = x
        return result

    def _known(self, name: str, x: Number) -> Number | None:
        """The values that are simpler than they look, on which exact ties depend."""
        if type(x) is not Real:
            if name == "log":
                return sum([fmpq(count) * self._atom("log", fmpq(base)) for base, count in prime_powers(x)], self.zero)
            if name == "exp" and x.height_bits() < 64:
                return exponential(x)
            return self.pi() * x / fmpq(4) if name == "atan" and abs(x) == 1 else None
        (term, weight), *others = x.form.items()
        if name == "exp" and all(term.op == "log" and w.height_bits() < 7 for term, w in x.form.items()):
            result = self.one
            for term, weight in x.form.items():
                result = result * self.positive_power(self.arguments[term], weight)
            return result
        if name == "log" and not others and term.op in ("exp", "e"):
            power = (
                self.arguments[term] if term in self.arguments else self.lift(1 if term is E else literal(term.args[0]))
            )
            return power + self.elementary("log", weight)
        if name in ("sin", "cos") and not others and term is PI:
            turns = weight + fmpq(1, 2) if name == "cos" else weight
            rest = turns - turns.floor()
            if (square := _SQUARED_SINES.get(min(rest, 1 - rest))) is not None:
                return self.sqrt(fmpq(square, 4)) * fmpq(-1 if turns.floor() % 2 else 1)
        return None

    def eigenvalues(self, matrix: list[list[Number]]) -> list[Number]:
        size = len(matrix)
        self.meter.spend(size**3 * 50)
        if any(type(entry) is Real for row in matrix for entry in row):
            if any(self.sign(matrix[i][j]) for i in range(size) for j in range(i)):
                raise Inconclusive
            values = [matrix[i][i] for i in range(size)]
        else:
            _, factors = fmpq_mat(matrix).charpoly().numer().factor()
            values = [value for factor, count in factors for value in real_roots(factor) * count]
        return list(self._ascending(values))

    def _ascending(self, values: list[Number]) -> Iterator[Number]:
        while values:
            least = 0
            for place in range(1, len(values)):
                least = place if self.sign(values[place] - values[least]) < 0 else least
            yield values.pop(least)

    def integral(self, function: Integrand, low: Number | None, high: Number | None) -> Number:
        from derive.numeric.arithmetics.integrals import enclose_integral

        if low is not None and high is not None and not self.sign(high - low):
            return self.zero
        ends = [None if end is None else ball_of(end) for end in (low, high)]
        return atom(enclose_integral(self, function, *ends), nameless())

    def series(self, function: Integrand, first: int) -> Number:
        from derive.numeric.arithmetics.integrals import enclose_series

        return atom(enclose_series(self, function, first), nameless())

    def define_from(self, function: Integrand, first: int) -> None:
        from derive.numeric.arithmetics.integrals import define_from

        define_from(self, function, first)

    def long_sum(self, function: Integrand, places: range) -> Number | None:
        """At the lowest precision, a quick sum of balls. If that leaves a tie, the next precision sums exactly."""
        from derive.numeric.arithmetics.integrals import enclose_sum

        try:
            return atom(enclose_sum(self, function, places), nameless()) if self.bits <= 128 else None
        except NO_VALUE:
            return None
