"""Linear algebra on lists, in any arithmetic."""

from operator import add as _plus

from derive.numeric.arithmetics.base import Number, NumberSystem, Quantity, Undefined
from derive.numeric.evaluation.valuation import entries

Vector = list[Number]
Matrix = list[Vector]


def add(a: Quantity, b: Quantity) -> Quantity:
    if type(a) is not list:
        return a + b
    return list(map(add if type(a[0]) is list else _plus, a, b))


def subtract(a: Quantity, b: Quantity) -> Quantity:
    if type(a) is not list:
        return a - b
    return list(map(subtract, a, b)) if type(a[0]) is list else [x - y for x, y in zip(a, b, strict=True)]


def scale(c: Number, a: Quantity) -> Quantity:
    if type(a) is not list:
        return c * a
    return [[c * x for x in row] for row in a] if type(a[0]) is list else [c * x for x in a]


def filled(value: Number, sizes: list[int]) -> Quantity:
    return [filled(value, sizes[1:])] * sizes[0] if sizes else value


def identity(ar: NumberSystem, size: int) -> Matrix:
    return [[ar.one if i == j else ar.zero for j in range(size)] for i in range(size)]


def transpose(a: Matrix) -> Matrix:
    return [list(column) for column in zip(*a, strict=True)]


def matmul(ar: NumberSystem, a: Matrix, b: Quantity) -> Quantity:
    dot = ar.dot
    if type(b[0]) is not list:
        ar.meter.spend(len(a) * (len(b) + 4) * ar.cost // 2)
        return [dot(row, b) for row in a]
    columns = list(zip(*b, strict=True))
    ar.meter.spend(len(a) * len(columns) * (len(b) + 4) * ar.cost // 2)
    return [[dot(row, column) for column in columns] for row in a]


def inner(ar: NumberSystem, a: Quantity, b: Quantity) -> Number:
    return ar.dot(entries(a), entries(b))


def norm(ar: NumberSystem, a: Quantity) -> Number:
    numbers = entries(a)
    return ar.abs(numbers[0]) if len(numbers) == 1 else ar.sqrt(ar.dot(numbers, numbers))


def distance(ar: NumberSystem, a: Quantity, b: Quantity) -> float:
    """0 if a and b are equal, and otherwise the largest relative difference of two entries."""
    if ar.rigorous:
        return float(any(ar.compare(x, y) for x, y in zip(entries(a), entries(b), strict=True)))
    return max([abs(ar.compare(x, y, True)) for x, y in zip(entries(a), entries(b), strict=True)])


def eliminate(ar: NumberSystem, rows: Matrix, width: int, noise: float = 0.0) -> list[int]:
    """Reduce the rows in place by Gauss-Jordan on their first `width` columns. Returns the column of each pivot.

    An entry that is less than `noise` times the largest makes no pivot.
    """
    ar.meter.spend(len(rows) * len(rows[0]) * min(len(rows), width) * ar.cost)
    pivots: list[int] = []
    floor = 0.0
    if not ar.rigorous:
        floor = max(noise, float(getattr(ar, "tolerance", 0))) * max(
            [ar.weight(x) for row in rows for x in row[:width]]
        )
    for column in range(width):
        done = len(pivots)
        weights = [ar.weight(row[column]) for row in rows[done:]]
        if not weights or not max(weights) > floor:
            continue
        best = done + weights.index(max(weights))
        pivot = scale(ar.one / rows[best][column], rows[best])
        rows[best], rows[done] = rows[done], pivot
        for place, row in enumerate(rows):
            if place != done:
                factor = row[column]
                rows[place] = [x - factor * y for x, y in zip(row, pivot, strict=True)]
        pivots.append(column)
    return pivots


def solve(ar: NumberSystem, columns: Matrix, target: Vector, noise: float = 0.0) -> dict[int, Number]:
    """Weights for as few of the first columns as will do, so that they add up to the target if any do."""
    rows = transpose([*columns, target])
    return {column: rows[place][-1] for place, column in enumerate(eliminate(ar, rows, len(columns), noise))}


def inverse(ar: NumberSystem, a: Matrix) -> Matrix:
    size = len(a)
    rows = [row + unit for row, unit in zip(a, identity(ar, size), strict=True)]
    if len(eliminate(ar, rows, size)) < size:
        raise Undefined
    return [row[size:] for row in rows]


def asymmetry(ar: NumberSystem, a: Matrix) -> float:
    return max([abs(ar.compare(a[i][j], a[j][i], True)) for i in range(len(a)) for j in range(i)], default=0.0)


def spectrum(ar: NumberSystem, a: Matrix) -> Vector:
    """The eigenvalues of a matrix that is known to be symmetric, in ascending order."""
    if len(a) != 2:
        return a[0] if len(a) == 1 else ar.eigenvalues(a)
    half = ar.lift(0.5)
    middle, radius = half * (a[0][0] + a[1][1]), norm(ar, [half * (a[0][0] - a[1][1]), a[0][1]])
    return [middle - radius, middle + radius]


def eigenvalues(ar: NumberSystem, a: Matrix) -> Vector:
    if asymmetry(ar, a):
        raise Undefined
    return spectrum(ar, a)


def opnorm(ar: NumberSystem, a: Matrix) -> Number:
    short = a if len(a) <= len(a[0]) else transpose(a)
    return ar.sqrt(spectrum(ar, matmul(ar, short, transpose(short)))[-1]) if len(short) > 1 else norm(ar, short)


def msqrt(ar: NumberSystem, a: Matrix) -> Matrix:
    """The polynomial that agrees with the square root on the distinct eigenvalues, in Newton's form."""
    values = eigenvalues(ar, a)
    nodes = [x for i, x in enumerate(values) if i == 0 or ar.compare(values[i - 1], x, True)]
    differences = [ar.sqrt(x) if ar.compare(ar.zero, x, True) else ar.zero for x in nodes]
    basis = unit = identity(ar, len(a))
    result: Matrix = scale(differences[0], unit)
    for order in range(1, len(nodes)):
        differences = [
            (differences[i + 1] - differences[i]) / (nodes[i + order] - nodes[i]) for i in range(len(differences) - 1)
        ]
        basis = matmul(ar, basis, subtract(a, scale(nodes[order - 1], unit)))
        result = add(result, scale(differences[0], basis))
    return result


def loewner(ar: NumberSystem, a: Matrix, b: Matrix) -> float:
    """Negative unless b - a is symmetric and psd; 0 on the edge."""
    gap = subtract(b, a)
    if skew := asymmetry(ar, gap):
        return -skew
    if ar.steers:
        size = norm(ar, a) + norm(ar, b)
        return ar.compare(size, size + spectrum(ar, gap)[0], True)
    ar.meter.spend(len(a) ** 3 * ar.cost)
    least = 1.0
    while gap:
        (corner, *edge), *rest = gap
        least = min(least, sign := ar.compare(ar.zero, corner, True))
        if sign < 0 or (sign == 0 and any(ar.compare(ar.zero, x, True) for x in edge)):
            return -1.0
        gap = [subtract(row[1:], scale(row[0] / corner, edge)) if sign else row[1:] for row in rest]
    return least
