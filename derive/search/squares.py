"""Sums of squares: the linear programme of `linear`, with blocks of squares of numbers and of vectors added.

Clarabel finds a solution of the largest rank. A tight inequality has none in the interior, so the directions that the
solution does not use are recognised as rational and removed, and it is solved again. An interior solution survives
rounding: the error is then removed exactly, and each block is split into squares in rationals.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import combinations
from itertools import product as grid
from math import prod
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat

from derive.kernel.certificate import Cone, Product, Proof, Refute, Signed, Square, Sum
from derive.kernel.signs import NONNEGATIVE, NULL, POSITIVE, within
from derive.kernel.value import UNIT, Monomial, Value, total
from derive.search import facts, gram, screen
from derive.search.facts import Fact
from derive.search.goal import Goal
from derive.search.linear import Column, Columns, Row, product
from derive.terms import Term, join, make

_LARGEST_BLOCK, _MOST_ENTRIES = 40, 2500
Element = tuple[Monomial, Term | None]
"""A monomial, or a monomial times a vector."""


class Block(NamedTuple):
    """`weight` times `fact` times a sum of squares of combinations of the elements."""

    fact: Fact
    weight: Monomial
    elements: list[Element]
    entries: dict[tuple[int, int], Row]


def _halve(columns: Columns, monomial: Monomial) -> tuple[Monomial, Monomial] | None:
    """g and z with monomial = g*z**2, if g is nonnegative."""
    weight = tuple([(atom, 1) for atom, exponent in monomial if exponent % 2])
    root = tuple([(atom, exponent // 2) for atom, exponent in monomial if exponent // 2])
    return (weight, root) if columns.sign(monomial) and within(columns.sign(weight), NONNEGATIVE) else None


def _hull(support: list[Monomial]) -> list[Monomial]:
    """The monomials in a box and a band of degrees around the support, if they are few."""
    if not support:
        return support
    atoms = sorted({atom for monomial in support for atom, _ in monomial})
    table = [[dict(monomial).get(atom, 0) for atom in atoms] for monomial in support]
    spans = [range(min(column), max(column) + 1) for column in zip(*table, strict=True)]
    if not support or prod(map(len, spans)) > 6000:
        return support
    pairs = [(a, b, s) for a in range(len(atoms)) for b in range(a) for s in (1, -1)]
    mixed = {(a, b, s): [row[a] + s * row[b] for row in table] for a, b, s in pairs}
    bands = {pair: range(min(values), max(values) + 1) for pair, values in mixed.items()}
    degrees = range(min(map(sum, table)), max(map(sum, table)) + 1)
    inside = (
        point
        for point in grid(*spans)
        if sum(point) in degrees and all(point[a] + s * point[b] in band for (a, b, s), band in bands.items())
    )
    return [tuple([pair for pair in zip(atoms, point, strict=True) if pair[1]]) for point in inside]


def _blocks(goal: Goal, columns: Columns, pool: list[Fact]) -> list[Block]:
    context, support = goal.context, list(columns.monomials)
    terms = [context.atoms[atom] for atom in sorted({atom for monomial in support for atom, _ in monomial})]
    vectors = list(dict.fromkeys(arg for term in terms if term.op == "inner" for arg in term.args))
    lengths = [(vector, context.value(make("inner", vector, vector))) for vector in vectors]
    hull = support if vectors else _hull(support)
    inside, one = set(hull), Fact(UNIT, POSITIVE, Signed(UNIT))
    groups: dict[tuple[int, Monomial, object], dict[Element, None]] = {}
    multipliers = [one, *(fact for fact in pool if fact.sign != NULL and not vectors)][:9]
    for place, fact in enumerate(multipliers):
        lead = fact.value.terms[0][0]
        for monomial in hull:
            rest = product(monomial, lead, -1)
            if place and not all(product(rest, other) in inside for other, _ in fact.value.terms):
                continue
            options = [
                (rest, None),
                *((product(rest, size.terms[0][0], -1), v) for v, size in lengths if len(size) == 1),
            ]
            for scalar, vector in options:
                if (half := _halve(columns, scalar)) is not None and (
                    vector is None or not _has_gram(goal, scalar, vector)
                ):
                    groups.setdefault((place, half[0], vector and vector.dims), {})[half[1], vector] = None
    if not vectors and len(multipliers) == 1 and not context.reductions:
        _prune(groups, set(support))
    blocks = []
    for (place, weight, _), found in groups.items():
        elements = list(found)[:_LARGEST_BLOCK]
        if len(elements) > 1 or place:
            entries = {
                (i, j): _entry(goal, multipliers[place], weight, a, b)
                for j, b in enumerate(elements)
                for i, a in enumerate(elements[: j + 1])
            }
            blocks.append(Block(multipliers[place], weight, elements, entries))
        if sum(len(block.entries) for block in blocks) > _MOST_ENTRIES:
            return blocks[:-1]
    return blocks


def _prune(groups: dict[Any, dict[Element, None]], support: set[Monomial]) -> None:
    """An element is of no use if nothing can cancel its square: no term, and no product of two others."""
    while True:
        pairs = ((key[1], a[0], b[0]) for key, elements in groups.items() for a, b in combinations(elements, 2))
        reachable = support | {product(weight, product(a, b)) for weight, a, b in pairs}
        idle = [
            (key, e) for key, elements in groups.items() for e in elements if product(key[1], e[0], 2) not in reachable
        ]
        if not idle:
            return
        for key, element in idle:
            del groups[key][element]


def _has_gram(goal: Goal, scalar: Monomial, vector: Term) -> bool:
    """Whether taking this vector out of a monomial divides by its length."""
    return any(exponent < 0 and goal.context.atoms[atom].op == "norm" for atom, exponent in scalar)


def _entry(goal: Goal, fact: Fact, weight: Monomial, a: Element, b: Element) -> Row:
    context, shift = goal.context, product(weight, product(a[0], b[0]))
    roots = tuple([pair for pair in shift if pair[0] in context.reductions])
    value = fact.value if a[1] is None or b[1] is None else fact.value * context.value(make("inner", a[1], b[1]))
    value, shift = context.reduce(value * Value.monomial(roots)), product(shift, roots, -1)
    return (
        {product(monomial, shift): number for monomial, number in value.terms}
        if value.bottom is None
        else {((-1, 1),): fmpq(1)}
    )


class _Programme:
    """The unknowns are the weights of the columns and, for each block, a matrix on the span of the rows of its face."""

    def __init__(self, columns: list[Column], blocks: list[Block]) -> None:
        self.columns, self.blocks = columns, blocks
        self.faces = [[[fmpq(i == j) for j in range(len(b.elements))] for i in range(len(b.elements))] for b in blocks]

    def rows(self) -> list[dict[Any, fmpq]]:
        """What each unknown contributes to each monomial; None stands for the weight of the positive columns."""
        rows: list[dict[Any, fmpq]] = [
            {**c.row, **({None: fmpq(1)} if c.sign == POSITIVE else {})} for c in self.columns
        ]
        for block, face in zip(self.blocks, self.faces, strict=True):
            sparse = [[(k, x) for k, x in enumerate(vector) if x] for vector in face]
            for j, right in enumerate(sparse):
                for i, left in enumerate(sparse[: j + 1]):
                    row: dict[Any, fmpq] = {}
                    for (a, x), (b, y) in grid(left, right):
                        for monomial, number in block.entries[min(a, b), max(a, b)].items():
                            row[monomial] = row.get(monomial, 0) + number * x * y * (1 if i == j else 2)
                    rows.append(row)
        return rows

    def solve(self, rows: list[dict[Any, fmpq]]) -> Any:
        import clarabel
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
        cones = [clarabel.ZeroConeT(len(places)), clarabel.NonnegativeConeT(len(signed))]
        cones += [clarabel.PSDTriangleConeT(len(face)) for face in self.faces if face]
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_iter, settings.max_threads = False, 50, 1
        settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-10
        matrix = sparse.csc_matrix((numbers, (down, across)), shape=shape)
        none = sparse.csc_matrix((len(rows), len(rows)))
        solution = clarabel.DefaultSolver(
            none, np.zeros(len(rows)), matrix, np.eye(1, shape[0])[0], cones, settings
        ).solve()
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
            sizes, directions = np.linalg.eigh(np.array(matrix)) if matrix else (np.ones(0), None)
            if (sizes < floor).any():
                span = _rational_span(directions[:, sizes >= floor].T)
                self.faces[place], shrunk = (
                    (fmpq_mat(span) * fmpq_mat(self.faces[place])).tolist() if span else [],
                    True,
                )
        kept = [c for c, weight in zip(self.columns, unknowns, strict=False) if c.sign == NULL or weight >= floor]
        shrunk, self.columns = shrunk or len(kept) < len(self.columns), kept
        return shrunk


def _rational_span(vectors: Any) -> list[list[fmpq]]:
    """The echelon form, with each entry taken for the simplest fraction near it."""
    import numpy as np

    vectors = vectors.copy()
    for row in range(len(vectors)):
        below, pivot = np.unravel_index(np.abs(vectors[row:]).argmax(), vectors[row:].shape)
        vectors[[row, row + below]] = vectors[[row + below, row]]
        vectors[row] /= vectors[row, pivot]
        vectors -= np.outer(vectors[:, pivot] * (np.arange(len(vectors)) != row), vectors[row])

    for bound, tolerance in ((30, 1e-6), (1000, 1e-7), (100, 2e-5), (20, 1e-3), (6, 1e-2), (1000, 1.0)):
        near = [[Fraction(float(x)).limit_denominator(bound) for x in vector] for vector in vectors]
        if not len(vectors) or np.abs(np.array(near, dtype=float) - vectors).max() < tolerance:
            break
    return [[fmpq(x.numerator, x.denominator) for x in vector] for vector in near]


def _exact(rows: list[dict[Any, fmpq]], unknowns: Any, bits: int) -> list[fmpq] | None:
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


def _split(goal: Goal, block: Block, face: list[list[fmpq]], matrix: list[list[fmpq]]) -> list[Cone] | None:
    """The block as squares, by completing one at a time; None if the matrix is not psd."""
    context, cones = goal.context, []
    for k in range(len(matrix)):
        pivot, line = matrix[k][k], matrix[k]
        if pivot <= 0:
            if any(line):
                return None
            continue
        matrix = [[x - line[i] * line[j] / pivot for j, x in enumerate(row)] for i, row in enumerate(matrix)]
        weights = (fmpq_mat([line]) * fmpq_mat(face) / pivot).tolist()[0]
        parts = [(Value.monomial(z) * x, vector) for x, (z, vector) in zip(weights, block.elements, strict=True) if x]
        square: Cone = Square(total(value for value, _ in parts))
        if block.elements[0][1] is not None:
            square = gram.square_of(
                context.canonical(join("add", [context.term(value) * v for value, v in parts if v]))
            )
        cones.append(Product((Signed(Value.monomial(block.weight) * pivot), block.fact.cone, square)))
    return cones


def _certificate(goal: Goal, programme: _Programme, unknowns: list[fmpq]) -> Proof | None:
    weighted = list(zip(programme.columns, unknowns, strict=False))
    if any(weight < 0 and column.sign != NULL for column, weight in weighted):
        return None
    cones = [column.cone(weight) for column, weight in weighted if weight]
    for block, face, matrix in zip(programme.blocks, programme.faces, programme.matrices(unknowns), strict=True):
        if (squares := _split(goal, block, face, matrix)) is None:
            return None
        cones += squares
    return Refute(Sum(tuple(cones)))


def _refute(goal: Goal, columns: Columns, blocks: list[Block]) -> Proof | None:
    for block in blocks:
        columns.monomials |= {
            monomial: columns.sign(monomial)
            for row in block.entries.values()
            for monomial in row
            if monomial != ((-1, 1),)
        }
    columns.add_slack()
    if any(number.height_bits() > 200 for column in columns.columns for number in column.row.values()):
        return None
    programme = _Programme(columns.columns, blocks)
    for _ in range(5):
        rows = programme.rows()
        goal.search.spend(50 + len(rows) + sum(len(face) ** 3 for face in programme.faces) / 15)
        if not rows or (unknowns := programme.solve(rows)) is None:
            return None
        if not programme.shrink(unknowns, 1e-6):
            for bits in (2, 5, 10, 20, 34):
                if (exact := _exact(rows, unknowns, bits)) is not None and (
                    proof := _certificate(goal, programme, exact)
                ):
                    return proof
            if not programme.shrink(unknowns, 1e-4):
                return None
    return None


def sums_of_squares(goal: Goal) -> Proof | None:
    if not goal.is_numeric:
        return None
    pool, search = facts.with_lemmas(goal), goal.search
    if goal.is_inequality and screen.samples(goal, pool).refute(goal.gap):
        return None
    own = facts.connected(goal, facts.known(goal))
    for level, chosen in enumerate((own, pool, own, pool)):
        if ("squares", goal, level) in search.memory or (level % 2 and len(pool) == len(own)):
            continue
        if search.left < (100 if level < 2 else 600):
            break
        columns = Columns(goal, chosen, (10 + 3 * len(chosen)) * (1 + level), with_products=len(chosen) < 8, far=False)
        if level > 1:
            columns.raise_degree()
        blocks = _blocks(goal, columns, chosen)
        entries = sum(len(block.entries) for block in blocks)
        if search.spend(10 + entries / 4) and 3 * entries < search.left:
            search.memory["squares", goal, level] = None
            if (
                any(len(block.elements) > 1 for block in blocks)
                and (proof := _refute(goal, columns, blocks)) is not None
            ):
                return proof
    return None
