"""Multipliers, polynomial in some parameters, with which linear forms add up to minus a psd quadratic form.

The conditions are imposed at sample values of the parameters, and the solution with the largest margin is found in
floats. A tight bound has no margin. The dual solution then shows vectors that each solution must send to 0, and facts
that none can use. The vectors are recognised as exact numbers, which gives exact linear equations on the multipliers,
and the programme is solved again within these. A solution with a margin survives rounding.

Exact numbers are a + b*sqrt(d) for one d, which is 0 if they are rational. Each form then has a multiplier for a and
one for b.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import compress, product
from math import prod, sqrt
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from derive.search.backends.sdp import echelon_form, minimise

Surd = tuple[fmpq, fmpq]
Rows = list[list[fmpq]]

_ZERO = (fmpq(0), fmpq(0))
_DOUBT, _MARGIN, _NOISE = 1e-4, 2e-8, 1e-10
"""A margin below the first may be none, one below the second is none, and a number below the third is 0."""
_MOST_ROUNDS = 6


class FormLayout(NamedTuple):
    """A form is a row: a symmetric matrix of this size, then the coefficients of other unknowns, which must cancel."""

    size: int
    signed: list[int]
    """The forms whose multipliers must be nonnegative."""
    strict: list[int]
    """Those of which one must be used."""
    radicand: fmpq


def kernel(matrix: fmpq_mat) -> fmpq_mat:
    """A basis, as columns. Each has a 1 in a place where the others have 0."""
    echelon, rank = matrix.rref()
    rows = echelon.tolist()[:rank]
    pivots = [next(k for k, x in enumerate(row) if x) for row in rows]
    free = sorted(set(range(matrix.ncols())) - set(pivots))
    basis = fmpq_mat(matrix.ncols(), len(free))
    for column, place in enumerate(free):
        basis[place, column] = 1
        for pivot, row in zip(pivots, rows, strict=True):
            basis[pivot, column] = -row[place]
    return basis


def _floats(matrix: fmpq_mat) -> Any:
    return np.array([float(x) if x else 0.0 for x in matrix.entries()]).reshape(matrix.nrows(), matrix.ncols())


def _embedded(rows: Sequence[Sequence[Surd]], radicand: fmpq) -> fmpq_mat:
    """The rational matrix that multiplies as this one does."""
    if not radicand:
        return fmpq_mat([[a for a, _ in row] for row in rows])
    upper = [[*(a for a, _ in row), *(b for _, b in row)] for row in rows]
    return fmpq_mat(upper + [[*(b * radicand for _, b in row), *(a for a, _ in row)] for row in rows])


class FormsAt:
    """The forms at one value of the parameters, and the equations that the multipliers are known to meet there."""

    def __init__(self, layout: FormLayout, point: Sequence[fmpq], forms: list[list[Surd]]) -> None:
        self.layout, self.point, self.count, self.width = layout, point, len(forms), len(forms[0])
        self.exact = _embedded(forms, layout.radicand)
        root, parts = sqrt(layout.radicand), 2 if layout.radicand else 1
        plain = np.array([[float(a) + root * float(b) if a or b else 0.0 for a, b in form] for form in forms])
        self.forms = plain
        self.weights = np.vstack([np.eye(self.count) * root**k for k in range(parts)])
        """From the rational multipliers to the real ones."""
        self.equations: Rows = []
        self._presolve()

    def _presolve(self) -> None:
        """What shows in the signs alone. Forms are left out if nothing can cancel or outweigh an entry of theirs, and
        a row of the matrix must vanish if nothing can make its diagonal positive."""
        size, used = self.layout.size, np.ones(self.count, bool)
        is_free, cancels = ~np.isin(np.arange(self.count), self.layout.signed), np.arange(self.width) >= size**2
        while True:
            before, forms = (used.sum(), cancels.sum()), self.forms * used[:, None]
            rises, falls = (((side * forms > 0) | (is_free[:, None] & (forms != 0))).any(axis=0) for side in (1, -1))
            for row in np.flatnonzero(~falls[: size**2 : size + 1]):
                cancels[row * size : (row + 1) * size] = True
            used &= ~forms[:, cancels & (rises != falls)].any(axis=1)
            if before == (used.sum(), cancels.sum()):
                break
        self.leave_out(np.flatnonzero(~used).tolist())
        self._vanish([{k: (fmpq(1), fmpq(0))} for k in np.flatnonzero(cancels & rises).tolist()])

    def _vanish(self, functionals: list[dict[int, Surd]]) -> None:
        if functionals:
            columns = [[functional.get(k, _ZERO) for functional in functionals] for k in range(self.width)]
            self._require((self.exact * _embedded(columns, self.layout.radicand)).transpose().tolist())

    def _require(self, rows: Rows) -> None:
        echelon, rank = fmpq_mat(self.equations + rows).rref()
        self.equations = echelon.tolist()[:rank]

    def leave_out(self, forms: Sequence[int]) -> None:
        places = range(len(self.weights))
        if forms:
            self._require([[fmpq(j == k) for j in places] for k in places if k % self.count in forms])

    def is_left_out(self, form: int) -> bool:
        return [fmpq(k == form) for k in range(len(self.weights))] in self.equations

    def annihilate(self, vectors: Any) -> None:
        """Require the matrix to send these vectors to 0, if their span can be recognised."""
        size = self.layout.size
        span = _recognised(vectors, self.layout.radicand) or []
        self._vanish([dict(enumerate(vector, size * row)) for vector in span for row in range(size)])


def _rational(x: float) -> Surd | None:
    """A fraction that is far closer than its denominator would explain."""
    near = {Fraction(x).limit_denominator(bound) for bound in (4, 30, 200, 1000, 10_000, 100_000)}
    score, best = min(((abs(x - y) + 1e-14) * y.denominator**2, y) for y in near)
    return (fmpq(best.numerator, best.denominator), fmpq(0)) if score < 2e-3 else None


@cache
def _small_pairs() -> tuple[Any, Any]:
    below, roots = np.meshgrid(np.arange(1, 130), np.arange(-80, 81))
    return below.ravel(), roots.ravel()


def _quadratic(x: float, radicand: fmpq) -> Surd | None:
    """The same for (a + b*sqrt(d))/q."""
    below, roots = _small_pairs()
    rest = x * below - roots * sqrt(radicand)
    scores = (np.abs(rest - rest.round()) + 1e-13) * below * (1 + np.abs(roots))
    k = int(scores.argmin())
    return (fmpq(round(rest[k]), int(below[k])), fmpq(int(roots[k]), int(below[k]))) if scores[k] < 1e-3 else None


def _recognised(vectors: Any, radicand: fmpq) -> list[list[Surd]] | None:
    found = [[_quadratic(x, radicand) if radicand else _rational(x) for x in row] for row in echelon_form(vectors)]
    exact = [[x for x in row if x is not None] for row in found]
    return exact if exact == found else None


class _Optimum(NamedTuple):
    coordinates: Any
    """Those of a solution with a margin, or None if there are only solutions without one."""
    idle: list[list[int]]
    """For each sample, the forms that the dual solution says cannot be used."""
    null: list[Any]
    """For each sample, the vectors that the matrix sends to 0, or None if the dual solution shows no new one."""


class _Requirements(NamedTuple):
    """Those of one sample, as linear maps of the coordinates, each of size about 1."""

    signed: list[int]
    signs: Any
    frame: Any
    """An orthonormal basis of the vectors, whose first columns span what the matrix can reach."""
    matrix: Any

    @staticmethod
    def of(sample: FormsAt, multipliers: Any) -> _Requirements:
        size = sample.layout.size
        lengths = np.linalg.norm(multipliers, axis=1)
        signed = [k for k in sample.layout.signed if lengths[k] > _NOISE * lengths.max()]
        matrix = -(sample.forms[:, : size**2].T @ multipliers).reshape(size, size, -1)
        frame, sizes, _ = np.linalg.svd(matrix.reshape(size, -1), full_matrices=False)
        reach = frame[:, sizes > _NOISE * lengths.max() * np.abs(sample.forms).max() + 1e-13]
        matrix = np.einsum("ia,ibc->abc", reach, np.einsum("jb,ijc->ibc", reach, matrix)) / (sizes[0] or 1)
        return _Requirements(signed, multipliers[signed] / lengths[signed, None], frame, matrix)

    def null_space(self, factor: Any) -> Any:
        size = len(self.matrix)
        return (
            np.hstack([self.frame[:, :size] @ np.linalg.qr(factor)[0], self.frame[:, size:]]).T if factor.size else None
        )


@cache
def triangle(size: int) -> tuple[Any, Any, Any]:
    """The rows, the columns and the factors of the entries of a matrix, as the solver lists them."""
    columns, rows = np.tril_indices(size)
    return rows, columns, np.where(rows == columns, 1, sqrt(2))


def unpacked(entries: Any, size: int) -> Any:
    rows, columns, factors = triangle(size)
    matrix = np.zeros((size, size))
    matrix[rows, columns] = matrix[columns, rows] = entries / factors
    return matrix


def _solve(conditions: list[_Requirements]) -> _Optimum | None:
    """The largest margin by which all the conditions can hold, when their mean is 1."""
    sizes = [len(part.matrix) for part in conditions]
    blocks, units = [part.signs for part in conditions], [np.ones(len(part.signs)) for part in conditions]
    for part, size in zip(conditions, sizes, strict=True):
        rows, columns, factors = triangle(size)
        blocks.append(part.matrix[rows, columns] * factors[:, None])
        units.append((rows == columns) * 1.0)
    whole, unit = np.vstack(blocks), np.concatenate(units)
    left, scales, right = np.linalg.svd(whole, full_matrices=False)
    kept = scales > _NOISE * scales[0]
    left = left[:, kept]
    matrix = np.block([[unit @ left, 0], [-left, unit[:, None]]])
    costs, offsets = -np.eye(matrix.shape[1])[-1], np.eye(1, len(matrix))[0] * unit.sum()
    count = sum(len(part.signs) for part in conditions)
    found = minimise(costs, matrix, offsets, 1, count, [size for size in sizes if size])
    if found is None or "Infeasible" in str(found.status) or not np.isfinite([*found.x, *found.z]).all():
        return None
    back = right[kept].T / scales[kept]
    x, margin = np.array(found.x[:-1]), found.x[-1]
    if abs(margin) < _DOUBT:
        ends = np.cumsum([len(block) for block in blocks])[:-1]
        slacks, duals = (np.split(np.array(side[1:]), ends) for side in (found.s, found.z))
        binding = [_binds(slacks[k], duals[k]) for k in range(len(sizes))]
        factors = [
            _binding_factor(*(unpacked(side[k], size) for side in (slacks, duals)))
            for k, size in enumerate(sizes, len(sizes))
        ]
        # A sign is a matrix of size 1.
        maps = [part.matrix @ back for part in conditions]
        maps += [
            row[None, None] @ back for part, mask in zip(conditions, binding, strict=True) for row in part.signs[mask]
        ]
        factors += [np.full((1, 1), sqrt(z)) for dual, mask in zip(duals, binding, strict=False) for z in dual[mask]]
        factors, error = _refined(maps, x, factors)
        if error < 1e-11 or abs(margin) < _MARGIN:
            idle = [list(compress(part.signed, mask)) for part, mask in zip(conditions, binding, strict=True)]
            null = [part.null_space(factor) for part, factor in zip(conditions, factors, strict=False)]
            return _Optimum(None, idle, null)
    return _Optimum(back @ x, [], []) if margin > 0 else None


def _binds(slack: Any, dual: Any) -> Any:
    return (dual > 1e-7) & (dual > 100 * slack)


def _binding_factor(slack: Any, dual: Any) -> Any:
    """V, where V V' is the dual matrix without the directions in which it only seems to be positive."""
    values, vectors = np.linalg.eigh(dual)
    kept = _binds(np.einsum("ia,ij,ja->a", vectors, slack, vectors), values)
    return vectors[:, kept] * np.sqrt(values[kept])


def _refined(maps: list[Any], x: Any, factors: list[Any]) -> tuple[list[Any], float]:
    """The factors V of the dual solution, after Newton's method on the conditions of optimality, and the error left.

    These are that S(x) V = 0 for each matrix, and that the sum of the <S(y), V V'> is 0 for all y. The solver itself
    gives only half the digits of V.
    """
    ends = np.cumsum([len(x), *(factor.size for factor in factors)])
    unknowns = np.concatenate([x, *(factor.ravel() for factor in factors)])
    start, best = unknowns, (factors, np.inf)
    for _ in range(12 if len(unknowns) < 400 else 0):
        x, *parts = np.split(unknowns, ends[:-1])
        factors = [part.reshape(factor.shape) for part, factor in zip(parts, factors, strict=True)]
        errors, slopes = np.zeros(len(unknowns) + 2), np.zeros((len(unknowns) + 2, len(unknowns)))
        for tensor, factor, low, high in zip(maps, factors, ends, ends[1:], strict=False):
            if factor.size:
                images = np.einsum("ijy,ja->iay", tensor, factor).reshape(-1, len(x))
                errors[: len(x)] += factor.ravel() @ images / 2
                errors[low:high] = images @ x
                slopes[: len(x), low:high], slopes[low:high, : len(x)] = images.T, images
                slopes[low:high, low:high] = np.kron(tensor @ x, np.eye(factor.shape[1]))
        slopes[-2, : len(x)], slopes[-1, len(x) :] = start[: len(x)], start[len(x) :]  # neither may shrink to 0
        if (error := np.abs(errors).max()) > 0.7 * best[1]:
            break
        best = factors, error
        if error < 1e-15:
            break
        unknowns = unknowns - np.linalg.lstsq(slopes, errors, rcond=1e-9)[0]
    return best


class Multipliers(NamedTuple):
    """A solution with a margin, within a space of exact ones."""

    powers: list[tuple[int, ...]]
    basis: fmpq_mat
    coordinates: Any
    conditions: list[_Requirements]

    def sizes(self) -> dict[int, float]:
        """How much each signed form is used at the first sample."""
        first = self.conditions[0]
        return dict(zip(first.signed, first.signs @ self.coordinates, strict=True))

    def roundings(self) -> Iterator[Rows]:
        """Exact solutions, the simplest first: for each multiplier, its coefficient of each power."""
        scaled, last = self.coordinates / np.abs(self.coordinates).max(), None
        for grid in (1, 2, 3, 4, 6, 8, 12, 24, 60, 240, 10**3, 10**4, 10**5, 10**7, 10**9):
            whole = (scaled * grid).round()
            if (last is None or grid > 20 * last) and all(_holds(part, whole) for part in self.conditions):
                entries, last = (self.basis * fmpq_mat([[int(x)] for x in whole])).entries(), grid
                yield [entries[k : k + len(self.powers)] for k in range(0, len(entries), len(self.powers))]


def _holds(part: _Requirements, coordinates: Any) -> bool:
    least = min([*(part.signs @ coordinates), *np.linalg.eigvalsh(part.matrix @ coordinates), 0])
    return bool(least > -1e-13 * np.abs(coordinates).max())


def _space(samples: list[FormsAt], support: Sequence[int], values: list[list[fmpq]]) -> tuple[list[int], fmpq_mat]:
    """The multipliers of the forms in the support, and a basis of the coefficients that meet the equations."""
    places = [k for k in range(len(samples[0].weights)) if k % samples[0].count in support]
    rows = []
    for sample, monomials in zip(samples, values, strict=True):
        if sample.equations:
            echelon, rank = fmpq_mat([[row[k] for k in places] for row in sample.equations]).rref()
            rows += [[x * m for x in row for m in monomials] for row in echelon.tolist()[:rank]]
    return places, kernel(fmpq_mat(rows or [[fmpq(0)] * (len(places) * len(values[0]))]))


def find(
    samples: list[FormsAt], support: Sequence[int], degree: int, spend: Callable[[float], object]
) -> Multipliers | None:
    """Multipliers of at most this degree for the forms in the support. The samples keep the equations that it adds."""
    powers = [p for p in product(range(degree + 1), repeat=len(samples[0].point)) if sum(p) <= degree]
    powers.sort(key=sum, reverse=True)
    values = [[prod(map(pow, sample.point, p), start=fmpq(1)) for p in powers] for sample in samples]
    for _ in range(_MOST_ROUNDS):
        places, basis = _space(samples, support, values)
        known = sum(len(sample.equations) for sample in samples)
        spend(4 + known * basis.nrows() / 200)
        if not basis.ncols():
            return None
        frame, square = np.linalg.qr(_floats(basis))
        frame = frame.reshape(len(places), len(powers), -1)
        conditions = [
            _Requirements.of(sample, sample.weights[places].T @ np.tensordot(np.array(row, float), frame, (0, 1)))
            for sample, row in zip(samples, values, strict=True)
        ]
        if not any(k in part.signed for part in conditions for k in samples[0].layout.strict):
            return None
        entries = sum(len(part.signs) + len(part.matrix) ** 2 / 2 for part in conditions)
        spend(15 + 6 * len(samples) + entries * basis.ncols() / 25)
        if (solution := _solve(conditions)) is None:
            return None
        if solution.coordinates is not None:
            whole = fmpq_mat(len(samples[0].weights) * len(powers), basis.ncols())
            for (row, k), column in product(enumerate(product(places, range(len(powers)))), range(basis.ncols())):
                whole[k[0] * len(powers) + k[1], column] = basis[row, column]
            parts = [part._replace(signs=part.signs @ square, matrix=part.matrix @ square) for part in conditions]
            return Multipliers(powers, whole, np.linalg.solve(square, solution.coordinates), parts)
        for sample, idle, null in zip(samples, solution.idle, solution.null, strict=True):
            sample.leave_out(idle)
            if null is not None:
                sample.annihilate(null)
        if sum(len(sample.equations) for sample in samples) == known:
            return None
    return None
