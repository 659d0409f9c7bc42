"""Rational functions of a term's atoms, with roots, for the calculators and for `paper_form`.

Everything here only proposes: signs are guessed from kinds and hypotheses, and cancelling ignores domains. What comes
out is used only after the prover has checked it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from derive.terms import InputError, Term, having, literal

Polynomial = Any
_ATOMS = 48
_RING = fmpq_mpoly_ctx.get(("x", _ATOMS))
_EXPONENT = 16
_NONNEGATIVE = (*having("nonnegative", "positive"), "abs", "sqrt", "variance", "prob", "num", "pi")


class Unwieldy(InputError):
    """The expression has too many atoms to calculate with, or divides by zero."""


class Ratio(NamedTuple):
    top: Polynomial
    bottom: Polynomial


class Root(NamedTuple):
    radicand: Polynomial
    degree: int


class Algebra:
    """Each generator is an atom, which is any term that is not arithmetic, or the root of a polynomial."""

    def __init__(self, hypotheses: Iterable[Term] = ()) -> None:
        self.one = _RING.constant(1)
        self.generators: list[Term | Root] = []
        self._positive: list[Polynomial] = []
        for relation in hypotheses:
            for part in relation.args if relation.op == "and" else [relation]:
                if part.op in ("lt", "le", "gt", "ge") and not part.has("oo"):
                    small, large = part.args if part.op[0] == "l" else part.args[::-1]
                    self._learn(large - small)

    def _learn(self, gap: Term) -> None:
        """If one factor of a nonnegative quantity has an unknown sign, that sign is now known."""
        if len(self.generators) > _ATOMS // 2:
            return
        sign, factors = self.factored(self.ratio(gap))
        unknown = [factor for factor, power in factors if power % 2 and not self.is_positive(factor)]
        if len(unknown) == 1 and sign:
            self._positive.append(unknown[0] if sign > 0 else -unknown[0])

    def generator(self, meaning: Term | Root) -> Polynomial:
        if meaning not in self.generators:
            if len(self.generators) == _ATOMS:
                raise Unwieldy(f"a calculation is limited to {_ATOMS} symbols and roots")
            self.generators.append(meaning)
        return _RING.gen(self.generators.index(meaning))

    def ratio(self, term: Term) -> Ratio:
        match term.op, term.args:
            case "num", _:
                return Ratio(self.one * fmpq(*term.data), self.one)
            case "neg", (arg,):
                return self.times(self.ratio(arg), Ratio(-self.one, self.one))
            case (("add" | "mul"), (first, *rest)):
                total = self.ratio(first)
                for arg in rest:
                    total = (self.plus if term.op == "add" else self.times)(total, self.ratio(arg))
                return total
            case "div", (top, bottom):
                return self.times(self.ratio(top), Ratio(*self.ratio(bottom)[::-1]))
            case "abs", (arg,):
                sign, factors = self.factored(inside := self.ratio(arg))
                if all(power % 2 == 0 or self.is_positive(factor) for factor, power in factors):
                    return Ratio(inside.top if sign > 0 else -inside.top, inside.bottom)
            case "sqrt", (arg,):
                return self.power(self.ratio(arg), Fraction(1, 2))
            case "pow", (base, exponent) if (value := literal(exponent)) and abs(value.numerator) <= _EXPONENT:
                return self.power(self.ratio(base), value)
        return Ratio(self.generator(term), self.one)

    def plus(self, a: Ratio, b: Ratio) -> Ratio:
        return self.reduced(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom)

    def times(self, a: Ratio, b: Ratio) -> Ratio:
        return self.reduced(a.top * b.top, a.bottom * b.bottom)

    def power(self, base: Ratio, exponent: Fraction) -> Ratio:
        if exponent.denominator > 1 and base.top != 0:
            base = self._root(base, exponent.denominator)
        top, bottom = base if exponent > 0 else base[::-1]
        return self.reduced(top ** abs(exponent.numerator), bottom ** abs(exponent.numerator))

    def _root(self, base: Ratio, degree: int) -> Ratio:
        """Each positive factor has its own root, and the others share one."""
        coefficient, factors = self.factored(base)
        factors += [(self.one * prime, int(power)) for prime, power in fmpz(abs(coefficient.numerator)).factor()]
        factors += [(self.one * prime, -int(power)) for prime, power in fmpz(coefficient.denominator).factor()]
        sides, rest = [self.one, self.one], [self.one if coefficient > 0 else -self.one, self.one]
        for factor, power in factors:
            if self.is_positive(factor):
                sides[power < 0] *= self.generator(Root(factor, degree)) ** abs(power)
            else:
                rest[power < 0] *= factor ** abs(power)
        if rest[1] != self.one:
            return Ratio(sides[0] * self.generator(Root(rest[0] * rest[1] ** (degree - 1), degree)), sides[1] * rest[1])
        return Ratio(sides[0] * (self.one if rest[0] == self.one else self.generator(Root(rest[0], degree))), sides[1])

    def reduced(self, top: Polynomial, bottom: Polynomial) -> Ratio:
        """In lowest terms, with each root to a power below its degree."""
        for index, root in reversed(list(enumerate(self.generators))):
            if isinstance(root, Root):
                top, bottom = (self._lowered(side, index, root) for side in (top, bottom))
        if bottom == 0:
            raise Unwieldy("the calculation divides by zero")
        common = top.gcd(bottom)
        return Ratio(top / common, bottom / common)

    def _lowered(self, polynomial: Polynomial, index: int, root: Root) -> Polynomial:
        if polynomial.degrees()[index] < root.degree:
            return polynomial
        x = _RING.gen(index)
        parts = enumerate(self.coefficients(polynomial, x))
        return sum(part * root.radicand ** (k // root.degree) * x ** (k % root.degree) for k, part in parts)

    def coefficients(self, polynomial: Polynomial, x: Polynomial) -> list[Polynomial]:
        """The coefficients of 1, x, x**2, ..."""
        found = []
        while polynomial != 0:
            polynomial, remainder = divmod(polynomial, x)
            found.append(remainder)
        return found

    def occurring(self, polynomial: Polynomial) -> list[Polynomial]:
        return [_RING.gen(index) for index, degree in enumerate(polynomial.degrees()) if degree > 0]

    def meaning(self, polynomial: Polynomial) -> Term | Root | None:
        """What the polynomial stands for, if it is one generator."""
        return next((g for index, g in enumerate(self.generators) if polynomial == _RING.gen(index)), None)

    def factored(self, ratio: Ratio) -> tuple[Fraction, list[tuple[Polynomial, int]]]:
        """A coefficient and powers of irreducible factors, each turned so as to be positive where that is known."""
        coefficient, factors = Fraction(1), []
        for side, direction in zip(ratio, (1, -1), strict=True):
            constant, found = _factors(str(side))
            coefficient *= Fraction(int(constant.p), int(constant.q)) ** direction
            for factor, power in found:
                turn = self._should_turn(factor)
                coefficient *= (-1) ** (turn * int(power))
                factors.append((-factor if turn else factor, int(power) * direction))
        return coefficient, factors

    def _should_turn(self, factor: Polynomial) -> bool:
        if self.is_positive(factor) or self.is_positive(-factor):
            return not self.is_positive(factor)
        *_, (lowest, last) = sorted(factor.terms(), key=lambda term: -sum(term[0]))
        return bool(last < 0 if not any(lowest) else sum(c < 0 for c in factor.coeffs()) * 2 > len(factor))

    def is_positive(self, polynomial: Polynomial) -> bool:
        signless = [index for index, g in enumerate(self.generators) if isinstance(g, Term) and not _nonnegative(g)]
        return polynomial in self._positive or all(
            coefficient > 0 and not any(powers[index] % 2 for index in signless)
            for powers, coefficient in polynomial.terms()
        )


@lru_cache(maxsize=1024)
def _factors(text: str) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    """Of the polynomial that FLINT writes so. Factoring is quadratic in the size of the ring, so it is done in a ring
    of only the generators that occur."""
    names = sorted(set(re.findall(r"x\d+", text)), key=lambda name: int(name[1:]))
    constant, found = fmpq_mpoly(text, fmpq_mpoly_ctx.get(tuple(names or ["x0"]))).factor()
    return constant, [(fmpq_mpoly(str(factor), _RING), power) for factor, power in found]


def _nonnegative(term: Term) -> bool:
    match term.op, term.args:
        case "var", _:
            return term.kind.name in ("positive", "nonnegative", "natural", "dimension")
        case (("add" | "mul" | "div"), parts):
            return all(map(_nonnegative, parts))
        case (("named" | "pow"), (first, *_)):
            return _nonnegative(first)
    return term.op in _NONNEGATIVE
