"""Vectors and matrices. There are no row vectors: u.T @ v is `inner`, and u @ v.T is `outer`.

The inner product of two matrices is the trace of A.T @ B.
"""

from derive.terms.errors import ShapeError
from derive.terms.operators.row import Operator, upright
from derive.terms.operators.shapes import Shaped, require_square, signature, sized, two_alike
from derive.terms.tree import Term

_TWO_VECTORS, _A_MATRIX = signature("vector, vector -> matrix"), signature("matrix -> matrix")


def _inner(op: str, args: tuple[Term, ...]) -> Shaped | None:
    args = two_alike("pair", args) if len(args) == 2 else ()
    if args and args[0].sort == "number":
        raise ShapeError(f"inner needs vectors, but {args[0]} is a number")
    return (args, "number", ()) if args else None


def _outer(op: str, args: tuple[Term, ...]) -> Shaped:
    _TWO_VECTORS(op, args)
    return args, "matrix", args[0].dims + args[1].dims


def _transpose(op: str, args: tuple[Term, ...]) -> Shaped:
    _A_MATRIX(op, args)
    return args, "matrix", args[0].dims[::-1]


def _matmul(op: str, args: tuple[Term, ...]) -> Shaped | None:
    if len(args) != 2 or args[0].sort != "matrix" or args[1].sort not in ("vector", "matrix"):
        return None
    left, right = sized(args[0], args[1].dims[0]), sized(args[1], args[0].dims[1])
    return ((left, right), right.sort, left.dims[:1] + right.dims[1:]) if left.dims[1] is right.dims[0] else None


def _loewner(op: str, args: tuple[Term, ...]) -> Shaped | None:
    if len(args) != 2:
        return None
    args = two_alike("compare", args)
    require_square(op, args[0])
    return args, "truth", ()


ROWS = (
    Operator("inner", _inner, "multilinear gram", fences=r"\langle \rangle"),
    Operator("outer", _outer, "multilinear"),
    Operator("matmul", _matmul, "syntax multilinear"),
    Operator("transpose", _transpose, "syntax linear postfix", latex=r"^\top"),
    Operator("inv", "square -> square", "postfix", latex="^{-1}"),
    Operator("msqrt", "square -> square", "postfix", latex="^{1/2}"),
    Operator("trace", "square -> number", "linear", sympy="Trace", latex=upright("Tr tr trace Trace")),
    Operator("norm", "vector -> number", "norm vector_norm euclidean gram nonnegative", fences=r"\| \|"),
    Operator("norm1", "vector -> number", "norm vector_norm nonnegative syntax", fences=r"\| \|_1"),
    Operator("norminf", "vector -> number", "norm vector_norm nonnegative syntax", fences=r"\| \|_\infty"),
    Operator("lambda_min", "square -> number", "spectral", latex=r"\lambda_{\min}"),
    Operator("lambda_max", "square -> number", "spectral", latex=r"\lambda_{\max}"),
    Operator("opnorm", "matrix -> number", "norm spectral nonnegative", fences=r"\| \|_{\mathrm{op}}"),
    Operator("fronorm", "matrix -> number", "norm euclidean nonnegative", fences=r"\| \|_F"),
    Operator("loewner", _loewner, "relation", text="Loewner", latex=r"\preceq"),
)
