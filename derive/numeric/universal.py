"""Certifying that a statement holds for all values of one number, or of a vector of one entry.

The statement is evaluated on a whole open interval at once, its numbers being rational functions of the variable. When
a sign is asked of one that has a root inside, the interval is cut there and each part is evaluated again.
"""

from __future__ import annotations

from typing import Any

from flint import fmpq, fmpq_poly

from derive.numeric.arithmetic import Arithmetic, Number, Undecided, Undefined
from derive.numeric.evaluate import margin_of
from derive.numeric.reals import Real, real_roots
from derive.numeric.scope import Scope
from derive.terms import Term, literal

_MOST_PIECES = 60
_HIGHEST_DEGREE = 40


class _Cut(Exception):
    """Its argument is a root inside the interval."""


class Quotient:
    __slots__ = ("bottom", "top")

    def __init__(self, top: fmpq_poly, bottom: fmpq_poly) -> None:
        if top.degree() + bottom.degree() > _HIGHEST_DEGREE:
            raise Undecided
        common = top.gcd(bottom)
        self.top, self.bottom = top // common, bottom // common

    def __neg__(self) -> Quotient:
        return Quotient(-self.top, self.bottom)

    def __add__(self, other: Quotient) -> Quotient:
        return Quotient(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __sub__(self, other: Quotient) -> Quotient:
        return self + -other

    def __mul__(self, other: Quotient) -> Quotient:
        return Quotient(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Quotient) -> Quotient:
        return Quotient(self.top * other.bottom, self.bottom * other.top)


def _constant(x: Number) -> Quotient:
    if type(x) is Real:
        raise Undecided
    return Quotient(fmpq_poly([x]), fmpq_poly([1]))


class Pieces(Arithmetic):
    """Rational functions on the interval from `low` to `high`; None is an infinite end."""

    rigorous = True
    cost = 10

    def __init__(self, base: Arithmetic) -> None:
        self.base = base
        self.low = self.high = None
        super().__init__(base.meter)

    def lift(self, value: Any) -> Quotient:
        return _constant(self.base.lift(value))

    def _value(self, x: Quotient) -> Number:
        if x.top.degree() > 0 or x.bottom.degree() > 0:
            raise Undecided
        return x.top[0] / x.bottom[0]

    def integer(self, x: Quotient) -> int | None:
        return self.base.integer(self._value(x))

    def elementary(self, name: str, x: Quotient) -> Quotient:
        return _constant(self.base.elementary(name, self._value(x)))

    def sign(self, x: Quotient) -> int:
        base, low, high, polynomial = self.base, self.low, self.high, x.top * x.bottom
        self.meter.spend(50)
        for factor, _ in polynomial.numer().factor()[1] if polynomial.degree() > 0 else ():
            for root in real_roots(factor):
                if (low is None or base.sign(root - low) > 0) and (high is None or base.sign(high - root) > 0):
                    raise _Cut(root)
        if low is None:
            middle = base.zero if high is None else high - base.one
        else:
            middle = low + base.one if high is None else (low + high) * fmpq(1, 2)
        value = base.zero
        for coefficient in reversed(polynomial.coeffs()):
            value = value * middle + coefficient
        return base.sign(value)


def holds_everywhere(ar: Arithmetic, function: Term, scope: Scope) -> bool:
    """True, or else Undecided: a failure is better shown by a value of the variable."""
    bound, body = function.args
    kind = bound.kind.name
    if kind in ("integer", "natural") and _only_indexes_settled(function, scope):
        return True
    if bound.sort != "number" and (kind != "vector" or len(scope[bound]) > 1) or kind == "random":
        raise Undecided
    pieces = ar.extensions.setdefault("pieces", Pieces(ar))
    variable, converted = Quotient(fmpq_poly([0, 1]), fmpq_poly([1])), scope.converted(_constant)

    def holds(arithmetic: Arithmetic, outer: Scope, x: Number) -> bool:
        return margin_of(arithmetic, body)(outer.bind(bound, [x] if bound.dims else x)) > 0

    waiting = [(None if kind in ("real", "integer", "vector") else ar.zero, None)]
    try:
        good = kind not in ("nonnegative", "natural") or holds(ar, scope, ar.zero)
        for _ in range(_MOST_PIECES):
            if not good or not waiting:
                break
            pieces.low, pieces.high = low, high = waiting.pop()
            try:
                good = holds(pieces, converted, variable)
            except _Cut as cut:
                good = holds(ar, scope, root := cut.args[0])
                waiting += [(low, root), (root, high)]
    except Undefined:
        raise Undecided from None
    if waiting or not good:
        raise Undecided
    return True


def _only_indexes_settled(function: Term, scope: Scope) -> bool:
    """Whether the variable only picks entries, at most two places off, of sequences that are constant at both ends.

    Then the integers at which the evaluator has tried the statement stand for all.
    """
    bound, body = function.args

    def plain(term: Term) -> bool:
        if bound not in term.free:
            return True
        if term.op != "index":
            return term is not bound and all(map(plain, term.args))
        sequence, place = term.args
        shift = literal(place.args[1]) if place.op == "add" and place.args[:-1] == (bound,) else None
        near = place is bound or (shift is not None and abs(shift) <= 2)
        return near and sequence in function.free and scope[sequence].settled

    return plain(body)
