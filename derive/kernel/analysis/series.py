"""Asymptotic series in a variable X that tends to infinity.

A scale is a product of powers of X, log(X), log(log(X)), ... and of exp(m) for scales m that grow. A series is a sum of
multiples of scales, up to errors that are each O of a scale. Coefficients and exponents are constants in normal form.
A step that needs the sign of one asks the context, and raises `Undecided` unless the sign is strict.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from derive.kernel.normal.context import Context
from derive.kernel.normal.value import NOUGHT, UNIT, Value
from derive.kernel.rule import NotApplicable, require
from derive.kernel.signs import NEGATIVE, NONZERO, NULL, POSITIVE, Sign
from derive.terms import Term

_LARGEST = 3000


class Undecided(NotApplicable):
    """The answer depends on the sign of this constant."""

    def __init__(self, constant: Term, enough: Sign | None = None) -> None:
        super().__init__(f"the sign of {constant} is not known")
        self.constant, self.enough = constant, enough


class Imprecise(Exception):
    """The errors hide the term that is needed."""


class Scale:
    """Powers of bases. The base k is the k-th iterated logarithm of X, and the base m is exp(m)."""

    def __init__(self, powers: Iterable[tuple[int | Scale, Value]] = ()) -> None:
        merged: dict[str, tuple[int | Scale, Value]] = {}
        for base, exponent in powers:
            name = str(base) if isinstance(base, int) else f"[{base.key}]"
            merged[name] = base, (merged[name][1] + exponent if name in merged else exponent)
        names = sorted(name for name in merged if not merged[name][1].is_zero)
        self.powers = [merged[name] for name in names]
        self.key: str = ";".join(f"{name}:{merged[name][1].key}" for name in names)

    def __mul__(self, other: Scale) -> Scale:
        return Scale(self.powers + other.powers) if self.powers and other.powers else self if self.powers else other

    def __pow__(self, exponent: Value) -> Scale:
        return Scale((base, own * exponent) for base, own in self.powers)

    def __truediv__(self, other: Scale) -> Scale:
        return self * other**-UNIT

    def log(self) -> list[tuple[Scale, Value]]:
        return [(Scale([(base + 1, UNIT)]) if isinstance(base, int) else base, power) for base, power in self.powers]

    def exp(self, factor: Value) -> Scale:
        """exp(factor * self), for a scale that grows."""
        (base, power), *others = self.powers
        is_log = not others and isinstance(base, int) and base > 0 and power.rational == 1
        return Scale([(base - 1 if is_log and isinstance(base, int) else self, factor)])


FLAT = Scale()


class Series(NamedTuple):
    terms: Sequence[tuple[Scale, Value]] = ()
    errors: Sequence[Scale] = ()

    @property
    def sizes(self) -> list[Scale]:
        """The series is O of the sum of these."""
        return [*(scale for scale, _ in self.terms), *self.errors]

    def times(self, factor: Value, by: Scale = FLAT) -> Series:
        return Series([(scale * by, own * factor) for scale, own in self.terms], [error * by for error in self.errors])


def constant(value: Value) -> Series:
    return Series([] if value.is_zero else [(FLAT, value)])


class Arithmetic:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._trends: dict[str, Sign] = {}

    def strict(self, value: Value, enough: Sign | None = None) -> Sign:
        sign = self.context.sign(value := self.context.reduce(value))
        if sign not in (NEGATIVE, NULL, POSITIVE, enough):
            raise Undecided(self.context.term(value), enough)
        return sign

    def trend(self, scale: Scale) -> Sign:
        """POSITIVE if the scale tends to infinity, NEGATIVE if to 0, NULL if it is 1: the sign of its logarithm."""
        if scale.key not in self._trends:
            powers = [power for power in scale.powers if self.context.sign(self.context.reduce(power[1])) != NULL]
            if all(isinstance(base, int) for base, _ in powers):
                sign = self.strict(min(powers, key=lambda power: int(power[0]))[1]) if powers else NULL  # type: ignore[arg-type]
            else:
                sign = self.strict(self._largest(Scale(powers).log())[1])
            self._trends[scale.key] = sign
        return self._trends[scale.key]

    def _below(self, scale: Scale, other: Scale) -> bool:
        """Whether one scale is known to be O of the other."""
        try:
            return scale.key == other.key or self.trend(scale / other) != POSITIVE
        except Undecided:
            return False

    def _largest(self, terms: Sequence[tuple[Scale, Value]]) -> tuple[Scale, Value]:
        """The term whose scale outgrows all the others."""
        best = next((a for a in terms if all(self._below(b[0], a[0]) for b in terms)), terms[0])
        for term in terms:
            best = term if self.trend(term[0] / best[0]) == POSITIVE else best
        require(all(term is best or self.trend(term[0] / best[0]) == NEGATIVE for term in terms), "two scales tie")
        return best

    def add(self, *parts: Series) -> Series:
        errors: list[Scale] = []
        for error in (error for part in parts for error in part.errors):
            if not any(self._below(error, other) for other in errors):
                errors = [*(other for other in errors if not self._below(other, error)), error]
        merged: dict[str, tuple[Scale, Value]] = {}
        for scale, factor in (term for part in parts for term in part.terms):
            merged[scale.key] = scale, merged.get(scale.key, (scale, NOUGHT))[1] + factor
        terms = [(m, self.context.reduce(c)) for m, c in merged.values() if not any(self._below(m, e) for e in errors)]
        return Series([term for term in terms if self.context.sign(term[1]) != NULL], errors)

    def multiply(self, a: Series, b: Series) -> Series:
        require(len(a.sizes) * len(b.sizes) <= _LARGEST, "the expansion is too long")
        errors = Series((), [error * size for error in a.errors for size in b.sizes])
        return self.add(errors, *(b.times(factor, scale) for scale, factor in a.terms))

    def leading(self, series: Series, enough: Sign | None = None) -> tuple[Scale, Value]:
        """m and c, which is not 0, such that the series over m tends to c."""
        if not series.terms:
            raise Imprecise
        scale, factor = self._largest(series.terms)
        if (
            any(self.trend(error / scale) != NEGATIVE for error in series.errors)
            or not self.strict(factor, enough) & NONZERO
        ):
            raise Imprecise
        return scale, factor

    def sign(self, series: Series) -> Sign:
        """The sign for all large X."""
        return self.strict(self.leading(series)[1]) if series.sizes else NULL

    def split(self, series: Series) -> tuple[Series, Value, Series]:
        """The terms that grow, the constant, and the rest, which tends to 0."""
        if any(self.trend(error) != NEGATIVE for error in series.errors):
            raise Imprecise
        large, flat, small = ([t for t in series.terms if self.trend(t[0]) == s] for s in (POSITIVE, NULL, NEGATIVE))
        return Series(large), sum((factor for _, factor in flat), NOUGHT), Series(small, series.errors)

    def grows(self, series: Series) -> bool:
        """Whether a term or an error is of a scale that tends to infinity."""
        return any(self.trend(size) == POSITIVE for size in series.sizes)

    def taylor(self, coefficients: Sequence[Value], small: Series) -> Series:
        """An analytic function, with these first Taylor coefficients, of a series that tends to 0."""
        result = Series((), [FLAT])
        for coefficient in reversed(coefficients):
            result = self.add(self.multiply(result, small), constant(coefficient))
        return result
