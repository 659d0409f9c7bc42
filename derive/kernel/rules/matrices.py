"""Inverses, roots, the Loewner order and extreme eigenvalues.

Of any square matrix M, lambda_min and lambda_max are read as the least and the greatest <v, M v> over unit vectors.
Where a rule has a `z`, it may be a vector or a matrix.
"""

from derive.kernel.logic import both, either, eq, invertible, psd, symmetric, witness
from derive.kernel.rules.rule import Theorem, given, require, rule
from derive.terms import Term, identity, make

EXTREMES = ("lambda_min", "lambda_max", "opnorm")


def unit(matrix: Term) -> Term:
    require(matrix.sort == "matrix", "it is no matrix")
    return identity(matrix.dims[1])


def _require_square(matrix: Term) -> None:
    require(matrix.sort == "matrix" and matrix.dims[0] is matrix.dims[1], "it is not square")


def transposed(matrix: Term) -> Term:
    return make("transpose", matrix)


def loewner(low: Term, high: Term) -> Term:
    return make("loewner", low, high)


def slack(order: Term) -> Term:
    """The matrix that a statement of the Loewner order says is psd."""
    require(order.op == "loewner", "it is no statement of the Loewner order")
    low, high = order.args
    return high if low.op == "zero" else high - low


def form(matrix: Term, u: Term, v: Term) -> Term:
    return make("inner", u, v if matrix.op == "identity" else matrix @ v)


@rule
def pair_with(equation: Term, z: Term) -> Theorem:
    """Take the inner product with both sides."""
    require(equation.op == "eq", "it is no equation")
    return given(equation, eq(*(make("inner", z, side) for side in equation.args)))


@rule
def cyclic_trace(a: Term, b: Term) -> Theorem:
    """The trace of a product does not depend on which factor comes first."""
    return given(eq(make("trace", a @ b), make("trace", b @ a)))


@rule
def has_inverse(matrix: Term, inverse: Term) -> Theorem:
    """A square matrix with an inverse on one side is invertible."""
    _require_square(matrix)
    return given(either(eq(inverse @ matrix, unit(matrix)), eq(matrix @ inverse, unit(matrix))), invertible(matrix))


@rule
def above_definite(low: Term, matrix: Term) -> Theorem:
    """A matrix above a positive definite one is invertible."""
    return given(psd(low), invertible(low), loewner(low, matrix), invertible(matrix))


@rule
def injective(matrix: Term, partner: Term) -> Theorem:
    """A square matrix that sends no unit vector to 0 is invertible."""
    _require_square(matrix)
    return given(make("lambda_min", matrix if partner.op == "identity" else partner @ matrix) > 0, invertible(matrix))


@rule
def cancel_left(matrix: Term, a: Term, b: Term) -> Theorem:
    """Multiply both sides on the left by an invertible matrix."""
    return given(invertible(matrix), eq(matrix @ a, matrix @ b), eq(a, b))


@rule
def cancel_right(matrix: Term, a: Term, b: Term) -> Theorem:
    """Multiply both sides on the right by an invertible matrix."""
    return given(invertible(matrix), eq(a @ matrix, b @ matrix), eq(a, b))


@rule
def root_squared(matrix: Term) -> Theorem:
    """The definition of the root of a matrix."""
    root = make("msqrt", matrix)
    return given(psd(matrix), eq(root @ root, matrix))


@rule
def unique_root(matrix: Term, root: Term) -> Theorem:
    """A matrix has only one psd root."""
    return given(eq(root @ root, matrix), psd(root), eq(make("msqrt", matrix), root))


@rule
def roots_intertwine(a: Term, z: Term, b: Term) -> Theorem:
    """What passes between two psd matrices passes between their roots.

    If `b` is a number, it is an eigenvalue of `a`, unless z is 0.
    """
    if b.sort == "number":
        return given(psd(a), eq(a @ z, b * z), eq(make("msqrt", a) @ z, make("sqrt", b) * z))
    return given(psd(a), psd(b), eq(a @ z, z @ b), eq(make("msqrt", a) @ z, z @ make("msqrt", b)))


@rule
def quadratic_form(order: Term, z: Term) -> Theorem:
    """The quadratic form of a psd matrix is nonnegative."""
    return given(order, form(slack(order), z, z) >= 0)


@rule
def null_form(matrix: Term, z: Term) -> Theorem:
    """The form of a psd matrix vanishes only on its kernel."""
    return given(psd(matrix), form(matrix, z, z) <= 0, eq(matrix @ z, 0))


@rule
def weighted_cauchy_schwarz(order: Term, u: Term, v: Term) -> Theorem:
    """The Cauchy-Schwarz inequality for the form of a psd matrix."""
    matrix = slack(order)
    return given(order, form(matrix, u, v) ** 2 <= form(matrix, u, u) * form(matrix, v, v))


@rule
def trace_of_product(first: Term, second: Term) -> Theorem:
    """A product of two psd matrices has a nonnegative trace."""
    return given(first, second, make("trace", slack(first) @ slack(second)) >= 0)


@rule
def nonnegative_spectrum(order: Term) -> Theorem:
    """A symmetric matrix with no negative eigenvalue is psd."""
    return given(symmetric(slack(order)), make("lambda_min", slack(order)) >= 0, order)


@rule
def rayleigh(matrix: Term) -> Theorem:
    """A symmetric matrix lies between its extreme eigenvalues."""
    low, high = (make(op, matrix) * unit(matrix) for op in ("lambda_min", "lambda_max"))
    return given(symmetric(matrix), both(loewner(low, matrix), loewner(matrix, high)))


@rule
def stretch(matrix: Term) -> Theorem:
    """A matrix stretches by at most its operator norm."""
    bound = make("opnorm", matrix)
    orders = [loewner(transposed(a) @ a, bound**2 * unit(a)) for a in (matrix, transposed(matrix))]
    if matrix.dims[0] is matrix.dims[1]:
        part = (matrix + transposed(matrix)) / 2
        orders += [loewner(part, bound * unit(matrix)), loewner(-bound * unit(matrix), part)]
    return given(both(*orders))


@rule
def largest_size(matrix: Term) -> Theorem:
    """The operator norm of a symmetric matrix is the largest size of an eigenvalue."""
    low, high, norm = (make(op, matrix) for op in EXTREMES)
    return given(symmetric(matrix), either(eq(norm, high), eq(norm, -low)))


@rule
def projection_bound(matrix: Term) -> Theorem:
    """An orthogonal projection is at most the identity."""
    return given(symmetric(matrix), eq(matrix @ matrix, matrix), loewner(matrix, unit(matrix)))


@rule
def inverse_order(order: Term) -> Theorem:
    """Inversion reverses the order of positive definite matrices."""
    require(order.op == "loewner", "it is no statement of the Loewner order")
    low, high = order.args
    return given(order, psd(low), invertible(low), loewner(make("inv", high), make("inv", low)))


@rule
def root_order(order: Term) -> Theorem:
    """The root keeps the order of psd matrices."""
    require(order.op == "loewner", "it is no statement of the Loewner order")
    return given(order, psd(order.args[0]), loewner(*(make("msqrt", side) for side in order.args)))


@rule
def below_trace(matrix: Term) -> Theorem:
    """No eigenvalue of a psd matrix exceeds its trace."""
    return given(psd(matrix), loewner(matrix, make("trace", matrix) * unit(matrix)))


@rule
def gram_eigenvalue(matrix: Term) -> Theorem:
    """The operator norm is the largest singular value."""
    gram = transposed(matrix) @ matrix
    return given(both(*(eq(make(op, gram), make("opnorm", matrix) ** 2) for op in ("lambda_max", "opnorm"))))


@rule
def semidefinite(matrix: Term) -> Theorem:
    """A psd matrix has nonnegative eigenvalues."""
    return given(psd(matrix), both(*(make(op, matrix) >= 0 for op in EXTREMES[:2])))


@rule
def definite(matrix: Term) -> Theorem:
    """An invertible psd matrix has positive eigenvalues."""
    return given(psd(matrix), invertible(matrix), both(*(make(op, matrix) > 0 for op in (*EXTREMES, "trace"))))


def extremal_vector(extreme: Term, companion: Term) -> Term:
    return witness(f"{extreme.op}_vector", (extreme.args[0], companion), extreme.args[0].dims[1:])


@rule
def attained(extreme: Term, companion: Term) -> Theorem:
    """An extreme eigenvalue or singular value is attained at a unit eigenvector, which commuting matrices share.

    With the identity for its companion, a matrix need not be symmetric, and nothing is said of eigenvectors.
    """
    require(extreme.op in EXTREMES, "it is no extreme eigenvalue and no operator norm")
    matrix, v = extreme.args[0], extremal_vector(extreme, companion)
    value = make("norm", matrix @ v) if extreme.op == "opnorm" else form(matrix, v, v)
    found = both(eq(make("norm", v), 1), eq(extreme, value))
    if companion is unit(matrix):
        return given(found)
    square = transposed(matrix) @ matrix if extreme.op == "opnorm" else matrix
    eigenvalue = witness(f"{extreme.op}_eigenvalue", (matrix, companion))
    commuting = (symmetric(square), symmetric(companion), eq(square @ companion, companion @ square))
    return given(*commuting, both(eq(companion @ v, eigenvalue * v), found))
