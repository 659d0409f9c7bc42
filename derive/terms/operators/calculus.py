"""Operators that bind a variable. Each takes a `lambda`, which is a variable and the body in which it is bound.

A sum, a product and an integral also take their two ends, and a derivative, a gradient and a limit their point. A limit
at a finite point is from the right. `two_sided` takes the limits from the right and from the left, and has a value
where they agree. `series` is the kernel's form of an endless sum of vectors or matrices, with its first index.
"""

from derive.terms.operators.row import Operator
from derive.terms.operators.shapes import Shaped, are_numbers, body_of, signature, sized
from derive.terms.tree import DIMENSION, VALUES, Term

_RANGED, _AT_A_POINT = signature("lambda, number, number -> number"), signature("lambda, number -> number")


def _lambda(op: str, args: tuple[Term, ...]) -> Shaped | None:
    fits = len(args) == 2 and args[0].op == "var" and args[0].kind.name != "dimension"
    return ((args[0], sized(args[1], DIMENSION)), "lambda", ()) if fits else None


def _sum(op: str, args: tuple[Term, ...]) -> Shaped | None:
    body = body_of(args[0], "integer") if are_numbers([*args[1:]], 2) else None
    return (args, body.sort, body.dims) if body is not None and body.sort in VALUES else None


def _series(op: str, args: tuple[Term, ...]) -> Shaped | None:
    body = body_of(args[0], "integer") if are_numbers([*args[1:]], 1) else None
    return (args, body.sort, body.dims) if body is not None and body.sort in VALUES[1:] else None


def _product(op: str, args: tuple[Term, ...]) -> Shaped | None:
    shaped = _RANGED(op, args)
    return None if body_of(args[0], "integer") is None else shaped


def _diff(op: str, args: tuple[Term, ...]) -> Shaped | None:
    """The derivative of a vector or a matrix is taken entry by entry."""
    if len(args) == 2 and args[0].op == "lambda" and args[0].args[1].dims and args[1].sort == "number":
        return args, args[0].args[1].sort, args[0].args[1].dims
    return _AT_A_POINT(op, args)


def _gradient(op: str, args: tuple[Term, ...]) -> Shaped | None:
    """The derivative of a number by a vector or a matrix has the shape of that."""
    body = body_of(args[0], args[1].sort) if len(args) == 2 and args[1].sort in VALUES[1:] else None
    fits = body is not None and body.sort == "number" and args[1].dims == args[0].args[0].dims
    return (args, args[1].sort, args[1].dims) if fits else None


ROWS = (
    Operator("lambda", _lambda, "syntax"),
    Operator("sum", _sum, "binder ranged total looping", text="Sum", latex=r"\sum", sympy="Sum"),
    Operator("series", _series, "binder local internal", text="Series"),
    Operator("product", _product, "binder ranged looping", text="Product", latex=r"\prod", sympy="Product"),
    Operator(
        "integral",
        "lambda, number, number -> number",
        "binder ranged calculus",
        text="Integral",
        latex=r"\int",
        sympy="Integral",
    ),
    Operator("diff", _diff, "binder calculus", sympy="Derivative"),
    Operator("gradient", _gradient, "binder local syntax", text="Gradient"),
    Operator("limit", "lambda, number -> number", "binder calculus", latex=r"\lim", sympy="Limit"),
    Operator("two_sided", "number, number -> number", "syntax"),
)
