"""Inner products: of vectors, and of matrices by the trace."""

from derive.kernel.logic import both, eq
from derive.kernel.rules.rule import Theorem, given, rule
from derive.terms import Term, make


def length(u: Term) -> Term:
    return make("norm" if u.sort == "vector" else "fronorm", u)


@rule
def squared_length(u: Term) -> Theorem:
    """A squared length is nonnegative."""
    return given(make("inner", u, u) >= 0)


@rule
def cauchy_schwarz(u: Term, v: Term) -> Theorem:
    """The Cauchy-Schwarz inequality."""
    product = make("inner", u, v)
    return given(both(product <= length(u) * length(v), -product <= length(u) * length(v)))


@rule
def no_distance(u: Term, v: Term) -> Theorem:
    """Points at no distance are equal."""
    return given(make("inner", u - v, u - v) <= 0, eq(u, v))
