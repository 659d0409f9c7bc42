"""Functions of T, known by their leading terms as T -> oo, over any arithmetic. They decide limits and orders.

An Expansion is c1*m1 + ... + ck*mk + O(m), with the monomials in decreasing order of growth. A monomial is
exp(E) * T**a * log(T)**b * log(log(T))**c, where E is an exact sum of monomials without exp that outgrow log(T). Each
operation keeps the O term true, so a sign, which is that of c1, holds for all large T. When all the known terms cancel,
the answer is `Cancelled`, and the caller may try again with more of them.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from fractions import Fraction
from math import factorial
from typing import Any, NamedTuple

from derive.numeric.arithmetics.base import Inconclusive, Number, NumberSystem

Powers = tuple[Number, Number, Number]


class Cancelled(Inconclusive):
    """More terms might decide."""


class Transmonomial(NamedTuple):
    exponent: tuple[tuple[Number, Transmonomial], ...]
    powers: Powers


Terms = list[tuple[Number, Transmonomial]]


class Expansion:
    __slots__ = ("error", "ring", "terms", "whole")

    def __init__(self, ring: Expansions, terms: Terms, error: Transmonomial | None = None, whole: bool = False) -> None:
        self.ring, self.terms, self.error = ring, terms, error
        self.whole = whole
        """Whether it is known to be an integer all along."""

    def top(self) -> Transmonomial | None:
        """A monomial that bounds it; None for zero."""
        return self.terms[0][1] if self.terms else self.error

    def __neg__(self) -> Expansion:
        return Expansion(self.ring, [(-c, m) for c, m in self.terms], self.error, self.whole)

    def __add__(self, other: Expansion) -> Expansion:
        ring = self.ring
        total = ring.cut(ring.merge(self.terms, other.terms), [self.error, other.error])
        total.whole = self.whole and other.whole
        return total

    def __sub__(self, other: Expansion) -> Expansion:
        return self + -other

    def __mul__(self, other: Expansion) -> Expansion:
        ring, terms = self.ring, list[tuple[Number, Transmonomial]]()
        for c, m in self.terms:
            terms = ring.merge(terms, [(c * d, ring.times(m, n)) for d, n in other.terms])
        pairs = ((self.error, other.top()), (other.error, self.top()))
        total = ring.cut(terms, [ring.times(error, top) for error, top in pairs if error and top])
        total.whole = self.whole and other.whole
        return total

    def __truediv__(self, other: Expansion) -> Expansion:
        return self * self.ring.raised(other, -self.ring.base.one)


class Expansions(NumberSystem):
    def __init__(self, base: NumberSystem, length: int) -> None:
        self.base, self.length, self.rigorous, self.cost = base, length, base.rigorous, 2 * base.cost
        zero, one = base.zero, base.one
        self.unit = Transmonomial((), (zero, zero, zero))
        self.scales = [
            Transmonomial((), powers) for powers in ((one, zero, zero), (zero, one, zero), (zero, zero, one))
        ]
        super().__init__(base.meter)

    def active(self) -> AbstractContextManager[Any]:
        return self.base.active()

    def parameter(self, whole: bool = False) -> Expansion:
        """T itself, running through the reals or the integers."""
        return Expansion(self, [(self.base.one, self.scales[0])], None, whole)

    def constant(self, c: Number) -> Expansion:
        return Expansion(self, [(c, self.unit)] if self.base.sign(c) else [])

    def lift(self, value: Any) -> Expansion:
        lifted = self.constant(self.base.lift(value))
        lifted.whole = type(value) is int
        return lifted

    def pi(self) -> Expansion:
        return self.constant(self.base.pi())

    def order(self, m: Transmonomial, n: Transmonomial) -> float:
        """Positive if m outgrows n, 0 if they are the same."""
        if m is n:
            return 0
        self.meter.work += 4 * self.base.cost
        if (m.exponent or n.exponent) and (gap := self.merge(list(m.exponent), [(-c, k) for c, k in n.exponent])):
            return self.base.sign(gap[0][0])
        for a, b in zip(m.powers, n.powers, strict=True):
            if a is not b and (sign := self.base.compare(b, a, True)):
                return sign
        return 0

    def times(self, m: Transmonomial, n: Transmonomial) -> Transmonomial:
        if m is self.unit or n is self.unit:
            return n if m is self.unit else m
        zero, exponent = self.base.zero, self.merge(list(m.exponent), list(n.exponent))
        a, b, c = [x if y is zero else y if x is zero else x + y for x, y in zip(m.powers, n.powers, strict=True)]
        return Transmonomial(tuple(exponent), (a, b, c))

    def merge(self, first: Terms, second: Terms) -> Terms:
        if not first or not second:
            return first or second
        self.meter.spend((len(first) + len(second)) * 4 * self.base.cost)
        merged, i, j = [], 0, 0
        while i < len(first) and j < len(second):
            order = self.order(first[i][1], second[j][1])
            if order:
                merged.append(first[i] if order > 0 else second[j])
            elif self.base.compare(-first[i][0], second[j][0]):
                merged.append((self.base.tame(first[i][0] + second[j][0]), first[i][1]))
            i, j = i + (order >= 0), j + (order <= 0)
        return merged + first[i:] + second[j:]

    def cut(self, terms: Terms, errors: list[Transmonomial | None]) -> Expansion:
        error = terms[self.length][1] if len(terms) > self.length else None
        for other in errors:
            if other and (error is None or self.order(other, error) > 0):
                error = other
        terms = terms[: self.length]
        while error and terms and self.order(terms[-1][1], error) <= 0:
            terms.pop()
        return Expansion(self, terms, error)

    def sign(self, x: Expansion) -> int:
        if x.terms:
            return self.base.sign(x.terms[0][0])
        if x.error:
            raise Cancelled
        return 0

    def bounded(self, x: Expansion) -> bool:
        top = x.top()
        if top is None or self.order(top, self.unit) <= 0:
            return True
        self.sign(x)
        return False

    def split(self, x: Expansion) -> tuple[Terms, Number, Expansion]:
        """The terms that grow, the constant, and the part that tends to zero."""
        if x.error and self.order(x.error, self.unit) >= 0:
            raise Cancelled
        orders = [(self.order(m, self.unit), (c, m)) for c, m in x.terms]
        constant = next((c for order, (c, _) in orders if order == 0), self.base.zero)
        small = Expansion(self, [term for order, term in orders if order < 0], x.error)
        return [term for order, term in orders if order > 0], constant, small

    def fixed(self, x: Expansion) -> Number | None:
        """The value, if it does not depend on T."""
        if x.error or any(self.order(m, self.unit) for _, m in x.terms):
            return None
        return x.terms[0][0] if x.terms else self.base.zero

    def integer(self, x: Expansion) -> int | None:
        if (value := self.fixed(x)) is None:
            raise Inconclusive
        return self.base.integer(value)

    def is_integer(self, x: Expansion) -> bool:
        return x.whole or self.integer(x) is not None

    def floor(self, x: Expansion) -> Expansion:
        if x.whole:
            return x
        if self.bounded(x):
            _, constant, small = self.split(x)
            below = self.base.floor(constant)
            on_edge = not self.base.compare(below, constant) and self.sign(small) < 0
            result = self.constant(below - self.base.one if on_edge else below)
        else:
            result = self.cut(x.terms, [x.error, self.unit])
        result.whole = True
        return result

    def taylor(self, small: Expansion, coefficient: Callable[[int], Number]) -> Expansion:
        """The sum of coefficient(k) * small**k, for a function that is analytic at 0."""
        total, power = self.constant(coefficient(0)), small
        if (top := small.top()) is None:
            return total
        for k in range(1, self.length):
            total, power = total + self.constant(coefficient(k)) * power, power * small
        return self.cut(total.terms, [total.error, power.top() or top])

    def factored(self, x: Expansion) -> tuple[Number, Transmonomial, Expansion]:
        """c, m and a small u with x = c*m*(1 + u)."""
        if not x.terms:
            raise Cancelled
        c, m = x.terms[0]
        inverse = Expansion(self, [(self.base.one / c, self.monomial_power(m, -self.base.one))])
        return c, m, Expansion(self, x.terms[1:], x.error) * inverse

    def monomial_power(self, m: Transmonomial, p: Number) -> Transmonomial:
        if m is self.unit:
            return m
        a, b, c = [x if x is self.base.zero else x * p for x in m.powers]
        return Transmonomial(tuple([(c * p, k) for c, k in m.exponent]), (a, b, c))

    def raised(self, x: Expansion, p: Number) -> Expansion:
        """x**p for a constant p other than 0."""
        base, (c, m, small) = self.base, self.factored(x)
        lead = Expansion(self, [(base.power(c, p), self.monomial_power(m, p))])
        return lead * self.taylor(small, lambda k: base.binomial(p, base.lift(k))) if small.top() else lead

    def positive_power(self, x: Expansion, y: Expansion) -> Expansion:
        p = self.fixed(y)
        if p is None:
            return super().positive_power(x, y)  # type: ignore[no-any-return]
        if not self.base.sign(p):
            return self.one  # type: ignore[no-any-return]
        n = self.base.integer(p) if x.whole else None
        return self.whole_power(x, n) if n is not None and n < 64 else self.raised(x, p)

    def factorial(self, x: Expansion) -> Expansion:
        if not x.whole or self.bounded(x) or self.sign(x) < 0:
            return super().factorial(x)  # type: ignore[no-any-return]
        half, inverse = self.lift(Fraction(1, 2)), self.one / x
        stirling = (x + half) * self.log(x) - x + half * self.log(self.pi() + self.pi()) + inverse / self.lift(12)
        return self._exp(stirling + Expansion(self, [], (inverse * inverse * inverse).top()))

    def elementary(self, name: str, x: Expansion) -> Expansion:
        if (value := self.fixed(x)) is not None:
            return self.constant(self.base.elementary(name, value))
        if name == "sqrt":
            return self.raised(x, self.base.lift(Fraction(1, 2)))
        if name in ("sin", "cos"):
            return self._wave(name, x)
        primitives = {"exp": self._exp, "log": self._log, "atan": self._atan}
        return primitives[name](x) if name in primitives else super().elementary(name, x)

    def _log(self, x: Expansion) -> Expansion:
        base, (c, m, small) = self.base, self.factored(x)
        if base.compare(m.powers[2], base.zero, True):
            raise Inconclusive
        logs = [
            (a, scale) for a, scale in zip(m.powers, self.scales[1:], strict=False) if base.compare(a, base.zero, True)
        ]
        first = base.zero if not base.compare(c, base.one) else base.log(c)
        rest = self.taylor(small, lambda k: base.lift(Fraction((-1) ** (k + 1), k)) if k else first)
        return Expansion(self, [*m.exponent, *logs]) + rest

    def _exp(self, x: Expansion) -> Expansion:
        base, (large, constant, small) = self.base, self.split(x)
        exponent, powers = [], [base.zero] * 3
        for c, m in large:
            if not m.exponent and self.order(m, self.scales[1]) > 0:
                exponent.append((c, m))
            elif (place := next((i for i in (0, 1) if not self.order(m, self.scales[i + 1])), None)) is not None:
                powers[place] = c
            else:
                raise Inconclusive
        monomial = Transmonomial(tuple(exponent), (powers[0], powers[1], powers[2])) if large else self.unit
        lead = Expansion(self, [(base.elementary("exp", constant), monomial)])
        return lead * self.taylor(small, lambda k: base.lift(Fraction(1, factorial(k))))

    def _wave(self, name: str, x: Expansion) -> Expansion:
        top = x.top()
        if top and self.order(top, self.unit) > 0:
            return Expansion(self, [], self.unit)
        base, (_, constant, small) = self.base, self.split(x)
        sin, cos = (base.elementary(wave, constant) for wave in ("sin", "cos"))
        sin, cos = (value if base.compare(value, base.zero, True) else base.zero for value in (sin, cos))
        turn = [sin, cos, -sin, -cos]
        return self.taylor(small, lambda k: turn[(k + (name == "cos")) % 4] / base.lift(factorial(k)))

    def _atan(self, x: Expansion) -> Expansion:
        base = self.base
        if not self.bounded(x):
            return self.pi() * self.lift(Fraction(self.sign(x), 2)) - self._atan(self.one / x)
        _, constant, small = self.split(x)
        turned = small / (self.one + self.constant(constant) * x)
        first = base.elementary("atan", constant)
        return self.taylor(turned, lambda k: base.lift(Fraction(k % 2 * (-1) ** (k // 2), k)) if k else first)
