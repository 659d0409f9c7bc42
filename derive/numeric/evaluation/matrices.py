"""Vectors and matrices."""

from functools import reduce

from derive.numeric.arithmetics.base import NumberSystem, Quantity
from derive.numeric.evaluation import linear
from derive.numeric.evaluation.compiler import (
    TIE,
    Closure,
    Compiler,
    Margin,
    RelationCompiler,
    applying,
    sizes,
    value_of,
)
from derive.numeric.evaluation.valuation import Valuation
from derive.terms import Term, having


def _msqrt(ar: NumberSystem, term: Term) -> Closure:
    a = value_of(ar, term.args[0])

    def root(scope: Valuation) -> Quantity:
        matrix = a(scope)  # An instance may have built it from its root.
        return scope.get(term) or linear.msqrt(ar, matrix)

    return root


def _loewner(ar: NumberSystem, term: Term, lenient: bool) -> Margin:
    a, b = (value_of(ar, side) for side in term.args)
    return lambda scope: linear.loewner(ar, a(scope), b(scope)) or TIE


VALUES: dict[str, Compiler] = {
    "zero": lambda ar, term: lambda scope: linear.filled(ar.zero, sizes(ar, term, scope)),
    "identity": lambda ar, term: lambda scope: linear.identity(ar, sizes(ar, term, scope)[0]),
    "inner": applying(linear.inner),
    **dict.fromkeys(("norm", "fronorm"), applying(linear.norm)),
    "norm1": applying(lambda ar, u: sum(map(ar.abs, u), ar.zero)),
    "norminf": applying(lambda ar, u: reduce(ar.max, map(ar.abs, u))),
    "outer": applying(lambda ar, u, v: [linear.scale(x, v) for x in u]),
    "matmul": applying(linear.matmul),
    "transpose": applying(lambda ar, a: linear.transpose(a)),
    "inv": applying(linear.inverse),
    "msqrt": _msqrt,
    "trace": applying(lambda ar, a: sum([row[i] for i, row in enumerate(a)], ar.zero)),
    "opnorm": applying(linear.opnorm),
    "lambda_min": applying(lambda ar, a: linear.eigenvalues(ar, a)[0]),
    "lambda_max": applying(lambda ar, a: linear.eigenvalues(ar, a)[-1]),
}
RELATIONS: dict[str, RelationCompiler] = {"loewner": _loewner}
COSTLY = ("matmul", "inv", "msqrt", "norm", *having("spectral"))
