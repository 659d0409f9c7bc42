"""Farkas' alternative, exactly. The programmes have a dozen rows, and both outcomes are needed as rationals."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from derive.kernel.algorithms.monomials import Exponents

_ONE = fmpq(1)


class FarkasAlternative(NamedTuple):
    weights: dict[int, fmpq] | None
    """Positive weights of some columns, whose sum is then the target."""
    ray: Exponents
    """Failing that, a direction in which the target falls and no column does."""


def solve(columns: Sequence[Exponents], target: Exponents) -> FarkasAlternative:
    """The first phase of the simplex method, with Bland's rule. Place -1 of a row holds its right side."""
    bases = list(dict.fromkeys(base for column in (target, *columns) for base in column))
    sides = {base: -1 if target.get(base, 0) < 0 else 1 for base in bases}
    rows: dict[object, dict[int, fmpq]] = {base: {len(columns) + k: _ONE} for k, base in enumerate(bases)}
    gain: dict[int, fmpq] = {}
    for place, column in enumerate((target, *columns), -1):
        for base, entry in column.items():
            rows[base][place] = entry * sides[base]
            gain[place] = gain.get(place, 0) + entry * sides[base]
    table, basis = list(rows.values()), [len(columns) + k for k in range(len(bases))]
    while gain.get(-1, 0) != 0:
        entering = min((place for place, g in gain.items() if g > 0 and 0 <= place < len(columns)), default=None)
        if entering is None:
            return FarkasAlternative(
                None, {b: -(gain.get(len(columns) + k, 0) + _ONE) * sides[b] for k, b in enumerate(bases)}
            )
        ratios = [(r.get(-1, 0) / r[entering], basis[k], k) for k, r in enumerate(table) if r.get(entering, 0) > 0]
        leaving = min(ratios)[2]
        scale, basis[leaving] = table[leaving][entering], entering
        pivot = table[leaving] = {place: entry / scale for place, entry in table[leaving].items() if entry != 0}
        for row in (*table, gain):
            if row is not pivot and (factor := row.get(entering, 0)) != 0:
                for place, entry in pivot.items():
                    row[place] = row.get(place, 0) - factor * entry
    return FarkasAlternative(
        {place: row[-1] for place, row in zip(basis, table, strict=True) if row.get(-1, 0) != 0}, {}
    )
