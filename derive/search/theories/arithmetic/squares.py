"""Sums of squares: the linear programme of `lp`, with blocks of squares of numbers and of vectors added."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import combinations
from itertools import product as grid
from math import prod
from typing import Any

from flint import fmpq, fmpq_mat

from derive.kernel.certificate import Cone, Product, Proof, Refute, Signed, Square, Sum
from derive.kernel.normal.value import UNIT, Monomial, Value, total
from derive.kernel.signs import NONNEGATIVE, NULL, POSITIVE, within
from derive.search.backends.lp import Columns, Row, product
from derive.search.backends.sdp import Block, Element, Programme, exact
from derive.search.general import facts, gram, screen
from derive.search.general.facts import Constraint
from derive.search.goal import ProofGoal
from derive.terms import Term, join, make

_LARGEST_BLOCK, _MOST_ENTRIES = 40, 2500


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


def _blocks(goal: ProofGoal, columns: Columns, pool: list[Constraint]) -> list[Block]:
    context, support = goal.context, list(columns.monomials)
    terms = [context.atoms[atom] for atom in sorted({atom for monomial in support for atom, _ in monomial})]
    vectors = list(dict.fromkeys(arg for term in terms if term.op == "inner" for arg in term.args))
    lengths = [(vector, context.value(make("inner", vector, vector))) for vector in vectors]
    hull = support if vectors else _hull(support)
    inside, one = set(hull), Constraint(UNIT, POSITIVE, Signed(UNIT))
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


def _has_gram(goal: ProofGoal, scalar: Monomial, vector: Term) -> bool:
    """Whether taking this vector out of a monomial divides by its length."""
    return any(exponent < 0 and goal.context.atoms[atom].op == "norm" for atom, exponent in scalar)


def _entry(goal: ProofGoal, fact: Constraint, weight: Monomial, a: Element, b: Element) -> Row:
    context, shift = goal.context, product(weight, product(a[0], b[0]))
    roots = tuple([pair for pair in shift if pair[0] in context.reductions])
    value = fact.value if a[1] is None or b[1] is None else fact.value * context.value(make("inner", a[1], b[1]))
    value, shift = context.reduce(value * Value.monomial(roots)), product(shift, roots, -1)
    return (
        {product(monomial, shift): number for monomial, number in value.terms}
        if value.bottom is None
        else {((-1, 1),): fmpq(1)}
    )


def _split(goal: ProofGoal, block: Block, face: list[list[fmpq]], matrix: list[list[fmpq]]) -> list[Cone] | None:
    """The block as squares, by completing one at a time; None if the matrix is not psd."""
    context = goal.context
    cones: list[Cone] = []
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


def _certificate(goal: ProofGoal, programme: Programme, unknowns: list[fmpq]) -> Proof | None:
    weighted = list(zip(programme.columns, unknowns, strict=False))
    if any(weight < 0 and column.sign != NULL for column, weight in weighted):
        return None
    cones = [column.cone(weight) for column, weight in weighted if weight]
    for block, face, matrix in zip(programme.blocks, programme.faces, programme.matrices(unknowns), strict=True):
        if (squares := _split(goal, block, face, matrix)) is None:
            return None
        cones += squares
    return Refute(Sum(tuple(cones)))


def _refute(goal: ProofGoal, columns: Columns, blocks: list[Block]) -> Proof | None:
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
    programme = Programme(columns.columns, blocks)
    for _ in range(5):
        rows = programme.rows()
        goal.search.spend(50 + len(rows) + sum(len(face) ** 3 for face in programme.faces) / 15)
        if not rows or (unknowns := programme.solve(rows)) is None:
            return None
        if not programme.shrink(unknowns, 1e-6):
            for bits in (2, 5, 10, 20, 34):
                if (weights := exact(rows, unknowns, bits)) is not None and (
                    proof := _certificate(goal, programme, weights)
                ):
                    return proof
            if not programme.shrink(unknowns, 1e-4):
                return None
    return None


@dataclass
class _SquaresAttempts:
    """Each goal that was tried, with the level at which it was."""

    made: set[tuple[ProofGoal, int]] = field(default_factory=set)


def sums_of_squares(goal: ProofGoal) -> Proof | None:
    if not goal.is_numeric:
        return None
    pool, search = facts.with_lemmas(goal), goal.search
    if goal.is_inequality and screen.samples(goal, pool).refute(goal.gap):
        return None
    own = facts.connected(goal, facts.known(goal))
    for level, chosen in enumerate((own, pool, own, pool)):
        if (goal, level) in search.state(_SquaresAttempts).made or (level % 2 and len(pool) == len(own)):
            continue
        if search.left < (100 if level < 2 else 600):
            break
        columns = Columns(goal, chosen, (10 + 3 * len(chosen)) * (1 + level), with_products=len(chosen) < 8, far=False)
        if level > 1:
            columns.raise_degree()
        blocks = _blocks(goal, columns, chosen)
        entries = sum(len(block.entries) for block in blocks)
        if search.spend(10 + entries / 4) and 3 * entries < search.left:
            search.state(_SquaresAttempts).made.add((goal, level))
            if (
                any(len(block.elements) > 1 for block in blocks)
                and (proof := _refute(goal, columns, blocks)) is not None
            ):
                return proof
    return None
