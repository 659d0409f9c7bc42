"""Numbers of very different sizes, which floats cannot hold side by side.

HiGHS drops an entry of 1e-9 or less, and Clarabel cannot see one that is far below the others. Often the atoms only
need other units. Otherwise a goal is a huge part plus a small one, and the two are proved apart.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction

from flint import fmpq

from derive.kernel.certificate import Cone, Denial, Product, Proof, Refute, Signed, Sum
from derive.kernel.normal.value import Monomial, Value, total
from derive.search.goal import ProofGoal
from derive.terms import make

_WIDE = 5
"""The digits between two entries from which on the solvers have trouble."""


def digits(number: fmpq) -> int:
    """The nearest power of ten. Scaling by those keeps an author's numbers simple, so that rounding finds them."""
    return round(math.log10(abs(int(number.p)) or 1) - math.log10(int(number.q)))


def _spread(row: Mapping[Monomial, fmpq]) -> int:
    """The digits between the largest entry and the smallest."""
    sizes = list(map(digits, row.values()))
    return max(sizes, default=0) - min(sizes, default=0)


def units(rows: Iterable[Mapping[Monomial, fmpq]]) -> dict[int, int]:
    """For each atom the exponent of 10 that, as its unit, brings the entries of each row closest together, by least
    squares in their logarithms. Empty if they are close already, or if no units help."""
    rows = [row for row in rows if len(row) > 1]
    if (widest := max(map(_spread, rows), default=0)) < _WIDE:
        return {}
    import numpy as np

    atoms = sorted({atom for row in rows for monomial in row for atom, _ in monomial})
    tables = [np.array([[*(dict(m).get(a, 0) for a in atoms), digits(x)] for m, x in row.items()]) for row in rows]
    centred = np.vstack([table - table.mean(axis=0) for table in tables])
    exponents = np.linalg.lstsq(centred[:, :-1], -centred[:, -1])[0]
    found = dict(zip(atoms, map(round, exponents.tolist()), strict=True))
    return found if max(_spread(in_units(row, found)) for row in rows) < widest - 1 else {}


def in_units(row: Mapping[Monomial, fmpq], exponents: Mapping[int, int]) -> dict[Monomial, fmpq]:
    if not exponents:
        return dict(row)
    return {m: x * fmpq(10) ** sum(power * exponents.get(atom, 0) for atom, power in m) for m, x in row.items()}


def largest_part(goal: ProofGoal) -> Proof | None:
    """K*a + b >= 0 for a huge K follows from a >= 0 and k*a + b >= 0, where k is of the size of b."""
    row = dict(goal.gap.terms) if goal.is_inequality and goal.gap.bottom is None else {}
    if _spread(row) < _WIDE:
        return None
    largest = max(map(abs, row.values()))
    for denominator in (100, 10_000):
        part = total(Value.monomial(m) * _nearest(x / largest, denominator) for m, x in row.items())
        rest = goal.gap - part * largest
        size = max((digits(x) for _, x in rest.terms), default=digits(largest))
        # Any ratio is within 1/denominator**2 of such a fraction, so only a better fit shows a part.
        if digits(largest) - size > 2 * math.log10(denominator):
            break
    else:
        return None
    context, kept = goal.context, fmpq(10) ** (size + 1)
    cones: list[Cone] = [Product((Signed(Value.constant(1 if goal.formula.op in ("lt", "le") else -1)), Denial()))]
    for value, weight, strict in ((part, largest - kept, False), (part * kept + rest, fmpq(1), goal.strict)):
        formula = make("gt" if strict else "ge", context.term(value), 0)
        if not (context.gap(formula) - value).is_zero or (lemma := goal.lemma(formula, share=0.7)) is None:
            return None
        cones.append(Product((Signed(Value.constant(weight)), lemma)))
    return Refute(Sum(tuple(cones)))


def _nearest(number: fmpq, denominator: int) -> fmpq:
    return fmpq(*Fraction(int(number.p), int(number.q)).limit_denominator(denominator).as_integer_ratio())
