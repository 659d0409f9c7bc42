"""Function variables and sequences: their values, and the statements about a function's shape."""

from derive.terms.operators.row import Operator
from derive.terms.operators.shapes import Shaped
from derive.terms.tree import VALUES, Term


def _at_a_point(op: str, args: tuple[Term, ...]) -> Shaped | None:
    if len(args) != 2 or args[0].sort != "function":
        return None
    function, point = args
    if point.sort == "number" or (point.sort == "vector" and function.kind.name != "increasing"):
        return (args, "number", ()) if op == "call" else (args, point.sort, point.dims)
    return None


def _entry(op: str, args: tuple[Term, ...]) -> Shaped | None:
    fits = [arg.sort for arg in args] == ["sequence", "number"]
    return (args, VALUES[len(args[0].dims)], args[0].dims) if fits else None


ROWS = (
    Operator("call", _at_a_point, "applied syntax"),
    Operator("grad", _at_a_point, "applied"),
    Operator("index", _entry, "applied syntax"),
    Operator(
        "differentiable", "function -> truth", "postfix", text="Differentiable", latex=r"\text{ is differentiable}"
    ),
    Operator("lipschitz", "function, number -> truth", "property", text="Lipschitz", latex=r"\text{-Lipschitz}"),
    Operator("smooth", "function, number -> truth", "property", text="Smooth", latex=r"\text{-smooth}"),
    Operator(
        "strongly_convex",
        "function, number -> truth",
        "property",
        text="StronglyConvex",
        latex=r"\text{-strongly convex}",
    ),
)
