"""A semidefinite programme, solved in floats and made exact.

Clarabel finds a solution of the largest rank. A tight inequality has none in the interior, so the directions that the
solution does not use are recognised as rational and removed, and it is solved again. An interior solution survives
rounding, and the error is then removed exactly. Without Clarabel, nothing is found.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import product as grid
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat

from derive.kernel.normal.value import Monomial
from derive.kernel.signs import NULL, POSITIVE
from derive.search.backends import scaling
from derive.search.backends.lp import Column, Row
from derive.search.general.facts import Constraint
from derive.terms import Term

Element = tuple[Monomial, Term | None]
"""A monomial, or a monomial times a vector."""


class Block(NamedTuple):
    """`weight` times `fact` times a sum of squares of combinations of the elements."""

    fact: Constraint
    weight: Monomial
    elements: list[Element]
    entries: dict[tuple[int, int], Row]


def minimise(costs: Any, matrix: Any, offsets: Any, zeros: int, signs: int, sizes: list[int]) -> Any:
    """Clarabel's solution, or None. Of `offsets - matrix @ x` the first entries are zero, the next nonnegative, and the
    rest are the upper triangles of psd matrices, column by column, with sqrt(2) times each entry off the diagonal."""
    try:
        import clarabel
    except ImportError:
        return None
    from scipy import sparse

    cones = [clarabel.ZeroConeT(zeros), clarabel.NonnegativeConeT(signs), *map(clarabel.PSDTriangleConeT, sizes)]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, 50, 1
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-10
    none = sparse.csc_matrix((len(costs), len(costs)))
    try:
        return clarabel.DefaultSolver(none, costs, sparse.csc_matrix(matrix), offsets, cones, settings).solve()
    except BaseException as error:
        # A panic in Rust is no Exception, and its class cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        return None


class Programme:
    """The unknowns are the weights of the columns and, for each block, a matrix on the span of the rows of its face."""

    def __init__(self, columns: list[Column], blocks: list[Block]) -> None:
        self.columns, self.blocks = columns, blocks
        self.units = scaling.units(column.row for column in columns)
        self.faces = list(map(self._whole_face, blocks))
        if self.units:
            self.columns = list(map(self._levelled, columns))

    def _size(self, row: Row) -> int:
        """The digits of the largest entry in the units, if there are any."""
        return max(map(scaling.digits, scaling.in_units(row, self.units).values()), default=0) if self.units else 0

    def _levelled(self, column: Column) -> Column:
        factor = fmpq(10) ** -self._size(column.row)
        return column._replace(row={m: x * factor for m, x in column.row.items()}, side=column.side * factor)

    def _whole_face(self, block: Block) -> list[list[fmpq]]:
        places = range(len(block.elements))
        return [[fmpq(10) ** -(self._size(block.entries[i, i]) // 2) * int(i == j) for j in places] for i in places]

    def rows(self) -> list[dict[Any, fmpq]]:
        """What each unknown contributes to each monomial; None stands for the weight of the positive columns."""
        rows: list[dict[Any, fmpq]] = [
            {**scaling.in_units(c.row, self.units), **({None: fmpq(1)} if c.sign == POSITIVE else {})}
            for c in self.columns
        ]
        for block, face in zip(self.blocks, self.faces, strict=True):
            sparse = [[(k, x) for k, x in enumerate(vector) if x] for vector in face]
            for j, right in enumerate(sparse):
                for i, left in enumerate(sparse[: j + 1]):
                    row: dict[Any, fmpq] = {}
                    for (a, x), (b, y) in grid(left, right):
                        for monomial, number in block.entries[min(a, b), max(a, b)].items():
                            row[monomial] = row.get(monomial, 0) + number * x * y * (1 if i == j else 2)
                    rows.append(scaling.in_units(row, self.units))
        return rows

    def solve(self, rows: list[dict[Any, fmpq]]) -> Any:
        import numpy as np
        from scipy import sparse

        places: dict[Any, int] = {None: 0}
        cells = [(places.setdefault(m, len(places)), k, float(x)) for k, row in enumerate(rows) for m, x in row.items()]
        signed = [k for k, column in enumerate(self.columns) if column.sign != NULL]
        scales = [1.0 if i == j else 2**0.5 for face in self.faces for j in range(len(face)) for i in range(j + 1)]
        bounded = [*((k, 1.0) for k in signed), *enumerate(scales, len(self.columns))]
        cells += [(len(places) + place, k, -scale) for place, (k, scale) in enumerate(bounded)]
        down, across, numbers = zip(*cells, strict=True)
        shape = (len(places) + len(bounded), len(rows))
        matrix = sparse.csc_matrix((numbers, (down, across)), shape=shape)
        sizes = [len(face) for face in self.faces if face]
        solution = minimise(np.zeros(len(rows)), matrix, np.eye(1, shape[0])[0], len(places), len(signed), sizes)
        if solution is None:
            return None
        found = np.array(solution.x)
        usable = "Infeasible" not in str(solution.status) and np.isfinite(found).all()
        return (
            found
            if usable and np.abs((matrix @ found)[: len(places)] - np.eye(1, len(places))[0]).max() < 1e-5
            else None
        )

    def matrices(self, unknowns: Any) -> list[list[list[Any]]]:
        found, place = [], len(self.columns)
        for face in self.faces:
            size = len(face)
            found.append(
                [
                    [unknowns[place + max(i, j) * (max(i, j) + 1) // 2 + min(i, j)] for j in range(size)]
                    for i in range(size)
                ]
            )
            place += size * (size + 1) // 2
        return found

    def shrink(self, unknowns: Any, tolerance: float) -> bool:
        """Drop what the solution does not use. Returns whether there was any."""
        import numpy as np

        floor, shrunk = tolerance * max(1.0, float(np.abs(unknowns).max())), False
        for place, matrix in enumerate(self.matrices(unknowns)):
            sizes, directions = np.linalg.eigh(np.array(matrix)) if matrix else (np.ones(0), np.ones((0, 0)))
            if (sizes < floor).any():
                span = _rational_span(directions[:, sizes >= floor].T)
                self.faces[place], shrunk = (
                    (fmpq_mat(span) * fmpq_mat(self.faces[place])).tolist() if span else [],
                    True,
                )
        kept = [c for c, weight in zip(self.columns, unknowns, strict=False) if c.sign == NULL or weight >= floor]
        shrunk, self.columns = shrunk or len(kept) < len(self.columns), kept
        return shrunk


def echelon_form(vectors: Any) -> Any:
    """Rows with the same span, each with a 1 in a place where the others have 0."""
    import numpy as np

    vectors = vectors.copy()
    for row in range(len(vectors)):
        below, pivot = np.unravel_index(np.abs(vectors[row:]).argmax(), vectors[row:].shape)
        vectors[[row, row + below]] = vectors[[row + below, row]]
        vectors[row] /= vectors[row, pivot]
        vectors -= np.outer(vectors[:, pivot] * (np.arange(len(vectors)) != row), vectors[row])
    return vectors


def _rational_span(vectors: Any) -> list[list[fmpq]]:
    """The echelon form, with each entry taken for the simplest fraction near it."""
    import numpy as np

    vectors = echelon_form(vectors)
    for bound, tolerance in ((30, 1e-6), (1000, 1e-7), (100, 2e-5), (20, 1e-3), (6, 1e-2), (1000, 1.0)):
        near = [[Fraction(float(x)).limit_denominator(bound) for x in vector] for vector in vectors]
        if not len(vectors) or np.abs(np.array(near, dtype=float) - vectors).max() < tolerance:
            break
    return [[fmpq(x.numerator, x.denominator) for x in vector] for vector in near]


def exact(rows: list[dict[Any, fmpq]], unknowns: Any, bits: int) -> list[fmpq] | None:
    """Round, then solve for enough of the unknowns to make the equations hold exactly."""
    rounded = [fmpq(round(float(x) * 2**bits), 2**bits) for x in unknowns]
    order = sorted(range(len(rows)), key=lambda k: (len(rows[k]), -abs(unknowns[k])))
    monomials = list(dict.fromkeys([None, *(m for row in rows for m in row)]))
    errors: dict[Any, fmpq] = {None: fmpq(1)}
    for row, x in zip(rows, rounded, strict=True):
        for monomial, number in row.items():
            errors[monomial] = errors.get(monomial, 0) - number * x
    reduced, rank = fmpq_mat([[*(rows[k].get(m, 0) for k in order), errors[m]] for m in monomials]).rref()
    for line in reduced.tolist()[:rank]:
        pivot = next(place for place, number in enumerate(line) if number != 0)
        if pivot == len(order):
            return None
        rounded[order[pivot]] += line[-1]
    return rounded
