"""The constant of an order, as a sum of whole multiples of products of what it may depend on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil

from flint import fmpq

from derive.kernel.algorithms.monomials import Exponents, monomial
from derive.kernel.analysis.enclosure import enclose
from derive.kernel.certificate import Cone, Lemma, Product, Proof, Signed, Sum
from derive.kernel.normal.context import Context
from derive.kernel.normal.value import UNIT
from derive.search.loop import EVIDENT
from derive.terms import ONE, Term, join, number

Constant = dict[Term, int]


@dataclass
class Allowed:
    """What the constant of the claimed order may depend on. `prove` fills it in before the search starts."""

    context: Context = field(default_factory=Context)
    """That of the whole claim."""
    assumed: tuple[Term, ...] = ()
    """The constants of the assumed orders."""
    fixed: tuple[Term, ...] = ()

    def covers(self, term: Term) -> bool:
        return all(free in self.assumed or free in self.fixed for free in term.free)

    def is_constant(self, term: Term) -> bool:
        return self.covers(term) and self.context.evident(term > 0)


@dataclass(slots=True, eq=False)
class Bound:
    """small <= constant * large. It stands in a certificate until the constants of all its parts are known."""

    small: Term
    constant: Constant
    large: Term
    proof: Proof

    @property
    def lemma(self) -> Lemma:
        return Lemma(self.small <= as_term(self.constant) * self.large, self.proof)


def as_term(constant: Constant) -> Term:
    return join("add", [number(k) if part is ONE else part if k == 1 else k * part for part, k in constant.items()])


def largest(constants: Iterable[Constant]) -> Constant:
    """A constant that is, term by term, at least each of these."""
    result: Constant = {}
    for constant in constants:
        result |= {part: max(k, result.get(part, 0)) for part, k in constant.items()}
    return result or {ONE: 1}


def surplus(larger: Constant, smaller: Constant, side: int = 1) -> Cone:
    """`side` times the difference, part by part. Over a common denominator its sign would not show."""
    extra = {part: k - smaller.get(part, 0) for part, k in larger.items()}
    return Sum(tuple(Product((Signed(UNIT * side * k), Lemma(part > 0, EVIDENT))) for part, k in extra.items() if k))


def _is_moderate(base: Term) -> bool:
    return not base.free and (base.op == "num" or bool(1e-30 < enclose(base, {}) < 1e30))


def rounded_up(powers: Exponents) -> Constant:
    """A monomial in constants, with its numbers multiplied out."""
    closed = {base: e for base, e in powers.items() if _is_moderate(base)}
    others = sorted((item for item in powers.items() if item[0] not in closed), key=lambda item: repr(item[0]))
    if all(base.op == "num" and e.q == 1 for base, e in closed.items()):
        size = fmpq(1)
        for base, e in closed.items():
            size *= fmpq(*base.data) ** int(e.p)
        return {monomial(dict(others)): int(size.ceil())}
    mantissa, shift = enclose(monomial(closed), {}).upper().man_exp()
    whole = ceil(fmpq(mantissa) * fmpq(2) ** int(shift) * fmpq(1001, 1000))
    unit = 10 ** max(0, int(int(whole).bit_length() * 0.30103) - 2)
    return {monomial(dict(others)): int(-(-whole // unit) * unit)}
