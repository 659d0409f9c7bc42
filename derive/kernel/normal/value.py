"""Rational functions of numbered atoms, as pairs of FLINT polynomials in lowest terms.

FLINT fixes the number of variables of a ring, and its cost grows with that number. So a value lives in the smallest
of a few rings that holds its atoms, and moves up when it meets a larger one.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from math import comb, gcd, lcm

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from derive.terms import LimitError, limits

Monomial = tuple[tuple[int, int], ...]
"""Pairs of an atom and its exponent, by increasing atom."""

_MONOMIAL = re.compile(r"x\S+")
_ATOM = re.compile(r"x(\d+)")


@cache
def _ring(size: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("x", size), "lex")


@lru_cache(maxsize=1 << 10)
def _power(size: int, atom: int, exponent: int) -> fmpq_mpoly:
    return _ring(size).gen(atom) ** exponent


def _size_for(atom: int) -> int:
    size = 12
    while size <= atom:
        size *= 4
    return size


@lru_cache(maxsize=1 << 14)
def _monomial(text: str) -> Monomial:
    powers = (factor[1:].partition("^") for factor in text.split("*"))
    return tuple([(int(atom), int(exponent or 1)) for atom, _, exponent in powers])


def _parsed(text: str, size: int) -> fmpq_mpoly:
    """The polynomial that FLINT writes so. Its parser is faster than its change of ring, but starts slowly in a large
    ring, so there a short polynomial is built term by term."""
    if size < 100 or len(text) > 4 * size:
        return fmpq_mpoly(text, _ring(size))
    result = _ring(size).constant(0)
    for part in text.replace(" - ", " + -").split(" + "):
        number, x, rest = part.partition("x")
        term = _ring(size).constant(fmpq(number.removesuffix("*") if number.strip("-") else number + "1"))
        for atom, exponent in _monomial(x + rest) if x else ():
            term *= _power(size, atom, exponent)
        result += term
    return result


_moved = lru_cache(maxsize=1 << 12)(_parsed)


class Value:
    """`top / bottom`, with `bottom` monic, or None in a polynomial. Whoever divides must know the divisor is not 0."""

    __slots__ = ("_atoms", "_coefficients", "_degrees", "_factors", "_key", "_terms", "bottom", "size", "top")

    def __init__(self, size: int, top: fmpq_mpoly, bottom: fmpq_mpoly | None = None, reduced: bool = False) -> None:
        """`reduced` spares the gcd, for a fraction that is known to be in lowest terms with a monic `bottom`."""
        if bottom is not None and not reduced:
            common = top.gcd(bottom) * bottom.leading_coefficient()
            if not common.is_one():
                top, bottom = top / common, bottom / common
            bottom = None if bottom.is_one() else bottom
        self.size, self.top, self.bottom = size, top, bottom
        self._degrees: tuple[int, ...] | None = None
        self._key: str | None = None
        self._coefficients: dict[tuple[int, int], list[Value]] | None = None
        self._atoms: tuple[int, ...] | None = None
        self._terms: list[tuple[Monomial, fmpq]] | None = None
        self._factors: tuple[fmpq, list[tuple[Value, int]]] | None = None

    @staticmethod
    def constant(number: fmpq | int) -> Value:
        return Value(12, _ring(12).constant(number))

    @staticmethod
    @cache
    def atom(index: int) -> Value:
        return Value(_size_for(index), _ring(_size_for(index)).gen(index))

    @staticmethod
    def monomial(monomial: Iterable[tuple[int, int]]) -> Value:
        result = UNIT
        for atom, exponent in monomial:
            result *= Value.atom(atom) ** exponent
        return result

    def _in(self, size: int) -> tuple[fmpq_mpoly, fmpq_mpoly | None]:
        if size == self.size:
            return self.top, self.bottom
        if (number := self.rational) is not None:
            return _ring(size).constant(number), None
        above, _, below = self.key.strip("()").partition(")/(")
        return _moved(above, size), _moved(below, size) if below else None

    def _beside(self, other: Value) -> tuple[int, fmpq_mpoly, fmpq_mpoly | None, fmpq_mpoly, fmpq_mpoly | None]:
        """The size of a ring that holds both, and the top and bottom of each in it."""
        if self.size == other.size:
            return self.size, self.top, self.bottom, other.top, other.bottom
        size = max(self.size, other.size)
        return size, *self._in(size), *other._in(size)

    def __add__(self, other: Value | fmpq | int) -> Value:
        if not isinstance(other, Value):
            top = self.top + (other if self.bottom is None else other * self.bottom)
            return Value(self.size, top, self.bottom, reduced=True)
        size, a, b, c, d = self._beside(other)
        if b is None or d is None:
            top = (a if d is None else a * d) + (c if b is None else c * b)
            return Value(size, top, b if d is None else d, reduced=True)
        return Value(size, a + c, b) if b == d else Value(size, a * d + c * b, b * d)

    def __neg__(self) -> Value:
        return Value(self.size, -self.top, self.bottom, reduced=True)

    def __sub__(self, other: Value | fmpq | int) -> Value:
        if isinstance(other, Value) and self.bottom is other.bottom and self.size == other.size:
            return Value(self.size, self.top - other.top, self.bottom)
        return self + -other

    def __mul__(self, other: Value | fmpq | int) -> Value:
        if not isinstance(other, Value):
            return Value(self.size, self.top * other, self.bottom, reduced=other != 0)
        if self is UNIT or other is UNIT:
            return other if self is UNIT else self
        size, a, b, c, d = self._beside(other)
        if len(a) * len(c) > 50 * limits.EXPANDED_TERMS:
            raise LimitError(f"a product expands to more than {limits.EXPANDED_TERMS} terms")
        return Value(size, a * c, d if b is None else b if d is None else b * d)

    def __truediv__(self, other: Value | fmpq | int) -> Value:
        if not isinstance(other, Value):
            return Value(self.size, self.top / other, self.bottom, reduced=True)
        if (number := other.rational) is not None:
            return self if number == 1 else self / number
        top, scale = _ring(other.size).constant(1) if other.bottom is None else other.bottom, other.leading
        inverse = Value(other.size, top / scale, None if other.top.is_constant() else other.top / scale, reduced=True)
        return self * inverse

    def __pow__(self, exponent: int) -> Value:
        if exponent < 0:
            return (UNIT / self) ** -exponent
        if exponent == 1:
            return self
        for part in (self.top, self.bottom):
            if part is not None and (exponent > 3 or len(part) > 1000):
                _refuse_huge_power(part, exponent, len(self.atoms))
        bottom = None if self.bottom is None else self.bottom**exponent
        return Value(self.size, self.top**exponent, bottom, reduced=exponent > 0)

    def __len__(self) -> int:
        """The number of terms of the numerator."""
        return len(self.top)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return self.key

    @property
    def key(self) -> str:
        """Equal for equal values, whatever their rings."""
        if self._key is None:
            self._key = repr(self.top) if self.bottom is None else f"({self.top!r})/({self.bottom!r})"
        return self._key

    @property
    def is_zero(self) -> bool:
        return bool(self.top.is_zero())

    @property
    def rational(self) -> fmpq | None:
        if self.bottom is not None or len(self.top) > 1 or not self.top.is_constant():
            return None
        return fmpq(0) if self.top.is_zero() else self.top.leading_coefficient()

    @property
    def atoms(self) -> tuple[int, ...]:
        if self._atoms is None:
            self._atoms = tuple(sorted(map(int, set(_ATOM.findall(self.key)))))
        return self._atoms

    @property
    def numerator(self) -> Value:
        return self if self.bottom is None else Value(self.size, self.top)

    @property
    def denominator(self) -> Value:
        return UNIT if self.bottom is None else Value(self.size, self.bottom)

    @property
    def leading(self) -> fmpq:
        return self.top.leading_coefficient()

    @property
    def offset(self) -> fmpq:
        """The constant term of the numerator."""
        last = len(self.top) - 1
        return self.top.coefficient(last) if last >= 0 and not self.terms[last][0] else fmpq(0)

    @property
    def terms(self) -> list[tuple[Monomial, fmpq]]:
        """The terms of the numerator. They are read off its text, which unlike its exponent vectors is sparse."""
        if self._terms is None:
            text = self.key if self.bottom is None else repr(self.top)
            monomials = [*map(_monomial, _MONOMIAL.findall(text)), ()]  # a constant term comes last
            self._terms = list(zip(monomials, self.top.coeffs(), strict=False))
        return self._terms

    @property
    def as_atom(self) -> int | None:
        """The atom that this value is, if it is one."""
        if self.bottom is not None or len(self.top) != 1:
            return None
        key = self.key
        return int(key[1:]) if key[0] == "x" and key[1:].isdigit() else None

    def degree(self, atom: int) -> int:
        if self.size > 48:  # FLINT would list the degrees of all the atoms of the ring.
            return max([power for monomial, _ in self.terms for other, power in monomial if other == atom], default=0)
        if self._degrees is None:
            self._degrees = self.top.degrees()
        return max(0, int(self._degrees[atom])) if atom < self.size else 0

    def divide(self, other: Value) -> tuple[Value, Value]:
        """Quotient and remainder of the numerators."""
        size, a, _, c, _ = self._beside(other)
        quotient, remainder = divmod(a, c)
        return Value(size, quotient), Value(size, remainder)

    def gcd(self, other: Value) -> Value:
        """The monic greatest common divisor of the numerators."""
        size, a, _, c, _ = self._beside(other)
        return Value(size, a.gcd(c))

    def coefficients(self, atom: int, step: int = 1) -> list[Value]:
        """The numerator as a polynomial in `atom**step`, the constant term first."""
        if atom >= self.size:
            return [self.numerator]
        self._coefficients = self._coefficients or {}
        if (atom, step) not in self._coefficients:
            power, rest = _power(self.size, atom, step), self.top
            found = self._coefficients[atom, step] = []
            while not (found and rest.is_zero()):
                rest, low = divmod(rest, power)
                found.append(Value(self.size, low))
        return self._coefficients[atom, step]

    def with_power(self, atom: int, step: int, value: Value) -> Value:
        """The numerator with a value for `atom**step`, by Horner's rule."""
        if len(self) * (self.degree(atom) // step) > limits.EXPANDED_TERMS:
            raise LimitError(f"a power of a root expands to more than {limits.EXPANDED_TERMS} terms")
        *lower, result = self.coefficients(atom, step)
        skipped = 0
        for coefficient in reversed(lower):
            skipped += 1
            if not coefficient.is_zero:
                result, skipped = result * value**skipped + coefficient, 0
        return result * value**skipped if skipped else result

    def primitive(self) -> tuple[fmpq, Value]:
        """A number, and a value whose numerator has coprime integer coefficients, the first of them positive."""
        numbers = self.top.coeffs()
        content = fmpq(gcd(*[int(c.p) for c in numbers]), lcm(*[int(c.q) for c in numbers]))
        content = content if numbers[0] > 0 else -content
        return content, self if content == 1 else self / content

    @property
    def factors(self) -> tuple[fmpq, list[tuple[Value, int]]]:
        """A number and primitive irreducible polynomials, those of the denominator with negative exponents."""
        if self._factors is None:
            if self.bottom is None:
                self._factors = _factor_small(self.key, self.size) if len(self.top) <= 30 else _factor(self)
            else:
                (a, above), (b, below) = self.numerator.factors, self.denominator.factors
                self._factors = a / b, [*above, *[(factor, -count) for factor, count in below]]
        return self._factors


@lru_cache(maxsize=1 << 11)
def _factor_small(text: str, size: int) -> tuple[fmpq, list[tuple[Value, int]]]:
    """A proof meets the same polynomials again and again."""
    return _factor(Value(size, _parsed(text, size)))


def _factor(polynomial: Value) -> tuple[fmpq, list[tuple[Value, int]]]:
    if len(polynomial) <= 1:
        monomial, number = polynomial.terms[0] if len(polynomial) else ((), fmpq(0))
        return number, [(Value.atom(atom), exponent) for atom, exponent in monomial]
    if polynomial.top.total_degree() == 1:
        number, primitive = polynomial.primitive()
        return number, [(primitive, 1)]
    common = polynomial.top.term_content()
    if not common.is_one():
        number, rest = _factor(Value(polynomial.size, polynomial.top / common))
        return number, [*_factor(Value(polynomial.size, common))[1], *rest]
    degrees = polynomial.top.degrees()
    linear = next((atom for atom in polynomial.atoms if degrees[atom] == 1), None)
    if linear is not None:
        # a*x + b is irreducible once the common factor of a and b is out, and that costs far less than factoring.
        b, a = polynomial.coefficients(linear)
        shared = a.gcd(b)
        number, primitive = polynomial.divide(shared)[0].primitive()
        scale, rest = _factor(shared)
        return number * scale, [*rest, (primitive, 1)]
    # FLINT cannot be interrupted, and a large polynomial may take it minutes. Unfactored, it is still equal to itself.
    if len(polynomial) * len(polynomial.atoms) > 2500 or polynomial.top.total_degree() > 300:
        number, primitive = polynomial.primitive()
        return number, [(primitive, 1)]
    # Factoring is quadratic in the size of the ring, so number the atoms afresh.
    atoms = polynomial.atoms
    packed = _ATOM.sub(lambda found: f"x{atoms.index(int(found[1]))}", polynomial.key)
    number, parts = fmpq_mpoly(packed, _ring(len(atoms))).factor()
    texts = [(_ATOM.sub(lambda found: f"x{atoms[int(found[1])]}", repr(part)), int(count)) for part, count in parts]
    return number, [(Value(polynomial.size, _parsed(text, polynomial.size)), count) for text, count in texts]


def _refuse_huge_power(polynomial: fmpq_mpoly, exponent: int, atoms: int) -> None:
    if polynomial.is_zero():
        return
    count = len(polynomial)
    bits = exponent * (max(c.height_bits() for c in polynomial.coeffs()) - 1 + (count - 1).bit_length())
    terms = 1
    if count > 1 and bits <= limits.EXPANDED_BITS:
        terms = min(
            comb(exponent + count - 1, count - 1), comb(exponent * int(polynomial.total_degree()) + atoms, atoms)
        )
    if terms > limits.EXPANDED_TERMS or terms * bits > limits.EXPANDED_BITS or exponent.bit_length() > 40:
        raise LimitError(f"a power expands to more than {limits.EXPANDED_TERMS} terms or {limits.EXPANDED_BITS} bits")


def total(values: Iterable[Value]) -> Value:
    parts = list(values)
    if len(parts) > 64:  # One by one, a long sum would take quadratic time.
        return total(parts[: len(parts) // 2]) + total(parts[len(parts) // 2 :])
    result = None
    for value in parts:
        result = value if result is None else result + value
    return NOUGHT if result is None else result


NOUGHT, UNIT = Value.constant(0), Value.constant(1)
