"""Exact moves on a polynomial p, each of which removes an atom or lowers its degree.

| move | writes p as | and then needs |
|---|---|---|
| division by a fact f | q*f + r | q >= 0 and r >= 0 |
| two bounds on an atom | a sum of c*(x - low)**i*(high - x)**j | each c >= 0 |
| completing a square, in a number or a vector | c*s**2 + r | c >= 0 and r >= 0 |
| squaring away a root | x - y | x >= 0 and x**2 - y**2 >= 0 |
| opening an absolute value or an extreme | p at one of its branches | each branch >= 0 |

The multipliers come out as rational functions of the other atoms, which a linear programme could not find.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial, reduce
from math import comb, gcd
from typing import NamedTuple

from derive.kernel.certificate import Branches, Cone, Dominates, Product, Quotient, Signed, Square, Sum
from derive.kernel.normal.context import Context
from derive.kernel.normal.numbers import branches
from derive.kernel.normal.value import NOUGHT, UNIT, Value, total
from derive.kernel.signs import NULL, POSITIVE
from derive.search.general import facts
from derive.search.general.facts import Constraint

_LARGEST_FRACTION = 2000
"""Terms above times terms below. FLINT cannot be interrupted, and may take minutes to reduce a larger one."""

Need = tuple[Value, bool]
"""A value that must be nonnegative, and whether strictly."""


class Move(NamedTuple):
    needs: tuple[Need, ...]
    build: Callable[..., Cone]
    """From a cone for each need, the cone for the polynomial."""


def _plus_multiple(cone: Cone, multiplier: Cone, rest: Cone) -> Cone:
    return Sum((Product((multiplier, cone)), rest))


def division(context: Context, p: Value, strict: bool, fact: Constraint, atom: int) -> Iterator[Move]:
    parts, divisor = list(p.coefficients(atom)), fact.value.coefficients(atom)
    quotient = NOUGHT
    while len(parts) >= len(divisor):
        top = parts.pop()
        if len(top) * len(top.denominator) > _LARGEST_FRACTION and top.bottom is not None:
            return
        if not top.is_zero:
            scale, shift = top / divisor[-1], len(parts) - len(divisor) + 1
            quotient += scale * Value.atom(atom) ** shift if shift else scale
            for k, part in enumerate(divisor[:-1] if shift else ()):
                parts[shift + k] -= scale * part
    if quotient.bottom is not None and context.sign(quotient.denominator) & NULL:
        return
    rest = context.reduce(p - quotient * fact.value)
    if fact.sign == NULL:
        yield Move(((rest, strict),), partial(_plus_multiple, fact.cone, Signed(quotient)))
        return
    if strict and fact.sign == POSITIVE:
        yield Move(((quotient, True), (rest, False)), partial(_plus_multiple, fact.cone))
        if context.termwise_sign(quotient) == POSITIVE:
            return
    yield Move(((quotient, False), (rest, strict)), partial(_plus_multiple, fact.cone))


def _step(p: Value, atom: int) -> int:
    """The largest k such that p is a polynomial in atom**k."""
    return gcd(*[exponent for monomial, _ in p.terms for other, exponent in monomial if other == atom])


def _bound(context: Context, fact: Constraint, atom: int, step: int) -> Constraint | None:
    """A fact a*atom**step + b, scaled so that a is 1 or -1."""
    degree = fact.value.degree(atom)
    if degree != step:
        if step % degree or len(fact.value) > 1:
            return None
        fact = Constraint(fact.value ** (step // degree), fact.sign, Product((fact.cone,) * (step // degree)))
    slope = fact.value.coefficients(atom)[-1]
    size = slope if context.sign(slope) == POSITIVE else -slope
    return Constraint(fact.value / size, fact.sign, Quotient(fact.cone, Signed(size)))


def between(
    context: Context, p: Value, strict: bool, atom: int, above: Constraint, below: Constraint
) -> Iterator[Move]:
    """With u = x - low and v = high - x, p*(u + v)**n is a form in u and v: its Bernstein expansion."""
    step = gcd(_step(p, atom), *[fact.value.degree(atom) for fact in (above, below) if len(fact.value) > 1])
    u, v = (_bound(context, fact, atom, step) for fact in (above, below))
    parts = p.coefficients(atom, step)
    n = len(parts) - 1
    if u is None or v is None or n > 12 or (width := u.value + v.value).is_zero or atom in width.atoms:
        return
    low, high = Value.atom(atom) ** step - u.value, Value.atom(atom) ** step + v.value
    weights = [
        context.reduce(
            total(
                part * high**j * low ** (k - j) * (comb(k, j) * comb(n - k, i - j))
                for k, part in enumerate(parts)
                for j in range(max(0, i - n + k), min(k, i) + 1)
                if len(part) and (j == k or not low.is_zero)
            )
        )
        for i in range(n + 1)
    ]

    def form(width: Cone, *cones: Cone) -> Cone:
        terms = (Product((cone, *[u.cone] * i, *[v.cone] * (n - i))) for i, cone in enumerate(cones))
        return Quotient(Sum(tuple(terms)), Product((width,) * n))

    def positive_mixture(width: Cone, a: Cone, b: Cone) -> Cone:
        """(a*v + b*u)*(a + b) = a*b*(u + v) + a*a*v + b*b*u."""
        spread = Sum((Product((a, b, width)), Product((a, a, v.cone)), Product((b, b, u.cone))))
        return Quotient(spread, Product((width, Sum((a, b)))))

    # The kernel sees a sum as positive only through a term that is.
    positive = [i for i in range(n + 1) if (i == 0 or u.sign == POSITIVE) and (i == n or v.sign == POSITIVE)]
    if strict and n == 1 and not positive:
        yield Move(((width, True), (weights[0], True), (weights[1], True)), positive_mixture)
    for chosen in [i for i in positive if not weights[i].is_zero][:2] if strict else [None]:
        yield Move(((width, True), *((weight, i == chosen) for i, weight in enumerate(weights))), form)


def less_square(context: Context, p: Value, strict: bool, scale: Value, cone: Cone, square: Value) -> Move:
    return Move(((scale, False), (context.reduce(p - scale * square), strict)), partial(_plus_multiple, cone))


def completed_square(context: Context, p: Value, strict: bool, atom: int) -> Iterator[Move]:
    """Take out c*s**2, which has the upper half of the coefficients of p."""
    step = _step(p, atom)
    if p.degree(atom) // step % 2:
        return
    parts = p.coefficients(atom, step)[::-1]
    if not context.termwise_sign(parts[0]) & POSITIVE:
        return
    root = [UNIT]
    for k in range(1, len(parts) // 2 + 1):
        root.append((parts[k] / parts[0] - total(root[j] * root[k - j] for j in range(1, k))) / 2)
    x = Value.atom(atom) ** step
    square = reduce(lambda value, part: value * x + part, root)
    if len(square) > 1 and not context.sign(square.denominator) & NULL:
        yield less_square(context, p, strict, parts[0], Square(square), square**2)


def squarings(context: Context, p: Value, strict: bool, atom: int) -> Iterator[Move]:
    degree, free = context.reductions[atom][1], p.coefficients(atom)[0]
    roots = [other for other in p.atoms if other in context.reductions]
    if (degree > 6 and len(p) > 2) or len(p) > 60:
        return
    options = [(free, free - p), (p - free, -free), *([facts.sides(context, p)] if atom == roots[-1] else [])]
    for x, y in {x.key: (x, y) for x, y in options if not y.is_zero and context.termwise_sign(x) & POSITIVE}.values():
        powers = context.reduce(x**degree - y**degree)
        if sum(other in context.reductions for other in powers.atoms) <= len(roots):
            yield Move(((x, False), (powers, strict)), lambda a, b, y=y: Dominates(a, y, degree, b))


def opening(context: Context, p: Value, strict: bool, atom: int) -> Iterator[Move]:
    if needs := tuple((branch, strict) for branch in branches(context, p, atom)):
        yield Move(needs, lambda *cones: Branches(p, atom, cones))
