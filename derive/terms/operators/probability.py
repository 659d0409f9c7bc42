"""Random variables. `mean` and `indicator` are the kernel's forms of `expect` and `prob`: a mean binds an outcome.

A `chance` is a probability in a document that does not say which symbols of the event are random.
"""

from derive.terms.operators.row import Operator, upright
from derive.terms.operators.shapes import Shaped, body_of, like_its_argument
from derive.terms.tree import VALUES, Term


def _mean(op: str, args: tuple[Term, ...]) -> Shaped | None:
    body = body_of(args[0], "outcome") if len(args) == 1 else None
    return (args, body.sort, body.dims) if body is not None and body.sort in VALUES else None


def _two_values(op: str, args: tuple[Term, ...]) -> Shaped | None:
    return (args, "truth", ()) if len(args) == 2 and all(arg.sort in VALUES for arg in args) else None


ROWS = (
    Operator("expect", like_its_argument, "average linear", text="Expect", latex=r"\mathbb{E}", fences="[ ]"),
    Operator("variance", "number -> number", "average", text="Var", latex=upright("Var var")),
    Operator("cov", "number, number -> number", "average multilinear", text="Cov", latex=upright("Cov cov")),
    Operator("prob", "truth -> number", "average", text="Prob", latex=r"\Pr " + upright("P Prob")),
    Operator("independent", _two_values, "average infix", text="Independent", latex=r"\perp\!\!\!\perp"),
    Operator("chance", "truth -> number", "nonnegative internal unevaluated", text="Pr", latex=r"\Pr"),
    Operator("mean", _mean, "binder total internal", text="Mean"),
    Operator("indicator", "truth -> number", "integer nonnegative internal"),
)
