"""The words of the claims language that SymPy lacks, or would rewrite before they were read."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import sympy
from sympy.core.function import UndefinedFunction

from derive.readers.sympy.nodes import Head, apply, expression, operator, shape_of
from derive.readers.sympy.ranges import marked, within
from derive.readers.sympy.reader import SympyReader
from derive.readers.sympy.writer import symbol, write
from derive.terms import (
    OPERATORS,
    RANDOM_KINDS,
    InputError,
    Kind,
    ShapeError,
    Term,
    make,
    read_kind,
    substitute,
    variable,
)
from derive.terms.ranges import between, restricted


def variables(names: str, kind: str = "real", *sizes: Any) -> Any:
    """Like `sympy.symbols`, for any kind: `variables("u v", "vector", d)`, `variables("A", "psd[d]")`."""
    found = read_kind(kind)
    if len(sizes) > len(found.dims) or (len(set(sizes)) > 1 and found.name != "matrix"):
        raise ShapeError(f"the kind {found.name} cannot have the dimensions {sizes}")
    sizes = (sizes * 2)[: len(found.dims)] or tuple(write(size, {}) for size in found.dims)
    found = Kind(found.name, tuple(SympyReader().read(sympy.Identity(size)).dims[0] for size in sizes))
    return sympy.symbols(names, cls=lambda name: symbol(variable(name, found), sizes))


def _word(op: str, meaning: str, statement: bool = False) -> Callable[..., Any]:
    def word(*operands: Any) -> Any:
        return apply(operator(op), *map(_operand, operands), statement=statement)

    word.__doc__ = meaning
    return word


def _operand(value: Any) -> Any:
    return symbol(SympyReader().function(value), ()) if isinstance(value, UndefinedFunction) else value


inner = _word("inner", "The inner product of two vectors, or the trace of A.T @ B.")
trace = _word("trace", "The trace of a square matrix.")
opnorm = _word("opnorm", "The largest singular value of a matrix.")
fronorm = _word("fronorm", "The Frobenius norm of a matrix.")
lambda_min = _word("lambda_min", "The least eigenvalue of a symmetric matrix.")
lambda_max = _word("lambda_max", "The greatest eigenvalue of a symmetric matrix.")
Var = _word("variance", "The variance of a random number.")
Cov = _word("cov", "The covariance of two random numbers.")
Prob = _word("prob", "The probability of a statement about random variables.")
Loewner = _word("loewner", "Loewner(A, B): B - A is symmetric and psd.", True)
Independent = _word("independent", "Independent(X, Y), as a hypothesis.", True)
Differentiable = _word("differentiable", "Differentiable(f): f has a gradient everywhere.", True)
Lipschitz = _word("lipschitz", "Lipschitz(f, G): f is G-Lipschitz in the Euclidean norm.", True)
Smooth = _word("smooth", "Smooth(f, L): the gradient of f is L-Lipschitz.", True)
StronglyConvex = _word("strongly_convex", "StronglyConvex(f, mu): f - mu/2 * norm**2 is convex.", True)


def norm(vector: Any, order: Any = 2) -> Any:
    """The Euclidean norm, or with an order of 1 or oo the sum or the maximum of the absolute values."""
    op = {1: "norm1", 2: "norm", sympy.oo: "norminf"}.get(order)
    if op is None:
        raise InputError("the norms are norm(u), norm(u, 1) and norm(u, oo)")
    return apply(operator(op), vector)


def outer(left: Any, right: Any) -> Any:
    """The matrix left @ right.T."""
    return apply(operator("outer"), left, right, shape=shape_of(left)[:1] + shape_of(right)[:1])


def inv(matrix: Any) -> Any:
    """The inverse. Unlike SymPy's, it does not cancel before anyone has shown that it exists."""
    return apply(operator("inv"), matrix, shape=shape_of(matrix))


def msqrt(matrix: Any) -> Any:
    """The psd square root of a psd matrix."""
    return apply(operator("msqrt"), matrix, shape=shape_of(matrix))


def grad(function: Any, point: Any) -> Any:
    """The gradient of a function at a point. Using it makes the function differentiable everywhere."""
    return apply(operator("grad"), _operand(function), point, shape=shape_of(point))


def Expect(value: Any) -> Any:
    """The expectation of a random number, vector or matrix."""
    return apply(operator("expect"), value, shape=shape_of(value))


def lesssim(left: Any, right: Any, fixed: Iterable[Any] = ()) -> Any:
    """left <= C*right for one constant C > 0, which may depend on the `fixed` variables only."""
    return apply(_order("lesssim"), left, right, *fixed, statement=True)


def asymp(left: Any, right: Any, fixed: Iterable[Any] = ()) -> Any:
    """`lesssim` both ways."""
    return apply(_order("asymp"), left, right, *fixed, statement=True)


def _order(op: str) -> Head:
    def build(*args: Term) -> Term:
        if any(arg.op != "var" for arg in args[2:]):
            raise InputError("fixed= lists variables")
        return make(op, *args)

    return Head(op, build)


def ForAll(statement: Any, bound: Any) -> Any:
    """`ForAll(P, (t, 1, T))` over the integers in a range, or `ForAll(P, z)` over all the values of z's kind."""
    if isinstance(bound, tuple) and len(bound) == 3:
        index = expression(bound[0])
        head = Head("ForAll", partial(_for_all, declared=index), repr(sorted(index.assumptions0.items())))
        return apply(head, statement, *bound, statement=True)
    return _over_its_kind(statement, expression(bound))


def _over_its_kind(statement: Any, bound: Any) -> Any:
    reader = SympyReader()
    if reader.conditions([reader.read(bound)]):
        raise InputError(f"ForAll cannot bind {bound} with its assumptions; declare it real and use Implies")
    return apply(Head("ForAll", _for_all), statement, bound, statement=True)


def _for_all(body: Term, bound: Term, *ends: Term, declared: Any = None) -> Term:
    if bound.op != "var":
        raise InputError(f"ForAll binds a variable, not {bound}")
    index = variable(bound.name, "integer") if ends else bound
    needed = within(declared, index, "the ForAll", whole=False) if ends else []
    return make("forall", make("lambda", index, marked(substitute(body, {bound: index}), needed)), *ends)


def _over_range(op: str, meaning: str) -> Callable[..., Any]:
    name = OPERATORS[op].text

    def build(body: Term, bound: Term, *rest: Term, declared: Any = None) -> Term:
        if bound.op != "var" or bound.kind.name in RANDOM_KINDS:
            raise InputError(f"{name} binds a variable that is not random, not {bound}")
        if declared is None:
            return restricted(op, bound, body, *rest)
        index = variable(bound.name, "integer")
        body = marked(substitute(body, {bound: index}), within(declared, index, f"the {name}", whole=False))
        return between(op, make("lambda", index, body), *rest)

    def word(body: Any, bound: Any, *condition: Any) -> Any:
        if isinstance(bound, tuple) and len(bound) == 3 and not condition:
            index = expression(bound[0])
            head = Head(name, partial(build, declared=index), repr(sorted(index.assumptions0.items())))
            return apply(head, body, *bound, shape=shape_of(body))
        reader = SympyReader()
        if len(condition) > 1 or reader.conditions([reader.read(expression(bound))]):
            raise InputError(f"{name} takes one condition, which must say all that the kind of {bound} does not")
        return apply(Head(name, build), body, bound, *condition, shape=shape_of(body))

    word.__doc__ = meaning
    return word


Sup = _over_range("sup", "`Sup(e, z)`, `Sup(e, z, condition)` or `Sup(e, (i, 1, n))`.")
Inf = _over_range("inf", "`Inf(e, z)`, `Inf(e, z, condition)` or `Inf(e, (i, 1, n))`.")
SumOver = _over_range("sum_over", "`SumOver(e, k, condition)`: the sum over the values that satisfy the condition.")
IntegralOver = _over_range("integral_over", "`IntegralOver(e, x, condition)`: the integral over a region.")
ExpectUnder = _over_range("expect_under", "`ExpectUnder(e, x, P)`: the mean of e when x has the law that P names.")
Finite = _word("finite", "Finite(e): e exists and is finite.", True)
