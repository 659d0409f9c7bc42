"""Norms: Euclidean, 1 and max of vectors, operator and Frobenius of matrices, and the seminorm of a psd matrix."""

from functools import reduce

from derive.kernel.logic import both, eq, ne, psd, witness
from derive.kernel.rules.rule import Theorem, given, require, rule
from derive.terms import TRUE, Term, join, make, zero

NORMS = ("norm", "norm1", "norminf", "opnorm", "fronorm")
DUAL = {"norm": "norm", "norm1": "norminf", "norminf": "norm1"}


def measured(model: Term, u: Term) -> Term:
    """The size of u in the norm of `model`, which is a norm of anything, or a matrix M for sqrt(<u, M u>)."""
    if model.sort == "matrix":
        return make("sqrt", make("inner", u, model @ u))
    require(model.op in NORMS, "it is no norm")
    return make(model.op, u)


@rule
def triangle(model: Term, *parts: Term) -> Theorem:
    """The triangle inequality."""
    require(bool(parts), "there is nothing to add")
    bound = measured(model, join("add", parts)) <= join("add", [measured(model, part) for part in parts])
    return given(psd(model) if model.sort == "matrix" else TRUE, bound)


@rule
def minkowski(*rows: Term) -> Theorem:
    """The triangle inequality, in coordinates.

    Each row is a sum, which lists the coordinates of one point.
    """
    require(all(row.op == "add" and not row.dims for row in rows), "they are not lists of numbers")
    require(len({len(row.args) for row in rows}) == 1, "they differ in length")
    total = [join("add", column) for column in zip(*(row.args for row in rows), strict=True)]
    whole, *parts = (make("sqrt", join("add", [x**2 for x in point])) for point in (total, *(r.args for r in rows)))
    return given(whole <= join("add", parts))


@rule
def no_norm(norm: Term) -> Theorem:
    """Only 0 has the norm 0."""
    require(norm.op in NORMS, "it is no norm")
    return given(norm <= 0, eq(norm.args[0], zero(norm.args[0].dims)))


@rule
def positive_norm(norm: Term, a: Term, b: Term) -> Theorem:
    """What is not 0 has a positive norm."""
    require(norm.op in NORMS, "it is no norm")
    return given(ne(a, b), eq(norm.args[0], a - b), norm > 0)


@rule
def hoelder(u: Term, v: Term) -> Theorem:
    """Hölder's inequality."""
    product, bound = make("inner", u, v), make("norm1", u) * make("norminf", v)
    return given(both(product <= bound, -product <= bound))


@rule
def vector_norms(u: Term) -> Theorem:
    """The max norm, the Euclidean norm and the 1-norm increase, by at most the root of the dimension each time."""
    most, length, total = (make(op, u) for op in ("norminf", "norm", "norm1"))
    root = make("sqrt", u.dims[0])
    return given(
        both(most <= length, length <= total, total <= u.dims[0] * most, total <= root * length, length <= root * most)
    )


@rule
def matrix_norms(a: Term) -> Theorem:
    """The Frobenius norm lies between the operator norm and its multiple by the root of either dimension."""
    operator, frobenius = make("opnorm", a), make("fronorm", a)
    return given(both(operator <= frobenius, *(frobenius**2 <= size * operator**2 for size in a.dims)))


@rule
def dual_vector(norm: Term) -> Theorem:
    """A norm is attained as the inner product with a unit vector of the dual norm."""
    require(norm.op in DUAL, "it is no norm of a vector")
    z = dual_of(norm)
    return given(both(eq(make(DUAL[norm.op], z), 1), eq(make("inner", norm.args[0], z), norm)))


def dual_of(norm: Term) -> Term:
    return witness(f"dual_{norm.op}", norm.args, norm.args[0].dims)


@rule
def operator_bound(norm: Term, *factors: Term) -> Theorem:
    """A matrix stretches by at most its operator norm.

    One of the factors is the argument of `norm`.
    """
    require(norm.op in ("norm", "opnorm", "fronorm") and norm.args[0] in factors, "it is no norm of a factor")
    own = factors.index(norm.args[0])
    sizes = [norm if place == own else make("opnorm", factor) for place, factor in enumerate(factors)]
    product = reduce(lambda right, left: left @ right, reversed(factors))
    return given(make(norm.op, product) <= join("mul", sizes))
